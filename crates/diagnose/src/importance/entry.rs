//! The values of one measure, as results hold them.

// The library shows types of this module to its users.
#![deny(missing_docs)]

use serde::{Deserialize, Serialize};

use super::{Measure, Scale};
use crate::{Loss, Reason};

/// Two bars that reach this many standard errors each way stop overlapping at about the point where
/// their difference is significant at 5%. It is 1.96 over the square root of 2.
const RANK_REACH: f64 = 1.39;

/// One predictor's or one group's importance.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Value {
    /// The predictor's name, or those of a group's members.
    pub predictors: Vec<String>,
    /// The name that the user gave a group.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub group: Option<String>,
    /// The importance, unless it could not be computed.
    pub value: Option<f64>,
    /// Sampling error: what more rows would shrink. It is `None` where no honest one exists.
    pub se: Option<f64>,
    /// Monte Carlo error: what more trees would shrink.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mc_se: Option<f64>,
    /// The value over its Monte Carlo error, as randomForest prints it. It grows with the number of
    /// trees, so it is not a test of significance.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub z: Option<f64>,
    /// The value as a share of the sum over all predictors, where that has a meaning.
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
    #[doc(hidden)]
    pub influences: Vec<f64>,
}

impl Value {
    /// The error bar: the larger of the two errors. On a large table that is usually the Monte
    /// Carlo error.
    pub fn error(&self) -> Option<f64> {
        self.se.map(|se| se.max(self.mc_se.unwrap_or(0.0)))
    }

    /// Whether it is the value of a group, and not of one predictor.
    pub fn is_group(&self) -> bool {
        self.group.is_some() || self.predictors.len() > 1
    }
}

/// One measure under one loss.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Importance {
    /// The measure that was computed.
    pub measure: Measure,
    /// The loss, if the measure is a rise in loss.
    pub loss: Option<Loss>,
    /// The scale of the values.
    pub scale: Scale,
    /// The number of trees that it was measured on, unless the measure uses none.
    pub trees: Option<usize>,
    /// The number of shuffles in each tree.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub repeats: Option<usize>,
    /// For conditional importance, the [`threshold`](crate::ImportanceOptions::threshold) that was
    /// used.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub threshold: Option<f64>,
    /// The cost of a constant prediction, which values are shown as a percentage of.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub baseline: Option<f64>,
    /// Why values or standard errors are missing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<Reason>,
    /// What a reader of the values must know.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<Reason>,
    /// A value for each predictor in the table's order, and then for each group.
    pub values: Vec<Value>,
}

impl Importance {
    /// Returns the value with its sign set so that larger is more important. Only a depth is
    /// negated.
    pub fn strength(&self, value: &Value) -> Option<f64> {
        match self.scale {
            Scale::Depth => value.value.map(|depth| -depth),
            Scale::PooledLoss
            | Scale::PerTreeLoss
            | Scale::Impurity
            | Scale::CorrectedImpurity
            | Scale::Aic => value.value,
        }
    }

    /// Multiplies the sampling errors by `factor`, and finds the ranges of ranks again.
    pub(super) fn widen_errors(&mut self, factor: f64) {
        self.values.iter_mut().flat_map(|value| &mut value.se).for_each(|se| *se *= factor);
        self.rank();
    }

    /// Removes the sampling errors and the ranges of ranks, and notes why.
    pub(super) fn withhold_errors(&mut self, reason: Reason) {
        for value in &mut self.values {
            value.se = None;
            value.rank_range = None;
        }
        self.notes.push(reason);
    }

    /// Fills in each predictor's rank, and the range of ranks that the error bars allow.
    pub(super) fn rank(&mut self) {
        let bars: Vec<Option<Bar>> = self.values.iter().map(|value| self.bar(value)).collect();
        let sorted = |end: fn(&Bar) -> f64| {
            let mut ends: Vec<f64> = bars.iter().flatten().map(end).collect();
            ends.sort_unstable_by(f64::total_cmp);
            ends
        };
        let lows = sorted(|bar| bar.low);
        let middles = sorted(|bar| bar.middle);
        let highs = sorted(|bar| bar.high);
        let above =
            |ends: &[f64], point: f64| ends.len() - ends.partition_point(|&end| end <= point);
        for (value, bar) in self.values.iter_mut().zip(&bars) {
            let Some(bar) = bar else { continue };
            let best = 1 + above(&lows, bar.high);
            let worst = highs.len() - highs.partition_point(|&end| end < bar.low);
            value.rank = Some(1 + above(&middles, bar.middle));
            value.rank_range = value.se.map(|_| (best, worst));
        }
    }

    /// Groups and missing values have no bar, because they are not ranked.
    fn bar(&self, value: &Value) -> Option<Bar> {
        let middle = self.strength(value).filter(|_| !value.is_group())?;
        let reach = RANK_REACH * value.error().unwrap_or(0.0);
        Some(Bar { low: middle - reach, middle, high: middle + reach })
    }
}

/// A predictor's strength, and how far its error may move that.
struct Bar {
    low: f64,
    middle: f64,
    high: f64,
}
