//! An importance in skill points, which can be compared with others of the same rows.

use silvics_forest::Dataset;

use crate::{Estimate, Figure, Importance, Value};

/// One importance value in skill points, with what is needed to pair it with another.
#[derive(Clone)]
pub struct Points {
    pub figure: Figure,
    /// The same value with each row's influence on it, if those were kept.
    estimate: Estimate,
    /// Pairing does not remove this part of the error.
    monte_carlo_error: f64,
}

impl Points {
    /// Converts each value of `entry`, which must be a rise in loss.
    pub fn of_entry(entry: &Importance) -> Vec<Self> {
        let scale = 100.0 / entry.baseline.unwrap_or(f64::NAN);
        let scaled = |number: Option<f64>| scale * number.unwrap_or(f64::NAN);
        let convert = |value: &Value| Self {
            figure: Figure { value: scaled(value.value), se: scaled(value.error()) },
            estimate: Estimate {
                value: scaled(value.value),
                influences: value.influences.iter().map(|influence| scale * influence).collect(),
            },
            monte_carlo_error: scale * value.mc_se.unwrap_or(0.0),
        };
        entry.values.iter().map(convert).collect()
    }

    /// This value less the sum of `others`. The error is paired, if the influences were kept.
    pub fn less(&self, others: &[&Self], data: &Dataset) -> Figure {
        let rest =
            others.iter().fold(self.estimate.clone(), |rest, other| rest.minus(&other.estimate));
        let combined = |error: fn(&Self) -> f64| {
            others.iter().chain([&self]).map(|one| error(one).powi(2)).sum::<f64>().sqrt()
        };
        let se = if rest.influences.is_empty() {
            combined(|one| one.figure.se)
        } else {
            rest.se(data.clusters()).max(combined(|one| one.monte_carlo_error))
        };
        Figure { value: rest.value, se }
    }
}
