//! The rows that judge a forest, with their predictions. Every loss is scored from here.

use silvics_forest::{Clusters, Forest, Oob, Target};

use crate::error_bars::widening;
use crate::estimate::finite;
use crate::loss::{Best, Kind, RankingScorer, RowScorer, ScoredRows, Scorer};
use crate::response::{self, Response};
use crate::{Estimate, Loss, Predictions, PriorCorrection, Reason};

/// The predictions for the rows that a forest's scheme held out, beside what really happened.
pub struct Evaluation<'a> {
    pub(crate) target: &'a Target,
    pub(crate) clusters: Option<&'a Clusters>,
    pub(crate) correction: PriorCorrection,
    pub(crate) predictions: Predictions,
}

/// One row, reduced to a single number that a check can average.
#[derive(Clone, Copy)]
pub(crate) struct Observation {
    pub row: usize,
    /// A value, a rate, or 1 if the row is of the class in question and 0 if not.
    pub observed: f64,
    /// The prediction of that number, or NaN if the row has none.
    pub expected: f64,
    /// How much the row counts in an average.
    pub mass: f64,
}

impl<'a> Evaluation<'a> {
    pub fn of(forest: &'a Forest) -> Self {
        Self::of_some_trees(forest, forest.oob())
    }

    /// Evaluates `oob`, which holds the predictions of some of the forest's trees.
    pub(crate) fn of_some_trees(forest: &'a Forest, oob: &Oob) -> Self {
        let target = forest.data().target();
        let correction = forest.correction().clone();
        let predictions = Predictions::from_oob(oob, target, &correction);
        Self { clusters: forest.data().clusters(), ..Self::new(target, correction, predictions) }
    }

    /// Evaluates any `predictions` of independent rows. The correction has already been applied to
    /// them.
    pub fn new(target: &'a Target, correction: PriorCorrection, predictions: Predictions) -> Self {
        Self { target, clusters: None, correction, predictions }
    }

    pub fn predictions(&self) -> &Predictions {
        &self.predictions
    }

    pub(crate) fn response(&self) -> &'static dyn Response {
        response::of(self.target.task)
    }

    /// The standard error that results may show for `estimate`, if there is an honest one.
    pub(crate) fn error_bar(&self, estimate: &Estimate) -> Option<f64> {
        finite(estimate.se(self.clusters) * widening(self.target.rows(), self.clusters)?)
    }

    /// The rows that have a prediction.
    pub(crate) fn scored_rows(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.target.rows()).filter(|&row| self.predictions.has(row))
    }

    /// Reduces `row` to one observed and one expected number. With classes, those are about
    /// `class`.
    pub(crate) fn observation(&self, row: usize, class: Option<usize>) -> Observation {
        Observation {
            row,
            observed: self.response().observed(self.target, row, class),
            expected: self.response().expected(self.predictions.row(row), class),
            mass: self.target.mass(row),
        }
    }

    /// Prepares to score these rows under `loss`, or says why that cannot be done.
    pub(crate) fn scorer(&self, loss: Loss) -> Result<Scorer<'a>, Reason> {
        let rows = ScoredRows::new(self.target, &self.predictions)?;
        match loss.definition().kind {
            Kind::MeanOverRows(mean) => {
                let constant = self.constant(&rows, mean.row_loss.best_constant());
                RowScorer::new(loss, mean, rows, self.correction.clone(), constant)
                    .map(Scorer::Rows)
            }
            Kind::Ranking(ranking) => RankingScorer::new(ranking, rows).map(Scorer::Ranking),
        }
    }

    /// The same as [`Self::scorer`], where each row's own loss is needed.
    pub fn row_scorer(&self, loss: Loss) -> Result<RowScorer<'a>, Reason> {
        match self.scorer(loss)? {
            Scorer::Rows(scorer) => Ok(scorer),
            Scorer::Ranking(_) => Err(Reason::NoRowLosses),
        }
    }

    /// Prepares to score these rows under the task's own loss, in which skill is stated.
    pub(crate) fn main_scorer(&self) -> Result<RowScorer<'a>, Reason> {
        self.row_scorer(self.response().losses().main)
    }

    /// The baseline: the one prediction that does best when it is given to every row.
    fn constant(&self, rows: &ScoredRows<'_>, best: Best) -> Vec<f64> {
        match best {
            Best::Mean => self.response().constant(rows),
            Best::Median => vec![rows.median_response()],
        }
    }
}
