//! Converting a column of texts to the levels of a factor.

use foldhash::HashMap;
use silvics_forest::{Values, respellings};

use super::TextColumn;
use crate::Note;
use crate::typing::known;

impl TextColumn<'_> {
    /// Reads the column as the `levels` that a model has, so that other spellings of them are
    /// found.
    pub(super) fn to_known_levels(&self, levels: &[String]) -> Values {
        let is_value =
            |level: &String| level.parse::<f64>().is_ok() || level == "TRUE" || level == "FALSE";
        let among_values = levels.iter().all(is_value);
        known::levels(self.texts, self.codes, levels, |text| self.is_blank(text, among_values))
    }

    /// Makes a level of each distinct text, without the spaces around it. Truth values get one
    /// spelling each.
    pub(super) fn to_levels(&self, notes: &mut Vec<Note>) -> Values {
        let holds_truth_values = self.holds_truth_values();
        let keeps_na = self.listed_blanks.is_none() && self.holds_region_codes();
        let mut levels = Vec::new();
        let mut code_of_level = HashMap::default();
        let mut new_codes = vec![0];
        for text in self.texts.iter().map(|text| text.trim()) {
            if keeps_na && text == "NA" {
                notes.push(Note::NaKept(self.name.into()));
            } else if self.is_blank(text, holds_truth_values) {
                notes.extend(self.note_on_blank(text));
                new_codes.push(0);
                continue;
            }
            let level = if holds_truth_values { text.to_uppercase() } else { text.to_owned() };
            // The texts are distinct, so a level can come twice only if spaces were removed.
            let was_padded = !holds_truth_values && code_of_level.contains_key(&level);
            if was_padded && !matches!(notes.last(), Some(Note::Padding { .. })) {
                notes.push(Note::Padding { column: self.name.into(), text: level.clone() });
            }
            new_codes.push(*code_of_level.entry(level).or_insert_with_key(|level| {
                levels.push(level.clone());
                levels.len() as u32
            }));
        }
        notes.extend(self.note_on_spellings(&levels));
        Values::Levels {
            levels,
            codes: self.codes.iter().map(|&code| new_codes[code as usize]).collect(),
        }
    }

    fn holds_truth_values(&self) -> bool {
        let is_truth =
            |text: &str| text.eq_ignore_ascii_case("true") || text.eq_ignore_ascii_case("false");
        !self.entries.is_empty() && self.entry_texts().all(is_truth)
    }

    /// Tells whether the texts look like codes of countries or regions, among which "NA" is Namibia
    /// or North America.
    fn holds_region_codes(&self) -> bool {
        let is_code = |text: &str| {
            (2..=5).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_uppercase())
        };
        // "NO" is more often an answer than Norway.
        let countries = self.entry_texts().filter(|text| text.len() == 2 && *text != "NO").count();
        let names_a_region =
            || self.entry_texts().any(|text| ["EU", "EMEA", "APAC"].contains(&text));
        self.entry_texts().all(is_code) && (countries >= 2 || names_a_region())
    }

    /// Tells of a text that was read as a blank, unless the user would expect that.
    fn note_on_blank(&self, text: &str) -> Option<Note> {
        let is_expected = self.listed_blanks.is_some() || text.is_empty() || text == "NA";
        (!is_expected).then(|| Note::Blank { column: self.name.into(), text: text.into() })
    }

    /// Tells of levels that look like two spellings of one.
    fn note_on_spellings(&self, levels: &[String]) -> Option<Note> {
        let pairs = respellings(levels);
        let (&(first, second), more) = pairs.split_first()?;
        Some(Note::Spellings {
            column: self.name.into(),
            spellings: [first.into(), second.into()],
            more: more.len(),
        })
    }
}
