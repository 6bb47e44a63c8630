//! The `predict` command, which reads and writes a part of the table at a time.

use anyhow::{Context, Result};
use silvics_diagnose::RowPredictions;
use silvics_forest::{Error, Model, Runtime};
use silvics_ingest::{ReadOptions, Reading};
use silvics_report::csv::{self, Sheet};

use crate::arguments::Predict;
use crate::commands::tell_notes;
use crate::output::print;
use crate::values::flatten;

pub fn predict(arguments: &Predict) -> Result<()> {
    let path = &arguments.model;
    let bytes = std::fs::read(path).with_context(|| format!("cannot read {path:?}"))?;
    let mut model = Model::from_bytes(&bytes).with_context(|| format!("cannot use {path:?}"))?;
    if arguments.rate && model.exposure.take().is_none() {
        return Err(Error::option("rate", "needs a model that was fitted with an exposure").into());
    }
    let runtime = Runtime::new(arguments.threads)?;
    let options = ReadOptions {
        expected: model.inputs.first().map(|input| input.name.clone()),
        only: Some(
            model
                .inputs
                .iter()
                .map(|input| input.name.clone())
                .chain(model.exposure.clone())
                .collect(),
        ),
        known: model.inputs.clone(),
        keep: flatten(&arguments.keep),
        ..arguments.file.options()
    };

    let (mut rows_before, mut unseen, mut notes) = (None, vec![0; model.inputs.len()], Vec::new());
    silvics_ingest::read_in_parts(
        &arguments.data,
        &options,
        &runtime,
        |reading: Reading| -> Result<bool> {
            let (predictions, strangers) = RowPredictions::new(&model, &reading.table, &runtime)
                .map_err(|error| error.after_rows(rows_before.unwrap_or(0)))?;
            unseen.iter_mut().zip(strangers).for_each(|(all, own)| *all += own);
            let heading =
                rows_before.replace(rows_before.unwrap_or(0) + reading.table.rows()).is_none();
            for note in reading.notes.iter().map(ToString::to_string) {
                notes.extend((!notes.contains(&note)).then_some(note));
            }
            print(&csv::predictions(
                &predictions,
                &reading.kept,
                heading,
                Sheet::new(arguments.raw),
            ))
        },
    )?;
    tell_notes([silvics_host::level_warnings(&model, &unseen), notes].concat());
    Ok(())
}
