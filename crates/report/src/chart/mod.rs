//! Charts as SVG. Each is one narrow panel, so that it reads on a phone and in a paper's column.
//!
//! Series differ in marker as well as in colour, and the colours are Okabe and Ito's, which readers
//! with any common colour blindness can tell apart.

mod axis;
mod dots;
mod plot;
mod slope;

use maud::{Markup, PreEscaped, html};
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use unicode_width::UnicodeWidthChar;

pub use self::dots::{Dot, Dots};
pub use self::plot::{Plot, Point, Series, Style};
pub use self::slope::{RankPair, slope};
use crate::safe::shortened;

pub const STYLE: &str = include_str!("chart.css");
/// The note under a chart that has error bars.
pub const ERROR_BARS: &str = "Any bars are ±1 standard error.";
/// The width of every chart. Like all lengths here, it is in pixels.
const WIDTH: f64 = 360.0;
const MARGIN: f64 = 8.0;
/// The height of a line of text.
const LINE: f64 = 15.0;
/// The outline of each series' marker: a circle, a square, a triangle and a diamond. The style
/// sheet has as many colours.
const MARKERS: [&str; 4] = [
    "m-3.3 0a3.3 3.3 0 1 0 6.6 0a3.3 3.3 0 1 0-6.6 0z",
    "m-3-3h6v6h-6z",
    "m0-4l3.8 7h-7.6z",
    "m0-4.2l4.2 4.2-4.2 4.2-4.2-4.2z",
];

/// What a chart draws, and how tall that is.
pub struct Drawing {
    body: Markup,
    height: f64,
}

/// Guesses a text's width in pixels. The guess is generous, since the reader's font is unknown.
fn width_of(text: &str) -> f64 {
    let glyph = |c: char| match c {
        'i' | 'l' | 'j' | '.' | ',' | ' ' | '\'' | 't' | 'f' | 'r' => 4.6,
        'm' | 'w' | 'M' | 'W' | '…' | '%' | '@' | '+' | '<' | '>' | '=' | '&' => 11.0,
        _ if c.is_ascii_uppercase() => 8.4,
        _ if c.is_ascii() => 7.0,
        _ => 4.0 + 4.5 * c.width().unwrap_or(0) as f64,
    };
    text.chars().map(glyph).sum()
}

/// Shortens `text` until it fits in `pixels`.
fn fitted(text: &str, pixels: f64) -> String {
    (3..=80)
        .rev()
        .map(|width| shortened(text, width))
        .find(|short| width_of(short) <= pixels)
        .unwrap_or_default()
}

/// Writes a coordinate to a tenth of a pixel.
fn px(value: f64) -> String {
    format!("{value:.1}")
}

fn text(class: &str, (x, y): (f64, f64), content: &str) -> Markup {
    html! { text class=(class) x=(px(x)) y=(px(y + 4.0)) { (content) } }
}

fn line(class: &str, (x1, y1): (f64, f64), (x2, y2): (f64, f64)) -> Markup {
    html! { line class=(class) x1=(px(x1)) y1=(px(y1)) x2=(px(x2)) y2=(px(y2)) {} }
}

/// Returns the CSS classes of a line or an error bar in the colour of a series.
fn trace_class(series: usize) -> String {
    format!("trace s{}", series % MARKERS.len())
}

/// Draws a point in the shape and colour of its series.
fn marker(series: usize, (x, y): (f64, f64), hollow: bool) -> Markup {
    let series = series % MARKERS.len();
    html! { path class={ "mark s" (series) @if hollow { " hollow" } } d={ "M" (px(x)) " " (px(y)) (MARKERS[series]) } {} }
}

struct LegendEntry<'a> {
    name: &'a str,
    /// The series whose marker stands beside the name. Without one, a dashed line does.
    series: Option<usize>,
}

/// Draws a legend from `top` downwards, on as many lines as it needs.
fn legend(entries: &[LegendEntry<'_>], top: f64) -> Drawing {
    let mut x = MARGIN;
    let mut y = top + LINE / 2.0;
    let mut parts = Vec::new();
    for entry in entries {
        let name = fitted(entry.name, WIDTH - 50.0);
        if x + 24.0 + width_of(&name) > WIDTH {
            x = MARGIN;
            y += LINE;
        }
        parts.push(match entry.series {
            Some(series) => marker(series, (x + 10.0, y), false),
            None => line("reference", (x, y), (x + 16.0, y)),
        });
        parts.push(text("", (x + 20.0, y), &name));
        x += 30.0 + width_of(&name);
    }
    let height = if entries.is_empty() { 0.0 } else { y + LINE - top };
    Drawing { body: html! { @for part in parts { (part) } }, height }
}

/// Renders a chart with its title, its note, and a link that saves it as a file of its own. Without
/// a drawing it renders nothing.
pub fn figure(title: &str, note: &str, drawing: Option<Drawing>) -> Markup {
    const ESCAPED: &AsciiSet =
        &CONTROLS.add(b'%').add(b'#').add(b'&').add(b'"').add(b'<').add(b'>');
    let Some(Drawing { body, height }) = drawing else { return html! {} };
    let svg = |style: Option<&str>| {
        html! {
            svg class="chart" xmlns="http://www.w3.org/2000/svg" viewBox={ "0 0 " (WIDTH) " " (px(height)) } role="img" aria-label=(title) {
                @if let Some(style) = style { title { (title) } style { (PreEscaped(style)) } }
                (body)
            }
        }
    };
    let file = svg(Some(STYLE)).into_string();
    html! {
        figure {
            figcaption { (title) }
            (svg(None))
            p.note {
                (note) " "
                a.save download=(file_name(title)) href={ "data:image/svg+xml," (utf8_percent_encode(&file, ESCAPED)) } { "Save SVG" }
            }
        }
    }
}

/// Makes a file name from the words of a title.
fn file_name(title: &str) -> String {
    let words = title.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.map(str::to_lowercase).collect::<Vec<_>>().join("-") + ".svg"
}
