//! What can be wrong with a table or with the options for it.

pub type Result<T> = std::result::Result<T, Error>;

/// Rows count from 1 and leave out the header.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("no column is named {name:?}{}", nearest_hint(nearest))]
    UnknownColumn { name: String, nearest: Option<String> },
    #[error("the target {target:?} has no class {label:?}{}", nearest_hint(nearest))]
    UnknownClass { target: String, label: String, nearest: Option<String> },
    #[error("column {column:?} {problem}")]
    Column { column: String, problem: String },
    #[error("column {column:?}, data row {row}: {problem}")]
    Cell { column: String, row: usize, problem: String },
    #[error("{0}")]
    Table(String),
    /// Why a model file cannot be used.
    #[error("{0}")]
    Model(String),
    /// `name` is the option as Python and R spell it; the command line shows it as a flag.
    #[error("{name} {problem}")]
    Option { name: &'static str, problem: String },
    #[error("the worker threads could not start: {0}")]
    Threads(#[from] rayon::ThreadPoolBuildError),
    #[error("interrupted")]
    Cancelled,
}

impl Error {
    pub fn option(name: &'static str, problem: impl Into<String>) -> Self {
        Self::Option { name, problem: problem.into() }
    }

    pub(crate) fn column(column: &str, problem: impl Into<String>) -> Self {
        Self::Column { column: column.to_owned(), problem: problem.into() }
    }

    /// The same error about a table that continues one of `rows` rows.
    #[must_use]
    pub fn after_rows(mut self, rows: usize) -> Self {
        if let Self::Cell { row, .. } = &mut self {
            *row += rows;
        }
        self
    }

    pub(crate) fn cell(column: &str, index: u32, problem: impl Into<String>) -> Self {
        Self::Cell { column: column.to_owned(), row: index as usize + 1, problem: problem.into() }
    }
}

fn nearest_hint(nearest: &Option<String>) -> String {
    nearest.as_ref().map_or_else(String::new, |name| format!("; the nearest is {name:?}"))
}
