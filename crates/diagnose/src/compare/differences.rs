//! How two results differ in their data, their method and their settings.

use std::collections::{BTreeMap, HashSet};

use serde::Serialize;
use serde_json::{Value, json};
use silvics_forest::Task;

use super::Sides;
use super::rows::RowMatch;
use crate::{Change, Holdout, Importance, Loss, Measure, PredictorSummary, Results, Sampling};

/// One respect in which two results differ.
///
/// The two sides are equal where only the fingerprints show the difference, as when a target of the
/// same name has other values.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Difference {
    Response(Sides<ResponseUsed>),
    /// The rows are not the same. Each side has its number of rows.
    Rows(Sides<usize>),
    /// The same rows come in another order.
    RowOrder,
    Predictors(Sides<PredictorsUsed>),
    /// These predictors have the same names in both results, but another kind or other values.
    Coding(Sides<Vec<PredictorSummary>>),
    Weights(Sides<WeightsUsed>),
    Sampling(Sides<SamplingUsed>),
    /// Other rows were scored: the OOB rows on one side, or another holdout, or another test table.
    HeldOut(Sides<Option<Holdout>>),
    /// A diagnosis ranked the predictors under schemes of its own.
    RankedUnder(Sides<Vec<Change>>),
    /// Importance was measured under another leading loss.
    Loss(Sides<Loss>),
    /// Importance was measured by other measures, or by the same ones with other options.
    Importance(Sides<Vec<MeasureUsed>>),
    /// A setting of the forest differs. It has the name and the values that it has in the JSON.
    Setting {
        name: String,
        values: Sides<Value>,
    },
    /// Another class is the event.
    Positive(Sides<String>),
}

impl Difference {
    /// Tells whether this difference keeps the importances of the two results from being compared.
    pub fn breaks_comparability(&self) -> bool {
        match self {
            Self::Response(_)
            | Self::Rows(_)
            | Self::Predictors(_)
            | Self::Coding(_)
            | Self::Weights(_)
            | Self::Sampling(_)
            | Self::HeldOut(_)
            | Self::RankedUnder(_)
            | Self::Loss(_) => true,
            Self::RowOrder | Self::Setting { .. } | Self::Positive(_) => false,
            Self::Importance(Sides { a, b }) => {
                let shares_a_measure = a.iter().any(|used| b.contains(used));
                let is_redefined = |used: &MeasureUsed| {
                    b.iter().any(|other| other.measure == used.measure && other != used)
                };
                !shares_a_measure || a.iter().any(is_redefined)
            }
        }
    }
}

/// What a forest predicts.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ResponseUsed {
    pub task: Task,
    pub target: String,
    pub classes: Vec<String>,
    pub exposure: Option<String>,
}

/// What a forest predicts from.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct PredictorsUsed {
    pub count: usize,
    /// The predictors that the other result lacks.
    pub only_here: Vec<String>,
}

/// Where a forest's weights come from.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct WeightsUsed {
    pub column: Option<String>,
    pub by_class: BTreeMap<String, f64>,
}

/// How a forest draws the rows of a tree. The fields have the names of the settings that they hold.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct SamplingUsed {
    pub sampling: Sampling,
    pub sample_fraction: f64,
    pub replace: bool,
    pub balance: bool,
}

/// A measure of importance, with the options that define it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct MeasureUsed {
    pub measure: Measure,
    pub repeats: Option<usize>,
    pub threshold: Option<f64>,
}

/// Lists every difference: first those in the data, then in the method, then in the settings.
pub fn find(results: Sides<&Results>) -> Vec<Difference> {
    let rows = RowMatch::new(&results.a.data, &results.b.data);
    let in_data_or_method = [
        response(results, &rows),
        row_set_or_order(results, &rows),
        predictors(results, &rows),
        coding(results, &rows),
        weights(results, &rows),
        sampling(results, &rows),
        held_out(results),
        ranked_under(results),
        loss(results),
        measures(results),
    ];
    in_data_or_method
        .into_iter()
        .flatten()
        .chain(settings(results))
        .chain(positive(results))
        .collect()
}

fn response(results: Sides<&Results>, rows: &RowMatch<'_>) -> Option<Difference> {
    let used = results.map(|results| ResponseUsed {
        task: results.data.task,
        target: results.data.target.clone(),
        classes: results.oob.classes.iter().map(|class| class.label.clone()).collect(),
        exposure: results.settings.exposure.clone(),
    });
    let exposures = results.map(|results| results.data.fingerprints.exposure.clone());
    let differs = used.a != used.b
        || rows.column_changed(
            &results.a.data.fingerprints.target,
            &results.b.data.fingerprints.target,
        )
        || rows.optional_column_changed(exposures);
    differs.then_some(Difference::Response(used))
}

fn row_set_or_order(results: Sides<&Results>, rows: &RowMatch<'_>) -> Option<Difference> {
    if rows.same_rows {
        (!rows.same_order).then_some(Difference::RowOrder)
    } else {
        Some(Difference::Rows(results.map(|results| results.data.rows_used)))
    }
}

fn predictors(results: Sides<&Results>, rows: &RowMatch<'_>) -> Option<Difference> {
    let shared: HashSet<&String> = rows.shared_predictors.iter().map(|pair| &pair.a.name).collect();
    let used = results.map(|results| {
        let names = results.data.predictors.iter().map(|predictor| &predictor.name);
        PredictorsUsed {
            count: results.data.predictors.len(),
            only_here: names.filter(|name| !shared.contains(name)).cloned().collect(),
        }
    });
    (used.a != used.b).then_some(Difference::Predictors(used))
}

fn coding(results: Sides<&Results>, rows: &RowMatch<'_>) -> Option<Difference> {
    let is_recoded = |Sides { a, b }: &&Sides<&PredictorSummary>| {
        a.kind != b.kind || rows.column_changed(&a.fingerprint, &b.fingerprint)
    };
    let recoded: HashSet<&String> =
        rows.shared_predictors.iter().filter(is_recoded).map(|pair| &pair.a.name).collect();
    let summaries = results.map(|results| {
        let predictors = results.data.predictors.iter();
        predictors.filter(|predictor| recoded.contains(&predictor.name)).cloned().collect()
    });
    (!recoded.is_empty()).then_some(Difference::Coding(summaries))
}

fn weights(results: Sides<&Results>, rows: &RowMatch<'_>) -> Option<Difference> {
    let used = results.map(|results| {
        if results.data.fingerprints.weights.is_none() {
            return WeightsUsed::default();
        }
        WeightsUsed {
            column: results.settings.weight.clone(),
            by_class: results.settings.class_weight.clone(),
        }
    });
    let columns = results.map(|results| results.data.fingerprints.weights.clone());
    (used.a != used.b || rows.optional_column_changed(columns)).then_some(Difference::Weights(used))
}

fn sampling(results: Sides<&Results>, rows: &RowMatch<'_>) -> Option<Difference> {
    let used = results.map(|results| SamplingUsed {
        sampling: results.settings.sampling(),
        sample_fraction: results.settings.forest.sample_fraction,
        replace: results.settings.forest.replace,
        balance: results.settings.forest.balance,
    });
    let columns = results.map(|results| results.data.fingerprints.clusters.clone());
    (used.a != used.b || rows.optional_column_changed(columns))
        .then_some(Difference::Sampling(used))
}

fn held_out(results: Sides<&Results>) -> Option<Difference> {
    let used = results.map(|results| {
        results.held_out.as_ref().map(|own| (own.holdout.clone(), own.fingerprint.values.clone()))
    });
    let holdouts = used.map(|own| own.as_ref().map(|(holdout, _)| holdout.clone()));
    (used.a != used.b).then_some(Difference::HeldOut(holdouts))
}

fn ranked_under(results: Sides<&Results>) -> Option<Difference> {
    let used = results
        .map(|results| results.ranked_under().map(|own| own.changes.clone()).unwrap_or_default());
    (used.a != used.b).then_some(Difference::RankedUnder(used))
}

fn loss(results: Sides<&Results>) -> Option<Difference> {
    let leading = results.map(|results| results.importance.iter().find_map(|entry| entry.loss));
    let used = Sides { a: leading.a?, b: leading.b? };
    (used.a != used.b).then_some(Difference::Loss(used))
}

fn measures(results: Sides<&Results>) -> Option<Difference> {
    let definition = |entry: &Importance| MeasureUsed {
        measure: entry.measure,
        repeats: entry.repeats,
        threshold: entry.threshold,
    };
    let used = results.map(|results| {
        // A measure has an entry for each loss, and all of them have one definition.
        let mut definitions: Vec<MeasureUsed> = results.importance.iter().map(definition).collect();
        definitions.sort_by_key(|used| used.measure);
        definitions.dedup();
        definitions
    });
    let both_measured = !used.a.is_empty() && !used.b.is_empty();
    (both_measured && used.a != used.b).then_some(Difference::Importance(used))
}

/// Compares the forests' settings field by field, except for those that [`sampling`] has compared.
fn settings(results: Sides<&Results>) -> Vec<Difference> {
    let Sides { a, b } = results.map(|results| json!(results.settings.forest));
    let part_of_sampling = json!(SamplingUsed::default());
    let names = a.as_object().into_iter().flat_map(|fields| fields.keys());
    names
        .filter(|&name| a[name] != b[name] && part_of_sampling.get(name).is_none())
        .map(|name| Difference::Setting {
            name: name.clone(),
            values: Sides { a: a[name].clone(), b: b[name].clone() },
        })
        .collect()
}

fn positive(results: Sides<&Results>) -> Option<Difference> {
    let events = Sides { a: results.a.data.positive.clone()?, b: results.b.data.positive.clone()? };
    (events.a != events.b).then_some(Difference::Positive(events))
}
