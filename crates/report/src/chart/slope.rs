//! Two rankings side by side, with a line for each predictor.

use maud::{Markup, html};

use super::{Drawing, LINE, MARGIN, WIDTH, fitted, line, marker, text, trace_class};

const ROW_HEIGHT: f64 = 20.0;
const LABEL_WIDTH: f64 = 132.0;
const DIGIT_WIDTH: f64 = 8.0;
/// The labels on the left end here, and those on the right start here.
const LEFT: f64 = LABEL_WIDTH + MARGIN;
const RIGHT: f64 = WIDTH - LABEL_WIDTH - MARGIN;

/// A predictor with its rank on either side of the chart.
pub struct RankPair {
    pub name: String,
    pub left: usize,
    pub right: usize,
}

/// Draws a line from each predictor's left rank to its right rank. The rows on each side are spaced
/// evenly, whatever their ranks.
pub fn slope(left_heading: &str, right_heading: &str, pairs: &[RankPair]) -> Option<Drawing> {
    if pairs.is_empty() {
        return None;
    }
    let y = |row: usize, rank: fn(&RankPair) -> usize| {
        let is_above = |&other: &usize| (rank(&pairs[other]), other) < (rank(&pairs[row]), row);
        2.2 * LINE + ROW_HEIGHT * (0..pairs.len()).filter(is_above).count() as f64
    };
    let body = html! {
        (text("end quiet", (LEFT, 0.6 * LINE), left_heading))
        (text("quiet", (RIGHT, 0.6 * LINE), right_heading))
        @for (row, pair) in pairs.iter().enumerate() {
            (labelled_line(pair, y(row, |pair| pair.left), y(row, |pair| pair.right)))
        }
    };
    Some(Drawing { body, height: 1.8 * LINE + ROW_HEIGHT * pairs.len() as f64 })
}

fn labelled_line(pair: &RankPair, left_y: f64, right_y: f64) -> Markup {
    let series = usize::from(pair.right > pair.left);
    let digits = pair.left.max(pair.right).to_string().len();
    let name = fitted(&pair.name, LABEL_WIDTH - DIGIT_WIDTH * (1 + digits) as f64);
    // These marks keep a name that is written from right to left from changing places with its
    // rank.
    let name = format!("\u{2068}{name}\u{2069}");
    let from = (LEFT + MARGIN, left_y);
    let to = (RIGHT - MARGIN, right_y);
    html! {
        (line(&trace_class(series), from, to))
        (marker(series, from, false))
        (marker(series, to, false))
        (text("end", (LEFT, left_y), &format!("{name} {}", pair.left)))
        (text("", (RIGHT, right_y), &format!("{} {name}", pair.right)))
    }
}
