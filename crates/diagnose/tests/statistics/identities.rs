//! What holds exactly between the measures, and each against a slower way to the same number.

use silvics_diagnose::{ImportanceOptions, Loss, Measure, Reason, Results, importance};
use silvics_forest::{Bag, Column, Forest, Options, Roles, Runtime};
use strum::VariantArray;

use crate::support::*;

/// Two related predictors, one unrelated and one constant, for `classes` classes or a number.
fn forest(classes: usize, options: &Options) -> Forest {
    let mut random = stream(classes as u64);
    let mut x = normals(&mut random, 300, 3);
    x[1] = x[0].iter().zip(&x[1]).map(|(first, own)| first + own / 2.0).collect();
    x.push(vec![7.0; 300]);
    let columns = table(&x, |row| {
        let signal = x[0][row] + x[2][row] + random.normal() / 2.0;
        if classes == 0 { signal } else { (signal + 0.5).clamp(0.0, classes as f64 - 0.5).floor() }
    });
    let task = Some(task(if classes == 0 { "regression" } else { "classification" }));
    fit_with(columns, &Roles { task, ..Roles::target("y") }, options)
}

#[test]
fn a_predictor_that_no_tree_uses_scores_zero_and_ranks_last() {
    for classes in [0, 2, 3] {
        for entry in measure(&forest(classes, &options(30, 2, 1)), &measuring(Measure::VARIANTS)) {
            assert!(
                entry.measure == Measure::MinDepth || entry.values[3].value == Some(0.0),
                "{}",
                entry.measure
            );
            assert!(entry.measure != Measure::MinDepth || entry.values[3].rank == Some(4));
        }
    }
}

#[test]
fn a_constant_target_gives_zeros_not_nan() {
    let roles = Roles { task: Some(task("regression")), ..Roles::target("y") };
    let forest =
        fit_with(table(&normals(&mut stream(1), 50, 2), |_| 0.1), &roles, &options(20, 1, 1));
    for entry in measure(&forest, &measuring(Measure::VARIANTS)) {
        let expected = (entry.measure != Measure::LinearAic).then_some(0.0);
        assert!(entry.values.iter().all(|value| value.value == expected), "{}", entry.measure);
    }
}

#[test]
fn with_one_tree_the_pooled_and_per_tree_values_agree() {
    for (classes, balance) in [(0, false), (2, false), (3, false), (2, true), (3, true)] {
        let forest = forest(classes, &Options { balance, ..options(1, 2, 3) });
        let allowed = |loss: &&Loss| {
            loss.unmet_need(forest.data().target()).is_none() && loss.is_offered_per_tree()
        };
        let loss: Vec<Loss> = Loss::VARIANTS.iter().filter(allowed).copied().collect();
        let entries = measure(
            &forest,
            &ImportanceOptions {
                loss: loss.clone(),
                ..measuring(&[Measure::Permutation, Measure::PermutationPerTree])
            },
        );
        for (pooled, per_tree) in entries.iter().zip(&entries[loss.len()..]) {
            for (pooled, per_tree) in pooled.values.iter().zip(&per_tree.values) {
                assert_near(pooled.value.unwrap(), per_tree.value.unwrap(), 1e-12);
                assert_near(pooled.se.unwrap(), per_tree.se.unwrap(), 1e-12);
            }
        }
    }
}

#[test]
fn both_permutations_equal_their_formulas_under_the_same_shuffles() {
    let forest = forest(0, &options(25, 2, 2));
    let (data, y) = (forest.data(), &forest.data().target().values);
    let options = ImportanceOptions {
        group: vec![group(&["x1", "x2"])],
        ..measuring(&[Measure::Permutation, Measure::PermutationPerTree])
    };
    let entries = measure(&forest, &options);
    for (index, set) in [&[0][..], &[1], &[2], &[3], &[0, 1]].into_iter().enumerate() {
        let (mut votes, mut per_tree) = (vec![Vec::new(); 300], 0.0);
        for tree in 0..25 {
            let mut bag = silvics_forest::Bag::default();
            forest.draw_bag(tree, &mut bag);
            let oob = bag.oob;
            let mut donors = oob.clone();
            forest.shuffle_key(tree, 0).stream().shuffle(&mut donors);
            for (&row, &donor) in oob.iter().zip(&donors) {
                let [before, after] = [row, donor].map(|donor| {
                    let (tree, mut node) = (forest.tree(tree), 0);
                    while let Some((predictor, left)) = tree.split(node) {
                        let source = if set.contains(&predictor) { donor } else { row };
                        node = left
                            + usize::from(tree.sends_right(
                                node,
                                data.predictors()[predictor].rank(source as usize),
                            ));
                    }
                    tree.value(node as u32) - y[row as usize]
                });
                per_tree += (after * after - before * before) / (25 * oob.len()) as f64;
                votes[row as usize].push([before, after]);
            }
        }
        votes.retain(|votes| !votes.is_empty());
        let loss = |side: usize| {
            votes
                .iter()
                .map(|votes| {
                    (votes.iter().map(|vote| vote[side]).sum::<f64>() / votes.len() as f64).powi(2)
                })
                .sum::<f64>()
        };
        assert_near(values(&entries[0])[index], (loss(1) - loss(0)) / votes.len() as f64, 1e-12);
        assert_near(values(&entries[1])[index], per_tree, 1e-12);
    }
}

#[test]
fn drop_column_is_the_loss_of_a_refit_less_the_forests_own() {
    for (classes, loss) in
        [(0, Loss::Mae), (0, Loss::R2), (2, Loss::Brier), (3, Loss::LogLoss), (3, Loss::Brier)]
    {
        let forest = forest(classes, &options(40, 1, 2));
        let options = ImportanceOptions {
            loss: vec![loss],
            group: vec![group(&["x1", "x2"])],
            ..measuring(&[Measure::DropColumn])
        };
        let cost = |forest: &Forest| loss.value_of_cost(performance(forest, loss).value.unwrap());
        for (value, set) in values(&measure(&forest, &options)[0]).into_iter().zip([
            &[0][..],
            &[1],
            &[2],
            &[3],
            &[0, 1],
        ]) {
            let refit =
                Forest::grow(forest.data().clone(), forest.settings().clone(), set, &runtime())
                    .unwrap();
            assert_near(value, cost(&refit) - cost(&forest), 1e-9);
        }
    }
}

#[test]
fn conditioning_on_nothing_is_the_per_tree_permutation() {
    let options = ImportanceOptions {
        threshold: Some(1.0),
        repeats: None,
        ..measuring(&[Measure::Conditional, Measure::PermutationPerTree])
    };
    let entries = measure(&forest(0, &crate::support::options(20, 2, 5)), &options);
    let without_bar = |value: &silvics_diagnose::Value| (value.value, value.mc_se, value.rank);
    assert!(
        entries[0].values.iter().map(without_bar).eq(entries[1].values.iter().map(without_bar))
    );
}

#[test]
fn class_values_and_row_values_average_to_the_whole() {
    for (trees, one) in
        [(1, Measure::PermutationPerTree), (30, Measure::Permutation), (30, Measure::DropColumn)]
    {
        let forest = forest(3, &options(trees, 2, 1));
        let oob = Results::fit(&forest, &runtime()).unwrap().oob;
        let options = ImportanceOptions {
            loss: vec![Loss::Error],
            per_class: true,
            per_row: true,
            ..measuring(&[one])
        };
        for value in &measure(&forest, &options)[0].values {
            let by_class = value
                .by_class
                .iter()
                .zip(&oob.classes)
                .map(|(rise, class)| rise.unwrap() * class.rows_scored as f64);
            let total = value.value.unwrap() * oob.rows_scored as f64;
            assert_near(by_class.sum(), total, 1e-9);
            assert_near(value.by_row.iter().filter(|rise| !rise.is_nan()).sum(), total, 1e-9);
        }
    }
}

#[test]
fn the_gains_of_a_pure_tree_sum_to_the_roots_impurity() {
    for classes in [0, 2, 3] {
        let forest = forest(
            classes,
            &Options { no_replace: true, sample_fraction: Some(1.0), ..options(1, 4, 1) },
        );
        let (target, mean) =
            (forest.data().target(), forest.data().target().values.iter().sum::<f64>() / 300.0);
        let root = match classes {
            0 => target.values.iter().map(|value| (value - mean).powi(2)).sum(),
            _ => {
                300.0
                    - target
                        .class_sizes()
                        .iter()
                        .map(|&size| (size * size) as f64 / 300.0)
                        .sum::<f64>()
            }
        };
        assert_near(values_of(&forest, Measure::Impurity).iter().sum(), root, 1e-9);
    }
}

#[test]
fn a_stumps_corrected_impurity_and_depth_follow_their_definitions() {
    for classes in [0, 2, 3] {
        let forest = forest(classes, &Options { max_depth: Some(1), ..options(1, 4, 1) });
        let (y, mut bag) = (&forest.data().target().values, Bag::default());
        forest.draw_bag(0, &mut bag);
        let leaves = forest.leaves(0, &(0..300).collect::<Vec<_>>());
        let impurity = |nodes: &[u32]| {
            let total = |copies: fn(u32) -> f64, term: &dyn Fn(f64) -> f64| -> f64 {
                (0..300)
                    .filter(|&row| nodes.contains(&leaves[row]))
                    .map(|row| copies(bag.counts[row]) * term(y[row]))
                    .sum()
            };
            let inside =
                |term: &dyn Fn(f64) -> f64| total(f64::from, term) / total(f64::from, &|_| 1.0);
            let outside = |term: &dyn Fn(f64) -> f64| {
                total(|count| f64::from(count == 0), term)
                    / total(|count| f64::from(count == 0), &|_| 1.0)
            };
            let mean = inside(&|y| y);
            let agreement = |class: usize| {
                inside(&|y| f64::from(y == class as f64))
                    * outside(&|y| f64::from(y == class as f64))
            };
            total(f64::from, &|_| 1.0)
                * match classes {
                    0 => inside(&|y| (y - mean).powi(2)) + outside(&|y| (y - mean).powi(2)),
                    _ => 1.0 - (0..classes).map(agreement).sum::<f64>(),
                }
        };
        let used = forest.tree(0).split(0).unwrap().0;
        assert_near(
            values_of(&forest, Measure::ImpurityCorrected)[used],
            impurity(&[1, 2]) - impurity(&[1]) - impurity(&[2]),
            1e-9,
        );
        assert!(
            values_of(&forest, Measure::MinDepth)
                .into_iter()
                .eq((0..4).map(|predictor| f64::from(predictor != used)))
        );
    }
}

#[test]
fn threads_and_the_other_measures_asked_for_change_no_bit() {
    let forest = forest(3, &options(90, 2, 2));
    let options = ImportanceOptions {
        group: vec![group(&["x1", "x2"])],
        repeats: Some(2),
        monte_carlo: true,
        ..measuring(Measure::VARIANTS)
    };
    let with =
        |threads| importance(&forest, &options, &Runtime::new(Some(threads)).unwrap()).unwrap();
    assert_eq!(with(1), with(2));
    assert_eq!(with(1), with(7));
    for entry in with(2) {
        let alone = ImportanceOptions { repeats: Some(2), ..measuring(&[entry.measure]) };
        assert_eq!(values(&measure(&forest, &alone)[0]), values(&entry)[..4]);
    }
}

#[test]
fn a_target_four_times_as_large_has_sixteen_times_the_importance() {
    let x = normals(&mut stream(5), 200, 2);
    let raw = |scale: f64| {
        values_of(
            &fit(table(&x, |row| scale * x[0][row]), &options(30, 1, 5)),
            Measure::Permutation,
        )
    };
    assert_eq!(raw(4.0), raw(1.0).iter().map(|value| 16.0 * value).collect::<Vec<_>>());
}

#[test]
fn an_aliased_column_costs_a_linear_model_nothing_until_both_go() {
    let mut random = stream(6);
    let mut x = normals(&mut random, 200, 2);
    x.push(x[0].iter().map(|value| 3.0 - 2.0 * value).collect());
    let forest = fit(table(&x, |row| 2.0 * x[0][row] + random.normal()), &options(1, 1, 5));
    let entry = &measure(
        &forest,
        &ImportanceOptions {
            group: vec![group(&["x1", "x3"])],
            ..measuring(&[Measure::LinearAic])
        },
    )[0];
    assert_eq!((values(entry)[0], values(entry)[2]), (0.0, 0.0));
    assert!(
        values(entry)[3] > 100.0
            && matches!(entry.notes[0], Reason::AliasedColumns { aliased: 1, .. })
    );
}

#[test]
fn under_separation_aic_takes_the_limit_of_the_deviance() {
    let x: Vec<f64> = (0..100).map(f64::from).collect();
    let entry = &measure(
        &fit(table(&[x], |row| f64::from(row >= 50)), &options(1, 1, 5)),
        &measuring(&[Measure::LinearAic]),
    )[0];
    assert_near(values(entry)[0], 200.0 * std::f64::consts::LN_2 - 2.0, 1e-4);
    assert_eq!(entry.notes, [Reason::Separation]);
}

#[test]
fn a_linear_model_with_too_many_columns_says_so() {
    let names: Vec<String> = (0..30).map(|row| row.to_string()).collect();
    let columns = vec![
        Column::labels("id", names.iter().map(|name| Some(name.as_str()))),
        Column::numbers("y", (0..30).map(f64::from).collect()),
    ];
    let entry = &measure(&fit(columns, &options(1, 1, 5)), &measuring(&[Measure::LinearAic]))[0];
    assert!(
        entry.values[0].value.is_none()
            && matches!(entry.reason, Some(Reason::TooFewRowsForLinearModel { .. }))
    );
}
