//! The same results from any threads, vector instructions or order of columns, and from a stored
//! forest.

use fearless_simd::{Level, Simd};
use silvics_diagnose::{ImportanceOptions, Measure, Results};
use silvics_forest::{Column, Dataset, Forest, Model, Roles, Runtime, Table};
use strum::VariantArray;

use crate::support::{group, measuring, normals, options, runtime, stream, table, task};

/// The portable level, and each that this processor has above it.
fn levels() -> Vec<Level> {
    let mut levels = vec![Level::baseline(), Level::new()];
    #[cfg(target_arch = "x86_64")]
    {
        levels.extend(Level::new().as_sse4_2().map(Simd::level));
        levels.extend(Level::new().as_avx2().map(Simd::level));
    }
    levels
}

/// Numbers with blanks and two factors, over more than one block of rows. The target is 0, 1 or 2.
fn columns() -> Vec<Column> {
    const ROWS: usize = 1100;
    let mut random = stream(1);
    let mut x = normals(&mut random, ROWS, 4);
    let signal = |row: usize| x[0][row] + x[1][row] + (row % 5) as f64 / 2.0;
    let y: Vec<f64> =
        (0..ROWS).map(|row| (signal(row) + random.normal()).round().clamp(0.0, 2.0)).collect();
    x[1].iter_mut().step_by(7).for_each(|value| *value = f64::NAN);
    let mut columns = table(&x, |row| y[row]);
    for (name, levels) in [("few", 5), ("many", 60)] {
        let labels: Vec<String> = (0..ROWS).map(|row| (row % levels).to_string()).collect();
        columns.push(Column::labels(name, labels.iter().map(|label| Some(label.as_str()))));
    }
    columns.push(Column::numbers("weight", (0..ROWS).map(|_| 0.5 + random.uniform()).collect()));
    columns
}

fn fit(columns: Vec<Column>, task_name: &str, runtime: &Runtime) -> Forest {
    let roles =
        Roles { task: Some(task(task_name)), weight: Some("weight".into()), ..Roles::target("y") };
    let data = Dataset::new(&Table::new(columns).unwrap(), &roles, runtime).unwrap();
    Forest::fit(data, &options(24, 2, 3), runtime).unwrap()
}

fn diagnose(forest: &Forest, runtime: &Runtime) -> Results {
    let options =
        ImportanceOptions { group: vec![group(&["x1", "few"])], ..measuring(Measure::VARIANTS) };
    Results::diagnose(forest, &options, runtime).unwrap()
}

const TASKS: [&str; 3] = ["classification", "regression", "poisson"];

#[test]
fn threads_and_vector_instructions_change_no_bit_of_any_measure() {
    for task in TASKS {
        let run = |runtime: Runtime| diagnose(&fit(columns(), task, &runtime), &runtime);
        let first = run(Runtime::new(Some(1)).unwrap());
        for (level, threads) in levels().into_iter().zip([2, 7, 3, 2]) {
            let other = run(Runtime::new(Some(threads)).unwrap().with_level(level));
            assert!(first == other, "{task} differs at {level:?}");
        }
    }
}

#[test]
fn the_order_of_the_columns_changes_only_the_order_of_the_lists() {
    for task in TASKS {
        let runtime = runtime();
        let [forward, backward] = [columns(), columns().into_iter().rev().collect()]
            .map(|columns| fit(columns, task, &runtime));
        let mut turned_back = diagnose(&backward, &runtime);
        assert_eq!(turned_back.data.predictors[0].name, "many");
        turned_back.data.predictors.reverse();
        turned_back.importance.iter_mut().for_each(|entry| entry.values[..6].reverse());
        assert!(turned_back == diagnose(&forward, &runtime), "{task} differs");

        let table = Table::new(columns()).unwrap();
        let [first, second] = [forward, backward].map(|forest| {
            let model = Model::from_bytes(&Model::from(&forest).to_bytes()).unwrap();
            model.means(&table, &runtime).unwrap().values
        });
        assert_eq!(first, second);
    }
}

#[test]
fn the_letter_case_of_a_name_changes_no_draw() {
    let mut renamed = columns();
    renamed[2].name = renamed[2].name.to_uppercase();
    let [first, second] =
        [columns(), renamed].map(|columns| fit(columns, "regression", &runtime()));
    assert_eq!(first.oob(), second.oob());
}

#[test]
fn a_stored_forest_gets_the_same_diagnosis() {
    for task in TASKS {
        let runtime = runtime();
        let forest = fit(columns(), task, &runtime);
        let model = Model::from_bytes(&Model::from(&forest).to_bytes()).unwrap();
        let record = forest.record();
        let restored = Forest::restore(
            forest.data().clone(),
            &model,
            &Default::default(),
            Some(&record),
            &runtime,
        );
        assert!(
            diagnose(&restored.unwrap(), &runtime) == diagnose(&forest, &runtime),
            "{task} differs"
        );
    }
}
