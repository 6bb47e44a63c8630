//! How much the two rows of some pairs differ in a column, beside how much any two rows do.

use silvics_forest::Predictor;

use super::row_midranks;
use crate::Figure;
use crate::estimate::mean_and_sd;

/// One column, prepared for comparing rows.
pub struct Contrast {
    /// Each row's midrank, or for a factor its rank. A blank has the middle rank, or a level of its
    /// own.
    values: Vec<f64>,
    is_categorical: bool,
    /// The mean difference between two rows that are taken at random.
    of_any_pair: f64,
}

impl Contrast {
    pub fn new(column: &Predictor) -> Self {
        let is_categorical = column.is_categorical();
        if is_categorical {
            let values: Vec<f64> = column.ranks().into_iter().map(f64::from).collect();
            let share = |&rows: &u32| (f64::from(rows) / values.len() as f64).powi(2);
            let of_any_pair = 1.0 - column.frequencies().iter().map(share).sum::<f64>();
            return Self { values, is_categorical, of_any_pair };
        }
        let filled = |midrank: f64| if midrank.is_nan() { 0.5 } else { midrank };
        let values: Vec<f64> = row_midranks(column).into_iter().map(filled).collect();
        Self { of_any_pair: 2.0 * mean_and_sd(&values).1.powi(2), values, is_categorical }
    }

    /// How much two rows differ. It is 1 on average for unrelated rows, and 0 for equal ones.
    pub fn between(&self, first: usize, second: usize) -> f64 {
        let difference = self.values[first] - self.values[second];
        let size =
            if self.is_categorical { f64::from(difference != 0.0) } else { difference.powi(2) };
        size / self.of_any_pair
    }

    /// The mean of that over `pairs`, with its standard error. One minus it is their correlation.
    pub fn within(&self, pairs: impl Iterator<Item = [usize; 2]>) -> Figure {
        let differences: Vec<f64> =
            pairs.map(|[first, second]| self.between(first, second)).collect();
        Figure::mean_of(&differences)
    }
}
