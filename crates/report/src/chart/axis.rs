//! From numbers to pixels, with round ticks.

use super::{WIDTH, width_of};
use crate::numbers::{count, day};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Scale {
    #[default]
    Linear,
    Log,
    /// Days since 1970.
    Dates,
}

impl Scale {
    /// Maps a value to the scale on which the axis is even.
    fn transform(self, value: f64) -> f64 {
        if self == Self::Log { libm::log10(value) } else { value }
    }
}

/// An axis reaches this share of the values' range beyond them at each end.
const PADDING: f64 = 0.04;
/// The least gap between the labels of two ticks, in pixels.
const LABEL_GAP: f64 = 6.0;

#[derive(Clone, Copy)]
pub struct Interval {
    pub start: f64,
    pub end: f64,
}

impl Interval {
    /// Returns the smallest interval that holds the finite `values`, widened if they are all alike.
    fn around(values: impl Iterator<Item = f64>) -> Option<Self> {
        let mut values = values.filter(|value| value.abs() < 1e300);
        let first = values.next()?;
        let tight = values.fold(Self { start: first, end: first }, |so_far, value| Self {
            start: so_far.start.min(value),
            end: so_far.end.max(value),
        });
        let size = tight.end.abs();
        if tight.length() > 1e-12 * size + 1e-290 {
            return Some(tight);
        }
        Some(tight.widened(if size < 1e-280 { 1.0 } else { size / 10.0 }))
    }

    fn length(self) -> f64 {
        self.end - self.start
    }

    fn widened(self, at_each_end: f64) -> Self {
        Self { start: self.start - at_each_end, end: self.end + at_each_end }
    }
}

pub struct Tick {
    pub value: f64,
    pub label: String,
}

pub struct Axis {
    scale: Scale,
    /// The values at the two ends, or their logarithms on a logarithmic scale.
    domain: Interval,
    /// Where the two ends are drawn. A chart sets this once it knows how wide its labels are.
    pub pixels: Interval,
    pub ticks: Vec<Tick>,
}

impl Axis {
    /// Makes an axis that holds `values` and has about `wanted_ticks` ticks. It returns `None` if
    /// no value is finite.
    pub fn new(values: impl Iterator<Item = f64>, scale: Scale, wanted_ticks: f64) -> Option<Self> {
        let range = Interval::around(values.map(|value| scale.transform(value)))?;
        let domain = range.widened(PADDING * range.length());
        let mut step = round_step(domain.length() / wanted_ticks);
        if scale != Scale::Linear {
            // Ticks stand at whole powers of ten, or at whole days.
            step = step.max(1.0);
        }
        let largest = range.start.abs().max(range.end.abs());
        let tick = |at: f64| match scale {
            Scale::Linear => Tick { value: at, label: label(at, step, largest) },
            Scale::Log => Tick {
                value: libm::pow(10.0, at),
                label: count(libm::pow(10.0, at).round() as usize),
            },
            Scale::Dates => Tick { value: at, label: day(at) },
        };
        let multiples = (domain.start / step).ceil() as i64..=(domain.end / step).floor() as i64;
        let ticks = multiples.map(|multiple| tick(multiple as f64 * step)).collect();
        Some(Self { scale, domain, pixels: Interval { start: 0.0, end: 1.0 }, ticks })
    }

    /// Returns the pixel at which `value` is drawn.
    pub fn at(&self, value: f64) -> f64 {
        let share = (self.scale.transform(value) - self.domain.start) / self.domain.length();
        self.pixels.start + share.clamp(0.0, 1.0) * self.pixels.length()
    }

    /// Returns the ticks of a horizontal axis, except those whose labels would collide or be cut
    /// off.
    pub fn spaced_ticks(&self) -> impl Iterator<Item = &Tick> {
        let widest = self.ticks.iter().map(|tick| width_of(&tick.label)).fold(0.0, f64::max);
        let gap = match &self.ticks[..] {
            [first, second, ..] => self.at(second.value) - self.at(first.value),
            _ => f64::MAX,
        };
        let spaced =
            self.ticks.iter().step_by(((widest + LABEL_GAP) / gap).ceil().max(1.0) as usize);
        spaced.filter(|tick| self.at(tick.value) + width_of(&tick.label) / 2.0 <= WIDTH)
    }
}

/// Returns a step near `rough` that is 1, 2 or 5 times a power of ten.
fn round_step(rough: f64) -> f64 {
    let power = libm::pow(10.0, libm::log10(rough).floor());
    power * [1.0, 2.0, 5.0].into_iter().find(|size| size * power >= 0.8 * rough).unwrap_or(10.0)
}

/// Writes a tick's value with as many digits as tell it from its neighbours, which are `step` away.
/// The `largest` value on the axis decides the notation.
fn label(value: f64, step: f64, largest: f64) -> String {
    let decimals = |step: f64| (-libm::log10(step * 1.001).floor()).max(0.0) as usize;
    match largest {
        _ if value == 0.0 => "0".into(),
        ..1e-4 | 1e9.. => {
            format!("{value:.*e}", decimals(step / libm::pow(10.0, libm::log10(largest).floor())))
        }
        1e6.. => format!("{:.*}M", decimals(step / 1e6), value / 1e6),
        2e4.. if step >= 1e3 => format!("{:.0}k", value / 1e3),
        _ => format!("{value:.*}", decimals(step)),
    }
}
