//! Parts of a result as columns, from which each package makes its own kind of data frame.

use serde_json::{Map, Value, json};

#[derive(Clone, Copy, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Part {
    Performance,
    /// A row for each measure, loss and predictor or group.
    Importance,
    Findings,
    Differences,
    Sweep,
}

/// Each column's name, with its `kind` and its `cells`. What a row lacks is null.
pub fn table(document: &Value, part: Part) -> Map<String, Value> {
    let list = |name: &str| items(&document[name]).cloned().collect();
    let (rows, columns): (Vec<Value>, &[&str]) = match part {
        Part::Performance => (
            metrics(document),
            &["metric", "value", "se", "baseline", "better", "skill", "skill_se"],
        ),
        Part::Importance => {
            (importances(document), &["measure", "loss", "predictor", "value", "se", "rank"])
        }
        Part::Findings => {
            (list("findings"), &["kind", "severity", "predictors", "message", "command"])
        }
        Part::Differences => (list("differences"), &["what", "a", "b", "breaks_comparability"]),
        Part::Sweep => (
            list("rows"),
            &["correlation", "measure", "predictor", "mean", "sd", "datasets", "limit"],
        ),
    };
    let by_class = class_columns(document);
    let optional = ["mc_se", "z", "share"].into_iter().chain(by_class.iter().map(String::as_str));
    let present = optional.filter(|name| rows.iter().any(|row| row.get(name).is_some()));
    let column = |name: &str| {
        let cells: Vec<&Value> = rows.iter().map(|row| &row[name]).collect();
        (name.into(), json!({"kind": kind_of(name), "cells": cells}))
    };
    columns.iter().copied().chain(present).map(column).collect()
}

/// A column keeps its kind however empty it is.
fn kind_of(column: &str) -> &'static str {
    match column {
        "metric" | "better" | "measure" | "loss" | "predictor" | "predictors" | "kind"
        | "severity" | "message" | "command" | "what" | "a" | "b" => "text",
        "breaks_comparability" => "flag",
        "rank" | "datasets" => "count",
        _ => "number",
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn class_columns(document: &Value) -> Vec<String> {
    let labels = items(&document["oob"]["classes"]).filter_map(|class| class["label"].as_str());
    labels.map(|label| format!("class_{label}")).collect()
}

fn with(row: &Value, fields: impl IntoIterator<Item = (String, Value)>) -> Value {
    row.as_object().cloned().into_iter().flatten().chain(fields).collect()
}

fn metrics(document: &Value) -> Vec<Value> {
    let metrics = document["performance"].as_object().into_iter().flatten();
    metrics.map(|(name, figures)| with(figures, [("metric".into(), json!(name))])).collect()
}

fn importances(document: &Value) -> Vec<Value> {
    let classes = class_columns(document);
    let row = |entry: &Value, value: &Value| {
        let members: Vec<&str> = items(&value["predictors"]).filter_map(Value::as_str).collect();
        let predictor = value["group"].as_str().map_or_else(|| members.join(" + "), Into::into);
        let own = ["measure", "loss"].map(|name| (name.into(), entry[name].clone()));
        let by_class = classes.iter().cloned().zip(items(&value["by_class"]).cloned());
        with(value, own.into_iter().chain([("predictor".into(), json!(predictor))]).chain(by_class))
    };
    let entries = items(&document["importance"]);
    entries.flat_map(|entry| items(&entry["values"]).map(|value| row(entry, value))).collect()
}
