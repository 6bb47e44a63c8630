//! Random tables of every kind, and short ways to grow forests on them.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use silvics_forest::{
    Bag, Column, Dataset, Forest, Key, Options, Predictor, Purpose, Roles, Runtime, Scale, Stream,
    Table, Target, Task, Tree, Values,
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

pub fn poisson() -> Roles {
    Roles { task: Some(Task::Poisson), ..Roles::target("y") }
}

pub fn dataset(columns: Vec<Column>, roles: &Roles) -> silvics_forest::Result<Dataset> {
    Dataset::new(&Table::new(columns)?, roles, &runtime())
}

pub fn fit(columns: Vec<Column>, roles: &Roles, options: &Options) -> Forest {
    Forest::fit(dataset(columns, roles).unwrap(), options, &runtime()).unwrap()
}

/// Asks for one tree that sees every row once, with leaves down to one row.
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

/// Takes one row to its leaf, a node at a time.
pub fn descend(tree: &Tree, rank_of: impl Fn(usize) -> u32) -> u32 {
    let mut node = 0;
    while let Some((predictor, left)) = tree.split(node) {
        node = left + usize::from(tree.sends_right(node, rank_of(predictor)));
    }
    node as u32
}

/// Averages what these `trees` predict for `row`, by taking it down each a node at a time.
pub fn predict_by_rank(forest: &Forest, trees: &[usize], row: usize) -> Vec<f64> {
    let data = forest.data();
    let mut sums = vec![0.0; data.target().outputs()];
    for tree in trees.iter().map(|&index| forest.tree(index)) {
        let leaf = descend(tree, |predictor| data.predictors()[predictor].rank(row));
        tree.for_each_output(leaf, |output, value| sums[output] += value);
    }
    sums.iter().map(|sum| sum / trees.len() as f64).collect()
}

pub fn bag(forest: &Forest, tree: usize) -> Bag {
    let mut bag = Bag::default();
    forest.draw_bag(tree, &mut bag);
    bag
}

/// Turns the predictors back into a table, in reverse order.
pub fn table_of(data: &Dataset) -> Table {
    let column = |predictor: &Predictor| {
        let ranks = predictor.ranks();
        let values = match &predictor.scale {
            Scale::Levels(levels) => Values::Levels { levels: levels.clone(), codes: ranks },
            Scale::Numbers(values) | Scale::Dates(values) => {
                let value =
                    |rank: &u32| rank.checked_sub(1).map_or(f64::NAN, |at| values[at as usize]);
                Values::Numbers(ranks.iter().map(value).collect())
            }
        };
        Column { name: predictor.name.clone(), values }
    };
    Table::new(data.predictors().iter().rev().map(|predictor| column(predictor)).collect()).unwrap()
}

/// What a random table has as its target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Number,
    /// A count with an exposure.
    Count,
    Classes(usize),
}

/// There is one of these for each way in which the engine scores a cut.
pub const OUTCOMES: [Outcome; 4] =
    [Outcome::Number, Outcome::Count, Outcome::Classes(2), Outcome::Classes(3)];

impl Outcome {
    pub fn of(target: &Target) -> Self {
        match target.task {
            Task::Regression => Self::Number,
            Task::Poisson => Self::Count,
            Task::Classification => Self::Classes(target.classes.len()),
        }
    }

    fn roles(self) -> Roles {
        match self {
            Self::Number => regression(),
            Self::Count => Roles { exposure: Some("exposure".into()), ..poisson() },
            Self::Classes(_) => Roles { task: Some(Task::Classification), ..Roles::target("y") },
        }
    }

    /// Makes a row's target from the sum of its predictors' effects.
    fn value(self, signal: f64, random: &mut Stream) -> f64 {
        match self {
            // The number has a heavy tail, and lies far from zero.
            Self::Number => 1e6 + libm::exp(2.0 * signal),
            Self::Count => (libm::exp(signal) * random.uniform()).floor(),
            Self::Classes(count) => signal.floor().rem_euclid(count as f64),
        }
    }
}

/// What a random table has as its predictors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Columns {
    /// Smooth and tied numbers and small and large factors, each with or without blanks or a usual
    /// value.
    Mixed,
    /// Numbers without blanks.
    PlainNumbers,
    /// The predictors at [`VARYING`] are mixed, and all the others are constant.
    MostlyConstant,
}

/// These places lie on each side of 22, 64 and 128. Some also share a bit of a 32-bit or 64-bit
/// word with each other, and all share one with a constant predictor.
const VARYING: [usize; 12] = [5, 21, 22, 37, 63, 64, 69, 80, 127, 128, 133, 190];

/// A random table, and the settings of a forest on it.
#[derive(Clone, Debug)]
pub struct Case {
    pub seed: u64,
    pub rows: usize,
    pub predictors: usize,
    pub columns: Columns,
    pub outcome: Outcome,
    pub weighted: bool,
    pub level_penalty: bool,
    pub min_leaf: usize,
    pub max_depth: Option<usize>,
}

prop_compose! {
    pub fn cases(rows: std::ops::Range<usize>)(
        seed in any::<u64>(),
        rows in rows,
        predictors in prop_oneof![4 => 1..7usize, 1 => 9..12usize],
        outcome in prop_oneof![
            1 => Just(Outcome::Number),
            1 => Just(Outcome::Count),
            4 => (2..6usize).prop_map(Outcome::Classes),
        ],
        weighted in any::<bool>(),
        level_penalty in any::<bool>(),
        min_leaf in prop_oneof![Just(1), 1..9usize],
        max_depth in prop::option::weighted(0.2, 1..6usize),
    ) -> Case {
        let columns = Columns::Mixed;
        let min_leaf = min_leaf.min(rows);
        Case { seed, rows, predictors, columns, outcome, weighted, level_penalty, min_leaf, max_depth }
    }
}

impl Case {
    /// Mixed predictors of a number, without weights or any limit on the trees.
    pub fn new(rows: usize, predictors: usize) -> Self {
        Self {
            seed: 1,
            rows,
            predictors,
            columns: Columns::Mixed,
            outcome: Outcome::Number,
            weighted: false,
            level_penalty: false,
            min_leaf: 1,
            max_depth: None,
        }
    }

    pub fn data(&self) -> Dataset {
        let mut random = stream(self.seed);
        let mut signal: Vec<f64> = (0..self.rows).map(|_| random.normal()).collect();
        let columns = (0..self.predictors)
            .map(|index| self.predictor(index, &mut signal, &mut random))
            .collect();
        let mut target: Vec<f64> =
            signal.iter().map(|&signal| self.outcome.value(signal, &mut random)).collect();
        if self.outcome != Outcome::Number {
            // Even the smallest table must have two classes, or a count above zero.
            target[..2].copy_from_slice(&[0.0, 1.0]);
        }
        self.dataset_of(columns, target, &mut random)
    }

    /// Draws the predictor at `index`, and adds its effect to each row's `signal`.
    fn predictor(&self, index: usize, signal: &mut [f64], random: &mut Stream) -> Column {
        const DISTINCT_NUMBERS: [f64; 5] = [1e9, 1e9, 2.0, 6.0, 20.0];
        const DISTINCT_LEVELS: [f64; 4] = [2.0, 4.0, 45.0, 300.0];
        /// Past this many predictors the effects stop, so that the target stays of a workable size.
        const MOST_EFFECTS: usize = 12;

        let name = format!("x{index}");
        if self.columns == Columns::MostlyConstant && !VARYING.contains(&index) {
            return Column::numbers(&name, vec![1.0; self.rows]);
        }
        let plain = self.columns == Columns::PlainNumbers;
        let is_factor = !plain && random.below(9) < DISTINCT_LEVELS.len();
        let mut one_of = |choices: &[f64]| choices[random.below(choices.len())];
        let distinct = one_of(if is_factor { &DISTINCT_LEVELS } else { &DISTINCT_NUMBERS });
        let blank_share = if plain { 0.0 } else { one_of(&[0.0, 0.0, 0.1, 0.6]) };
        let zero_share = one_of(&[0.0, 0.0, 0.8]);
        let has_effect = index < MOST_EFFECTS || VARYING.contains(&index);

        let mut values = Vec::new();
        for signal in signal {
            let value =
                (random.uniform() * distinct).floor() * f64::from(random.uniform() > zero_share);
            let is_blank = random.uniform() < blank_share;
            if has_effect {
                *signal += libm::sin(7.0 * value / distinct) + f64::from(is_blank);
            }
            values.push(if is_blank { f64::NAN } else { value });
        }
        if !is_factor {
            return Column::numbers(&name, values);
        }
        let texts: Vec<String> = values.iter().map(f64::to_string).collect();
        Column::labels(
            &name,
            texts.iter().map(|text| Some(text.as_str()).filter(|&text| text != "NaN")),
        )
    }

    /// Makes a data set of these predictors and this target, with any exposure and weights drawn at
    /// random.
    pub fn dataset_of(
        &self,
        mut columns: Vec<Column>,
        target: Vec<f64>,
        random: &mut Stream,
    ) -> Dataset {
        let mut roles = self.outcome.roles();
        columns.push(Column::numbers("y", target));
        if let Some(name) = &roles.exposure {
            columns.push(numbers(name, (0..self.rows).map(|_| 0.1 + random.uniform())));
        }
        if self.weighted {
            columns.push(numbers("weight", (0..self.rows).map(|_| libm::exp(random.normal()))));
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
