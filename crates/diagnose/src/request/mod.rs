//! The options of an analysis, exactly as the user gave them.

// The library shows types of this module to its users.
#![deny(missing_docs)]

mod migration;
mod repeat;

use serde::{Deserialize, Serialize};
use silvics_forest::{Options, Roles};

pub use self::repeat::Change;
use crate::ImportanceOptions;

/// What the user asked for, before any default, budget or tuning has filled the gaps.
///
/// It holds every option that can change a result. File paths and the number of threads cannot, so
/// they are left out, and each interface stores the same request for the same job.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Request {
    /// What each column is for.
    pub roles: Roles,
    /// How the forest is grown.
    pub forest: Options,
    /// What is measured.
    pub importance: ImportanceOptions,
    /// How the file was read. It is empty for a table that came from memory.
    pub reading: ReadingOptions,
}

/// What the user said about the file. Each value is spelt as the command line takes it, and `None`
/// leaves the matter to the evidence in the file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ReadingOptions {
    /// The character between the fields of a line.
    pub separator: Option<char>,
    /// The name of the text's encoding, such as `windows-1252`.
    pub encoding: Option<String>,
    /// The decimal mark: `point` or `comma`.
    pub decimal: Option<String>,
    /// The order of day and month: `dmy` or `mdy`.
    pub date_order: Option<String>,
    /// The line that names the columns, counted from 1.
    pub header_line: Option<usize>,
    /// The sheet of a workbook, by name or number.
    pub sheet: Option<String>,
    /// Every spelling of a blank, besides an empty cell.
    pub blank: Option<Vec<String>>,
}
