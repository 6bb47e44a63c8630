//! Choosing the leaf size, the level penalty and mtry by the task's own OOB loss, in that order.
//!
//! Small pilot forests on the same bags stand in for the whole forest (`pilot`). The choices do not
//! depend on the number of trees that is asked for. Where the pilots cannot tell two settings
//! apart, the one that gives the simpler forest wins.

mod leaf_size;
mod pilot;

use serde::{Deserialize, Serialize};

use self::leaf_size::LeafSearch;
use self::pilot::loss_of_constant;
use crate::grow::FREE_LEVELS;
use crate::{Dataset, Options, Result, Runtime, Settings};

/// The choice that makes the more complex forest must win by this many standard errors.
const ERRORS_TO_WIN: f64 = 0.5;
/// Once either choice of the level penalty wins by this many, the other is not tried again.
const ERRORS_TO_SETTLE: f64 = 3.0;
/// Doubling mtry doubles the work, so it must also save this share of the loss.
const MTRY_SAVING: f64 = 0.01;
/// A forest that removes less than this share of a constant's loss has no such saving to find.
const LEAST_SKILL_FOR_MTRY: f64 = 0.05;
/// mtry is raised to at most this many times its default.
const MAX_MTRY_TIMES: usize = 4;

/// A leaf size that was tried.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LeafTrial {
    pub min_leaf: usize,
    /// The task's own OOB loss, as it is to be expected of a forest of the default size.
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

impl Tuning {
    /// Takes out of `options` whatever these trials chose, so that a fit would choose it again.
    pub fn reopen(&self, options: &mut Options) {
        if self.leaf_trials.is_empty() {
            return;
        }
        options.min_leaf = None;
        options.min_split = None;
        options.mtry = options.mtry.filter(|_| self.mtry_trials.is_empty());
        options.level_penalty = options.level_penalty.filter(|_| self.level_penalty_given);
    }
}

/// Resolves `options` into settings, choosing by OOB loss those that they leave open.
pub(crate) fn tune(
    data: &Dataset,
    options: &Options,
    runtime: &Runtime,
) -> Result<(Settings, Tuning)> {
    let given = options.resolve(data)?;
    let tuning =
        Tuning { level_penalty_given: options.level_penalty.is_some(), ..Tuning::default() };
    if !options.tunes() {
        return Ok((given, tuning));
    }
    let penalty_is_open = options.level_penalty.is_none() && has_factor_to_penalise(data);
    let mut first =
        Settings { level_penalty: given.level_penalty || penalty_is_open, ..given.clone() };
    // A diagnosis of a very large table draws fewer rows than a fit, and must choose as a fit does.
    if let Some(limit) = options.limit_on_sample_fraction(data.rows()) {
        first.sample_fraction = first.sample_fraction.min(limit);
    }
    let mut best = LeafSearch::new(data, first, runtime)?;
    // The loss is unknown if no row is out of bag twice.
    if !best.pilot().loss.is_finite() {
        return Ok((Settings { min_leaf: best.size_without_pilots(), ..given }, tuning));
    }

    let mut tuner = Tuner { data, penalty_is_open, tuning };
    best.widen()?;
    best = tuner.choose_level_penalty(best)?;
    if options.mtry.is_none() {
        best = tuner.choose_mtry(best)?;
    }
    // Either choice may have moved the best leaf size.
    best.widen()?;
    let Settings { mtry, level_penalty, .. } = *best.settings();
    let settings = Settings { min_leaf: best.chosen_size(), mtry, level_penalty, ..given };
    Ok((settings, Tuning { leaf_trials: best.trials(), ..tuner.tuning }))
}

/// What is carried from one choice to the next.
struct Tuner<'a> {
    data: &'a Dataset,
    penalty_is_open: bool,
    tuning: Tuning,
}

impl<'a> Tuner<'a> {
    /// Tries the other choice of the level penalty, unless that is settled, and returns the better.
    fn choose_level_penalty(&mut self, search: LeafSearch<'a>) -> Result<LeafSearch<'a>> {
        if !self.penalty_is_open {
            return Ok(search);
        }
        let other = search.retry(|settings| settings.level_penalty = !settings.level_penalty)?;
        let [with, without] =
            if search.settings().level_penalty { [search, other] } else { [other, search] };
        self.tuning.level_penalty_trials = vec![without.pilot().loss, with.pilot().loss];
        self.penalty_is_open = !with.pilot().beats(without.pilot(), ERRORS_TO_SETTLE)
            && !without.pilot().beats(with.pilot(), ERRORS_TO_SETTLE);
        Ok(if without.pilot().beats(with.pilot(), ERRORS_TO_WIN) { without } else { with })
    }

    /// Doubles mtry for as long as that saves enough. The level penalty is chosen again each time,
    /// since a factor crowds out more splits the more often it is drawn.
    fn choose_mtry(&mut self, mut best: LeafSearch<'a>) -> Result<LeafSearch<'a>> {
        let trial = |search: &LeafSearch<'_>| MtryTrial {
            mtry: search.settings().mtry,
            loss: search.pilot().loss,
        };
        self.tuning.mtry_trials.push(trial(&best));
        let skill = 1.0 - best.pilot().loss / loss_of_constant(self.data.target(), best.settings());
        let most = (MAX_MTRY_TIMES * best.settings().mtry).min(self.data.predictors().len());
        while skill >= LEAST_SKILL_FOR_MTRY && best.settings().mtry < most {
            let penalty_trials = self.tuning.level_penalty_trials.clone();
            let doubled = best.retry(|settings| settings.mtry = most.min(2 * settings.mtry))?;
            let doubled = self.choose_level_penalty(doubled)?;
            self.tuning.mtry_trials.push(trial(&doubled));
            let saves_enough = doubled.pilot().loss < (1.0 - MTRY_SAVING) * best.pilot().loss;
            if !(saves_enough && doubled.pilot().beats(best.pilot(), ERRORS_TO_WIN)) {
                self.tuning.level_penalty_trials = penalty_trials;
                break;
            }
            best = doubled;
        }
        Ok(best)
    }
}

/// Whether any factor has enough levels for the level penalty to touch it.
fn has_factor_to_penalise(data: &Dataset) -> bool {
    data.predictors()
        .iter()
        .any(|predictor| predictor.is_categorical() && predictor.distinct() > FREE_LEVELS)
}
