//! From an experiment's settings to working objects, and one problem's two stages with them.

use std::time::Instant;

use anyhow::{Context, Result, ensure};
use data_gen::{Noise, Problem, Teacher, derive_seed, uniform};
use fnn_model::{Activation, Network, Quasinorm, Risk, Sampling};
use fw_solver::{FrankWolfe, L1Ball, Projection, StepRule};
use prox_solver::{BallDescent, ProximalPoint};
use rand_distr::{Cauchy, Weibull};
use solver_core::driver::{require, vector};
use solver_core::{Armijo, Evaluations, FailedSearch, Schedule, Stop, StopReason};

use crate::Experiment;
use crate::experiment::{self as file, File, Start};
use crate::objective::ReadRisk;

#[derive(Clone, Debug)]
pub(crate) struct Plan {
    teacher: Teacher,
    student: Network,
    losses: [Quasinorm; 2],
    solver: Solver,
}

#[derive(Clone, Debug)]
enum Solver {
    Proximal(ProximalPoint<BallDescent>),
    FrankWolfe(FrankWolfe<L1Ball>),
}

/// One problem's results.
#[derive(Clone, Debug)]
pub(crate) struct Trial {
    pub(crate) stages: [StageResult; 2],
    /// The test error of predicting zero.
    pub(crate) zero_error: f64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct StageResult {
    pub(crate) residual: f64,
    pub(crate) iterations: usize,
    pub(crate) evaluations: Evaluations,
    pub(crate) reason: StopReason,
    pub(crate) seconds: f64,
}

impl Trial {
    /// The relative change from the first stage's residual to the second's, in percent.
    pub(crate) fn change(&self) -> f64 {
        100.0 * (self.stages[1].residual / self.stages[0].residual - 1.0)
    }
}

fn within(field: &str, value: usize, least: usize, most: usize) -> Result<usize> {
    ensure!(
        (least..=most).contains(&value),
        "{field}: it is {value}, but must be from {least} to {most}"
    );
    Ok(value)
}

/// The bound keeps the risk far from overflow.
fn size(field: &'static str, value: f64) -> Result<f64> {
    require::that("it", value, value > 0.0 && value <= 1e12, "above 0 and at most 1e12")
        .context(field)
}

fn network(field: &'static str, widths: &[usize], activation: file::Activation) -> Result<Network> {
    let network = Network::new(widths).context(field)?;
    ensure!(
        network.parameter_count() <= 100_000,
        "{field}: the network is over the limit of 100000 parameters"
    );
    Ok(network.activation(match activation {
        file::Activation::Tanh => Activation::Tanh,
        file::Activation::Softplus => Activation::Softplus,
        file::Activation::Logistic => Activation::Logistic,
        file::Activation::Relu => Activation::Relu,
    }))
}

fn teacher(data: &file::Data) -> Result<Teacher> {
    let location = require::finite("it", data.cauchy.location).context("data.cauchy.location")?;
    let cauchy = Cauchy::new(location, size("data.cauchy.scale", data.cauchy.scale)?)?;
    let weibull = Weibull::new(
        size("data.weibull.scale", data.weibull.scale)?,
        size("data.weibull.shape", data.weibull.shape)?,
    )?;
    let gross = Noise::additive(cauchy)
        .then(Noise::additive(weibull))
        .corrupting(data.corrupted_share)
        .context("data.corrupted_share")?;
    Teacher::new(network("data.widths", &data.widths, data.activation)?)
        .noise(Noise::gaussian(data.noise_deviation).context("data.noise_deviation")?.then(gross))
        .parameter_bound(size("data.parameter_bound", data.parameter_bound)?)?
        .input_bound(size("data.input_bound", data.input_bound)?)?
        .train_rows(within("data.train_rows", data.train_rows, 1, 1_000_000)?)
        .context("data.train_rows")?
        .test_rows(within("data.test_rows", data.test_rows, 1, 1_000_000)?)
        .context("data.test_rows")
}

fn solver(File { data, training, solver, reading, .. }: &File) -> Result<Solver> {
    let batch = within("training.batch", training.batch, 1, data.train_rows)?;
    let budget =
        within("reading.differentiated_rows", reading.differentiated_rows, 0, 1_000_000_000)?;
    let stop = Stop::default()
        .absolute_tolerance(0.0)?
        .max_gradients(budget.div_ceil(batch))
        .failed_search(match reading.failed_search {
            file::FailedSearch::Continue => FailedSearch::Continue,
            file::FailedSearch::Stop => FailedSearch::Stop,
        })
        .min_step(training.min_step)
        .context("training.min_step")?
        .min_gradient(training.min_gradient)
        .context("training.min_gradient")?;
    let search = Armijo::default()
        .max_halvings(within("reading.max_halvings", reading.max_halvings, 0, 2000)?)
        .sufficient_decrease(training.sufficient_decrease)
        .context("training.sufficient_decrease")?;
    let schedule = |file::Slack { share, ratio }| -> Result<Schedule> {
        require::non_negative("it", share).context("solver.slack.share")?;
        require::that("it", ratio, (0.0..=1.0).contains(&ratio), "from 0 to 1")
            .context("solver.slack.ratio")?;
        Ok(Schedule::geometric(share, ratio)?.times_initial_value())
    };

    Ok(match *solver {
        file::Solver::Proximal {
            shrink_factor,
            slack,
            max_inner_iterations,
            step_size_range: (least, most),
        } => Solver::Proximal(
            ProximalPoint::adaptive()
                .shrink_factor(Schedule::constant(
                    require::fraction("it", shrink_factor).context("solver.shrink_factor")?,
                )?)
                .slack(schedule(slack)?)
                .max_inner_iterations(within(
                    "solver.max_inner_iterations",
                    max_inner_iterations,
                    1,
                    100_000,
                )?)?
                .step_size_range(least..=most)
                .context("solver.step_size_range")?
                .line_search(search)
                .stop(stop),
        ),
        file::Solver::FrankWolfe { radius, slack, .. } => {
            let ball = L1Ball::new(size("solver.radius", radius)?)?;
            Solver::FrankWolfe(
                FrankWolfe::new(ball)
                    .step_rule(StepRule::armijo(search))
                    .slack(schedule(slack)?)
                    .stop(stop),
            )
        }
    })
}

impl Plan {
    pub(crate) fn new(file: &File) -> Result<Self> {
        let File { id, data, training, .. } = file;
        let plain = id.starts_with(char::is_alphanumeric)
            && id.chars().all(|c| c.is_alphanumeric() || "-_. ".contains(c));
        ensure!(
            plain,
            "id: it must start with a letter or a digit, and hold only those, spaces and `-_.`"
        );
        within("problems", file.problems, 2, 10_000)?;
        size("reading.start_bound", file.reading.start_bound)?;
        let teacher = teacher(data)?;
        let widths =
            [&data.widths[..1], &training.hidden, &data.widths[data.widths.len() - 1..]].concat();
        let loss = |p| {
            Quasinorm::new(p)
                .context("training.exponents")?
                .smoothing(training.smoothing)
                .context("training.smoothing")
        };
        Ok(Self {
            teacher,
            student: network("training.hidden", &widths, data.activation)?,
            losses: [loss(training.exponents[0])?, loss(training.exponents[1])?],
            solver: solver(file)?,
        })
    }
}

impl Experiment {
    /// The seed of one purpose in one problem. Variants of a published experiment share its problems.
    fn seed(&self, seed: u64, place: [usize; 2], purpose: u64) -> u64 {
        let name = self.file.published.as_ref().unwrap_or(&self.file.id).bytes().map(u64::from);
        derive_seed(
            seed,
            &name.chain(place.map(|index| index as u64)).chain([purpose]).collect::<Vec<_>>(),
        )
    }

    /// `place` is the replicate, and the problem within it.
    pub(crate) fn problem(&self, seed: u64, place: [usize; 2]) -> Result<Problem> {
        Ok(self.plan.teacher.generate(self.seed(seed, place, 0))?)
    }

    pub(crate) fn trial(&self, seed: u64, place: [usize; 2]) -> Result<Trial> {
        let (Self { file, plan, .. }, Problem { train, test, .. }) =
            (self, self.problem(seed, place)?);
        let draws = uniform(file.reading.start_bound, self.seed(seed, place, 1));
        let mut point: Vec<f64> = draws.take(plan.student.parameter_count()).collect();
        if let file::Solver::FrankWolfe { radius, start, .. } = file.solver {
            let length: f64 = point.iter().map(|u| u.abs()).sum();
            match start {
                Start::Rescaled => vector::scale(&mut point, radius / length),
                Start::Projected => L1Ball::new(radius)?.project(&mut point),
            }
        }

        let mut stage = |index: usize| -> Result<StageResult> {
            let (clock, batch_seed) = (Instant::now(), self.seed(seed, place, 2 + index as u64));
            let mut risk = ReadRisk::new(&file.reading, || {
                let risk =
                    Risk::new(&plan.student, train.inputs(), train.labels(), plan.losses[index])?;
                risk.minibatch(file.training.batch, Sampling::Independent, batch_seed)
            })?;
            let solution = match &plan.solver {
                Solver::Proximal(solver) => solver.minimize(&mut risk, &point[..]),
                Solver::FrankWolfe(solver) => solver.minimize(&mut risk, &point[..]),
            }?;
            point = solution.point;
            Ok(StageResult {
                residual: test.mean_error(&plan.student.predict(&point, test.inputs())?),
                iterations: solution.iterations,
                evaluations: solution.evaluations,
                reason: solution.reason,
                seconds: clock.elapsed().as_secs_f64(),
            })
        };
        Ok(Trial {
            stages: [stage(0)?, stage(1)?],
            zero_error: test.mean_error(&vec![0.0; test.label_values().len()]),
        })
    }
}
