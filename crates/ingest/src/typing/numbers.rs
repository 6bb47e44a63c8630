//! Numbers as programs print them and as spreadsheets format them.

use crate::Decimal;

const CURRENCY_SIGNS: [char; 12] = ['$', '€', '£', '¥', '₹', '₩', '₽', '₺', '₪', '₫', '₦', '฿'];
const CURRENCY_NAMES: [&str; 12] =
    ["USD", "EUR", "GBP", "CHF", "JPY", "CAD", "AUD", "US$", "R$", "kr.", "kr", "zł"];
/// A double holds any integer of up to this many digits exactly.
const EXACT_DIGITS: usize = 15;

/// Reads a number that has no unit and no separators. It refuses what may be a code, such as 007.
#[inline]
pub fn parse_plain(text: &[u8]) -> Option<f64> {
    let number: f64 = fast_float2::parse(text).ok()?;
    (number.is_finite() && !may_be_code(text)).then_some(number)
}

/// Tells whether `text` is digits that a number would not keep, because they have a leading zero or
/// are more than a double holds.
#[inline]
pub fn may_be_code(text: &[u8]) -> bool {
    (matches!(text, [b'0', b'0'..=b'9', ..]) || text.len() > EXACT_DIGITS)
        && text.iter().all(u8::is_ascii_digit)
}

/// Tells whether `text` is a number if the decimal mark is a comma, but not if it is a point.
pub fn suggests_decimal_comma(text: &[u8]) -> bool {
    let reads = |mark| str::from_utf8(text).is_ok_and(|text| parse(text.trim(), mark).is_some());
    text.contains(&b',') && reads(Decimal::Comma) && !reads(Decimal::Point)
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Amount<'a> {
    /// The number. A percentage has been divided by 100.
    pub value: f64,
    /// A currency, a percent sign, or nothing.
    pub unit: &'a str,
}

/// Reads a number that may have a sign, accountants' brackets, a currency or percent sign, and
/// thousands separators.
pub fn parse(text: &str, mark: Decimal) -> Option<Amount<'_>> {
    let (text, bracketed) = strip_brackets(text);
    let (text, outer_minus) = strip_minus(text);
    let (text, unit) = strip_unit(text);
    let (text, inner_brackets) = strip_brackets(text);
    let (text, inner_minus) = strip_minus(text);
    let negations =
        [bracketed, outer_minus, inner_brackets, inner_minus].into_iter().filter(|&on| on).count();
    if negations > 1 {
        return None;
    }
    let text = text.strip_prefix('+').unwrap_or(text);
    let size = match text.to_ascii_lowercase().as_str() {
        "inf" | "infinity" | "∞" => f64::INFINITY,
        lower => parse_digits(lower, mark, unit == "%")?,
    };
    Some(Amount { value: if negations == 1 { -size } else { size }, unit })
}

fn strip_brackets(text: &str) -> (&str, bool) {
    let inner = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    (inner.unwrap_or(text).trim(), inner.is_some())
}

fn strip_minus(text: &str) -> (&str, bool) {
    let rest = text.strip_prefix(['-', '−', '–']);
    (rest.unwrap_or(text).trim(), rest.is_some())
}

/// Splits off a currency at either end, or a percent sign at the end. It returns the rest and the
/// unit.
fn strip_unit(text: &str) -> (&str, &str) {
    let names = CURRENCY_NAMES.iter();
    let after = names.clone().find_map(|name| text.strip_prefix(name));
    if let Some(rest) = after.or_else(|| text.strip_prefix(CURRENCY_SIGNS)) {
        return (rest.trim(), &text[..text.len() - rest.len()]);
    }
    let before = names.clone().find_map(|name| text.strip_suffix(name));
    match before.or_else(|| text.strip_suffix(CURRENCY_SIGNS)).or_else(|| text.strip_suffix('%')) {
        Some(rest) => (rest.trim(), &text[rest.len()..]),
        None => (text, ""),
    }
}

fn parse_digits(text: &str, mark: Decimal, percent: bool) -> Option<f64> {
    let (point, other) = if mark == Decimal::Point { ('.', ',') } else { (',', '.') };
    let (text, exponent) = match text.split_once('e') {
        Some((digits, exponent)) => (digits, exponent.replace('−', "-").parse::<i16>().ok()?),
        None => (text, 0),
    };
    let (whole, fraction) = text.split_once(point).unwrap_or((text, ""));
    let groups: Vec<&str> =
        whole.split([other, ' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’']).collect();
    let grouped = groups_are_thousands(&groups);
    let whole = groups.concat();
    let digits = whole.bytes().chain(fraction.bytes()).all(|byte| byte.is_ascii_digit());
    // Shifting the exponent rounds once, so that 7% is exactly what 0.07 is.
    let exponent = i32::from(exponent) - if percent { 2 } else { 0 };
    (grouped && digits).then(|| format!("{whole}.{fraction}e{exponent}").parse().ok())?
}

/// Tells whether the digits before the decimal mark are grouped as thousands are, or not at all.
fn groups_are_thousands(groups: &[&str]) -> bool {
    let [first, middle @ .., last] = groups else { return true };
    // India writes groups of two before the last, as in 1,00,000.
    let middle_is_even = [2, 3].iter().any(|&size| middle.iter().all(|group| group.len() == size));
    (1..=3).contains(&first.len()) && !first.starts_with('0') && middle_is_even && last.len() == 3
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formatted_numbers_have_their_plain_values() {
        for (text, mark, value) in [
            ("1,234.5", Decimal::Point, 1234.5),
            ("1.234,5", Decimal::Comma, 1234.5),
            ("1\u{202f}234,5 €", Decimal::Comma, 1234.5),
            ("1'234.5", Decimal::Point, 1234.5),
            ("12,34,567", Decimal::Point, 1_234_567.0),
            ("($1,200)", Decimal::Point, -1200.0),
            ("-$5", Decimal::Point, -5.0),
            ("$-5", Decimal::Point, -5.0),
            ("−2,5E-3", Decimal::Comma, -0.0025),
            ("7%", Decimal::Point, 0.07),
            (".5", Decimal::Point, 0.5),
        ] {
            assert_eq!(parse(text, mark).map(|amount| amount.value), Some(value), "{text}");
        }
    }

    #[test]
    fn near_misses_are_not_numbers() {
        for text in
            ["", "-", ".", "$", "1,5", "0,123", "1,23,4", "1.2.3", "--1", "e5", "1e", "5 kg"]
        {
            assert_eq!(parse(text, Decimal::Point), None, "{text}");
        }
    }
}
