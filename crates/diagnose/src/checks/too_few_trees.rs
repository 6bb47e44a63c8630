//! Results that would move with more trees, or with another seed.

use silvics_forest::{Forest, Result, Settings};

use super::Outcome;
use crate::diagnosis::Lab;
use crate::{Cause, Figure, Finding, Importance, Severity};

/// A gain also counts if it is this share of the forest's own loss.
const LOSS_SHARE: f64 = 0.1;
/// The leading values' Monte Carlo error may be this share of their size.
const MONTE_CARLO_SHARE: f64 = 0.25;
const LEADING: usize = 5;

pub fn check(lab: &Lab<'_>, permutation: &Importance) -> Result<Outcome> {
    let (trees, enough_trees) = (lab.forest.settings().trees, lab.budget.forest_trees);
    let finding =
        |cause| Finding { cause, severity: Severity::Misleading, predictors: Vec::new() }.into();
    if 2 * trees <= enough_trees {
        let settings = Settings { trees: enough_trees, ..lab.pilot.settings().clone() };
        let larger = Forest::grow(lab.data.clone(), settings.clone(), &[], lab.runtime)?;
        // The few trees are those of the same kind of forest, so that only their number differs.
        let few = lab.score(&larger.section(0..trees, lab.runtime)?);
        let lost = lab.compare(larger, few.as_ref().unwrap_or(&lab.score)).lost;
        let threshold = (LOSS_SHARE * (100.0 - lab.skill.value)).clamp(0.1, 1.0);
        let gain = Figure { value: -lost.value, ..lost };
        if gain.clears(threshold, 2.0) {
            return Ok(finding(Cause::TooFewTrees(crate::TooFewTrees {
                enough_trees,
                gain: Some(gain),
                monte_carlo_share: None,
                threshold,
            })));
        }
    }
    let leading = lab.leaders().into_iter().take(LEADING).map(|index| &permutation.values[index]);
    let (size, error) = leading
        .filter_map(|value| value.value.zip(value.mc_se))
        .fold((0.0, 0.0), |sum, own| (sum.0 + own.0, sum.1 + own.1));
    if error <= MONTE_CARLO_SHARE * size {
        return Ok(Outcome::PASSED);
    }
    // The error falls with the square root of the trees; this many would bring it to a tenth.
    let enough_trees =
        ((trees as f64 * (error / size / 0.1).powi(2)) as usize).next_multiple_of(500);
    Ok(finding(Cause::TooFewTrees(crate::TooFewTrees {
        enough_trees,
        gain: None,
        monte_carlo_share: Some(error / size),
        threshold: MONTE_CARLO_SHARE,
    })))
}
