//! The `predict` command, which reads and writes a part of the table at a time.

use anyhow::{Context, Result};
use silvics_diagnose::RowPredictions;
use silvics_forest::{Error, InputKind, Model, Runtime};
use silvics_ingest::{ReadOptions, Reading};
use silvics_report::csv::{self, Sheet};

use crate::arguments::Predict;
use crate::commands::tell_notes;
use crate::output::print;
use crate::values::flatten;

/// Ends the reading early when nobody reads the output any more.
#[derive(Debug)]
struct Closed;

impl std::fmt::Display for Closed {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str("the output is closed")
    }
}

pub fn predict(arguments: &Predict) -> Result<()> {
    let path = &arguments.model;
    let bytes = std::fs::read(path).with_context(|| format!("cannot read {path:?}"))?;
    let mut model = Model::from_bytes(&bytes).with_context(|| format!("cannot use {path:?}"))?;
    if arguments.rate && model.exposure.take().is_none() {
        return Err(Error::option("rate", "needs a model that was fitted with an exposure").into());
    }
    let runtime = Runtime::new(arguments.threads)?;
    let levels = model.inputs.iter().filter_map(|input| match &input.kind {
        InputKind::Levels(levels) => Some((input.name.clone(), levels.clone())),
        _ => None,
    });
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
        known_levels: levels.collect(),
        keep: flatten(&arguments.keep),
        ..arguments.file.options()
    };

    let (mut rows_before, mut unseen, mut notes) = (None, vec![0; model.inputs.len()], Vec::new());
    let outcome =
        silvics_ingest::read_in_parts(&arguments.data, &options, &runtime, |reading: Reading| {
            let (predictions, strangers) = RowPredictions::new(&model, &reading.table, &runtime)
                .map_err(|error| error.after_rows(rows_before.unwrap_or(0)))?;
            unseen.iter_mut().zip(strangers).for_each(|(all, own)| *all += own);
            let heading =
                rows_before.replace(rows_before.unwrap_or(0) + reading.table.rows()).is_none();
            notes.extend(reading.notes.into_iter().filter(|_| heading));
            let open = print(&csv::predictions(
                &predictions,
                &reading.kept,
                heading,
                Sheet::new(arguments.raw),
            ))?;
            if open { Ok(()) } else { Err(anyhow::Error::msg(Closed)) }
        });
    match outcome {
        Err(error) if error.is::<Closed>() => return Ok(()),
        outcome => outcome?,
    }
    let strangers = model
        .inputs
        .iter()
        .zip(unseen)
        .filter(|&(_, rows)| rows > 0)
        .map(|(input, rows)| silvics_report::text::unseen_levels(&input.name, rows));
    tell_notes(strangers.chain(notes.iter().map(ToString::to_string)).collect());
    Ok(())
}
