//! What can be wrong with a file, and what is worth telling about one that was read.

use std::fmt;

pub type Result<T> = std::result::Result<T, Error>;

/// The place of a cell in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    /// The data row, counted from 1 below the header. Empty rows are not counted.
    pub row: usize,
    /// The line of the file or the row of the sheet, counted from 1.
    pub line: Option<usize>,
}

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "data row {}", self.row)?;
        self.line.map_or(Ok(()), |line| write!(out, " (line {line})"))
    }
}

/// A reason why a file cannot be read. Where an option would help, the message names it.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot read {path:?}: {cause}")]
    Unreadable { path: String, cause: std::io::Error },
    #[error("no encoding is called {0:?}; try utf-8, windows-1252, utf-16le or shift_jis")]
    UnknownEncoding(String),
    #[error(
        "line {line} is not {encoding} text; name the file's encoding with --encoding, such as \
         --encoding windows-1252 or --encoding utf-16le"
    )]
    Undecodable { line: usize, encoding: &'static str },
    #[error(
        "line {0} has a NUL byte, so the file is damaged, is not text, or needs --encoding utf-16le"
    )]
    Nul(usize),
    #[error("the file is {0}")]
    Format(String),
    #[error("{0}; choose among {1:?} with --sheet")]
    Sheet(String, Vec<String>),
    #[error("the file holds no {0}")]
    Empty(&'static str),
    #[error("{0}")]
    Limit(String),
    #[error(
        "line {line} has {found} {}, but the header on line {header_line} has {expected}; look for \
         a stray quote or {separator:?} there, or give --separator or --header-line",
        if *found == 1 { "field" } else { "fields" }
    )]
    Ragged { line: usize, found: usize, expected: usize, header_line: usize, separator: char },
    #[error("line {line} opens a quote that is never closed")]
    OpenQuote { line: usize },
    #[error("column {column:?}, {place}: {problem}")]
    Cell { column: String, place: Place, problem: String },
    #[error(transparent)]
    Table(#[from] silvics_forest::Error),
}

impl Error {
    /// Completes the place in an error about a cell. It adds the cell's line, and the `rows_before`
    /// that earlier parts of the file held.
    pub(crate) fn locate(
        mut self,
        rows_before: usize,
        line_of: impl FnOnce(usize) -> Option<usize>,
    ) -> Self {
        if let Self::Cell { place, .. } = &mut self {
            *place = Place { row: rows_before + place.row, line: line_of(place.row) };
        }
        self
    }
}

/// Something that was decided on the file's evidence, and that the user should hear of.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Note {
    #[error("the header is on line {0}; what stands above it was skipped")]
    TitleSkipped(usize),
    #[error("the first column has no name and no repeats, so it was left out as row names")]
    RowNames,
    #[error("a fit would stop at {0}")]
    Fault(String),
    #[error(
        "rows with no value at all get no prediction ({0} here); --keep an id to line up the rest"
    )]
    EmptyRows(usize),
    #[error("the last row holds totals, so it was left out")]
    Totals,
    #[error(
        "column {column:?} has both {:?} and {:?}{}; they were kept apart, so give \
         --merge-spellings if they are one level",
        spellings[0], spellings[1],
        if *more > 0 { format!(", and {more} more such pairs") } else { String::new() }
    )]
    Spellings { column: String, spellings: [String; 2], more: usize },
    #[error("column {0} has no name, and is called \"column_{0}\"")]
    Unnamed(usize),
    #[error(
        "column {column:?} was read as levels, since it has {text:?} at {place} among its few \
         numbers; if that is a blank, say so with --blank"
    )]
    NumbersAsLevels { column: String, text: String, place: Place },
    #[error("column {column:?} was read as codes, not numbers, since it has {text:?}")]
    Codes { column: String, text: String },
    #[error(
        "\"NA\" in column {0:?} was kept as a level, like the other short codes there; if it is a \
         blank, give --blank NA"
    )]
    NaKept(String),
    #[error("{text:?} in column {column:?} was read as a blank; --blank lists the blanks instead")]
    Blank { column: String, text: String },
    #[error("spaces around {text:?} in column {column:?} were removed from some rows")]
    Padding { column: String, text: String },
    #[error(
        "{text:?} in column {column:?} was read with a thousands separator; if the comma is a \
         decimal mark, give --decimal comma"
    )]
    Thousands { column: String, text: String },
}
