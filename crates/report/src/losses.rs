//! All that a report says about each loss or metric. A new one needs one entry in [`words`].

use silvics_diagnose::{Better, Loss, Metric};

use crate::numbers::{percent, significant};

struct LossWords {
    name: &'static str,
    /// What is to be made small. That is the loss itself, or a metric's distance from 1.
    cost_name: &'static str,
    /// The verdict's sentence about it, if it has one, from the forest's value and a constant's.
    remark: Option<fn(f64, f64) -> String>,
}

impl LossWords {
    /// Names a loss, of which less is better.
    fn loss(name: &'static str) -> Self {
        Self { name, cost_name: name, remark: None }
    }

    /// Names a metric of which more is better, and the cost that stands for it.
    fn score(name: &'static str, cost_name: &'static str) -> Self {
        Self { name, cost_name, remark: None }
    }

    fn with_remark(self, remark: fn(f64, f64) -> String) -> Self {
        Self { remark: Some(remark), ..self }
    }
}

fn words(loss: Loss) -> LossWords {
    match loss {
        Loss::PoissonDeviance => LossWords::loss("Poisson deviance"),
        Loss::Mse => LossWords::loss("MSE"),
        Loss::Mae => LossWords::loss("MAE").with_remark(|mae, constant| {
            format!("MAE {} against {}.", significant(mae, 3), significant(constant, 3))
        }),
        Loss::R2 => LossWords::score("R2", "MSE"),
        Loss::GammaDeviance => LossWords::loss("gamma deviance"),
        Loss::Brier => LossWords::loss("Brier score"),
        Loss::LogLoss => LossWords::loss("log loss"),
        Loss::Auc => LossWords::score("AUC", "1 - AUC").with_remark(|auc, _| {
            let decimals = if auc < 0.99 { 2 } else { 4 };
            format!("AUC {auc:.decimals$}.")
        }),
        Loss::Error => LossWords::loss("error").with_remark(|error, constant| {
            format!("Error {} against {}.", percent(error), percent(constant))
        }),
        Loss::BalancedAccuracy => LossWords::score("balanced accuracy", "balanced error"),
        Loss::Sensitivity => LossWords::score("sensitivity", "1 - sensitivity"),
        Loss::Specificity => LossWords::score("specificity", "1 - specificity"),
    }
}

pub fn loss_name(loss: Loss) -> &'static str {
    words(loss).name
}

/// Names what is to be made small under `loss`, such as "1 - AUC".
pub fn cost_name(loss: Loss) -> &'static str {
    words(loss).cost_name
}

/// Names a change for the worse, as in "Rise in MSE" or "Fall in AUC".
pub fn change_in(loss: Loss) -> String {
    let direction = match loss.better() {
        Better::Higher => "Fall",
        Better::Lower => "Rise",
    };
    format!("{direction} in {}", loss_name(loss))
}

/// Returns the verdict's sentence about `metric`, if the verdict mentions this loss and it has a
/// value.
pub fn remark(loss: Loss, metric: &Metric) -> Option<String> {
    let sentence = words(loss).remark?;
    Some(sentence(metric.value?, metric.baseline?))
}
