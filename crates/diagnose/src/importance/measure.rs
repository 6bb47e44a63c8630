//! The importance measures, and the table that says how each is computed.

// The library shows types of this module to its users.
#![deny(missing_docs)]

use serde::{Deserialize, Serialize};
use silvics_forest::{Result, Runtime};

use super::cache::ImportanceCache;
use super::direct::DirectValues;
use super::{corrected, depth, impurity, linear_aic};

/// A way to say how much a predictor matters.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantNames,
    strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Measure {
    /// The fall in impurity at the splits on the predictor.
    Impurity,
    /// The same splits judged by the OOB rows, which removes the bias towards many cut points.
    ImpurityCorrected,
    /// The rise in the forest's OOB loss when the predictor is shuffled.
    Permutation,
    /// The mean rise in each tree's own OOB loss when it is shuffled.
    PermutationPerTree,
    /// The mean rise in each tree's own OOB loss when the predictor is shuffled only among rows
    /// that are alike in the related predictors.
    Conditional,
    /// The rise in the forest's OOB loss when the trees are grown again without it.
    DropColumn,
    /// The rise in AIC when it leaves a linear model.
    LinearAic,
    /// The mean depth of the first split on it.
    MinDepth,
}

/// Values can be compared only if they have the same scale and the same loss.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Scale {
    /// The rise in the loss of the forest's pooled OOB prediction.
    PooledLoss,
    /// The mean rise in each tree's own OOB loss; about twice the pooled scale.
    PerTreeLoss,
    /// The fall in impurity in one tree.
    Impurity,
    /// The fall in impurity in one tree, as its OOB rows judge it.
    CorrectedImpurity,
    /// A difference in AIC.
    Aic,
    /// A smaller depth means a more important predictor.
    Depth,
}

pub(super) struct Definition {
    pub scale: Scale,
    pub method: Method,
}

#[derive(Clone, Copy)]
pub(super) enum Method {
    /// The rise in the loss of the forest's pooled prediction when a set of predictors is
    /// disturbed.
    PooledRise(Disturbance),
    /// The mean rise in each tree's own loss when a set of predictors is disturbed.
    PerTreeRise(Disturbance),
    /// A function that gives one number for each set of predictors, without any loss.
    Direct(fn(&ImportanceCache, &[Vec<usize>], &Runtime) -> Result<DirectValues>),
}

/// What is done to a set of predictors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Disturbance {
    /// Its values are shuffled among each tree's OOB rows.
    Shuffle,
    /// They are shuffled only among rows that are alike in the related predictors.
    ConditionalShuffle,
    /// The trees are grown again without it.
    Regrow,
}

impl Measure {
    /// The measures of every diagnosis.
    pub(crate) const DIAGNOSED: [Self; 4] =
        [Self::Impurity, Self::ImpurityCorrected, Self::Permutation, Self::DropColumn];

    /// The table of measures.
    pub(super) fn definition(self) -> Definition {
        use Disturbance::{ConditionalShuffle, Regrow, Shuffle};
        use Method::{Direct, PerTreeRise, PooledRise};
        let (scale, method) = match self {
            Self::Impurity => (Scale::Impurity, Direct(impurity::measure)),
            Self::ImpurityCorrected => (Scale::CorrectedImpurity, Direct(corrected::measure)),
            Self::Permutation => (Scale::PooledLoss, PooledRise(Shuffle)),
            Self::PermutationPerTree => (Scale::PerTreeLoss, PerTreeRise(Shuffle)),
            Self::Conditional => (Scale::PerTreeLoss, PerTreeRise(ConditionalShuffle)),
            Self::DropColumn => (Scale::PooledLoss, PooledRise(Regrow)),
            Self::LinearAic => (Scale::Aic, Direct(linear_aic::measure)),
            Self::MinDepth => (Scale::Depth, Direct(depth::measure)),
        };
        Definition { scale, method }
    }

    /// Whether every diagnosis computes it.
    pub fn is_diagnosed(self) -> bool {
        Self::DIAGNOSED.contains(&self)
    }

    /// The scale of its values.
    pub fn scale(self) -> Scale {
        self.definition().scale
    }

    /// What the measure does to a set of predictors, if it is a rise in loss.
    pub(super) fn disturbance(self) -> Option<Disturbance> {
        match self.definition().method {
            Method::PooledRise(disturbance) | Method::PerTreeRise(disturbance) => Some(disturbance),
            Method::Direct(_) => None,
        }
    }

    /// Whether the loss is taken of each tree's own predictions.
    pub(super) fn is_per_tree(self) -> bool {
        match self.definition().method {
            Method::PerTreeRise(_) => true,
            Method::PooledRise(_) | Method::Direct(_) => false,
        }
    }
}
