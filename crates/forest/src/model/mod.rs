//! A forest without its training data: what is saved, and what predicts new rows.

mod batch;
mod file;
mod inputs;
mod steps;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use self::batch::Batch;
pub(crate) use self::inputs::Source;
use crate::dataset::outputs_for;
use crate::spellings::Spellings;
use crate::walk::Walker;
use crate::{
    Dataset, Forest, Predictor, PriorCorrection, Result, Runtime, Scale, Stage, Table, Task, Tree,
};

/// Rows are predicted in batches of about this many cells, which stay in cache while each tree
/// visits them.
const BATCH_CELLS: usize = 1 << 16;
/// A batch never has more cells than this, however large the trees are.
const MAX_BATCH_CELLS: usize = 16 * BATCH_CELLS;

/// What an input held when the forest was grown.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum InputKind {
    Numbers,
    Dates,
    Levels(Vec<String>),
}

/// A column that a model needs in order to predict.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Input {
    pub name: String,
    pub kind: InputKind,
}

impl Input {
    /// Describes the predictors of `data`, in the order of the table.
    pub fn all(data: &Dataset) -> Vec<Self> {
        data.table_order().iter().map(|&index| Self::of(&data.predictors()[index])).collect()
    }

    pub(crate) fn of(predictor: &Predictor) -> Self {
        let kind = match &predictor.scale {
            Scale::Numbers(_) => InputKind::Numbers,
            Scale::Dates(_) => InputKind::Dates,
            Scale::Levels(levels) => InputKind::Levels(levels.clone()),
        };
        Self { name: predictor.name.clone(), kind }
    }
}

/// A forest's trees, with what is needed to match new rows to them.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    /// The columns that it needs, in the order of the training table.
    pub inputs: Vec<Input>,
    pub target: String,
    pub task: Task,
    pub classes: Vec<String>,
    /// How many training rows each class had.
    pub class_sizes: Vec<usize>,
    pub correction: PriorCorrection,
    /// Whether a level is matched whatever its letter case, accents and spacing.
    merges_spellings: bool,
    /// The name of the column of exposures, if there was one.
    pub exposure: Option<String>,
    trees: Vec<Arc<Tree>>,
    /// The input for each predictor that the trees test. A forest's trees number them by name.
    pub(crate) input_of: Vec<usize>,
}

/// The mean of the leaves that each row reaches.
pub struct Means {
    /// The means, row after row, with [`Model::outputs`] numbers for each row.
    pub values: Vec<f64>,
    /// For each input, how many rows have a level that the forest never saw.
    pub unseen: Vec<usize>,
}

impl From<&Forest> for Model {
    fn from(forest: &Forest) -> Self {
        let data = forest.data();
        let target = data.target();
        let mut input_of = vec![0; data.predictors().len()];
        data.table_order().iter().enumerate().for_each(|(input, &index)| input_of[index] = input);
        Self {
            inputs: Input::all(data),
            input_of,
            target: target.name.clone(),
            task: target.task,
            classes: target.classes.clone(),
            class_sizes: target.class_sizes(),
            correction: forest.correction().clone(),
            merges_spellings: data.roles().merge_spellings == Some(true),
            exposure: data.roles().exposure.clone(),
            trees: forest.shared_trees(),
        }
    }
}

impl Model {
    /// How many numbers a prediction has. Two classes need one, the share of the second.
    pub fn outputs(&self) -> usize {
        outputs_for(self.classes.len())
    }

    pub fn tree_count(&self) -> usize {
        self.trees.len()
    }

    pub(crate) fn tree(&self, index: usize) -> &Tree {
        &self.trees[index]
    }

    /// Predicts each row of `table`. Columns and levels are matched by name. An unseen level
    /// follows the larger child of each split.
    pub fn means(&self, table: &Table, runtime: &Runtime) -> Result<Means> {
        let sources = self.sources(table)?;
        let by_predictor: Vec<&Source<'_>> =
            self.input_of.iter().map(|&input| &sources[input]).collect();
        let rows = table.rows();
        let batch_rows = self.batch_rows(rows, runtime);
        let scratch = || (Batch::default(), Walker::new(runtime.level()));
        let predict = |(batch, walker): &mut (Batch, Walker), index: usize| {
            batch.fill(&by_predictor, index * batch_rows..rows.min((index + 1) * batch_rows));
            batch.sums(&self.trees, self.outputs(), walker)
        };
        let trees = self.trees.len() as f64;
        let mut values = Vec::with_capacity(rows * self.outputs());
        let average = |sums: Vec<f64>| values.extend(sums.iter().map(|sum| sum / trees));
        runtime.fold(Stage::Predicting, rows.div_ceil(batch_rows), scratch, predict, average)?;
        Ok(Means { values, unseen: sources.iter().map(Source::unseen_rows).collect() })
    }

    /// Finds each input's column in `table`.
    fn sources<'a>(&self, table: &'a Table) -> Result<Vec<Source<'a>>> {
        let names = table.names();
        let spellings = Spellings::merged_if(self.merges_spellings);
        let source = |input: &Input| {
            Source::new(input, &table.columns()[names.find(&input.name)?], spellings)
        };
        self.inputs.iter().map(source).collect()
    }

    /// Chooses how many of `rows` rows are predicted together. Every tree is read once for each
    /// batch, so large trees ask for large batches, as long as each thread still gets one.
    fn batch_rows(&self, rows: usize, runtime: &Runtime) -> usize {
        let width = self.inputs.len();
        let nodes = self.trees.first().map_or(0, |tree| tree.node_count());
        (BATCH_CELLS / width)
            .max(nodes.min(MAX_BATCH_CELLS / width))
            .min(rows.div_ceil(runtime.threads()))
            .max(1)
    }
}
