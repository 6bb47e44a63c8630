//! What the Python and R packages share. Options come in as JSON, and results go out as JSON, so a
//! package only converts its own data frames, and its result objects need no pointer to survive.

mod request;
mod watch;

use serde_json::Value;
use silvics_diagnose::{Budget, Comparison, Results, Sweep, SweepOptions};
use silvics_forest::{Dataset, Error, Foreign, Forest, Result, Runtime};
use silvics_report::{html, json, text};

pub use self::request::Request;
pub use self::watch::watch;

/// A forest for `data`: grown as `request` asks, within the budget of a diagnosis if it is for one, or adopted.
pub fn fit(
    data: Dataset,
    request: &Request,
    foreign: Option<&Foreign>,
    for_diagnosis: bool,
    runtime: &Runtime,
) -> Result<Forest> {
    match foreign {
        Some(foreign) => Forest::adopt(data, &request.forest, foreign, runtime),
        None if for_diagnosis => {
            Forest::fit(data.clone(), &Budget::apply(&request.forest, &data), runtime)
        }
        None => Forest::fit(data, &request.forest, runtime),
    }
}

/// The JSON of `diagnose`, `importance` or `fit`.
pub fn examine(
    forest: &Forest,
    command: &str,
    request: &Request,
    runtime: &Runtime,
) -> Result<String> {
    Ok(json::results(&match command {
        "diagnose" => Results::diagnose(forest, &request.importance, runtime)?,
        "importance" => Results::importance(forest, &request.importance, runtime)?,
        _ => Results::fit(forest, runtime)?,
    }))
}

fn read(results: &str) -> Result<Results> {
    json::read_results(results.as_bytes()).map_err(Error::Table)
}

/// Results as a `screen`, a screen with `all` of it, or an `html` page.
pub fn render(results: &str, form: &str) -> Result<String> {
    let (results, all) = (read(results)?, form == "all");
    Ok(match (form, &results.findings) {
        ("html", Some(_)) => html::diagnosis(&results),
        ("html", None) => return Err(Error::Table("only a diagnosis has an HTML report".into())),
        (_, Some(_)) => text::diagnosis(&results, "data", all),
        _ if results.importance.is_empty() => text::fit(&results, "data"),
        _ => text::importance(&results, "data", all),
    })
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
