//! From numbers to pixels, with round ticks.

use crate::numbers::{count, day};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Scale {
    #[default]
    Linear,
    Log,
    /// Days since 1970.
    Dates,
}

pub struct Axis {
    scale: Scale,
    domain: (f64, f64),
    pub pixels: (f64, f64),
    pub ticks: Vec<(f64, String)>,
}

impl Axis {
    /// About `wanted` ticks. `None` if no value is finite.
    pub fn new(values: impl Iterator<Item = f64>, scale: Scale, wanted: f64) -> Option<Self> {
        let values = values
            .map(|value| if scale == Scale::Log { value.log10() } else { value })
            .filter(|value| value.abs() < 1e300);
        let (mut low, mut high) = values.fold(None, |ends: Option<(f64, f64)>, own| {
            Some(ends.map_or((own, own), |(low, high)| (low.min(own), high.max(own))))
        })?;
        if high - low <= 1e-12 * high.abs() + 1e-290 {
            let half = if high.abs() < 1e-280 { 1.0 } else { high.abs() / 10.0 };
            (low, high) = (low - half, high + half);
        }
        let domain = (low - 0.04 * (high - low), high + 0.04 * (high - low));
        let rough = (domain.1 - domain.0) / wanted;
        let power = 10f64.powf(rough.log10().floor());
        let mut step = power
            * [1.0, 2.0, 5.0].into_iter().find(|size| size * power >= 0.8 * rough).unwrap_or(10.0);
        step = if scale == Scale::Linear { step } else { step.max(1.0) };
        let multiples = (domain.0 / step).ceil() as i64..=(domain.1 / step).floor() as i64;
        let tick = |at: f64| match scale {
            Scale::Linear => (at, label(at, step, low.abs().max(high.abs()))),
            Scale::Log => (10f64.powf(at), count(10f64.powf(at).round() as usize)),
            Scale::Dates => (at, day(at)),
        };
        Some(Self {
            scale,
            domain,
            pixels: (0.0, 1.0),
            ticks: multiples.map(|multiple| tick(multiple as f64 * step)).collect(),
        })
    }

    pub fn at(&self, value: f64) -> f64 {
        let value = if self.scale == Scale::Log { value.log10() } else { value };
        let share = ((value - self.domain.0) / (self.domain.1 - self.domain.0)).clamp(0.0, 1.0);
        self.pixels.0 + share * (self.pixels.1 - self.pixels.0)
    }

    /// The ticks' places and labels along a horizontal axis, less those that would collide or be cut.
    pub fn spaced_ticks(&self) -> Vec<(f64, &str)> {
        let widest = self.ticks.iter().map(|(_, label)| super::width_of(label)).fold(0.0, f64::max);
        let gap = self
            .ticks
            .windows(2)
            .next()
            .map_or(f64::MAX, |pair| self.at(pair[1].0) - self.at(pair[0].0));
        let spaced = self
            .ticks
            .iter()
            .step_by(((widest + 6.0) / gap).ceil().max(1.0) as usize)
            .map(|(value, label)| (self.at(*value), &label[..]));
        spaced.filter(|(x, label)| x + super::width_of(label) / 2.0 <= super::WIDTH).collect()
    }
}

/// With as many digits as tell it from its neighbours `step` away.
fn label(value: f64, step: f64, largest: f64) -> String {
    let decimals = |step: f64| (-(step * 1.001).log10().floor()).max(0.0) as usize;
    match largest {
        _ if value == 0.0 => "0".into(),
        ..1e-4 | 1e9.. => {
            format!("{value:.*e}", decimals(step / 10f64.powf(largest.log10().floor())))
        }
        1e6.. => format!("{:.*}M", decimals(step / 1e6), value / 1e6),
        2e4.. if step >= 1e3 => format!("{:.0}k", value / 1e3),
        _ => format!("{value:.*}", decimals(step)),
    }
}
