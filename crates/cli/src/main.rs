//! The `silvics` command.

use std::process::ExitCode;

/// Its huge pages spare a short run most of its page faults.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    silvics::run(std::env::args_os()).into()
}
