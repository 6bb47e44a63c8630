//! What the predictors are like, before any forest: how they relate, and which rows belong together.

pub mod association;
pub mod copies;
pub mod units;

use silvics_forest::{Column, Predictor, Target, Task};

/// Each rank's share of the filled rows below it, with half of its own. Blanks get NaN.
pub fn midranks(predictor: &Predictor) -> Vec<f64> {
    let sizes = predictor.frequencies();
    let (filled, mut below) = (sizes[1..].iter().sum::<u32>(), 0);
    let midrank = |&size: &u32| {
        below += size;
        (f64::from(below) - f64::from(size) / 2.0) / f64::from(filled)
    };
    [f64::NAN].into_iter().chain(sizes[1..].iter().map(midrank)).collect()
}

pub fn ranked(values: Vec<f64>) -> Predictor {
    let rows: Vec<u32> = (0..values.len() as u32).collect();
    Predictor::new(&Column::numbers("", values), &rows)
}

/// The target in the form of a predictor.
pub fn ranked_target(target: &Target) -> Predictor {
    let mut column = ranked(target.values.clone());
    if target.task == Task::Classification {
        column.scale = silvics_forest::Scale::Levels(target.classes.clone());
    }
    column
}

/// What `rank` stands for, as text. `None` for a blank.
pub fn spelt(predictor: &Predictor, rank: u32) -> Option<String> {
    let index = rank.checked_sub(1)? as usize;
    Some(predictor.levels().map_or_else(
        || predictor.values().unwrap_or_default()[index].to_string(),
        |levels| levels[index].clone(),
    ))
}
