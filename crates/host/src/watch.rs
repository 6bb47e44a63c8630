//! Long work under an interpreter, which may be touched from its own thread only.

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use silvics_forest::{Error, Result, Runtime};

const INTERVAL: Duration = Duration::from_millis(100);
/// Shorter work shows no progress.
const DELAY: Duration = Duration::from_secs(2);

/// Runs `work` on another thread. Meanwhile this one calls `poll` with a line to show, which is empty
/// at first and blank at the end, and cancels the work if `poll` returns true. A panic becomes an error.
pub fn watch<T: Send>(
    runtime: &Runtime,
    work: impl FnOnce() -> Result<T> + Send,
    mut poll: impl FnMut(&str) -> bool,
) -> Result<T> {
    let (monitor, start, (running, finished)) =
        (runtime.monitor(), Instant::now(), channel::<()>());
    std::thread::scope(|scope| {
        let worker = scope.spawn(move || {
            let _running = running;
            work()
        });
        let (mut line, mut cancelled) = (String::new(), false);
        while !cancelled && finished.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
            let (stage, done, total) = monitor.progress();
            if start.elapsed() > DELAY {
                line = format!("\r{:40}\r", format!("silvics: {stage} {done}/{total}"));
            }
            cancelled = poll(&line);
        }
        if cancelled {
            monitor.cancel();
        }
        let outcome = worker.join().unwrap_or_else(|_| {
            Err(Error::Table("silvics failed internally; please report this".into()))
        });
        cancelled |= !line.is_empty() && poll(&format!("\r{:40}\r", ""));
        if cancelled { Err(Error::Cancelled) } else { outcome }
    })
}
