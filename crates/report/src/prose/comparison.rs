//! A comparison of two results, A and B, in words.

use silvics_diagnose::{Comparison, Figure, ImportanceChange, MetricChange};

use super::{joined, some_of};
use crate::names::{loss_name, name};
use crate::numbers::significant;

pub fn title(comparison: &Comparison) -> &'static str {
    if comparison.comparable { "Comparable" } else { "Not comparable" }
}

pub fn shown(figure: Figure) -> String {
    format!("{} +-{}", significant(figure.value, 4), significant(figure.se, 2))
}

pub fn judgement(change: &MetricChange) -> &'static str {
    match change.beyond_noise {
        false => "within noise",
        true if change.z > 0.0 => "B is better",
        true => "A is better",
    }
}

/// The sentences that follow the title.
pub fn summary(comparison: &Comparison) -> Vec<String> {
    let differing = |breaks: bool| {
        joined(
            comparison
                .differences
                .iter()
                .filter(|own| own.breaks_comparability == breaks)
                .map(|own| own.what.replace("row_order", "row order")),
        )
    };
    let (broken, settings) = (differing(true), differing(false));
    let mut sentences = vec![match (comparison.comparable, comparison.performance.is_empty()) {
        (true, _) => "The response, rows, predictors, coding, loss, weights, sampling and importance definition are the same.".into(),
        (false, true) => format!("The two differ in their {broken}, so neither their performance nor their importances can be compared."),
        (false, false) => format!("The two differ in their {broken}, so their importances cannot be compared. Their OOB performance is of the same rows, and can."),
    }];
    sentences.extend((!settings.is_empty()).then(|| {
        format!("They {}differ in {settings}.", if comparison.comparable { "" } else { "also " })
    }));
    for (side, verdict) in [("A", "A is better"), ("B", "B is better")] {
        let metrics = joined(
            comparison
                .performance
                .iter()
                .filter(|change| judgement(change) == verdict)
                .map(|change| loss_name(change.metric).into()),
        );
        sentences.extend(
            (!metrics.is_empty()).then(|| format!("{side} is better beyond noise by {metrics}.")),
        );
    }
    if !comparison.performance.is_empty()
        && comparison.performance.iter().all(|change| !change.beyond_noise)
    {
        sentences.push("No difference in performance exceeds noise.".into());
    }
    if let Some(swap) = &comparison.swap {
        let part = |side: &str, change: &MetricChange, own: Figure, other: Figure| {
            let noise = if change.beyond_noise { "" } else { ", within noise" };
            format!(
                "{side} is better by {} ({} against {}{noise})",
                loss_name(change.metric),
                significant(own.value, 3),
                significant(other.value, 3)
            )
        };
        let (a, b) = (&swap.favours_a, &swap.favours_b);
        let counts = if swap.unweighted { "Counting every row alike, the" } else { "The" };
        sentences.push(format!("{counts} two swap order between metrics: {}, but {}. Choose the metric that matches the objective.", part("A", a, a.a, a.b), part("B", b, b.b, b.a)));
    }
    sentences
}

pub fn importance_summary(change: &ImportanceChange) -> String {
    let names = |keep: fn(&&silvics_diagnose::ValueChange) -> bool| {
        let names: Vec<String> = change
            .values
            .iter()
            .filter(keep)
            .map(|own| name(&own.predictors.join(" + ")))
            .collect();
        (!names.is_empty()).then(|| some_of(names.into_iter(), 5))
    };
    let ranks = names(|own| own.rank_beyond_noise)
        .map_or("no rank changes beyond noise".into(), |names| {
            format!("the rank of {names} changes beyond noise")
        });
    let values = names(|own| own.value_beyond_noise)
        .map_or(String::new(), |names| format!("; the value of {names} does"));
    format!("{} under {}: {ranks}{values}.", change.measure, loss_name(change.loss))
}

pub const METHOD: &str =
    "+- is 1 s.e. The tests are unpaired, so on the same rows they err towards \"within noise\".";
