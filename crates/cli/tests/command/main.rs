//! The command as a user runs it.

mod errors;
mod files;
mod outputs;
mod results;
mod support;
