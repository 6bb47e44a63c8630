//! Showing the progress of long work, stopping it, and surviving a panic in it.

use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use crate::{Error, Result, Runtime};

const POLL_INTERVAL: Duration = Duration::from_millis(100);
/// Shorter work shows no line of progress.
const LINE_DELAY: Duration = Duration::from_secs(2);
/// Each line of progress is padded to this width, so that it covers the one before.
const LINE_WIDTH: usize = 40;

/// How far the work has come.
#[derive(Clone, Debug)]
pub struct Progress {
    /// The stage that is under way, such as `growing`.
    pub stage: String,
    /// The steps of this stage that are done.
    pub done: usize,
    /// All the steps of this stage.
    pub total: usize,
    /// The time since the work began.
    pub elapsed: Duration,
}

/// Runs `work`, and turns a panic in it into an [`Error::Bug`] with the panic's message.
pub fn catch_panic<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let formatted = panic.downcast_ref::<String>().map(String::as_str);
        let message = formatted.or(panic.downcast_ref::<&str>().copied());
        Err(Error::Bug(message.unwrap_or("a panic without a message").into()))
    })
}

/// Runs `work` on another thread, while this thread calls `poll` ten times a second.
///
/// An interpreter may be touched only from its own thread, which is why the work moves and `poll`
/// stays. If `poll` breaks, the work is cancelled. A panic in the work becomes an [`Error::Bug`].
pub fn watch<T: Send>(
    runtime: &Runtime,
    work: impl FnOnce() -> Result<T> + Send,
    mut poll: impl FnMut(&Progress) -> ControlFlow<()>,
) -> Result<T> {
    let monitor = runtime.0.monitor();
    let start = Instant::now();
    let (sender, receiver) = channel();
    std::thread::scope(|scope| {
        // The receiver outlives the thread, so the send cannot fail.
        scope.spawn(move || drop(sender.send(catch_panic(work))));
        loop {
            match receiver.recv_timeout(POLL_INTERVAL) {
                Ok(outcome) => return outcome,
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(Error::Bug("the working thread ended without an outcome".into()));
                }
                Err(RecvTimeoutError::Timeout) => {}
            }
            let (stage, done, total) = monitor.progress();
            let stage = stage.to_string();
            if poll(&Progress { stage, done, total, elapsed: start.elapsed() }).is_break() {
                monitor.cancel();
                return Err(Error::Cancelled);
            }
        }
    })
}

/// Like [`watch`], but gives `show` the progress as a line to print on a terminal.
///
/// The line is empty while the work is still short. If any was shown, a last one erases it.
pub fn watch_with_line<T: Send>(
    runtime: &Runtime,
    work: impl FnOnce() -> Result<T> + Send,
    mut show: impl FnMut(&str) -> ControlFlow<()>,
) -> Result<T> {
    let overwriting = |text: &str| format!("\r{text:LINE_WIDTH$}\r");
    let mut line = String::new();
    let outcome = watch(runtime, work, |Progress { stage, done, total, elapsed }| {
        if *elapsed > LINE_DELAY {
            line = overwriting(&format!("silvics: {stage} {done}/{total}"));
        }
        show(&line)
    });
    if !line.is_empty() && show(&overwriting("")).is_break() {
        return Err(Error::Cancelled);
    }
    outcome
}
