//! Keeps users' text from acting as anything but text.

use std::borrow::Cow;

use unicode_width::UnicodeWidthChar;

/// Control characters, and the marks that reorder or break a line, written as escapes.
pub fn printable(text: &str) -> Cow<'_, str> {
    let acts =
        |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.contains(acts) {
        return text.into();
    }
    text.chars().map(|c| if acts(c) { c.escape_default().to_string() } else { c.into() }).collect()
}

/// Printable, and at most `width` columns wide. The middle goes, since long names differ at their ends.
pub(crate) fn shortened(text: &str, width: usize) -> String {
    let chars: Vec<char> = printable(text).chars().collect();
    let fitting = |chars: &mut dyn Iterator<Item = &char>, room: usize| {
        // A mark of no width counts as one, so that a flood of them is cut too.
        let ends = chars.scan(0, |used, c| {
            *used += c.width().unwrap_or(0).max(1);
            Some(*used)
        });
        ends.take_while(|&used| used <= room).count()
    };
    if fitting(&mut chars.iter(), width) == chars.len() {
        return chars.into_iter().collect();
    }
    let tail = fitting(&mut chars.iter().rev(), width / 3);
    let head = fitting(&mut chars.iter(), width - width / 3 - 1);
    chars[..head].iter().chain(&['…']).chain(&chars[chars.len() - tail..]).collect()
}

/// A CSV cell that a spreadsheet will not run as a formula. A number is left as it is, and so are tabs
/// and line breaks, which a cell may hold.
pub(crate) fn cell(text: &str) -> Cow<'_, str> {
    let piece = |piece: &str| {
        let line = piece.trim_end_matches(['\t', '\n', '\r']);
        let lone_return = piece.ends_with('\r');
        format!(
            "{}{}",
            printable(if lone_return { piece } else { line }),
            if lone_return { "" } else { &piece[line.len()..] }
        )
    };
    let text = match printable(text) {
        Cow::Owned(_) => text.split_inclusive(['\t', '\n']).map(piece).collect(),
        plain => plain,
    };
    let formula = text.starts_with('\t') || text.trim_start().starts_with(['=', '+', '-', '@']);
    // Digits and their marks alone cannot call anything, however the number is formatted.
    let amount = |rest: &str| {
        rest.contains(|c: char| c.is_ascii_digit())
            && rest.chars().all(|c| c.is_ascii_digit() || ".,% $€£".contains(c))
    };
    let number = text.parse::<f64>().is_ok_and(f64::is_finite)
        || text.strip_prefix(['+', '-']).is_some_and(amount);
    if formula && !number { format!("'{text}").into() } else { text }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_cannot_reach_a_terminal() {
        assert_eq!(printable("a\x1b[2J\n\u{202e}é"), "a\\u{1b}[2J\\n\\u{202e}é");
    }

    #[test]
    fn long_names_keep_both_ends_within_the_width() {
        assert_eq!(shortened("premium_of_policy_2024", 12), "premium…2024");
        assert_eq!(shortened("保険料の合計金額です", 12), "保険料…です");
    }

    #[test]
    fn formulas_are_disarmed_and_numbers_are_not() {
        assert_eq!(cell("=1+1"), "'=1+1");
        assert_eq!(cell("-2+cmd"), "'-2+cmd");
        assert_eq!(cell("-2.5"), "-2.5");
    }
}
