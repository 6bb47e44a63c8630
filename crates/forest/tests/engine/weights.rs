//! Weights, counts and exposure.

use silvics_forest::{Column, Options, Roles};

use crate::support::{dataset, fit, fitted, numbers, poisson, regression, single_tree, stream};

fn weighted() -> Roles {
    Roles { weight: Some("w".into()), ..regression() }
}

fn exposed() -> Roles {
    Roles { exposure: Some("e".into()), ..Roles::target("y") }
}

fn few_trees() -> Options {
    Options { trees: Some(40), min_leaf: Some(1), ..Options::default() }
}

fn noisy(rows: usize) -> Vec<Column> {
    let mut random = stream(6);
    let pairs: Vec<[f64; 2]> = (0..rows).map(|_| [random.normal(), random.normal()]).collect();
    let y =
        pairs.iter().enumerate().map(|(row, pair)| if row < 10 { pair[0] + pair[1] } else { 1e9 });
    vec![numbers("x", pairs.iter().map(|pair| pair[0])), numbers("y", y)]
}

fn with(mut columns: Vec<Column>, weights: impl IntoIterator<Item = f64>) -> Vec<Column> {
    columns.push(numbers("w", weights));
    columns
}

#[test]
fn equal_weights_are_no_weights() {
    let plain = fit(noisy(10), &regression(), &few_trees());
    for weight in [1.0, 0.25, 0.1] {
        assert_eq!(
            fit(with(noisy(10), [weight; 10]), &weighted(), &few_trees()).oob(),
            plain.oob()
        );
    }
}

#[test]
fn a_leaf_is_the_weighted_mean() {
    let columns = with(vec![numbers("x", [1, 1]), numbers("y", [0, 10])], [3.0, 1.0]);
    assert_eq!(fitted(&fit(columns, &weighted(), &single_tree())), [2.5, 2.5]);
}

#[test]
fn a_weight_of_zero_deletes_the_row() {
    let padded =
        fit(with(noisy(15), (0..15).map(|row| f64::from(row < 10))), &weighted(), &few_trees());
    assert_eq!(padded.oob(), fit(noisy(10), &regression(), &few_trees()).oob());
    assert_eq!(padded.data().zero_weight_rows(), 5);
}

#[test]
fn tiny_weights_stay_finite() {
    let forest = fit(
        with(noisy(200), (0..200).map(|row| if row % 2 == 0 { 1.0 } else { 1e-18 })),
        &weighted(),
        &few_trees(),
    );
    assert!((0..200).all(|row| forest.oob().mean(row).unwrap()[0].is_finite()));
    assert!((0..40).flat_map(|tree| forest.gains(tree)).all(|(_, gain)| gain.is_finite()));
}

#[test]
fn bad_weights_are_refused_by_row() {
    let message =
        |weights: [f64; 3]| dataset(with(noisy(3), weights), &weighted()).unwrap_err().to_string();
    for bad in [-1.0, f64::NAN, f64::INFINITY] {
        assert!(message([1.0, bad, 1.0]).contains("\"w\", data row 2"));
    }
    assert!(message([0.0; 3]).contains("zero in every row"));
}

#[test]
fn the_poisson_gain_is_the_fall_in_deviance() {
    let stump = |roles: Roles| {
        let columns = vec![numbers("x", 1..6), numbers("y", [1, 1, 4, 4, 9])];
        let forest = fit(columns, &roles, &Options { max_depth: Some(1), ..single_tree() });
        let gain = forest.gains(0).next().unwrap().1;
        (forest.tree(0).threshold(0).unwrap().1, (gain * 1e4).round() / 1e4)
    };
    assert_eq!(stump(poisson()), (2.5, 8.2464));
    assert_eq!(stump(regression()), (4.5, 33.8));
}

#[test]
fn a_leaf_is_its_counts_over_its_exposure() {
    let columns = vec![numbers("x", [1, 1]), numbers("y", [0, 2]), numbers("e", [0.5, 1.0])];
    assert!((fitted(&fit(columns, &exposed(), &single_tree()))[0] - 4.0 / 3.0).abs() < 1e-15);
}

#[test]
fn rates_stay_positive_where_there_are_no_counts() {
    let columns = vec![
        numbers("x", 0..100),
        numbers("y", (0..100).map(|row| f64::from(row >= 98))),
        numbers("e", [0.5; 100]),
    ];
    let forest = fit(columns, &exposed(), &few_trees());
    assert!((0..100).all(|row| forest.oob().mean(row).unwrap()[0] > 0.0));
}

#[test]
fn a_count_without_exposure_is_refused() {
    let columns =
        |count: i32| vec![numbers("x", 0..3), numbers("y", [1, count, 2]), numbers("e", [1, 0, 1])];
    assert!(dataset(columns(1), &exposed()).unwrap_err().to_string().contains("data row 2"));
    assert_eq!(dataset(columns(0), &exposed()).unwrap().rows(), 2);
}
