//! Each command: read, compute, write.

use anyhow::Result;
use silvics_diagnose::{ImportanceOptions, Results, RowPredictions, Sweep};
use silvics_forest::{Dataset, Forest, Options, Runtime};
use silvics_report::csv::{self, Sheet};
use silvics_report::{json, text};

use crate::arguments::{self, Command, Job, Measures};
use crate::output::Outputs;
use crate::progress::with_bar;

/// More notes on one file than this would bury the results.
const MAX_NOTES: usize = 8;

pub fn run(command: &Command) -> Result<()> {
    match command {
        Command::Diagnose(arguments::Diagnose { job, measures }) => {
            let options = measures.options();
            let compute =
                |forest: &Forest, runtime: &Runtime| Results::diagnose(forest, &options, runtime);
            analyse(job, Some(measures), compute, |results, title| {
                text::diagnosis(results, title, measures.all)
            })
        }
        Command::Fit(arguments::Fit { job, by_trees }) => {
            let compute = |forest: &Forest, runtime: &Runtime| {
                let results = Results::fit(forest, runtime)?;
                if *by_trees { results.with_loss_by_trees(forest, runtime) } else { Ok(results) }
            };
            analyse(job, None, compute, text::fit)
        }
        Command::Importance(arguments::Importance { job, measures, monte_carlo }) => {
            let options = ImportanceOptions { monte_carlo: *monte_carlo, ..measures.options() };
            let compute =
                |forest: &Forest, runtime: &Runtime| Results::importance(forest, &options, runtime);
            analyse(job, Some(measures), compute, |results, title| {
                text::importance(results, title, measures.all)
            })
        }
        Command::Sweep(arguments) => sweep(arguments),
    }
}

fn analyse(
    job: &Job,
    measures: Option<&Measures>,
    compute: impl FnOnce(&Forest, &Runtime) -> silvics_forest::Result<Results>,
    screen: impl FnOnce(&Results, &str) -> String,
) -> Result<()> {
    let (table_path, rows_path) =
        measures.map_or((&None, &None), |measures| (&measures.csv, &measures.per_row));
    let paths = [
        ("--json", &job.json),
        ("--oob", &job.oob),
        ("--csv", table_path),
        ("--per-row", rows_path),
    ];
    let outputs = Outputs::check(&[&job.data], &paths)?;
    let runtime = Runtime::new(job.forest.threads)?;
    let data = read(job, &runtime)?;
    let (forest, results) = with_bar(&runtime, || {
        let forest =
            Forest::fit(data, &Options { balance: job.balance, ..job.forest.options() }, &runtime)?;
        compute(&forest, &runtime).map(|results| (forest, results))
    })?;

    let sheet = || Sheet::new(job.raw);
    outputs.write(&job.json, || json::results(&results))?;
    outputs
        .write(&job.oob, || csv::oob_predictions(&RowPredictions::out_of_bag(&forest), sheet()))?;
    outputs.write(table_path, || csv::importance(&results, sheet()))?;
    outputs.write(rows_path, || {
        csv::importance_by_row(&results, forest.data().source_rows(), sheet())
    })?;
    outputs.show(|| screen(&results, &job.data.file_name().unwrap_or_default().to_string_lossy()))
}

fn read(job: &Job, runtime: &Runtime) -> Result<Dataset> {
    let roles = job.columns.roles()?;
    let reading =
        with_bar(runtime, || silvics_ingest::read(&job.data, &job.file.options(&roles), runtime))?;
    reading.notes.iter().take(MAX_NOTES).for_each(|note| crate::tell("note", &note.to_string()));
    if reading.notes.len() > MAX_NOTES {
        crate::tell("note", &format!("{} more notes on the file", reading.notes.len() - MAX_NOTES));
    }
    Ok(with_bar(runtime, || Dataset::new(&reading.table, &roles, runtime))?)
}

fn sweep(arguments: &arguments::Sweep) -> Result<()> {
    let outputs = Outputs::check(&[], &[("--csv", &arguments.csv)])?;
    let (design, runtime) = (arguments.design()?, Runtime::new(arguments.forest.threads)?);
    let sweep = with_bar(&runtime, || Sweep::run(&design, &arguments.forest.options(), &runtime))?;
    outputs.write(&arguments.csv, || csv::sweep(&sweep))?;
    outputs.show(|| text::sweep(&sweep))
}
