//! What the command and the Python and R packages share. For the packages, options come in as JSON and
//! results go out as JSON, so a package only converts its own data frames, and its result objects need
//! no pointer to survive.

mod files;
mod request;
mod tables;
mod watch;

use std::str::FromStr;

use serde_json::Value;
use silvics_diagnose::{Budget, Comparison, Request, Results, Sweep, SweepOptions};
use silvics_forest::{
    Dataset, Error, Foreign, Forest, Model, Options, Result, Runtime, respellings,
};
use silvics_report::{html, json, text};

pub use self::files::{replace, resolve};
pub use self::request::{importance_options, later_request, request};
pub use self::watch::watch;

#[derive(Clone, Copy, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
enum Command {
    Fit,
    Importance,
    Diagnose,
}

#[derive(Clone, Copy, PartialEq, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
enum Form {
    Screen,
    /// The screen with every finding and every predictor.
    All,
    Html,
}

fn named<T: FromStr>(name: &str) -> Result<T> {
    name.parse().map_err(|_| Error::Table(format!("there is nothing called {name:?} here")))
}

/// A forest for `data`: grown as `options` ask, within the budget of a diagnosis if it is for one, or adopted.
pub fn fit(
    data: Dataset,
    options: &Options,
    foreign: Option<&Foreign>,
    for_diagnosis: bool,
    runtime: &Runtime,
) -> Result<Forest> {
    match foreign {
        Some(foreign) => Forest::adopt(data, options, foreign, runtime),
        None if for_diagnosis => Forest::fit(data.clone(), &Budget::apply(options, &data), runtime),
        None => Forest::fit(data, options, runtime),
    }
}

/// The JSON of `diagnose`, `importance` or `fit`.
pub fn examine(
    forest: &Forest,
    command: &str,
    request: &Request,
    runtime: &Runtime,
) -> Result<String> {
    let results = match named(command)? {
        Command::Diagnose => Results::diagnose(forest, &request.importance, runtime)?,
        Command::Importance => Results::importance(forest, &request.importance, runtime)?,
        Command::Fit => Results::fit(forest, runtime)?,
    };
    Ok(json::results(&Results { request: Some(request.clone()), ..results }))
}

fn read(results: &str) -> Result<Results> {
    json::read_results(results.as_bytes()).map_err(Error::Table)
}

/// Results as a `screen`, a screen with `all` of it, or an `html` page.
pub fn render(results: &str, form: &str) -> Result<String> {
    let (results, form) = (read(results)?, named(form)?);
    let all = form == Form::All;
    Ok(match (form, &results.findings) {
        (Form::Html, Some(_)) => html::diagnosis(&results),
        (Form::Html, None) => {
            return Err(Error::Table("only a diagnosis has an HTML report".into()));
        }
        (_, Some(_)) => text::diagnosis(&results, "data", all),
        _ if results.importance.is_empty() => text::fit(&results, "data"),
        _ => text::importance(&results, "data", all),
    })
}

/// A `part` of any document as an object of columns.
pub fn table(document: &str, part: &str) -> Result<Value> {
    let document =
        serde_json::from_str(document).map_err(|cause| Error::Table(cause.to_string()))?;
    Ok(tables::table(&document, named(part)?).into())
}

/// A warning for each factor with two spellings of a level.
pub fn spelling_warnings(data: &Dataset) -> Vec<String> {
    let warning = |name: &str, levels: &[String]| {
        respellings(levels).first().map(|&(first, second)| text::spellings(name, [first, second]))
    };
    data.predictors().iter().filter_map(|own| warning(&own.name, own.levels()?)).collect()
}

/// A warning for each input of `model` that has rows with an `unseen` level.
pub fn level_warnings(model: &Model, unseen: &[usize]) -> Vec<String> {
    let strangers = model.inputs.iter().zip(unseen).filter(|&(_, &rows)| rows > 0);
    strangers.map(|(input, &rows)| text::unseen_levels(&input.name, rows)).collect()
}

/// Writes the model file. A failed write leaves an old file whole.
pub fn save(model: &Model, path: &std::path::Path) -> std::io::Result<()> {
    let named = |cause: std::io::Error| {
        std::io::Error::new(cause.kind(), format!("cannot write {path:?}: {cause}"))
    };
    replace(path, &model.to_bytes()).map_err(named)
}

/// JSON, screen and HTML.
pub type Forms = [String; 3];

pub fn compare(a: &str, b: &str) -> Result<Forms> {
    let comparison = Comparison::new(&read(a)?, &read(b)?);
    Ok([
        json::comparison(&comparison),
        text::comparison(&comparison, ["the first", "the second"]),
        html::comparison(&comparison),
    ])
}

/// `options` holds the design and the forests' options.
pub fn sweep(mut options: Value, runtime: &Runtime) -> Result<Forms> {
    let design: SweepOptions = request::take(&mut options)?;
    let forest = request::take(&mut options)?;
    request::refuse_the_rest(&options)?;
    let sweep = Sweep::run(&design, &forest, runtime)?;
    Ok([json::sweep(&sweep), text::sweep(&sweep), html::sweep(&sweep)])
}
