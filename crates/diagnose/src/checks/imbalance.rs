//! A low error that hides a class which the forest seldom predicts.

use serde::{Deserialize, Serialize};
use silvics_forest::Result;

use super::outcome::{Earlier, Outcome, Severity};
use crate::evidence::{Evidence, Refitter};
use crate::{Loss, Predictions, Reason};

/// The finding that the forest misses most of a rare class. All figures are shares of rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Imbalance {
    pub class: String,
    pub share: f64,
    pub recall: f64,
    pub error: f64,
    pub balanced_accuracy: f64,
    /// The recall when each class's probability is judged against its share of the rows.
    pub recall_at_base_rate: f64,
    pub balanced_accuracy_at_base_rate: f64,
    pub threshold: f64,
    /// Whether judging against the base rates gains nothing that is sure.
    #[serde(default)]
    pub no_cut_helps: bool,
}

pub struct Thresholds {
    /// A class is rare if it has less than this part of an equal share of the rows.
    pub rare: f64,
    /// It is missed if the forest finds less than this share of it.
    pub missed: f64,
    /// The recall of a class with fewer rows than this says too little.
    pub min_rows: usize,
    /// Judging each class against its base rate must add this much to the sum of the classes'
    /// recalls. Otherwise the class is merely hard to find, and no other cut would help.
    pub gain: f64,
    /// A class of which the forest finds less than this share is named even if no cut helps.
    pub never_predicted: f64,
}

const THRESHOLDS: Thresholds =
    Thresholds { rare: 0.5, missed: 0.5, min_rows: 10, gain: 0.1, never_predicted: 0.05 };

impl Imbalance {
    pub const THRESHOLDS: Thresholds = THRESHOLDS;
}

/// Looks for a rare class that is mostly missed, and tries judging each class against its base
/// rate.
pub(super) fn check(
    evidence: &Evidence<'_>,
    _: &Refitter<'_>,
    earlier: &Earlier,
) -> Result<Outcome<Imbalance>> {
    let evaluation = evidence.evaluation();
    let target = evaluation.target;
    if !target.task.has_classes() {
        return Ok(Outcome::skipped(Reason::NoClasses));
    }
    let scorers = [Loss::BalancedAccuracy, Loss::Error].map(|loss| evaluation.row_scorer(loss));
    let [Ok(balanced), Ok(error)] = scorers else {
        return Ok(Outcome::skipped(Reason::SomeClassNeverOutOfBag));
    };
    let recalls = |predictions: &Predictions| -> Vec<f64> {
        balanced.recalls(predictions).into_iter().map(|recall| recall.unwrap_or(0.0)).collect()
    };
    let predictions = &evaluation.predictions;
    let shares = balanced.rows.class_shares();
    let sizes = target.class_sizes();
    let before = recalls(predictions);
    let is_hidden = |&class: &usize| {
        shares[class] * (shares.len() as f64) < THRESHOLDS.rare
            && before[class] < THRESHOLDS.missed
            && sizes[class] >= THRESHOLDS.min_rows
    };
    let most_hidden =
        (0..shares.len()).filter(is_hidden).min_by(|&a, &b| before[a].total_cmp(&before[b]));
    let Some(class) = most_hidden else { return Ok(Outcome::passed()) };

    let relative = predictions.against_base_rates(&shares);
    let [cost, cost_after] = [predictions, &relative].map(|predictions| balanced.cost(predictions));
    let threshold = THRESHOLDS.gain / shares.len() as f64;
    let no_cut_helps =
        !cost.minus(&cost_after).figure(evaluation.clusters).surely_reaches(threshold);
    if no_cut_helps && (before[class] >= THRESHOLDS.never_predicted || earlier.no_signal) {
        return Ok(Outcome::passed());
    }
    let figures = Imbalance {
        class: target.classes[class].clone(),
        share: shares[class],
        recall: before[class],
        error: error.cost(predictions).value,
        balanced_accuracy: 1.0 - cost.value,
        recall_at_base_rate: recalls(&relative)[class],
        balanced_accuracy_at_base_rate: 1.0 - cost_after.value,
        threshold,
        no_cut_helps,
    };
    Ok(Outcome::one(figures, Severity::Misleading, Vec::new()))
}

#[cfg(test)]
mod tests {
    use super::super::testing::Simulation;
    use super::*;

    /// Half of the rows have the event `exposed` times in a hundred, and the others `unexposed`
    /// times. A finding is returned as whether some cut helps.
    fn with_rates(exposed: usize, unexposed: usize) -> Option<bool> {
        let mut table = Simulation::new(8000);
        table.add("x", |row| (row % 2) as f64);
        table.add("y", |row| {
            f64::from(row / 2 % 100 < if row % 2 == 1 { exposed } else { unexposed })
        });
        table.run(check).found.pop().map(|found| !found.figures.no_cut_helps)
    }

    #[test]
    fn of_two_classes_one_is_rare_below_a_quarter_of_the_rows() {
        assert_eq!([with_rates(40, 9), with_rates(40, 11)], [Some(true), None]);
    }

    #[test]
    fn a_class_that_is_never_predicted_is_named_whether_or_not_a_cut_gains_a_tenth() {
        // The two recalls then sum to 1.094 and to 1.125, in place of 1.
        assert_eq!([with_rates(23, 17), with_rates(24, 16)], [Some(false), Some(true)]);
    }
}
