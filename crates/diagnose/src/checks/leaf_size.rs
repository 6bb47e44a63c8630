//! Trees that were made deeper or shallower than the data wants.

use serde::{Deserialize, Serialize};
use silvics_forest::{Forest, Options, Result};

use super::outcome::{Conclusion, Earlier, Outcome, Severity};
use crate::evidence::{Evidence, Materiality, Refitter};
use crate::{Figure, Reason};

/// The finding that a refit with a tuned leaf size does materially better.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LeafSize {
    pub better_leaf: usize,
    pub skill: Figure,
    pub better_skill: Figure,
    pub gain: Figure,
    pub threshold: f64,
}

pub struct Thresholds {
    /// The refit must gain this many material differences. It is more than one because the better
    /// leaf size was chosen on the same rows.
    pub material_differences: f64,
    /// The gain must be this many standard errors.
    pub errors: f64,
}

const THRESHOLDS: Thresholds = Thresholds { material_differences: 1.5, errors: 2.5 };

impl LeafSize {
    pub const THRESHOLDS: Thresholds = THRESHOLDS;
}

/// Refits with the leaf size chosen by OOB loss, unless it was chosen so already.
pub(super) fn check(
    evidence: &Evidence<'_>,
    refitter: &Refitter<'_>,
    _: &Earlier,
) -> Result<Outcome<LeafSize>> {
    let settings = evidence.forest().settings();
    if !evidence.forest().tuning().leaf_trials.is_empty() && settings.max_depth.is_none() {
        return Ok(Outcome::skipped(Reason::LeafSizeWasTuned));
    }
    let trees = settings.trees.min(refitter.budget().forest_trees);
    let open = Options {
        trees: Some(trees),
        min_leaf: None,
        min_split: None,
        max_depth: None,
        ..settings.into()
    };
    let runtime = refitter.runtime();
    let tuned = Forest::fit(evidence.fitted().data().clone(), &open, runtime)?.held_out(runtime)?;
    let refit = refitter.compare(tuned, evidence.score());

    // A badly fitted forest looks weak, so what is material is also judged by the refit's skill.
    let Materiality { always_from, parts_of_skill, .. } = Materiality::THRESHOLDS;
    let material = evidence.material().max((refit.skill.value / parts_of_skill).min(always_from));
    let threshold = THRESHOLDS.material_differences * material;
    let gain = refit.lost.negated();
    if !gain.clears(threshold, THRESHOLDS.errors) {
        return Ok(Outcome::passed());
    }
    let figures = LeafSize {
        better_leaf: refit.forest.settings().min_leaf,
        skill: evidence.skill(),
        better_skill: refit.skill,
        gain,
        threshold,
    };
    let overfitted = figures.trees_are_too_deep(settings).then_some(Conclusion::Overfitted);
    let outcome = Outcome::one(figures, Severity::Misleading, Vec::new());
    Ok(outcome.concluding(overfitted).concluding([Conclusion::CalibrationExplained]))
}

#[cfg(test)]
mod tests {
    use super::super::testing::Simulation;
    use super::*;

    #[test]
    fn leaves_that_cost_one_and_a_half_points_are_found() {
        // On one predictor, leaves of one row add about half of the noise's variance to the loss.
        let with_noise = |percent: f64| {
            let mut table = Simulation::new(3000);
            table.options.min_leaf = Some(1);
            let x = table.add_normal("x");
            let y = table.correlated(&x, (1.0 - percent / 100.0).sqrt());
            table.add("y", |row| y[row]);
            table.run(check).severity()
        };
        assert_eq!([2.2, 5.0].map(with_noise), [None, Some(Severity::Misleading)]);
    }
}
