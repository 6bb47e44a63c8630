//! One call's threads, with the GIL released, Ctrl-C heard, and perhaps an executor to share the work.

use std::sync::{Arc, Mutex};

use pyo3::prelude::*;
use pyo3::types::PyBytes;
use silvics_forest::{Dataset, Error, Monitor, Remote, Result, Runtime};

use crate::convert::raise;

pub struct Session {
    pub runtime: Runtime,
    /// The Python exception that stopped the work.
    cause: Arc<Mutex<Option<PyErr>>>,
}

impl Session {
    pub fn new(threads: Option<usize>) -> PyResult<Self> {
        Ok(Self { runtime: Runtime::new(threads).map_err(raise)?, cause: Arc::default() })
    }

    /// `dispatch` takes a list of jobs on `data`, and yields their answers in order.
    pub fn sharing(self, data: &Dataset, dispatch: Option<Py<PyAny>>) -> Self {
        let Some(dispatch) = dispatch else { return self };
        let remote =
            Executor { dispatch, cause: Arc::clone(&self.cause), monitor: self.runtime.monitor() };
        Self { runtime: self.runtime.with_remote(data, Box::new(remote)), ..self }
    }

    pub fn run<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&Runtime) -> Result<T> + Send,
    ) -> PyResult<T> {
        let show = |py: Python<'_>, line: &str| {
            py.check_signals()?;
            if !line.is_empty() {
                py.import("silvics._progress")?.call_method1("show", (line,))?;
            }
            Ok(())
        };
        let poll = |line: &str| {
            Python::attach(|py| show(py, line))
                .map_err(|error| self.cause.lock().unwrap().replace(error))
                .is_err()
        };
        let outcome =
            py.detach(|| silvics_host::watch(&self.runtime, || work(&self.runtime), poll));
        outcome.map_err(|error| self.cause.lock().unwrap().take().unwrap_or_else(|| raise(error)))
    }
}

struct Executor {
    dispatch: Py<PyAny>,
    cause: Arc<Mutex<Option<PyErr>>>,
    monitor: Arc<Monitor>,
}

impl Remote for Executor {
    fn run(&self, jobs: Vec<Vec<u8>>, take: &mut dyn FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let failed = |error: PyErr| {
            self.cause.lock().unwrap().get_or_insert(error);
            Error::Cancelled
        };
        let answers = Python::attach(|py| {
            self.dispatch
                .call1(py, (jobs.iter().map(|job| PyBytes::new(py, job)).collect::<Vec<_>>(),))
        })
        .map_err(failed)?;
        let mut awaited = jobs.len();
        while awaited > 0 {
            if self.monitor.is_cancelled() {
                return Err(Error::Cancelled);
            }
            let next = |py: Python<'_>| answers.call_method0(py, "__next__")?.extract(py);
            let Some::<Vec<u8>>(answer) = Python::attach(next).map_err(failed)? else { continue };
            awaited -= 1;
            take(&answer)?;
        }
        Ok(())
    }
}
