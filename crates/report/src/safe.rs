//! Keeps users' text from acting as anything but text.

use std::borrow::Cow;

use unicode_width::UnicodeWidthChar;

/// Writes control characters, and the marks that reorder or break a line, as escapes.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_unsafe =
        |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.contains(is_unsafe) {
        return text.into();
    }
    text.chars()
        .map(|c| if is_unsafe(c) { c.escape_default().to_string() } else { c.into() })
        .collect()
}

/// Makes `text` printable and at most `width` columns wide. It cuts out the middle, since long
/// names tend to differ at their ends.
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

/// Makes a CSV cell that a spreadsheet will not run as a formula. A number is left as it is.
pub(crate) fn cell(text: &str) -> Cow<'_, str> {
    let text = printable_but_for_tabs_and_line_breaks(text);
    let starts_formula =
        text.starts_with('\t') || text.trim_start().starts_with(['=', '+', '-', '@']);
    if starts_formula && !is_number(&text) { format!("'{text}").into() } else { text }
}

/// Escapes as [`printable`] does, but keeps tabs and line breaks, which a cell may hold. A carriage
/// return is kept only before one of those.
fn printable_but_for_tabs_and_line_breaks(text: &str) -> Cow<'_, str> {
    if let Cow::Borrowed(plain) = printable(text) {
        return plain.into();
    }
    let escaped = |piece: &str| {
        let content =
            if piece.ends_with('\r') { piece } else { piece.trim_end_matches(['\t', '\n', '\r']) };
        format!("{}{}", printable(content), &piece[content.len()..])
    };
    text.split_inclusive(['\t', '\n']).map(escaped).collect()
}

/// Tells whether `text` is a plain number or a signed amount. Digits and their marks alone cannot
/// call anything, however the number is formatted.
fn is_number(text: &str) -> bool {
    let is_amount = |rest: &str| {
        rest.contains(|c: char| c.is_ascii_digit())
            && rest.chars().all(|c| c.is_ascii_digit() || ".,% $€£".contains(c))
    };
    text.parse::<f64>().is_ok_and(f64::is_finite)
        || text.strip_prefix(['+', '-']).is_some_and(is_amount)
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
