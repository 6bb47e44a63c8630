//! A statistic with each row's influence on it, from which its standard error follows.

use silvics_forest::Clusters;

/// To first order, the value's sampling error is the sum of the `influences`, which sum to zero.
/// Differences and ratios of estimates over the same rows are therefore paired.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Estimate {
    pub value: f64,
    pub influences: Vec<f64>,
}

impl Estimate {
    /// Rows of a cluster are summed first, since they need not be independent.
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

/// The sum of `term` over pairs, in eight fixed lanes so that it vectorises and still has one order.
#[inline]
pub(crate) fn sum_by(first: &[f64], second: &[f64], term: impl Fn(f64, f64) -> f64) -> f64 {
    let ((first, first_rest), (second, second_rest)) =
        (first.as_chunks::<8>(), second.as_chunks::<8>());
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

/// `None` in place of NaN and the infinities, which JSON cannot hold.
pub(crate) fn finite(value: f64) -> Option<f64> {
    value.is_finite().then_some(value + 0.0)
}
