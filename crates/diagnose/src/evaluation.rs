//! The rows that judge a forest, with their predictions. Every loss is scored from here.

use silvics_forest::{Clusters, Fold, Forest, Oob, Target};

use crate::error_bars::widening;
use crate::estimate::finite;
use crate::loss::{Best, Constants, Kind, RankingScorer, RowScorer, ScoredRows, Scorer};
use crate::response::{self, Response};
use crate::{Estimate, Loss, Predictions, PriorCorrection, Reason};

/// The predictions for the rows that a forest's scheme held out, beside what really happened.
pub struct Evaluation<'a> {
    pub(crate) target: &'a Target,
    pub(crate) clusters: Option<&'a Clusters>,
    /// It is empty unless the rows that judge differ in kind from those that were learnt from.
    pub(crate) folds: &'a [Fold],
    /// The number of rows that could be held out.
    pub(crate) judged_rows: usize,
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
        let data = forest.data();
        let target = data.target();
        let correction = forest.correction().clone();
        let predictions = Predictions::from_oob(oob, target, &correction);
        Self {
            clusters: data.clusters(),
            folds: data.scheme().folds(),
            judged_rows: data.judged_rows(),
            ..Self::new(target, correction, predictions)
        }
    }

    /// Evaluates other `predictions` of the same rows, beside the same baseline.
    pub(crate) fn with_predictions(&self, predictions: Predictions) -> Self {
        Self { predictions, correction: self.correction.clone(), ..*self }
    }

    /// Evaluates only the rows that are `wanted`.
    pub(crate) fn only(&self, wanted: impl Fn(usize) -> bool) -> Self {
        let mut predictions = self.predictions.clone();
        for (row, numbers) in predictions.values.chunks_exact_mut(predictions.outputs).enumerate() {
            if !wanted(row) {
                numbers.fill(f64::NAN);
            }
        }
        self.with_predictions(predictions)
    }

    /// Evaluates any `predictions` of independent rows. The correction has already been applied to
    /// them.
    pub fn new(target: &'a Target, correction: PriorCorrection, predictions: Predictions) -> Self {
        Self {
            target,
            clusters: None,
            folds: &[],
            judged_rows: target.rows(),
            correction,
            predictions,
        }
    }

    pub fn predictions(&self) -> &Predictions {
        &self.predictions
    }

    pub(crate) fn response(&self) -> &'static dyn Response {
        response::of(self.target.task)
    }

    /// The standard error that results may show for `estimate`, if there is an honest one.
    pub(crate) fn error_bar(&self, estimate: &Estimate) -> Option<f64> {
        finite(estimate.se(self.clusters) * widening(self.judged_rows, self.clusters)?)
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

    /// The same about the event, or among many classes about the one that is predicted.
    pub(crate) fn summary_of(&self, row: usize) -> Observation {
        let predicted_class = || self.correction.class(self.predictions.row(row));
        self.observation(row, self.response().class_in_question(self.target, &predicted_class))
    }

    /// Prepares to score these rows under `loss`, or says why that cannot be done.
    pub(crate) fn scorer(&self, loss: Loss) -> Result<Scorer<'a>, Reason> {
        let rows = ScoredRows::new(self.target, &self.predictions)?;
        match loss.definition().kind {
            Kind::MeanOverRows(mean) => {
                let constants = self.constants(&rows, mean.row_loss.best_constant());
                RowScorer::new(loss, mean, rows, self.correction.clone(), constants)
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

    /// The baseline: the one prediction that does best on the rows that were learnt from.
    fn constants(&self, rows: &ScoredRows<'_>, best: Best) -> Constants<'a> {
        let constant = |rows: &ScoredRows<'_>| match best {
            Best::Mean => self.response().constant(rows),
            Best::Median => vec![rows.median_response()],
        };
        if self.folds.is_empty() {
            return Constants::Same(constant(rows));
        }
        let of_fold = |fold: &'a Fold| {
            (&fold.judged[..], constant(&ScoredRows::listed(self.target, &fold.training)))
        };
        Constants::ByFold(self.folds.iter().map(of_fold).collect())
    }
}
