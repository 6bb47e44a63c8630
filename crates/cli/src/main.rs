//! The `silvics` command.

use std::process::ExitCode;

/// mimalloc uses huge pages, which spare a short run most of its page faults.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    silvics_cli::run(std::env::args_os()).into()
}
