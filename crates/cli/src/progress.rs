//! A progress bar for long work, on a terminal only.

use std::io::IsTerminal;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use silvics_forest::Runtime;

/// Shorter work shows no bar.
const DELAY: Duration = Duration::from_millis(700);
const INTERVAL: Duration = Duration::from_millis(100);

pub fn with_bar<T>(runtime: &Runtime, work: impl FnOnce() -> T) -> T {
    if !std::io::stderr().is_terminal() {
        return work();
    }
    let (monitor, (running, finished)) = (runtime.monitor(), channel::<()>());
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let style = ProgressStyle::with_template("{msg:10} {bar:40} {pos}/{len}  {elapsed}");
            let bar =
                ProgressBar::no_length().with_style(style.unwrap_or(ProgressStyle::default_bar()));
            let mut wait = DELAY;
            while finished.recv_timeout(wait) == Err(RecvTimeoutError::Timeout) {
                let (stage, done, total) = monitor.progress();
                bar.set_length(total as u64);
                bar.set_position(done as u64);
                bar.set_message(stage.to_string());
                wait = INTERVAL;
            }
            bar.finish_and_clear();
        });
        let _running = running;
        work()
    })
}
