//! One loss of either kind, on one set of rows.

use super::{RankingLoss, RowScorer, ScoredRows, auc};
use crate::{Estimate, Predictions, Reason};

pub(crate) enum Scorer<'a> {
    Rows(RowScorer<'a>),
    Ranking(RankingScorer<'a>),
}

impl Scorer<'_> {
    pub fn cost(&self, predictions: &Predictions) -> Estimate {
        match self {
            Self::Rows(scorer) => scorer.cost(predictions),
            Self::Ranking(scorer) => scorer.cost(predictions),
        }
    }

    /// The cost of the best constant prediction.
    pub fn baseline(&self) -> Estimate {
        match self {
            Self::Rows(scorer) => scorer.baseline(),
            Self::Ranking(scorer) => scorer.baseline(),
        }
    }
}

pub(crate) struct RankingScorer<'a> {
    loss: RankingLoss,
    rows: ScoredRows<'a>,
}

impl<'a> RankingScorer<'a> {
    pub fn new(loss: RankingLoss, rows: ScoredRows<'a>) -> Result<Self, Reason> {
        match loss {
            RankingLoss::Auc => rows.require_classes(0..rows.class_weights.len())?,
        }
        Ok(Self { loss, rows })
    }

    pub fn cost(&self, predictions: &Predictions) -> Estimate {
        match self.loss {
            RankingLoss::Auc => auc::cost(&self.rows, predictions),
        }
    }

    fn baseline(&self) -> Estimate {
        let value = match self.loss {
            // A constant ties every pair of rows, and a tie counts as half right.
            RankingLoss::Auc => 0.5,
        };
        Estimate { value, influences: vec![0.0; self.rows.weights.len()] }
    }
}
