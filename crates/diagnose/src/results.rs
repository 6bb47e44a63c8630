//! Everything that a command found, in the shape of its JSON.

use serde::{Deserialize, Serialize};
use silvics_forest::{Forest, Result, Runtime};

use crate::performance::{loss_by_trees, performance};
use crate::{
    DataSummary, Diagnosis, Finding, Importance, ImportanceOptions, Link, OobSummary, Performance,
    Predictions, SettingsSummary, importance,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Results {
    pub format: u32,
    /// The options as they were given. Results saved by version 0.1 have none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub request: Option<crate::Request>,
    pub data: DataSummary,
    pub settings: SettingsSummary,
    pub performance: Performance,
    pub oob: OobSummary,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub importance: Vec<Importance>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub findings: Option<Vec<Finding>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub diagnosis: Option<Diagnosis>,
}

impl Results {
    pub const FORMAT: u32 = 1;

    /// OOB performance only.
    pub fn fit(forest: &Forest, runtime: &Runtime) -> Result<Self> {
        let (data, link) = (forest.data(), Link::of(forest));
        Ok(Self {
            format: Self::FORMAT,
            request: None,
            data: DataSummary::new(data, runtime)?,
            settings: SettingsSummary::new(forest),
            performance: performance(forest, runtime)?,
            oob: OobSummary::new(data.target(), &link, &Predictions::of(forest)),
            importance: Vec::new(),
            findings: None,
            diagnosis: None,
        })
    }

    /// Adds the OOB loss against the number of trees.
    pub fn with_loss_by_trees(mut self, forest: &Forest, runtime: &Runtime) -> Result<Self> {
        self.oob.by_trees = loss_by_trees(forest, runtime)?;
        Ok(self)
    }

    /// Performance, and the measures asked for.
    pub fn importance(
        forest: &Forest,
        options: &ImportanceOptions,
        runtime: &Runtime,
    ) -> Result<Self> {
        Ok(Self {
            importance: importance(forest, options, runtime)?,
            ..Self::fit(forest, runtime)?
        })
    }

    /// Performance, four measures and any others asked for, and every check.
    pub fn diagnose(
        forest: &Forest,
        options: &ImportanceOptions,
        runtime: &Runtime,
    ) -> Result<Self> {
        crate::diagnosis::diagnose(forest, options, runtime)
    }
}
