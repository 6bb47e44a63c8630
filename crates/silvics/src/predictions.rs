//! What a forest or a model predicts for the rows of a table.

use silvics_diagnose::RowPredictions;

/// A prediction for each row of a table, in the table's order.
#[derive(Clone, Debug, PartialEq)]
pub struct Predictions {
    pub(crate) rows: RowPredictions,
    pub(crate) warnings: Vec<String>,
}

impl Predictions {
    /// Returns, for each row, a number, an expected count, or the index of the most probable of the
    /// [`classes`](Self::classes). A row without a prediction has NaN.
    pub fn values(&self) -> &[f64] {
        &self.rows.predictions
    }

    /// Returns the labels of the classes. Predictions of numbers have none.
    pub fn classes(&self) -> &[String] {
        &self.rows.classes
    }

    /// Returns the most probable class of each row. It is `None` for a row without a prediction,
    /// and for every row if the target has no classes.
    pub fn labels(&self) -> impl Iterator<Item = Option<&str>> {
        self.values().iter().map(|&class| {
            let label = self.classes().get(class as usize).filter(|_| !class.is_nan());
            label.map(String::as_str)
        })
    }

    /// Returns the probability of each of the [`classes`](Self::classes), row after row.
    pub fn probabilities(&self) -> &[f64] {
        &self.rows.probabilities
    }

    /// Returns a sentence for each thing in the table that the user should look at, such as a level
    /// that the forest never saw.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Gives up the [`values`](Self::values) and the [`probabilities`](Self::probabilities),
    /// without copying them.
    pub fn into_vectors(self) -> (Vec<f64>, Vec<f64>) {
        (self.rows.predictions, self.rows.probabilities)
    }
}
