//! Choosing the level penalty, the leaf size and mtry by OOB loss, in that order.
//!
//! Small pilot forests on the same bags stand in for the whole forest. Few trees would favour large
//! leaves, whose predictions vary less, so each pilot's loss is corrected to the full number of trees.

use serde::{Deserialize, Serialize};

use crate::grow::FREE_LEVELS;
use crate::{Dataset, Forest, Options, Predictor, Result, Runtime, Settings};

const SIZES: [usize; 13] = [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000];
const FIRST_TRIED: usize = 5;
/// The largest leaf, as a share of the rows, that still leaves room for a few splits.
const MAX_SHARE: f64 = 0.1;
/// A pilot's noise falls with its rows and its trees, so their product is what is held.
const PILOT_ROW_TREES: usize = 200_000;
const PILOT_TREES: (usize, usize) = (12, 100);
/// The share of the loss that each departure from the textbook must save. Doubling mtry doubles the work.
const PENALTY_GAIN: f64 = 0.005;
const MTRY_GAIN: f64 = 0.03;
const MAX_MTRY_TIMES: usize = 4;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LeafTrial {
    pub min_leaf: usize,
    /// The squared OOB error to be expected of the whole forest.
    pub loss: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MtryTrial {
    pub mtry: usize,
    pub loss: f64,
}

/// What was tried, ascending. Each list is empty if its setting was not left open.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Tuning {
    pub leaf_trials: Vec<LeafTrial>,
    pub mtry_trials: Vec<MtryTrial>,
    /// The losses without the level penalty and with it.
    pub level_penalty_trials: Vec<f64>,
    pub level_penalty_given: bool,
}

pub(crate) fn tune(
    data: &Dataset,
    options: &Options,
    runtime: &Runtime,
) -> Result<(Settings, Tuning)> {
    let mut best = options.resolve(data)?;
    let mut tuning =
        Tuning { level_penalty_given: options.level_penalty.is_some(), ..Tuning::default() };
    if !options.tunes() {
        return Ok((best, tuning));
    }
    let trees = (PILOT_ROW_TREES / data.rows()).clamp(PILOT_TREES.0, PILOT_TREES.1);
    let loss_of = |settings: &Settings| -> Result<f64> {
        let pilot =
            Forest::grow(data.clone(), Settings { trees, ..settings.clone() }, &[], runtime)?;
        Ok(pilot.expected_loss(settings.trees))
    };
    let sizes = leaf_sizes(data, &best);
    let start = sizes.partition_point(|&size| size < FIRST_TRIED).min(sizes.len() - 1);
    best.min_leaf = sizes[start];
    let mut least = loss_of(&best)?;
    if !least.is_finite() {
        return Ok((best, tuning));
    }

    let many_levels = |own: &Predictor| own.is_categorical() && own.distinct() > FREE_LEVELS;
    if options.level_penalty.is_none() && data.predictors().iter().any(|own| many_levels(own)) {
        let loss = loss_of(&Settings { level_penalty: true, ..best.clone() })?;
        tuning.level_penalty_trials = vec![least, loss];
        if loss < (1.0 - PENALTY_GAIN) * least {
            (best.level_penalty, least) = (true, loss);
        }
    }

    // Steps along the sizes, upwards first, for as long as the loss falls.
    tuning.leaf_trials.push(LeafTrial { min_leaf: best.min_leaf, loss: least });
    let smaller: Vec<usize> = sizes[..start].iter().rev().copied().collect();
    for direction in [&sizes[start + 1..], &smaller] {
        for &min_leaf in direction {
            let loss = loss_of(&Settings { min_leaf, ..best.clone() })?;
            tuning.leaf_trials.push(LeafTrial { min_leaf, loss });
            if loss >= least {
                break;
            }
            (best.min_leaf, least) = (min_leaf, loss);
        }
        if best.min_leaf != sizes[start] {
            break;
        }
    }
    tuning.leaf_trials.sort_by_key(|trial| trial.min_leaf);

    let most = (MAX_MTRY_TIMES * best.mtry).min(data.predictors().len());
    if options.mtry.is_none() {
        tuning.mtry_trials.push(MtryTrial { mtry: best.mtry, loss: least });
    }
    while options.mtry.is_none() && best.mtry < most {
        let mtry = most.min(2 * best.mtry);
        let loss = loss_of(&Settings { mtry, ..best.clone() })?;
        tuning.mtry_trials.push(MtryTrial { mtry, loss });
        if loss >= (1.0 - MTRY_GAIN) * least {
            break;
        }
        (best.mtry, least) = (mtry, loss);
    }
    Ok((best, tuning))
}

fn leaf_sizes(data: &Dataset, settings: &Settings) -> &'static [usize] {
    let sizes = data.target().class_sizes();
    let rows = match sizes.iter().min() {
        Some(smallest) if settings.balance => smallest * sizes.len(),
        _ => data.rows(),
    };
    let largest = MAX_SHARE * settings.sample_fraction * rows as f64;
    &SIZES[..SIZES.partition_point(|&size| size as f64 <= largest).max(1)]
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
