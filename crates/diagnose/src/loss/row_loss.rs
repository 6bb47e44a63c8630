//! What one row loses by one prediction.

use silvics_forest::{poisson_deviance, probability};

use super::scored_rows::ScoredRows;
use crate::PriorCorrection;
use crate::estimate::dot;

/// Probabilities are raised to this before their logarithm is taken.
const LOG_LOSS_FLOOR: f64 = 1e-6;

#[derive(Clone, Copy)]
pub(crate) enum RowLoss {
    SquaredError,
    AbsoluteError,
    PoissonDeviance,
    GammaDeviance,
    Brier,
    Log,
    /// 1 if the most probable class is the wrong one.
    Miss,
    /// A miss, seen as a false alarm for the class that was predicted.
    FalseAlarm,
}

/// The constant prediction that makes a row loss least.
#[derive(Clone, Copy)]
pub(crate) enum Best {
    Mean,
    Median,
}

/// What limits a row's loss, whichever leaf it reaches.
#[derive(Clone, Copy)]
pub(crate) enum Bound {
    One,
    /// The loss grows with the distance from the row's value, so the least or the greatest leaf is
    /// worst.
    AtAnExtremeLeaf,
}

impl RowLoss {
    #[inline(always)]
    pub(super) fn of(
        self,
        row: usize,
        prediction: &[f64],
        rows: &ScoredRows<'_>,
        correction: &PriorCorrection,
    ) -> f64 {
        let observed = rows.target.values[row];
        let expected = || prediction[0] * rows.target.exposure(row);
        let class = rows.target.class(row);
        match self {
            Self::SquaredError => (observed - expected()).powi(2),
            Self::AbsoluteError => (observed - expected()).abs(),
            Self::PoissonDeviance => poisson_deviance(observed, expected()),
            Self::GammaDeviance => {
                2.0 * (observed / expected() - 1.0 - libm::log(observed / expected()))
            }
            Self::Brier if prediction.len() == 1 => (observed - prediction[0]).powi(2),
            Self::Brier => (dot(prediction, prediction) + 1.0) / 2.0 - prediction[class],
            Self::Log => -libm::log(probability(prediction, class).max(LOG_LOSS_FLOOR)),
            // With many classes, a false alarm counts among the rows of all classes but the one
            // predicted.
            Self::FalseAlarm if prediction.len() > 1 => match correction.class(prediction) {
                chosen if chosen == class => 0.0,
                chosen => {
                    rows.class_weights[class] / (rows.total_weight - rows.class_weights[chosen])
                }
            },
            Self::Miss | Self::FalseAlarm => f64::from(correction.class(prediction) != class),
        }
    }

    pub fn best_constant(self) -> Best {
        match self {
            Self::AbsoluteError => Best::Median,
            Self::SquaredError
            | Self::PoissonDeviance
            | Self::GammaDeviance
            | Self::Brier
            | Self::Log
            | Self::Miss
            | Self::FalseAlarm => Best::Mean,
        }
    }

    /// How large the loss of a single tree can be, or `None` if the loss has no meaning for one.
    pub fn bound_in_one_tree(self) -> Option<Bound> {
        match self {
            Self::SquaredError
            | Self::AbsoluteError
            | Self::PoissonDeviance
            | Self::GammaDeviance => Some(Bound::AtAnExtremeLeaf),
            Self::Brier | Self::Miss | Self::FalseAlarm => Some(Bound::One),
            // One tree's probabilities are mostly 0 or 1, which leaves their logarithm no meaning.
            Self::Log => None,
        }
    }
}
