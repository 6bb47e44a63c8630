//! Results that would move with more trees, or with another seed.

use serde::{Deserialize, Serialize};
use silvics_forest::{Forest, Result, Settings};

use super::outcome::{Earlier, Found, Outcome, Severity};
use crate::Figure;
use crate::evidence::{Evidence, Refitter};

/// The finding that more trees would improve the predictions or steady the importances.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TooFewTrees {
    pub enough_trees: usize,
    /// What a refit with enough trees gains.
    pub gain: Option<Figure>,
    /// The Monte Carlo error of the leading permutation values, as a share of their size.
    pub monte_carlo_share: Option<f64>,
    pub threshold: f64,
}

pub struct Thresholds {
    /// More trees are needed if they gain this many points.
    pub gain: f64,
    /// A very good forest has little left to gain, so this share of its own loss is enough too.
    pub loss_share: f64,
    /// Fewer points than this are never enough.
    pub least_gain: f64,
    /// The Monte Carlo error is judged on this many leading predictors.
    pub leading: usize,
    /// It may be this share of their size before another seed would reorder them.
    pub monte_carlo_share: f64,
    /// The number of trees that is advised would bring it down to this share.
    pub advised_share: f64,
}

const THRESHOLDS: Thresholds = Thresholds {
    gain: 1.0,
    loss_share: 0.1,
    least_gain: 0.1,
    leading: 5,
    monte_carlo_share: 0.25,
    advised_share: 0.1,
};

impl TooFewTrees {
    pub const THRESHOLDS: Thresholds = THRESHOLDS;
}

/// The number of trees that is advised is rounded up to a multiple of this.
const ROUND_TREES: usize = 500;

/// Asks whether more trees would predict better, and then whether they would steady the
/// importances.
pub(super) fn check(
    evidence: &Evidence<'_>,
    refitter: &Refitter<'_>,
    _: &Earlier,
) -> Result<Outcome<TooFewTrees>> {
    let figures = too_few_to_predict(evidence, refitter)?.or_else(|| too_few_to_rank(evidence));
    Ok(Outcome::of(figures.map(|figures| Found {
        figures,
        severity: Severity::Misleading,
        predictors: Vec::new(),
    })))
}

/// Compares a forest of the default size with its own first trees, so that only their number
/// differs.
fn too_few_to_predict(
    evidence: &Evidence<'_>,
    refitter: &Refitter<'_>,
) -> Result<Option<TooFewTrees>> {
    let trees = evidence.forest().settings().trees;
    let enough_trees = refitter.budget().forest_trees;
    if 2 * trees > enough_trees {
        return Ok(None);
    }
    let settings = Settings { trees: enough_trees, ..refitter.pilot_settings().clone() };
    let larger = Forest::grow(evidence.data().clone(), settings, &[], refitter.runtime())?;
    let first_trees = refitter.score(&larger.section(0..trees, refitter.runtime())?);
    let gain =
        refitter.compare(larger, first_trees.as_ref().unwrap_or(evidence.score())).lost.negated();
    let own_loss = 100.0 - evidence.skill().value;
    let threshold =
        (THRESHOLDS.loss_share * own_loss).clamp(THRESHOLDS.least_gain, THRESHOLDS.gain);
    let figures =
        TooFewTrees { enough_trees, gain: Some(gain), monte_carlo_share: None, threshold };
    Ok(gain.surely_reaches(threshold).then_some(figures))
}

/// Reports too few trees if the Monte Carlo error of the leading importances is large.
fn too_few_to_rank(evidence: &Evidence<'_>) -> Option<TooFewTrees> {
    let (mut size, mut error) = (0.0, 0.0);
    for leader in evidence.leaders().into_iter().take(THRESHOLDS.leading) {
        let permutation = evidence.permutation(leader);
        if let Some((value, mc_se)) = permutation.value.zip(permutation.mc_se) {
            size += value;
            error += mc_se;
        }
    }
    if error <= THRESHOLDS.monte_carlo_share * size {
        return None;
    }
    // The error falls with the square root of the number of trees.
    let times = (error / size / THRESHOLDS.advised_share).powi(2);
    let trees = evidence.forest().settings().trees as f64 * times;
    Some(TooFewTrees {
        enough_trees: (trees as usize).next_multiple_of(ROUND_TREES),
        gain: None,
        monte_carlo_share: Some(error / size),
        threshold: THRESHOLDS.monte_carlo_share,
    })
}

#[cfg(test)]
mod tests {
    use super::super::testing::Simulation;
    use super::*;
    use crate::Measure;

    fn table_with_trees(trees: usize) -> Simulation {
        let mut table = Simulation::new(3000);
        table.options.trees = Some(trees);
        table.options.min_leaf = Some(1);
        let x = table.add_normal("x");
        table.add_normal("x_noise");
        let y = table.correlated(&x, 0.7);
        table.add("y", |row| y[row]);
        table
    }

    #[test]
    fn more_trees_are_advised_if_they_gain_a_point() {
        // One tree's variance is about 50 points, and a row is out of bag for 37% of the trees.
        assert_eq!(table_with_trees(200).run(check).severity(), None);
        let gain = table_with_trees(60).run(check).found[0].figures.gain.unwrap();
        assert!((1.0..3.0).contains(&gain.value), "{gain:?}");
    }

    #[test]
    fn more_trees_are_advised_if_the_monte_carlo_error_passes_a_quarter() {
        let with_error = |error: f64| {
            let mut table = table_with_trees(300);
            table.pretend(Measure::Permutation, 0, 40.0, error);
            table.pretend(Measure::Permutation, 1, 0.0, 0.1);
            table.run(check).found.pop().map(|found| found.figures.enough_trees)
        };
        // An error of 10.4 is 2.6 times a tenth of 40, so 300 x 2.6^2 = 2,028 trees are needed.
        assert_eq!([9.6, 10.4].map(with_error), [None, Some(2500)]);
    }
}
