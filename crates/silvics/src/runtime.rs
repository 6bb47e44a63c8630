//! The threads that do the work.

use std::fmt;

use crate::Result;

/// A pool of threads for fitting, measuring and predicting.
///
/// silvics never uses a global pool, so it also works in a forked process. The results do not
/// depend on the number of threads.
pub struct Runtime(pub(crate) silvics_forest::Runtime);

impl Runtime {
    /// Starts this many threads, or one for each core if `threads` is `None`.
    pub fn new(threads: Option<usize>) -> Result<Self> {
        silvics_forest::Runtime::new(threads).map(Self)
    }

    /// Starts a thread for each core.
    pub fn all_cores() -> Result<Self> {
        Self::new(None)
    }
}

impl fmt::Debug for Runtime {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Runtime").field("threads", &self.0.threads()).finish()
    }
}
