//! Ways in which an OOB estimate can flatter or slander a forest.

use silvics_diagnose::{Evaluation, Loss, Results, RowPredictions};
use silvics_forest::{Column, Options, Roles};

use crate::support::{
    assert_near, fit, fit_with, normals, options, performance, runtime, stream, table,
};

fn clustered() -> Roles {
    Roles { cluster: Some("unit".into()), ..Roles::target("y") }
}

fn with_units(mut columns: Vec<Column>, size: usize) -> Vec<Column> {
    columns.push(Column::numbers(
        "unit",
        (0..columns[0].rows()).map(|row| (row / size) as f64).collect(),
    ));
    columns
}

#[test]
fn coin_flips_are_never_predicted_in_any_sampling_mode() {
    let mut random = stream(1);
    let columns = table(&normals(&mut random, 400, 3), |_| random.below(2) as f64);
    let plain = options(200, 1, 1);
    let modes = [
        Options { no_replace: true, ..plain.clone() },
        Options { sample_fraction: Some(0.3), ..plain.clone() },
        Options { balance: true, ..plain.clone() },
        Options { balance: true, no_replace: true, ..plain.clone() },
        plain,
    ];
    for mode in modes {
        for forest in [
            fit(columns.clone(), &mode),
            fit_with(with_units(columns.clone(), 4), &clustered(), &mode),
        ] {
            assert_near(performance(&forest, Loss::Error).value.unwrap(), 0.52, 0.10);
        }
    }
}

#[test]
fn sampling_whole_units_takes_away_what_copies_gave() {
    let copies = |column: &Vec<f64>| column.iter().flat_map(|&value| [value; 3]).collect();
    let error = |forest| performance(&forest, Loss::Error).value.unwrap();
    let mut grouped = 0.0;
    for seed in 0..5 {
        let x: Vec<Vec<f64>> = normals(&mut stream(seed), 80, 4).iter().map(copies).collect();
        let columns = table(&x, |row| (row / 3 % 2) as f64);
        assert!(error(fit(columns.clone(), &options(200, 2, 1))) < 0.05);
        grouped += error(fit_with(with_units(columns, 3), &clustered(), &options(200, 2, 1))) / 5.0;
    }
    assert_near(grouped, 0.5, 0.1);
}

#[test]
fn sampling_whole_subjects_takes_away_what_repeated_measures_gave() {
    let mut random = stream(3);
    let subjects = normals(&mut random, 40, 4);
    let mut jitter =
        |column: &Vec<f64>| (0..240).map(|row| column[row / 6] + 0.02 * random.normal()).collect();
    let columns = table(&subjects[..3].iter().map(&mut jitter).collect::<Vec<_>>(), |row| {
        subjects[3][row / 6]
    });
    assert!(performance(&fit(columns.clone(), &options(200, 1, 1)), Loss::R2).value.unwrap() > 0.8);
    let grouped = fit_with(with_units(columns, 6), &clustered(), &options(200, 1, 1));
    assert!(performance(&grouped, Loss::R2).value.unwrap() < 0.15);
}

#[test]
fn equal_draws_from_each_class_cure_the_pessimism_of_small_samples() {
    let auc = |balance| {
        performance(
            &fit(
                table(&[vec![1.0; 20]], |row| (row % 2) as f64),
                &Options { balance, ..options(300, 1, 1) },
            ),
            Loss::Auc,
        )
    };
    assert!(auc(false).value.unwrap() < 0.05);
    assert_eq!(auc(true).value, Some(0.5));
}

#[test]
fn balancing_keeps_the_rare_class_out_of_bag_and_its_probability_low() {
    let forest = fit(
        table(&[vec![1.0; 60]], |row| f64::from(row < 3)),
        &Options { balance: true, ..options(100, 1, 1) },
    );
    assert_eq!(Results::fit(&forest, &runtime()).unwrap().oob.classes[1].rows_scored, 3);
    Evaluation::of(&forest)
        .predictions()
        .values
        .iter()
        .for_each(|&share| assert_near(share, 0.05, 1e-12));
}

#[test]
fn a_row_without_a_target_takes_its_weight_with_it() {
    let grow = |first: usize| {
        let x: Vec<f64> = (first..40).map(|row| row as f64).collect();
        let mut columns = table(std::slice::from_ref(&x), |row| {
            if x[row] == 0.0 { f64::NAN } else { libm::sin(x[row]) }
        });
        columns.push(Column::numbers(
            "w",
            x.iter().map(|&x| if x == 0.0 { 1000.0 } else { x }).collect(),
        ));
        fit_with(
            columns,
            &Roles { weight: Some("w".into()), ..Roles::target("y") },
            &options(50, 1, 1),
        )
    };
    assert_eq!(performance(&grow(0), Loss::Mse), performance(&grow(1), Loss::Mse));
    assert!(RowPredictions::out_of_bag(&grow(0)).predictions[0].is_nan());
}

#[test]
fn classes_go_by_label_not_by_first_appearance() {
    let y = [10.0, -2.0, 7.0].repeat(20);
    let labels: Vec<String> = y.iter().map(f64::to_string).collect();
    let columns = vec![
        Column::numbers("x", y.clone()),
        Column::labels("y", labels.iter().map(|label| Some(label.as_str()))),
    ];
    let roles = Roles { class_weight: [("7".into(), 5.0)].into(), ..Roles::target("y") };
    let forest = fit_with(columns, &roles, &options(50, 1, 1));
    let oob = RowPredictions::out_of_bag(&forest);
    assert!(oob.predictions.iter().map(|&class| &oob.classes[class as usize]).eq(&labels));
    let weights = forest.data().target().weights.as_ref().unwrap();
    assert_near(weights[2] / weights[0], 5.0, 1e-12);
}

#[test]
fn the_curve_by_trees_passes_through_smaller_forests() {
    let x = normals(&mut stream(4), 100, 2);
    let grow = |trees| fit(table(&x, |row| x[0][row]), &options(trees, 1, 1));
    let results = Results::fit_by_trees(&grow(80), &runtime()).unwrap();
    assert_eq!(results.oob.by_trees.last().unwrap().trees, 80);
    for point in results.oob.by_trees {
        assert_eq!(point.value, performance(&grow(point.trees), Loss::Mse).value);
    }
}
