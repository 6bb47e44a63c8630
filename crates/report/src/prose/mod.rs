//! The sentences that the screen, the JSON and the HTML report share.

pub mod command;
pub mod comparison;
pub mod conclusion;
pub mod coverage;
pub mod difference;
pub mod heading;
pub mod reasons;
pub mod verdict;

use silvics_diagnose::Figure;

use crate::names::name;
use crate::numbers::{count, points, points_with_error};

/// Lists items as a sentence does: "a", "a and b", or "a, b and c".
pub fn joined(items: impl IntoIterator<Item = String>) -> String {
    let items: Vec<String> = items.into_iter().collect();
    match items.split_last() {
        Some((last, [])) => last.clone(),
        Some((last, rest)) => format!("{} and {last}", rest.join(", ")),
        None => String::new(),
    }
}

/// Lists `limit` items and says how many more there are. A single further item is listed instead,
/// since that is no longer.
pub fn some_of(items: impl ExactSizeIterator<Item = String>, limit: usize) -> String {
    let shown = if items.len() <= limit + 1 { items.len() } else { limit };
    let more = (items.len() > shown).then(|| format!("{} more", count(items.len() - shown)));
    joined(items.take(shown).chain(more))
}

/// Lists names from the user's data as [`some_of`] does, each made safe and short.
pub fn some_names(names: &[String], limit: usize) -> String {
    some_of(names.iter().map(|text| name(text)), limit)
}

/// Chooses the form of a word that agrees with the number of `subjects`.
pub fn agree<'a, T>(subjects: &[T], one: &'a str, several: &'a str) -> &'a str {
    if subjects.len() == 1 { one } else { several }
}

/// Writes a figure in skill points, as in "30.2".
pub fn without_error(figure: Figure) -> String {
    points(figure.value / 100.0)
}

/// Writes a figure in skill points with its standard error, as in "30.2 +-1.2", unless that is
/// zero.
pub fn with_error(figure: Figure) -> String {
    points_with_error(figure.value / 100.0, Some(figure.se / 100.0).filter(|&se| se != 0.0))
}

/// Says what a change costs, as in "loses 2.0 +-0.5", or what it gains if that is negative.
pub fn loses_or_gains(lost: Figure) -> String {
    let verb = if lost.value < 0.0 { "gains" } else { "loses" };
    format!("{verb} {}", with_error(Figure { value: lost.value.abs(), ..lost }))
}

pub const NO_COST: &str = "nothing";

/// Writes a cost in skill points, or [`NO_COST`] unless it shows above zero.
pub fn cost(lost: Figure) -> String {
    if lost.value < 0.05 { NO_COST.into() } else { without_error(lost) }
}

/// Writes a share as a whole percentage, or with a decimal if it is near 0 or 1.
pub fn rough_percent(share: f64) -> String {
    if share == 0.0 || share == 1.0 || (0.095..0.995).contains(&share) {
        crate::numbers::whole_percent(share)
    } else {
        crate::numbers::percent(share)
    }
}

/// Puts the first letter of `text` in upper case.
pub fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
