//! Writes a request as a command line.
//!
//! Each field of a request has the name of its option, so this module knows no option by name. It
//! writes every field that differs from its default, in the order of the fields.

use serde_json::{Map, Value, json};
use silvics_diagnose::{Change, Holdout, Request, Results};

use crate::safe::printable;

/// Writes the command that gives `results` again, with `changes` applied. It calls the file DATA,
/// and a test table TEST.
pub fn diagnose(results: &Results, changes: &[Change]) -> String {
    let mut request = Request::to_repeat(results, changes);
    // The first only asks for a further file, and a diagnosis always does the second.
    request.importance.per_row = false;
    request.importance.monte_carlo = false;
    let has_test = results.held_out.as_ref().is_some_and(|own| own.holdout == Holdout::Test);
    let test = if has_test { " --test TEST" } else { "" };
    format!("silvics diagnose DATA{test} {}", options(&request))
}

/// Writes every option that `request` sets, quoted for a shell.
pub fn options(request: &Request) -> String {
    let defaults = json!(Request::default());
    let mut words = Vec::new();
    for (section, fields) in entries(&json!(request)) {
        for (field, value) in entries(fields) {
            if *value != defaults[section][field] {
                words.extend(option(&field.replace('_', "-"), value));
            }
        }
    }
    words.join(" ")
}

fn entries(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flat_map(Map::iter)
}

/// Writes one option. A list of records, such as the groups, repeats the option for each of them.
fn option(name: &str, value: &Value) -> Vec<String> {
    match value {
        Value::Bool(true) => vec![format!("--{name}")],
        Value::Bool(false) => vec![format!("--{name}=false")],
        Value::Array(records) if records.iter().any(Value::is_object) => {
            records.iter().map(|record| with_argument(name, &record_text(record))).collect()
        }
        other => vec![with_argument(name, &text(other))],
    }
}

/// Joins the fields of a record with an equals sign, as in "size=height,weight".
fn record_text(record: &Value) -> String {
    entries(record).map(|(_, field)| text(field)).collect::<Vec<_>>().join("=")
}

/// Writes a value as the command line takes it. A list or a map is one CSV row.
fn text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => csv_row(items.iter().map(text)),
        Value::Object(map) => {
            csv_row(map.iter().map(|(key, item)| format!("{key}={}", text(item))))
        }
        // JSON would write a weight of 2 as 2.0.
        Value::Number(number) if number.is_f64() => number.as_f64().unwrap_or_default().to_string(),
        Value::Number(_) | Value::Bool(_) | Value::Null => value.to_string(),
    }
}

fn csv_row(fields: impl Iterator<Item = String>) -> String {
    let quoted = |field: String| {
        if field.contains([',', '"']) {
            format!("\"{}\"", field.replace('"', "\"\""))
        } else {
            field
        }
    };
    fields.map(quoted).collect::<Vec<_>>().join(",")
}

/// Writes an option with its argument, which is quoted for a shell if it needs to be.
fn with_argument(name: &str, argument: &str) -> String {
    let argument = printable(argument);
    let is_plain = !argument.is_empty()
        && argument.chars().all(|c| c.is_alphanumeric() || "_,.=-+:/".contains(c));
    let quoted =
        if is_plain { argument.clone() } else { shlex::try_quote(&argument).unwrap_or_default() };
    // An argument that starts with a dash would be taken for an option if it stood alone.
    let separator = if argument.starts_with('-') { '=' } else { ' ' };
    format!("--{name}{separator}{quoted}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_value_is_written_as_the_command_line_takes_it() {
        let request = json!({
            "roles": {"target": "net pay", "positive": "-1", "drop": ["a", "b,c"], "class_weight": {"x": 2.0, "y": 0.5}},
            "forest": {"level_penalty": false, "no_replace": true, "seed": u64::MAX},
            "importance": {"group": [{"name": "g", "predictors": ["a", "b"]}, {"name": "h", "predictors": ["c", "d"]}]},
            "reading": {"separator": ";", "blank": []},
        });
        assert_eq!(
            options(&serde_json::from_value(request).unwrap()),
            "--target 'net pay' --positive=-1 --drop 'a,\"b,c\"' --class-weight x=2,y=0.5 \
             --level-penalty=false --no-replace --seed 18446744073709551615 \
             --group g=a,b --group h=c,d --separator ';' --blank ''"
        );
    }
}
