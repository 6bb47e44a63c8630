//! Predictions as a user takes them away.

use silvics_forest::{Forest, Model, Result, Runtime, Table, Task, amounts, probability};

use crate::{Evaluation, PriorCorrection, response};

/// A prediction for every row of a table. The numbers are NaN where a row has none.
#[derive(Clone, Debug, PartialEq)]
pub struct RowPredictions {
    /// The labels of the classes, if the target has any.
    pub classes: Vec<String>,
    /// Each row's number, expected count, or index of a class.
    pub predictions: Vec<f64>,
    /// Each class's probability, row after row.
    pub probabilities: Vec<f64>,
    /// The number of trees behind each OOB prediction. It is empty for new rows.
    pub trees: Vec<u32>,
}

impl RowPredictions {
    /// Predicts each row of the table that is scored by the trees that did not see it.
    pub fn out_of_bag(forest: &Forest) -> Self {
        let data = forest.data();
        let target = data.target();
        let evaluation = Evaluation::of(forest);
        let mut all = Self::blank(&target.classes, data.table_rows());
        all.trees = vec![0; data.table_rows()];
        for row in evaluation.scored_rows() {
            let source = data.source_rows()[row] as usize;
            let prediction = evaluation.predictions.row(row);
            all.trees[source] = forest.oob().votes(row);
            all.set(source, prediction, target.exposure(row), target.task, &evaluation.correction);
        }
        all
    }

    /// Predicts the rows of a new table. With them comes, for each of the model's inputs, the
    /// number of rows that have a level which the forest never saw.
    pub fn new(model: &Model, table: &Table, runtime: &Runtime) -> Result<(Self, Vec<usize>)> {
        let rows = || (0..table.rows() as u32).collect::<Vec<_>>();
        let exposure =
            model.exposure.as_ref().map(|name| amounts(table, name, &rows())).transpose()?;
        let mut means = model.means(table, runtime)?;
        let correction = &model.correction;
        let mut all = Self::blank(&model.classes, table.rows());
        for (row, prediction) in means.values.chunks_exact_mut(model.outputs()).enumerate() {
            correction.apply(prediction);
            let exposure = exposure.map_or(1.0, |exposure| exposure[row]);
            all.set(row, prediction, exposure, model.task, correction);
        }
        Ok((all, means.unseen))
    }

    fn blank(classes: &[String], rows: usize) -> Self {
        Self {
            classes: classes.to_vec(),
            predictions: vec![f64::NAN; rows],
            probabilities: vec![f64::NAN; rows * classes.len()],
            trees: Vec::new(),
        }
    }

    fn set(
        &mut self,
        row: usize,
        prediction: &[f64],
        exposure: f64,
        task: Task,
        correction: &PriorCorrection,
    ) {
        self.predictions[row] = response::of(task).answer(prediction, exposure, correction);
        let classes = self.classes.len();
        for class in 0..classes {
            self.probabilities[row * classes + class] = probability(prediction, class);
        }
    }
}
