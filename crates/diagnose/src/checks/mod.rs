//! The checks, with a file for each and one table of them all.
//!
//! In most checks a cheap statistic nominates a cause, and an experiment on the data confirms it.
//! The crate's glossary explains the words that they share. A check's file has the figures of its
//! finding, its thresholds with their reasons, its function `check`, and its tests. Unless a field
//! says otherwise, figures are skill points: percent of a constant prediction's loss. A finding's
//! `threshold` is what its deciding figure had to reach.

pub mod coding;
pub mod dependent_rows;
pub mod drift;
pub mod extreme_rows;
pub mod flip;
pub mod identifier;
pub mod imbalance;
pub mod informative_missing;
pub mod leaf_size;
pub mod leakage;
pub mod linear_benchmark;
pub mod loss_dependent_ranking;
pub mod miscalibration;
pub mod near_duplicate;
pub mod no_skill;
pub mod outcome;
pub mod proxy;
pub mod rare_levels;
pub mod redundant_group;
pub mod setting_dependent_ranking;
pub mod split_bias;
#[cfg(test)]
mod testing;
pub mod too_few_trees;
pub mod unexplained;

use serde::{Deserialize, Serialize};
use silvics_forest::Result;

use self::outcome::{Earlier, Outcome, Severity};
use crate::evidence::{Evidence, Refitter};

/// What a check found.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    #[serde(flatten)]
    pub cause: Cause,
    pub severity: Severity,
    /// All the predictors that it is about: members, stand-ins, the overrated and the underrated.
    pub predictors: Vec<String>,
}

/// When a check runs.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Round {
    /// The checks of whether the skill holds come first, on the forest as it was asked for.
    Validity,
    /// The checks of the forest follow. If a scheme was confirmed, they are of a refit under it.
    Forest,
    /// The checks of its rankings come last, if the forest has any signal.
    Rankings,
}

/// Makes the enums `Cause` and `Check` from the table below, and lets a `Check` be run.
macro_rules! checks {
    ($($name:ident($figures:ty) in $round:ident by $function:path;)*) => {
        /// The kind of a finding, with the figures that confirmed it.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, strum::EnumDiscriminants)]
        #[serde(tag = "kind", rename_all = "snake_case")]
        #[strum_discriminants(
            name(Check),
            derive(PartialOrd, Ord, Serialize, Deserialize, strum::Display, strum::VariantArray),
            serde(rename_all = "snake_case"),
            strum(serialize_all = "snake_case")
        )]
        pub enum Cause {
            $($name($figures),)*
        }

        impl Check {
            pub(crate) fn round(self) -> Round {
                match self {
                    $(Self::$name => Round::$round,)*
                }
            }

            /// Whether it runs on the forest as it was asked for, whatever scheme is confirmed.
            pub fn is_of_validity(self) -> bool {
                self.round() == Round::Validity
            }

            pub(crate) fn run(
                self,
                evidence: &Evidence<'_>,
                refitter: &Refitter<'_>,
                earlier: &Earlier,
            ) -> Result<Outcome<Cause>> {
                Ok(match self {
                    $(Self::$name => $function(evidence, refitter, earlier)?.map(Cause::$name),)*
                })
            }
        }
    };
}

// The table of checks. Findings of equal severity are reported in this order, and the checks of
// each round run in it. Identifiers come before leaks, and leaks before dependent rows, because
// each would mask the next.
checks! {
    Identifier(identifier::Identifier) in Validity by identifier::check;
    Leakage(leakage::Leakage) in Validity by leakage::check;
    DependentRows(dependent_rows::DependentRows) in Validity by dependent_rows::check;
    ExtremeRows(extreme_rows::ExtremeRows) in Validity by extreme_rows::check;
    Drift(drift::Drift) in Forest by drift::check;
    NoSkill(no_skill::NoSkill) in Forest by no_skill::check;
    LeafSize(leaf_size::LeafSize) in Forest by leaf_size::check;
    LinearBenchmark(linear_benchmark::LinearWins) in Forest by linear_benchmark::check;
    Miscalibration(miscalibration::Miscalibration) in Forest by miscalibration::check;
    TooFewTrees(too_few_trees::TooFewTrees) in Forest by too_few_trees::check;
    Imbalance(imbalance::Imbalance) in Forest by imbalance::check;
    SplitBias(split_bias::SplitBias) in Forest by split_bias::check;
    RedundantGroup(redundant_group::RedundantGroup) in Rankings by redundant_group::check;
    Proxy(proxy::Proxies) in Rankings by proxy::check;
    InformativeMissing(informative_missing::InformativeMissing) in Rankings by informative_missing::check;
    LossDependentRanking(flip::Flip) in Rankings by loss_dependent_ranking::check;
    SettingDependentRanking(flip::Flip) in Rankings by setting_dependent_ranking::check;
    Unexplained(unexplained::Unexplained) in Rankings by unexplained::check;
    RareLevels(rare_levels::RareLevels) in Forest by rare_levels::check;
    Coding(coding::Coding) in Validity by coding::check;
    NearDuplicate(near_duplicate::NearDuplicate) in Forest by near_duplicate::check;
}
