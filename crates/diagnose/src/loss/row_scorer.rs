//! A loss that is a weighted mean of row losses, on one set of rows.
//!
//! The rows fall into strata, each of which has a fixed share of the cost. Either all rows are one
//! stratum, or each class is.

use super::{Loss, MeanOverRows, Over, RowLoss, ScoredRows};
use crate::estimate::dot;
use crate::{Estimate, Predictions, PriorCorrection, Reason};

/// The predictions that use no predictor, with which a forest is compared.
pub(crate) enum Constants<'a> {
    Same(Vec<f64>),
    /// Each fold has its judged rows, and the constant of its training rows.
    ByFold(Vec<(&'a [u32], Vec<f64>)>),
}

/// Scores any predictions of the rows that it was made for.
pub struct RowScorer<'a> {
    pub(crate) loss: Loss,
    pub(crate) row_loss: RowLoss,
    pub(crate) rows: ScoredRows<'a>,
    correction: PriorCorrection,
    constants: Constants<'a>,
    stratum_shares: Vec<f64>,
    /// Each row's share of the cost.
    row_shares: Vec<f64>,
    /// What the cost is divided by, if it is relative to that of the constant.
    divisor: Option<Estimate>,
}

impl<'a> RowScorer<'a> {
    pub(crate) fn new(
        loss: Loss,
        mean: MeanOverRows,
        rows: ScoredRows<'a>,
        correction: PriorCorrection,
        constants: Constants<'a>,
    ) -> Result<Self, Reason> {
        let classes = rows.class_weights.len();
        let only = |class: usize| (0..2).map(|other| f64::from(other == class)).collect();
        let stratum_shares = match mean.over {
            Over::AllRows | Over::AllRowsRelative => vec![1.0],
            Over::Events if classes == 2 => only(rows.target.positive),
            Over::NonEvents if classes == 2 => only(1 - rows.target.positive),
            Over::EachClass | Over::Events | Over::NonEvents => vec![1.0 / classes as f64; classes],
        };
        if stratum_shares.len() > 1 {
            rows.require_classes((0..classes).filter(|&class| stratum_shares[class] > 0.0))?;
        }

        let all_rows = 0..rows.weights.len();
        let mut scorer = Self {
            loss,
            row_loss: mean.row_loss,
            rows,
            correction,
            constants,
            stratum_shares,
            row_shares: Vec::new(),
            divisor: None,
        };
        let factors = scorer.factors(all_rows.clone());
        scorer.row_shares =
            all_rows.map(|row| scorer.weight(row) * factors[scorer.stratum(row)]).collect();
        if let Over::AllRowsRelative = mean.over {
            let divisor = Some(scorer.baseline()).filter(|baseline| baseline.value != 0.0);
            scorer.divisor = Some(divisor.ok_or(Reason::ConstantTarget)?);
        }
        Ok(scorer)
    }

    #[inline(always)]
    pub(crate) fn stratum(&self, row: usize) -> usize {
        if self.stratum_shares.len() > 1 { self.rows.target.class(row) } else { 0 }
    }

    /// For each stratum, what turns a row's weight into its share of a cost over `rows` alone.
    pub(crate) fn factors(&self, rows: impl Iterator<Item = usize>) -> Vec<f64> {
        let mut totals = vec![0.0; self.stratum_shares.len()];
        rows.for_each(|row| totals[self.stratum(row)] += self.weight(row));
        let scale = self.scale();
        let factor =
            |(&total, share): (&f64, &f64)| if total > 0.0 { scale * share / total } else { 0.0 };
        totals.iter().zip(&self.stratum_shares).map(factor).collect()
    }

    /// What a row loss is multiplied by to be in the units of the cost.
    pub(crate) fn scale(&self) -> f64 {
        self.divisor.as_ref().map_or(1.0, |divisor| 1.0 / divisor.value)
    }

    /// The row's weight, which is zero if it is not scored.
    #[inline(always)]
    pub(crate) fn weight(&self, row: usize) -> f64 {
        self.rows.weights[row]
    }

    #[inline(always)]
    pub(crate) fn loss_of(&self, row: usize, prediction: &[f64]) -> f64 {
        self.row_loss.of(row, prediction, &self.rows, &self.correction)
    }

    /// Each row's loss, which is zero for the rows that are not scored.
    pub fn row_losses(&self, predictions: &Predictions) -> Vec<f64> {
        let loss = |(row, prediction)| {
            if self.weight(row) > 0.0 { self.loss_of(row, prediction) } else { 0.0 }
        };
        predictions.values.chunks_exact(predictions.outputs).enumerate().map(loss).collect()
    }

    pub(crate) fn cost(&self, predictions: &Predictions) -> Estimate {
        self.average(self.row_losses(predictions))
    }

    /// The cost that these row losses amount to. Changes in row losses give the change in cost.
    pub fn average(&self, mut losses: Vec<f64>) -> Estimate {
        // Dividing last keeps a ratio of counts exact. The losses become the influences in place.
        let value = if self.stratum_shares.len() == 1 {
            let value = dot(&losses, &self.rows.weights) / self.rows.total_weight;
            let rows = losses.iter_mut().zip(&self.row_shares);
            rows.for_each(|(loss, share)| *loss = share * (*loss - value));
            value
        } else {
            let means = self.rows.class_means(&losses);
            for (row, (loss, share)) in losses.iter_mut().zip(&self.row_shares).enumerate() {
                *loss = share * (*loss - means[self.rows.target.class(row)].unwrap_or(0.0));
            }
            let strata = means.iter().zip(&self.stratum_shares);
            strata.map(|(mean, share)| mean.unwrap_or(0.0) * share).sum()
        };
        let estimate = Estimate { value, influences: losses };
        match &self.divisor {
            Some(divisor) => estimate.over(divisor),
            None => estimate,
        }
    }

    /// The share of each class's weight that is predicted rightly, if the row loss is a miss.
    pub(crate) fn recalls(&self, predictions: &Predictions) -> Vec<Option<f64>> {
        let missed = self.rows.class_means(&self.row_losses(predictions));
        missed.into_iter().map(|missed| Some(1.0 - missed?)).collect()
    }

    /// The cost of the best constant prediction.
    pub(crate) fn baseline(&self) -> Estimate {
        self.average(self.baseline_losses())
    }

    /// Each row's loss by that prediction.
    pub(crate) fn baseline_losses(&self) -> Vec<f64> {
        let mut losses = vec![0.0; self.rows.weights.len()];
        match &self.constants {
            Constants::Same(constant) => self.fill(0..losses.len(), constant, &mut losses),
            Constants::ByFold(folds) => {
                for (rows, constant) in folds {
                    self.fill(rows.iter().map(|&row| row as usize), constant, &mut losses);
                }
            }
        }
        losses
    }

    /// Writes into `losses` what each of `rows` loses by the `constant`, if it is scored.
    fn fill(&self, rows: impl Iterator<Item = usize>, constant: &[f64], losses: &mut [f64]) {
        // All the rows of one class lose the same, so that is computed once.
        let mut by_class = vec![None; self.rows.class_weights.len()];
        let correction = self.correction.without_vote();
        let loss_of = |row| self.row_loss.of(row, constant, &self.rows, &correction);
        for row in rows.filter(|&row| self.weight(row) > 0.0) {
            losses[row] = match by_class.get_mut(self.rows.target.class(row)) {
                Some(known) => *known.get_or_insert_with(|| loss_of(row)),
                None => loss_of(row),
            };
        }
    }
}
