//! The native module of the Python package. It converts data and errors, and nothing else.

mod convert;
mod errors;
mod forest;
mod session;

use pyo3::prelude::*;
use silvics::bindings::{self, Rendered};

use crate::errors::guarded;
use crate::session::Session;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pyfunction]
fn render(results: &str, form: &str) -> PyResult<String> {
    guarded(|| bindings::render(results, form))
}

/// Returns a JSON list of columns, each with its name, kind and cells.
#[pyfunction]
fn table(document: &str, part: &str) -> PyResult<String> {
    guarded(|| Ok(serde_json::json!(bindings::table(document, part)?).to_string()))
}

#[pyfunction]
fn importance_options() -> Vec<String> {
    bindings::importance_option_names()
}

#[pyfunction]
fn column_roles() -> Vec<&'static str> {
    bindings::COLUMN_ROLES.to_vec()
}

#[pyfunction]
fn compare(first: &str, second: &str) -> PyResult<Rendered> {
    guarded(|| bindings::compare(first, second))
}

#[pyfunction]
fn sweep(py: Python<'_>, options: &str, threads: Option<usize>) -> PyResult<Rendered> {
    Session::new(threads)?.run(py, |runtime| bindings::sweep(convert::options(options)?, runtime))
}

/// Runs the `silvics` command, and returns its exit status.
#[pyfunction]
fn command(py: Python<'_>, arguments: Vec<std::ffi::OsString>) -> u8 {
    py.detach(|| silvics_cli::run(arguments))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{column_roles, command, compare, importance_options, render, sweep, table};
    #[pymodule_export]
    use crate::errors::InternalError;
    #[pymodule_export]
    use crate::forest::{Data, Fitted, Saved};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
