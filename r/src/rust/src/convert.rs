//! Between R's vectors and lists, and tables, trees and JSON.

use savvy::altrep::AltRaw;
use savvy::{Error, ListSexp, NotAvailableValue, NullSexp, OwnedListSexp, Result, Sexp, TypedSexp};
use serde_json::{Value, json};
use silvics_forest::{Column, Foreign, ForeignTree, Model, Table, Values};

use crate::model::LazyBytes;

/// A named list from the package's own R code.
pub struct Arguments(pub ListSexp);

fn malformed(name: &str) -> Error {
    Error::new(format!("{name} is not of the kind expected"))
}

impl Arguments {
    fn typed(&self, name: &str) -> TypedSexp {
        self.0.get(name).unwrap_or_else(|| NullSexp.into()).into_typed()
    }

    pub fn json(&self, name: &str) -> Result<Value> {
        to_json(self.typed(name)).ok_or_else(|| {
            Error::new(format!("{name} may hold only finite numbers, text, TRUE and FALSE"))
        })
    }

    fn texts(&self, name: &str) -> Vec<&'static str> {
        if let TypedSexp::String(texts) = self.typed(name) { texts.to_vec() } else { Vec::new() }
    }

    fn strings(&self, name: &str) -> Vec<String> {
        self.texts(name).into_iter().map(Into::into).collect()
    }

    pub fn text(&self, name: &str) -> Result<&'static str> {
        self.texts(name).first().copied().ok_or_else(|| malformed(name))
    }

    fn doubles(&self, name: &str) -> Result<Vec<f64>> {
        if let TypedSexp::Real(values) = self.typed(name) {
            Ok(values.to_vec())
        } else {
            Err(malformed(name))
        }
    }

    fn integers(&self, name: &str) -> Result<Vec<i32>> {
        if let TypedSexp::Integer(values) = self.typed(name) {
            Ok(values.to_vec())
        } else {
            Err(malformed(name))
        }
    }

    /// Each item of the list `name`, which are lists too.
    fn each<T>(&self, name: &str, read: impl Fn(Self) -> Result<T>) -> Result<Vec<T>> {
        let TypedSexp::List(items) = self.typed(name) else { return Err(malformed(name)) };
        items.values_iter().map(|item| read(Self(item.try_into()?))).collect()
    }

    pub fn model(&self) -> Result<Model> {
        let TypedSexp::Raw(bytes) = self.typed("model") else { return Err(malformed("the model")) };
        if let Ok(lazy) = LazyBytes::try_from_altrep_ref(&bytes) {
            return Ok(lazy.model.clone());
        }
        Model::from_bytes(bytes.as_slice())
            .map_err(|cause| Error::new(format!("the model cannot be used: {cause}")))
    }

    /// Each of the columns is a vector of numbers, or a list with its kind.
    pub fn table(&self) -> Result<Table> {
        let TypedSexp::List(columns) = self.typed("columns") else {
            return Err(malformed("the table"));
        };
        let column = |(name, column): (&str, Sexp)| {
            let values = match column.into_typed() {
                TypedSexp::Real(numbers) => Values::Numbers(numbers.to_vec()),
                TypedSexp::List(column) => Self(column).values()?,
                _ => return Err(malformed(name)),
            };
            Ok(Column { name: name.into(), values })
        };
        Ok(Table::new(columns.iter().map(column).collect::<Result<_>>()?)?)
    }

    fn values(&self) -> Result<Values> {
        if self.text("kind")? == "dates" {
            return Ok(Values::Dates(self.doubles("values")?));
        }
        // R's NA is the least integer.
        let codes = self.integers("values")?.iter().map(|&code| code.max(0) as u32).collect();
        Ok(Values::Levels { levels: self.strings("levels"), codes })
    }

    pub fn foreign(&self) -> Result<Option<Foreign>> {
        let TypedSexp::List(given) = self.typed("foreign") else { return Ok(None) };
        let given = Self(given);
        let tree = |tree: Self| {
            Ok(ForeignTree {
                left: tree.integers("left")?,
                right: tree.integers("right")?,
                predictor: tree.integers("predictor")?,
                threshold: tree.doubles("threshold")?,
                blank_left: tree.integers("blank_left")?.iter().map(|&flag| flag == 1).collect(),
                values: tree.doubles("values")?,
                counts: tree.integers("counts")?,
            })
        };
        Ok(Some(Foreign {
            package: given.text("package")?.into(),
            classes: given.strings("classes"),
            factors: given.each("factors", |factor| {
                Ok(factor
                    .text("coding")?
                    .parse()
                    .ok()
                    .map(|coding| (coding, factor.strings("levels"))))
            })?,
            leaves: given.text("leaves")?.parse().map_err(|_| malformed("leaves"))?,
            trees: given.each("trees", tree)?,
        }))
    }
}

/// A vector of one item is that item, and a list with names is an object.
fn to_json(value: TypedSexp) -> Option<Value> {
    let number = |&number: &f64| {
        number.is_finite().then(|| {
            if number.fract() == 0.0 && number.abs() < 9e15 {
                json!(number as i64)
            } else {
                json!(number)
            }
        })
    };
    let mut items: Vec<Value> = match value {
        TypedSexp::Null(_) => return Some(Value::Null),
        TypedSexp::List(items) => {
            let values = items
                .values_iter()
                .map(|item| to_json(item.into_typed()))
                .collect::<Option<Vec<_>>>()?;
            let is_named = items.names_iter().all(|name| !name.is_empty());
            return Some(if is_named {
                Value::Object(items.names_iter().map(Into::into).zip(values).collect())
            } else {
                values.into()
            });
        }
        TypedSexp::Real(values) => values.iter().map(number).collect::<Option<_>>()?,
        TypedSexp::Integer(values) => values
            .iter()
            .map(|value| (!value.is_na()).then(|| json!(value)))
            .collect::<Option<_>>()?,
        TypedSexp::Logical(values) => values
            .as_slice_raw()
            .iter()
            .map(|flag| (!flag.is_na()).then(|| json!(*flag == 1)))
            .collect::<Option<_>>()?,
        TypedSexp::String(values) => values.iter().map(Value::from).collect(),
        _ => return None,
    };
    if items.len() == 1 { items.pop() } else { Some(items.into()) }
}

/// Each item is stored as soon as it is made, which keeps it from R's collector.
pub fn list(
    len: usize,
    names: Option<&[&str]>,
    item: impl Fn(usize) -> Result<Sexp>,
) -> Result<Sexp> {
    let mut list = OwnedListSexp::new(len, names.is_some())?;
    for place in 0..len {
        list.set_value(place, item(place)?)?;
        names.map_or(Ok(()), |names| list.set_name(place, names[place]))?;
    }
    list.into()
}

/// An array of plain values is a vector, and null is NA.
pub fn to_r(value: &Value) -> Result<Sexp> {
    let items = match value {
        Value::Object(fields) => {
            let (names, values): (Vec<&str>, Vec<&Value>) =
                fields.iter().map(|(name, value)| (name.as_str(), value)).unzip();
            return list(names.len(), Some(&names), |place| to_r(values[place]));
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
        list(items.len(), None, |place| to_r(&items[place]))
    }
}

/// An object of columns, each with its kind and cells. In text, a list is joined.
pub fn to_frame(columns: &Value) -> Result<Sexp> {
    let (names, columns): (Vec<&str>, Vec<&Value>) = columns
        .as_object()
        .into_iter()
        .flatten()
        .map(|(name, cells)| (name.as_str(), cells))
        .unzip();
    list(names.len(), Some(&names), |place| {
        let cells = columns[place]["cells"].as_array().map_or(&[][..], Vec::as_slice);
        if columns[place]["kind"] == "flag" {
            return cells.iter().map(|cell| *cell == true).collect::<Vec<_>>().try_into();
        } else if columns[place]["kind"] != "text" {
            let number = |cell: &Value| cell.as_f64().unwrap_or(f64::na());
            return cells.iter().map(number).collect::<Vec<_>>().try_into();
        }
        let mut texts = savvy::OwnedStringSexp::new(cells.len())?;
        for (row, cell) in cells.iter().enumerate() {
            let items = cell.as_array().map_or(std::slice::from_ref(cell), Vec::as_slice);
            match &items.iter().filter_map(Value::as_str).collect::<Vec<_>>()[..] {
                [] => texts.set_na(row)?,
                items => texts.set_elt(row, &items.join(" + "))?,
            }
        }
        texts.into()
    })
}
