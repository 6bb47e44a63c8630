//! What things are called.

use silvics_diagnose::{Loss, Measure, Results, Value};

use crate::safe::shortened;

/// A name within a sentence is cut to this width.
const NAME_WIDTH: usize = 40;

pub fn name(text: &str) -> String {
    shortened(text, NAME_WIDTH)
}

/// A predictor's name, a group's own name, or its members joined by plus signs.
pub fn label(value: &Value) -> String {
    value.group.clone().unwrap_or_else(|| value.predictors.join(" + "))
}

/// The label within `width` columns. A long group is named by its first member.
pub fn short_label(value: &Value, width: usize) -> String {
    let (whole, others) =
        (label(value), format!(" + {} more", value.predictors.len().saturating_sub(1)));
    match value
        .predictors
        .first()
        .filter(|_| value.group.is_none() && value.is_group() && whole.len() > width)
    {
        Some(first) => shortened(first, width - others.len()) + &others,
        None => shortened(&whole, width),
    }
}

/// The ranks that a value's error bar allows.
pub fn rank_range(value: &Value) -> String {
    value.rank_range.map_or(String::new(), |(best, worst)| {
        if best == worst { best.to_string() } else { format!("{best} to {worst}") }
    })
}

/// Names the unit of skill for the axis of a chart.
pub fn skill_unit(results: &Results) -> String {
    format!("skill, % of a constant's {}", loss_name(results.main_loss()))
}

/// What is to be made small: the loss, or a metric's distance from 1.
pub fn cost_name(loss: Loss) -> &'static str {
    match loss {
        Loss::R2 => "MSE",
        Loss::Auc => "1 - AUC",
        Loss::BalancedAccuracy => "balanced error",
        Loss::Sensitivity => "1 - sensitivity",
        Loss::Specificity => "1 - specificity",
        loss => loss_name(loss),
    }
}

pub fn loss_name(loss: Loss) -> &'static str {
    match loss {
        Loss::PoissonDeviance => "Poisson deviance",
        Loss::Mse => "MSE",
        Loss::Mae => "MAE",
        Loss::R2 => "R2",
        Loss::GammaDeviance => "gamma deviance",
        Loss::Brier => "Brier score",
        Loss::LogLoss => "log loss",
        Loss::Auc => "AUC",
        Loss::Error => "error",
        Loss::BalancedAccuracy => "balanced accuracy",
        Loss::Sensitivity => "sensitivity",
        Loss::Specificity => "specificity",
    }
}

/// The question that a measure answers.
pub fn question(measure: Measure) -> &'static str {
    match measure {
        Measure::Impurity => "What do the trees split on?",
        Measure::ImpurityCorrected => {
            "What do they split on, without the reward for many cut points?"
        }
        Measure::Permutation => "What does this forest rely on?",
        Measure::PermutationPerTree => {
            "What does each tree rely on, as randomForest and ranger print it?"
        }
        Measure::Conditional => "What does each tree rely on, given the related predictors?",
        Measure::DropColumn => "What is lost if the forest is grown without it?",
        Measure::LinearAic => "What is lost if a linear model is fitted without it?",
        Measure::MinDepth => "How near the root is it first used?",
    }
}

/// What a measure's values are.
pub fn unit(measure: Measure, loss: Option<Loss>) -> String {
    let change = loss.map_or(String::new(), |loss| {
        let direction =
            if loss.better() == silvics_diagnose::Better::Higher { "Fall" } else { "Rise" };
        format!("{direction} in {}", loss_name(loss))
    });
    match measure {
        Measure::Impurity => "Fall in impurity per tree".into(),
        Measure::ImpurityCorrected => "Fall in impurity per tree, as the OOB rows judge it".into(),
        Measure::Permutation | Measure::DropColumn => {
            format!("{change} of the pooled OOB prediction")
        }
        Measure::PermutationPerTree | Measure::Conditional => {
            format!("{change} of a single tree, on average")
        }
        Measure::LinearAic => "Rise in AIC".into(),
        Measure::MinDepth => "Mean depth of its first split; smaller is stronger".into(),
    }
}
