//! A key or a row number among the predictors.

use silvics_forest::{Predictor, Result, Scale};

use super::Outcome;
use crate::diagnosis::Lab;
use crate::{Cause, Finding, Severity};

const MIN_ROWS: usize = 30;
const DISTINCT_SHARE: f64 = 0.95;
/// A serial number spans at most this many values for each row, or the second if the file is in its order.
const MAX_SPAN: (f64, f64) = (3.0, 100.0);
/// What it must earn to invalidate the OOB estimate.
const EARNS: f64 = 2.0;

#[derive(Clone, Copy, PartialEq)]
enum Key {
    /// Names or serial numbers.
    Plain,
    /// Whole numbers spread evenly and thinly, which a measurement could be too.
    Scattered,
}

fn as_key(predictor: &Predictor, rows: usize) -> Option<Key> {
    if rows < MIN_ROWS || (predictor.distinct() as f64) < DISTINCT_SHARE * rows as f64 {
        return None;
    }
    let Scale::Numbers(values) = &predictor.scale else {
        return predictor.is_categorical().then_some(Key::Plain);
    };
    if values.iter().any(|value| value.fract() != 0.0) {
        return None;
    }
    let (count, span) = (values.len() as f64, values[values.len() - 1] - values[0]);
    let consecutive = values.windows(2).filter(|pair| pair[1] - pair[0] == 1.0).count() as f64;
    let stray =
        |(place, value): (usize, &f64)| ((value - values[0]) / span - place as f64 / count).abs();
    let even = values.iter().enumerate().map(stray).fold(0.0, f64::max) < 1.6 / count.sqrt();
    let steps = values.windows(2).all(|pair| pair[1] - pair[0] == values[1] - values[0]);
    let ranks = predictor.ranks();
    let in_file_order = even && (ranks.is_sorted() || ranks.iter().rev().is_sorted());
    if steps
        || consecutive >= 0.8 * count
        || span <= count * if in_file_order { MAX_SPAN.1 } else { MAX_SPAN.0 }
    {
        return Some(Key::Plain);
    }
    (even && predictor.distinct() == rows && values[0] >= 1e4).then_some(Key::Scattered)
}

/// Also returns the identifiers.
pub fn check(lab: &Lab<'_>) -> Result<(Outcome, Vec<usize>)> {
    let is_key = |&index: &usize| match as_key(lab.predictor(index), lab.data.rows()) {
        Some(Key::Scattered) => !lab.relied_on.figures[index].clears(0.0, 2.0),
        key => key.is_some(),
    };
    let keys: Vec<usize> = lab.order.iter().copied().filter(is_key).collect();
    if keys.is_empty() {
        return Ok((Outcome::PASSED, keys));
    }
    let refit = lab.refit_without(&keys)?;
    let severity = if refit.lost.clears(EARNS, 3.0) { Severity::Invalid } else { Severity::Note };
    let skill_with = lab.pilot_score.skill(lab.data);
    let cause = Cause::Identifier(crate::Identifier {
        skill_with,
        skill_without: refit.skill,
        lost: refit.lost,
        threshold: EARNS,
    });
    Ok((Finding { cause, severity, predictors: lab.names(&keys) }.into(), keys))
}
