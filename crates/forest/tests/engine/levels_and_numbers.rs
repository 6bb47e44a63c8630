//! Awkward predictors: many levels, close values, blanks and ties.

use silvics_forest::{Options, Roles};

use crate::support::{fit, fitted, labels, numbers, regression, single_tree, stream};

#[test]
fn one_split_parts_any_number_of_levels() {
    for levels in [30, 31, 32, 33, 54, 65, 257, 1000, 70_000] {
        let level_of = || (0..5 * levels).map(|row| row % levels);
        let y: Vec<f64> = level_of().map(|level| f64::from(level % 2)).collect();
        let forest = fit(
            vec![labels("f", level_of()), numbers("y", y.clone())],
            &regression(),
            &single_tree(),
        );
        assert_eq!((forest.tree(0).node_count(), fitted(&forest)), (3, y), "{levels} levels");
    }
}

#[test]
fn levels_are_ordered_without_the_oob_rows() {
    let mut random = stream(4);
    let y: Vec<f64> = (0..300).map(|_| random.normal()).collect();
    let columns = vec![labels("f", (0..300).map(|row| row / 3)), numbers("y", y.clone())];
    let forest = fit(columns, &regression(), &Options { min_leaf: Some(20), ..Options::default() });
    let error: f64 =
        (0..300).map(|row| (forest.oob().mean(row).unwrap()[0] - y[row]).powi(2)).sum();
    assert!(1.0 - error / y.iter().map(|y| y * y).sum::<f64>() < 0.1);
}

#[test]
fn the_spelling_of_levels_changes_nothing() {
    let grow = |spell: fn(usize) -> usize| {
        let mut random = stream(5);
        let levels: Vec<usize> = (0..400).map(|_| random.below(50)).collect();
        let y = levels.iter().map(|&level| f64::from(level % 3 == 0) + random.normal().round());
        let columns = vec![labels("f", levels.iter().map(|&level| spell(level))), numbers("y", y)];
        fit(
            columns,
            &regression(),
            &Options { trees: Some(30), min_leaf: Some(2), ..Options::default() },
        )
    };
    assert_eq!(grow(|level| level).oob(), grow(|level| 99 - level).oob());
}

#[test]
fn any_two_distinct_doubles_can_be_parted() {
    let next = 1.0 + f64::EPSILON;
    let pairs = [
        (0.0, 1e-12),
        (16_777_216.0, 16_777_217.0),
        (next, next + f64::EPSILON),
        (1e308, 1.7e308),
        (-1.7e308, 1.7e308),
        (0.0, 5e-324),
    ];
    for (low, high) in pairs {
        let forest = fit(
            vec![numbers("x", [low, high]), numbers("y", [1, 2])],
            &regression(),
            &single_tree(),
        );
        let (_, threshold) = forest.tree(0).threshold(0).unwrap();
        assert!(low <= threshold && threshold < high);
        assert_eq!(fitted(&forest), [1.0, 2.0]);
    }
    let zeros =
        fit(vec![numbers("x", [-0.0, 0.0]), numbers("y", [1, 2])], &regression(), &single_tree());
    assert_eq!(fitted(&zeros), [1.5, 1.5]);
}

#[test]
fn blank_against_filled_is_a_split() {
    for rows in [10, 1000] {
        let x = (0..rows).map(|row| if row % 2 == 0 { f64::NAN } else { f64::from(row) });
        let y: Vec<f64> = (0..rows).map(|row| f64::from(row % 2)).collect();
        let forest =
            fit(vec![numbers("x", x), numbers("y", y.clone())], &regression(), &single_tree());
        assert_eq!((forest.tree(0).node_count(), fitted(&forest)), (3, y));
    }
}

#[test]
fn a_large_node_finds_a_step_that_lies_inside_a_bucket() {
    let y: Vec<f64> = (0..50_000).map(|row| f64::from(row > 31_337)).collect();
    let forest = fit(vec![numbers("x", 0..50_000), numbers("y", y)], &regression(), &single_tree());
    assert_eq!(
        (forest.tree(0).node_count(), forest.tree(0).threshold(0).unwrap().1),
        (3, 31_337.5)
    );
}

#[test]
fn a_huge_response_does_not_blur_the_small_ones() {
    let y: Vec<f64> =
        (0..2000).map(|row| if row == 0 { 1e15 } else { f64::from(row > 1200) * 1e-6 }).collect();
    let forest =
        fit(vec![numbers("x", 0..2000), numbers("y", y.clone())], &regression(), &single_tree());
    assert_eq!((forest.tree(0).node_count(), fitted(&forest)), (5, y));
}

#[test]
fn ties_between_predictors_and_between_cuts_fall_evenly() {
    let columns =
        vec![numbers("up", 0..3), numbers("down", [2, 1, 0]), labels("y", ["a", "b", "a"])];
    let forest = fit(
        columns,
        &Roles::target("y"),
        &Options { trees: Some(2000), mtry: Some(2), ..single_tree() },
    );
    let mut seen = [0; 4];
    for tree in (0..2000).map(|tree| forest.tree(tree)) {
        seen[2 * tree.split(0).unwrap().0 + usize::from(tree.threshold(0).unwrap().1 > 1.0)] += 1;
    }
    assert!(seen.iter().all(|count| (420..580).contains(count)), "{seen:?}");
}

#[test]
fn every_stopping_rule_leaves_true_means() {
    let y = || (0..10).map(|row| if row == 9 { 200 } else { 100 });
    let last = |options: Options| {
        fitted(&fit(vec![numbers("x", 1..11), numbers("y", y())], &regression(), &options))[9]
    };
    assert!((last(Options { min_leaf: Some(3), ..single_tree() }) - 400.0 / 3.0).abs() < 1e-12);
    assert_eq!(last(Options { min_split: Some(11), ..single_tree() }), 110.0);
    assert_eq!(last(Options { min_split: Some(10), ..single_tree() }), 200.0);
    assert_eq!(last(Options { max_depth: Some(1), ..single_tree() }), 200.0);
}
