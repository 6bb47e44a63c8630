//! Choosing the leaf size by OOB loss.
//!
//! Small pilot forests on the same bags stand in for the whole forest. Few trees would favour large
//! leaves, whose predictions vary less, so each pilot's loss is corrected to the full number of trees.

use serde::{Deserialize, Serialize};

use crate::{Dataset, Forest, Result, Runtime, Settings};

const SIZES: [usize; 13] = [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000];
const FIRST_TRIED: usize = 5;
/// The largest leaf, as a share of the rows, that still leaves room for a few splits.
const MAX_SHARE: f64 = 0.1;
/// A pilot's noise falls with its rows and its trees, so their product is what is held.
const PILOT_ROW_TREES: usize = 200_000;
const PILOT_TREES: (usize, usize) = (12, 100);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LeafTrial {
    pub min_leaf: usize,
    /// The squared OOB error to be expected of the whole forest.
    pub loss: f64,
}

/// Steps along [`SIZES`] for as long as the loss falls.
pub(crate) fn choose_leaf(
    data: &Dataset,
    settings: &Settings,
    runtime: &Runtime,
) -> Result<(usize, Vec<LeafTrial>)> {
    let sizes = data.target().class_sizes();
    let rows = match sizes.iter().min() {
        Some(smallest) if settings.balance => smallest * sizes.len(),
        _ => data.rows(),
    };
    let largest = MAX_SHARE * settings.sample_fraction * rows as f64;
    let sizes = &SIZES[..SIZES.partition_point(|&size| size as f64 <= largest).max(1)];
    let trees = (PILOT_ROW_TREES / data.rows()).clamp(PILOT_TREES.0, PILOT_TREES.1);
    let attempt = |min_leaf: usize| -> Result<LeafTrial> {
        let pilot = Settings { trees, min_leaf, ..settings.clone() };
        let pilot = Forest::grow(data.clone(), pilot, &[], runtime)?;
        Ok(LeafTrial { min_leaf, loss: pilot.expected_loss(settings.trees) })
    };

    let start = sizes.partition_point(|&size| size < FIRST_TRIED).min(sizes.len() - 1);
    let mut best = attempt(sizes[start])?;
    let mut trials = vec![best.clone()];
    let (smaller, larger) =
        (sizes[..start].iter().rev().collect(), sizes[start + 1..].iter().collect());
    for direction in [larger, smaller] as [Vec<&usize>; 2] {
        for &size in direction {
            trials.push(attempt(size)?);
            match trials.last() {
                Some(trial) if trial.loss < best.loss => best = trial.clone(),
                _ => break,
            }
        }
        if best.min_leaf != sizes[start] {
            break;
        }
    }
    trials.retain(|trial| trial.loss.is_finite());
    trials.sort_by_key(|trial| trial.min_leaf);
    Ok((best.min_leaf, trials))
}

impl Forest {
    /// The squared OOB error that `row` would have with `trees` trees: its Brier score for classes, and
    /// the error of its rate for counts. `None` if it is not out of bag twice.
    pub fn expected_error(&self, row: usize, trees: usize) -> Option<f64> {
        let (target, oob) = (self.data().target(), self.oob());
        let (error, variance) = oob.error_and_variance(row, target)?;
        let noise_removed = 1.0 - self.settings().trees as f64 / trees as f64;
        let error = error - noise_removed * variance / f64::from(oob.votes(row));
        Some(if target.outputs() > 1 { error / 2.0 } else { error })
    }

    /// The mean of that over the rows. Balanced classes count equally.
    fn expected_loss(&self, trees: usize) -> f64 {
        let target = self.data().target();
        let sizes = target.class_sizes();
        let (mut loss, mut weight) = (0.0, 0.0);
        for row in 0..self.data().rows() {
            let Some(error) = self.expected_error(row, trees) else { continue };
            let mut mass = target.mass(row);
            if self.settings().balance {
                mass /= sizes[target.class(row)] as f64;
            }
            loss += mass * error;
            weight += mass;
        }
        loss / weight
    }
}
