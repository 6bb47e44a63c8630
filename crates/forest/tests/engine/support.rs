//! Random tables of every kind, and short ways to grow forests on them.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use silvics_forest::{
    Column, Dataset, Forest, Key, Options, Purpose, Roles, Runtime, Stream, Table, Task, Tree,
};

pub fn config(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}

pub fn runtime() -> Runtime {
    Runtime::new(Some(2)).unwrap()
}

pub fn stream(seed: u64) -> Stream {
    Key::new(seed, Purpose::Simulation).stream()
}

pub fn labels(name: &str, labels: impl IntoIterator<Item = impl ToString>) -> Column {
    let labels: Vec<String> = labels.into_iter().map(|label| label.to_string()).collect();
    Column::labels(name, labels.iter().map(|label| Some(label.as_str())))
}

pub fn numbers(name: &str, values: impl IntoIterator<Item = impl Into<f64>>) -> Column {
    Column::numbers(name, values.into_iter().map(Into::into).collect())
}

pub fn regression() -> Roles {
    Roles { task: Some(Task::Regression), ..Roles::target("y") }
}

pub fn dataset(columns: Vec<Column>, roles: &Roles) -> silvics_forest::Result<Dataset> {
    Dataset::new(&Table::new(columns)?, roles, &runtime())
}

pub fn fit(columns: Vec<Column>, roles: &Roles, options: &Options) -> Forest {
    Forest::fit(dataset(columns, roles).unwrap(), options, &runtime()).unwrap()
}

/// Every row once, one predictor, and leaves down to one row.
pub fn single_tree() -> Options {
    Options {
        trees: Some(1),
        min_leaf: Some(1),
        no_replace: true,
        sample_fraction: Some(1.0),
        ..Options::default()
    }
}

/// The first tree's prediction for every row.
pub fn fitted(forest: &Forest) -> Vec<f64> {
    let rows: Vec<u32> = (0..forest.data().rows() as u32).collect();
    forest.leaves(0, &rows).iter().map(|&leaf| forest.tree(0).value(leaf)).collect()
}

pub fn outputs(tree: &Tree, leaf: u32, count: usize) -> Vec<f64> {
    let mut values = vec![0.0; count];
    tree.for_each_output(leaf, |output, value| values[output] = value);
    values
}

/// One row's walk, a node at a time.
pub fn descend(tree: &Tree, rank_of: impl Fn(usize) -> u32) -> u32 {
    let mut node = 0;
    while let Some((predictor, left)) = tree.split(node) {
        node = left + usize::from(tree.sends_right(node, rank_of(predictor)));
    }
    node as u32
}

#[derive(Clone, Debug)]
pub struct Case {
    pub seed: u64,
    pub rows: usize,
    pub predictors: usize,
    /// 0 for regression, 1 for counts with exposure, and otherwise that many classes.
    pub classes: usize,
    pub weighted: bool,
    pub level_penalty: bool,
    pub min_leaf: usize,
    pub max_depth: Option<usize>,
}

pub fn cases(rows: std::ops::Range<usize>) -> impl Strategy<Value = Case> {
    let depth = prop::option::weighted(0.2, 1..6usize);
    let predictors = prop_oneof![4 => 1..7usize, 1 => 9..12usize];
    let sizes = (rows, predictors, 0..6usize, prop_oneof![Just(1), 1..9usize]);
    (any::<u64>(), sizes, any::<[bool; 2]>(), depth).prop_map(
        |(seed, sizes, [weighted, level_penalty], max_depth)| {
            let (rows, predictors, classes, min_leaf) = sizes;
            Case {
                seed,
                rows,
                predictors,
                classes,
                weighted,
                level_penalty,
                min_leaf: min_leaf.min(rows),
                max_depth,
            }
        },
    )
}

impl Case {
    /// Smooth and tied numbers and small and large factors, each with or without blanks or a usual value.
    pub fn data(&self) -> Dataset {
        let (mut random, rows) = (stream(self.seed), self.rows);
        let mut signal: Vec<f64> = (0..rows).map(|_| random.normal()).collect();
        let mut columns = Vec::new();
        for index in 0..self.predictors {
            let (name, kind) = (format!("x{index}"), random.below(9));
            let blanks = [0.0, 0.0, 0.1, 0.6][random.below(4)];
            let distinct = [1e9, 1e9, 2.0, 6.0, 20.0, 2.0, 4.0, 45.0, 300.0][kind];
            let zeros = [0.0, 0.0, 0.8][random.below(3)];
            let mut values: Vec<f64> = (0..rows)
                .map(|_| {
                    (random.uniform() * distinct).floor() * f64::from(random.uniform() > zeros)
                })
                .collect();
            for (value, signal) in values.iter_mut().zip(&mut signal) {
                *signal += (7.0 * *value / distinct).sin();
                if random.uniform() < blanks {
                    (*value, *signal) = (f64::NAN, *signal + 1.0);
                }
            }
            let texts: Vec<String> = values.iter().map(f64::to_string).collect();
            let levels = texts.iter().map(|text| Some(text.as_str()).filter(|&text| text != "NaN"));
            columns.push(if kind < 5 {
                Column::numbers(&name, values)
            } else {
                Column::labels(&name, levels)
            });
        }

        let mut roles = regression();
        let mut target: Vec<f64> = match self.classes {
            // A heavy tail far from zero.
            0 => signal.iter().map(|signal| 1e6 + (2.0 * signal).exp()).collect(),
            1 => signal.iter().map(|signal| (signal.exp() * random.uniform()).floor()).collect(),
            classes => {
                signal.iter().map(|signal| signal.floor().rem_euclid(classes as f64)).collect()
            }
        };
        if self.classes > 0 {
            (target[0], target[1], roles.task) = (0.0, 1.0, Some(Task::Classification));
        }
        columns.push(Column::numbers("y", target));
        if self.classes == 1 {
            columns.push(numbers("exposure", (0..rows).map(|_| 0.1 + random.uniform())));
            (roles.task, roles.exposure) = (None, Some("exposure".into()));
        }
        if self.weighted {
            columns.push(numbers("weight", (0..rows).map(|_| random.normal().exp())));
            roles.weight = Some("weight".into());
        }
        dataset(columns, &roles).unwrap()
    }

    pub fn options(&self, trees: usize, mtry: usize) -> Options {
        Options {
            trees: Some(trees),
            mtry: Some(mtry),
            min_leaf: Some(self.min_leaf),
            max_depth: self.max_depth,
            level_penalty: Some(self.level_penalty),
            seed: Some(self.seed),
            ..Options::default()
        }
    }

    pub fn forest(&self, trees: usize, mtry: usize) -> Forest {
        Forest::fit(self.data(), &self.options(trees, mtry), &runtime()).unwrap()
    }
}
