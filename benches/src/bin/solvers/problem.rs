//! One of NIST's files.

use std::cell::Cell;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::models::{self, Input, Model};

/// The files keep their parameters and their data from these lines on, counted from 0.
const PARAMETERS_LINE: usize = 40;
const DATA_LINE: usize = 60;

pub(crate) struct Problem {
    pub(crate) name: String,
    pub(crate) model: Model,
    pub(crate) inputs: Vec<Input>,
    pub(crate) labels: Vec<f64>,
    pub(crate) starts: [Vec<f64>; 2],
    pub(crate) certified: Vec<f64>,
    pub(crate) standard_errors: Vec<f64>,
    /// The passes over the data so far, for residuals and for Jacobians.
    pub(crate) passes: [Cell<usize>; 2],
}

fn numbers(text: &str) -> Result<Vec<f64>> {
    Ok(text.split_whitespace().map(str::parse).collect::<Result<_, _>>()?)
}

impl Problem {
    pub(crate) fn read(path: &Path) -> Result<Self> {
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let model = models::named(&name).context("NIST has no problem of that name")?;
        let text = std::fs::read_to_string(path)?;
        let table = text.lines().skip(PARAMETERS_LINE).take(model.parameters);
        let table: Vec<Vec<f64>> = table
            .filter_map(|line| line.split_once('='))
            .map(|(_, row)| numbers(row))
            .collect::<Result<_>>()?;
        let data = text.lines().skip(DATA_LINE).filter(|line| !line.trim().is_empty());
        let data: Vec<Vec<f64>> = data.map(numbers).collect::<Result<_>>()?;
        let is_whole = table.len() == model.parameters && table.iter().all(|row| row.len() == 4);
        ensure!(
            is_whole && !data.is_empty() && data.iter().all(|row| row.len() > 1),
            "it is not laid out as NIST's files are"
        );

        let column = |index: usize| table.iter().map(|row| row[index]).collect();
        let label = |row: &Vec<f64>| if name == "Nelson" { libm::log(row[0]) } else { row[0] };
        Ok(Self {
            model,
            inputs: data.iter().map(|row| [row[1], row[row.len() - 1]]).collect(),
            labels: data.iter().map(label).collect(),
            starts: [column(0), column(1)],
            certified: column(2),
            standard_errors: column(3),
            passes: Default::default(),
            name,
        })
    }

    pub(crate) fn fill_residuals(&self, point: &[f64], first: usize, residuals: &mut [f64]) {
        self.passes[0].update(|count| count + usize::from(first == 0));
        for (row, residual) in (first..).zip(residuals) {
            *residual = (self.model.value)(point, self.inputs[row]) - self.labels[row];
        }
    }

    /// Fills some rows of the Jacobian, column by column, and shows their residuals to `keep`.
    pub(crate) fn fill_jacobian(
        &self,
        point: &[f64],
        first: usize,
        jacobian: &mut [f64],
        mut keep: impl FnMut(usize, f64),
    ) {
        self.passes[1].update(|count| count + usize::from(first == 0));
        let (rows, slopes) = (jacobian.len() / point.len(), &mut [0.0; 9][..point.len()]);
        for i in 0..rows {
            keep(
                i,
                (self.model.slopes)(point, self.inputs[first + i], slopes) - self.labels[first + i],
            );
            slopes.iter().enumerate().for_each(|(j, &slope)| jacobian[j * rows + i] = slope);
        }
    }
}

impl gn_solver::Residuals for &Problem {
    fn dimension(&self) -> usize {
        self.model.parameters
    }

    fn count(&self) -> usize {
        self.labels.len()
    }

    fn residuals(&mut self, point: &[f64], first: usize, residuals: &mut [f64]) {
        self.fill_residuals(point, first, residuals);
    }

    fn jacobian(
        &mut self,
        point: &[f64],
        first: usize,
        residuals: &mut [f64],
        jacobian: &mut [f64],
    ) {
        self.fill_jacobian(point, first, jacobian, |i, residual| residuals[i] = residual);
    }
}
