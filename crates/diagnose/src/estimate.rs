//! A statistic with each row's influence on it, from which its standard error follows.

use silvics_forest::Clusters;

use crate::Figure;

/// A statistic and each row's influence on it. To first order, the value's sampling error is the
/// sum of the `influences`, which sum to zero. Differences and ratios of estimates over the same
/// rows are therefore paired.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Estimate {
    pub value: f64,
    pub influences: Vec<f64>,
}

impl Estimate {
    /// The weighted mean of `rows`, each of which is a value and its weight.
    pub(crate) fn weighted_mean(rows: impl Iterator<Item = (f64, f64)> + Clone) -> Self {
        let total: f64 = rows.clone().map(|(_, weight)| weight).sum();
        let mean = rows.clone().map(|(value, weight)| weight * value).sum::<f64>() / total;
        let influences = rows.map(|(value, weight)| weight * (value - mean) / total).collect();
        Self { value: mean, influences }
    }

    /// The standard error. The rows of a cluster are summed first, since they need not be
    /// independent.
    pub(crate) fn se(&self, clusters: Option<&Clusters>) -> f64 {
        let from_units = |units: &[f64]| {
            let count = units.len() as f64;
            (dot(units, units) * count / (count - 1.0)).sqrt()
        };
        let Some(clusters) = clusters else { return from_units(&self.influences) };
        let mut sums = vec![0.0; clusters.count];
        for (influence, &cluster) in self.influences.iter().zip(&clusters.of_row) {
            sums[cluster as usize] += influence;
        }
        from_units(&sums)
    }

    pub(crate) fn figure(&self, clusters: Option<&Clusters>) -> Figure {
        Figure { value: self.value, se: self.se(clusters) }
    }

    #[must_use]
    pub(crate) fn minus(&self, other: &Self) -> Self {
        self.combine(other, self.value - other.value, |own, other| own - other)
    }

    #[must_use]
    pub(crate) fn over(&self, other: &Self) -> Self {
        let ratio = self.value / other.value;
        self.combine(other, ratio, |own, below| (own - ratio * below) / other.value)
    }

    fn combine(&self, other: &Self, value: f64, influence: impl Fn(f64, f64) -> f64) -> Self {
        let pairs = self.influences.iter().zip(&other.influences);
        Self { value, influences: pairs.map(|(&own, &other)| influence(own, other)).collect() }
    }
}

/// The sum of `term` over pairs, in eight fixed lanes so that it vectorises and still has one
/// order.
#[inline]
pub(crate) fn sum_by(first: &[f64], second: &[f64], term: impl Fn(f64, f64) -> f64) -> f64 {
    let (first, first_rest) = first.as_chunks::<8>();
    let (second, second_rest) = second.as_chunks::<8>();
    let mut lanes = [0.0; 8];
    for (first, second) in first.iter().zip(second) {
        for lane in 0..8 {
            lanes[lane] += term(first[lane], second[lane]);
        }
    }
    let rest = first_rest.iter().zip(second_rest).map(|(&a, &b)| term(a, b));
    lanes.into_iter().chain(rest).sum::<f64>() + 0.0
}

#[inline]
pub(crate) fn dot(first: &[f64], second: &[f64]) -> f64 {
    sum_by(first, second, |a, b| a * b)
}

/// The mean and the sample standard deviation.
pub(crate) fn mean_and_sd(values: &[f64]) -> (f64, f64) {
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
    (mean, (squares / (count - 1.0)).sqrt())
}

/// The least and the greatest of `values`.
pub(crate) fn extremes(values: impl Iterator<Item = f64>) -> [f64; 2] {
    let widen = |[least, greatest]: [f64; 2], value: f64| [least.min(value), greatest.max(value)];
    values.fold([f64::INFINITY, f64::NEG_INFINITY], widen)
}

/// Each positive value's share of the sum of the positive values. The other values get none.
pub(crate) fn shares(values: &[f64]) -> Vec<f64> {
    let total: f64 = values.iter().map(|value| value.max(0.0)).sum();
    values.iter().map(|value| value.max(0.0) / total.max(f64::MIN_POSITIVE)).collect()
}

/// The indices of `values`, with that of the largest first. Equal values keep their order.
pub(crate) fn strongest_first(values: &[f64]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_by(|&a, &b| values[b].total_cmp(&values[a]));
    order
}

/// Gives `None` in place of NaN and the infinities, which JSON cannot hold.
pub(crate) fn finite(value: f64) -> Option<f64> {
    value.is_finite().then_some(value + 0.0)
}
