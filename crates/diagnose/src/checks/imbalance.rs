//! A low error that hides a class which the forest seldom predicts.

use silvics_forest::Task;

use super::Outcome;
use crate::diagnosis::Lab;
use crate::{Cause, Figure, Finding, Link, Loss, Predictions, Scorer, Severity};

/// A class is rare under this part of an equal share, and missed under this recall.
const RARE: f64 = 0.5;
const MISSED: f64 = 0.5;
/// What judging each class against its base rate must add to that class's recall, net of the others'.
const GAIN: f64 = 0.1;
const MIN_ROWS: usize = 10;

pub fn check(lab: &Lab<'_>) -> Outcome {
    let (target, link, predictions) =
        (lab.data.target(), Link::of(lab.forest), Predictions::of(lab.forest));
    if target.task != Task::Classification {
        return Outcome::Skipped("the target has no classes");
    }
    let scorer = |loss| Scorer::new(loss, target, &link, &predictions);
    let (Ok(balanced), Ok(error)) = (scorer(Loss::BalancedAccuracy), scorer(Loss::Error)) else {
        return Outcome::Skipped("a class was never out of bag");
    };
    let (shares, sizes) = (balanced.class_shares(), target.class_sizes());
    let recalls = |predictions: &Predictions| -> Vec<f64> {
        balanced
            .class_means(&balanced.row_losses(predictions))
            .iter()
            .map(|missed| 1.0 - missed.unwrap_or(1.0))
            .collect()
    };
    let before = recalls(&predictions);
    let is_hidden = |&class: &usize| {
        shares[class] * (shares.len() as f64) < RARE
            && before[class] < MISSED
            && sizes[class] >= MIN_ROWS
    };
    let Some(class) =
        (0..shares.len()).filter(is_hidden).min_by(|&a, &b| before[a].total_cmp(&before[b]))
    else {
        return Outcome::PASSED;
    };

    let relative = predictions.against_base_rates(&shares);
    let (cost, cost_after, after) =
        (balanced.cost(&predictions), balanced.cost(&relative), recalls(&relative));
    let gain = cost.minus(&cost_after);
    let threshold = GAIN / shares.len() as f64;
    let confirmed =
        Figure { value: gain.value, se: gain.se(lab.data.clusters()) }.clears(threshold, 2.0);
    let cause = Cause::Imbalance(crate::Imbalance {
        class: target.classes[class].clone(),
        share: shares[class],
        recall: before[class],
        error: error.cost(&predictions).value,
        balanced_accuracy: 1.0 - cost.value,
        recall_at_base_rate: after[class],
        balanced_accuracy_at_base_rate: 1.0 - cost_after.value,
        threshold,
    });
    confirmed
        .then_some(Finding { cause, severity: Severity::Misleading, predictors: Vec::new() })
        .into()
}
