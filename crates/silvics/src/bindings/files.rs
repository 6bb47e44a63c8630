//! What the command does with a file, besides fitting a forest to it.

use std::path::Path;

use silvics_diagnose::{ColumnSummary, RowPredictions};
pub use silvics_ingest::{DateOrder, Decimal};
use silvics_ingest::{ReadOptions, Reading};
use silvics_report::csv::{self, Sheet};
use silvics_report::text;

use crate::{Model, ReadingOptions, Result, Runtime, reading, storage};

/// How each column of a file is read.
#[derive(Clone, Debug)]
pub struct Inspection {
    /// A line for each column.
    pub screen: String,
    /// What the reader decided on evidence, and the faults at which a fit would stop.
    pub notes: Vec<String>,
}

/// Reads a file without stopping at a faulty column, and describes each column.
pub fn inspect(
    path: &Path,
    categorical: &[String],
    options: &ReadingOptions,
    runtime: &Runtime,
) -> Result<Inspection> {
    let options = ReadOptions {
        categorical: categorical.to_vec(),
        tolerant: true,
        ..reading::reader_options(options)?
    };
    let reading = reading::read(path, &options, runtime)?;
    let columns = ColumnSummary::all(&reading.table, categorical, &runtime.0)?;
    Ok(Inspection {
        screen: text::columns(&columns, reading.table.rows(), &storage::file_name(path)),
        notes: reading::notes_of(&reading),
    })
}

/// Predicts a file a part at a time, so that it need not fit in memory.
#[derive(Clone, Debug)]
pub struct StreamedPrediction<'a> {
    /// The model that predicts.
    pub model: &'a Model,
    /// How the file is read.
    pub reading: ReadingOptions,
    /// The columns that are copied to the output as they were written.
    pub keep: Vec<String>,
    /// Whether text stays as it is, even where a spreadsheet would run it as a formula.
    pub raw: bool,
}

impl StreamedPrediction<'_> {
    /// Gives `write` the CSV of each part of the file in turn, until it returns false. Returns the
    /// warnings for all the parts that were read.
    pub fn run(
        &self,
        path: &Path,
        runtime: &Runtime,
        mut write: impl FnMut(&[u8]) -> Result<bool>,
    ) -> Result<Vec<String>> {
        let options = ReadOptions {
            keep: self.keep.clone(),
            ..reading::options_for_predicting(self.model, &self.reading)?
        };
        let mut is_first_part = true;
        let mut rows_before = 0;
        let mut unseen = vec![0; self.model.predictors().count()];
        let mut notes = Vec::new();
        let predict = |part: Reading| -> silvics_ingest::Result<bool> {
            let (rows, unseen_here) = RowPredictions::new(&self.model.0, &part.table, &runtime.0)
                .map_err(|error| error.after_rows(rows_before))?;
            let csv = csv::predictions(&rows, &part.kept, is_first_part, Sheet::new(self.raw));
            is_first_part = false;
            rows_before += part.table.rows();
            unseen.iter_mut().zip(unseen_here).for_each(|(total, here)| *total += here);
            for note in reading::notes_of(&part) {
                if !notes.contains(&note) {
                    notes.push(note);
                }
            }
            Ok(write(&csv)?)
        };
        silvics_ingest::read_in_parts(path, &options, &runtime.0, predict)
            .map_err(reading::library_error)?;
        Ok([self.model.unseen_level_warnings(&unseen), notes].concat())
    }
}

/// Keeps the process from printing the panics that other libraries raise on a damaged file. Each of
/// them becomes an error about that file, which needs no second report.
pub fn silence_panics_on_damaged_files() {
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !silvics_ingest::is_guarding() {
            report(panic);
        }
    }));
}
