//! A label, judged by its Brier score. The checks see one class at a time, against the rest.

use silvics_forest::{Dataset, Predictor, Scale, Target, probability};

use super::{Family, Losses, Ordering, Response, TargetHint};
use crate::loss::ScoredRows;
use crate::structure::ranked;
use crate::{Loss, PriorCorrection};

pub struct Classification;

impl Response for Classification {
    fn losses(&self) -> Losses {
        Losses {
            main: Loss::Brier,
            offered: &[
                Loss::Brier,
                Loss::LogLoss,
                Loss::Auc,
                Loss::Error,
                Loss::BalancedAccuracy,
                Loss::Sensitivity,
                Loss::Specificity,
            ],
            rivals: &[Loss::Error, Loss::BalancedAccuracy],
        }
    }

    fn constant(&self, rows: &ScoredRows<'_>) -> Vec<f64> {
        // A prediction for two classes holds only the share of the second.
        let shares = rows.class_shares();
        shares[shares.len() - rows.target.outputs()..].to_vec()
    }

    fn answer(&self, prediction: &[f64], _: f64, correction: &PriorCorrection) -> f64 {
        correction.class(prediction) as f64
    }

    fn class_in_question(&self, target: &Target, pick: &dyn Fn() -> usize) -> Option<usize> {
        Some(if target.classes.len() == 2 { target.positive } else { pick() })
    }

    fn observed(&self, target: &Target, row: usize, class: Option<usize>) -> f64 {
        f64::from(Some(target.class(row)) == class)
    }

    fn expected(&self, prediction: &[f64], class: Option<usize>) -> f64 {
        class.map_or(f64::NAN, |class| probability(prediction, class))
    }

    fn cost_of_a_shift(&self, _: &Target) -> f64 {
        1.0
    }

    fn keep_possible(&self, moved: &mut [f64], _: &[f64]) {
        moved.iter_mut().for_each(|share| *share = share.clamp(0.0, 1.0));
        if moved.len() > 1 {
            let total: f64 = moved.iter().sum();
            moved.iter_mut().for_each(|share| *share /= total);
        }
    }

    fn prediction_range(&self, _: &Target) -> f64 {
        1.0
    }

    fn ordering(&self) -> Ordering {
        Ordering::Auc
    }

    fn as_column(&self, target: &Target) -> Predictor {
        let mut column = ranked(target.values.clone());
        column.scale = Scale::Levels(target.classes.clone());
        column
    }

    fn without_extremes(&self, data: &Dataset) -> Dataset {
        data.clone()
    }

    fn family(&self) -> Family {
        Family::Multinomial
    }

    fn hint(&self, _: &Target) -> Option<TargetHint> {
        None
    }
}
