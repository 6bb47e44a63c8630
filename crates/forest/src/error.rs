//! Everything that can go wrong, with a bug kept apart from bad input.

// The library shows types of this module to its users.
#![deny(missing_docs)]

/// The result of anything in silvics that can fail.
pub type Result<T> = std::result::Result<T, Error>;

/// Why silvics could not do what was asked.
///
/// Each message is written for the user. Only [`Error::Bug`] is the fault of silvics itself.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An option or a model names a column that the table lacks.
    #[error("no column is named {name:?}{}", nearest_hint(nearest.as_deref()))]
    UnknownColumn {
        /// The name that was asked for.
        name: String,
        /// The most similar name in the table.
        nearest: Option<String>,
    },
    /// An option names a class that the target lacks.
    #[error("the target {target:?} has no class {label:?}{}", nearest_hint(nearest.as_deref()))]
    UnknownClass {
        /// The name of the target.
        target: String,
        /// The label that was asked for.
        label: String,
        /// The most similar label that the target has.
        nearest: Option<String>,
    },
    /// A column cannot serve in its role.
    #[error("column {column:?} {problem}")]
    Column {
        /// The name of the column.
        column: String,
        /// The rest of a sentence that begins with that name.
        problem: String,
    },
    /// One value cannot be used.
    #[error("column {column:?}, data row {row}: {problem}")]
    Cell {
        /// The name of the column.
        column: String,
        /// The row, counted from 1 and without the header.
        row: usize,
        /// What is wrong with the value.
        problem: String,
    },
    /// The table as a whole cannot be used.
    #[error("{0}")]
    Table(String),
    /// The contents of a file cannot be read as a table.
    #[error("{0}")]
    File(String),
    /// A saved model or a stored forest cannot be used.
    #[error("{0}")]
    Model(String),
    /// Saved results cannot be read, or results do not have the form that was asked for.
    #[error("{0}")]
    Results(String),
    /// An option has a value that is impossible for this data.
    #[error("{name} {problem}")]
    Option {
        /// The option as Rust, Python and R spell it. The command shows it as a flag.
        name: &'static str,
        /// The rest of a sentence that begins with that name.
        problem: String,
    },
    /// The options cannot be understood: one is unknown or of the wrong type, or two of them clash.
    #[error("{0}")]
    Request(String),
    /// The system refused to read or write something.
    #[error("cannot {action}: {cause}")]
    Io {
        /// What was tried, such as `read "data.csv"`.
        action: String,
        /// The system's error.
        cause: std::io::Error,
    },
    /// The work would not fit in memory.
    #[error("{0}")]
    Memory(String),
    /// The system refused to start the threads.
    #[error("the worker threads could not start: {0}")]
    Threads(#[from] rayon::ThreadPoolBuildError),
    /// A worker on another machine cannot take part.
    #[error("{0}")]
    Worker(String),
    /// The user stopped the work.
    #[error("interrupted")]
    Cancelled,
    /// silvics panicked, or broke one of its own rules. No input should be able to cause this.
    #[error("silvics has a bug, and your input is not at fault; please report this message: {0}")]
    Bug(String),
}

impl Error {
    /// Makes an [`Error::Option`].
    pub fn option(name: &'static str, problem: impl Into<String>) -> Self {
        Self::Option { name, problem: problem.into() }
    }

    pub(crate) fn column(column: &str, problem: impl Into<String>) -> Self {
        Self::Column { column: column.to_owned(), problem: problem.into() }
    }

    /// Makes an [`Error::Cell`]. `index` counts the rows from 0.
    pub(crate) fn cell(column: &str, index: u32, problem: impl Into<String>) -> Self {
        Self::Cell { column: column.to_owned(), row: index as usize + 1, problem: problem.into() }
    }

    /// Says of an error about a table's contents that it is the test table's.
    #[must_use]
    pub fn in_test_table(self) -> Self {
        match self {
            Self::Cancelled | Self::Memory(_) | Self::Bug(_) | Self::Io { .. } => self,
            fault => Self::Table(format!("the test table cannot be used: {fault}")),
        }
    }

    /// Renumbers the row in an error about a part of a table that follows `rows` earlier rows.
    #[must_use]
    pub fn after_rows(mut self, rows: usize) -> Self {
        if let Self::Cell { row, .. } = &mut self {
            *row += rows;
        }
        self
    }
}

fn nearest_hint(nearest: Option<&str>) -> String {
    nearest.map_or_else(String::new, |name| format!("; the nearest is {name:?}"))
}
