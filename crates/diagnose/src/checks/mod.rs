//! One file for each cause. A cheap statistic nominates, and an experiment on the data confirms.

pub mod coding;
pub mod covering;
pub mod dependent_rows;
pub mod identifier;
pub mod imbalance;
pub mod informative_missing;
pub mod leaf_size;
pub mod leakage;
pub mod near_duplicate;
pub mod no_skill;
pub mod rankings;
pub mod rare_levels;
mod redundancy;
pub mod split_bias;
pub mod too_few_trees;
pub mod unexplained;

use crate::Finding;

pub enum Outcome {
    /// The check passed if there are none.
    Found(Vec<Finding>),
    Skipped(&'static str),
}

impl Outcome {
    pub const PASSED: Self = Self::Found(Vec::new());
}

impl From<Finding> for Outcome {
    fn from(finding: Finding) -> Self {
        Self::Found(vec![finding])
    }
}

impl From<Option<Finding>> for Outcome {
    fn from(finding: Option<Finding>) -> Self {
        Self::Found(finding.into_iter().collect())
    }
}
