//! What the `silvics` command and the Python and R packages need beyond the library.
//!
//! A Rust program should not need this module, and it may change in any release. It is here so that
//! each interface only converts its own data and errors, and all of them give the same results.
//!
//! For the packages, options come in as JSON and results go out as JSON. Their result objects
//! therefore hold only text, and survive being saved.

pub mod csv;
mod documents;
#[cfg(feature = "files")]
pub mod files;
mod forests;
mod options;
mod tables;
mod watch;
mod workers;

use std::str::FromStr;

pub use silvics_forest::{Foreign, ForeignTree, Monitor, Remote};
pub use silvics_report::safe::printable;

pub use self::documents::{Rendered, compare, examine, render, sweep};
pub use self::forests::{adopt, impurity, oob_score, record, restore, verbatim_dataset};
pub use self::options::{COLUMN_ROLES, fit_request, importance_option_names};
pub use self::tables::{ColumnKind, TableColumn, table};
pub use self::watch::{Progress, catch_panic, watch, watch_with_line};
pub use self::workers::{in_thread_pool, monitor, serve, with_workers};
pub use crate::storage::{resolve_path, write_file};
use crate::{Error, Result};

/// Parses a name that a package's own code chose. No user types it, so a wrong one is a bug.
pub fn parse_internal_name<T: FromStr>(name: &str) -> Result<T> {
    name.parse().map_err(|_| Error::Bug(format!("the library has nothing called {name:?}")))
}
