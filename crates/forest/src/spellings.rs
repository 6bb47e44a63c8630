//! Which texts are one level, and which only look as if they might be.

use std::borrow::Cow;
use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;

/// These spaces look like the ordinary one, and differ only in that a line never breaks at them.
const NO_BREAK_SPACES: [char; 3] = ['\u{a0}', '\u{2007}', '\u{202f}'];

/// How much two texts may differ and still be one level.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Spellings {
    /// They may not differ at all. Trees that were grown elsewhere tell levels apart so.
    Exact,
    /// They may differ in ways that no reader can see: whether an accent is a character of its own,
    /// and the kind of a space.
    Equivalent,
    /// They may also differ in letter case, accents, spacing and light punctuation.
    Merged,
}

impl Spellings {
    pub fn merged_if(is_asked_for: bool) -> Self {
        if is_asked_for { Self::Merged } else { Self::Equivalent }
    }

    /// Returns a text that is the same for all the spellings of `level`.
    pub fn key(self, level: &str) -> Cow<'_, str> {
        match self {
            Self::Exact => level.into(),
            Self::Equivalent if level.is_ascii() => level.into(),
            Self::Equivalent => level.replace(NO_BREAK_SPACES, " ").nfc().collect(),
            Self::Merged => bare(level).into(),
        }
    }
}

/// Lists the pairs of levels that a reader can tell apart, but only by their letter case, accents,
/// spacing or light punctuation.
pub fn respellings(levels: &[String]) -> Vec<(&str, &str)> {
    let mut first_spelling = HashMap::new();
    let with_first = levels.iter().map(|level| {
        (*first_spelling.entry(bare(level)).or_insert(level.as_str()), level.as_str())
    });
    let as_seen = |level| Spellings::Equivalent.key(level);
    with_first.filter(|(first, own)| first != own && as_seen(first) != as_seen(own)).collect()
}

/// Strips a level of all that is only spelling.
fn bare(level: &str) -> String {
    let characters: Vec<char> = level.nfkd().flat_map(char::to_lowercase).collect();
    let kept = (0..characters.len()).filter(|&at| has_meaning(&characters, at));
    kept.map(|at| characters[at]).collect()
}

/// Whether the character at `at` tells levels apart. Punctuation can, as in "A-", "-1" and "1.5",
/// but not where it only joins words.
fn has_meaning(characters: &[char], at: usize) -> bool {
    let before = characters[..at].last().copied();
    let after = characters.get(at + 1).copied();
    let lies_between = |kind: fn(char) -> bool| before.is_some_and(kind) && after.is_some_and(kind);
    match characters[at] {
        '.' => after.is_some_and(char::is_numeric),
        '-' => !lies_between(char::is_alphabetic),
        '_' | ' ' => lies_between(char::is_numeric),
        // These are the accents, and the characters that have no width.
        '\u{300}'..='\u{36f}' | '\u{200b}'..='\u{200f}' | '\u{feff}' => false,
        other => !other.is_whitespace(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn texts_that_look_alike_are_not_respellings() {
        let levels = ["S\u{fc}d ost", "Su\u{308}d\u{a0}ost"].map(String::from);
        assert_eq!(respellings(&levels), []);
    }

    #[test]
    fn spellings_pair_up_and_different_levels_do_not() {
        let levels =
            ["part-time", "Part time", "Süd", "sud.", "A", "A-", "A+", "1.5", "15", "1-5", "1_5"]
                .map(String::from);
        assert_eq!(respellings(&levels), [("part-time", "Part time"), ("Süd", "sud.")]);
    }
}
