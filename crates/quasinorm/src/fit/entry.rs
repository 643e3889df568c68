//! From a caller's matrix or frame to one dataset for each target, and from their fits to a model.

use std::borrow::Cow;
use std::ops::ControlFlow;

use fnn_model::Matrix;
use quasinorm_judge::{Data, Rules};
use quasinorm_table::{Frame, Schema, Values};
use solver_core::driver::require;

use crate::budget::{Budget, MAX_INPUTS};
use crate::dataset::{Dataset, HoldOut, MIN_ROWS, by_time};
use crate::diagnosis::{Diagnosis, ExpectedError, Fit, Progress};
use crate::error::{Error, Result};
use crate::finding::Finding;
use crate::fit::decisions::{FaultySource, Reviewed};
use crate::fit::survey::{Context, Survey};
use crate::fit::{classes, codes, conclusion, plan};
use crate::folds::Validation;

use crate::model::rows::{check_finite, columns_of, label_columns};
use crate::model::{Body, Current, Model, Predictor};
use crate::policy::Policy;
use crate::prepare::calendar::Part;
use crate::prepare::learn::{learn, tame_rows};
use crate::prepare::{Input, Inputs, Kind};
use crate::random::{Stream, shuffle};
use crate::settings::Settings;

pub(crate) type Observer<'a> = dyn Fn(&Progress<'_>) -> ControlFlow<()> + Sync + 'a;

/// A table to fit.
struct Table<'a> {
    columns: Vec<Cow<'a, Values>>,
    /// For each target, with NaN where a row has none.
    labels: Vec<&'a [f64]>,
    /// It says which targets have classes.
    schema: &'a Schema,
    hold_out: HoldOut<'a>,
    /// As in [`Context`].
    forecast: Option<usize>,
}

/// A matrix is a frame of numbers.
pub(crate) fn fit_matrix(
    settings: &Settings,
    inputs: Matrix<'_>,
    labels: Matrix<'_>,
    observer: &Observer<'_>,
) -> Result<Fit> {
    if let Some(column) = settings.group.as_ref().or(settings.time.as_ref()) {
        return Err(Error::cannot_hold_out(column, "a matrix has no names; fit a frame"));
    }
    check_shape((inputs.rows(), inputs.columns()), (labels.rows(), labels.columns()))?;
    require::some("the number of inputs", inputs.columns())?;
    check_finite("inputs", inputs)?;
    check_finite("labels", labels)?;
    let labels = columns_of(labels);
    let labels = labels.iter().filter_map(|values| values.as_numbers()).collect();
    let (columns, schema) = (columns_of(inputs), &Schema::new(Vec::new(), Vec::new()));
    fit(
        settings,
        &Table { columns, labels, schema, hold_out: HoldOut::Rows, forecast: None },
        observer,
    )
}

pub(crate) fn fit_frame(
    settings: &Settings,
    inputs: &Frame,
    labels: &Frame,
    observer: &Observer<'_>,
) -> Result<Fit> {
    check_shape((inputs.rows(), inputs.width()), (labels.rows(), labels.width()))?;
    let find = |name: &String| {
        let position = inputs.names().iter().position(|other| other == name);
        position
            .ok_or_else(|| Error::cannot_hold_out(name, "the frame of inputs has no such column"))
    };
    let group = settings.group.as_ref().map(|name| find(name).map(|at| (name, at))).transpose()?;
    let time = settings.time.as_ref().map(|name| find(name).map(|at| (name, at))).transpose()?;
    let mut schema = Schema::describe(inputs, labels.names().to_vec()).with_classes_of(labels);
    for (name, own) in &schema.classes {
        classes::limits::check(settings, name, own, labels.rows())?;
    }
    // A model of classes, or one that the caller has chosen, makes its own forecasts, so its folds follow the time.
    let follows_time = settings.is_time_hidden
        || !schema.classes.is_empty()
        || !Policy::resolve(settings)?.chooses_the_model();
    // The column that only holds rows out is hidden from the model.
    let (hold_out, hidden) = match (group, time) {
        (Some((_, group)), Some((name, time))) if settings.is_time_hidden || group == time => {
            return Err(Error::cannot_hold_out(
                name,
                "beside a group, the time must be one of the inputs",
            ));
        }
        (Some((name, column)), _) => {
            (HoldOut::Groups(name, &inputs.columns()[column]), Some(column))
        }
        (None, Some((name, column))) if follows_time => {
            let (input, hidden) =
                if settings.is_time_hidden { (None, Some(column)) } else { (Some(column), None) };
            (HoldOut::Later(name, &inputs.columns()[column], input), hidden)
        }
        (None, _) => (HoldOut::Rows, None),
    };
    let forecast = time.filter(|_| !matches!(hold_out, HoldOut::Later(..)));
    if let Some((name, column)) = forecast {
        by_time(name, &inputs.columns()[column], &Vec::from_iter(0..inputs.rows()), 2)?;
    }
    if let Some(column) = hidden {
        schema = schema.without(&inputs.names()[column]);
    }
    let own = |column: usize| column - usize::from(hidden.is_some_and(|hidden| hidden < column));
    let labels = label_columns(labels, Some(&schema))?;
    let table = Table {
        columns: schema.conform(inputs)?,
        labels: labels.iter().map(AsRef::as_ref).collect(),
        schema: &schema,
        hold_out,
        forecast: forecast.map(|(_, column)| own(column)),
    };
    let mut fit = fit(settings, &table, observer)?;
    if let Some((name, _)) = forecast {
        let is_later = |own: &ExpectedError| own.rows == Validation::Later;
        if !fit.targets.iter().all(|target| target.errors.iter().any(is_later)) {
            return Err(Error::cannot_hold_out(name, "it has too few times to test a forecast"));
        }
        fit.validation = Validation::Later;
    }
    fit.model = fit.model.typed_by(schema);
    let callers =
        |column: usize| column + usize::from(hidden.is_some_and(|hidden| column >= hidden));
    renumber_columns(&mut fit.findings, callers);
    for Diagnosis { findings, groups, errors, .. } in &mut fit.targets {
        renumber_columns(
            findings.iter_mut().chain(groups.iter_mut().map(|group| &mut group.finding)),
            callers,
        );
        errors.iter_mut().flat_map(|own| &mut own.columns).for_each(|own| *own = callers(*own));
        // The first error is for the rows that the folds hold out.
        errors[0].columns.extend(group.or(time.filter(|_| forecast.is_none())).map(|own| own.1));
    }
    Ok(fit)
}

fn fit(settings: &Settings, table: &Table<'_>, observer: &Observer<'_>) -> Result<Fit> {
    let policy = Policy::resolve(settings)?;
    let (count, given_weights) = (table.labels[0].len(), settings.weights.as_deref());
    require::length("the list of weights", given_weights.map_or(count, <[f64]>::len), count)?;
    for labels in &table.labels {
        enough((0..count).filter(|&row| is_wanted(labels, given_weights, row)).count())?;
    }
    let targets = table.labels.len();
    for &(target, ..) in &settings.decisions {
        require::count("a decided target", target, target < targets, "one that exists")?;
    }
    let reviewed = (0..targets)
        .map(|target| Reviewed::new(table.labels[target], target, settings, table.schema));
    let reviewed = reviewed.collect::<Result<Vec<_>>>()?;

    // The inputs are learnt once, from every row that has any label.
    let mut rows: Vec<usize> = (0..count)
        .filter(|&row| table.labels.iter().any(|labels| is_wanted(labels, given_weights, row)))
        .collect();
    shuffle(&mut rows, &mut Stream::RowOrder.generator(policy.seed, 0));
    let mut findings = Vec::new();
    let is_forecast = matches!(table.hold_out, HoldOut::Later(..));
    let mut list = learn(&table.columns, &rows, &policy.rules.valid, is_forecast, &mut findings)?;
    let rows = tame_rows(Inputs::new(&list, &table.columns, count), rows, &mut findings);
    if list.len() > rows.len() {
        findings.push(Finding::MoreInputsThanRows);
    }
    if policy.chooses_the_model() {
        list = codes::added(Inputs::new(&list, &table.columns, count), &rows, &table.labels);
    }

    let job = Job { table, policy: &policy, rows: &rows, given_weights, observer };
    let fit_all = |list: &[Input], faults: &[Option<FaultySource>]| {
        let fit = |target: usize| {
            job.fit_target(
                Inputs::new(list, &table.columns, count),
                target,
                &reviewed[target],
                faults.get(target).and_then(Option::as_ref),
            )
        };
        (0..targets).map(fit).collect::<Result<Vec<_>>>()
    };
    let mut fitted = fit_all(&list, &[])?;
    // Decisions may show that a model has learnt one source's fault. It is then fitted again without that.
    let inputs = Inputs::new(&list, &table.columns, count);
    let faults: Vec<_> = reviewed
        .iter()
        .zip(&fitted)
        .map(|(reviewed, own)| reviewed.faulty_source(inputs, own.model.numbers()?, &own.diagnosis))
        .collect();
    if faults.iter().any(Option::is_some) {
        faults.iter().flatten().for_each(|fault| fault.hide(&mut list));
        fitted = fit_all(&list, &faults)?;
    }
    let (mut targets, mut diagnoses, validation) = (Vec::new(), Vec::new(), fitted[0].validation);
    for Fitted { model, diagnosis, findings: mut found, .. } in fitted {
        found.retain(|finding| !findings.contains(finding));
        findings.extend(found);
        targets.push(model);
        diagnoses.push(diagnosis);
    }
    let forecasts = targets.iter().filter_map(|target: &Predictor| {
        Some(target.numbers()?.later.as_ref()?.drift.clock.column)
    });
    let followed = if let HoldOut::Later(_, _, column) = table.hold_out { column } else { None };
    extend_the_ranges(&mut list, &Vec::from_iter(forecasts.chain(followed)));
    let body = Body::Current(Current { inputs: list, targets, is_typed: false });
    let model = Model { inputs: table.columns.len(), schema: None, body };
    Ok(Fit { model, targets: diagnoses, findings, validation })
}

fn is_wanted(labels: &[f64], weights: Option<&[f64]>, row: usize) -> bool {
    !labels[row].is_nan() && weights.is_none_or(|weights| weights[row] > 0.0)
}

/// What the fits of a table's targets share.
#[derive(Clone, Copy)]
struct Job<'a> {
    table: &'a Table<'a>,
    policy: &'a Policy,
    /// The rows that have any label, shuffled.
    rows: &'a [usize],
    given_weights: Option<&'a [f64]>,
    observer: &'a Observer<'a>,
}

/// One target's fit, and what it found of the rows and their weights.
struct Fitted {
    model: Predictor,
    diagnosis: Diagnosis,
    findings: Vec<Finding>,
    validation: Validation,
}

impl Job<'_> {
    fn fit_target(
        &self,
        inputs: Inputs<'_>,
        target: usize,
        reviewed: &Reviewed<'_>,
        fault: Option<&FaultySource>,
    ) -> Result<Fitted> {
        let (Self { table, policy, given_weights, observer, .. }, labels) =
            (*self, &*reviewed.labels);
        let rows: Vec<usize> = self
            .rows
            .iter()
            .copied()
            .filter(|&row| is_wanted(labels, given_weights, row))
            .collect();
        if rows.is_empty() {
            enough(0)?;
        }
        let (names, mut findings) = (table.schema.classes_of(target), Vec::new());
        let budget = match names {
            Some(names) => Budget::for_classes(policy.effort, rows.len(), names.len()),
            None => Budget::new(policy.effort, rows.len()),
        };
        let dataset = Dataset::new(
            inputs,
            labels,
            rows,
            given_weights,
            table.hold_out,
            &budget,
            &mut findings,
        )?;

        // A row that was left out for its wild input still counts in the error over all rows, as an average one.
        let weight = |(row, &weight): (usize, &f64)| {
            if weight == 0.0 && is_wanted(labels, given_weights, row) { 1.0 } else { weight }
        };
        let all_weights: Vec<f64> = dataset.rows.weights.iter().enumerate().map(weight).collect();
        let report = |stage: &str| match observer(&Progress { target, stage }) {
            ControlFlow::Continue(()) => Ok(()),
            ControlFlow::Break(()) => Err(Error::Interrupted),
        };
        let context = Context {
            dataset: &dataset,
            policy,
            budget: &budget,
            report: &report,
            forecast: table.forecast,
        };
        let (model, mut diagnosis) = if let Some(names) = names {
            let (model, diagnosis) = classes::fit(context, names, &reviewed.decided, &all_weights)?;
            (Predictor::Classes(model.into()), diagnosis)
        } else {
            let rules = Rules {
                codes: inputs.list.iter().filter_map(Input::placeholder).collect(),
                decided: reviewed.decided.clone(),
                set_aside: fault.map(|fault| fault.rows.clone()).unwrap_or_default(),
                ..policy.rules.clone()
            };
            let data = Data::new(labels, &dataset.rows, rules)?;
            let survey = Survey::take(context, &data)?;
            let (model, diagnosis) =
                conclusion::conclude(plan::follow(context, &survey)?, &all_weights)?;
            (Predictor::Numbers(model.into()), diagnosis)
        };
        reviewed.flag_the_corrected(&mut diagnosis);
        diagnosis.findings.extend(fault.map(|fault| fault.finding(inputs.list)));
        Ok(Fitted { model, diagnosis, findings, validation: dataset.folds.validation })
    }
}

/// Checks the numbers of rows and columns of the inputs and the labels.
fn check_shape((count, width): (usize, usize), labels: (usize, usize)) -> Result<()> {
    require::count("the number of inputs", width, width <= MAX_INPUTS, "at most 5000")?;
    require::count("the number of rows", count, u32::try_from(count).is_ok(), "below 2^32")?;
    require::some("the number of targets", labels.1)?;
    Ok(require::length("a column of labels", labels.0, count)?)
}

fn enough(rows: usize) -> Result<()> {
    if rows < MIN_ROWS { Err(Error::TooFewRows { found: rows, needed: MIN_ROWS }) } else { Ok(()) }
}

/// Later times are what a forecast is for. They are outside its data only beyond this share of the training times' span.
const FORECAST_RANGE: f64 = 0.3;

fn extend_the_ranges(inputs: &mut [Input], times: &[usize]) {
    for input in inputs.iter_mut().filter(|input| times.contains(&input.column)) {
        if let Kind::Number { part: Part::Whole, range, .. } = &mut input.kind {
            range.1 = (range.1 + FORECAST_RANGE * (range.1 - range.0)).min(f64::MAX);
        }
    }
}

/// Makes the findings count the caller's columns, and not the model's.
pub(crate) fn renumber_columns<'a>(
    findings: impl IntoIterator<Item = &'a mut Finding>,
    callers: impl Fn(usize) -> usize,
) {
    for finding in findings {
        match finding {
            Finding::ConstantInput { column }
            | Finding::InputPlaceholder { column, .. }
            | Finding::OtherUnit { column: Some(column), .. }
            | Finding::FaultySource { column, .. }
            | Finding::Giveaway { column, .. }
            | Finding::Replicates { column } => *column = callers(*column),
            Finding::RepeatedInput { column, original } => {
                (*column, *original) = (callers(*column), callers(*original))
            }
            _ => {}
        }
    }
}
