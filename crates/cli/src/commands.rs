//! Each command: read, compute, write.

use std::path::Path;

use anyhow::{Context, Result, anyhow};
use silvics_diagnose::{
    ColumnSummary, Comparison, ImportanceOptions, Request, Results, RowPredictions, Sweep,
};
use silvics_forest::{Dataset, Forest, Model, Options, Runtime};
use silvics_ingest::ReadOptions;
use silvics_report::csv::{self, Sheet};
use silvics_report::{html, json, text};

use crate::arguments::{self, Command, Job, Measures};
use crate::output::Outputs;
use crate::progress::with_bar;
use crate::values::flatten;

/// More notes on one file than this would bury the results.
const MAX_NOTES: usize = 8;

pub fn run(command: &Command) -> Result<()> {
    match command {
        Command::Diagnose(arguments) => diagnose(arguments),
        Command::Fit(arguments) => fit(arguments),
        Command::Importance(arguments) => importance(arguments),
        Command::Predict(arguments) => crate::predict::predict(arguments),
        Command::Inspect(arguments) => inspect(arguments),
        Command::Compare(arguments) => compare(arguments),
        Command::Sweep(arguments) => sweep(arguments),
    }
}

fn diagnose(arguments::Diagnose { job, measures, html }: &arguments::Diagnose) -> Result<()> {
    let outputs = Outputs::check(
        &[&job.data],
        &[&job.outputs()[..], &measures.outputs(), &[("--html", html)]].concat(),
    )?;
    let (forest, results) = analyse(job, measures.options(), true, |forest, runtime| {
        Results::diagnose(forest, &measures.options(), runtime)
    })?;
    write_results(&outputs, (job, Some(measures)), &forest, &results)?;
    outputs.write(html, || html::diagnosis(&results))?;
    outputs.show(|| text::diagnosis(&results, &title(&job.data), measures.all))
}

fn fit(arguments::Fit { job, out, by_trees }: &arguments::Fit) -> Result<()> {
    let outputs = Outputs::check(&[&job.data], &[&job.outputs()[..], &[("--out", out)]].concat())?;
    let (forest, results) =
        analyse(job, ImportanceOptions::default(), false, |forest, runtime| {
            let results = Results::fit(forest, runtime)?;
            if *by_trees { results.with_loss_by_trees(forest, runtime) } else { Ok(results) }
        })?;
    write_results(&outputs, (job, None), &forest, &results)?;
    outputs.write(out, || Model::from(&forest).to_bytes())?;
    outputs.show(|| text::fit(&results, &title(&job.data)))
}

fn importance(
    arguments::Importance { job, measures, monte_carlo }: &arguments::Importance,
) -> Result<()> {
    let outputs =
        Outputs::check(&[&job.data], &[&job.outputs()[..], &measures.outputs()].concat())?;
    let options = ImportanceOptions { monte_carlo: *monte_carlo, ..measures.options() };
    let (forest, results) = analyse(job, options.clone(), false, |forest, runtime| {
        Results::importance(forest, &options, runtime)
    })?;
    write_results(&outputs, (job, Some(measures)), &forest, &results)?;
    outputs.show(|| text::importance(&results, &title(&job.data), measures.all))
}

fn inspect(arguments: &arguments::Inspect) -> Result<()> {
    let runtime = Runtime::new(None)?;
    let options = ReadOptions {
        categorical: flatten(&arguments.categorical),
        tolerant: true,
        ..arguments.file.options()
    };
    let reading = with_bar(&runtime, || silvics_ingest::read(&arguments.data, &options, &runtime))?;
    let columns = ColumnSummary::all(&reading.table, &options.categorical, &runtime)?;
    crate::output::print(
        text::columns(&columns, reading.table.rows(), &title(&arguments.data)).as_bytes(),
    )?;
    reading.notes.iter().for_each(|note| crate::tell("note", &note.to_string()));
    Ok(())
}

pub fn tell_notes(notes: Vec<String>) {
    notes.iter().take(MAX_NOTES).for_each(|note| crate::tell("note", note));
    if notes.len() > MAX_NOTES {
        crate::tell("note", &format!("{} more notes on the file", notes.len() - MAX_NOTES));
    }
}

fn compare(arguments: &arguments::Compare) -> Result<()> {
    let outputs = Outputs::check(
        &[&arguments.a, &arguments.b],
        &[("--json", &arguments.json), ("--html", &arguments.html)],
    )?;
    let read = |path: &Path| {
        let bytes = std::fs::read(path).with_context(|| format!("cannot read {path:?}"))?;
        json::read_results(&bytes).map_err(|cause| anyhow!("cannot compare {path:?}: {cause}"))
    };
    let comparison = Comparison::new(&read(&arguments.a)?, &read(&arguments.b)?);
    outputs.write(&arguments.json, || json::comparison(&comparison))?;
    outputs.write(&arguments.html, || html::comparison(&comparison))?;
    outputs.show(|| text::comparison(&comparison, [&title(&arguments.a), &title(&arguments.b)]))
}

fn sweep(arguments: &arguments::Sweep) -> Result<()> {
    let outputs = Outputs::check(&[], &[("--csv", &arguments.csv), ("--html", &arguments.html)])?;
    let (design, runtime) = (arguments.design()?, Runtime::new(arguments.forest.threads)?);
    let sweep = with_bar(&runtime, || Sweep::run(&design, &arguments.forest.options(), &runtime))?;
    outputs.write(&arguments.csv, || csv::sweep(&sweep))?;
    outputs.write(&arguments.html, || html::sweep(&sweep))?;
    outputs.show(|| text::sweep(&sweep))
}

fn title(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// Reads the job's file, fits a forest and examines it.
fn analyse(
    job: &Job,
    importance: ImportanceOptions,
    for_diagnosis: bool,
    examine: impl FnOnce(&Forest, &Runtime) -> silvics_forest::Result<Results>,
) -> Result<(Forest, Results)> {
    let runtime = Runtime::new(job.forest.threads)?;
    let data = read(job, &runtime)?;
    let options = Options { balance: job.balance, ..job.forest.options() };
    let request = Request {
        roles: job.columns.roles()?,
        forest: options.clone(),
        importance,
        reading: job.file.as_given(),
    };
    with_bar(&runtime, || {
        let forest = silvics_host::fit(data, &options, None, for_diagnosis, &runtime)?;
        let mut results = examine(&forest, &runtime)?;
        results.settings.blank = job.file.options().blanks;
        results.request = Some(request);
        Ok((forest, results))
    })
}

fn read(job: &Job, runtime: &Runtime) -> Result<Dataset> {
    let roles = job.columns.roles()?;
    let reading = with_bar(runtime, || {
        silvics_ingest::read(&job.data, &job.file.options_for(&roles), runtime)
    })?;
    tell_notes(reading.notes.iter().map(ToString::to_string).collect());
    Ok(with_bar(runtime, || Dataset::new(&reading.table, &roles, runtime))?)
}

fn write_results(
    outputs: &Outputs,
    (job, measures): (&Job, Option<&Measures>),
    forest: &Forest,
    results: &Results,
) -> Result<()> {
    let sheet = || Sheet::new(job.raw);
    outputs.write(&job.json, || json::results(results))?;
    outputs
        .write(&job.oob, || csv::oob_predictions(&RowPredictions::out_of_bag(forest), sheet()))?;
    let Some(measures) = measures else { return Ok(()) };
    outputs.write(&measures.csv, || csv::importance(results, sheet()))?;
    outputs.write(&measures.per_row, || {
        csv::importance_by_row(results, forest.data().source_rows(), sheet())
    })
}
