//! A first look at a column of numbers, as a fit takes one at its target. It finds what no model should learn from.

use quasinorm_judge::{Case, Data, Evidence, LabelScale, Leads};

use crate::audit::sheet::Sheet;
use crate::audit::view::{Source, View};
use crate::error::Result;
use crate::fit::survey::{Context, Survey};
use crate::learners::lesson::Reporter;

pub(super) struct Screened {
    /// Their columns are positions among the neighbours.
    pub(super) leads: Leads,
    pub(super) scale: LabelScale,
    /// The deviation of a sound cell from its prediction, on that scale.
    pub(super) deviation: f64,

    /// The cells, with a gap for each that would mislead a model.
    pub(super) tame: Vec<f64>,
}

/// A suspect is hidden from other models only if it lies this many scales from its column's middle. A nearer one can do
/// them little harm, and may well be the right neighbour of a wrong cell.
const FAR: f64 = 2.5;

pub(super) fn screen(
    sheet: &Sheet,
    column: usize,
    neighbours: &[usize],
    report: &Reporter<'_>,
) -> Result<Screened> {
    let sources = neighbours.iter().map(|&own| Source::Cell(own, LabelScale::IDENTITY)).collect();
    let (view, columns) = View::learn(sheet, sources, |row, column| sheet.cells(column)[row])?;
    let dataset = sheet.dataset(column, view.inputs(&columns, sheet.rows()))?;
    let context = Context {
        dataset: &dataset,
        policy: &sheet.policy,
        budget: &sheet.budget,
        report,
        forecast: None,
    };
    let data = Data::new(dataset.labels, &dataset.rows, sheet.rules(column, dataset.inputs))?;
    let survey = Survey::take(context, &data)?;

    let linear = Case::new(&data, &survey.leads)?;
    let case = linear.on_log_scale(&survey.predictions, false)?.unwrap_or(linear);
    let scale = *case.scale();
    let predictions = scale.forward_all(&survey.predictions);
    let screening = case.screen(&Evidence::new(&predictions, &dataset.inputs, &[]))?;

    let mut tame = Vec::new();
    for (row, &cell) in dataset.labels.iter().enumerate() {
        let (is_set_aside, is_suspect) =
            (survey.weights[row] == 0.0, screening.soundness[row] < 0.5);
        let is_gross = is_set_aside || is_suspect && scale.forward(cell).abs() > FAR;

        tame.push(if is_gross { f64::NAN } else { cell });
    }
    Ok(Screened { leads: survey.leads.clone(), scale, deviation: screening.deviation, tame })
}
