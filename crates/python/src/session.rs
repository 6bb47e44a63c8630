//! Running long work with the GIL released, while Ctrl-C is heard and progress is shown.

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};

use pyo3::prelude::*;
use pyo3::types::PyBytes;
use silvics::bindings::{self, Monitor, Remote};
use silvics::{Dataset, Error, Result, Runtime};

use crate::errors::{exception, guarded};

/// The Python exception that stopped the work, if one did. The library knows only that it was
/// cancelled, so the exception waits here to be raised again.
type Interruption = Arc<Mutex<Option<PyErr>>>;

/// The threads of one call from Python.
pub struct Session {
    pub runtime: Runtime,
    interruption: Interruption,
}

impl Session {
    pub fn new(threads: Option<usize>) -> PyResult<Self> {
        Ok(Self { runtime: guarded(|| Runtime::new(threads))?, interruption: Arc::default() })
    }

    /// Shares the work on `data` through `dispatch`, a `Dispatcher` of `_executors.py`, if there is
    /// one.
    pub fn with_workers(self, data: &Dataset, dispatch: Option<Py<PyAny>>) -> Self {
        let Some(dispatch) = dispatch else { return self };
        let executor = Executor {
            dispatch,
            interruption: Arc::clone(&self.interruption),
            monitor: bindings::monitor(&self.runtime),
        };
        Self { runtime: bindings::with_workers(self.runtime, data, Box::new(executor)), ..self }
    }

    pub fn run<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&Runtime) -> Result<T> + Send,
    ) -> PyResult<T> {
        let runtime = &self.runtime;
        let show = |line: &str| match Python::attach(|py| check_signals_and_show(py, line)) {
            Ok(()) => ControlFlow::Continue(()),
            Err(raised) => {
                *self.interruption.lock().unwrap() = Some(raised);
                ControlFlow::Break(())
            }
        };
        py.detach(|| bindings::watch_with_line(runtime, || work(runtime), show)).map_err(|error| {
            self.interruption.lock().unwrap().take().unwrap_or_else(|| exception(error))
        })
    }
}

fn check_signals_and_show(py: Python<'_>, line: &str) -> PyResult<()> {
    py.check_signals()?;
    if !line.is_empty() {
        py.import("silvics._progress")?.call_method1("show", (line,))?;
    }
    Ok(())
}

/// Workers that are reached through a Python executor.
struct Executor {
    /// Takes a list of jobs and yields their answers in order, with `None` while it waits.
    dispatch: Py<PyAny>,
    interruption: Interruption,
    monitor: Arc<Monitor>,
}

impl Executor {
    /// Calls into Python. An exception there cancels the work.
    fn call<T>(&self, call: impl FnOnce(Python<'_>) -> PyResult<T>) -> Result<T> {
        Python::attach(call).map_err(|raised| {
            self.interruption.lock().unwrap().get_or_insert(raised);
            Error::Cancelled
        })
    }
}

impl Remote for Executor {
    fn run(&self, jobs: Vec<Vec<u8>>, take: &mut dyn FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let answers = self.call(|py| {
            let jobs: Vec<_> = jobs.iter().map(|job| PyBytes::new(py, job)).collect();
            self.dispatch.call1(py, (jobs,))
        })?;
        let mut awaited = jobs.len();
        while awaited > 0 {
            if self.monitor.is_cancelled() {
                return Err(Error::Cancelled);
            }
            let answer: Option<Vec<u8>> =
                self.call(|py| answers.call_method0(py, "__next__")?.extract(py))?;
            if let Some(answer) = answer {
                awaited -= 1;
                take(&answer)?;
            }
        }
        Ok(())
    }
}
