//! Points and lines on two axes.

use maud::{Markup, html};

use super::axis::{Axis, Interval, Scale};
use super::{
    Drawing, LINE, LegendEntry, MARGIN, WIDTH, fitted, legend, line, marker, px, text, trace_class,
    width_of,
};

/// The area for the data lies between these heights.
const TOP: f64 = 1.7 * LINE;
const BOTTOM: f64 = TOP + 180.0;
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
    /// The legend leaves out a series whose name is empty.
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

    /// Tells whether the series shows data, and so has a colour and a marker of its own.
    fn is_data(&self) -> bool {
        match self.style {
            Style::Line | Style::Scatter => true,
            Style::Reference | Style::Rug => false,
        }
    }

    /// Draws the series in the colour and with the marker that have this `number`.
    fn draw(&self, number: usize, x: &Axis, y: &Axis) -> Markup {
        let class =
            if self.style == Style::Reference { "reference".into() } else { trace_class(number) };
        let is_joined = matches!(self.style, Style::Line | Style::Reference);
        let has_markers = self.style == Style::Scatter
            || (self.style == Style::Line && self.points.len() <= MAX_MARKERS);
        let corner = |point: &Point| format!("{},{}", px(x.at(point.x)), px(y.at(point.y)));
        html! {
            @if is_joined {
                polyline class=(class) points=(self.points.iter().map(corner).collect::<Vec<_>>().join(" ")) {}
            }
            @for point in &self.points {
                @let at = x.at(point.x);
                @if self.style == Style::Rug { (line("zero", (at, BOTTOM - 3.0), (at, BOTTOM + 3.0))) }
                @if point.error > 0.0 { (line(&class, (at, y.at(point.y - point.error)), (at, y.at(point.y + point.error)))) }
                @if has_markers { (marker(number, (at, y.at(point.y)), point.hollow)) }
            }
        }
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

    /// Makes the horizontal axis logarithmic.
    #[must_use]
    pub fn logarithmic(self) -> Self {
        Self { x_scale: Scale::Log, ..self }
    }

    /// Labels the horizontal axis with dates, if `dates` is true.
    #[must_use]
    pub fn dated(self, dates: bool) -> Self {
        Self { x_scale: if dates { Scale::Dates } else { self.x_scale }, ..self }
    }

    /// Draws the chart, unless no series has data.
    pub fn draw(&self) -> Option<Drawing> {
        if !self.series.iter().any(Series::is_data) {
            return None;
        }
        let mut x = self.x_axis()?;
        let mut y = self.y_axis()?;
        let labels_end =
            MARGIN + y.ticks.iter().map(|tick| width_of(&tick.label)).fold(16.0, f64::max);
        x.pixels = Interval { start: labels_end + 5.0, end: WIDTH - 2.0 * MARGIN };
        y.pixels = Interval { start: BOTTOM, end: TOP };
        let legend = legend(&self.legend_entries(), BOTTOM + 2.5 * LINE);
        let body = html! {
            (self.background(&x, &y, labels_end))
            @for (index, series) in self.series.iter().enumerate() { (series.draw(self.number(index), &x, &y)) }
            (legend.body)
        };
        Some(Drawing { body, height: BOTTOM + 2.6 * LINE + legend.height })
    }

    /// Returns the points that the axes must hold.
    fn points(&self) -> impl Iterator<Item = &Point> {
        self.series
            .iter()
            .filter(|series| series.style != Style::Rug)
            .flat_map(|series| &series.points)
    }

    fn x_axis(&self) -> Option<Axis> {
        // A logarithmic axis spans at least from 1 to 10, so that it has two ticks.
        let least_span: &[f64] = if self.x_scale == Scale::Log { &[1.0, 10.0] } else { &[] };
        let values = self.points().map(|point| point.x).chain(least_span.iter().copied());
        Axis::new(values, self.x_scale, 5.0)
    }

    fn y_axis(&self) -> Option<Axis> {
        let ends = self.points().flat_map(|point| [point.y - point.error, point.y + point.error]);
        Axis::new(ends, Scale::Linear, 5.0)
    }

    /// Returns the number of the colour and marker of the series at `index`. Only data uses one up.
    fn number(&self, index: usize) -> usize {
        self.series[..index].iter().filter(|series| series.is_data()).count()
    }

    fn legend_entries(&self) -> Vec<LegendEntry<'_>> {
        let named = self.series.iter().enumerate().filter(|(_, series)| !series.name.is_empty());
        named
            .map(|(index, series)| LegendEntry {
                name: &series.name,
                series: series.is_data().then(|| self.number(index)),
            })
            .collect()
    }

    /// Draws the grid lines, the labels of the ticks and the names of both axes.
    fn background(&self, x: &Axis, y: &Axis, labels_end: f64) -> Markup {
        html! {
            (text("quiet", (MARGIN, 0.6 * LINE), &fitted(&self.y_unit, WIDTH - 2.0 * MARGIN)))
            @for tick in &y.ticks {
                @let at = y.at(tick.value);
                (line(if tick.value == 0.0 { "zero" } else { "grid" }, (x.pixels.start, at), (x.pixels.end, at)))
                (text("end quiet", (labels_end, at), &tick.label))
            }
            @for tick in x.spaced_ticks() {
                @let at = x.at(tick.value);
                (line("grid", (at, TOP), (at, BOTTOM)))
                (text("middle quiet", (at, BOTTOM + 0.8 * LINE), &tick.label))
            }
            (text("end quiet", (WIDTH - MARGIN, BOTTOM + 1.9 * LINE), &fitted(&self.x_unit, WIDTH - 2.0 * MARGIN)))
        }
    }
}
