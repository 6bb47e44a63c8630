//! Dates and times, as days since 1970-01-01.

use jiff::civil::{Date, Time};
use jiff::fmt::strtime;

use crate::DateOrder;

const SECONDS_PER_DAY: f64 = 86_400.0;
/// No date with its time is longer than this, so a longer text is not tried.
const MAX_BYTES: usize = 48;

/// These formats do not depend on the order of day and month. If two match a text, the first is
/// right.
const PLAIN_DATES: [&str; 19] = [
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%d-%b-%y",
    "%d-%b-%Y",
    "%d %b %Y",
    "%d %B %Y",
    "%d. %B %Y",
    "%d%b%Y",
    "%b %d, %Y",
    "%B %d, %Y",
    "%b %d %Y",
    "%B %d %Y",
    "%A, %B %d, %Y",
    "%a, %d %b %Y",
    "%Y年%m月%d日",
    "%Y-%m",
    "%b %Y",
    "%B %Y",
];
const DAY_FIRST: [&str; 6] =
    ["%d/%m/%y", "%d/%m/%Y", "%d.%m.%y", "%d.%m.%Y", "%d-%m-%y", "%d-%m-%Y"];
const MONTH_FIRST: [&str; 4] = ["%m/%d/%y", "%m/%d/%Y", "%m-%d-%y", "%m-%d-%Y"];
const TIMES: [&str; 8] = [
    "%H:%M:%S%.f",
    "%H:%M",
    "%I:%M:%S %p",
    "%I:%M %p",
    "%H:%M:%S%.f%:z",
    "%H:%M:%S%.f%z",
    "%H:%M:%S%.f %z",
    "%H:%M%:z",
];

/// Reads a date, a time or both as days. A time alone is a fraction of a day, and a time with an
/// offset is moved to UTC.
pub fn parse(text: &str, order: DateOrder) -> Option<f64> {
    let digits = text.bytes().filter(u8::is_ascii_digit).count();
    if text.len() > MAX_BYTES || digits < 3 || digits == text.len() {
        return None;
    }
    let Some(colon) = text.find(':') else { return parse_date(text, order) };
    let date = text[..colon].trim_end_matches(|c: char| c.is_ascii_digit());
    let seconds = parse_time(&text[date.len()..])?;
    let days = if date.is_empty() {
        0.0
    } else {
        parse_date(date.trim_end_matches([' ', 'T', ',']), order)?
    };
    Some(days + seconds / SECONDS_PER_DAY)
}

fn parse_date(text: &str, order: DateOrder) -> Option<f64> {
    let ordered = if order == DateOrder::Dmy { &DAY_FIRST[..] } else { &MONTH_FIRST[..] };
    let read = |format: &&str| {
        let fields = strtime::parse(format, text).ok()?;
        let day = fields.day().unwrap_or(1);
        // A year of fewer than four digits means that another format is the right one.
        let year = fields.year().filter(|&year| year >= 1000)?;
        Date::new(year, fields.month()?, day).ok()
    };
    let date = PLAIN_DATES.iter().chain(ordered).find_map(read)?;
    Some(date.duration_since(Date::constant(1970, 1, 1)).as_secs_f64() / SECONDS_PER_DAY)
}

/// Reads a time of day as seconds since midnight in UTC.
fn parse_time(text: &str) -> Option<f64> {
    let text = text.trim_end_matches("UTC").trim_end_matches('Z').trim_end();
    TIMES.iter().find_map(|format| {
        let fields = strtime::parse(format, text).ok()?;
        let seconds = fields.to_time().ok()?.duration_since(Time::midnight()).as_secs_f64();
        Some(seconds - fields.offset().map_or(0.0, |offset| f64::from(offset.seconds())))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_moment_agree() {
        let day = 19_754.0;
        for text in
            ["2024-02-01", "2024/2/1", "1 Feb 2024", "February 1, 2024", "01-FEB-24", "01/02/24"]
        {
            assert_eq!(parse(text, DateOrder::Dmy), Some(day), "{text}");
        }
        for text in ["2024-02-01T18:00:00Z", "2/1/2024 6:00 PM", "2024-02-01 20:00:00+02:00"] {
            assert_eq!(parse(text, DateOrder::Mdy), Some(day + 0.75), "{text}");
        }
    }

    #[test]
    fn ranges_and_impossible_days_are_not_dates() {
        for text in ["18-24", "2024-02-30", "31/31/2024", "1.5", "May", "25:00"] {
            assert_eq!(parse(text, DateOrder::Dmy), None, "{text}");
        }
    }
}
