//! From the library's errors to Python's exceptions.

use pyo3::exceptions::{PyKeyboardInterrupt, PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use silvics::{Error, Result, bindings};

pyo3::create_exception!(
    silvics,
    InternalError,
    PyRuntimeError,
    "A bug in silvics, for which the input is not at fault. Please report it."
);

pub fn exception(error: Error) -> PyErr {
    let message = error.to_string();
    match error {
        Error::Bug(_) => InternalError::new_err(message),
        Error::Cancelled => PyKeyboardInterrupt::new_err(()),
        // pyo3 picks the subclass of OSError from the kind.
        Error::Io { cause, .. } => std::io::Error::new(cause.kind(), message).into(),
        _ => PyValueError::new_err(message),
    }
}

/// Runs short `work` on this thread. An error becomes its exception, and a panic an
/// `InternalError`.
pub fn guarded<T>(work: impl FnOnce() -> Result<T>) -> PyResult<T> {
    bindings::catch_panic(work).map_err(exception)
}
