//! What the predictors are like, before any forest: how they relate, and which rows belong
//! together.

pub mod association;
pub mod copies;
pub mod gates;
pub mod profile;
mod reproducers;
pub mod units;

use silvics_forest::{Column, Predictor};

/// For each rank, the share of the filled rows that lie below it, counting half of its own. The
/// rank of blanks gets NaN.
pub fn midranks(predictor: &Predictor) -> Vec<f64> {
    let sizes = predictor.frequencies();
    let filled: u32 = sizes[1..].iter().sum();
    let mut below = 0;
    let midrank = |&size: &u32| {
        below += size;
        (f64::from(below) - f64::from(size) / 2.0) / f64::from(filled)
    };
    [f64::NAN].into_iter().chain(sizes[1..].iter().map(midrank)).collect()
}

/// Each row's midrank.
pub fn row_midranks(predictor: &Predictor) -> Vec<f64> {
    let midranks = midranks(predictor);
    predictor.ranks().iter().map(|&rank| midranks[rank as usize]).collect()
}

/// Makes a nameless predictor of `values`.
pub fn ranked(values: Vec<f64>) -> Predictor {
    let rows: Vec<u32> = (0..values.len() as u32).collect();
    Predictor::new(&Column::numbers("", values), &rows)
}

/// What `rank` stands for, as text, or `None` for a blank.
pub fn spelt(predictor: &Predictor, rank: u32) -> Option<String> {
    let index = rank.checked_sub(1)? as usize;
    Some(predictor.levels().map_or_else(
        || predictor.values().unwrap_or_default()[index].to_string(),
        |levels| levels[index].clone(),
    ))
}
