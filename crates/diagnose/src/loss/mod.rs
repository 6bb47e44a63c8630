//! The losses and metrics.

mod auc;
mod scorer;

use serde::{Deserialize, Serialize};
use silvics_forest::{Target, Task};

pub use scorer::Scorer;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantNames,
    strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Loss {
    PoissonDeviance,
    Mse,
    Mae,
    R2,
    GammaDeviance,
    /// Half the squared error summed over the classes, so (p - y)^2 for two.
    Brier,
    LogLoss,
    Auc,
    Error,
    BalancedAccuracy,
    Sensitivity,
    Specificity,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Better {
    Lower,
    Higher,
}

impl Loss {
    /// The loss that leads when none is asked for.
    pub fn default_for(task: Task) -> Self {
        match task {
            Task::Classification => Self::Brier,
            Task::Regression => Self::Mse,
            Task::Poisson => Self::PoissonDeviance,
        }
    }

    pub fn better(self) -> Better {
        match self {
            Self::R2
            | Self::Auc
            | Self::BalancedAccuracy
            | Self::Sensitivity
            | Self::Specificity => Better::Higher,
            _ => Better::Lower,
        }
    }

    /// A metric's value from its cost, which is lower the better the predictions. Also the reverse.
    pub fn from_cost(self, cost: f64) -> f64 {
        if self.better() == Better::Higher { 1.0 - cost } else { cost }
    }

    /// One tree's probabilities are mostly 0 or 1, which leaves these two no meaning.
    pub fn is_offered_per_tree(self) -> bool {
        !matches!(self, Self::LogLoss | Self::Auc)
    }

    /// What the loss needs that `target` does not have.
    pub fn unmet_need(self, target: &Target) -> Option<&'static str> {
        let classes = target.task == Task::Classification;
        let least = || target.values.iter().copied().fold(f64::INFINITY, f64::min);
        match self {
            Self::PoissonDeviance | Self::Mse | Self::Mae | Self::R2 | Self::GammaDeviance
                if classes =>
            {
                Some("a numeric target")
            }
            Self::PoissonDeviance if least() < 0.0 => Some("a target that is never negative"),
            Self::GammaDeviance if least() <= 0.0 => Some("a target that is always positive"),
            Self::PoissonDeviance | Self::Mse | Self::Mae | Self::R2 | Self::GammaDeviance => None,
            _ => (!classes).then_some("classes"),
        }
    }
}
