//! Reads users' files into tables.
//!
//! A reader turns a file into raw columns: numbers where the file leaves no doubt, and otherwise
//! each distinct text with a code for each row. `typing` then decides, from the distinct texts
//! alone, what such a column holds. What is ambiguous is an [`Error`] that names the option that
//! settles it, and what was decided on evidence is a [`Note`].

mod batches;
mod delimited;
mod error;
mod guard;
mod options;
#[cfg(feature = "parquet")]
mod parquet_file;
mod raw;
mod source;
mod typing;
mod workbook;

use std::path::Path;

use silvics_forest::{Runtime, Table};

pub use self::error::{Error, Note, Place, Result};
use self::guard::guarded;
pub use self::guard::is_guarding;
pub use self::options::{DateOrder, Decimal, ReadOptions};
use self::source::{Format, Source};
use self::typing::Conventions;

/// A table that was read, with what is worth telling about it.
#[derive(Debug)]
pub struct Reading {
    pub table: Table,
    /// The columns to keep, with their cells as they were written.
    pub kept: Vec<silvics_forest::Column>,
    pub notes: Vec<Note>,
}

/// Reads a whole file, of any format that is supported. The path `-` means standard input.
pub fn read(path: &Path, options: &ReadOptions, runtime: &Runtime) -> Result<Reading> {
    read_source(Source::open(path)?, options, runtime)
}

/// Calls `visit` with the table's rows in order, until it returns false. A text file is read in
/// parts, and any other format at once.
pub fn read_in_parts<E: From<Error>>(
    path: &Path,
    options: &ReadOptions,
    runtime: &Runtime,
    mut visit: impl FnMut(Reading) -> std::result::Result<bool, E>,
) -> std::result::Result<(), E> {
    match Source::open(path)? {
        source if source.format == Format::Text && options.sheet.is_none() => {
            batches::read(source, options, runtime, visit)
        }
        source => visit(read_source(source, options, runtime)?).map(drop),
    }
}

/// Reads CSV or one of its relatives from memory.
pub fn read_text(bytes: &[u8], options: &ReadOptions, runtime: &Runtime) -> Result<Reading> {
    let text = source::decode(bytes, options.encoding.as_deref())?;
    let file = delimited::Delimited::open(text.as_bytes(), options)?;
    file.read(0, &mut Conventions::default(), options, runtime)
}

fn read_source(source: Source, options: &ReadOptions, runtime: &Runtime) -> Result<Reading> {
    match source.format {
        Format::Workbook => {
            // The sheet is written out as CSV, whose form is then known.
            let as_written = ReadOptions {
                separator: Some(b','),
                encoding: None,
                decimal: options.decimal.or(Some(Decimal::Point)),
                ..options.clone()
            };
            let text = guarded(|| workbook::to_csv(&source.whole()?, &as_written))?;
            read_text(&text, &as_written, runtime)
        }
        _ if options.sheet.is_some() => {
            Err(Error::Format("not a workbook, so --sheet does not apply".into()))
        }
        Format::Text => read_text(&source.whole()?, options, runtime),
        #[cfg(feature = "parquet")]
        Format::Parquet => {
            let raw = guarded(|| parquet_file::read(source.whole()?))?;
            typing::interpret(raw, &mut Conventions::default(), options, runtime)
        }
        #[cfg(not(feature = "parquet"))]
        Format::Parquet => {
            Err(Error::Format("a Parquet file, which this build of silvics does not read".into()))
        }
    }
}
