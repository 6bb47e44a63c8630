//! Making and rendering the JSON documents that the packages hold as their results.

use serde_json::Value;

use super::{options, parse_internal_name};
use crate::{Comparison, Forest, Result, Results, Runtime, Sweep};

#[derive(strum::EnumString)]
#[strum(serialize_all = "lowercase")]
enum Command {
    Fit,
    Importance,
    Diagnose,
}

#[derive(strum::EnumString)]
#[strum(serialize_all = "lowercase")]
enum Form {
    Screen,
    /// The screen with every finding and every predictor.
    All,
    Html,
}

/// Returns the JSON of the `command`, which is `fit`, `importance` or `diagnose`. The `options` are
/// those of the importance measures, by name.
pub fn examine(
    forest: &Forest,
    command: &str,
    options: Value,
    runtime: &Runtime,
) -> Result<String> {
    let options = options::importance_options(options)?;
    let results = match parse_internal_name(command)? {
        Command::Fit => forest.performance(runtime)?,
        Command::Importance => forest.importance(&options, runtime)?,
        Command::Diagnose => forest.diagnose(&options, runtime)?,
    };
    Ok(results.to_json())
}

/// Renders the JSON of results as a `screen`, as a screen with `all` of it, or as an `html` page.
pub fn render(json: &str, form: &str) -> Result<String> {
    let form = parse_internal_name(form)?;
    let results = Results::from_json(json)?;
    match form {
        Form::Screen => Ok(results.to_text()),
        Form::All => Ok(results.to_full_text()),
        Form::Html => results.to_html(),
    }
}

/// The JSON, the screen and the HTML page of a comparison or a sweep, in that order.
pub type Rendered = [String; 3];

/// Compares the JSON of two results.
pub fn compare(first: &str, second: &str) -> Result<Rendered> {
    let comparison = Comparison::new(&Results::from_json(first)?, &Results::from_json(second)?);
    Ok([comparison.to_json(), comparison.to_text(), comparison.to_html()])
}

/// Runs a sweep. The `options` are those of its design and of its forests, by name.
pub fn sweep(mut options: Value, runtime: &Runtime) -> Result<Rendered> {
    let design = options::take(&mut options)?;
    let forest = options::take(&mut options)?;
    options::refuse_the_rest(&options)?;
    let sweep = Sweep::run(&design, &forest, runtime)?;
    Ok([sweep.to_json(), sweep.to_text(), sweep.to_html()])
}
