//! The losses, and the table that defines each.
//!
//! A loss is either a mean of row losses or a ranking loss. Inside this crate every loss is held as
//! a cost, for which lower is better: 1 - R^2, 1 - sensitivity, 1 - AUC and so on.

// The library shows types of this module to its users.
#![deny(missing_docs)]

mod auc;
mod row_loss;
mod row_scorer;
mod scored_rows;
mod scorer;

use serde::{Deserialize, Serialize};

pub(crate) use self::row_loss::{Best, Bound, RowLoss};
pub(crate) use self::row_scorer::Constants;
pub use self::row_scorer::RowScorer;
pub(crate) use self::scored_rows::ScoredRows;
pub(crate) use self::scorer::{RankingScorer, Scorer};

/// A way to score predictions. Results list the losses in this order.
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
    /// The mean Poisson deviance.
    PoissonDeviance,
    /// The mean squared error.
    Mse,
    /// The mean absolute error.
    Mae,
    /// R²: one minus the ratio of the mean squared error to that of a constant prediction.
    R2,
    /// The mean gamma deviance.
    GammaDeviance,
    /// Half the squared error summed over the classes, so (p - y)^2 for two.
    Brier,
    /// Minus the mean logarithm of the true class's probability.
    LogLoss,
    /// The area under the ROC curve. With many classes it is the mean of each against the rest.
    Auc,
    /// The share of the rows whose most probable class is wrong.
    Error,
    /// The mean of the classes' recalls.
    BalancedAccuracy,
    /// The recall of the event class. With many classes it is the mean over all of them.
    Sensitivity,
    /// The share of the other rows that are not taken for events, averaged likewise.
    Specificity,
}

/// The direction in which a loss's value improves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Better {
    /// A lower value is better.
    Lower,
    /// A higher value is better, and a perfect one is 1.
    Higher,
}

pub(crate) struct Definition {
    pub kind: Kind,
    pub better: Better,
    pub need: Need,
}

#[derive(Clone, Copy)]
pub(crate) enum Kind {
    MeanOverRows(MeanOverRows),
    /// It depends on the order of all the predictions, so no row has a loss of its own.
    Ranking(RankingLoss),
}

#[derive(Clone, Copy)]
pub(crate) struct MeanOverRows {
    pub row_loss: RowLoss,
    pub over: Over,
}

/// The rows that a mean is taken over.
#[derive(Clone, Copy)]
pub(crate) enum Over {
    AllRows,
    /// All rows, and the mean is then divided by that of the best constant.
    AllRowsRelative,
    /// Each class in turn, and the classes then count equally.
    EachClass,
    /// The rows of the event class. With three or more classes this is each class in turn.
    Events,
    /// The rows of the other class. With three or more classes this is each class in turn.
    NonEvents,
}

#[derive(Clone, Copy)]
pub(crate) enum RankingLoss {
    Auc,
}

/// What a loss needs of the target. It is displayed in the error for a target that lacks it.
#[derive(Clone, Copy, Debug, strum::Display)]
pub enum Need {
    #[strum(to_string = "classes")]
    Classes,
    #[strum(to_string = "a numeric target")]
    Numbers,
    #[strum(to_string = "a target that is never negative")]
    NonNegative,
    #[strum(to_string = "a target that is always positive")]
    Positive,
}

impl Loss {
    /// The table of losses.
    pub(crate) fn definition(self) -> Definition {
        use Better::{Higher, Lower};
        use Need::{Classes, NonNegative, Numbers, Positive};
        use Over::{AllRows, AllRowsRelative, EachClass, Events, NonEvents};
        let mean = |row_loss, over| Kind::MeanOverRows(MeanOverRows { row_loss, over });
        let (kind, better, need) = match self {
            Self::PoissonDeviance => (mean(RowLoss::PoissonDeviance, AllRows), Lower, NonNegative),
            Self::Mse => (mean(RowLoss::SquaredError, AllRows), Lower, Numbers),
            Self::Mae => (mean(RowLoss::AbsoluteError, AllRows), Lower, Numbers),
            Self::R2 => (mean(RowLoss::SquaredError, AllRowsRelative), Higher, Numbers),
            Self::GammaDeviance => (mean(RowLoss::GammaDeviance, AllRows), Lower, Positive),
            Self::Brier => (mean(RowLoss::Brier, AllRows), Lower, Classes),
            Self::LogLoss => (mean(RowLoss::Log, AllRows), Lower, Classes),
            Self::Auc => (Kind::Ranking(RankingLoss::Auc), Higher, Classes),
            Self::Error => (mean(RowLoss::Miss, AllRows), Lower, Classes),
            Self::BalancedAccuracy => (mean(RowLoss::Miss, EachClass), Higher, Classes),
            Self::Sensitivity => (mean(RowLoss::Miss, Events), Higher, Classes),
            Self::Specificity => (mean(RowLoss::FalseAlarm, NonEvents), Higher, Classes),
        };
        Definition { kind, better, need }
    }

    /// The direction in which its value improves.
    pub fn better(self) -> Better {
        self.definition().better
    }

    /// Turns a cost, for which lower is always better, into the loss's own value, and also the
    /// reverse. Where higher is better, the perfect value must be 1.
    #[doc(hidden)]
    pub fn value_of_cost(self, cost: f64) -> f64 {
        match self.better() {
            Better::Lower => cost,
            Better::Higher => 1.0 - cost,
        }
    }

    /// Whether each row has a loss of its own.
    pub(crate) fn has_row_losses(self) -> bool {
        match self.definition().kind {
            Kind::MeanOverRows(_) => true,
            Kind::Ranking(_) => false,
        }
    }

    /// Whether the loss has a meaning for the predictions of a single tree.
    pub fn is_offered_per_tree(self) -> bool {
        match self.definition().kind {
            Kind::MeanOverRows(mean) => mean.row_loss.bound_in_one_tree().is_some(),
            Kind::Ranking(_) => false,
        }
    }
}

impl Need {
    /// The need without its limits on the values.
    pub(crate) fn kind_of_target(self) -> Self {
        match self {
            Self::Classes => Self::Classes,
            Self::Numbers | Self::NonNegative | Self::Positive => Self::Numbers,
        }
    }

    pub(crate) fn allows(self, value: f64) -> bool {
        match self {
            Self::Classes | Self::Numbers => true,
            Self::NonNegative => value >= 0.0,
            Self::Positive => value > 0.0,
        }
    }
}
