//! A comparison of two results, A and B, in words.

use silvics_diagnose::{
    Comparison, Figure, ImportanceChange, MetricChange, Side, Swap, ValueChange,
};

use super::difference::differences;
use super::{joined, some_of};
use crate::losses::loss_name;
use crate::names::name;
use crate::numbers::significant;

/// The note under a comparison of performance.
pub const METHOD: &str =
    "+- is 1 s.e. The tests are unpaired, so on the same rows they err towards \"within noise\".";

pub fn title(comparison: &Comparison) -> &'static str {
    if comparison.comparable { "Comparable" } else { "Not comparable" }
}

/// Writes a figure in its own unit, with its standard error.
pub fn value_with_error(figure: Figure) -> String {
    format!("{} +-{}", significant(figure.value, 4), significant(figure.se, 2))
}

/// Says which result a metric favours.
pub fn judgement(change: &MetricChange) -> String {
    change.better_side().map_or("within noise".into(), |side| format!("{side} is better"))
}

/// Returns the paragraph that follows the title.
pub fn summary(comparison: &Comparison) -> String {
    let mut sentences = comparability(comparison);
    if comparison.comparable && comparison.performance.is_empty() {
        sentences.push("They have no error bars, so no difference can be judged.".into());
    }
    sentences.extend(performance(&comparison.performance));
    sentences.extend(comparison.swap.as_ref().map(swap_sentence));
    sentences.join(" ")
}

/// Says what differs, and what can be compared in spite of it.
fn comparability(comparison: &Comparison) -> Vec<String> {
    let mut breaking = Vec::new();
    let mut harmless = Vec::new();
    for difference in differences(comparison) {
        let list = if difference.breaks_comparability { &mut breaking } else { &mut harmless };
        list.push(match difference.what.as_str() {
            "row_order" => "row order".into(),
            "held_out" => "held-out rows".into(),
            "ranked_under" => "scheme for ranking".into(),
            _ => difference.what,
        });
    }
    let breaking = joined(breaking);
    let mut sentences = vec![if comparison.comparable {
        "The response, rows, predictors, coding, loss, weights, sampling and importance definition are the same.".into()
    } else if comparison.performance.is_empty() {
        format!(
            "The two differ in their {breaking}, so neither their performance nor their importances can be compared."
        )
    } else {
        format!(
            "The two differ in their {breaking}, so their importances cannot be compared. Their OOB performance is of the same rows, and can."
        )
    }];
    if !harmless.is_empty() {
        let also = if comparison.comparable { "" } else { "also " };
        sentences.push(format!("They {also}differ in {}.", joined(harmless)));
    }
    sentences
}

/// Says by which metrics each result is better.
fn performance(changes: &[MetricChange]) -> Vec<String> {
    let mut sentences = Vec::new();
    for side in [Side::A, Side::B] {
        let won = changes.iter().filter(|change| change.better_side() == Some(side));
        let metrics = joined(won.map(|change| loss_name(change.metric).into()));
        if !metrics.is_empty() {
            sentences.push(format!("{side} is better beyond noise by {metrics}."));
        }
    }
    if sentences.is_empty() && !changes.is_empty() {
        sentences.push("No difference in performance exceeds noise.".into());
    }
    sentences
}

fn swap_sentence(swap: &Swap) -> String {
    let advantage = |side: Side, change: &MetricChange| {
        let [better, worse] = match side {
            Side::A => [change.a, change.b],
            Side::B => [change.b, change.a],
        };
        format!(
            "{side} is better by {} ({} against {}{})",
            loss_name(change.metric),
            significant(better.value, 3),
            significant(worse.value, 3),
            if change.beyond_noise { "" } else { ", within noise" }
        )
    };
    format!(
        "{} two swap order between metrics: {}, but {}. Choose the metric that matches the objective.",
        if swap.unweighted { "Counting every row alike, the" } else { "The" },
        advantage(Side::A, &swap.favours_a),
        advantage(Side::B, &swap.favours_b)
    )
}

/// Says whose ranks and whose values changed beyond noise under one measure.
pub fn importance_summary(change: &ImportanceChange) -> String {
    let names_where = |has_changed: fn(&ValueChange) -> bool| {
        let changed = change.values.iter().filter(|value| has_changed(value));
        let names: Vec<String> = changed.map(|value| name(&value.predictors.join(" + "))).collect();
        (!names.is_empty()).then(|| some_of(names.into_iter(), 5))
    };
    let ranks = match names_where(|value| value.rank_beyond_noise) {
        Some(names) => format!("the rank of {names} changes beyond noise"),
        None => "no rank changes beyond noise".into(),
    };
    let values = match names_where(|value| value.value_beyond_noise) {
        Some(names) => format!("; the value of {names} does"),
        None => String::new(),
    };
    format!("{} under {}: {ranks}{values}.", change.measure, loss_name(change.loss))
}
