//! The command line of silvics. It converts arguments, files and errors, and computes nothing.
//!
//! It is a library as well as a program, because the Python package offers the same command.

mod arguments;
mod commands;
mod output;
mod progress;
mod values;

use std::ffi::OsString;

use clap::Parser;
use silvics::{Error, Result, bindings};

use crate::output::tell;

const SUCCESS: u8 = 0;
const BAD_INPUT: u8 = 2;
/// This is `EX_SOFTWARE` in sysexits.h, the customary status for an internal error.
const BUG: u8 = 70;

/// Runs one command, and returns its exit status.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let command = match arguments::Command::try_parse_from(arguments) {
        Ok(command) => command,
        Err(usage) => {
            // If the usage cannot be printed, neither can a complaint about that.
            let _ = usage.print();
            return if usage.use_stderr() { BAD_INPUT } else { SUCCESS };
        }
    };
    bindings::files::silence_panics_on_damaged_files();
    exit_status(|| commands::run(&command))
}

/// Does the `work`, and tells the user if it fails or panics.
fn exit_status(work: impl FnOnce() -> Result<()>) -> u8 {
    let Err(error) = bindings::catch_panic(work) else { return SUCCESS };
    tell("error", &message(&error));
    if matches!(error, Error::Bug(_)) { BUG } else { BAD_INPUT }
}

/// Returns the error's message, with an option spelt as its flag.
fn message(error: &Error) -> String {
    if let Error::Option { name, problem } = error {
        format!("--{} {problem}", name.replace('_', "-"))
    } else {
        error.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bug_has_its_own_status_and_asks_for_a_report() {
        assert_eq!(exit_status(|| Ok(())), 0);
        assert_eq!(exit_status(|| Err(Error::option("trees", "must be at least 1"))), 2);
        assert_eq!(exit_status(|| panic!("a leaf is empty")), 70);
        assert!(message(&Error::Bug("a leaf is empty".into())).contains("please report"));
    }
}
