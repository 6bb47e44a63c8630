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
pub use self::slope::slope;
use crate::safe::shortened;

pub const STYLE: &str = include_str!("chart.css");
/// The note under a chart that has error bars.
pub const ERROR_BARS: &str = "Bars are ±1 standard error.";
const WIDTH: f64 = 360.0;
const MARGIN: f64 = 8.0;
const LINE: f64 = 15.0;

/// What a chart draws, and how tall that is.
pub struct Drawing {
    body: Markup,
    height: f64,
}

/// A generous guess at a text's width in pixels, since the reader's font is unknown.
fn width_of(text: &str) -> f64 {
    let glyph = |c: char| match c {
        'i' | 'l' | 'j' | '.' | ',' | ' ' | '\'' | 't' | 'f' | 'r' => 4.6,
        'm' | 'w' | 'M' | 'W' | '…' | '%' | '@' | '+' | '<' | '>' | '=' | '&' => 11.0,
        _ if c.is_ascii() => {
            if c.is_uppercase() {
                8.4
            } else {
                7.0
            }
        }
        _ => 4.0 + 4.5 * c.width().unwrap_or(0) as f64,
    };
    text.chars().map(glyph).sum()
}

/// `text`, shortened until it fits in `pixels`.
fn fitted(text: &str, pixels: f64) -> String {
    (3..=80)
        .rev()
        .map(|width| shortened(text, width))
        .find(|short| width_of(short) <= pixels)
        .unwrap_or_default()
}

/// A coordinate, to a tenth of a pixel.
fn px(value: f64) -> String {
    format!("{value:.1}")
}

fn text(class: &str, (x, y): (f64, f64), content: &str) -> Markup {
    html! { text class=(class) x=(px(x)) y=(px(y + 4.0)) { (content) } }
}

fn line(class: &str, from: (f64, f64), to: (f64, f64)) -> Markup {
    html! { line class=(class) x1=(px(from.0)) y1=(px(from.1)) x2=(px(to.0)) y2=(px(to.1)) {} }
}

/// Series `series` has its own shape.
fn marker(series: usize, (x, y): (f64, f64), hollow: bool) -> Markup {
    let outline = [
        "m-3.3 0a3.3 3.3 0 1 0 6.6 0a3.3 3.3 0 1 0-6.6 0z",
        "m-3-3h6v6h-6z",
        "m0-4l3.8 7h-7.6z",
        "m0-4.2l4.2 4.2-4.2 4.2-4.2-4.2z",
    ][series % 4];
    html! { path class={ "mark s" (series % 4) @if hollow { " hollow" } } d={ "M" (px(x)) " " (px(y)) (outline) } {} }
}

/// Names beside their markers, or beside a dashed line where there is no series. Returns its height too.
fn legend(entries: &[(Option<usize>, &str)], top: f64) -> (Markup, f64) {
    let (mut x, mut y, mut parts) = (MARGIN, top + LINE / 2.0, Vec::new());
    for &(series, name) in entries {
        let name = fitted(name, WIDTH - 50.0);
        if x + 24.0 + width_of(&name) > WIDTH {
            (x, y) = (MARGIN, y + LINE);
        }
        parts.push(series.map_or_else(
            || line("reference", (x, y), (x + 16.0, y)),
            |series| marker(series, (x + 10.0, y), false),
        ));
        parts.push(text("", (x + 20.0, y), &name));
        x += 30.0 + width_of(&name);
    }
    (html! { @for part in parts { (part) } }, if entries.is_empty() { 0.0 } else { y + LINE - top })
}

/// The chart with its caption, and a link that saves it as a file of its own.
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
    let stem: Vec<String> = title
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
        .collect();
    html! {
        figure {
            figcaption { (title) }
            (svg(None))
            p.note {
                (note) " "
                a.save download={ (stem.join("-")) ".svg" } href={ "data:image/svg+xml," (utf8_percent_encode(&file, ESCAPED)) } { "Save SVG" }
            }
        }
    }
}
