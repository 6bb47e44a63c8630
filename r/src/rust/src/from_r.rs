//! From R's vectors and lists to tables, trees and JSON.

use savvy::altrep::AltRaw;
use savvy::{ListSexp, NotAvailableValue, NullSexp, Sexp, TypedSexp};
use serde_json::{Value, json};
use silvics::bindings::{self, Foreign, ForeignTree};
use silvics::{Column, Error, Model, Result, Table, Values};

use crate::model::LazyBytes;

/// A named list from the package's own R code.
pub struct Arguments(pub ListSexp);

/// The R code checks and converts what the user gives, so an argument of the wrong kind is a bug.
fn malformed(name: &str) -> Error {
    Error::Bug(format!("the R code passed {name} in the wrong form"))
}

impl Arguments {
    fn typed(&self, name: &str) -> TypedSexp {
        self.0.get(name).unwrap_or_else(|| NullSexp.into()).into_typed()
    }

    pub fn json(&self, name: &str) -> Result<Value> {
        to_json(self.typed(name)).ok_or_else(|| {
            Error::Request(format!("{name} may hold only finite numbers, text, TRUE and FALSE"))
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

    /// Returns a raw vector, or `None` for NULL.
    pub fn bytes(&self, name: &str) -> Result<Option<Vec<u8>>> {
        match self.typed(name) {
            TypedSexp::Raw(bytes) => Ok(Some(bytes.to_vec())),
            TypedSexp::Null(_) => Ok(None),
            _ => Err(malformed(name)),
        }
    }

    /// Returns `None` for NULL, which means every core.
    pub fn threads(&self) -> Result<Option<usize>> {
        let threads = self.json("threads")?;
        // The runtime refuses zero, with a message that suits any other impossible value too.
        Ok((!threads.is_null()).then(|| threads.as_u64().unwrap_or(0) as usize))
    }

    /// Reads each item of the list `name`. The items are named lists too.
    fn each<T>(&self, name: &str, read: impl Fn(Self) -> Result<T>) -> Result<Vec<T>> {
        let TypedSexp::List(items) = self.typed(name) else { return Err(malformed(name)) };
        items
            .values_iter()
            .map(|item| read(Self(item.try_into().map_err(|_| malformed(name))?)))
            .collect()
    }

    pub fn model(&self) -> Result<Model> {
        let TypedSexp::Raw(bytes) = self.typed("model") else { return Err(malformed("the model")) };
        if let Ok(lazy) = LazyBytes::try_from_altrep_ref(&bytes) {
            return Ok(lazy.model.clone());
        }
        Model::from_bytes(bytes.as_slice())
            .map_err(|cause| Error::Model(format!("the model cannot be used: {cause}")))
    }

    /// Reads `columns`, each of which is a vector of numbers or a list that names its kind.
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
        Table::new(columns.iter().map(column).collect::<Result<_>>()?)
    }

    fn values(&self) -> Result<Values> {
        if self.text("kind")? == "dates" {
            return Ok(Values::Dates(self.doubles("values")?));
        }
        // R's NA is the least integer, so it becomes 0, the code of a blank.
        let codes = self.integers("values")?.iter().map(|&code| code.max(0) as u32).collect();
        Ok(Values::Levels { levels: self.strings("levels"), codes })
    }

    /// Reads the trees of ranger or randomForest, as `adopt.R` lays them out, if there are any.
    pub fn foreign_forest(&self) -> Result<Option<Foreign>> {
        let TypedSexp::List(forest) = self.typed("foreign") else { return Ok(None) };
        let forest = Self(forest);
        // The coding of a predictor that is not a factor is "none", which does not parse.
        let factor = |factor: Self| {
            let coding = factor.text("coding")?.parse().ok();
            Ok(coding.map(|coding| (coding, factor.strings("levels"))))
        };
        Ok(Some(Foreign {
            package: forest.text("package")?.into(),
            classes: forest.strings("classes"),
            factors: forest.each("factors", factor)?,
            leaves: bindings::parse_internal_name(forest.text("leaves")?)?,
            trees: forest.each("trees", Self::foreign_tree)?,
        }))
    }

    fn foreign_tree(self) -> Result<ForeignTree> {
        Ok(ForeignTree {
            left: self.integers("left")?,
            right: self.integers("right")?,
            predictor: self.integers("predictor")?,
            threshold: self.doubles("threshold")?,
            blank_left: self.integers("blank_left")?.iter().map(|&flag| flag == 1).collect(),
            values: self.doubles("values")?,
            counts: self.integers("counts")?,
        })
    }
}

/// R writes whole numbers as doubles, but an option such as `trees` needs a JSON integer.
fn number_to_json(&number: &f64) -> Option<Value> {
    /// Every whole number below this is exact as a double.
    const EXACT: f64 = 9e15;
    let is_whole = number.fract() == 0.0 && number.abs() < EXACT;
    number.is_finite().then(|| if is_whole { json!(number as i64) } else { json!(number) })
}

fn list_to_json(items: &ListSexp) -> Option<Value> {
    let values: Vec<Value> =
        items.values_iter().map(|item| to_json(item.into_typed())).collect::<Option<_>>()?;
    if items.names_iter().all(|name| !name.is_empty()) {
        Some(Value::Object(items.names_iter().map(Into::into).zip(values).collect()))
    } else {
        Some(values.into())
    }
}

/// A vector of one item becomes that item, and a list with names becomes an object. Returns `None`
/// for what JSON cannot hold, such as NA or a function.
fn to_json(value: TypedSexp) -> Option<Value> {
    let mut items: Vec<Value> = match value {
        TypedSexp::Null(_) => return Some(Value::Null),
        TypedSexp::List(items) => return list_to_json(&items),
        TypedSexp::Real(values) => values.iter().map(number_to_json).collect::<Option<_>>()?,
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
