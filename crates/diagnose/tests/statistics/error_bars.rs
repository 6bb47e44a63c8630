//! Sampling error, Monte Carlo error and the ranks that they allow.

use silvics_diagnose::{Importance, ImportanceOptions, Measure};
use silvics_forest::{Column, Options, Roles};

use crate::support::*;

#[test]
fn null_predictors_seldom_pass_their_error_bars() {
    for size in [1, 5] {
        let mut passed = [0; 2];
        for seed in 0..40 {
            let mut random = stream(seed);
            let by_unit = |column: &Vec<f64>| (0..200).map(|row| column[row / size]).collect();
            let mut x: Vec<Vec<f64>> = normals(&mut random, 200, 7).iter().map(by_unit).collect();
            let effect = x.pop().unwrap();
            let mut columns = table(&x, |row| x[0][row] + effect[row] + random.normal() / 2.0);
            columns
                .push(Column::numbers("unit", (0..200).map(|row| (row / size) as f64).collect()));
            let forest = fit_with(
                columns,
                &Roles { cluster: Some("unit".into()), ..Roles::target("y") },
                &options(100, 2, 5),
            );
            for (entry, passed) in
                measure(&forest, &measuring(&[Measure::Permutation, Measure::DropColumn]))
                    .iter()
                    .zip(&mut passed)
            {
                *passed += entry.values[1..]
                    .iter()
                    .filter(|value| value.value.unwrap() > 1.96 * value.se.unwrap())
                    .count();
            }
        }
        assert!(
            passed.iter().all(|&passed| passed <= 10),
            "{passed:?} of 200 with units of {size}"
        );
    }
}

fn equal_effects(trees: usize, seed: u64) -> Vec<Importance> {
    let mut random = stream(1);
    let x = normals(&mut random, 100, 5);
    let columns =
        table(&x, |row| x.iter().map(|column| column[row]).sum::<f64>() + random.normal());
    let forest = fit(columns, &Options { seed: Some(seed), ..options(trees, 2, 3) });
    let measures = [Measure::Permutation, Measure::PermutationPerTree, Measure::DropColumn];
    measure(&forest, &ImportanceOptions { monte_carlo: true, ..measuring(&measures) })
}

#[test]
fn more_trees_shrink_the_monte_carlo_error_but_not_the_sampling_error() {
    // One forest's Monte Carlo error rests on eight sections, so several seeds are pooled.
    let runs = |trees| (1..=4).map(|seed| equal_effects(trees, seed)).collect::<Vec<_>>();
    let (few, many) = (&runs(400), &runs(1600));
    for entry in 0..few[0].len() {
        let total = |runs: &[Vec<Importance>],
                     error: fn(&silvics_diagnose::Value) -> Option<f64>| {
            runs.iter().flat_map(|run| &run[entry].values).filter_map(error).sum::<f64>()
        };
        assert_near(total(many, |value| value.mc_se) / total(few, |value| value.mc_se), 0.5, 0.2);
        assert_near(total(many, |value| value.se) / total(few, |value| value.se), 0.95, 0.15);
    }
}

#[test]
fn the_monte_carlo_error_is_the_spread_over_seeds() {
    let runs: Vec<Vec<Importance>> = (0..30).map(|seed| equal_effects(300, seed)).collect();
    for entry in 0..3 {
        let (mut spread, mut stated) = (0.0, 0.0);
        for predictor in 0..5 {
            let own = || runs.iter().map(|run| &run[entry].values[predictor]);
            let mean = own().map(|value| value.value.unwrap()).sum::<f64>() / 30.0;
            spread += own().map(|value| (value.value.unwrap() - mean).powi(2)).sum::<f64>();
            stated += own().map(|value| value.mc_se.unwrap().powi(2)).sum::<f64>();
        }
        assert_near((stated / spread).sqrt(), 1.05, 0.25);
    }
}

#[test]
fn noise_keeps_its_sign_and_its_rank_stays_open() {
    let mut random = stream(2);
    let x = normals(&mut random, 300, 31);
    let forest = fit(table(&x, |row| 2.0 * x[0][row] + random.normal()), &options(200, 10, 5));
    let entry = &measure(&forest, &measuring(&[Measure::Permutation]))[0];
    assert_eq!((entry.values[0].rank, entry.values[0].rank_range), (Some(1), Some((1, 1))));
    assert!(values(entry).iter().filter(|&&value| value < 0.0).count() >= 5);
    for value in &entry.values[1..] {
        let (best, worst) = value.rank_range.unwrap();
        assert!(best >= 2 && (best..=worst).contains(&value.rank.unwrap()) && worst - best >= 5);
    }
}
