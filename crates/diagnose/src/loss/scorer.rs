//! One loss on one set of rows.
//!
//! Every loss but AUC is a weighted mean of row losses, either over all rows or within each class.
//! All are held as costs, for which lower is better: 1 - R^2, 1 - sensitivity and so on.

use silvics_forest::{Target, Task};

use super::{Loss, auc};
use crate::estimate::dot;
use crate::predictions::probability;
use crate::{Estimate, Link, Predictions};

/// Probabilities are raised to this before their logarithm is taken.
const LOG_LOSS_FLOOR: f64 = 1e-6;

pub struct Scorer<'a> {
    pub loss: Loss,
    target: &'a Target,
    link: &'a Link,
    /// Each row's weight, and zero for a row without a prediction.
    weights: Vec<f64>,
    class_weights: Vec<f64>,
    total_weight: f64,
    /// The share of the cost that each stratum has: each class, or all rows as one.
    shares: Vec<f64>,
    /// Each row's share of the cost.
    coefficients: Vec<f64>,
    /// For R^2, the squared error of a constant.
    variance: Option<Estimate>,
}

impl<'a> Scorer<'a> {
    /// Scores the rows that have a prediction in `scored`. The error says why it cannot.
    pub fn new(
        loss: Loss,
        target: &'a Target,
        link: &'a Link,
        scored: &Predictions,
    ) -> Result<Self, String> {
        let weight = |row| if scored.has(row) { target.weight(row) } else { 0.0 };
        let weights: Vec<f64> = (0..scored.rows()).map(weight).collect();
        let classes = target.classes.len();
        let mut class_weights = vec![0.0; classes];
        if classes > 0 {
            weights.iter().enumerate().for_each(|(row, w)| class_weights[target.class(row)] += w);
        }
        let only = |class: usize| (0..2).map(|other| f64::from(other == class)).collect();
        let shares = match loss {
            Loss::Sensitivity if classes == 2 => only(target.positive),
            Loss::Specificity if classes == 2 => only(1 - target.positive),
            Loss::Sensitivity | Loss::Specificity | Loss::BalancedAccuracy | Loss::Auc => {
                vec![1.0 / classes as f64; classes]
            }
            _ => vec![1.0],
        };
        let total_weight: f64 = weights.iter().sum();
        if total_weight == 0.0 {
            return Err("no row was ever out of bag".into());
        }
        let lacking = |&class: &usize| shares[class] > 0.0 && class_weights[class] == 0.0;
        if let Some(class) = (0..shares.len()).filter(|_| shares.len() > 1).find(lacking) {
            return Err(format!("no row of class {:?} was ever out of bag", target.classes[class]));
        }

        let (coefficients, variance) = (Vec::new(), None);
        let mut scorer = Self {
            loss,
            target,
            link,
            weights,
            class_weights,
            total_weight,
            shares,
            coefficients,
            variance,
        };
        let factors = scorer.factors(0..scored.rows());
        let coefficient = |row: usize| scorer.weights[row] * factors[scorer.stratum(row)];
        scorer.coefficients = (0..scored.rows()).map(coefficient).collect();
        if loss == Loss::R2 {
            let variance = scorer.baseline();
            if variance.value == 0.0 {
                return Err("the target does not vary".into());
            }
            scorer.variance = Some(variance);
        }
        Ok(scorer)
    }

    #[inline(always)]
    pub(crate) fn stratum(&self, row: usize) -> usize {
        if self.shares.len() > 1 { self.target.class(row) } else { 0 }
    }

    /// By stratum, what turns a row's weight into its share of the cost over `rows` alone.
    pub(crate) fn factors(&self, rows: impl Iterator<Item = usize>) -> Vec<f64> {
        let mut totals = vec![0.0; self.shares.len()];
        rows.for_each(|row| totals[self.stratum(row)] += self.weights[row]);
        let scale = self.scale();
        let factor =
            |(&total, share): (&f64, &f64)| if total > 0.0 { scale * share / total } else { 0.0 };
        totals.iter().zip(&self.shares).map(factor).collect()
    }

    /// What turns a row loss into the units of the cost.
    pub(crate) fn scale(&self) -> f64 {
        self.variance.as_ref().map_or(1.0, |variance| 1.0 / variance.value)
    }

    #[inline(always)]
    pub(crate) fn weight(&self, row: usize) -> f64 {
        self.weights[row]
    }

    /// Not defined for AUC.
    #[inline(always)]
    pub(crate) fn row_loss(&self, row: usize, prediction: &[f64]) -> f64 {
        let observed = self.target.values[row];
        let expected = || prediction[0] * self.target.exposure(row);
        let class = self.target.class(row);
        match self.loss {
            Loss::Mse | Loss::R2 => (observed - expected()).powi(2),
            Loss::Mae => (observed - expected()).abs(),
            Loss::PoissonDeviance if observed == 0.0 => 2.0 * expected(),
            Loss::PoissonDeviance => {
                2.0 * (observed * (observed / expected()).ln() - observed + expected())
            }
            Loss::GammaDeviance => {
                2.0 * (observed / expected() - 1.0 - (observed / expected()).ln())
            }
            Loss::Brier if prediction.len() == 1 => (observed - prediction[0]).powi(2),
            Loss::Brier => (dot(prediction, prediction) + 1.0) / 2.0 - prediction[class],
            Loss::LogLoss => -probability(prediction, class).max(LOG_LOSS_FLOOR).ln(),
            // A miss is a false alarm for the class predicted, among the rows of all other classes.
            Loss::Specificity if prediction.len() > 1 => match self.link.class(prediction) {
                chosen if chosen == class => 0.0,
                chosen => {
                    self.class_weights[class] / (self.total_weight - self.class_weights[chosen])
                }
            },
            Loss::Error | Loss::BalancedAccuracy | Loss::Sensitivity | Loss::Specificity => {
                f64::from(self.link.class(prediction) != class)
            }
            Loss::Auc => f64::NAN,
        }
    }

    /// Zero for the rows that are not scored.
    pub fn row_losses(&self, predictions: &Predictions) -> Vec<f64> {
        let loss = |(row, prediction)| {
            if self.weights[row] > 0.0 { self.row_loss(row, prediction) } else { 0.0 }
        };
        predictions.values.chunks_exact(predictions.outputs).enumerate().map(loss).collect()
    }

    pub(crate) fn cost(&self, predictions: &Predictions) -> Estimate {
        match self.loss {
            Loss::Auc => auc::cost(self.target, &self.weights, predictions),
            _ => self.average(self.row_losses(predictions)),
        }
    }

    /// The cost, or change of cost, that these row losses, or changes of them, amount to.
    pub fn average(&self, mut losses: Vec<f64>) -> Estimate {
        // Dividing last keeps a ratio of counts exact.
        let value = if self.shares.len() == 1 {
            let value = dot(&losses, &self.weights) / self.total_weight;
            let rows = losses.iter_mut().zip(&self.coefficients);
            rows.for_each(|(loss, share)| *loss = share * (*loss - value));
            value
        } else {
            let means = self.class_means(&losses);
            for (row, (loss, share)) in losses.iter_mut().zip(&self.coefficients).enumerate() {
                *loss = share * (*loss - means[self.target.class(row)].unwrap_or(0.0));
            }
            means.iter().zip(&self.shares).map(|(mean, share)| mean.unwrap_or(0.0) * share).sum()
        };
        let estimate = Estimate { value, influences: losses };
        match &self.variance {
            Some(variance) => estimate.over(variance),
            None => estimate,
        }
    }

    /// Each class's share of the scored rows' weight.
    pub(crate) fn class_shares(&self) -> Vec<f64> {
        self.class_weights.iter().map(|weight| weight / self.total_weight).collect()
    }

    /// The weighted mean of `losses` in each class that has a scored row.
    pub(crate) fn class_means(&self, losses: &[f64]) -> Vec<Option<f64>> {
        let mut sums = vec![0.0; self.class_weights.len()];
        for (row, (loss, weight)) in losses.iter().zip(&self.weights).enumerate() {
            sums[self.target.class(row)] += loss * weight;
        }
        sums.iter()
            .zip(&self.class_weights)
            .map(|(sum, &total)| (total > 0.0).then(|| sum / total))
            .collect()
    }

    /// The cost of the best constant prediction.
    pub(crate) fn baseline(&self) -> Estimate {
        let (constant, rows) = (self.constant(), 0..self.weights.len());
        if self.loss == Loss::Auc {
            return Estimate { value: 0.5, influences: vec![0.0; rows.len()] };
        }
        // Rows of one class lose alike.
        let mut by_class = vec![None; self.class_weights.len()];
        let loss = |row: usize| match by_class.get_mut(self.target.class(row)) {
            _ if self.weights[row] == 0.0 => 0.0,
            Some(known) => *known.get_or_insert_with(|| self.row_loss(row, &constant)),
            None => self.row_loss(row, &constant),
        };
        self.average(rows.map(loss).collect())
    }

    /// The class shares or the mean of the scored rows; for absolute error, their median.
    fn constant(&self) -> Vec<f64> {
        let target = self.target;
        let rows = (0..self.weights.len()).filter(|&row| self.weights[row] > 0.0);
        let weighted = rows.map(|row| (target.response(row), target.mass(row)));
        if target.task == Task::Classification {
            self.class_shares().split_off(usize::from(target.outputs() == 1))
        } else if self.loss == Loss::Mae {
            vec![weighted_median(weighted.collect())]
        } else {
            // Measuring from a row's own value makes a constant target exact.
            let origin = weighted.clone().next().map_or(0.0, |(response, _)| response);
            let add = |(sum, total), (response, mass): (f64, f64)| {
                (sum + mass * (response - origin), total + mass)
            };
            let (sum, total) = weighted.fold((0.0, 0.0), add);
            vec![origin + sum / total]
        }
    }
}

/// By selection, which takes linear time.
fn weighted_median(mut pairs: Vec<(f64, f64)>) -> f64 {
    let mut wanted = pairs.iter().map(|pair| pair.1).sum::<f64>() / 2.0;
    let mut rest = &mut pairs[..];
    while rest.len() > 1 {
        let middle = rest.len() / 2;
        rest.select_nth_unstable_by(middle, |a, b| a.0.total_cmp(&b.0));
        let (below, above) = rest.split_at_mut(middle);
        let weight: f64 = below.iter().map(|pair| pair.1).sum();
        (rest, wanted) = if weight >= wanted { (below, wanted) } else { (above, wanted - weight) };
    }
    rest[0].0
}
