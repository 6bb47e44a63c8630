//! Parts of a result as columns, from which each package makes its own kind of data frame.

use serde::Serialize;
use serde_json::{Value, json};

use self::ColumnKind::{Count, Flag, Number, Text};
use super::parse_internal_name;
use crate::{Error, Result};

/// What the cells of a column hold. A column keeps its kind however empty it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ColumnKind {
    /// A string, or a list of strings.
    Text,
    /// True or false.
    Flag,
    /// A whole number.
    Count,
    /// Any number.
    Number,
}

/// One column of a table of results.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TableColumn {
    /// The heading.
    pub name: String,
    /// What the cells hold.
    pub kind: ColumnKind,
    /// A cell for each row, which is null where the row has no value.
    pub cells: Vec<Value>,
}

/// The name and the kind of each column.
type Columns = &'static [(&'static str, ColumnKind)];

const PERFORMANCE: Columns = &[
    ("metric", Text),
    ("value", Number),
    ("se", Number),
    ("baseline", Number),
    ("better", Text),
    ("skill", Number),
    ("skill_se", Number),
];
const IMPORTANCE: Columns = &[
    ("measure", Text),
    ("loss", Text),
    ("predictor", Text),
    ("value", Number),
    ("se", Number),
    ("rank", Count),
];
/// Only some measures have these, so each is a column only if a row has it.
const IMPORTANCE_EXTRAS: Columns = &[("mc_se", Number), ("z", Number), ("share", Number)];
const FINDINGS: Columns = &[
    ("kind", Text),
    ("severity", Text),
    ("predictors", Text),
    ("message", Text),
    ("command", Text),
];
const VALIDATION: Columns =
    &[("scheme", Text), ("columns", Text), ("skill", Number), ("se", Number)];
const DIFFERENCES: Columns =
    &[("what", Text), ("a", Text), ("b", Text), ("breaks_comparability", Flag)];
const SWEEP: Columns = &[
    ("correlation", Number),
    ("measure", Text),
    ("predictor", Text),
    ("mean", Number),
    ("sd", Number),
    ("datasets", Count),
    ("limit", Number),
];

#[derive(strum::EnumString)]
#[strum(serialize_all = "lowercase")]
enum Part {
    Performance,
    Importance,
    Findings,
    Validation,
    Differences,
    Sweep,
}

/// Returns a `part` of a JSON document as columns. Results have `performance`, `importance`,
/// `findings` and `validation`, a comparison has `differences`, and a sweep has `sweep`.
pub fn table(json: &str, part: &str) -> Result<Vec<TableColumn>> {
    let part = parse_internal_name(part)?;
    let document: Value =
        serde_json::from_str(json).map_err(|cause| Error::Results(cause.to_string()))?;
    Ok(match part {
        Part::Performance => columns(PERFORMANCE, &performance_rows(&document)),
        Part::Importance => importance_columns(&document),
        Part::Findings => columns(FINDINGS, items(&document["findings"])),
        Part::Validation => columns(VALIDATION, items(&document["validation"])),
        Part::Differences => columns(DIFFERENCES, items(&document["differences"])),
        Part::Sweep => columns(SWEEP, items(&document["rows"])),
    })
}

fn columns(declared: &[(&str, ColumnKind)], rows: &[Value]) -> Vec<TableColumn> {
    let column = |&(name, kind): &(&str, ColumnKind)| {
        let cells = rows.iter().map(|row| row[name].clone()).collect();
        TableColumn { name: name.into(), kind, cells }
    };
    declared.iter().map(column).collect()
}

/// Returns the items of a list, or none if the document lacks that list.
fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn with_fields(row: &Value, fields: impl IntoIterator<Item = (String, Value)>) -> Value {
    row.as_object().cloned().into_iter().flatten().chain(fields).collect()
}

fn performance_rows(document: &Value) -> Vec<Value> {
    let metrics = document["performance"].as_object().into_iter().flatten();
    metrics.map(|(name, figures)| with_fields(figures, [("metric".into(), json!(name))])).collect()
}

/// The table has a row for each measure, loss and predictor or group.
fn importance_columns(document: &Value) -> Vec<TableColumn> {
    let classes = items(&document["oob"]["classes"]).iter();
    let labels = classes.filter_map(|class| class["label"].as_str());
    let class_columns: Vec<String> = labels.map(|label| format!("class_{label}")).collect();
    let mut rows = Vec::new();
    for entry in items(&document["importance"]) {
        let values = items(&entry["values"]).iter();
        rows.extend(values.map(|value| importance_row(entry, value, &class_columns)));
    }

    let by_class = class_columns.iter().map(|name| (name.as_str(), Number));
    let extras = IMPORTANCE_EXTRAS.iter().copied().chain(by_class);
    let mut declared = IMPORTANCE.to_vec();
    declared.extend(extras.filter(|(name, _)| rows.iter().any(|row| row.get(name).is_some())));
    columns(&declared, &rows)
}

fn importance_row(entry: &Value, value: &Value, class_columns: &[String]) -> Value {
    let members: Vec<&str> = items(&value["predictors"]).iter().filter_map(Value::as_str).collect();
    let predictor = value["group"].as_str().map_or_else(|| members.join(" + "), String::from);
    let labels = [
        ("measure".into(), entry["measure"].clone()),
        ("loss".into(), entry["loss"].clone()),
        ("predictor".into(), json!(predictor)),
    ];
    let by_class = class_columns.iter().cloned().zip(items(&value["by_class"]).iter().cloned());
    with_fields(value, labels.into_iter().chain(by_class))
}
