//! Impurity importance: how much the splits on a predictor lowered the impurity of the in-bag rows.

use silvics_forest::{Forest, Result, Runtime};

use super::cache::ImportanceCache;
use super::direct::DirectValues;
use crate::Reason;

/// Each predictor's fall in impurity, as a mean over the trees. This is randomForest's scale.
pub fn impurity(forest: &Forest) -> Vec<f64> {
    let trees = forest.settings().trees;
    let mut totals = vec![0.0; forest.data().predictors().len()];
    for (predictor, gain) in (0..trees).flat_map(|tree| forest.gains(tree)) {
        totals[predictor] += gain;
    }
    // A split that gains nothing can come out a rounding error below zero.
    totals.iter().map(|total| total.max(0.0) / trees as f64).collect()
}

pub fn measure(cache: &ImportanceCache, sets: &[Vec<usize>], _: &Runtime) -> Result<DirectValues> {
    let by_predictor = impurity(&cache.forest);
    let total: f64 = by_predictor.iter().sum();
    let notes = if total == 0.0 { vec![Reason::NoSplitGains] } else { Vec::new() };
    Ok(DirectValues { total: Some(total), notes, ..DirectValues::summed(&by_predictor, sets) })
}
