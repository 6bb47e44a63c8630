//! What a direct measure gives. That is one, such as impurity, that is not a rise in loss.

use crate::Reason;

pub struct DirectValues {
    /// A value for each set of predictors, or why there are none.
    pub values: Result<Vec<f64>, Reason>,
    /// The sum over all predictors, if each value is also shown as a share of it.
    pub total: Option<f64>,
    /// What a reader of the values must know.
    pub notes: Vec<Reason>,
    /// Whether the values come from the forest's trees.
    pub uses_trees: bool,
}

impl DirectValues {
    pub fn of_trees(values: Vec<f64>) -> Self {
        Self { values: Ok(values), total: None, notes: Vec::new(), uses_trees: true }
    }

    /// Gives each set the sum of what its members have in `by_predictor`.
    pub fn summed(by_predictor: &[f64], sets: &[Vec<usize>]) -> Self {
        let sum = |set: &Vec<usize>| set.iter().map(|&member| by_predictor[member]).sum();
        Self::of_trees(sets.iter().map(sum).collect())
    }

    pub fn unavailable(reason: Reason) -> Self {
        Self { values: Err(reason), total: None, notes: Vec::new(), uses_trees: false }
    }
}
