//! Sharing work with the threads of a runtime, and with workers on other machines.

use std::sync::Arc;

use super::{Monitor, Remote};
use crate::{Dataset, Result, Runtime};

/// Returns the handle through which another thread sees whether the work was cancelled.
pub fn monitor(runtime: &Runtime) -> Arc<Monitor> {
    runtime.0.monitor()
}

/// Runs `work` so that rayon's parallel iterators in it use the threads of `runtime`.
pub fn in_thread_pool<T: Send>(runtime: &Runtime, work: impl FnOnce() -> T + Send) -> T {
    runtime.0.install(work)
}

/// Returns a runtime that shares its work on `data` with `workers`, each of which holds a copy of
/// it. The results stay the same.
pub fn with_workers(runtime: Runtime, data: &Dataset, workers: Box<dyn Remote>) -> Runtime {
    Runtime(runtime.0.with_remote(&data.prepared, workers))
}

/// Answers one `job` on a worker, from that worker's copy of the `data`.
pub fn serve(job: &[u8], data: &Dataset, runtime: &Runtime) -> Result<Vec<u8>> {
    silvics_diagnose::serve(job, &data.prepared, &runtime.0)
}
