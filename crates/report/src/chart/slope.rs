//! Two rankings side by side, with a line for each predictor.

use maud::html;

use super::{Drawing, LINE, MARGIN, WIDTH, fitted, line, marker, text};

const ROW: f64 = 20.0;
const LABEL: f64 = 132.0;

/// Each row has a name and its rank on either side. Rows are spaced evenly, whatever their ranks.
pub fn slope(headings: [&str; 2], rows: &[(String, [usize; 2])]) -> Option<Drawing> {
    rows.first()?;
    let height = |row: usize, side: usize| {
        let above = (0..rows.len())
            .filter(|&other| (rows[other].1[side], other) < (rows[row].1[side], row))
            .count();
        2.2 * LINE + ROW * above as f64
    };
    let (left, right) = (LABEL + MARGIN, WIDTH - LABEL - MARGIN);
    let body = html! {
        (text("end quiet", (left, 0.6 * LINE), headings[0]))
        (text("quiet", (right, 0.6 * LINE), headings[1]))
        @for (row, (name, [first, second])) in rows.iter().enumerate() {
            @let (series, name) = (usize::from(second > first), fitted(name, LABEL - 8.0 * (1 + first.max(second).to_string().len()) as f64));
            @let (from, to) = ((left + MARGIN, height(row, 0)), (right - MARGIN, height(row, 1)));
            (line(&format!("trace s{series}"), from, to))
            (marker(series, from, false))
            (marker(series, to, false))
            (text("end", (left, from.1), &format!("\u{2068}{name}\u{2069} {first}")))
            (text("", (right, to.1), &format!("{second} \u{2068}{name}\u{2069}")))
        }
    };
    Some(Drawing { body, height: 1.8 * LINE + ROW * rows.len() as f64 })
}
