//! The native module of the Python package. It converts data and errors, and nothing else.

mod convert;
mod forest;
mod session;

use pyo3::prelude::*;

use crate::convert::{parse, raise};
use crate::session::Session;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pyfunction]
fn render(results: &str, form: &str) -> PyResult<String> {
    silvics_host::render(results, form).map_err(raise)
}

#[pyfunction]
fn table(document: &str, part: &str) -> PyResult<String> {
    silvics_host::table(document, part).map(|columns| columns.to_string()).map_err(raise)
}

#[pyfunction]
fn importance_options() -> Vec<String> {
    silvics_host::importance_options()
}

#[pyfunction]
fn compare(a: &str, b: &str) -> PyResult<silvics_host::Forms> {
    silvics_host::compare(a, b).map_err(raise)
}

#[pyfunction]
fn sweep(py: Python<'_>, options: &str, threads: Option<usize>) -> PyResult<silvics_host::Forms> {
    let options = parse(options)?;
    Session::new(threads)?.run(py, |runtime| silvics_host::sweep(options, runtime))
}

#[pyfunction]
fn command(py: Python<'_>, arguments: Vec<std::ffi::OsString>) -> u8 {
    py.detach(|| silvics::run(arguments))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{command, compare, importance_options, render, sweep, table};
    #[pymodule_export]
    use crate::forest::{Data, Fitted, Saved};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
