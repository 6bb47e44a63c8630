//! Whether two saved results can be compared, and if so what differs beyond noise.
//!
//! Results hold no rows, so every test here is unpaired. It is conservative for forests on the same rows.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};

use crate::diagnosis::z_for;
use crate::{Better, Figure, Importance, Loss, Measure, PredictorSummary, Results, Value};

/// A metric favours one result from this many standard errors, which another seed seldom reaches.
const LEANS: f64 = 0.5;
const LISTED: usize = 10;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Difference {
    /// `response`, `rows`, `predictors`, `coding`, `loss`, `weights`, `sampling`, `importance`,
    /// `row_order`, or the name of a forest setting.
    pub what: String,
    pub a: String,
    pub b: String,
    pub breaks_comparability: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MetricChange {
    pub metric: Loss,
    pub a: Figure,
    pub b: Figure,
    /// How many standard errors better B is.
    pub z: f64,
    pub beyond_noise: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ValueChange {
    pub predictors: Vec<String>,
    pub a: Figure,
    pub b: Figure,
    pub ranks: Option<(usize, usize)>,
    pub value_beyond_noise: bool,
    /// The ranges of ranks that the error bars allow do not meet.
    pub rank_beyond_noise: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ImportanceChange {
    pub measure: Measure,
    pub loss: Loss,
    /// The leading predictors of either result, and any others that changed beyond noise.
    pub values: Vec<ValueChange>,
}

/// A is better by one metric, and B by another.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Swap {
    pub favours_a: MetricChange,
    pub favours_b: MetricChange,
    /// The weights differ, so both come from the confusion tables' plain counts.
    pub unweighted: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    pub format: u32,
    pub comparable: bool,
    pub differences: Vec<Difference>,
    /// Empty unless both OOB estimates measure the same thing, which other predictors do not prevent.
    pub performance: Vec<MetricChange>,
    pub swap: Option<Swap>,
    /// Empty unless the results are comparable.
    pub importance: Vec<ImportanceChange>,
}

impl Comparison {
    pub fn new(a: &Results, b: &Results) -> Self {
        let mut differences = Differences { a, b, found: Vec::new() };
        differences.of_data();
        differences.of_method();
        differences.of_settings();
        let differences = differences.found;
        let differs = |what: &str| differences.iter().any(|difference| difference.what == what);
        let comparable = !differences.iter().any(|difference| difference.breaks_comparability);
        let clusters = |results: &Results| {
            results.data.fingerprints.clusters.clone().map(|hashes| hashes.values)
        };
        let same_question = !differs("response") && !differs("rows") && clusters(a) == clusters(b);
        // Sensitivity and specificity follow the event class.
        let same_event = |change: &MetricChange| {
            a.data.positive == b.data.positive
                || !matches!(change.metric, Loss::Sensitivity | Loss::Specificity)
        };

        let unweighted = differs("weights");
        let metrics = |results: &Results| {
            if unweighted { plain_metrics(results) } else { saved_metrics(results) }
        };
        let changes =
            if same_question { metric_changes(&metrics(a), &metrics(b)) } else { Vec::new() };
        let entries = a.importance.iter().filter(|_| comparable);
        Self {
            format: Results::FORMAT,
            comparable,
            swap: find_swap(&changes, unweighted),
            performance: changes
                .into_iter()
                .filter(|change| !unweighted && same_event(change))
                .collect(),
            importance: entries
                .filter_map(|entry| {
                    importance_change(
                        entry,
                        b.importance.iter().find(|other| same_measure(entry, other))?,
                    )
                })
                .collect(),
            differences,
        }
    }
}

struct Differences<'a> {
    a: &'a Results,
    b: &'a Results,
    found: Vec<Difference>,
}

fn listed<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let names: Vec<&str> = names.collect();
    let more = if names.len() > LISTED {
        format!(" and {} more", names.len() - LISTED)
    } else {
        String::new()
    };
    if names.is_empty() {
        "none".into()
    } else {
        names[..names.len().min(LISTED)].join(", ") + &more
    }
}

impl Differences<'_> {
    /// Notes a difference if the descriptions differ, or if only the `hidden` data behind them does.
    fn check(
        &mut self,
        what: &str,
        breaks_comparability: bool,
        hidden: bool,
        describe: impl Fn(&Results) -> String,
    ) {
        let (a, mut b) = (describe(self.a), describe(self.b));
        if a == b && !hidden {
            return;
        } else if a == b {
            b += ", but not the same";
        }
        self.found.push(Difference { what: what.into(), a, b, breaks_comparability });
    }

    fn of_data(&mut self) {
        let (a, b) = (&self.a.data, &self.b.data);
        let in_b: HashMap<&str, &PredictorSummary> =
            b.predictors.iter().map(|own| (&*own.name, own)).collect();
        let shared: Vec<_> =
            a.predictors.iter().filter_map(|own| Some((own, *in_b.get(&*own.name)?))).collect();
        let (targets, pairs) = (
            (&a.fingerprints.target, &b.fingerprints.target),
            shared.iter().map(|(a, b)| (&a.fingerprint, &b.fingerprint)),
        );
        let most = |same: fn(&crate::Fingerprint, &crate::Fingerprint) -> bool| {
            2 * pairs.clone().filter(|(a, b)| same(a, b)).count() > shared.len()
        };
        // The rows are the same if their target is, or if most of their predictors are.
        let in_order = targets.0 == targets.1 || most(|a, b| a.order == b.order);
        let same_rows =
            a.rows_used == b.rows_used && (in_order || most(|a, b| a.values == b.values));
        let changed = |a: &crate::Fingerprint, b: &crate::Fingerprint| {
            same_rows && (a.values != b.values || (in_order && a.order != b.order))
        };
        let optional = |pick: fn(&crate::Fingerprints) -> &Option<crate::Fingerprint>| match (
            pick(&a.fingerprints),
            pick(&b.fingerprints),
        ) {
            (Some(a), Some(b)) => changed(a, b),
            _ => false,
        };

        self.check(
            "response",
            true,
            changed(targets.0, targets.1) || optional(|all| &all.exposure),
            |results| {
                let classes = listed(results.oob.classes.iter().map(|class| &*class.label));
                let classes = if results.oob.classes.is_empty() {
                    String::new()
                } else {
                    format!(" ({classes})")
                };
                let exposure = results
                    .settings
                    .exposure
                    .as_ref()
                    .map_or(String::new(), |name| format!(" per {name}"));
                format!("{} of {}{classes}{exposure}", results.data.task, results.data.target)
            },
        );
        self.check("rows", true, !same_rows, |results| format!("{} rows", results.data.rows_used));
        if same_rows && !in_order {
            self.check("row_order", false, true, |_| "the rows' order".into());
        }
        let common: HashMap<&str, bool> = shared
            .iter()
            .map(|(a, b)| (&*a.name, a.kind != b.kind || changed(&a.fingerprint, &b.fingerprint)))
            .collect();
        self.check("predictors", true, false, |results| {
            let own = results
                .data
                .predictors
                .iter()
                .map(|own| &*own.name)
                .filter(|name| !common.contains_key(name));
            format!("{} predictors; only here: {}", results.data.predictors.len(), listed(own))
        });
        self.check("coding", true, common.values().any(|&recoded| recoded), |results| {
            let recoded =
                results.data.predictors.iter().filter(|own| common.get(&*own.name) == Some(&true));
            let described: Vec<String> = recoded
                .map(|own| format!("{} ({}, {} values)", own.name, own.kind, own.distinct))
                .collect();
            listed(described.iter().map(String::as_str))
        });
        self.check("weights", true, optional(|all| &all.weights), |results| {
            let classes = results
                .settings
                .class_weight
                .iter()
                .map(|(label, weight)| format!("{label}={weight}"));
            let parts: Vec<String> =
                results.settings.weight.iter().cloned().chain(classes).collect();
            listed(
                parts
                    .iter()
                    .map(String::as_str)
                    .filter(|_| results.data.fingerprints.weights.is_some()),
            )
        });
        self.check("sampling", true, optional(|all| &all.clusters), |results| {
            let forest = &results.settings.forest;
            let unit = results
                .settings
                .cluster
                .as_ref()
                .map_or("rows".into(), |name| format!("clusters of {name}"));
            let (manner, balance) = (
                if forest.replace { "with" } else { "without" },
                if forest.balance { ", balanced" } else { "" },
            );
            format!("{} of the {unit}, {manner} replacement{balance}", forest.sample_fraction)
        });
    }

    fn of_method(&mut self) {
        let (a, b) = (&self.a.importance, &self.b.importance);
        if a.is_empty() || b.is_empty() {
            return;
        }
        let lead = |entries: &[Importance]| entries.iter().find_map(|entry| entry.loss);
        if lead(a).is_some() && lead(b).is_some() {
            self.check("loss", true, false, |results| {
                lead(&results.importance).map(|loss| loss.to_string()).unwrap_or_default()
            });
        }
        let definition = |entry: &Importance| (entry.measure, entry.repeats, entry.threshold);
        let shared = a.iter().any(|own| b.iter().any(|other| definition(own) == definition(other)));
        let redefined = a.iter().any(|own| {
            b.iter()
                .any(|other| own.measure == other.measure && definition(own) != definition(other))
        });
        self.check("importance", !shared || redefined, false, |results| {
            let describe = |entry: &Importance| {
                let repeats = entry
                    .repeats
                    .filter(|&repeats| repeats > 1)
                    .map(|repeats| format!(" with {repeats} shuffles"));
                let threshold = entry.threshold.map(|threshold| format!(" at {threshold}"));
                format!(
                    "{}{}{}",
                    entry.measure,
                    repeats.unwrap_or_default(),
                    threshold.unwrap_or_default()
                )
            };
            let names: std::collections::BTreeSet<String> =
                results.importance.iter().map(describe).collect();
            listed(names.iter().map(String::as_str))
        });
    }

    fn of_settings(&mut self) {
        self.check("trees", false, false, |results| results.settings.forest.trees.to_string());
        self.check("mtry", false, false, |results| results.settings.forest.mtry.to_string());
        self.check("min_leaf", false, false, |results| {
            results.settings.forest.min_leaf.to_string()
        });
        self.check("min_split", false, false, |results| {
            results.settings.forest.min_split.to_string()
        });
        self.check("max_depth", false, false, |results| {
            results.settings.forest.max_depth.map_or("none".into(), |depth| depth.to_string())
        });
        self.check("level_penalty", false, false, |results| {
            results.settings.forest.level_penalty.to_string()
        });
        self.check("seed", false, false, |results| results.settings.forest.seed.to_string());
        if self.a.data.positive.is_some() && self.b.data.positive.is_some() {
            self.check("positive", false, false, |results| {
                results.data.positive.clone().unwrap_or_default()
            });
        }
    }
}

fn saved_metrics(results: &Results) -> BTreeMap<Loss, Figure> {
    results
        .performance
        .iter()
        .filter_map(|(&loss, metric)| Some((loss, Figure { value: metric.value?, se: metric.se? })))
        .collect()
}

/// Error and balanced accuracy from the confusion table, whatever the weights were.
fn plain_metrics(results: &Results) -> BTreeMap<Loss, Figure> {
    let classes = &results.oob.classes;
    let share = |hits: f64, rows: f64| Figure {
        value: hits / rows,
        se: (hits * (rows - hits) / rows.powi(3)).sqrt(),
    };
    let counts = classes.iter().enumerate().map(|(own, class)| {
        (class.predicted.get(own).map_or(0.0, |&hits| hits as f64), class.rows_scored as f64)
    });
    let (hits, rows) = counts.clone().fold((0.0, 0.0), |sum, own| (sum.0 + own.0, sum.1 + own.1));
    let recalls = counts.map(|(hits, rows)| share(hits, rows));
    let (sum, variance) =
        recalls.fold((0.0, 0.0), |sum, recall| (sum.0 + recall.value, sum.1 + recall.se.powi(2)));
    let balanced =
        Figure { value: sum / classes.len() as f64, se: variance.sqrt() / classes.len() as f64 };
    [(Loss::Error, share(rows - hits, rows)), (Loss::BalancedAccuracy, balanced)]
        .into_iter()
        .filter(|(_, figure)| figure.se.is_finite())
        .collect()
}

/// How many standard errors larger `b` is.
fn z(a: Figure, b: Figure) -> f64 {
    ((b.value - a.value) / a.se.hypot(b.se).max(f64::MIN_POSITIVE)).clamp(-1e6, 1e6)
}

fn metric_changes(a: &BTreeMap<Loss, Figure>, b: &BTreeMap<Loss, Figure>) -> Vec<MetricChange> {
    let change = |(&metric, &a): (&Loss, &Figure)| {
        let b = *b.get(&metric)?;
        let z = if metric.better() == Better::Higher { z(a, b) } else { z(b, a) };
        Some(MetricChange { metric, a, b, z, beyond_noise: z.abs() > z_for(1) })
    };
    a.iter().filter_map(change).collect()
}

/// Sensitivity and specificity always trade against each other, so they make no swap.
fn find_swap(changes: &[MetricChange], unweighted: bool) -> Option<Swap> {
    let overall = changes.iter().filter(|change| {
        !matches!(change.metric, Loss::Sensitivity | Loss::Specificity | Loss::R2)
    });
    let by_z = |a: &&MetricChange, b: &&MetricChange| a.z.total_cmp(&b.z);
    let (favours_a, favours_b) =
        (overall.clone().min_by(by_z)?.clone(), overall.max_by(by_z)?.clone());
    (favours_a.z <= -LEANS && favours_b.z >= LEANS).then_some(Swap {
        favours_a,
        favours_b,
        unweighted,
    })
}

fn same_measure(a: &Importance, b: &Importance) -> bool {
    (a.measure, a.loss) == (b.measure, b.loss)
}

/// `None` for a measure without standard errors, whose changes cannot be told from noise.
fn importance_change(a: &Importance, b: &Importance) -> Option<ImportanceChange> {
    let in_b: HashMap<&[String], &Value> =
        b.values.iter().map(|value| (&value.predictors[..], value)).collect();
    let (figure, least) = (
        |value: &Value| Some(Figure { value: value.value?, se: value.error()? }),
        z_for(a.values.len()),
    );
    let change = |own: &Value| {
        let other = *in_b.get(&own.predictors[..])?;
        let (a, b, ranges) = (figure(own)?, figure(other)?, own.rank_range.zip(other.rank_range));
        let rank_beyond_noise = ranges.is_some_and(|(a, b)| a.1 < b.0 || b.1 < a.0);
        let (ranks, value_beyond_noise) = (own.rank.zip(other.rank), z(a, b).abs() > least);
        let shown = rank_beyond_noise
            || value_beyond_noise
            || ranks.is_none_or(|(a, b)| a.min(b) <= LISTED);
        shown.then(|| ValueChange {
            predictors: own.predictors.clone(),
            a,
            b,
            ranks,
            value_beyond_noise,
            rank_beyond_noise,
        })
    };
    let mut values: Vec<ValueChange> = a.values.iter().filter_map(change).collect();
    values.sort_by(|first, second| second.a.value.total_cmp(&first.a.value));
    Some(ImportanceChange { measure: a.measure, loss: a.loss?, values })
}
