//! A count, judged by its Poisson deviance. The checks see it as a rate, weighted by the exposure.

use silvics_forest::{Dataset, Predictor, Target};

use super::regression::Regression;
use super::{Family, Losses, Ordering, Response, TargetHint};
use crate::loss::ScoredRows;
use crate::{Loss, PriorCorrection};

pub struct Poisson;

impl Response for Poisson {
    fn losses(&self) -> Losses {
        Losses { main: Loss::PoissonDeviance, rivals: &[Loss::Mse], ..Regression.losses() }
    }

    fn constant(&self, rows: &ScoredRows<'_>) -> Vec<f64> {
        vec![rows.mean_response()]
    }

    fn answer(&self, prediction: &[f64], exposure: f64, _: &PriorCorrection) -> f64 {
        prediction[0] * exposure
    }

    fn class_in_question(&self, _: &Target, _: &dyn Fn() -> usize) -> Option<usize> {
        None
    }

    fn observed(&self, target: &Target, row: usize, _: Option<usize>) -> f64 {
        target.response(row)
    }

    fn expected(&self, prediction: &[f64], _: Option<usize>) -> f64 {
        prediction[0]
    }

    /// Near the overall rate, a row's deviance is its mass times the squared shift, over that rate.
    fn cost_of_a_shift(&self, target: &Target) -> f64 {
        let rows = 0..target.rows();
        let mass: f64 = rows.clone().map(|row| target.mass(row)).sum();
        let count: f64 = rows.map(|row| target.mass(row) * target.response(row)).sum();
        mass * mass / count / target.rows() as f64
    }

    /// A rate near zero would make the deviance of any count huge.
    fn keep_possible(&self, moved: &mut [f64], original: &[f64]) {
        moved[0] = moved[0].max(original[0] / 2.0);
    }

    fn prediction_range(&self, target: &Target) -> f64 {
        Regression.prediction_range(target)
    }

    fn ordering(&self) -> Ordering {
        Ordering::RankCorrelation
    }

    fn as_column(&self, target: &Target) -> Predictor {
        Regression.as_column(target)
    }

    fn without_extremes(&self, data: &Dataset) -> Dataset {
        Regression.without_extremes(data)
    }

    fn family(&self) -> Family {
        Family::Poisson
    }

    fn hint(&self, _: &Target) -> Option<TargetHint> {
        None
    }
}
