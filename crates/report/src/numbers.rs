//! Numbers as a reader wants them.

/// A table shows this where a figure could not be computed.
pub const MISSING: &str = "-";

/// Writes a whole number with thousands separators.
pub fn count(number: usize) -> String {
    let digits = number.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// Writes a number with its noun, as in "1 row" or "2 rows".
pub fn counted(number: usize, noun: &str) -> String {
    let ending = if number == 1 {
        ""
    } else if noun.ends_with('s') {
        "es"
    } else {
        "s"
    };
    format!("{} {noun}{ending}", count(number))
}

/// Rounds to `digits` significant digits, but keeps every whole digit of a number of ordinary size.
pub fn significant(number: f64, digits: usize) -> String {
    let size = number.abs();
    if size == 0.0 {
        "0".into()
    } else if !(1e-4..1e7).contains(&size) {
        format!("{number:.*e}", digits - 1)
    } else if size >= 1e4 {
        format!("{}{}", if number < 0.0 { "-" } else { "" }, count(size.round() as usize))
    } else {
        format!(
            "{number:.*}",
            (digits as i32 - 1 - libm::log10(size).floor() as i32).max(0) as usize
        )
    }
}

/// Writes a number to three significant digits, or a dash if there is none.
pub fn figure(number: Option<f64>) -> String {
    number.map_or(MISSING.into(), |number| significant(number, 3))
}

/// Writes a share in hundredths, to one decimal.
pub fn points(share: f64) -> String {
    match format!("{:.1}", 100.0 * share) {
        zero if zero == "-0.0" => "0.0".into(),
        long if long.len() > 8 => significant(100.0 * share, 2),
        text => text,
    }
}

pub fn percent(share: f64) -> String {
    format!("{}%", points(share))
}

/// Writes a share as a percentage without decimals, as in "25%".
pub fn whole_percent(share: f64) -> String {
    format!("{:.0}%", 100.0 * share)
}

/// Writes a share and its standard error in hundredths, as in "30.2 +-1.2".
pub fn points_with_error(share: f64, se: Option<f64>) -> String {
    se.map_or(points(share), |se| format!("{} +-{}", points(share), points(se)))
}

/// Writes a number of days since 1970 as a date.
pub fn day(days: f64) -> String {
    jiff::Timestamp::from_second((days * 86_400.0) as i64)
        .map_or(String::new(), |moment| moment.strftime("%F").to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_keep_three_digits_at_any_size() {
        let shown = [0.0, 0.009_712, -0.141_4, 21.68, 1234.5, 68_645.2, 7.43e8, 1e-7]
            .map(|x| figure(Some(x)));
        assert_eq!(
            shown,
            ["0", "0.00971", "-0.141", "21.7", "1234", "68,645", "7.43e8", "1.00e-7"]
        );
    }
}
