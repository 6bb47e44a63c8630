//! Everything that a command found, in the shape of its JSON.

use serde::{Deserialize, Serialize};
use silvics_forest::{Forest, Result, Runtime};

use crate::diagnosis::{Diagnosed, diagnose};
use crate::performance::{loss_by_trees, performance};
use crate::{
    DataSummary, Diagnosis, Evaluation, Finding, HeldOut, Importance, ImportanceOptions,
    OobSummary, Part, Performance, Reason, SettingsSummary, Validation, importance,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Results {
    pub format: u32,
    /// The options as they were given. Results saved by version 0.1 have none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub request: Option<crate::Request>,
    pub data: DataSummary,
    pub settings: SettingsSummary,
    /// If rows were held out, then these two and the importances are of those rows.
    pub performance: Performance,
    pub oob: OobSummary,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub held_out: Option<HeldOut>,
    /// The skill out of bag, then under each scheme that was asked for or confirmed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub validation: Vec<Validation>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<Part>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub importance: Vec<Importance>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub findings: Option<Vec<Finding>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub diagnosis: Option<Diagnosis>,
}

impl Results {
    pub const FORMAT: u32 = 1;

    /// Gives the performance alone: out of bag, or on the rows that the forest's data holds out.
    pub fn fit(forest: &Forest, runtime: &Runtime) -> Result<Self> {
        Self::of(forest, &forest.held_out(runtime)?, runtime)
    }

    /// Gives the performance, and the loss against the number of trees.
    pub fn fit_by_trees(forest: &Forest, runtime: &Runtime) -> Result<Self> {
        Self::by_trees(forest, &forest.held_out(runtime)?, runtime)
    }

    /// Describes the `fitted` forest, and scores the one that is `judged` in its place.
    fn of(fitted: &Forest, judged: &Forest, runtime: &Runtime) -> Result<Self> {
        let evaluation = Evaluation::of(judged);
        let held_out = HeldOut::of(judged.data());
        Ok(Self {
            format: Self::FORMAT,
            request: None,
            data: DataSummary::new(fitted.data(), runtime)?,
            settings: SettingsSummary::new(fitted),
            performance: performance(&evaluation, runtime)?,
            oob: OobSummary::new(&evaluation, fitted.data().target()),
            validation: held_out
                .as_ref()
                .map(|_| Validation::as_asked(fitted, judged))
                .unwrap_or_default(),
            held_out,
            parts: Part::all(judged),
            importance: Vec::new(),
            findings: None,
            diagnosis: None,
        })
    }

    fn by_trees(fitted: &Forest, judged: &Forest, runtime: &Runtime) -> Result<Self> {
        let mut results = Self::of(fitted, judged, runtime)?;
        results.oob.by_trees = loss_by_trees(judged, runtime)?;
        Ok(results)
    }

    /// Gives the performance, and the measures that were asked for.
    pub fn importance(
        forest: &Forest,
        options: &ImportanceOptions,
        runtime: &Runtime,
    ) -> Result<Self> {
        let judged = forest.held_out(runtime)?;
        Ok(Self {
            importance: importance(&judged, options, runtime)?,
            ..Self::of(forest, &judged, runtime)?
        })
    }

    /// Gives the performance, four measures and any others that were asked for, and what every
    /// check found.
    pub fn diagnose(
        forest: &Forest,
        options: &ImportanceOptions,
        runtime: &Runtime,
    ) -> Result<Self> {
        let judged = forest.held_out(runtime)?;
        let Diagnosed { importance, findings, diagnosis, validation } =
            diagnose(forest, &judged, options, runtime)?;
        Ok(Self {
            validation: [Validation::as_asked(forest, &judged), validation].concat(),
            importance,
            findings: Some(findings),
            diagnosis: Some(diagnosis),
            ..Self::by_trees(forest, &judged, runtime)?
        })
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
