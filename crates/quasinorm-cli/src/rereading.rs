//! The table of a fit, which is read once for training, and again for its review and its ids.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use quasinorm::{Fit, Schema};
use quasinorm_report::{REVIEW_COVERAGE, ReviewedRows, ToCheck, TrainingReview};
use quasinorm_table::{Batches, Roles, Style, Table, Training, Writer};
use tempfile::SpooledTempFile;

use crate::lists::ReviewWriter;
use crate::reading::Options;

/// A stream's copy stays in memory up to this size, so that a small table needs no temporary folder.
const SPOOLED_BYTES: usize = 16 << 20;
/// A smaller file is read too quickly to be worth measuring first.
const LARGE_FILE_BYTES: u64 = 400 << 20;

/// Some rows, each with its cells in the columns that identify it.
type IdCells = BTreeMap<usize, Vec<String>>;

pub(crate) struct Data<'a> {
    path: &'a Path,
    options: &'a Options,
    /// A copy of a stream, which could be read only once.
    copy: Option<SpooledTempFile>,
}

/// A reader that keeps a copy of what it gives.
struct Copying<'a>(Box<dyn Read>, &'a mut SpooledTempFile);

impl Read for Copying<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        let no_room = |cause| {
            io::Error::other(format!(
                "a stream needs room in the temporary folder ({cause}); free some, or set TMPDIR"
            ))
        };
        self.1.write_all(&buffer[..count]).map_err(no_room)?;
        Ok(count)
    }
}

/// What a path gives, unless it is a file or a folder, which can be read again.
fn stream(path: &Path) -> io::Result<Option<Box<dyn Read>>> {
    Ok(match path {
        _ if path == Path::new("-") => Some(Box::new(io::stdin())),
        _ if path.is_file() || path.is_dir() => None,
        _ => Some(Box::new(File::open(path)?)),
    })
}

impl<'a> Data<'a> {
    /// Refuses a table that is too large for a fit with these `roles`, before any of it is held in memory.
    pub(crate) fn new(path: &'a Path, options: &'a Options, roles: &Roles) -> Result<Self> {
        let Some(stream) = stream(path)? else {
            if path.metadata()?.len() > LARGE_FILE_BYTES {
                options.open(path)?.check_size(roles)?;
            }
            return Ok(Self { path, options, copy: None });
        };
        let mut copy = SpooledTempFile::new(SPOOLED_BYTES);
        Table::from_reader(Copying(stream, &mut copy), &options.to_library())?.check_size(roles)?;
        Ok(Self { path, options, copy: Some(copy) })
    }

    /// For a table that is never held in memory.
    pub(crate) fn of_any_size(path: &'a Path, options: &'a Options) -> Result<Self> {
        let Some(stream) = stream(path)? else { return Ok(Self { path, options, copy: None }) };
        let mut copy = SpooledTempFile::new(SPOOLED_BYTES);
        io::copy(&mut Copying(stream, &mut copy), &mut io::sink())?;
        Ok(Self { path, options, copy: Some(copy) })
    }

    pub(crate) fn open(&mut self) -> Result<Table<'_>> {
        let Some(copy) = &mut self.copy else { return Ok(self.options.open(self.path)?) };
        copy.rewind()?;
        Ok(Table::from_reader(copy, &self.options.to_library())?)
    }

    /// Batches that hold nothing but the cells' text.
    fn cells(&mut self) -> Result<Batches<'_>> {
        Ok(self.open()?.batches(&Schema::new(Vec::new(), Vec::new()))?)
    }

    /// Refuses, before the fit, a review that could not be written after it.
    pub(crate) fn check_review(&mut self, training: &Training, style: Style) -> Result<()> {
        style.format.check_rows(training.inputs.rows() + training.unlabelled)?;
        let targets = Schema::new(Vec::new(), training.labels.names().to_vec());
        let added = ReviewedRows::empty().columns(&targets.with_classes_of(&training.labels));
        Writer::new(io::sink(), style, &self.cells()?.replacing_review(&added), &added)?;
        Ok(())
    }

    pub(crate) fn write_review(
        &mut self,
        training: &Training,
        fit: &Fit,
        list: ToCheck,
        style: Style,
        output: impl Write + Send,
    ) -> Result<()> {
        let schema = fit.model.schema().context("a model of a frame has a schema")?;
        let added = ReviewedRows::empty().columns(schema);
        let batches = self.open()?.second_pass(schema)?.replacing_review(&added);
        let mut writer = ReviewWriter::new(output, style, &batches, &added, list)?;
        let mut review = TrainingReview::new(training, fit, REVIEW_COVERAGE);
        for batch in batches {
            let batch = batch?;
            writer.write(&batch, &review.next_rows(&batch)?.columns(schema))?;
        }
        ensure!(review.is_complete(), "the table changed during the fit; fit it again");
        writer.finish()
    }

    /// The cells that these training `rows` have in the named columns.
    pub(crate) fn ids(
        &mut self,
        training: &Training,
        names: &[String],
        rows: &[usize],
    ) -> Result<IdCells> {
        let mut cells = BTreeMap::new();
        if names.is_empty() {
            return Ok(cells);
        }
        let batches = self.cells()?;
        let columns: Vec<usize> = names
            .iter()
            .filter_map(|name| batches.names().iter().position(|own| own == name))
            .collect();
        let wanted: HashMap<_, _> =
            rows.iter().map(|&row| (training.inputs.line(row), row)).collect();
        for batch in batches {
            let batch = batch?;
            for place in 0..batch.inputs().rows() {
                if let Some(&row) = wanted.get(&batch.inputs().line(place)) {
                    let own = columns.iter().filter_map(|&column| batch.cell(place, column));
                    cells.insert(row, own.map(String::from).collect());
                }
            }
        }
        Ok(cells)
    }
}
