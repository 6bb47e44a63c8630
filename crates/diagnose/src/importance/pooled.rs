//! The rise in the loss of a forest's pooled OOB predictions, given what a pass changed in them.

use silvics_forest::Forest;

use super::row_sums::RowSums;
use crate::loss::{RankingScorer, Scorer};
use crate::{Estimate, Evaluation, Loss, Predictions, RowScorer};

/// A forest's undisturbed predictions, and what they lose under each of some losses.
pub struct Pooled<'a> {
    forest: &'a Forest,
    evaluation: Evaluation<'a>,
    /// A loss has none where a section of the forest leaves a class without OOB rows.
    before: Vec<Option<Before<'a>>>,
}

enum Before<'a> {
    Rows { scorer: RowScorer<'a>, losses: Vec<f64> },
    Ranking { scorer: RankingScorer<'a>, cost: Estimate },
}

/// The rise in one loss.
pub struct Change<'a> {
    pub estimate: Estimate,
    /// The rise in each row's loss, with the scorer that weighs them, unless it is a ranking loss.
    pub rows: Option<(&'a RowScorer<'a>, Vec<f64>)>,
}

impl<'a> Pooled<'a> {
    pub fn new(forest: &'a Forest, losses: &[Loss]) -> Self {
        let evaluation = Evaluation::of(forest);
        let predictions = &evaluation.predictions;
        let before = |&loss: &Loss| {
            Some(match evaluation.scorer(loss).ok()? {
                Scorer::Rows(scorer) => {
                    Before::Rows { losses: scorer.row_losses(predictions), scorer }
                }
                Scorer::Ranking(scorer) => {
                    Before::Ranking { cost: scorer.cost(predictions), scorer }
                }
            })
        };
        let before = losses.iter().map(before).collect();
        Self { forest, evaluation, before }
    }

    /// The change under each loss when `set` was disturbed `repeats` times in each tree, to give
    /// `sums`.
    pub fn changes(&self, sums: &RowSums, set: usize, repeats: usize) -> Vec<Option<Change<'_>>> {
        if self.before.is_empty() {
            return Vec::new();
        }
        let disturbed = self.disturbed(sums, set, repeats);
        self.before.iter().map(|before| Some(before.as_ref()?.change_to(&disturbed))).collect()
    }

    fn disturbed(&self, sums: &RowSums, set: usize, repeats: usize) -> Predictions {
        let oob = self.forest.oob();
        let outputs = self.evaluation.predictions.outputs;
        let per_repeat = 1.0 / repeats as f64;
        let mut values = vec![0.0; self.evaluation.predictions.values.len()];
        sums.for_each_row(set, |row, shifts| {
            let prediction = &mut values[row * outputs..][..outputs];
            let votes = f64::from(oob.votes(row));
            for ((mean, sum), shift) in prediction.iter_mut().zip(oob.sum(row)).zip(shifts) {
                *mean = (sum + shift * per_repeat) / votes;
            }
            self.evaluation.correction.apply(prediction);
        });
        Predictions { outputs, values }
    }
}

impl Before<'_> {
    fn change_to(&self, disturbed: &Predictions) -> Change<'_> {
        match self {
            Self::Rows { scorer, losses } => {
                let mut rises = scorer.row_losses(disturbed);
                rises.iter_mut().zip(losses).for_each(|(after, before)| *after -= before);
                Change { estimate: scorer.average(rises.clone()), rows: Some((scorer, rises)) }
            }
            Self::Ranking { scorer, cost } => {
                Change { estimate: scorer.cost(disturbed).minus(cost), rows: None }
            }
        }
    }
}
