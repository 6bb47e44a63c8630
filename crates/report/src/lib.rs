//! Every sentence and table that a user reads about results.
//!
//! This crate sees results only, never a data set, so it cannot compute: what it says is what the
//! JSON holds.

mod chart;
mod checks;
pub mod csv;
pub mod html;
pub mod json;
mod names;
mod numbers;
mod overview;
mod prose;
pub mod safe;
mod tables;
pub mod text;
