//! A number, judged by its squared error.

use silvics_forest::{Dataset, Predictor, Target, Task};

use super::{Family, Losses, Ordering, Response, TargetHint};
use crate::estimate::extremes;
use crate::loss::ScoredRows;
use crate::structure::{ranked, row_midranks};
use crate::{Loss, PriorCorrection};

/// A rating scale seldom has more steps than this.
const MAX_RATING_STEPS: f64 = 10.0;
/// Counts crowd towards zero, so that the largest is more than this many times their mean.
const COUNT_SKEW: f64 = 2.5;

pub struct Regression;

impl Response for Regression {
    fn losses(&self) -> Losses {
        Losses {
            main: Loss::Mse,
            offered: &[Loss::PoissonDeviance, Loss::Mse, Loss::Mae, Loss::R2, Loss::GammaDeviance],
            rivals: &[Loss::Mae],
        }
    }

    fn constant(&self, rows: &ScoredRows<'_>) -> Vec<f64> {
        vec![rows.mean_response()]
    }

    fn answer(&self, prediction: &[f64], _: f64, _: &PriorCorrection) -> f64 {
        prediction[0]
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

    fn cost_of_a_shift(&self, _: &Target) -> f64 {
        1.0
    }

    fn keep_possible(&self, _: &mut [f64], _: &[f64]) {}

    fn prediction_range(&self, target: &Target) -> f64 {
        let [least, greatest] = extremes((0..target.rows()).map(|row| target.response(row)));
        greatest - least
    }

    fn ordering(&self) -> Ordering {
        Ordering::RankCorrelation
    }

    fn as_column(&self, target: &Target) -> Predictor {
        ranked(target.values.clone())
    }

    /// The values are replaced by their ranks.
    fn without_extremes(&self, data: &Dataset) -> Dataset {
        let values = row_midranks(&self.as_column(data.target()));
        data.with_target(Target {
            task: Task::Regression,
            values,
            exposure: None,
            ..data.target().clone()
        })
    }

    fn family(&self) -> Family {
        Family::Gaussian
    }

    fn hint(&self, target: &Target) -> Option<TargetHint> {
        let values = || target.values.iter().copied();
        if values().any(|value| value < 0.0 || value.fract() != 0.0) {
            return None;
        }
        let [least, greatest] = extremes(values());
        let mean = values().sum::<f64>() / target.rows() as f64;
        if least == 0.0 && mean < greatest / COUNT_SKEW {
            Some(TargetHint::Counts)
        } else {
            (greatest <= MAX_RATING_STEPS).then_some(TargetHint::Ratings)
        }
    }
}
