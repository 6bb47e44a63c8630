//! What the defaults choose, on tables whose best settings are known.

use silvics_forest::{Column, Dataset, Forest, Options, Roles, Settings, Task};

use crate::support::{dataset, numbers, regression, runtime, stream};

/// `y` follows `x0` under noise of s.d. `noise`. The other numbers and any factor are noise too.
fn table(others: usize, levels: usize, noise: f64) -> Dataset {
    let mut random = stream(3);
    let rows = 600;
    let signal: Vec<f64> = (0..rows).map(|_| random.normal()).collect();
    let mut columns = vec![Column::numbers("x0", signal.clone())];
    for index in 1..=others {
        columns.push(numbers(&format!("x{index}"), (0..rows).map(|_| random.normal())));
    }
    if levels > 0 {
        let labels: Vec<String> = (0..rows).map(|_| random.below(levels).to_string()).collect();
        columns.push(Column::labels("id", labels.iter().map(|label| Some(label.as_str()))));
    }
    columns.push(numbers("y", signal.iter().map(|signal| signal + noise * random.normal())));
    dataset(columns, &regression()).unwrap()
}

fn fit(data: &Dataset, options: Options) -> Forest {
    Forest::fit(data.clone(), &Options { trees: Some(100), ..options }, &runtime()).unwrap()
}

#[test]
fn mtry_doubles_for_one_sharp_signal_unless_a_size_is_given() {
    let data = table(8, 0, 0.05);
    assert_eq!(fit(&data, Options::default()).settings().mtry, 9);
    assert_eq!(fit(&data, Options { min_leaf: Some(1), ..Options::default() }).settings().mtry, 3);
    assert_eq!(fit(&data, Options { mtry: Some(2), ..Options::default() }).settings().mtry, 2);
    assert_eq!(fit(&table(8, 0, 6.0), Options::default()).settings().mtry, 3);
}

#[test]
fn the_choice_does_not_depend_on_the_number_of_trees() {
    let data = table(8, 30, 2.0);
    let with_trees = |trees| {
        let options = Options { trees: Some(trees), ..Options::default() };
        let forest = Forest::fit(data.clone(), &options, &runtime()).unwrap();
        (Settings { trees: 0, ..forest.settings().clone() }, forest.tuning().clone())
    };
    assert_eq!(with_trees(1), with_trees(20));
    assert_eq!(with_trees(1), with_trees(600));
}

#[test]
fn a_pilot_foretells_the_loss_of_the_whole_forest() {
    // With this many rows a pilot has 18 trees, and its own loss is far above the whole forest's.
    let mut random = stream(5);
    let x: Vec<f64> = (0..14_000).map(|_| random.normal()).collect();
    let noisy = |x: &f64| (10.0 * libm::exp(x / 2.0 + random.normal() / 5.0)).round();
    let y: Vec<f64> = x.iter().map(noisy).collect();
    for task in [Task::Regression, Task::Poisson] {
        let columns = vec![Column::numbers("x", x.clone()), Column::numbers("y", y.clone())];
        let data = dataset(columns, &Roles { task: Some(task), ..Roles::target("y") }).unwrap();
        for trial in &fit(&data, Options::default()).tuning().leaf_trials {
            let options = Options { min_leaf: Some(trial.min_leaf), ..Options::default() };
            let whole = Forest::fit(data.clone(), &options, &runtime()).unwrap();
            let loss = |(row, &y): (usize, &f64)| {
                let mean = whole.oob().mean(row).unwrap()[0];
                if task == Task::Poisson {
                    2.0 * (y * libm::log(y / mean) - y + mean)
                } else {
                    (y - mean).powi(2)
                }
            };
            let loss = y.iter().enumerate().map(loss).sum::<f64>() / y.len() as f64;
            assert!((trial.loss / loss - 1.0).abs() < 0.015, "{trial:?} against {loss} for {task}");
        }
    }
}

#[test]
fn the_level_penalty_keeps_a_factor_of_noise_from_the_splits() {
    let data = table(5, 200, 0.5);
    let share = |level_penalty| {
        let forest = fit(
            &data,
            Options { min_leaf: Some(5), level_penalty: Some(level_penalty), ..Options::default() },
        );
        let gains = || (0..100).flat_map(|tree| forest.gains(tree));
        let factor = data.table_order()[6];
        let own: f64 =
            gains().filter(|&(predictor, _)| predictor == factor).map(|(_, gain)| gain).sum();
        own / gains().map(|(_, gain)| gain).sum::<f64>()
    };
    assert!(share(true) < share(false) / 2.0, "{} against {}", share(true), share(false));
    assert!(fit(&data, Options::default()).settings().level_penalty);
    assert!(fit(&table(5, 8, 0.5), Options::default()).tuning().level_penalty_trials.is_empty());
}
