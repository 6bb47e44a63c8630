//! A small forest that says what a whole one with the same settings would lose.
//!
//! Few trees would favour large leaves, whose predictions vary less. So the part of each row's loss
//! that more trees would remove is taken away.

use crate::settings::DEFAULT_TREES;
use crate::{Dataset, ForestSpec, Result, Runtime, Settings, Target};

/// A pilot's noise falls with its rows and with its trees, so their product is kept near this.
const ROWS_TIMES_TREES: usize = 160_000;
const MIN_TREES: usize = 18;
const MAX_TREES: usize = 100;

/// What a forest of the default size is expected to lose. All the pilots of a table have the same
/// bags, so their differences are paired.
pub struct Pilot {
    /// The mean loss. It is NaN if no row is out of bag twice.
    pub loss: f64,
    /// The standard error that the loss has because the trees are few.
    monte_carlo_error: f64,
    /// Each cluster's influence on the loss, or without clusters each row's.
    influences: Vec<f64>,
}

impl Pilot {
    pub fn grow(data: &Dataset, settings: &Settings, runtime: &Runtime) -> Result<Self> {
        let trees = (ROWS_TIMES_TREES / data.rows()).clamp(MIN_TREES, MAX_TREES);
        let oob = ForestSpec::new(Settings { trees, ..settings.clone() })
            .grow_each(data, runtime, drop)?;
        let target = data.target();
        let weight_of = row_weights(target, settings);
        let noise_removed = 1.0 - trees as f64 / DEFAULT_TREES as f64;

        let clusters = data.clusters();
        let units = clusters.map_or(data.rows(), |clusters| clusters.count);
        let mut losses = vec![0.0; units];
        let mut weights = vec![0.0; units];
        let mut variance = 0.0;
        for row in 0..data.rows() {
            let Some(own) = oob.loss(row, target) else { continue };
            let unit = clusters.map_or(row, |clusters| clusters.of_row[row] as usize);
            let weight = weight_of(row);
            losses[unit] += weight * (own.loss - noise_removed * own.excess);
            weights[unit] += weight;
            variance += weight * weight * own.variance;
        }
        let total: f64 = weights.iter().sum();
        let loss = losses.iter().sum::<f64>() / total;
        let influences =
            losses.iter().zip(weights).map(|(own, weight)| (own - weight * loss) / total);
        Ok(Self {
            loss,
            monte_carlo_error: variance.sqrt() / total,
            influences: influences.collect(),
        })
    }

    /// The loss by which leaf sizes are compared. A pilot of small leaves is the noisier, and so
    /// the likelier to win by luck. Adding its error gives a close call to the larger leaves.
    pub fn cautious_loss(&self) -> f64 {
        self.loss + self.monte_carlo_error
    }

    /// Whether this pilot's loss is lower than the other's by more than this many standard
    /// `errors`.
    pub fn beats(&self, other: &Self, errors: f64) -> bool {
        let pairs = self.influences.iter().zip(&other.influences);
        let error = pairs.map(|(own, other)| (own - other).powi(2)).sum::<f64>().sqrt();
        other.loss - self.loss > errors * error
    }
}

/// Says how much a row counts in a pilot's loss. Classes that are drawn equally count equally.
fn row_weights(target: &Target, settings: &Settings) -> impl Fn(usize) -> f64 {
    let class_sizes = target.class_sizes();
    move |row| {
        let class_size = if settings.balance { class_sizes[target.class(row)] } else { 1 };
        target.weight(row) / class_size as f64
    }
}

/// What a pilot would lose if it predicted the same for every row.
pub fn loss_of_constant(target: &Target, settings: &Settings) -> f64 {
    let weight_of = row_weights(target, settings);
    let total: f64 = (0..target.rows()).map(&weight_of).sum();
    let mean_of = |value: &dyn Fn(usize) -> f64| {
        (0..target.rows()).map(|row| weight_of(row) * value(row)).sum::<f64>() / total
    };
    if target.task.has_classes() {
        let mut shares = vec![0.0; target.classes.len()];
        (0..target.rows()).for_each(|row| shares[target.class(row)] += weight_of(row) / total);
        return (1.0 - shares.iter().map(|share| share * share).sum::<f64>()) / 2.0;
    }
    let constant = mean_of(&|row| target.values[row]) / mean_of(&|row| target.exposure(row));
    let criterion = target.task.criterion();
    mean_of(&|row| criterion.loss(target.values[row], constant * target.exposure(row)))
}
