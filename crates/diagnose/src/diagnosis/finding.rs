//! What a check can find, with the figures that confirmed it.
//!
//! Unless a field says otherwise, figures are skill points: percent of a constant prediction's loss.
//! `threshold` is what the deciding figure had to reach.

use serde::{Deserialize, Serialize};

use crate::Loss;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Severity {
    /// The OOB estimate cannot be trusted.
    Invalid,
    /// A reader of the results would be misled.
    Misleading,
    Note,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Figure {
    pub value: f64,
    pub se: f64,
}

impl Figure {
    /// At least `least`, and at least `z` standard errors above zero.
    pub(crate) fn clears(self, least: f64, z: f64) -> bool {
        self.value >= least && self.value > z * self.se
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    #[serde(flatten)]
    pub cause: Cause,
    pub severity: Severity,
    /// All that it is about: members, stand-ins, the overrated and the underrated.
    pub predictors: Vec<String>,
}

/// In the order of a report, within each severity.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, strum::EnumDiscriminants)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[strum_discriminants(
    name(Check),
    derive(PartialOrd, Ord, Serialize, Deserialize, strum::Display, strum::VariantArray)
)]
#[strum_discriminants(serde(rename_all = "snake_case"), strum(serialize_all = "snake_case"))]
pub enum Cause {
    Identifier {
        skill_with: Figure,
        skill_without: Figure,
        lost: Figure,
        threshold: f64,
    },
    /// The first predictor is the suspect, and the others are related to it.
    Leakage {
        /// The skill of a forest on the suspect alone, on ranks if the target is a number.
        alone: f64,
        gate: Option<Gate>,
        skill_with: Figure,
        skill_without: Figure,
        lost: Figure,
        threshold: f64,
    },
    DependentRows {
        /// The predictors whose values name a unit. Empty if the units are exact copies.
        key: Vec<String>,
        /// Units of two rows or more, and the rows in them.
        units: usize,
        rows: usize,
        /// A class that is copied far more than the others.
        oversampled: Option<String>,
        /// Suspects of leakage that both forests were grown without.
        without: Vec<String>,
        skill_seen: Figure,
        skill_new: Figure,
        gap: Figure,
        threshold: f64,
    },
    NoSkill {
        skill: Figure,
        /// AUC, or for numbers the rank correlation of prediction and target.
        ordering: Figure,
        /// The forest orders the rows better than chance, so it is its calibration that fails.
        orders_rows: bool,
    },
    LeafSize {
        better_leaf: usize,
        skill: Figure,
        better_skill: Figure,
        gain: Figure,
        threshold: f64,
    },
    TooFewTrees {
        enough_trees: usize,
        /// From a refit with enough trees.
        gain: Option<Figure>,
        /// The leading permutation values' Monte Carlo error, as a share of their size.
        monte_carlo_share: Option<f64>,
        threshold: f64,
    },
    /// All figures are shares of rows.
    Imbalance {
        class: String,
        share: f64,
        recall: f64,
        error: f64,
        balanced_accuracy: f64,
        /// When each class's probability is judged against its share of the rows.
        recall_at_base_rate: f64,
        balanced_accuracy_at_base_rate: f64,
        threshold: f64,
    },
    /// Figures are shares of all impurity.
    SplitBias {
        overrated: Vec<String>,
        underrated: Vec<String>,
        /// What shuffled copies of the first of each took.
        noise_like_overrated: f64,
        noise_like_underrated: f64,
        threshold: f64,
    },
    RedundantGroup {
        /// For each member.
        lost_alone: Vec<Figure>,
        lost_together: Figure,
        relied_on_together: Figure,
        /// Lost together, less the sum of what is lost alone.
        excess: Figure,
        threshold: f64,
    },
    Proxy {
        proxies: Vec<Proxy>,
        threshold: f64,
    },
    InformativeMissing {
        rows: usize,
        /// The class whose share the next two are. Without one they are means.
        class: Option<String>,
        when_blank: f64,
        when_filled: f64,
        lost: Figure,
        threshold: f64,
    },
    LossDependentRanking(Flip),
    SettingDependentRanking(Flip),
    Unexplained {
        disagreements: Vec<Disagreement>,
        threshold: f64,
    },
    RareLevels {
        /// Levels with fewer than `threshold` rows, and the factors that have them.
        levels: usize,
        factors: usize,
        driver: Option<RareDriver>,
        /// Two factors, and the share of rows in their rare combinations.
        sparse_pair: Option<(String, String, f64)>,
        threshold: f64,
    },
    Coding {
        faults: Vec<CodingFault>,
    },
    NearDuplicate {
        /// Predictors that are linked by such pairs.
        sets: Vec<Vec<String>>,
        pairs: usize,
        threshold: f64,
    },
}

/// One value of a predictor that goes with one value of the target.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gate {
    /// `None` is a blank.
    pub value: Option<String>,
    pub outcome: String,
    pub rows_with_value: usize,
    pub rows_with_outcome: usize,
    pub rows_with_both: usize,
    /// 100 times the squared correlation of the two.
    pub strength: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Proxy {
    pub predictor: String,
    pub relied_on: Figure,
    pub lost: Figure,
    pub stand_ins: Vec<String>,
}

/// The finding's two predictors in two rankings. The first leads in the first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Flip {
    pub rankings: [Ranking; 2],
    pub threshold: f64,
}

/// Permutation importance under one loss and one mtry.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ranking {
    pub loss: Loss,
    pub mtry: usize,
    pub values: Vec<Figure>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Disagreement {
    pub predictor: String,
    /// A share of all impurity.
    pub impurity: f64,
    pub relied_on: Figure,
    pub lost: Figure,
}

/// A factor whose rare levels draw splits. Figures are shares.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RareDriver {
    pub predictor: String,
    pub rows: f64,
    pub impurity: f64,
    /// From a refit with the rare levels pooled.
    pub impurity_pooled: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "fault", rename_all = "snake_case")]
pub enum CodingFault {
    Spellings {
        column: String,
        first: String,
        second: String,
    },
    /// The other values run from `low` to `high`.
    Sentinel {
        column: String,
        value: f64,
        rows: usize,
        low: f64,
        high: f64,
    },
    /// `gain` is from a refit with the column as levels.
    Codes {
        column: String,
        gain: Figure,
    },
}
