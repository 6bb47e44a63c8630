//! A progress bar for long work, on a terminal only.

use std::io::IsTerminal;
use std::ops::ControlFlow;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use silvics::{Result, Runtime, bindings};

/// Shorter work shows no bar.
const DELAY: Duration = Duration::from_millis(700);

/// Does `work`, and meanwhile shows the progress of `runtime`.
pub fn with_bar<T: Send>(runtime: &Runtime, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    if !std::io::stderr().is_terminal() {
        return work();
    }
    let style = ProgressStyle::with_template("{msg:10} {bar:40} {pos}/{len}  {elapsed}");
    let bar = ProgressBar::no_length().with_style(style.unwrap_or(ProgressStyle::default_bar()));
    let outcome = bindings::watch(runtime, work, |progress| {
        if progress.elapsed >= DELAY {
            bar.set_length(progress.total as u64);
            bar.set_position(progress.done as u64);
            bar.set_message(progress.stage.clone());
        }
        ControlFlow::Continue(())
    });
    bar.finish_and_clear();
    outcome
}
