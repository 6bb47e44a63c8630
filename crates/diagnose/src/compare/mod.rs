//! Whether two saved results can be compared, and if so what differs beyond noise.
//!
//! Results hold no rows, so every test here is unpaired. That is conservative for forests that were
//! fitted to the same rows.

mod differences;
mod importance;
mod performance;
mod rows;

use serde::Serialize;

pub use self::differences::{
    Difference, MeasureUsed, PredictorsUsed, ResponseUsed, SamplingUsed, WeightsUsed,
};
pub use self::importance::{ImportanceChange, ValueChange};
pub use self::performance::{MetricChange, Swap};
use crate::{Figure, Results};

/// A difference between figures without any error is reported as this many standard errors.
const MAX_Z: f64 = 1e6;

/// One of the two results that are compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Side {
    A,
    B,
}

/// The same thing in each of the two results.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Sides<T> {
    pub a: T,
    pub b: T,
}

impl<T> Sides<T> {
    /// Applies `function` to each side.
    pub fn map<U>(&self, function: impl Fn(&T) -> U) -> Sides<U> {
        Sides { a: function(&self.a), b: function(&self.b) }
    }
}

/// What differs between two results, A and B.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Comparison {
    pub format: u32,
    /// Whether the two agree in everything that their importances depend on.
    pub comparable: bool,
    pub differences: Vec<Difference>,
    /// This is empty unless both OOB estimates measure the same thing. They may do so even if the
    /// forests have different predictors.
    pub performance: Vec<MetricChange>,
    pub swap: Option<Swap>,
    /// This is empty unless the results are comparable.
    pub importance: Vec<ImportanceChange>,
}

impl Comparison {
    /// Compares result `a` with result `b`.
    pub fn new(a: &Results, b: &Results) -> Self {
        let results = Sides { a, b };
        let differences = differences::find(results);
        let comparable = !differences.iter().any(Difference::breaks_comparability);
        let (performance, swap) = performance::compare(results, &differences);
        let importance = if comparable { importance::compare(results) } else { Vec::new() };
        Self { format: Results::FORMAT, comparable, differences, performance, swap, importance }
    }
}

/// Returns by how many standard errors `to` is larger than `from`.
fn z_of_rise(from: Figure, to: Figure) -> f64 {
    let se = libm::hypot(from.se, to.se).max(f64::MIN_POSITIVE);
    ((to.value - from.value) / se).clamp(-MAX_Z, MAX_Z)
}
