//! What to measure, and the check that it is defined for the data.

// The library shows types of this module to its users.
#![deny(missing_docs)]

use serde::{Deserialize, Serialize};
use silvics_forest::{Dataset, Error, Forest, Result};

use super::measure::Disturbance;
use super::{Detail, Measure};
use crate::Loss;

const MAX_REPEATS: usize = 1000;
/// This is the default of the R package permimp, whose procedure conditional importance follows.
const CONDITIONAL_THRESHOLD: f64 = 0.95;

/// Predictors that are measured jointly.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Group {
    /// The name under which the results list the group.
    pub name: String,
    /// The names of its members, of which there must be at least two.
    pub predictors: Vec<String>,
}

/// What to measure. The default is permutation importance under the task's own loss.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ImportanceOptions {
    /// The losses to measure in. Reports rank by the first. The default is the task's own.
    pub loss: Vec<Loss>,
    /// The measures to compute. The default is permutation.
    pub measure: Vec<Measure>,
    /// Groups of predictors to measure besides the single ones.
    pub group: Vec<Group>,
    /// The number of shuffles in each tree. The default is 1.
    pub repeats: Option<usize>,
    /// Conditional importance conditions on each other predictor for which 1 - p exceeds this,
    /// where p is from a chi-square test of independence. The default is 0.95.
    pub threshold: Option<f64>,
    /// Whether to give the rise in loss within each class too.
    pub per_class: bool,
    /// Whether to give the rise in each row's loss too.
    pub per_row: bool,
    /// Whether to estimate the Monte Carlo error of the pooled measures, which takes extra time.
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
    pub detail: Detail,
}

impl Plan {
    /// A plan for one measure of some sets, with all that a check needs to pair their differences.
    pub fn paired(measure: Measure, losses: Vec<Loss>, sets: Vec<Vec<usize>>) -> Self {
        Self {
            measures: vec![measure],
            losses,
            sets,
            group_names: Vec::new(),
            repeats: 1,
            threshold: CONDITIONAL_THRESHOLD,
            drop_column_trees: None,
            detail: Detail { influences: true, monte_carlo: true, ..Detail::default() },
        }
    }

    /// Fills in the defaults, and refuses what is not defined for `forest`.
    pub fn new(options: &ImportanceOptions, forest: &Forest) -> Result<Self> {
        let data = forest.data();
        let mut plan = Self {
            measures: distinct_or(&options.measure, Measure::Permutation),
            losses: distinct_or(&options.loss, Loss::default_for(data.target().task)),
            sets: (0..data.predictors().len()).map(|index| vec![index]).collect(),
            group_names: Vec::new(),
            repeats: options.repeats.unwrap_or(1),
            threshold: options.threshold.unwrap_or(CONDITIONAL_THRESHOLD),
            drop_column_trees: None,
            detail: Detail {
                by_class: options.per_class,
                by_row: options.per_row,
                influences: false,
                monte_carlo: options.monte_carlo,
            },
        };
        plan.check_losses(forest)?;
        plan.check_sampling(forest)?;
        plan.check_detail(forest)?;
        plan.check_shuffles(options)?;
        options.group.iter().try_for_each(|group| plan.add_group(group, forest))?;
        Ok(plan)
    }

    /// The same plan for data `to`, which has some of the predictors of data `from`. A group that
    /// loses a member is left out.
    pub fn moved(&self, from: &Dataset, to: &Dataset) -> Self {
        let singles = (0..to.predictors().len()).map(|index| vec![index]);
        let mut plan = Self { sets: singles.collect(), group_names: Vec::new(), ..self.clone() };
        for (name, members) in self.groups() {
            let moved = members.iter().map(|&member| to.find(&from.predictors()[member].name));
            if let Ok(members) = moved.collect() {
                plan.sets.push(members);
                plan.group_names.push(name.clone());
            }
        }
        plan
    }

    /// Each named group with its members.
    pub fn groups(&self) -> impl Iterator<Item = (&String, &Vec<usize>)> {
        self.group_names.iter().zip(&self.sets[self.sets.len() - self.group_names.len()..])
    }

    fn check_losses(&self, forest: &Forest) -> Result<()> {
        let target = forest.data().target();
        for loss in &self.losses {
            if let Some(need) = loss.unmet_need(target) {
                return refuse(
                    "loss",
                    format!("{loss} needs {need}, which {:?} is not", target.name),
                );
            }
        }
        if let Some(measure) = self.measures.iter().find(|measure| measure.is_per_tree())
            && !self.losses.iter().any(|loss| loss.is_offered_per_tree())
        {
            return refuse(
                "loss",
                format!("{} is not defined per tree, as {measure} is", self.losses[0]),
            );
        }
        Ok(())
    }

    fn check_sampling(&self, forest: &Forest) -> Result<()> {
        if forest.data().holdout().is_some() && self.measures.contains(&Measure::LinearAic) {
            return refuse(
                "measure",
                "linear_aic judges a model on its own rows, and holds none out",
            );
        }
        let clustered = forest.data().clusters().is_some();
        for (name, given) in [("cluster", clustered), ("balance", forest.settings().balance)] {
            if given && self.measures.contains(&Measure::LinearAic) {
                return refuse(
                    name,
                    "is not defined for linear_aic, which takes each row once, as independent",
                );
            }
        }
        Ok(())
    }

    fn check_detail(&self, forest: &Forest) -> Result<()> {
        let has_row_losses = self.measures.iter().any(|measure| measure.disturbance().is_some())
            && self.losses.iter().any(|loss| loss.has_row_losses());
        for (name, given) in [("per_class", self.detail.by_class), ("per_row", self.detail.by_row)]
        {
            if given && !has_row_losses {
                return refuse(
                    name,
                    "needs a permutation or drop-column measure, and a loss other than auc",
                );
            }
        }
        let task = forest.data().target().task;
        if self.detail.by_class && !task.has_classes() {
            return refuse("per_class", format!("needs classes, but the task is {task}"));
        }
        Ok(())
    }

    fn check_shuffles(&self, options: &ImportanceOptions) -> Result<()> {
        let Self { repeats, threshold, .. } = self;
        if !(1..=MAX_REPEATS).contains(repeats) {
            return refuse("repeats", format!("must be from 1 to {MAX_REPEATS}, not {repeats}"));
        }
        if !(0.0..=1.0).contains(threshold) {
            return refuse("threshold", format!("must be from 0 to 1, not {threshold}"));
        }
        let conditions =
            |measure: &Measure| measure.disturbance() == Some(Disturbance::ConditionalShuffle);
        if options.threshold.is_some() && !self.measures.iter().any(conditions) {
            return refuse("threshold", "applies to the conditional measure only");
        }
        Ok(())
    }

    fn add_group(&mut self, group: &Group, forest: &Forest) -> Result<()> {
        let members = group.predictors.iter().map(|name| forest.data().find(name));
        let members = distinct(&members.collect::<Result<Vec<_>>>()?);
        if members.len() < 2 {
            return refuse("group", format!("{:?} needs at least two predictors", group.name));
        }
        if self.group_names.contains(&group.name) {
            return refuse("group", format!("{:?} is given twice", group.name));
        }
        self.sets.push(members);
        self.group_names.push(group.name.clone());
        Ok(())
    }
}

fn refuse(option: &'static str, problem: impl Into<String>) -> Result<()> {
    Err(Error::option(option, problem))
}

fn distinct<T: Copy + Ord>(items: &[T]) -> Vec<T> {
    let mut seen = std::collections::BTreeSet::new();
    items.iter().copied().filter(|&item| seen.insert(item)).collect()
}

fn distinct_or<T: Copy + Ord>(items: &[T], default: T) -> Vec<T> {
    if items.is_empty() { vec![default] } else { distinct(items) }
}
