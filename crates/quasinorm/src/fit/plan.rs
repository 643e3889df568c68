//! The plan: which learner trains when, and on what evidence. Every such gate is in this file.
//!
//! A learner joins a fit by a line in `open_round`: `validate(ItsLearner, Role::Ordinary, &lesson)`.

use fnn_model::Activation;
use quasinorm_judge::Case;
use quasinorm_stats::NEARLY_EXACT;

use crate::cross_validation::cross_validate;
use crate::error::Result;
use crate::fit::offsets;
use crate::fit::pardon::explained_suspects;
use crate::fit::probe::{Probe, Test};
use crate::fit::state::{Candidate, Role, State};
use crate::fit::survey::{Context, Survey, relevance};
use crate::learners::adam::{Adam, style::Style};
use crate::learners::constant::Constant;
use crate::learners::lesson::Lesson;
use crate::learners::linear::Linear;
use crate::learners::newton::fixed::{Given, Shallow};
use crate::learners::newton::grown::Grown;
use crate::learners::product::Product;
use crate::learners::sparse::Sparse;
use crate::learners::thesis::Thesis;
use crate::learners::trees::Trees;
use crate::learners::{Learner, Stagewise};
use crate::members::dense::DenseNetwork;
use crate::members::design::Transform;
use crate::parallel;
use crate::policy::{Allowed, Grow, Roster};
use crate::settings::{Solver, TargetScale};
use crate::stored::members::Storable;

/// Trains and stacks the candidates for one target.
pub(super) fn follow<'a>(context: Context<'a>, survey: &'a Survey<'a>) -> Result<State<'a>> {
    let roster = roster(context, survey.relevance.inputs.len())?;
    let is_done = |state: &State<'_>| matches!(roster, Roster::Open(_)) && state.is_exact();

    // 1. Cheap learners scout for the wrong labels, on all the rows.
    let mut state = State::new(context, survey, Case::new(survey.data, &survey.leads)?)?;
    let mut probe = scout(&mut state, &roster)?;

    // 2. They start again if ratios suit the labels better than differences.
    let is_forced = context.policy.scale == TargetScale::Log;
    if is_forced || context.policy.scale == TargetScale::Auto && !is_done(&state) {
        let predictions = state.case.scale().backward_all(&state.held_out);
        if let Some(case) = state.case.on_log_scale(&predictions, is_forced)? {
            state = State::new(context, survey, case)?;
            probe = scout(&mut state, &roster)?;
        }
    }

    // 3. Suspects that the inputs pick out are a pattern that the scouts have missed.
    if matches!(roster, Roster::Open(allowed) if allowed.trees) {
        state.pardon(explained_suspects(&state)?);
    }

    // 4. Unless a scout is all but exact, every learner trains on the rows that look sound.
    if !is_done(&state) {
        main_round(&mut state, &roster, probe)?;
    }

    // 5. The last stack, in which the survey has no say.
    state.stand_in = None;
    state.stack()?;

    // 6. What it has missed of each level of a category is added to it.
    let adds_offsets = context.policy.chooses_the_model() || roster == Roster::Line;
    if adds_offsets && let Some(offsets) = offsets::validate(&state)? {
        state.add(offsets);
    }
    state.screen()?;
    Ok(state)
}

/// Up to this many parameters, Gauss-Newton trains a given network better than Adam does.
const MOST_NEWTON_PARAMETERS: usize = 500;

/// The policy's roster, as it applies to these labels and this many inputs.
fn roster(Context { dataset, policy, .. }: Context<'_>, inputs: usize) -> Result<Roster> {
    let rows = &dataset.rows.shuffled;
    if rows.iter().all(|&row| dataset.labels[row] == dataset.labels[rows[0]]) {
        return Ok(Roster::Open(Allowed { baselines: true, ..Allowed::default() }));
    }
    Ok(match &policy.roster {
        _ if inputs == 0 => Roster::Line,
        Roster::Given { hidden, solver: Solver::Auto } => {
            let size = DenseNetwork::new(inputs, hidden, Activation::Tanh)?.parameters.len();
            let is_small = size <= MOST_NEWTON_PARAMETERS;
            let solver = if is_small { Solver::GaussNewton } else { Solver::Adam };
            Roster::Given { hidden: hidden.clone(), solver }
        }
        other => other.clone(),
    })
}

/// A given network's random starts, by Gauss-Newton.
const DEFAULT_RESTARTS: usize = 3;

/// The step that trains on every label. It returns the grown network's probe, if there is one.
fn scout(state: &mut State<'_>, roster: &Roster) -> Result<Option<Probe>> {
    let Context { policy, budget, .. } = state.context;
    // A caller who asks for a linear model wants the rows judged by one.
    state.stand_in = (!policy.rules.is_line).then(|| state.held_out.clone());
    let grow = if let Roster::Open(allowed) = roster { allowed.grown } else { Grow::Never };
    let lesson = state.raw_lesson();
    let (simple, mut probe) = parallel::both(
        || parallel::each(simple_learners(state, roster), |train| train(&lesson, Role::Scout)),
        || if grow == Grow::Never { Ok(None) } else { first_probe(state, &lesson) },
    )?;
    let mut is_screened = simple.is_empty() || admit(state, simple)?;

    let mut network = None;
    match roster {
        Roster::Open(_) => {
            probe = probe.map_or(Ok(None), |probe| scouting_probe(state, probe, grow))?;
            if let Some(probe) = &mut probe {
                network = exact_networks(state, probe)?;
            }
        }
        Roster::Given { hidden, solver: Solver::GaussNewton } => {
            let given = Given {
                hidden: hidden.clone(),
                activation: policy.activation.unwrap_or(Activation::Tanh),
                restarts: policy.restarts.unwrap_or(DEFAULT_RESTARTS),
                budget: budget.newton,
            };
            network = Some(validate(given, Role::Ordinary, &state.raw_lesson())?);
        }
        Roster::Thesis { hidden, solver, radius } => {
            let thesis = Thesis {
                solver: *solver,
                hidden: hidden.clone(),
                activation: policy.activation.unwrap_or(Activation::Tanh),
                radius: *radius,
                gradients: budget.thesis_gradients,
            };
            network = Some(validate(thesis, Role::Ordinary, &state.raw_lesson())?);
        }
        _ => {}
    }
    if let Some(candidate) = network {
        is_screened = admit(state, vec![candidate])?;
    }
    if !is_screened {
        state.screen()?;
    }
    Ok(probe)
}

/// With this many rows for each input, or fewer inputs, the ordinary linear fit does as well as the lasso.
const AMPLE_ROWS_AN_INPUT: usize = 8;
const LEAST_SPARSE_INPUTS: usize = 10;

type Trainer = fn(&Lesson<'_>, Role) -> Result<Candidate>;

/// The learners that are cheap enough to train twice: as scouts, and then on the clean lesson.
/// The simplest comes first, since the stack keeps the first of them that is as good as a mix.
fn simple_learners(state: &State<'_>, roster: &Roster) -> Vec<Trainer> {
    let (rows, inputs) = (state.context.dataset.size(), state.relevance.inputs.len());
    let mut learners: Vec<Trainer> = Vec::new();
    if let Roster::Open(allowed) = roster {
        if allowed.baselines {
            learners.push(|lesson, role| validate(Constant, role, lesson));
        }
        if allowed.linear {
            learners.push(|lesson, role| validate(Linear::Screened, role, lesson));
        }
        if allowed.baselines && is_a_product(state) {
            learners.push(|lesson, role| validate(Product, role, lesson));
        }
        let is_wide = inputs >= LEAST_SPARSE_INPUTS && rows < AMPLE_ROWS_AN_INPUT * inputs;
        if allowed.baselines && allowed.linear && is_wide {
            learners.push(|lesson, role| validate(Sparse(Transform::Softened), role, lesson));
        }
    } else if *roster == Roster::Line {
        learners.push(|lesson, role| validate(Linear::Complete, role, lesson));
        // With more inputs than rows, one ridge serves them all, and cannot pick out the few that matter.
        if inputs > rows && state.context.policy.loss.ridge.is_none() {
            learners.push(|lesson, role| validate(Sparse(Transform::Plain), role, lesson));
        }
    }
    learners
}

/// Whether a product or a ratio of inputs, fitted as the probe is, is all but exact.
fn is_a_product(state: &State<'_>) -> bool {
    let lesson = state.raw_lesson();
    let product =
        Product.fit(Probe::task(&lesson)).ok().filter(|product| !product.factors.is_empty());
    let test = product.and_then(|product| Test::of_member(&product, &lesson).ok());
    test.is_some_and(|test| test.noise < NEARLY_EXACT.max(2.0 * lesson.least_noise))
}

/// The step that trains on the rows that look sound.
fn main_round(state: &mut State<'_>, roster: &Roster, probe: Option<Probe>) -> Result<()> {
    let (Context { policy, budget, .. }, lesson) = (state.context, state.clean_lesson());
    let candidates = match roster {
        Roster::Open(allowed) => return open_round(state, *allowed, probe),
        Roster::Line => retrain_scouts(state, roster)?,
        Roster::Given { hidden, solver: Solver::Adam } => {
            // It has the budget of both styles that would otherwise train.
            let (style, budget) = (Style::Given(hidden.clone()), 2.0 * budget.adam);
            let adam = Adam { style, activation: policy.activation, budget };
            vec![validate(adam, Role::Ordinary, &lesson)?]
        }
        Roster::Given { .. } | Roster::Thesis { .. } => Vec::new(),
    };
    state.candidates.retain(|candidate| candidate.role != Role::Scout);
    admit(state, candidates).map(drop)
}

/// Trees whose error is this much above the stack's have fallen behind, which is a sign of smooth effects.
const TREES_BEHIND: f64 = 1.1;

/// The main round where the plan chooses. Each wave sees what the one before has found.
fn open_round(state: &mut State<'_>, allowed: Allowed, probe: Option<Probe>) -> Result<()> {
    let Context { dataset, policy, budget, .. } = state.context;

    // The first wave: the simple learners again, and the trees.
    let lesson = state.clean_lesson();
    let boost = || cross_validate(Trees::new(dataset.size(), budget), &lesson);
    let (mut wave, trees) = parallel::both(
        || retrain_scouts(state, &Roster::Open(allowed)),
        || allowed.trees.then(boost).transpose(),
    )?;
    let simple_error = least_error(state, &wave);
    let trees_error = trees.as_ref().map(|trees| state.error(&trees.held_out));
    if let Some(trees) = trees {
        let found = relevance(&trees);
        wave.push(Candidate::new(trees, Role::Ordinary, &lesson));
        state.relevance = found;
    }
    state.candidates.retain(|candidate| candidate.role != Role::Scout);
    admit(state, wave)?;

    // The second wave: networks on the inputs that the trees have found useful.
    let adam = |style: Style| Adam { style, activation: policy.activation, budget: budget.adam };
    let (mut wave, lesson) = (Vec::new(), state.clean_lesson());
    if allowed.adam {
        wave.push(validate(adam(Style::Stepped), Role::Ordinary, &lesson)?);
    }
    admit(state, wave)?;

    // The third wave: the networks that seldom win, each only where the others point to it.
    let lesson = state.clean_lesson();
    let looks_smooth = trees_error.is_none_or(|trees| {
        let is_behind = trees > TREES_BEHIND * state.error(&state.held_out);
        budget.tries_long_shots && is_behind && simple_error >= trees
    });
    let smooth = || validate(adam(Style::Smooth), Role::Ordinary, &lesson);
    let (smooth, shallow) = parallel::both(
        || (allowed.adam && looks_smooth).then(smooth).transpose(),
        || probe.clone().map_or(Ok(None), |probe| shallow_networks(state, probe, allowed.grown)),
    )?;
    admit(state, smooth.into_iter().chain(shallow).collect()).map(drop)
}

fn retrain_scouts(state: &State<'_>, roster: &Roster) -> Result<Vec<Candidate>> {
    let lesson = state.clean_lesson();
    parallel::each(simple_learners(state, roster), |train| train(&lesson, Role::Ordinary))
}

fn validate<L>(learner: L, role: Role, lesson: &Lesson<'_>) -> Result<Candidate>
where
    L: Stagewise<Member: Storable>,
{
    Ok(Candidate::new(cross_validate(learner, lesson)?, role, lesson))
}

fn least_error(state: &State<'_>, wave: &[Candidate]) -> f64 {
    wave.iter().map(|candidate| state.error(&candidate.held_out)).fold(f64::INFINITY, f64::min)
}

/// A candidate with less than this share of the stack's error changes the verdicts, so the rows are screened again at once.
const NEWS: f64 = 0.97;

/// Stacks a wave of candidates, and says whether the rows have been screened by them.
fn admit(state: &mut State<'_>, wave: Vec<Candidate>) -> Result<bool> {
    let is_news = least_error(state, &wave) < NEWS * state.error(&state.held_out);
    state.candidates.extend(wave);
    state.stack()?;
    if is_news {
        state.screen()?;
    }
    Ok(is_news)
}

/// The probe sees about this many values, in a number of features within this range.
const PROBE_VALUES: usize = 24_000;
const FEATURE_RANGE: (usize, usize) = (12, 100);

/// An input with this share of the trees' importance is a main one. A narrow probe has room for
/// those, and for this many that the trees may have overlooked.
const MAIN_SHARE: f64 = 0.015;
const SPARE_FEATURES: usize = 3;

/// A small network on as many features as are affordable, or on the main ones alone if that is
/// better. Inputs that are noise cost accuracy, but in a spectrum the faint ones matter too.
fn first_probe(state: &State<'_>, lesson: &Lesson<'_>) -> Result<Option<Probe>> {
    let Context { dataset, policy, budget, .. } = state.context;
    let ranked = Probe::task(lesson).ranked_inputs();
    let total: f64 = ranked.iter().map(|input| input.1.max(0.0)).sum();
    let narrow =
        SPARE_FEATURES + ranked.iter().filter(|input| input.1 > MAIN_SHARE * total).count();
    let wide = (PROBE_VALUES / dataset.size()).clamp(FEATURE_RANGE.0, FEATURE_RANGE.1);
    let rooms = if 2 * narrow <= wide.min(ranked.len()) { vec![wide, narrow] } else { vec![wide] };
    let activation = policy.activation.unwrap_or(Activation::Tanh);
    let grower = |room| Grown { room, activation, budget: budget.newton, goal: 0.0, known: None };
    let probes = parallel::each(rooms, |room| Probe::sow(grower(room), lesson, 0))?;
    Probe::best(probes.into_iter().flatten(), lesson)
}

/// A probe is grown at once only if its first network cuts the best noise so far to this share.
const SCOUTING_LEAD: f64 = 0.6;

/// The probe on every label, which is grown if it may prove exact.
fn scouting_probe(state: &State<'_>, probe: Probe, grow: Grow) -> Result<Option<Probe>> {
    let (policy, lesson) = (state.context.policy, state.raw_lesson());
    let leads = lesson.noise < NEARLY_EXACT || probe.first_noise < SCOUTING_LEAD * lesson.noise;
    if grow != Grow::Always && !leads {
        return Ok(Some(probe));
    }
    let restart = |start| Probe::sow(probe.grower.clone(), &lesson, start);
    let restarts = parallel::each(1..policy.restarts.unwrap_or(1), restart)?;
    let all = [probe].into_iter().chain(restarts.into_iter().flatten());
    Probe::best(parallel::each(all, |probe| probe.grown(&lesson))?, &lesson)
}

/// An exact probe is pursued if it cuts the best noise so far to this share.
const EXACT_LEAD: f64 = 0.8;

/// If the probe is all but exact, every other fold grows a network of its own, down to the probe's noise.
fn exact_networks(state: &State<'_>, probe: &mut Probe) -> Result<Option<Candidate>> {
    let lesson = state.raw_lesson();
    let bar = NEARLY_EXACT.min(EXACT_LEAD * Test::of(&state.held_out, &lesson).noise);
    if probe.test(&lesson)?.noise >= bar {
        return Ok(None);
    }
    // Softplus suits a target that does not level off. It is slow to grow, so its first network must lead tanh's.
    let softplus = Grown { activation: Activation::Softplus, ..probe.grower.clone() };
    if state.context.policy.activation.is_none()
        && let Some(rival) = Probe::sow(softplus, &lesson, 0)?
        && rival.first_noise < probe.first_noise
    {
        let rival = rival.grown(&lesson)?;
        if rival.seedling.beats(&probe.seedling, &lesson) {
            *probe = rival;
        }
    }
    let known = Some((Probe::task(&lesson).fold, probe.seedling.member()));
    let grown = Grown { goal: probe.seedling.fitted.noise, known, ..probe.grower.clone() };
    validate(grown, Role::Exact, &lesson).map(Some)
}

/// With fewer rows, a few wrong labels can spoil the probe, and one fold is too small to judge it by.
/// Such networks are also cheap then, so the probe gets a second start and the folds are always tried.
const SMALL_TABLE: usize = 400;
/// A small probe is grown if it would be worth having once growth had cut its error by this factor.
const GROWTH_GAIN: f64 = 1.15;
/// The multiple of one growth's budget for all the folds' networks.
const FOLDS_BUDGET: f64 = 2.5;
/// A fold's network may claim a noise down to this share of the probe's. Less would be overfitting.
const LEAST_NOISE_SHARE: f64 = 0.7;

/// On noisy labels, the folds get networks of the probe's size if it keeps up with the stack.
fn shallow_networks(state: &State<'_>, mut probe: Probe, grow: Grow) -> Result<Option<Candidate>> {
    let (Context { dataset, budget, .. }, lesson) = (state.context, state.clean_lesson());
    let is_small = dataset.size() < SMALL_TABLE;
    if is_small
        && let Some(second) = first_probe(state, &lesson)?
        && second.test(&lesson)?.error < probe.test(&lesson)?.error
    {
        probe = second;
    }
    let is_wanted = grow == Grow::Always || is_small && budget.tries_long_shots;
    let stack_error = Test::of(&state.held_out, &lesson).error;
    let bar = if is_wanted { f64::INFINITY } else { budget.newton_lag * stack_error };
    if !probe.is_grown && probe.test(&lesson)?.error <= GROWTH_GAIN * bar {
        probe.seedling = probe.grower.go_on(Probe::task(&lesson), probe.seedling)?;
    }
    if probe.test(&lesson)?.error > bar {
        return Ok(None);
    }
    let shallow = Shallow {
        room: probe.grower.room,
        units: probe.seedling.fitted.network.hidden[0],
        activation: probe.grower.activation,
        least_noise: LEAST_NOISE_SHARE * probe.seedling.fitted.noise,
        budget: FOLDS_BUDGET * budget.newton / dataset.folds.count as f64,
    };
    validate(shallow, Role::Ordinary, &lesson).map(Some)
}
