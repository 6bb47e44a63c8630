//! Each metric against its definition, and each standard error against the jackknife.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use silvics_diagnose::{Loss, Reason};
use silvics_forest::Target;
use strum::VariantArray;

use crate::support::{assert_near, metric, stream, target, task};

fn example(seed: u64, rows: usize, classes: usize) -> (Target, Vec<f64>) {
    let mut random = stream(seed);
    let value = |row: usize| {
        if classes == 0 {
            libm::exp(random.normal() / 3.0)
        } else {
            (row * row % 7 % classes) as f64
        }
    };
    let mut target = target((0..rows).map(value).collect(), classes);
    target.weights = Some((0..rows).map(|_| 0.5 + random.uniform()).collect());
    let mut predictions = Vec::new();
    for row in 0..rows {
        // Coarse scores make ties, though not for the most probable class.
        let score = |class| {
            (1 + random.below(4) + usize::from(class == target.class(row))) as f64
                + class as f64 / 8.0
        };
        let scores: Vec<f64> = (0..classes).map(score).collect();
        predictions.extend(
            scores
                .iter()
                .map(|score| score / scores.iter().sum::<f64>())
                .skip(usize::from(classes == 2)),
        );
        predictions.extend((classes == 0).then(|| target.values[row] / 2.0 + random.uniform()));
    }
    (target, predictions)
}

fn by_definition(loss: Loss, target: &Target, predictions: &[f64]) -> f64 {
    let (rows, classes, y) = (0..target.values.len(), target.classes.len(), &target.values);
    let mean = |keep: &dyn Fn(usize) -> bool, term: &dyn Fn(usize) -> f64| {
        let kept = rows.clone().filter(|&row| keep(row));
        kept.clone().map(|row| target.weight(row) * term(row)).sum::<f64>()
            / kept.map(|row| target.weight(row)).sum::<f64>()
    };
    let all = |term: &dyn Fn(usize) -> f64| mean(&|_| true, term);
    let p = |row: usize, class: usize| {
        if classes == 2 {
            [1.0 - predictions[row], predictions[row]][class]
        } else {
            predictions[row * classes + class]
        }
    };
    let chosen = |row| (0..classes).max_by(|&a, &b| p(row, a).total_cmp(&p(row, b))).unwrap();
    let is = |class| move |row| target.class(row) == class;
    let over = |first: usize, term: &dyn Fn(usize) -> f64| {
        (first..classes).map(term).sum::<f64>() / (classes - first) as f64
    };
    let (events, mu) = (usize::from(classes == 2), predictions);
    let recall = |class| mean(&is(class), &|row| f64::from(chosen(row) == class));
    match loss {
        Loss::Mse => all(&|row| (y[row] - mu[row]).powi(2)),
        Loss::Mae => all(&|row| (y[row] - mu[row]).abs()),
        Loss::R2 => {
            let centre = all(&|row| y[row]);
            1.0 - all(&|row| (y[row] - mu[row]).powi(2)) / all(&|row| (y[row] - centre).powi(2))
        }
        Loss::PoissonDeviance => {
            all(&|row| 2.0 * (y[row] * libm::log(y[row] / mu[row]) - y[row] + mu[row]))
        }
        Loss::GammaDeviance => {
            all(&|row| 2.0 * ((y[row] - mu[row]) / mu[row] - libm::log(y[row] / mu[row])))
        }
        Loss::Brier => all(&|row| {
            (0..classes)
                .map(|class| (p(row, class) - f64::from(is(class)(row))).powi(2))
                .sum::<f64>()
                / 2.0
        }),
        Loss::LogLoss => all(&|row| -libm::log(p(row, target.class(row)))),
        Loss::Error => all(&|row| f64::from(chosen(row) != target.class(row))),
        Loss::BalancedAccuracy => over(0, &recall),
        Loss::Sensitivity => over(events, &recall),
        Loss::Specificity => over(events, &|class| {
            mean(&|row| !is(class)(row), &|row| f64::from(chosen(row) != class))
        }),
        Loss::Auc => over(events, &|class| {
            let wins = |event, other| {
                (1.0 + p(event, class).total_cmp(&p(other, class)) as i8 as f64) / 2.0
            };
            mean(&is(class), &|event| mean(&|row| !is(class)(row), &|other| wins(event, other)))
        }),
    }
}

fn losses(target: &Target) -> impl Iterator<Item = Loss> {
    Loss::VARIANTS.iter().copied().filter(|loss| loss.unmet_need(target).is_none())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 60, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn every_metric_equals_its_definition(seed in any::<u64>(), rows in 7..60usize, classes in prop_oneof![Just(0), 2..4usize]) {
        let (target, predictions) = example(seed, rows, classes);
        for loss in losses(&target) {
            assert_near(metric(loss, &target, &predictions).value.unwrap(), by_definition(loss, &target, &predictions), 1e-12);
        }
    }
}

#[test]
fn standard_errors_agree_with_the_jackknife() {
    const ROWS: usize = 400;
    for classes in [0, 2, 3] {
        let (target, predictions) = example(1, ROWS, classes);
        for loss in losses(&target) {
            let without = |row: usize| {
                let mut rest = predictions.clone();
                rest[row * target.outputs()] = f64::NAN;
                metric(loss, &target, &rest).value.unwrap()
            };
            let values: Vec<f64> = (0..ROWS).map(without).collect();
            let mean = values.iter().sum::<f64>() / ROWS as f64;
            let jackknife = values.iter().map(|value| (value - mean).powi(2)).sum::<f64>().sqrt();
            assert_near(metric(loss, &target, &predictions).se.unwrap() / jackknife, 1.0, 0.15);
        }
    }
}

#[test]
fn rows_without_a_prediction_are_not_counted() {
    let nan = f64::NAN;
    let target = target(vec![0.0, 1.0, 0.0, 1.0, 0.0, 1.0, 0.0, 1.0, 0.0, 1.0], 2);
    assert_eq!(
        metric(Loss::Error, &target, &[nan, nan, nan, nan, nan, nan, 0.0, 1.0, 1.0, 0.0]).value,
        Some(0.5)
    );
    let none = metric(Loss::Error, &target, &[nan; 10]);
    assert_eq!((none.value, none.reason), (None, Some(Reason::NoRowOutOfBag)));
}

#[test]
fn a_class_without_oob_rows_has_no_sensitivity() {
    let (target, predictions) = (target(vec![0.0, 0.0, 1.0], 2), [0.1, 0.2, f64::NAN]);
    assert!(
        metric(Loss::Sensitivity, &target, &predictions).reason
            == Some(Reason::ClassNeverOutOfBag { class: "1".into() })
    );
    assert_eq!(metric(Loss::Specificity, &target, &predictions).value, Some(1.0));
}

#[test]
fn deviance_counts_the_exposure() {
    let target = Target {
        task: task("poisson"),
        exposure: Some(vec![0.5, 1.0]),
        ..target(vec![0.0, 2.0], 0)
    };
    assert_near(
        2.0 * metric(Loss::PoissonDeviance, &target, &[1.0, 1.0]).value.unwrap(),
        1.7726,
        5e-5,
    );
}

#[test]
fn weights_reach_the_loss_and_the_baseline() {
    let target = Target { weights: Some(vec![3.0, 1.0]), ..target(vec![0.0, 8.0], 0) };
    let (mse, mae) =
        (metric(Loss::Mse, &target, &[1.0, 5.0]), metric(Loss::Mae, &target, &[1.0, 5.0]));
    assert_eq!((mse.value, mse.baseline, mae.baseline), (Some(3.0), Some(12.0), Some(2.0)));
}
