//! Choosing the level penalty, the leaf size and mtry by OOB loss, in that order. That loss is the
//! squared error for every task, whatever its criterion.
//!
//! Small pilot forests on the same bags stand in for the whole forest. Few trees would favour large
//! leaves, whose predictions vary less, so each pilot's loss is corrected to the full number of
//! trees.

use serde::{Deserialize, Serialize};

use crate::grow::FREE_LEVELS;
use crate::{Dataset, Forest, Options, Result, Runtime, Settings};

const LEAF_SIZES: [usize; 13] = [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000];
/// The search starts from this leaf size, if the table is large enough for it.
const FIRST_LEAF_SIZE: usize = 5;
/// A leaf may hold at most this share of a bag, which leaves room for a few splits.
const MAX_LEAF_SHARE: f64 = 0.1;
/// A pilot's noise falls with its rows and with its trees, so their product is kept near this.
const PILOT_ROWS_TIMES_TREES: usize = 200_000;
const MIN_PILOT_TREES: usize = 12;
const MAX_PILOT_TREES: usize = 100;
/// The level penalty is used only if it saves this share of the loss.
const PENALTY_SAVING: f64 = 0.005;
/// Doubling mtry doubles the work, so it must save this larger share.
const MTRY_SAVING: f64 = 0.03;
/// mtry is raised to at most this many times its default.
const MAX_MTRY_TIMES: usize = 4;

/// A leaf size that was tried.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LeafTrial {
    pub min_leaf: usize,
    /// The squared OOB error to be expected of the whole forest.
    pub loss: f64,
}

/// A value of mtry that was tried, with the same kind of loss as a [`LeafTrial`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MtryTrial {
    pub mtry: usize,
    pub loss: f64,
}

/// The settings that were tried, in ascending order. A list is empty if its setting was not left
/// open.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Tuning {
    pub leaf_trials: Vec<LeafTrial>,
    pub mtry_trials: Vec<MtryTrial>,
    /// The losses without the level penalty and with it.
    pub level_penalty_trials: Vec<f64>,
    /// Whether the user chose the level penalty.
    pub level_penalty_given: bool,
}

/// Resolves `options` into settings, choosing by OOB loss those that they leave open.
pub(crate) fn tune(
    data: &Dataset,
    options: &Options,
    runtime: &Runtime,
) -> Result<(Settings, Tuning)> {
    let mut settings = options.resolve(data)?;
    let tuning =
        Tuning { level_penalty_given: options.level_penalty.is_some(), ..Tuning::default() };
    if !options.tunes() {
        return Ok((settings, tuning));
    }
    let sizes = leaf_sizes(data, &settings);
    let start = sizes.partition_point(|&size| size < FIRST_LEAF_SIZE).min(sizes.len() - 1);
    settings.min_leaf = sizes[start];
    let least_loss = pilot_loss(data, &settings, runtime)?;
    // The loss is unknown if no row is out of bag twice.
    if !least_loss.is_finite() {
        return Ok((settings, tuning));
    }

    let mut tuner = Tuner { data, runtime, best: settings, least_loss, tuning };
    if options.level_penalty.is_none() && has_factor_to_penalise(data) {
        tuner.try_level_penalty()?;
    }
    tuner.try_leaf_sizes(&sizes[..start], &sizes[start + 1..])?;
    if options.mtry.is_none() {
        tuner.try_doubling_mtry()?;
    }
    Ok((tuner.best, tuner.tuning))
}

/// The search's best settings so far, and its record of trials.
struct Tuner<'a> {
    data: &'a Dataset,
    runtime: &'a Runtime,
    best: Settings,
    least_loss: f64,
    tuning: Tuning,
}

/// What came of trying some settings.
struct Outcome {
    loss: f64,
    /// Whether they became the best settings.
    kept: bool,
}

impl Tuner<'_> {
    /// Grows a pilot with `settings`, and keeps them if they save more than this share of the loss.
    fn try_settings(&mut self, settings: Settings, saving: f64) -> Result<Outcome> {
        let loss = pilot_loss(self.data, &settings, self.runtime)?;
        let kept = loss < (1.0 - saving) * self.least_loss;
        if kept {
            self.best = settings;
            self.least_loss = loss;
        }
        Ok(Outcome { loss, kept })
    }

    fn try_level_penalty(&mut self) -> Result<()> {
        let without = self.least_loss;
        let with = self
            .try_settings(Settings { level_penalty: true, ..self.best.clone() }, PENALTY_SAVING)?;
        self.tuning.level_penalty_trials = vec![without, with.loss];
        Ok(())
    }

    /// Tries the `larger` leaves, and if the first of those is no better, the `smaller`.
    fn try_leaf_sizes(&mut self, smaller: &[usize], larger: &[usize]) -> Result<()> {
        let first = self.best.min_leaf;
        self.tuning.leaf_trials.push(LeafTrial { min_leaf: first, loss: self.least_loss });
        self.try_while_loss_falls(larger.iter().copied())?;
        if self.best.min_leaf == first {
            self.try_while_loss_falls(smaller.iter().rev().copied())?;
        }
        self.tuning.leaf_trials.sort_by_key(|trial| trial.min_leaf);
        Ok(())
    }

    fn try_while_loss_falls(&mut self, leaf_sizes: impl Iterator<Item = usize>) -> Result<()> {
        for min_leaf in leaf_sizes {
            let Outcome { loss, kept } =
                self.try_settings(Settings { min_leaf, ..self.best.clone() }, 0.0)?;
            self.tuning.leaf_trials.push(LeafTrial { min_leaf, loss });
            if !kept {
                break;
            }
        }
        Ok(())
    }

    /// Doubles mtry for as long as that saves enough.
    fn try_doubling_mtry(&mut self) -> Result<()> {
        let most = (MAX_MTRY_TIMES * self.best.mtry).min(self.data.predictors().len());
        self.tuning.mtry_trials.push(MtryTrial { mtry: self.best.mtry, loss: self.least_loss });
        while self.best.mtry < most {
            let mtry = most.min(2 * self.best.mtry);
            let Outcome { loss, kept } =
                self.try_settings(Settings { mtry, ..self.best.clone() }, MTRY_SAVING)?;
            self.tuning.mtry_trials.push(MtryTrial { mtry, loss });
            if !kept {
                break;
            }
        }
        Ok(())
    }
}

/// Grows a pilot forest, and returns the loss to be expected of a whole forest with `settings`.
fn pilot_loss(data: &Dataset, settings: &Settings, runtime: &Runtime) -> Result<f64> {
    let trees = (PILOT_ROWS_TIMES_TREES / data.rows()).clamp(MIN_PILOT_TREES, MAX_PILOT_TREES);
    let pilot = Forest::grow(data.clone(), Settings { trees, ..settings.clone() }, &[], runtime)?;
    Ok(pilot.expected_loss(settings.trees))
}

/// Whether any factor has enough levels for the level penalty to touch it.
fn has_factor_to_penalise(data: &Dataset) -> bool {
    data.predictors()
        .iter()
        .any(|predictor| predictor.is_categorical() && predictor.distinct() > FREE_LEVELS)
}

/// Returns the leaf sizes that suit the size of a bag. There is always at least one.
fn leaf_sizes(data: &Dataset, settings: &Settings) -> &'static [usize] {
    let class_sizes = data.target().class_sizes();
    let rows = match class_sizes.iter().min() {
        Some(smallest) if settings.balance => smallest * class_sizes.len(),
        _ => data.rows(),
    };
    let largest = MAX_LEAF_SHARE * settings.sample_fraction * rows as f64;
    &LEAF_SIZES[..LEAF_SIZES.partition_point(|&size| size as f64 <= largest).max(1)]
}

impl Forest {
    /// Returns the squared OOB error that `row` would have in a forest of `trees` trees. That is
    /// its Brier score for classes, and the error of its rate for counts. It is `None` unless the
    /// row is out of bag at least twice.
    pub fn expected_error(&self, row: usize, trees: usize) -> Option<f64> {
        let target = self.data().target();
        let oob = self.oob();
        let (error, variance) = oob.error_and_variance(row, target)?;
        let noise_removed = 1.0 - self.settings().trees as f64 / trees as f64;
        let error = error - noise_removed * variance / f64::from(oob.votes(row));
        Some(if target.outputs() > 1 { error / 2.0 } else { error })
    }

    /// Averages [`Self::expected_error`] over the rows. Balanced classes count equally.
    fn expected_loss(&self, trees: usize) -> f64 {
        let target = self.data().target();
        let sizes = target.class_sizes();
        let mut loss = 0.0;
        let mut weight = 0.0;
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
