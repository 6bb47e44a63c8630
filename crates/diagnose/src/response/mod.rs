//! What differs between the tasks once a forest is grown, with a file for each task.
//!
//! The engine has a trait of the same name for what differs while it is grown.

mod classification;
mod poisson;
mod regression;

use serde::{Deserialize, Serialize};
use silvics_forest::{Dataset, Predictor, Target, Task};

use crate::loss::ScoredRows;
use crate::{Loss, PriorCorrection};

/// The table of tasks.
pub(crate) fn of(task: Task) -> &'static dyn Response {
    match task {
        Task::Classification => &classification::Classification,
        Task::Regression => &regression::Regression,
        Task::Poisson => &poisson::Poisson,
    }
}

/// All that losses, measures and checks ask of a task. No method has a default, so a new task must
/// answer each.
pub(crate) trait Response: Sync {
    fn losses(&self) -> Losses;

    /// The prediction that a forest without any split would make for these rows.
    fn constant(&self, rows: &ScoredRows<'_>) -> Vec<f64>;

    /// The one number that a user is given for a row: a value, an expected count, or a class's
    /// index.
    fn answer(&self, prediction: &[f64], exposure: f64, correction: &PriorCorrection) -> f64;

    /// The class to look at when a check needs one number for each row, or `None` without classes.
    /// Of two classes it is the event, and of more it is the one that `pick` gives.
    fn class_in_question(&self, target: &Target, pick: &dyn Fn() -> usize) -> Option<usize>;

    /// The outcome of `row` as one number: its value, its rate, or 1 if it is of `class` and
    /// else 0.
    fn observed(&self, target: &Target, row: usize, class: Option<usize>) -> f64;

    /// What `prediction` expects of the number that [`Self::observed`] gives.
    fn expected(&self, prediction: &[f64], class: Option<usize>) -> f64;

    /// The rise in the main loss when every expected number is off by a small amount, over the
    /// square of that amount.
    fn cost_of_a_shift(&self, target: &Target) -> f64;

    /// Brings a `moved` prediction back among those that the task allows, near its `original`.
    fn keep_possible(&self, moved: &mut [f64], original: &[f64]);

    /// No output differs by more than this between any two leaves.
    fn prediction_range(&self, target: &Target) -> f64;

    /// How to tell whether predictions put the rows in the right order, whatever their calibration.
    fn ordering(&self) -> Ordering;

    /// The target in the form of a predictor, so that its association with others can be measured.
    fn as_column(&self, target: &Target) -> Predictor;

    /// The same data with a target on which a few extreme rows cannot decide the skill.
    fn without_extremes(&self, data: &Dataset) -> Dataset;

    /// The family of the linear model that a statistician would fit to this target.
    fn family(&self) -> Family;

    /// What else the target may be, for a user who did not name the task.
    fn hint(&self, target: &Target) -> Option<TargetHint>;
}

/// The losses of one task.
pub(crate) struct Losses {
    /// The loss in which skill is stated, and which leads when none is asked for.
    pub main: Loss,
    /// All the losses that have a meaning for the task. Any other is refused.
    pub offered: &'static [Loss],
    /// Other losses that people commonly rank predictors by. A diagnosis checks whether the order
    /// changes under them.
    pub rivals: &'static [Loss],
}

#[derive(Clone, Copy)]
pub enum Ordering {
    Auc,
    RankCorrelation,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Family {
    Gaussian,
    Poisson,
    /// Logistic regression is its case of two classes.
    Multinomial,
}

/// What a target that was taken for a plain number may really be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TargetHint {
    Counts,
    Ratings,
}

impl Loss {
    /// The loss in which skill is stated, and which leads when none is asked for.
    pub fn default_for(task: Task) -> Self {
        of(task).losses().main
    }

    /// What the loss needs that `target` does not have, if anything.
    #[doc(hidden)]
    pub fn unmet_need(self, target: &Target) -> Option<crate::loss::Need> {
        let need = self.definition().need;
        if !of(target.task).losses().offered.contains(&self) {
            return Some(need.kind_of_target());
        }
        (!target.values.iter().all(|&value| need.allows(value))).then_some(need)
    }
}

#[cfg(test)]
mod tests {
    use strum::VariantArray;

    use super::*;

    #[test]
    fn every_loss_is_offered_by_some_task() {
        for loss in Loss::VARIANTS {
            let offers = |&task: &Task| of(task).losses().offered.contains(loss);
            assert!(Task::VARIANTS.iter().any(offers), "no task offers {loss}");
        }
    }

    #[test]
    fn a_task_offers_the_losses_that_its_checks_use() {
        for &task in Task::VARIANTS {
            let Losses { main, offered, rivals } = of(task).losses();
            assert!(main.has_row_losses(), "the checks of {task} need a loss for each row");
            assert!(rivals.iter().chain([&main]).all(|loss| offered.contains(loss)), "{task}");
        }
    }
}
