//! Named rows, each with a dot and its error bar for every series.

use maud::html;
use silvics_diagnose::Figure;

use super::axis::{Axis, Scale};
use super::{Drawing, LINE, MARGIN, WIDTH, fitted, legend, line, marker, px, text, width_of};

const MAX_LABEL: f64 = 165.0;
const MAX_ROWS: usize = 20;

pub struct Dot {
    pub label: String,
    /// For each series.
    pub figures: Vec<Option<Figure>>,
    pub hollow: bool,
}

impl Dot {
    pub fn new(label: impl Into<String>, figure: Figure) -> Self {
        Self { label: label.into(), figures: vec![Some(figure)], hollow: false }
    }

    /// Makes a row with a figure in each of two series.
    pub fn pair(label: impl Into<String>, first: Figure, second: Figure) -> Self {
        Self { label: label.into(), figures: vec![Some(first), Some(second)], hollow: false }
    }

    /// Makes a row that shows a share as a percentage, with no error bar.
    pub fn percent(label: impl Into<String>, share: f64) -> Self {
        Self::exact(label, 100.0 * share)
    }

    /// Makes a row with no error bar.
    pub fn exact(label: impl Into<String>, value: f64) -> Self {
        Self::new(label, Figure { value, se: 0.0 })
    }
}

#[derive(Default)]
pub struct Dots {
    pub rows: Vec<Dot>,
    pub unit: String,
    /// Empty for a single series.
    pub series: Vec<String>,
    /// Values this near zero are shaded as noise.
    pub floor: Option<f64>,
    /// The axis need not reach zero.
    pub floating: bool,
}

impl Dots {
    pub fn new(unit: impl Into<String>, rows: impl IntoIterator<Item = Dot>) -> Self {
        Self {
            unit: unit.into(),
            rows: rows.into_iter().take(MAX_ROWS).collect(),
            ..Self::default()
        }
    }

    pub fn draw(&self) -> Option<Drawing> {
        let figures = || self.rows.iter().flat_map(|row| row.figures.iter().flatten());
        figures().next()?;
        let ends =
            figures().flat_map(|figure| [figure.value - figure.se, figure.value + figure.se]);
        let mut axis = Axis::new(ends.chain((!self.floating).then_some(0.0)), Scale::Linear, 4.0)?;
        let labels: Vec<String> =
            self.rows.iter().map(|row| fitted(&row.label, MAX_LABEL)).collect();
        let left = MARGIN + labels.iter().map(|label| width_of(label)).fold(30.0, f64::max);
        axis.pixels = (left + MARGIN, WIDTH - 2.0 * MARGIN);
        let step = 12.0 + 7.0 * self.series.len().max(1) as f64;
        let bottom = MARGIN + step * self.rows.len() as f64;
        let names: Vec<_> = self
            .series
            .iter()
            .enumerate()
            .map(|(series, name)| (Some(series), &name[..]))
            .collect();
        let (legend, legend_height) = legend(&names, bottom + 2.5 * LINE);
        let unit = fitted(&self.unit, WIDTH - 2.0 * MARGIN);

        let body = html! {
            @if let Some(floor) = self.floor {
                rect.band x=(px(axis.at(-floor))) y=(MARGIN) width=(px(axis.at(floor) - axis.at(-floor))) height=(px(bottom - MARGIN)) {}
            }
            @for (x, label) in axis.spaced_ticks() {
                (line(if label == "0" { "zero" } else { "grid" }, (x, MARGIN), (x, bottom)))
                (text("middle quiet", (x, bottom + 0.6 * LINE), label))
            }
            @for (place, (row, label)) in self.rows.iter().zip(&labels).enumerate() {
                @let middle = MARGIN + step * (place as f64 + 0.5);
                (text("end", (left, middle), label))
                @for (series, figure) in row.figures.iter().enumerate() {
                    @let y = middle + 8.0 * (series as f64 - (row.figures.len() - 1) as f64 / 2.0);
                    @if let Some(Figure { value, se }) = figure {
                        (line(&format!("trace s{}", series % 4), (axis.at(value - se), y), (axis.at(value + se), y)))
                        (marker(series, (axis.at(*value), y), row.hollow))
                    }
                }
            }
            (text("end quiet", (WIDTH - MARGIN, bottom + 1.8 * LINE), &unit))
            (legend)
        };
        Some(Drawing { body, height: bottom + 2.6 * LINE + legend_height })
    }
}
