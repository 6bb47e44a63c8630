//! Everything that a command found, in the shape of its JSON.

use serde::{Deserialize, Serialize};
use silvics_forest::{Forest, Result, Runtime};

use crate::diagnosis::{Diagnosed, diagnose};
use crate::performance::{loss_by_trees, performance};
use crate::{
    DataSummary, Diagnosis, Evaluation, Finding, Importance, ImportanceOptions, OobSummary,
    Performance, Reason, SettingsSummary, importance,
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

    /// Gives the OOB performance alone.
    pub fn fit(forest: &Forest, runtime: &Runtime) -> Result<Self> {
        let evaluation = Evaluation::of(forest);
        Ok(Self {
            format: Self::FORMAT,
            request: None,
            data: DataSummary::new(forest.data(), runtime)?,
            settings: SettingsSummary::new(forest),
            performance: performance(&evaluation, runtime)?,
            oob: OobSummary::new(&evaluation),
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

    /// Gives the performance, and the measures that were asked for.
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

    /// Gives the performance, four measures and any others that were asked for, and what every
    /// check found.
    pub fn diagnose(
        forest: &Forest,
        options: &ImportanceOptions,
        runtime: &Runtime,
    ) -> Result<Self> {
        let Diagnosed { importance, findings, diagnosis } = diagnose(forest, options, runtime)?;
        let fit = Self::fit(forest, runtime)?.with_loss_by_trees(forest, runtime)?;
        Ok(Self { importance, findings: Some(findings), diagnosis: Some(diagnosis), ..fit })
    }

    /// Every reason and note in the results, so that a report can put them into words.
    pub fn reasons_mut(&mut self) -> impl Iterator<Item = &mut Reason> {
        let of_metrics = self.performance.values_mut().flat_map(|metric| &mut metric.reason);
        let of_measures = self
            .importance
            .iter_mut()
            .flat_map(|entry| entry.reason.iter_mut().chain(&mut entry.notes));
        let checks = self.diagnosis.iter_mut().flat_map(|diagnosis| &mut diagnosis.checks);
        of_metrics.chain(of_measures).chain(checks.flat_map(|check| &mut check.skipped))
    }
}
