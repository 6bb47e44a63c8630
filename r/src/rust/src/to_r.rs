//! From JSON, tables and predictions to R's vectors and lists.

use savvy::{NotAvailableValue, NullSexp, OwnedListSexp, OwnedStringSexp, Result, Sexp};
use serde_json::Value;
use silvics::Predictions;
use silvics::bindings::{ColumnKind, TableColumn};

/// Makes a list. Each item is stored as soon as it is made, which keeps it from R's garbage
/// collector.
fn list(len: usize, names: Option<&[&str]>, item: impl Fn(usize) -> Result<Sexp>) -> Result<Sexp> {
    let mut list = OwnedListSexp::new(len, names.is_some())?;
    for place in 0..len {
        list.set_value(place, item(place)?)?;
        names.map_or(Ok(()), |names| list.set_name(place, names[place]))?;
    }
    list.into()
}

/// Converts JSON. An array of plain values becomes a vector, and null becomes NA.
pub fn json(value: &Value) -> Result<Sexp> {
    let items = match value {
        Value::Object(fields) => {
            let (names, values): (Vec<&str>, Vec<&Value>) =
                fields.iter().map(|(name, value)| (name.as_str(), value)).unzip();
            return list(names.len(), Some(&names), |place| json(values[place]));
        }
        Value::Array(items) => &items[..],
        single => std::slice::from_ref(single),
    };
    let number = |item: &Value| if item.is_null() { Some(f64::na()) } else { item.as_f64() };
    if items.is_empty() {
        list(0, None, |_| Ok(NullSexp.into()))
    } else if let Some(numbers) = items.iter().map(number).collect::<Option<Vec<_>>>() {
        numbers.try_into()
    } else if let Some(texts) = items.iter().map(Value::as_str).collect::<Option<Vec<_>>>() {
        texts.try_into()
    } else if let Some(flags) = items.iter().map(Value::as_bool).collect::<Option<Vec<_>>>() {
        flags.try_into()
    } else {
        list(items.len(), None, |place| json(&items[place]))
    }
}

/// Makes a named list of columns, which `list2DF` turns into a data frame.
pub fn columns(columns: &[TableColumn]) -> Result<Sexp> {
    let names: Vec<&str> = columns.iter().map(|column| column.name.as_str()).collect();
    list(names.len(), Some(&names), |place| column(&columns[place]))
}

fn column(column: &TableColumn) -> Result<Sexp> {
    let cells = column.cells.iter();
    match column.kind {
        ColumnKind::Flag => cells.map(|cell| *cell == true).collect::<Vec<_>>().try_into(),
        ColumnKind::Count | ColumnKind::Number => {
            cells.map(|cell| cell.as_f64().unwrap_or(f64::na())).collect::<Vec<_>>().try_into()
        }
        ColumnKind::Text => texts(&column.cells),
    }
}

/// A cell that holds a list of strings becomes one string, joined by plus signs.
fn texts(cells: &[Value]) -> Result<Sexp> {
    let mut texts = OwnedStringSexp::new(cells.len())?;
    for (row, cell) in cells.iter().enumerate() {
        let items = cell.as_array().map_or(std::slice::from_ref(cell), Vec::as_slice);
        match &items.iter().filter_map(Value::as_str).collect::<Vec<_>>()[..] {
            [] => texts.set_na(row)?,
            items => texts.set_elt(row, &items.join(" + "))?,
        }
    }
    texts.into()
}

pub fn predictions(predictions: &Predictions) -> Result<Sexp> {
    let names = ["classes", "predictions", "probabilities", "warnings"];
    list(names.len(), Some(&names), |place| match place {
        0 => predictions.classes().to_vec().try_into(),
        1 => predictions.values().try_into(),
        2 => predictions.probabilities().try_into(),
        _ => predictions.warnings().to_vec().try_into(),
    })
}

/// Makes the list by which the R code knows that a job failed.
pub fn failure(message: &str, is_bug: bool) -> Result<Sexp> {
    let mut failure = OwnedListSexp::new(2, true)?;
    failure.set_name_and_value(0, "message", OwnedStringSexp::try_from(message)?)?;
    failure.set_name_and_value(1, "is_bug", savvy::OwnedLogicalSexp::try_from(is_bug)?)?;
    failure.set_class(["silvics_failure"])?;
    failure.into()
}
