//! The flags that say how to train.

use anyhow::{Context, Result};
use clap::ValueEnum;
use quasinorm::Regressor;

#[derive(clap::Args)]
#[command(next_help_heading = "Training (chosen from the data unless given)")]
pub(crate) struct Settings {
    /// How long to train
    #[arg(long, default_value = "normal")]
    effort: Effort,
    /// The seed; the same one gives the same model
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub(crate) seed: u64,
    /// Judge labels by differences (linear) or by ratios (log)
    #[arg(long, value_name = "SCALE", default_value = "auto")]
    target_scale: TargetScale,
    /// A value that is real, and never a placeholder, such as 0; may be repeated
    #[arg(long, value_name = "VALUE", allow_negative_numbers = true)]
    valid: Vec<f64>,
    /// What trains the model
    #[arg(long, default_value = "auto")]
    solver: Solver,
    /// The widths of the hidden layers, such as 32,32; 0 for a linear model
    #[arg(long, value_name = "WIDTHS", value_delimiter = ',')]
    hidden: Option<Vec<usize>>,
    /// The hidden layers' activation
    #[arg(long)]
    activation: Option<Activation>,
    /// The loss's exponent: 2 is least squares, 0 the Cauchy loss
    #[arg(long, allow_negative_numbers = true)]
    p: Option<f64>,
    /// The residual, in the target's units, at which the loss turns robust
    #[arg(long, value_name = "SIZE")]
    loss_scale: Option<f64>,
    /// A fixed penalty on the squared parameters (not for fw)
    #[arg(long, value_name = "STRENGTH")]
    ridge: Option<f64>,
    /// The radius of the l1 ball (fw only)
    #[arg(long)]
    radius: Option<f64>,
    /// The number of random starts (auto and gn only)
    #[arg(long, value_name = "N")]
    restarts: Option<usize>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Effort {
    Quick,
    Normal,
    Thorough,
}

#[derive(Clone, Copy, ValueEnum)]
enum TargetScale {
    Auto,
    Linear,
    Log,
}

#[derive(Clone, Copy, ValueEnum)]
enum Solver {
    /// Linear fits, networks and trees, blended
    Auto,
    /// Damped Gauss-Newton
    #[value(alias = "gauss-newton")]
    Gn,
    /// Adam on minibatches
    Adam,
    /// Two stages by the proximal point method
    #[value(alias = "proximal")]
    Prox,
    /// Two stages by Frank-Wolfe, for sparse networks
    #[value(alias = "frank-wolfe")]
    Fw,
    /// Boosted trees alone
    Trees,
}

#[derive(Clone, Copy, ValueEnum)]
enum Activation {
    Tanh,
    Softplus,
    Logistic,
    Relu,
}

impl Settings {
    pub(crate) fn regressor(&self) -> Result<Regressor> {
        let effort = match self.effort {
            Effort::Quick => quasinorm::Effort::Quick,
            Effort::Normal => quasinorm::Effort::Normal,
            Effort::Thorough => quasinorm::Effort::Thorough,
        };
        let solver = match self.solver {
            Solver::Auto => quasinorm::Solver::Auto,
            Solver::Gn => quasinorm::Solver::GaussNewton,
            Solver::Adam => quasinorm::Solver::Adam,
            Solver::Prox => quasinorm::Solver::Proximal,
            Solver::Fw => quasinorm::Solver::FrankWolfe,
            Solver::Trees => quasinorm::Solver::Trees,
        };
        let activation = self.activation.map(|activation| match activation {
            Activation::Tanh => quasinorm::Activation::Tanh,
            Activation::Softplus => quasinorm::Activation::Softplus,
            Activation::Logistic => quasinorm::Activation::Logistic,
            Activation::Relu => quasinorm::Activation::Relu,
        });
        let target_scale = match self.target_scale {
            TargetScale::Auto => quasinorm::TargetScale::Auto,
            TargetScale::Linear => quasinorm::TargetScale::Linear,
            TargetScale::Log => quasinorm::TargetScale::Log,
        };
        let mut regressor = Regressor::new()
            .seed(self.seed)
            .effort(effort)
            .solver(solver)
            .target_scale(target_scale);
        if let Some(activation) = activation {
            regressor = regressor.activation(activation);
        }
        if let Some(widths) = self.hidden.as_deref() {
            regressor =
                regressor.hidden(if widths == [0] { &[] } else { widths }).context("--hidden")?;
        }
        if let Some(restarts) = self.restarts {
            regressor = regressor.restarts(restarts).context("--restarts")?;
        }
        type Setter = fn(Regressor, f64) -> Result<Regressor, quasinorm::Error>;
        let numbers: [(&str, Setter, &[f64]); 5] = [
            ("--p", Regressor::p, self.p.as_slice()),
            ("--loss-scale", Regressor::loss_scale, self.loss_scale.as_slice()),
            ("--ridge", Regressor::ridge, self.ridge.as_slice()),
            ("--radius", Regressor::radius, self.radius.as_slice()),
            ("--valid", Regressor::valid, &self.valid),
        ];
        for (flag, set, values) in numbers {
            for &value in values {
                regressor = set(regressor, value).context(flag)?;
            }
        }
        Ok(regressor)
    }
}
