//! A forest without its training data: what is saved, and what predicts new rows.

mod batch;
mod file;
mod inputs;
mod steps;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use self::batch::Batch;
use self::inputs::Source;
use crate::dataset::outputs_for;
use crate::walk::Walker;
use crate::{Forest, Predictor, Result, Runtime, Scale, Stage, Table, Task, Tree};

/// Rows are predicted in batches of about this many cells, which stay in cache while each tree visits them.
const BATCH_CELLS: usize = 1 << 16;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum InputKind {
    Numbers,
    Dates,
    Levels(Vec<String>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Input {
    pub name: String,
    pub kind: InputKind,
}

impl Input {
    pub(crate) fn of(predictor: &Predictor) -> Self {
        let kind = match &predictor.scale {
            Scale::Numbers(_) => InputKind::Numbers,
            Scale::Dates(_) => InputKind::Dates,
            Scale::Levels(levels) => InputKind::Levels(levels.clone()),
        };
        Self { name: predictor.name.clone(), kind }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    pub inputs: Vec<Input>,
    pub target: String,
    pub task: Task,
    pub classes: Vec<String>,
    /// The training rows of each class.
    pub class_sizes: Vec<usize>,
    /// Whether the classes were drawn equally.
    pub balanced: bool,
    pub exposure: Option<String>,
    trees: Vec<Arc<Tree>>,
}

/// The mean of each row's leaves.
pub struct Means {
    /// Row after row, [`Model::outputs`] each.
    pub values: Vec<f64>,
    /// For each input, the rows with a level that the forest never saw.
    pub unseen: Vec<usize>,
}

impl From<&Forest> for Model {
    fn from(forest: &Forest) -> Self {
        let (data, target) = (forest.data(), forest.data().target());
        Self {
            inputs: data.predictors().iter().map(|predictor| Input::of(predictor)).collect(),
            target: target.name.clone(),
            task: target.task,
            classes: target.classes.clone(),
            class_sizes: target.class_sizes(),
            balanced: forest.settings().balance,
            exposure: data.roles().exposure.clone(),
            trees: forest.shared_trees(),
        }
    }
}

impl Model {
    /// As [`crate::Target::outputs`].
    pub fn outputs(&self) -> usize {
        outputs_for(self.classes.len())
    }

    pub fn tree_count(&self) -> usize {
        self.trees.len()
    }

    pub(crate) fn tree(&self, index: usize) -> &Tree {
        &self.trees[index]
    }

    /// Columns and levels are matched by name. An unseen level follows the larger child of each split.
    pub fn means(&self, table: &Table, runtime: &Runtime) -> Result<Means> {
        let (names, mut unseen) = (table.names(), Vec::new());
        let mut sources = Vec::new();
        for input in &self.inputs {
            let (source, strangers) =
                Source::new(input, &table.columns()[names.find(&input.name)?])?;
            sources.push(source);
            unseen.push(strangers);
        }
        let (rows, width, outputs) = (table.rows(), sources.len(), self.outputs());
        // A large tree is read once for each batch, so it asks for more rows in each.
        let nodes = self.trees.first().map_or(0, |tree| tree.node_count());
        let batch = (BATCH_CELLS / width)
            .max(nodes.min(16 * BATCH_CELLS / width))
            .min(rows.div_ceil(runtime.threads()))
            .max(1);

        let predict = |(batch_of, walker): &mut (Batch, Walker), index: usize| {
            batch_of.fill(&sources, index * batch..rows.min((index + 1) * batch));
            batch_of.sums(&self.trees, outputs, walker)
        };
        let (mut values, trees) = (Vec::with_capacity(rows * outputs), self.trees.len() as f64);
        let gather = |sums: Vec<f64>| values.extend(sums.iter().map(|sum| sum / trees));
        let scratch = || (Batch::default(), Walker::new(runtime.level()));
        runtime.fold(Stage::Predicting, rows.div_ceil(batch), scratch, predict, gather)?;
        Ok(Means { values, unseen })
    }
}
