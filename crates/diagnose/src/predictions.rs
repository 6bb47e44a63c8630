//! A prediction for each row of a data set, in the form that losses take.

use silvics_forest::{Oob, Target};

use crate::PriorCorrection;

/// Each row's number, rate or class probabilities.
#[derive(Clone, Debug, PartialEq)]
pub struct Predictions {
    /// How many numbers each row has.
    pub outputs: usize,
    /// The numbers, row after row. They are NaN where a row has no prediction.
    pub values: Vec<f64>,
}

impl Predictions {
    pub(crate) fn from_oob(oob: &Oob, target: &Target, correction: &PriorCorrection) -> Self {
        let outputs = target.outputs();
        let mut values = vec![0.0; target.rows() * outputs];
        for (row, prediction) in values.chunks_exact_mut(outputs).enumerate() {
            oob.write_mean(row, prediction);
            correction.apply(prediction);
        }
        Self { outputs, values }
    }

    #[inline(always)]
    pub(crate) fn row(&self, row: usize) -> &[f64] {
        &self.values[row * self.outputs..][..self.outputs]
    }

    /// Whether `row` has a prediction.
    #[inline(always)]
    pub(crate) fn has(&self, row: usize) -> bool {
        !self.values[row * self.outputs].is_nan()
    }

    /// The probabilities as they would be if classes with these `shares` were equally common.
    pub(crate) fn against_base_rates(&self, shares: &[f64]) -> Self {
        let correction = PriorCorrection::to_equal_shares(shares);
        let mut relative = self.clone();
        relative.values.chunks_exact_mut(self.outputs).for_each(|row| correction.apply(row));
        relative
    }
}
