//! One difference between two results, in words.

use std::collections::BTreeSet;

use serde::Serialize;
use serde_json::Value;
use silvics_diagnose::{
    Change, Comparison, Difference, Holdout, MeasureUsed, PredictorSummary, PredictorsUsed,
    ResponseUsed, SamplingUsed, Sides, WeightsUsed,
};

/// A list names this many items, and then says how many more there are.
const MAX_LISTED: usize = 10;

/// A difference as the screen, the page and the JSON give it.
#[derive(Serialize)]
pub struct WordedDifference {
    /// What differs: a word such as `rows`, or the name of a forest setting.
    pub what: String,
    pub a: String,
    pub b: String,
    pub breaks_comparability: bool,
}

/// Puts each of a comparison's differences into words.
pub fn differences(comparison: &Comparison) -> Vec<WordedDifference> {
    comparison.differences.iter().map(worded).collect()
}

fn worded(difference: &Difference) -> WordedDifference {
    let (what, Sides { a, mut b }) = match difference {
        Difference::Response(used) => ("response", used.map(response)),
        Difference::Rows(rows) => ("rows", rows.map(|rows| format!("{rows} rows"))),
        Difference::RowOrder => {
            let order = String::from("the rows' order");
            ("row_order", Sides { a: order.clone(), b: order })
        }
        Difference::Predictors(used) => ("predictors", used.map(predictors)),
        Difference::Coding(recoded) => {
            ("coding", recoded.map(|all| listed(all.iter().map(coding))))
        }
        Difference::Weights(used) => ("weights", used.map(weights)),
        Difference::Sampling(used) => ("sampling", used.map(sampling)),
        Difference::HeldOut(used) => ("held_out", used.map(held_out)),
        Difference::RankedUnder(changes) => ("ranked_under", changes.map(|own| ranked_under(own))),
        Difference::Loss(loss) => ("loss", loss.map(ToString::to_string)),
        Difference::Importance(used) => ("importance", used.map(|all| measures(all))),
        Difference::Setting { name, values } => (name.as_str(), values.map(setting)),
        Difference::Positive(class) => ("positive", class.clone()),
    };
    // The descriptions are alike if only the data behind them differs.
    if a == b {
        b += ", but not the same";
    }
    WordedDifference {
        what: what.into(),
        a,
        b,
        breaks_comparability: difference.breaks_comparability(),
    }
}

fn listed(items: impl IntoIterator<Item = String>) -> String {
    let items: Vec<String> = items.into_iter().collect();
    match items.len() {
        0 => "none".into(),
        1..=MAX_LISTED => items.join(", "),
        all => format!("{} and {} more", items[..MAX_LISTED].join(", "), all - MAX_LISTED),
    }
}

fn response(used: &ResponseUsed) -> String {
    let mut text = format!("{} of {}", used.task, used.target);
    if !used.classes.is_empty() {
        text += &format!(" ({})", listed(used.classes.clone()));
    }
    if let Some(exposure) = &used.exposure {
        text += &format!(" per {exposure}");
    }
    text
}

fn predictors(used: &PredictorsUsed) -> String {
    format!("{} predictors; only here: {}", used.count, listed(used.only_here.clone()))
}

fn coding(predictor: &PredictorSummary) -> String {
    format!("{} ({}, {} values)", predictor.name, predictor.kind, predictor.distinct)
}

fn weights(used: &WeightsUsed) -> String {
    let by_class = used.by_class.iter().map(|(label, weight)| format!("{label}={weight}"));
    listed(used.column.iter().cloned().chain(by_class))
}

fn sampling(used: &SamplingUsed) -> String {
    let units = crate::sampling::words(&used.sampling, None).drawn;
    let manner = if used.replace { "with" } else { "without" };
    let balance = if used.balance { ", balanced" } else { "" };
    format!("{} of the {units}, {manner} replacement{balance}", used.sample_fraction)
}

fn held_out(holdout: &Option<Holdout>) -> String {
    holdout.as_ref().map_or("out of bag".into(), |own| crate::sampling::holdout_words(own).manner)
}

fn ranked_under(changes: &[Change]) -> String {
    if changes.is_empty() { "as fitted".into() } else { crate::sampling::new_use(changes) }
}

fn measures(all: &[MeasureUsed]) -> String {
    let describe = |used: &MeasureUsed| {
        let mut text = used.measure.to_string();
        if let Some(repeats) = used.repeats.filter(|&repeats| repeats > 1) {
            text += &format!(" with {repeats} shuffles");
        }
        if let Some(threshold) = used.threshold {
            text += &format!(" at {threshold}");
        }
        text
    };
    let alphabetical: BTreeSet<String> = all.iter().map(describe).collect();
    listed(alphabetical)
}

fn setting(value: &Value) -> String {
    match value {
        Value::Null => "none".into(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}
