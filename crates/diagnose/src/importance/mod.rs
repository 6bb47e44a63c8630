//! Every importance measure, from one forest, which none of them changes.
//!
//! `measure` has the table of measures. Those that are a rise in loss share `loss_rise` and the
//! `pass` over the trees behind it. Each of the others has a file with one function.

mod cache;
mod conditional;
mod corrected;
mod depth;
mod direct;
mod entry;
mod impurity;
mod linear_aic;
mod loss_rise;
mod measure;
mod options;
mod pass;
mod pooled;
mod remote;
mod row_sums;
mod tree_changes;

use silvics_forest::{Dataset, Forest, Result, Runtime};

pub(crate) use self::cache::ImportanceCache;
use self::direct::DirectValues;
pub use self::entry::{Importance, Value};
pub use self::impurity::impurity;
pub(crate) use self::loss_rise::Detail;
use self::loss_rise::{Rise, Rises, Trial};
use self::measure::{Disturbance, Method};
pub use self::measure::{Measure, Scale};
pub(crate) use self::options::Plan;
pub use self::options::{Group, ImportanceOptions};
use self::pass::Treatment;
pub use self::remote::serve;
use crate::error_bars::widening_for;
use crate::estimate::finite;
use crate::{Loss, Reason};

/// Computes one entry for each measure and loss, in the order asked for.
pub fn importance(
    forest: &Forest,
    options: &ImportanceOptions,
    runtime: &Runtime,
) -> Result<Vec<Importance>> {
    let entries =
        Plan::new(options, forest)?.run(&ImportanceCache::new(forest.clone()), runtime)?;
    Ok(as_reported(entries, forest.data()))
}

/// Returns the entries as results show them: with the predictors in the table's order, and without
/// the error bars that would not mean what they seem to.
pub(crate) fn as_reported(entries: Vec<Importance>, data: &Dataset) -> Vec<Importance> {
    let report = |entry: Importance| {
        let mut entry = Importance { values: data.in_table_order(entry.values), ..entry };
        for by_row in entry.values.iter_mut().map(|value| &mut value.by_row) {
            // The rows of a test table follow the training rows, which are not scored.
            by_row.drain(..by_row.len().saturating_sub(data.scored_source_rows().len()));
        }
        match (entry.measure.disturbance(), widening_for(data)) {
            (None, _) => {}
            (Some(Disturbance::ConditionalShuffle), _) => {
                entry.withhold_errors(Reason::CellsAreInexact)
            }
            (Some(Disturbance::Shuffle | Disturbance::Regrow), None) => {
                entry.withhold_errors(Reason::TooFewUnits)
            }
            (Some(Disturbance::Shuffle | Disturbance::Regrow), Some(factor)) => {
                entry.widen_errors(factor)
            }
        }
        entry
    };
    entries.into_iter().map(report).collect()
}

impl Plan {
    /// Computes one entry for each measure and loss, in the order of the plan.
    pub fn run(&self, cache: &ImportanceCache, runtime: &Runtime) -> Result<Vec<Importance>> {
        let mut entries: Vec<Importance> = Vec::new();
        for &measure in &self.measures {
            match measure.definition().method {
                Method::Direct(compute) => {
                    entries.push(self.direct_entry(
                        &cache.forest,
                        measure,
                        compute(cache, &self.sets, runtime)?,
                    ));
                }
                Method::PooledRise(disturbance) | Method::PerTreeRise(disturbance) => {
                    // Measures that disturb the predictors alike come from one pass over the trees.
                    if entries.iter().all(|entry| entry.measure != measure) {
                        entries.extend(self.loss_rise_entries(cache, disturbance, runtime)?);
                    }
                }
            }
        }
        self.put_in_order(&mut entries);
        for entry in &mut entries {
            let groups = entry.values.iter_mut().rev().zip(self.group_names.iter().rev());
            groups.for_each(|(value, name)| value.group = Some(name.clone()));
            entry.rank();
        }
        Ok(entries)
    }

    /// Sorts `entries` as the plan lists their measures.
    pub fn put_in_order(&self, entries: &mut [Importance]) {
        entries.sort_by_key(|entry| self.measures.iter().position(|&own| own == entry.measure));
    }

    /// The entries of all the plan's measures that use `disturbance`.
    fn loss_rise_entries(
        &self,
        cache: &ImportanceCache,
        disturbance: Disturbance,
        runtime: &Runtime,
    ) -> Result<Vec<Importance>> {
        let (cache, repeats) = match disturbance {
            Disturbance::Shuffle | Disturbance::ConditionalShuffle => (cache, Some(self.repeats)),
            Disturbance::Regrow => {
                let trees = self.drop_column_trees.unwrap_or(cache.forest.settings().trees);
                (cache.regrowable(trees, runtime)?, None)
            }
        };
        let measures = self.measures.iter().filter(|own| own.disturbance() == Some(disturbance));
        let wanted =
            measures.flat_map(|&measure| self.losses.iter().map(move |&loss| (measure, loss)));
        let (per_tree, pooled): (Vec<_>, Vec<_>) =
            wanted.partition(|(measure, _)| measure.is_per_tree());
        let losses =
            |wanted: &[(Measure, Loss)]| wanted.iter().map(|&(_, loss)| loss).collect::<Vec<_>>();

        let needs_sections = self.detail.monte_carlo && !pooled.is_empty();
        let trial = Trial {
            forest: &cache.forest,
            sections: if needs_sections { cache.sections(runtime)? } else { cache.whole() },
            treatment: Treatment {
                disturbance,
                repeats: repeats.unwrap_or(1),
                threshold: self.threshold,
            },
            sets: &self.sets,
            pooled: &losses(&pooled),
            per_tree: &losses(&per_tree),
            detail: self.detail,
        };
        let entry = |(&(measure, loss), outcome)| {
            let mut entry = Importance {
                loss: Some(loss),
                repeats,
                threshold: (disturbance == Disturbance::ConditionalShuffle)
                    .then_some(self.threshold),
                ..self.blank_entry(&cache.forest, measure)
            };
            match outcome {
                Ok(rises) => fill_with_rises(&mut entry, rises),
                Err(reason) => entry.reason = Some(reason),
            }
            entry
        };
        Ok(pooled.iter().chain(&per_tree).zip(trial.run(runtime)?).map(entry).collect())
    }

    fn direct_entry(&self, forest: &Forest, measure: Measure, direct: DirectValues) -> Importance {
        let mut entry = Importance { notes: direct.notes, ..self.blank_entry(forest, measure) };
        entry.trees = entry.trees.filter(|_| direct.uses_trees);
        let numbers = match direct.values {
            Ok(numbers) => numbers,
            Err(reason) => return Importance { reason: Some(reason), ..entry },
        };
        for (value, number) in entry.values.iter_mut().zip(numbers) {
            value.value = finite(number);
            let share = |(own, total): (f64, f64)| if total > 0.0 { own / total } else { 0.0 };
            value.share = value.value.zip(direct.total).map(share);
        }
        Importance { reason: Some(Reason::NoRowLosses), ..entry }
    }

    /// An entry that names the sets and has no values yet.
    fn blank_entry(&self, forest: &Forest, measure: Measure) -> Importance {
        let name = |&index: &usize| forest.data().predictors()[index].name.clone();
        let value = |set: &Vec<usize>| Value {
            predictors: set.iter().map(name).collect(),
            ..Value::default()
        };
        Importance {
            measure,
            loss: None,
            scale: measure.scale(),
            trees: Some(forest.settings().trees),
            repeats: None,
            threshold: None,
            baseline: None,
            reason: None,
            notes: Vec::new(),
            values: self.sets.iter().map(value).collect(),
        }
    }
}

fn fill_with_rises(entry: &mut Importance, rises: Rises) {
    entry.baseline = finite(rises.baseline);
    for (value, rise) in entry.values.iter_mut().zip(rises.of_set) {
        let Rise { estimate, se, mc_se, by_class, by_row } = rise;
        value.value = finite(estimate.value);
        value.se = finite(se);
        value.mc_se = mc_se.and_then(finite);
        value.by_class = by_class;
        value.by_row = by_row;
        value.influences = estimate.influences;
        if entry.measure.is_per_tree() {
            value.z =
                value.mc_se.map(|error| if error > 0.0 { estimate.value / error } else { 0.0 });
        }
    }
    let is_incomplete = entry.values.iter().any(|value| value.value.is_none());
    entry.reason = is_incomplete.then_some(Reason::ZeroPrediction);
}
