//! The commands. Each checks its outputs, reads its input, calls the library and writes the
//! results.

use silvics::bindings::csv;
use silvics::bindings::files::{self, StreamedPrediction};
use silvics::{
    Comparison, Dataset, Forest, ImportanceOptions, Model, Predictions, Result, Results, Runtime,
    Sweep, TableFile,
};

use crate::arguments::{self, Command, Job, Measures};
use crate::output::{Outputs, print, tell, tell_notes};
use crate::progress::with_bar;
use crate::values::flatten;

pub fn run(command: &Command) -> Result<()> {
    match command {
        Command::Diagnose(arguments) => diagnose(arguments),
        Command::Fit(arguments) => fit(arguments),
        Command::Importance(arguments) => importance(arguments),
        Command::Predict(arguments) => predict(arguments),
        Command::Inspect(arguments) => inspect(arguments),
        Command::Compare(arguments) => compare(arguments),
        Command::Sweep(arguments) => sweep(arguments),
    }
}

fn diagnose(arguments: &arguments::Diagnose) -> Result<()> {
    let arguments::Diagnose { job, measures, html } = arguments;
    let files = [&job.outputs()[..], &measures.outputs(), &[("--html", html)]].concat();
    let outputs = Outputs::check(&job.inputs(), &files)?;
    let analysis = Analysis::run(job, |data, runtime| {
        let forest = Forest::fit_for_diagnosis(data, &job.forest_options(), runtime)?;
        let results = forest.diagnose(&measures.options(), runtime)?;
        Ok((forest, results))
    })?;
    analysis.write_results(job, &outputs)?;
    analysis.write_importance(measures, job.raw, &outputs)?;
    outputs.write(html, || analysis.results.to_html())?;
    outputs.show(|| analysis.screen(measures))
}

fn fit(arguments: &arguments::Fit) -> Result<()> {
    let arguments::Fit { job, out, by_trees } = arguments;
    let outputs = Outputs::check(&job.inputs(), &[&job.outputs()[..], &[("--out", out)]].concat())?;
    let analysis = Analysis::run(job, |data, runtime| {
        let forest = Forest::fit(data, &job.forest_options(), runtime)?;
        let results = if *by_trees {
            forest.performance_by_trees(runtime)?
        } else {
            forest.performance(runtime)?
        };
        Ok((forest, results))
    })?;
    analysis.write_results(job, &outputs)?;
    outputs.write(out, || Ok(analysis.forest.model().to_bytes()))?;
    outputs.show(|| analysis.results.to_text())
}

fn importance(arguments: &arguments::Importance) -> Result<()> {
    let arguments::Importance { job, measures, monte_carlo } = arguments;
    let outputs = Outputs::check(&job.inputs(), &[job.outputs(), measures.outputs()].concat())?;
    let options = ImportanceOptions { monte_carlo: *monte_carlo, ..measures.options() };
    let analysis = Analysis::run(job, |data, runtime| {
        let forest = Forest::fit(data, &job.forest_options(), runtime)?;
        let results = forest.importance(&options, runtime)?;
        Ok((forest, results))
    })?;
    analysis.write_results(job, &outputs)?;
    analysis.write_importance(measures, job.raw, &outputs)?;
    outputs.show(|| analysis.screen(measures))
}

fn predict(arguments: &arguments::Predict) -> Result<()> {
    let mut model = Model::load(&arguments.model)?;
    if arguments.rate {
        model = model.into_rates()?;
    }
    let prediction = StreamedPrediction {
        model: &model,
        reading: arguments.file.options(),
        keep: flatten(&arguments.keep),
        raw: arguments.raw,
    };
    let warnings = prediction.run(&arguments.data, &Runtime::new(arguments.threads)?, print)?;
    tell_notes(&warnings);
    Ok(())
}

fn inspect(arguments: &arguments::Inspect) -> Result<()> {
    let runtime = Runtime::all_cores()?;
    let categorical = flatten(&arguments.categorical);
    let inspection = with_bar(&runtime, || {
        files::inspect(&arguments.data, &categorical, &arguments.file.options(), &runtime)
    })?;
    print(inspection.screen.as_bytes())?;
    inspection.notes.iter().for_each(|note| tell("note", note));
    Ok(())
}

fn compare(arguments: &arguments::Compare) -> Result<()> {
    let arguments::Compare { a, b, html, json } = arguments;
    let outputs = Outputs::check(&[a, b], &[("--json", json), ("--html", html)])?;
    let comparison = Comparison::new(&Results::load(a)?, &Results::load(b)?);
    outputs.write(json, || Ok(comparison.to_json()))?;
    outputs.write(html, || Ok(comparison.to_html()))?;
    outputs.show(|| comparison.to_text())
}

fn sweep(arguments: &arguments::Sweep) -> Result<()> {
    let outputs = Outputs::check(&[], &[("--csv", &arguments.csv), ("--html", &arguments.html)])?;
    let design = arguments.design()?;
    let runtime = Runtime::new(arguments.forest.threads)?;
    let sweep = with_bar(&runtime, || Sweep::run(&design, &arguments.forest.options(), &runtime))?;
    outputs.write(&arguments.csv, || Ok(csv::sweep(&sweep)))?;
    outputs.write(&arguments.html, || Ok(sweep.to_html()))?;
    outputs.show(|| sweep.to_text())
}

/// The forest that a command fitted to its file, and what it measured.
struct Analysis {
    forest: Forest,
    results: Results,
    /// The predictions that were scored, if the job asks for them.
    predictions: Option<Predictions>,
}

impl Analysis {
    /// Reads the job's file, and hands it to `analyse` under a progress bar.
    fn run(
        job: &Job,
        analyse: impl FnOnce(&Dataset, &Runtime) -> Result<(Forest, Results)> + Send,
    ) -> Result<Self> {
        let runtime = &Runtime::new(job.forest.threads)?;
        let roles = job.columns.roles()?;
        let file =
            with_bar(runtime, || TableFile::read(&job.data, &roles, &job.file.options(), runtime))?;
        // The notes come first, since they often explain an error in the next step.
        tell_notes(file.notes());
        let mut data = with_bar(runtime, || file.into_dataset(runtime))?;
        if let Some(path) = &job.test {
            let (test, notes) = with_bar(runtime, || data.read_test(path, runtime))?;
            tell_notes(&notes);
            data = with_bar(runtime, || data.with_test(&test, runtime))?;
        }
        with_bar(runtime, || {
            let (forest, results) = analyse(&data, runtime)?;
            let predictions =
                job.oob.as_ref().map(|_| forest.held_out_predictions(runtime)).transpose()?;
            Ok(Self { forest, results, predictions })
        })
    }

    fn write_results(&self, job: &Job, outputs: &Outputs) -> Result<()> {
        outputs.write(&job.json, || Ok(self.results.to_json()))?;
        let Some(predictions) = &self.predictions else { return Ok(()) };
        outputs.write(&job.oob, || Ok(csv::oob_predictions(predictions, job.raw)))
    }

    fn write_importance(&self, measures: &Measures, raw: bool, outputs: &Outputs) -> Result<()> {
        let Self { forest, results, .. } = self;
        outputs.write(&measures.csv, || Ok(csv::importance(results, raw)))?;
        outputs.write(&measures.per_row, || Ok(csv::importance_by_row(results, forest, raw)))
    }

    fn screen(&self, measures: &Measures) -> String {
        if measures.all { self.results.to_full_text() } else { self.results.to_text() }
    }
}
