//! How the importances of two comparable results differ.

use std::collections::HashMap;

use serde::Serialize;

use super::{Sides, z_of_rise};
use crate::figure::z_for;
use crate::{Figure, Importance, Loss, Measure, Results, Value};

/// A predictor that ranks this well in either result is listed even if it has not changed.
const WORST_LISTED_RANK: usize = 10;

/// One measure under one loss in both results.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ImportanceChange {
    pub measure: Measure,
    pub loss: Loss,
    /// The groups, the leading predictors of either result, and any others that changed beyond
    /// noise.
    pub values: Vec<ValueChange>,
}

/// The importance of one predictor or group in both results.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ValueChange {
    pub predictors: Vec<String>,
    pub a: Figure,
    pub b: Figure,
    /// The rank in A and the rank in B. A group has none.
    pub ranks: Option<(usize, usize)>,
    pub value_beyond_noise: bool,
    /// The ranges of ranks that the error bars allow do not meet.
    pub rank_beyond_noise: bool,
}

impl ValueChange {
    /// Returns `None` unless both values have a standard error.
    fn new(in_a: &Value, in_b: &Value, least_z: f64) -> Option<Self> {
        let a = in_a.figure()?;
        let b = in_b.figure()?;
        let ranges = in_a.rank_range.zip(in_b.rank_range);
        Some(Self {
            predictors: in_a.predictors.clone(),
            a,
            b,
            ranks: in_a.rank.zip(in_b.rank),
            value_beyond_noise: z_of_rise(a, b).abs() > least_z,
            rank_beyond_noise: ranges.is_some_and(|((best_a, worst_a), (best_b, worst_b))| {
                worst_a < best_b || worst_b < best_a
            }),
        })
    }

    /// Tells whether the value or the rank changed by more than noise would explain.
    pub fn is_beyond_noise(&self) -> bool {
        self.rank_beyond_noise || self.value_beyond_noise
    }

    fn is_listed(&self) -> bool {
        self.is_beyond_noise() || self.ranks.is_none_or(|(a, b)| a.min(b) <= WORST_LISTED_RANK)
    }
}

/// Compares each measure that both results have under the same loss.
pub fn compare(results: Sides<&Results>) -> Vec<ImportanceChange> {
    let change = |a: &Importance| {
        let b = results.b.importance.iter().find(|b| b.measure == a.measure && b.loss == a.loss)?;
        compare_measure(a, b)
    };
    results.a.importance.iter().filter_map(change).collect()
}

/// Returns `None` for a measure without standard errors, whose changes cannot be told from noise.
fn compare_measure(a: &Importance, b: &Importance) -> Option<ImportanceChange> {
    let has_errors = |entry: &Importance| entry.values.iter().any(|value| value.se.is_some());
    let loss = a.loss.filter(|_| has_errors(a) && has_errors(b))?;
    let in_b: HashMap<&[String], &Value> =
        b.values.iter().map(|value| (&value.predictors[..], value)).collect();
    let least_z = z_for(a.values.len());
    let change = |value: &Value| ValueChange::new(value, in_b.get(&value.predictors[..])?, least_z);
    let mut values: Vec<ValueChange> =
        a.values.iter().filter_map(change).filter(ValueChange::is_listed).collect();
    values.sort_by(|first, second| second.a.value.total_cmp(&first.a.value));
    Some(ImportanceChange { measure: a.measure, loss, values })
}
