//! The command line of silvics. It converts arguments, files and errors, and computes nothing.

mod arguments;
mod commands;
mod output;
mod predict;
mod progress;
mod values;

use std::ffi::OsString;
use std::io::Write;

use clap::Parser;
use silvics_report::safe::printable;

const BAD_INPUT: u8 = 2;

/// Runs one command, and returns its exit status.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let command = match arguments::Command::try_parse_from(arguments) {
        Ok(command) => command,
        Err(usage) => {
            // If even this cannot be printed, nobody is listening.
            let _ = usage.print();
            return if usage.use_stderr() { BAD_INPUT } else { 0 };
        }
    };
    // A library's panic on a damaged file becomes an error, which needs no second report.
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !silvics_ingest::is_guarding() {
            report(panic);
        }
    }));
    match commands::run(&command) {
        Ok(()) => 0,
        Err(error) => {
            tell("error", &message(&error));
            BAD_INPUT
        }
    }
}

fn message(error: &anyhow::Error) -> String {
    match error.downcast_ref() {
        Some(silvics_forest::Error::Option { name, problem }) => {
            format!("--{} {problem}", name.replace('_', "-"))
        }
        _ => format!("{error:#}"),
    }
}

fn tell(kind: &str, message: &str) {
    let _ = writeln!(std::io::stderr(), "{kind}: {}", printable(message));
}
