//! Working out a request for results that hold none, as those saved by version 0.1 do not.
//!
//! Such results hold the settings that the options resolved into. The request that is made here
//! gives the same results again, and leaves out whatever has its default value or was tuned.

use silvics_forest::{Options, Roles};

use super::{ReadingOptions, Request};
use crate::{Group, ImportanceOptions, Loss, Measure, Results, Value};

impl Request {
    /// Returns the request that `results` hold, or else one that is worked out from their settings.
    #[doc(hidden)]
    pub fn of(results: &Results) -> Self {
        results.request.clone().unwrap_or_else(|| Self {
            roles: roles(results),
            forest: forest_options(results),
            importance: importance_options(results),
            reading: ReadingOptions {
                blank: results.settings.blank.clone(),
                ..ReadingOptions::default()
            },
        })
    }
}

fn roles(results: &Results) -> Roles {
    let data = &results.data;
    let settings = results.settings.clone();
    Roles {
        target: data.target.clone(),
        task: data.task_given.then_some(data.task),
        positive: data.positive.clone().filter(|_| data.positive_given),
        drop: settings.drop,
        categorical: settings.categorical,
        weight: settings.weight,
        class_weight: settings.class_weight,
        exposure: settings.exposure,
        cluster: settings.cluster,
        merge_spellings: None,
        ..Roles::default()
    }
}

/// Returns the fewest options with which a diagnosis grows a forest that has the settings of
/// `results`.
pub(super) fn forest_options(results: &Results) -> Options {
    let settings = &results.settings.forest;
    let tuning = &results.settings.tuning;
    let default_trees = results.diagnosis.as_ref().map(|diagnosis| diagnosis.budget.forest_trees);
    let draws_as_usual = settings.sample_fraction == 1.0 && settings.replace;
    let mut options = Options {
        trees: Some(settings.trees).filter(|&trees| Some(trees) != default_trees),
        min_split: Some(settings.min_split).filter(|&rows| rows > 2),
        sample_fraction: (!draws_as_usual).then_some(settings.sample_fraction),
        seed: Some(settings.seed).filter(|&seed| seed != 1),
        ..Options::from(settings)
    };
    if tuning.leaf_trials.is_empty() {
        // With the leaf size given nothing is tuned, so an option that is left out takes its
        // default.
        let default_mtry = results.data.task.default_mtry(results.data.predictors.len());
        options.mtry = options.mtry.filter(|&mtry| mtry != default_mtry);
        options.level_penalty = settings.level_penalty.then_some(true);
    } else {
        tuning.reopen(&mut options);
    }
    options
}

fn importance_options(results: &Results) -> ImportanceOptions {
    let entries = &results.importance;
    let mut measures: Vec<Measure> = entries.iter().map(|entry| entry.measure).collect();
    measures.dedup();
    if results.diagnosis.is_some() {
        measures.retain(|measure| !measure.is_diagnosed());
    }
    let values = entries.first().map_or(&[][..], |entry| &entry.values);
    let named_group = |value: &Value| {
        Some(Group { name: value.group.clone()?, predictors: value.predictors.clone() })
    };
    ImportanceOptions {
        loss: losses(results),
        measure: measures,
        group: values.iter().filter_map(named_group).collect(),
        repeats: entries.iter().filter_map(|entry| entry.repeats).find(|&repeats| repeats > 1),
        threshold: entries.iter().find_map(|entry| entry.threshold),
        per_class: entries
            .iter()
            .flat_map(|entry| &entry.values)
            .any(|value| !value.by_class.is_empty()),
        ..ImportanceOptions::default()
    }
}

/// Returns the losses that importance was measured in, or none if that was only the task's own.
fn losses(results: &Results) -> Vec<Loss> {
    let mut losses = Vec::new();
    for loss in results.importance.iter().filter_map(|entry| entry.loss) {
        if !losses.contains(&loss) {
            losses.push(loss);
        }
    }
    if losses == [results.main_loss()] { Vec::new() } else { losses }
}
