//! Points and lines on two axes.

use maud::html;

use super::axis::{Axis, Scale};
use super::{Drawing, LINE, MARGIN, WIDTH, fitted, legend, line, marker, px, text, width_of};

const PLOT_HEIGHT: f64 = 180.0;
/// A longer line is drawn without markers.
const MAX_MARKERS: usize = 21;

#[derive(Clone, Copy, Default)]
pub struct Point {
    pub x: f64,
    pub y: f64,
    /// Half the length of its error bar.
    pub error: f64,
    pub hollow: bool,
}

impl From<(f64, f64)> for Point {
    fn from((x, y): (f64, f64)) -> Self {
        Self { x, y, ..Self::default() }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Line,
    Scatter,
    /// A dashed line for what is expected.
    Reference,
    /// Ticks along the foot, for where the data lie. Only `x` counts.
    Rug,
}

pub struct Series {
    /// Left out of the legend if empty.
    name: String,
    style: Style,
    points: Vec<Point>,
}

impl Series {
    pub fn new(
        name: impl Into<String>,
        style: Style,
        points: impl IntoIterator<Item = impl Into<Point>>,
    ) -> Self {
        let points = points
            .into_iter()
            .map(Into::into)
            .filter(|point: &Point| point.x.is_finite() && point.y.is_finite());
        Self { name: name.into(), style, points: points.collect() }
    }
}

pub struct Plot {
    x_unit: String,
    y_unit: String,
    x_scale: Scale,
    series: Vec<Series>,
}

impl Plot {
    pub fn new(
        x_unit: impl Into<String>,
        y_unit: impl Into<String>,
        series: impl IntoIterator<Item = Series>,
    ) -> Self {
        let series = series.into_iter().filter(|series| !series.points.is_empty()).collect();
        Self { x_unit: x_unit.into(), y_unit: y_unit.into(), x_scale: Scale::Linear, series }
    }

    #[must_use]
    pub fn logarithmic(self) -> Self {
        Self { x_scale: Scale::Log, ..self }
    }

    #[must_use]
    pub fn dated(self, dates: bool) -> Self {
        Self { x_scale: if dates { Scale::Dates } else { self.x_scale }, ..self }
    }

    pub fn draw(&self) -> Option<Drawing> {
        let is_data = |series: &&Series| matches!(series.style, Style::Line | Style::Scatter);
        self.series.iter().find(is_data)?;
        let points = || {
            self.series
                .iter()
                .filter(|series| series.style != Style::Rug)
                .flat_map(|series| &series.points)
        };
        let decade = (self.x_scale == Scale::Log).then_some([1.0, 10.0]).into_iter().flatten();
        let mut x = Axis::new(points().map(|point| point.x).chain(decade), self.x_scale, 5.0)?;
        let mut y = Axis::new(
            points().flat_map(|point| [point.y - point.error, point.y + point.error]),
            Scale::Linear,
            5.0,
        )?;
        let left = MARGIN + y.ticks.iter().map(|(_, label)| width_of(label)).fold(16.0, f64::max);
        let (top, bottom) = (1.7 * LINE, 1.7 * LINE + PLOT_HEIGHT);
        (x.pixels, y.pixels) = ((left + 5.0, WIDTH - 2.0 * MARGIN), (bottom, top));
        let place = |point: &Point| (x.at(point.x), y.at(point.y));

        let number = |index: usize| self.series[..index].iter().filter(is_data).count();
        let named = self.series.iter().enumerate().filter(|(_, series)| !series.name.is_empty());
        let names: Vec<_> = named
            .map(|(index, series)| (is_data(&series).then(|| number(index)), &series.name[..]))
            .collect();
        let (legend, legend_height) = legend(&names, bottom + 2.5 * LINE);
        let body = html! {
            (text("quiet", (MARGIN, 0.6 * LINE), &fitted(&self.y_unit, WIDTH - 2.0 * MARGIN)))
            @for (value, label) in &y.ticks {
                (line(if *value == 0.0 { "zero" } else { "grid" }, (x.pixels.0, y.at(*value)), (x.pixels.1, y.at(*value))))
                (text("end quiet", (left, y.at(*value)), label))
            }
            @for (at, label) in x.spaced_ticks() {
                (line("grid", (at, top), (at, bottom)))
                (text("middle quiet", (at, bottom + 0.8 * LINE), label))
            }
            (text("end quiet", (WIDTH - MARGIN, bottom + 1.9 * LINE), &fitted(&self.x_unit, WIDTH - 2.0 * MARGIN)))
            @for (index, series) in self.series.iter().enumerate() {
                @let class = if series.style == Style::Reference { "reference".into() } else { format!("trace s{}", number(index) % 4) };
                @if matches!(series.style, Style::Line | Style::Reference) {
                    polyline class=(class) points=(series.points.iter().map(place).map(|(x, y)| format!("{},{}", px(x), px(y))).collect::<Vec<_>>().join(" ")) {}
                }
                @for point in &series.points {
                    @let (at, _) = place(point);
                    @if series.style == Style::Rug { (line("zero", (at, bottom - 3.0), (at, bottom + 3.0))) }
                    @if point.error > 0.0 { (line(&class, (at, y.at(point.y - point.error)), (at, y.at(point.y + point.error)))) }
                    @if series.style == Style::Scatter || (series.style == Style::Line && series.points.len() <= MAX_MARKERS) {
                        (marker(number(index), place(point), point.hollow))
                    }
                }
            }
            (legend)
        };
        Some(Drawing { body, height: bottom + 2.6 * LINE + legend_height })
    }
}
