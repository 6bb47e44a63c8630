//! Columns whose levels a model has already fixed.

use foldhash::HashSet;
use silvics_forest::Values;

use super::numbers;
use crate::Decimal;

/// Reads each text as the `known` level that it spells, or else as a blank, or else as a new level.
pub fn levels(
    texts: &[String],
    codes: &[u32],
    known: &[String],
    is_blank: impl Fn(&str) -> bool,
) -> Values {
    let known: HashSet<&str> = known.iter().map(String::as_str).collect();
    let level = |text: &str| {
        // Fitting gave numbers and truth values one spelling each.
        let number = |mark| numbers::parse(text, mark).map(|amount| amount.value.to_string());
        let truth = Some(text.to_uppercase()).filter(|upper| upper == "TRUE" || upper == "FALSE");
        let spellings =
            [Some(text.to_owned()), truth, number(Decimal::Point), number(Decimal::Comma)];
        spellings
            .into_iter()
            .flatten()
            .find(|spelling| known.contains(spelling.as_str()))
            .or_else(|| (!is_blank(text)).then(|| text.to_owned()))
    };
    let found: Vec<Option<String>> = texts.iter().map(|text| level(text.trim())).collect();
    let codes = codes
        .iter()
        .map(|&code| if code > 0 && found[code as usize - 1].is_some() { code } else { 0 })
        .collect();
    Values::Levels { levels: found.into_iter().map(Option::unwrap_or_default).collect(), codes }
}
