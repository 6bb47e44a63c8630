//! The libraries for binary formats panic on some damaged files. That is the file's fault, so it
//! becomes an error like any other.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::{Error, Result};

thread_local!(static GUARDING: Cell<bool> = const { Cell::new(false) });

/// Tells whether a panic on this thread will be caught, so that a panic hook need not report it.
pub fn is_guarding() -> bool {
    GUARDING.get()
}

/// Runs `read`, and turns a panic in it into an error about the file.
pub fn guarded<T>(read: impl FnOnce() -> Result<T>) -> Result<T> {
    GUARDING.set(true);
    let outcome = catch_unwind(AssertUnwindSafe(read));
    GUARDING.set(false);
    outcome.unwrap_or_else(|_| {
        Err(Error::Format("damaged, or has a type that is not supported".into()))
    })
}
