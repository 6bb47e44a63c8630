//! Reads users' files into tables.
//!
//! A reader turns a file into raw columns: numbers where the file leaves no doubt, and otherwise
//! each distinct text with a code for each row. `typing` then decides, from the distinct texts alone,
//! what such a column holds. What is ambiguous is an [`Error`] that names the option that settles it,
//! and what was decided on evidence is a [`Note`].

mod delimited;
mod error;
mod options;
mod raw;
mod source;
mod typing;

use std::path::Path;

use silvics_forest::{Runtime, Table};

pub use error::{Error, Note, Place, Result};
pub use options::{DateOrder, Decimal, ReadOptions};

#[derive(Debug)]
pub struct Reading {
    pub table: Table,
    pub notes: Vec<Note>,
}

pub fn read(path: &Path, options: &ReadOptions, runtime: &Runtime) -> Result<Reading> {
    read_bytes(&source::read(path)?, options, runtime)
}

pub fn read_bytes(bytes: &[u8], options: &ReadOptions, runtime: &Runtime) -> Result<Reading> {
    let text = source::decode(bytes, options.encoding.as_deref())?;
    let file = delimited::Delimited::open(text.as_bytes(), options)?;
    let raw = file.read(options, runtime)?;
    typing::interpret(raw, options, runtime).map_err(|error| error.locate(|row| file.line_of(row)))
}
