//! The command as a user runs it.

mod comparing;
mod diagnosing;
mod errors;
mod files;
mod outputs;
mod predicting;
mod results;
mod support;
