//! The metrics and measures against worked examples, closed forms and brute force.

mod determinism;
mod error_bars;
mod identities;
mod known_designs;
mod metrics;
mod out_of_bag;
mod support;
mod worked_examples;
