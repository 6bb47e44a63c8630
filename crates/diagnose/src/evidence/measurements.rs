//! The importance measures that every diagnosis starts from.

use std::sync::OnceLock;

use silvics_forest::{Forest, Result, Runtime};

use crate::estimate::strongest_first;
use crate::importance::{ImportanceCache, Plan};
use crate::streams::StreamFor;
use crate::structure::association::Associations;
use crate::structure::one_hot;
use crate::{Budget, Importance, ImportanceOptions, Loss, Measure};

/// Up to this many pairs of a row and a predictor, each row's influence on each value is kept, so
/// that the differences between values can be paired.
const MAX_INFLUENCES: usize = 2_000_000;

/// The importances of the forest under diagnosis, with the plan and the budget that gave them.
///
/// They are taken in two parts. Permutation importance is enough to check whether the skill holds.
/// The dearer measures wait until it is known under which scheme the predictors are to be ranked.
pub struct Measurements<'a> {
    pub runtime: &'a Runtime,
    /// The forest that predicts. The one in the cache is the same, unless rows are held out.
    pub fitted: Forest,
    pub cache: ImportanceCache,
    /// What the user asked for, and the diagnosis's own measures under the task's own loss.
    pub plan: Plan,
    pub asked_losses: Vec<Loss>,
    pub budget: Budget,
    pub entries: Vec<Importance>,
    /// All the predictors by permutation importance, strongest first.
    pub order: Vec<usize>,
    pub associations: Associations,
    /// The small forest with which refits are compared.
    pub(super) pilot: OnceLock<Forest>,
}

impl<'a> Measurements<'a> {
    /// Plans the four measures of every diagnosis and any others that `options` name, and takes
    /// the first part on the `judged` forest.
    pub fn begin(
        fitted: &Forest,
        judged: &Forest,
        options: &ImportanceOptions,
        runtime: &'a Runtime,
    ) -> Result<Self> {
        let data = fitted.data();
        let budget = Budget::new(data, fitted.settings().trees);
        let measure = [&Measure::DIAGNOSED[..], &options.measure].concat();
        let mut plan = Plan::new(&ImportanceOptions { measure, ..options.clone() }, judged)?;
        let asked_losses = plan.losses.clone();
        let main_loss = Loss::default_for(data.target().task);
        if !asked_losses.contains(&main_loss) {
            plan.losses.push(main_loss);
        }
        let grouped: Vec<usize> = plan.groups().flat_map(|(_, members)| members).copied().collect();
        for members in one_hot::find(data, &grouped) {
            plan.group_names.push(one_hot::name(data, &members));
            plan.sets.push(members);
        }
        plan.drop_column_trees = Some(budget.drop_column_trees);
        plan.detail.influences = judged.data().rows() * data.predictors().len() <= MAX_INFLUENCES;
        plan.detail.monte_carlo = true;
        Self::of_plan(fitted, judged, plan, asked_losses, runtime)
    }

    /// Takes the first part again, on another forest that has some of the same predictors.
    pub fn begin_again(&self, fitted: &Forest, judged: &Forest) -> Result<Self> {
        let plan = self.plan.moved(self.fitted.data(), fitted.data());
        Self::of_plan(fitted, judged, plan, self.asked_losses.clone(), self.runtime)
    }

    fn of_plan(
        fitted: &Forest,
        judged: &Forest,
        plan: Plan,
        asked_losses: Vec<Loss>,
        runtime: &'a Runtime,
    ) -> Result<Self> {
        let data = judged.data();
        let cache = ImportanceCache::new(judged.clone());
        let entries =
            Plan { measures: vec![Measure::Permutation], ..plan.clone() }.run(&cache, runtime)?;
        let main_loss = Loss::default_for(data.target().task);
        let of_main_loss = entries.iter().filter(|entry| entry.loss == Some(main_loss));
        let singles = of_main_loss.flat_map(|entry| &entry.values[..data.predictors().len()]);
        let order =
            strongest_first(&singles.map(|own| own.value.unwrap_or(0.0)).collect::<Vec<_>>());
        let random = StreamFor::Associations.with_seed(fitted.settings().seed);
        Ok(Self {
            runtime,
            fitted: fitted.clone(),
            budget: Budget::new(fitted.data(), fitted.settings().trees),
            associations: Associations::new(data, &order, random, runtime)?,
            pilot: OnceLock::new(),
            cache,
            plan,
            asked_losses,
            entries,
            order,
        })
    }

    /// Takes the rest of the planned measures.
    pub fn complete(mut self) -> Result<Self> {
        let mut rest = self.plan.clone();
        rest.measures.retain(|&measure| measure != Measure::Permutation);
        self.entries.extend(rest.run(&self.cache, self.runtime)?);
        self.plan.put_in_order(&mut self.entries);
        Ok(self)
    }

    /// Whether the rest of the measures have been taken.
    pub fn are_complete(&self) -> bool {
        self.entries.iter().any(|entry| entry.measure != Measure::Permutation)
    }

    pub fn main_loss(&self) -> Loss {
        Loss::default_for(self.cache.forest.data().target().task)
    }

    /// One of the diagnosis's own measures, under the task's own loss.
    pub fn entry(&self, measure: Measure) -> &Importance {
        self.find(&self.entries, measure)
    }

    /// The same among other `entries` of the same plan.
    pub fn find<'entries>(
        &self,
        entries: &'entries [Importance],
        measure: Measure,
    ) -> &'entries Importance {
        let is_it = |entry: &&Importance| {
            entry.measure == measure && entry.loss.is_none_or(|own| own == self.main_loss())
        };
        entries.iter().find(is_it).expect("the plan has the diagnosis's own measures")
    }
}
