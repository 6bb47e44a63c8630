//! Short ways to simulate a table and measure its forest.

use silvics_diagnose::{
    Evaluation, Group, Importance, ImportanceOptions, Loss, Measure, Metric, Predictions,
    PriorCorrection, Results, importance,
};
use silvics_forest::{
    Column, Dataset, Forest, Key, Options, Purpose, Roles, Runtime, Stream, Table, Target, Task,
};

pub fn runtime() -> Runtime {
    Runtime::new(Some(2)).unwrap()
}

pub fn stream(seed: u64) -> Stream {
    Key::new(seed, Purpose::Simulation).stream()
}

pub fn normals(random: &mut Stream, rows: usize, columns: usize) -> Vec<Vec<f64>> {
    (0..columns).map(|_| (0..rows).map(|_| random.normal()).collect()).collect()
}

/// Columns `x1`, `x2` and so on, then `y`.
pub fn table(x: &[Vec<f64>], y: impl FnMut(usize) -> f64) -> Vec<Column> {
    let columns = x
        .iter()
        .zip(1..)
        .map(|(values, number)| Column::numbers(&format!("x{number}"), values.clone()));
    columns.chain([Column::numbers("y", (0..x[0].len()).map(y).collect())]).collect()
}

pub fn options(trees: usize, mtry: usize, min_leaf: usize) -> Options {
    Options { trees: Some(trees), mtry: Some(mtry), min_leaf: Some(min_leaf), ..Options::default() }
}

pub fn fit_with(columns: Vec<Column>, roles: &Roles, options: &Options) -> Forest {
    let runtime = runtime();
    Forest::fit(
        Dataset::new(&Table::new(columns).unwrap(), roles, &runtime).unwrap(),
        options,
        &runtime,
    )
    .unwrap()
}

pub fn fit(columns: Vec<Column>, options: &Options) -> Forest {
    fit_with(columns, &Roles::target("y"), options)
}

pub fn measuring(measures: &[Measure]) -> ImportanceOptions {
    ImportanceOptions { measure: measures.to_vec(), ..ImportanceOptions::default() }
}

pub fn group(predictors: &[&str]) -> Group {
    Group {
        name: predictors.join("+"),
        predictors: predictors.iter().map(|&name| name.into()).collect(),
    }
}

pub fn measure(forest: &Forest, options: &ImportanceOptions) -> Vec<Importance> {
    importance(forest, options, &runtime()).unwrap()
}

pub fn values(entry: &Importance) -> Vec<f64> {
    entry.values.iter().map(|value| value.value.unwrap()).collect()
}

pub fn values_of(forest: &Forest, one: Measure) -> Vec<f64> {
    values(&measure(forest, &measuring(&[one]))[0])
}

pub fn performance(forest: &Forest, loss: Loss) -> Metric {
    Results::fit(forest, &runtime()).unwrap().performance[&loss].clone()
}

/// With `classes` classes, of which the last is the event; or numbers, if that is 0.
pub fn target(values: Vec<f64>, classes: usize) -> Target {
    Target {
        name: "y".into(),
        task: task(if classes == 0 { "regression" } else { "classification" }),
        classes: (0..classes).map(|class| class.to_string()).collect(),
        positive: classes.saturating_sub(1),
        values,
        weights: None,
        exposure: None,
    }
}

pub fn task(name: &str) -> Task {
    name.parse().unwrap()
}

pub fn evaluation<'a>(target: &'a Target, predictions: &[f64]) -> Evaluation<'a> {
    let predictions = Predictions { outputs: target.outputs(), values: predictions.to_vec() };
    Evaluation::new(target, PriorCorrection::none(&target.class_sizes()), predictions)
}

pub fn metric(loss: Loss, target: &Target, predictions: &[f64]) -> Metric {
    Metric::new(loss, &evaluation(target, predictions))
}

#[track_caller]
pub fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!(
        (found - expected).abs() <= tolerance,
        "{found} is not within {tolerance} of {expected}"
    );
}
