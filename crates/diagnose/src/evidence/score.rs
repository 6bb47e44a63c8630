//! A forest's loss beside a constant's, from which its skill follows.

use silvics_forest::{Dataset, Forest};

use crate::{Estimate, Evaluation, Figure};

/// A forest's cost and a constant prediction's, both under the task's own loss.
pub struct Score {
    pub cost: Estimate,
    pub baseline: Estimate,
}

impl Score {
    /// Gives `None` if no row is out of bag.
    pub fn of(evaluation: &Evaluation<'_>) -> Option<Self> {
        let scorer = evaluation.main_scorer().ok()?;
        Some(Self { cost: scorer.cost(&evaluation.predictions), baseline: scorer.baseline() })
    }

    /// The score to be expected of `forest` if it had `trees` trees. A small forest's loss
    /// exceeds a large one's by a variance that it measures itself.
    pub fn with_trees(forest: &Forest, trees: usize) -> Option<Self> {
        Self::on_rows_of(&Evaluation::of(forest), forest, trees)
    }

    /// Does the same for an `evaluation` of the forest, which may have only some of its rows.
    pub fn on_rows_of(evaluation: &Evaluation<'_>, forest: &Forest, trees: usize) -> Option<Self> {
        let scorer = evaluation.main_scorer().ok()?;
        let mut losses = scorer.row_losses(&evaluation.predictions);
        let settings = forest.settings();
        if trees > settings.trees && !settings.balance {
            for (row, loss) in losses.iter_mut().enumerate() {
                *loss -= forest.gain_from_more_trees(row, trees).unwrap_or(0.0);
            }
        }
        Some(Self { cost: scorer.average(losses), baseline: scorer.baseline() })
    }

    /// The skill in points: 0 for a constant prediction, and 100 for a perfect one.
    pub fn skill(&self, data: &Dataset) -> Figure {
        let ratio = self.cost.over(&self.baseline);
        Figure { value: 100.0 * (1.0 - ratio.value), se: 100.0 * ratio.se(data.clusters()) }
    }
}
