//! The sentences that the screen, the JSON and the HTML report share.

pub mod command;
pub mod comparison;
pub mod heading;
pub mod verdict;

use silvics_diagnose::Figure;

use crate::names::name;
use crate::numbers::{count, points, points_with_error};

/// "a", "a and b", "a, b and c".
pub fn joined(items: impl IntoIterator<Item = String>) -> String {
    let items: Vec<String> = items.into_iter().collect();
    match items.split_last() {
        Some((last, [])) => last.clone(),
        Some((last, rest)) => format!("{} and {last}", rest.join(", ")),
        None => String::new(),
    }
}

/// At most `limit` of `items`, and how many more there are.
pub fn some_of(items: impl ExactSizeIterator<Item = String>, limit: usize) -> String {
    let shown = if items.len() <= limit + 1 { items.len() } else { limit };
    let more = (items.len() > shown).then(|| format!("{} more", count(items.len() - shown)));
    joined(items.take(shown).chain(more))
}

pub fn some_names(names: &[String], limit: usize) -> String {
    some_of(names.iter().map(|own| name(own)), limit)
}

/// The verb for one subject, or for several.
pub fn agree<'a, T>(subjects: &[T], one: &'a str, several: &'a str) -> &'a str {
    if subjects.len() == 1 { one } else { several }
}

/// Skill points without their error.
pub fn without_error(figure: Figure) -> String {
    points(figure.value / 100.0)
}

pub fn with_error(figure: Figure) -> String {
    points_with_error(figure.value / 100.0, Some(figure.se / 100.0))
}

/// A share as a whole percentage, or with a decimal where that would hide it.
pub fn rough_percent(share: f64) -> String {
    if share == 0.0 || share == 1.0 || (0.095..0.995).contains(&share) {
        format!("{:.0}%", 100.0 * share)
    } else {
        crate::numbers::percent(share)
    }
}

/// With its first letter in upper case.
pub fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
