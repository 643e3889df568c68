//! What a fit of classes refuses.

use crate::budget::{MAX_CLASS_VALUES, MAX_CLASSES};
use crate::error::{Error, Result};
use crate::settings::{Settings, Solver, TargetScale};

/// Refuses these `classes` of the target in a `column`, in this many `rows`, or a setting that is for numbers.
pub(crate) fn check(
    settings: &Settings,
    column: &str,
    classes: &[String],
    rows: usize,
) -> Result<()> {
    let count = classes.len();
    let for_numbers = [
        (settings.p.is_some(), "an exponent p"),
        (settings.loss_scale.is_some(), "a scale of the loss"),
        (settings.target_scale == TargetScale::Log, "a log scale"),
        (settings.restarts.is_some(), "a number of restarts"),
        (!matches!(settings.solver, Solver::Auto | Solver::Adam | Solver::Trees), "that solver"),
        (settings.group.is_some() && settings.time.is_some(), "a time beside a group"),
    ];
    let reason = if let Some((_, setting)) = for_numbers.into_iter().find(|own| own.0) {
        format!("{setting} applies only to a target of numbers; leave it out")
    } else if count < 2 {
        "there is only one class, and nothing to tell it from; choose another target".into()
    } else if count > MAX_CLASSES {
        format!("there are {count}, which is over the limit of {MAX_CLASSES}; merge the rare ones")
    } else if rows.saturating_mul(count) > MAX_CLASS_VALUES {
        format!("the rows times the classes are over the limit of {MAX_CLASS_VALUES}; fit a sample")
    } else {
        return Ok(());
    };
    Err(Error::CannotClassify { column: column.into(), reason })
}
