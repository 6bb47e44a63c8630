//! What differs between the tasks while a forest is grown, with a file for each task.

// The library shows types of this module to its users.
#![deny(missing_docs)]

mod classification;
mod event;
mod poisson;
mod regression;

use serde::{Deserialize, Serialize};

pub use self::poisson::{poisson_deviance, shrunk_rate};
use crate::dataset::TargetColumn;
use crate::{Like, Result, Target};

/// The kind of thing that a forest predicts.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
    strum::VariantNames,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Task {
    /// The probability of each class.
    Classification,
    /// The mean of a number.
    Regression,
    /// The rate of a count, for each unit of exposure.
    Poisson,
}

impl Task {
    /// The table of tasks.
    pub(crate) fn response(self) -> &'static dyn Response {
        match self {
            Task::Classification => &classification::Classification,
            Task::Regression => &regression::Regression,
            Task::Poisson => &poisson::Poisson,
        }
    }

    /// The task of a target for which the user named none.
    pub(crate) fn inferred(target: &TargetColumn<'_>) -> Self {
        if target.roles.exposure.is_some() {
            Task::Poisson
        } else if target.looks_like_classes() {
            Task::Classification
        } else {
            Task::Regression
        }
    }

    /// Whether the target is one of several labels.
    pub fn has_classes(self) -> bool {
        self.response().has_classes()
    }

    /// The impurity that this task's splits lower.
    #[doc(hidden)]
    pub fn criterion(self) -> Criterion {
        self.response().criterion()
    }

    /// The textbook number of predictors to draw at each node.
    pub fn default_mtry(self, predictors: usize) -> usize {
        self.response().defaults(None, predictors).mtry
    }
}

/// All that the engine asks of a task. No method has a default, so a new task must answer each.
pub(crate) trait Response: Sync {
    /// The number that stands for the task in a model file. It never changes, and no two tasks may
    /// share one.
    fn file_code(&self) -> u8;

    fn has_classes(&self) -> bool;

    fn takes_exposure(&self) -> bool;

    /// Fills in the target's values from its column, and refuses those that the task cannot have.
    /// The target of a test table already has its classes.
    fn read(&self, column: &TargetColumn<'_>, target: &mut Target) -> Result<()>;

    fn criterion(&self) -> Criterion;

    fn leaf(&self) -> LeafRule;

    /// The defaults of silvics, or those of the package that it is asked to be `like`.
    fn defaults(&self, like: Option<Like>, predictors: usize) -> TreeDefaults;
}

/// The impurity that splits are chosen to lower.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Criterion {
    /// The variance of a number.
    SquaredError,
    /// The Poisson deviance of a rate.
    PoissonDeviance,
    /// The Gini impurity of classes.
    Gini,
}

impl Criterion {
    /// What a row loses by one number that is expected of it.
    pub(crate) fn loss(self, observed: f64, expected: f64) -> f64 {
        match self {
            Self::SquaredError | Self::Gini => (observed - expected).powi(2),
            Self::PoissonDeviance => poisson_deviance(observed, expected),
        }
    }
}

/// What a leaf predicts from its in-bag rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LeafRule {
    Mean,
    /// The rate, shrunk a little towards that of the parent so that it is never zero.
    ShrunkRate,
    /// The share of each class. Of two classes only the second's is kept.
    ClassShares,
}

/// The settings whose defaults depend on the task.
pub(crate) struct TreeDefaults {
    pub mtry: usize,
    pub min_split: usize,
}

#[cfg(test)]
mod tests {
    use strum::VariantArray;

    use super::*;

    #[test]
    fn no_two_tasks_share_a_code_in_the_model_file() {
        let codes = Task::VARIANTS.iter().map(|task| task.response().file_code());
        assert_eq!(codes.collect::<std::collections::HashSet<_>>().len(), Task::VARIANTS.len());
    }
}
