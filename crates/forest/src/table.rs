//! Named columns, as a file or a data frame supplies them.

// The library shows types of this module to its users.
#![deny(missing_docs)]

use std::collections::{HashMap, HashSet};

use crate::{Error, NameIndex, Result};

/// The contents of one column.
#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    /// Numbers, in which NaN is a blank.
    Numbers(Vec<f64>),
    /// Days since 1970-01-01, with the time of day as a fraction. NaN is a blank.
    Dates(Vec<f64>),
    /// Labels, as a factor holds them.
    Levels {
        /// The distinct labels.
        levels: Vec<String>,
        /// Each row's code. Code 0 is a blank, and code `c` is `levels[c - 1]`.
        codes: Vec<u32>,
    },
}

/// A column and its name.
#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    /// The name, which no other column of its table may have.
    pub name: String,
    /// A value for each row.
    pub values: Values,
}

impl Column {
    /// Makes a column of numbers, in which NaN is a blank.
    pub fn numbers(name: &str, values: Vec<f64>) -> Self {
        Self { name: name.to_owned(), values: Values::Numbers(values) }
    }

    /// Makes a column of text, in which `None` is a blank.
    pub fn labels<'a>(name: &str, labels: impl IntoIterator<Item = Option<&'a str>>) -> Self {
        let mut known = HashMap::new();
        let mut levels = Vec::new();
        let mut code = |label: &'a str| {
            *known.entry(label).or_insert_with(|| {
                levels.push(label.to_owned());
                levels.len() as u32
            })
        };
        let codes = labels.into_iter().map(|label| label.map_or(0, &mut code)).collect();
        Self { name: name.to_owned(), values: Values::Levels { levels, codes } }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        match &self.values {
            Values::Numbers(values) | Values::Dates(values) => values.len(),
            Values::Levels { codes, .. } => codes.len(),
        }
    }

    pub(crate) fn is_blank(&self, row: usize) -> bool {
        match &self.values {
            Values::Numbers(values) | Values::Dates(values) => values[row].is_nan(),
            Values::Levels { codes, .. } => codes[row] == 0,
        }
    }
}

/// Columns of one length, each under its own name.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    columns: Vec<Column>,
}

impl Table {
    /// A table with more rows is refused.
    pub const MAX_ROWS: usize = 100_000_000;
    /// A table with more columns is refused.
    pub const MAX_COLUMNS: usize = 4_000_000;

    /// Makes a table. It refuses columns that differ in length, share a name or pass the limits.
    pub fn new(columns: Vec<Column>) -> Result<Self> {
        let rows = columns.first().map_or(0, Column::rows);
        if rows > Self::MAX_ROWS || columns.len() > Self::MAX_COLUMNS {
            return Err(Error::Table(format!(
                "the table has {rows} rows and {} columns; the limits are {} and {}",
                columns.len(),
                Self::MAX_ROWS,
                Self::MAX_COLUMNS
            )));
        }
        let mut names = HashSet::new();
        for column in &columns {
            let fault = |problem: String| Err(Error::column(&column.name, problem));
            if !names.insert(&column.name) {
                return fault("appears twice; give each column its own name".into());
            }
            if column.rows() != rows {
                return fault(format!("has {} rows, but the first has {rows}", column.rows()));
            }
            if let Values::Levels { levels, codes } = &column.values
                && codes.iter().any(|&code| code as usize > levels.len())
            {
                return fault("has a code that stands for no level".into());
            }
        }
        Ok(Self { columns })
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.columns.first().map_or(0, Column::rows)
    }

    /// The columns, in the order in which they were given.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    #[doc(hidden)]
    pub fn names(&self) -> NameIndex<'_> {
        NameIndex::new(self.columns.iter().map(|column| column.name.as_str()))
    }

    /// Finds a column by its name or, where that leaves no doubt, by its name in another letter
    /// case. The error for an unknown name suggests the nearest one.
    pub fn column(&self, name: &str) -> Result<&Column> {
        let exact = self.columns.iter().position(|column| column.name == name);
        Ok(&self.columns[exact.map_or_else(|| self.names().find(name), Ok)?])
    }
}
