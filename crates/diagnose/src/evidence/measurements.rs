//! The importance measures that every diagnosis starts from.

use silvics_forest::{Forest, Result, Runtime};

use crate::importance::{ImportanceCache, Plan};
use crate::{Budget, Importance, ImportanceOptions, Loss, Measure};

/// Up to this many pairs of a row and a predictor, each row's influence on each value is kept, so
/// that the differences between values can be paired.
const MAX_INFLUENCES: usize = 2_000_000;

/// The importances of the forest under diagnosis, with the plan and the budget that gave them.
pub struct Measurements<'a> {
    pub runtime: &'a Runtime,
    pub cache: ImportanceCache,
    /// What the user asked for, and the diagnosis's own measures under the task's own loss.
    pub plan: Plan,
    pub asked_losses: Vec<Loss>,
    pub budget: Budget,
    pub entries: Vec<Importance>,
}

impl<'a> Measurements<'a> {
    /// Computes the four measures of every diagnosis, and any others that `options` name.
    pub fn take(
        forest: &Forest,
        options: &ImportanceOptions,
        runtime: &'a Runtime,
    ) -> Result<Self> {
        let data = forest.data();
        let budget = Budget::new(data, forest.settings().trees);
        let measure = [&Measure::DIAGNOSED[..], &options.measure].concat();
        let mut plan = Plan::new(&ImportanceOptions { measure, ..options.clone() }, forest)?;
        let asked_losses = plan.losses.clone();
        let main_loss = Loss::default_for(data.target().task);
        if !asked_losses.contains(&main_loss) {
            plan.losses.push(main_loss);
        }
        plan.drop_column_trees = Some(budget.drop_column_trees);
        plan.detail.influences = data.rows() * data.predictors().len() <= MAX_INFLUENCES;
        plan.detail.monte_carlo = true;

        let cache = ImportanceCache::new(forest.clone());
        let entries = plan.run(&cache, runtime)?;
        Ok(Self { runtime, cache, plan, asked_losses, budget, entries })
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
