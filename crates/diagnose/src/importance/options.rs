//! What to measure, and the check that it is defined for the data.

use serde::{Deserialize, Serialize};
use silvics_forest::{Dataset, Error, Result, Task};

use super::{Detail, Measure, Scale};
use crate::Loss;

const MAX_REPEATS: usize = 1000;
/// The default of permimp, whose procedure this is.
const CONDITIONAL_THRESHOLD: f64 = 0.95;

/// Predictors that are measured jointly.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Group {
    pub name: String,
    pub predictors: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ImportanceOptions {
    /// The first leads. By default, the task's own.
    pub loss: Vec<Loss>,
    /// By default, permutation.
    pub measure: Vec<Measure>,
    pub group: Vec<Group>,
    /// Shuffles per tree.
    pub repeats: Option<usize>,
    /// Conditional importance conditions on the predictors whose 1 - p exceeds this.
    pub threshold: Option<f64>,
    pub per_class: bool,
    pub per_row: bool,
    /// Also the Monte Carlo error of the pooled measures, which takes extra time.
    pub monte_carlo: bool,
}

/// Checked options, with predictors as indices.
#[derive(Clone, Debug)]
pub(crate) struct Plan {
    pub measures: Vec<Measure>,
    pub losses: Vec<Loss>,
    /// Each predictor alone, then each group.
    pub sets: Vec<Vec<usize>>,
    /// The names of the last sets.
    pub group_names: Vec<String>,
    pub repeats: usize,
    pub threshold: f64,
    /// Drop-column may use only the first trees.
    pub drop_column_trees: Option<usize>,
}

impl Plan {
    pub fn new(measures: &[Measure], losses: Vec<Loss>, sets: Vec<Vec<usize>>) -> Self {
        let (measures, group_names) = (measures.to_vec(), Vec::new());
        Self {
            measures,
            losses,
            sets,
            group_names,
            repeats: 1,
            threshold: CONDITIONAL_THRESHOLD,
            drop_column_trees: None,
        }
    }
}

impl ImportanceOptions {
    pub(crate) fn detail(&self) -> Detail {
        Detail {
            by_class: self.per_class,
            by_row: self.per_row,
            influences: false,
            monte_carlo: self.monte_carlo,
        }
    }

    /// Refuses what is not defined for `data`.
    pub(crate) fn plan(&self, data: &Dataset, balance: bool) -> Result<Plan> {
        let target = data.target();
        let measures = distinct_or(&self.measure, Measure::Permutation);
        let losses = distinct_or(&self.loss, Loss::default_for(target.task));
        let refuse = |name, problem: String| Err(Error::option(name, problem));

        if let Some((loss, need)) =
            losses.iter().find_map(|loss| Some((loss, loss.unmet_need(target)?)))
        {
            return refuse("loss", format!("{loss} needs {need}, which {:?} is not", target.name));
        }
        if let Some(measure) = measures.iter().find(|measure| measure.scale() == Scale::PerTreeLoss)
            && !losses.iter().any(|loss| loss.is_offered_per_tree())
        {
            return refuse(
                "loss",
                format!("{} is not defined per tree, as {measure} is", losses[0]),
            );
        }
        for (name, given) in [("cluster", data.clusters().is_some()), ("balance", balance)] {
            if given && measures.contains(&Measure::LinearAic) {
                return refuse(
                    name,
                    "is not defined for linear_aic, which takes each row once, as independent"
                        .into(),
                );
            }
        }
        let has_row_losses =
            measures.iter().any(|m| matches!(m.scale(), Scale::PooledLoss | Scale::PerTreeLoss))
                && losses.iter().any(|&loss| loss != Loss::Auc);
        for (name, given) in [("per_class", self.per_class), ("per_row", self.per_row)] {
            if given && !has_row_losses {
                return refuse(
                    name,
                    "needs a permutation or drop-column measure, and a loss other than auc".into(),
                );
            }
        }
        if self.per_class && target.task != Task::Classification {
            return refuse("per_class", format!("needs classes, but the task is {}", target.task));
        }
        let repeats = self.repeats.unwrap_or(1);
        if !(1..=MAX_REPEATS).contains(&repeats) {
            return refuse("repeats", format!("must be from 1 to {MAX_REPEATS}, not {repeats}"));
        }
        let threshold = self.threshold.unwrap_or(CONDITIONAL_THRESHOLD);
        if !(0.0..=1.0).contains(&threshold) {
            return refuse("threshold", format!("must be from 0 to 1, not {threshold}"));
        }
        if self.threshold.is_some() && !measures.contains(&Measure::Conditional) {
            return refuse("threshold", "applies to the conditional measure only".into());
        }

        let mut sets: Vec<Vec<usize>> =
            (0..data.predictors().len()).map(|index| vec![index]).collect();
        for (place, group) in self.group.iter().enumerate() {
            let members = group.predictors.iter().map(|name| data.find(name));
            let members = distinct(&members.collect::<Result<Vec<_>>>()?);
            if members.len() < 2 {
                return refuse("group", format!("{:?} needs at least two predictors", group.name));
            }
            if self.group[..place].iter().any(|other| other.name == group.name) {
                return refuse("group", format!("{:?} is given twice", group.name));
            }
            sets.push(members);
        }
        let group_names = self.group.iter().map(|group| group.name.clone()).collect();
        Ok(Plan { group_names, repeats, threshold, ..Plan::new(&measures, losses, sets) })
    }
}

fn distinct<T: Copy + Ord>(items: &[T]) -> Vec<T> {
    let mut seen = std::collections::BTreeSet::new();
    items.iter().copied().filter(|&item| seen.insert(item)).collect()
}

fn distinct_or<T: Copy + Ord>(items: &[T], default: T) -> Vec<T> {
    if items.is_empty() { vec![default] } else { distinct(items) }
}
