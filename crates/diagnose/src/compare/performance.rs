//! How the OOB performance of two results differs.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{Difference, Side, Sides, z_of_rise};
use crate::figure::z_for;
use crate::loss::{Kind, Over};
use crate::{Better, Figure, Loss, Results};

/// A metric favours one result from this many standard errors, which another seed seldom reaches.
const MIN_Z_TO_FAVOUR: f64 = 0.5;

/// One metric in both results.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct MetricChange {
    pub metric: Loss,
    pub a: Figure,
    pub b: Figure,
    /// How many standard errors better B is.
    pub z: f64,
    pub beyond_noise: bool,
}

impl MetricChange {
    /// Returns the result that is better beyond noise, if either is.
    pub fn better_side(&self) -> Option<Side> {
        self.beyond_noise.then_some(if self.z > 0.0 { Side::B } else { Side::A })
    }
}

/// A is better by one metric, and B by another.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Swap {
    pub favours_a: MetricChange,
    pub favours_b: MetricChange,
    /// The weights differ, so both metrics come from the confusion tables' plain counts.
    pub unweighted: bool,
}

/// What a metric is good for in a comparison.
#[derive(PartialEq)]
enum Scope {
    /// It judges the predictions for all rows.
    Overall,
    /// It judges one side of the event class, so it depends on which class that is. Such metrics
    /// always trade against each other, so they make no swap.
    OneClass,
    /// It restates another metric on another scale.
    Restated,
}

fn scope(metric: Loss) -> Scope {
    match metric.definition().kind {
        Kind::Ranking(_) => Scope::Overall,
        Kind::MeanOverRows(mean) => match mean.over {
            Over::AllRows | Over::EachClass => Scope::Overall,
            Over::Events | Over::NonEvents => Scope::OneClass,
            Over::AllRowsRelative => Scope::Restated,
        },
    }
}

/// Returns the metrics that can be compared in spite of the `differences`, and any swap of order.
pub fn compare(
    results: Sides<&Results>,
    differences: &[Difference],
) -> (Vec<MetricChange>, Option<Swap>) {
    let other_response_or_rows = differences.iter().any(|difference| {
        matches!(difference, Difference::Response(_) | Difference::Rows(_) | Difference::HeldOut(_))
    });
    let clusters = results
        .map(|results| results.data.fingerprints.clusters.clone().map(|hashes| hashes.values));
    let scheme = results.map(|results| std::mem::discriminant(&results.settings.sampling()));
    if other_response_or_rows || scheme.a != scheme.b || clusters.a != clusters.b {
        return (Vec::new(), None);
    }
    if differences.iter().any(|difference| matches!(difference, Difference::Weights(_))) {
        let changes = metric_changes(&results.map(|results| unweighted_metrics(results)));
        return (Vec::new(), find_swap(&changes).map(|swap| Swap { unweighted: true, ..swap }));
    }
    let mut changes = metric_changes(&results.map(|results| saved_metrics(results)));
    if results.a.data.positive != results.b.data.positive {
        changes.retain(|change| scope(change.metric) != Scope::OneClass);
    }
    let swap = find_swap(&changes);
    (changes, swap)
}

fn saved_metrics(results: &Results) -> BTreeMap<Loss, Figure> {
    results
        .performance
        .iter()
        .filter_map(|(&loss, metric)| Some((loss, Figure { value: metric.value?, se: metric.se? })))
        .collect()
}

/// Computes the error and the balanced accuracy from the confusion table, whatever the weights
/// were.
fn unweighted_metrics(results: &Results) -> BTreeMap<Loss, Figure> {
    let classes = &results.oob.classes;
    let mut all_hits = 0.0;
    let mut all_rows = 0.0;
    let mut sum_of_recalls = 0.0;
    let mut sum_of_variances = 0.0;
    for (index, class) in classes.iter().enumerate() {
        let hits = class.predicted.get(index).map_or(0.0, |&hits| hits as f64);
        let recall = binomial_share(hits, class.rows_scored as f64);
        all_hits += hits;
        all_rows += class.rows_scored as f64;
        sum_of_recalls += recall.value;
        sum_of_variances += recall.se.powi(2);
    }
    let error = binomial_share(all_rows - all_hits, all_rows);
    let count = classes.len() as f64;
    let balanced_accuracy =
        Figure { value: sum_of_recalls / count, se: sum_of_variances.sqrt() / count };
    [(Loss::Error, error), (Loss::BalancedAccuracy, balanced_accuracy)]
        .into_iter()
        .filter(|(_, figure)| figure.se.is_finite())
        .collect()
}

fn binomial_share(hits: f64, rows: f64) -> Figure {
    Figure { value: hits / rows, se: (hits * (rows - hits) / rows.powi(3)).sqrt() }
}

fn metric_changes(metrics: &Sides<BTreeMap<Loss, Figure>>) -> Vec<MetricChange> {
    let change = |(&metric, &a): (&Loss, &Figure)| {
        let b = *metrics.b.get(&metric)?;
        let z = match metric.better() {
            Better::Higher => z_of_rise(a, b),
            Better::Lower => z_of_rise(b, a),
        };
        Some(MetricChange { metric, a, b, z, beyond_noise: z.abs() > z_for(1) })
    };
    metrics.a.iter().filter_map(change).collect()
}

/// Looks for one overall metric that favours A and another that favours B.
fn find_swap(changes: &[MetricChange]) -> Option<Swap> {
    let overall = || changes.iter().filter(|change| scope(change.metric) == Scope::Overall);
    let by_z = |first: &&MetricChange, second: &&MetricChange| first.z.total_cmp(&second.z);
    let favours_a = overall().min_by(by_z).filter(|change| change.z <= -MIN_Z_TO_FAVOUR)?;
    let favours_b = overall().max_by(by_z).filter(|change| change.z >= MIN_Z_TO_FAVOUR)?;
    Some(Swap { favours_a: favours_a.clone(), favours_b: favours_b.clone(), unweighted: false })
}
