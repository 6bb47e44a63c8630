//! The figures of the tutorial "Diagnosing Forest Performance and Importance Disagreements".

use silvics_diagnose::Loss;
use silvics_forest::Target;

use crate::support::{assert_near, evaluation, metric, target};

type Example = (Target, Vec<f64>);

/// From true positives, false negatives, true negatives and false positives.
fn confusion(counts: [usize; 4]) -> Example {
    let spread = |values: [f64; 4]| {
        values.into_iter().zip(counts).flat_map(|(value, count)| vec![value; count]).collect()
    };
    (target(spread([1.0, 1.0, 0.0, 0.0]), 2), spread([1.0, 0.0, 0.0, 1.0]))
}

fn errors(rows: usize, wrong: usize) -> Example {
    confusion([rows / 2 - wrong, wrong, rows / 2, 0])
}

fn squared_error(mse: f64) -> Example {
    (target(vec![10.0, 30.0], 0), vec![10.0 + mse.sqrt(), 30.0 - mse.sqrt()])
}

fn value(loss: Loss, (target, predictions): &Example) -> f64 {
    metric(loss, target, predictions).value.unwrap()
}

/// Permutation importance as the product takes it: the mean rise in each row's loss.
fn importance(loss: Loss, (target, before): &Example, (_, after): &Example) -> f64 {
    let [before, after] = [before, after].map(|values| evaluation(target, values));
    let scorer = before.row_scorer(loss).unwrap();
    let rises = scorer
        .row_losses(after.predictions())
        .into_iter()
        .zip(scorer.row_losses(before.predictions()))
        .map(|(after, before)| after - before);
    scorer.average(rises.collect()).value
}

#[test]
fn permutation_importance_is_a_rise_in_error() {
    assert_eq!(
        [16, 31, 22].map(|wrong| value(Loss::Error, &errors(200, wrong))),
        [0.080, 0.155, 0.110]
    );
    assert_eq!(importance(Loss::Error, &errors(200, 16), &errors(200, 31)), 0.075);
    assert_eq!(importance(Loss::Error, &errors(200, 16), &errors(200, 22)), 0.030);
    assert_eq!([20, 37].map(|wrong| value(Loss::Error, &errors(250, wrong))), [0.080, 0.148]);
    assert_eq!(importance(Loss::Error, &errors(250, 20), &errors(250, 37)), 0.068);
}

#[test]
fn a_joint_rise_in_mse_is_not_the_sum_of_single_rises() {
    let rise = |before, after| importance(Loss::Mse, &squared_error(before), &squared_error(after));
    for (before, after, expected) in
        [(9.6, 16.8, 7.2), (9.6, 15.9, 6.3), (9.6, 22.4, 12.8), (12.5, 17.0, 4.5)]
    {
        assert_near(rise(before, after), expected, 1e-12);
    }
    assert_near(rise(9.6, 16.8) + rise(9.6, 15.9), 13.5, 1e-12);
}

#[test]
fn confusion_counts_give_the_stated_metrics() {
    let losses = [Loss::Error, Loss::Sensitivity, Loss::Specificity, Loss::BalancedAccuracy];
    for (counts, expected) in [
        ([18, 12, 156, 14], [0.130, 0.600, 0.9176, 0.7588]),
        ([24, 6, 144, 26], [0.160, 0.800, 0.8471, 0.8235]),
        ([14, 16, 150, 20], [0.180, 0.4667, 0.8824, 0.6745]),
        ([17, 13, 146, 24], [0.185, 0.5667, 0.8588, 0.7127]),
        ([28, 12, 136, 24], [0.180, 0.700, 0.850, 0.775]),
    ] {
        for (loss, expected) in losses.into_iter().zip(expected) {
            assert_near(value(loss, &confusion(counts)), expected, 5e-5);
        }
    }
    let (target, predictions) = confusion([18, 12, 156, 14]);
    assert_eq!(metric(Loss::Error, &target, &predictions).baseline, Some(0.150));
}

#[test]
fn the_ranking_flips_between_error_and_balanced_accuracy() {
    let forest = confusion([18, 12, 156, 14]);
    let [x, z] = [confusion([14, 16, 150, 20]), confusion([17, 13, 146, 24])];
    assert_eq!([&x, &z].map(|shuffled| importance(Loss::Error, &forest, shuffled)), [0.050, 0.055]);
    assert_near(importance(Loss::BalancedAccuracy, &forest, &x), 0.0843, 5e-5);
    assert_near(importance(Loss::BalancedAccuracy, &forest, &z), 0.0461, 5e-5);
}
