//! The importance measures, and the shape of their results.

use serde::{Deserialize, Serialize};

use crate::Loss;

/// Two error bars of this many standard errors fail to overlap about when a 5% test parts them.
const RANK_REACH: f64 = 1.39;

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
    Impurity,
    ImpurityCorrected,
    Permutation,
    PermutationPerTree,
    Conditional,
    DropColumn,
    LinearAic,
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
    Impurity,
    CorrectedImpurity,
    Aic,
    /// Smaller is stronger.
    Depth,
}

impl Measure {
    /// The measures of every diagnosis.
    pub(crate) const DIAGNOSED: [Self; 4] =
        [Self::Impurity, Self::ImpurityCorrected, Self::Permutation, Self::DropColumn];

    pub fn is_diagnosed(self) -> bool {
        Self::DIAGNOSED.contains(&self)
    }

    pub fn scale(self) -> Scale {
        match self {
            Self::Permutation | Self::DropColumn => Scale::PooledLoss,
            Self::PermutationPerTree | Self::Conditional => Scale::PerTreeLoss,
            Self::Impurity => Scale::Impurity,
            Self::ImpurityCorrected => Scale::CorrectedImpurity,
            Self::LinearAic => Scale::Aic,
            Self::MinDepth => Scale::Depth,
        }
    }
}

/// One predictor's or one group's importance.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Value {
    pub predictors: Vec<String>,
    /// The name that the user gave a group.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub group: Option<String>,
    pub value: Option<f64>,
    /// Sampling error: what more rows would shrink.
    pub se: Option<f64>,
    /// Monte Carlo error: what more trees would shrink.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mc_se: Option<f64>,
    /// The value over its Monte Carlo error, as randomForest prints it. It is no test.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub z: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub share: Option<f64>,
    /// 1 is the most important. Equal values share a rank, and groups have none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rank: Option<usize>,
    /// The best and the worst rank that the error bars allow.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rank_range: Option<(usize, usize)>,
    /// The rise in loss among the rows of each class.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub by_class: Vec<Option<f64>>,
    /// The rise in each row's loss. Results never hold rows, so it is not saved with them.
    #[serde(skip)]
    pub by_row: Vec<f64>,
    /// Each row's influence on the value, while a diagnosis needs it.
    #[serde(skip)]
    pub influences: Vec<f64>,
}

impl Value {
    /// The error bar: the larger of the two errors. On a large table that is the Monte Carlo error.
    pub fn error(&self) -> Option<f64> {
        self.se.map(|se| se.max(self.mc_se.unwrap_or(0.0)))
    }

    pub fn is_group(&self) -> bool {
        self.group.is_some() || self.predictors.len() > 1
    }
}

/// One measure under one loss: a value for each predictor in the data's order, then for each group.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Importance {
    pub measure: Measure,
    pub loss: Option<Loss>,
    pub scale: Scale,
    /// The trees that it was measured on.
    pub trees: Option<usize>,
    /// Shuffles per tree.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub repeats: Option<usize>,
    /// What conditional importance conditioned from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub threshold: Option<f64>,
    /// The cost of a constant prediction, which values are shown as a percentage of.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub baseline: Option<f64>,
    /// Why values or standard errors are missing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// What a reader of the values must know.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    pub values: Vec<Value>,
}

impl Importance {
    /// A value's strength, for which larger is always more important.
    pub fn strength(&self, value: &Value) -> Option<f64> {
        value.value.map(|value| if self.scale == Scale::Depth { -value } else { value })
    }

    pub(crate) fn rank(&mut self) {
        let reach = |value: &Value, sign: f64| {
            Some(self.strength(value)? + sign * RANK_REACH * value.error().unwrap_or(0.0))
        };
        let [lows, middles, highs] = [-1.0, 0.0, 1.0].map(|sign| {
            let singles = self.values.iter().filter(|value| !value.is_group());
            let mut ends: Vec<f64> = singles.filter_map(|value| reach(value, sign)).collect();
            ends.sort_unstable_by(f64::total_cmp);
            ends
        });
        let above =
            |ends: &[f64], point: f64| ends.len() - ends.partition_point(|&end| end <= point);
        let ranks = |value: &Value| {
            let (low, high) =
                (reach(value, -1.0).filter(|_| !value.is_group())?, reach(value, 1.0)?);
            let worst = highs.len() - highs.partition_point(|&end| end < low);
            let range = value.se.map(|_| (1 + above(&lows, high), worst));
            Some((1 + above(&middles, self.strength(value)?), range))
        };
        let ranks: Vec<_> = self.values.iter().map(ranks).collect();
        for (value, ranks) in self.values.iter_mut().zip(ranks) {
            (value.rank, value.rank_range) =
                ranks.map_or((None, None), |(rank, range)| (Some(rank), range));
        }
    }
}
