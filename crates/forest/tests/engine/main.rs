//! The engine against brute-force oracles, and against faults reported in other forests.

mod determinism;
mod holdouts;
mod level_penalty;
mod levels_and_numbers;
mod models;
mod rerouting;
mod sampling;
mod splits;
mod stored;
mod support;
mod tuning;
mod weights;
mod wide_tables;
