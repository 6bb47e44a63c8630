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
    Identifier(Identifier),
    Leakage(Leakage),
    DependentRows(DependentRows),
    NoSkill(NoSkill),
    LeafSize(LeafSize),
    TooFewTrees(TooFewTrees),
    Imbalance(Imbalance),
    SplitBias(SplitBias),
    RedundantGroup(RedundantGroup),
    Proxy(Proxies),
    InformativeMissing(InformativeMissing),
    LossDependentRanking(Flip),
    SettingDependentRanking(Flip),
    Unexplained(Unexplained),
    RareLevels(RareLevels),
    Coding(Coding),
    NearDuplicate(NearDuplicate),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Identifier {
    pub skill_with: Figure,
    pub skill_without: Figure,
    pub lost: Figure,
    pub threshold: f64,
}

/// The first predictor is the suspect, and the others are related to it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Leakage {
    /// The skill of a forest on the suspect alone, on ranks if the target is a number.
    pub alone: f64,
    pub gate: Option<Gate>,
    pub skill_with: Figure,
    pub skill_without: Figure,
    pub lost: Figure,
    pub threshold: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DependentRows {
    /// The predictors whose values name a unit. Empty if the units are exact copies.
    pub key: Vec<String>,
    /// Units of two rows or more, and the rows in them.
    pub units: usize,
    pub rows: usize,
    /// A class that is copied far more than the others.
    pub oversampled: Option<String>,
    /// Suspects of leakage that both forests were grown without.
    pub without: Vec<String>,
    pub skill_seen: Figure,
    pub skill_new: Figure,
    pub gap: Figure,
    pub threshold: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NoSkill {
    pub skill: Figure,
    /// AUC, or for numbers the rank correlation of prediction and target.
    pub ordering: Figure,
    /// The forest orders the rows better than chance, so it is its calibration that fails.
    pub orders_rows: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LeafSize {
    pub better_leaf: usize,
    pub skill: Figure,
    pub better_skill: Figure,
    pub gain: Figure,
    pub threshold: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TooFewTrees {
    pub enough_trees: usize,
    /// From a refit with enough trees.
    pub gain: Option<Figure>,
    /// The leading permutation values' Monte Carlo error, as a share of their size.
    pub monte_carlo_share: Option<f64>,
    pub threshold: f64,
}

/// All figures are shares of rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Imbalance {
    pub class: String,
    pub share: f64,
    pub recall: f64,
    pub error: f64,
    pub balanced_accuracy: f64,
    /// When each class's probability is judged against its share of the rows.
    pub recall_at_base_rate: f64,
    pub balanced_accuracy_at_base_rate: f64,
    pub threshold: f64,
}

/// Figures are shares of all impurity.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SplitBias {
    pub overrated: Vec<String>,
    pub underrated: Vec<String>,
    /// What shuffled copies of the first of each took.
    pub noise_like_overrated: f64,
    pub noise_like_underrated: f64,
    pub threshold: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RedundantGroup {
    /// For each member.
    pub lost_alone: Vec<Figure>,
    pub lost_together: Figure,
    pub relied_on_together: Figure,
    /// Lost together, less the sum of what is lost alone.
    pub excess: Figure,
    pub threshold: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Proxies {
    pub proxies: Vec<Proxy>,
    pub threshold: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct InformativeMissing {
    pub rows: usize,
    /// The class whose share the next two are. Without one they are means.
    pub class: Option<String>,
    pub when_blank: f64,
    pub when_filled: f64,
    pub lost: Figure,
    pub threshold: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Unexplained {
    pub disagreements: Vec<Disagreement>,
    pub threshold: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RareLevels {
    /// Levels with fewer than `threshold` rows, and the factors that have them.
    pub levels: usize,
    pub factors: usize,
    pub driver: Option<RareDriver>,
    /// Two factors, and the share of rows in their rare combinations.
    pub sparse_pair: Option<(String, String, f64)>,
    pub threshold: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Coding {
    pub faults: Vec<CodingFault>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NearDuplicate {
    /// Predictors that are linked by such pairs.
    pub sets: Vec<Vec<String>>,
    pub pairs: usize,
    pub threshold: f64,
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
