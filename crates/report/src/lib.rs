//! Every sentence and table that a user reads about results.
//!
//! This crate sees results only, never a data set. It sorts and scales figures for display, but
//! what they come to is decided in `silvics_diagnose`.
//!
//! `checks`, `measures` and `losses` hold all that is said about each check, measure and loss.
//! `prose` and `tables` hold the sentences and tables that the outputs share, and [`text`],
//! [`html`], [`json`] and [`csv`] lay them out.

mod chart;
mod checks;
pub mod csv;
pub mod html;
pub mod json;
mod losses;
mod measures;
mod names;
mod numbers;
mod overview;
mod prose;
pub mod safe;
mod sampling;
mod tables;
pub mod text;
