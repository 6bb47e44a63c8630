//! What the defaults choose, on tables whose best settings are known.

use silvics_forest::{Column, Dataset, Forest, Options};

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
    assert_eq!(fit(&table(8, 0, 3.0), Options::default()).settings().mtry, 3);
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
