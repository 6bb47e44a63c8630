//! Trees that were made deeper or shallower than the data wants.

use silvics_forest::{Forest, Options, Result};

use super::Outcome;
use crate::diagnosis::Lab;
use crate::{Cause, Figure, Finding, Severity};

/// In units of the material difference.
const GAIN: f64 = 1.5;

pub fn check(lab: &Lab<'_>) -> Result<Outcome> {
    let settings = lab.forest.settings();
    if !lab.forest.tuning().leaf_trials.is_empty() && settings.max_depth.is_none() {
        return Ok(Outcome::PASSED);
    }
    let trees = settings.trees.min(lab.budget.forest_trees);
    let open = Options {
        trees: Some(trees),
        min_leaf: None,
        min_split: None,
        max_depth: None,
        ..settings.into()
    };
    let refit = lab.compare(Forest::fit(lab.data.clone(), &open, lab.runtime)?, &lab.score);
    let (gain, threshold) = (
        Figure { value: -refit.lost.value, ..refit.lost },
        GAIN * lab.material.max(refit.skill.value.min(15.0) / 15.0),
    );
    let better_leaf = refit.forest.settings().min_leaf;
    let cause = Cause::LeafSize(crate::LeafSize {
        better_leaf,
        skill: lab.skill,
        better_skill: refit.skill,
        gain,
        threshold,
    });
    Ok(gain
        .clears(threshold, 2.5)
        .then_some(Finding { cause, severity: Severity::Misleading, predictors: Vec::new() })
        .into())
}
