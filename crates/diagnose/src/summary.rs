//! What a result says about its data and its settings.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use silvics_forest::{
    Dataset, Forest, Predictor, Result, Roles, Runtime, Sampling, Scale, Settings, Stage, Task,
    Tuning,
};

use crate::{Fingerprint, Fingerprints, TargetHint, response};

/// What a column holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Kind {
    Numeric,
    Categorical,
    Date,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PredictorSummary {
    pub name: String,
    pub kind: Kind,
    pub distinct: usize,
    pub missing: usize,
    pub fingerprint: Fingerprint,
}

impl PredictorSummary {
    pub(crate) fn new(predictor: &Predictor) -> Self {
        Self {
            name: predictor.name.clone(),
            kind: Self::kind_of(predictor),
            distinct: predictor.distinct(),
            missing: predictor.missing,
            fingerprint: Fingerprint::new(predictor),
        }
    }

    pub(crate) fn kind_of(predictor: &Predictor) -> Kind {
        match predictor.scale {
            Scale::Numbers(_) => Kind::Numeric,
            Scale::Dates(_) => Kind::Date,
            Scale::Levels(_) => Kind::Categorical,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DataSummary {
    pub rows: usize,
    pub rows_used: usize,
    pub rows_blank_target: usize,
    /// Rows with no weight or no exposure.
    pub rows_zero_weight: usize,
    pub target: String,
    pub task: Task,
    /// Whether the user named the task.
    pub task_given: bool,
    /// Whether the user named the event class.
    pub positive_given: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target_hint: Option<TargetHint>,
    /// The event class.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub positive: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub clusters: Option<usize>,
    pub fingerprints: Fingerprints,
    pub predictors: Vec<PredictorSummary>,
}

impl DataSummary {
    pub(crate) fn new(data: &Dataset, runtime: &Runtime) -> Result<Self> {
        let target = data.target();
        let predictors = data.predictors();
        Ok(Self {
            rows: data.table_rows(),
            rows_used: data.rows(),
            rows_blank_target: data.blank_target_rows(),
            rows_zero_weight: data.zero_weight_rows(),
            target: target.name.clone(),
            task: target.task,
            task_given: data.roles().task.is_some(),
            positive_given: data.roles().positive.is_some(),
            target_hint: response::of(target.task)
                .hint(target)
                .filter(|_| data.roles().task.is_none()),
            positive: target.classes.get(target.positive).cloned(),
            clusters: data.clusters().map(|clusters| clusters.count),
            fingerprints: Fingerprints::new(data),
            predictors: runtime.map(Stage::Scoring, predictors.len(), |place| {
                PredictorSummary::new(&predictors[data.table_order()[place]])
            })?,
        })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SettingsSummary {
    #[serde(flatten)]
    pub forest: Settings,
    /// The package that grew the forest, unless silvics did.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub adopted_from: Option<String>,
    #[serde(flatten)]
    pub tuning: Tuning,
    /// What the trees' class shares are multiplied by, if the classes were drawn equally. A row's
    /// class is then the one that leads before that correction.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub class_factors: Option<Vec<f64>>,
    pub weight: Option<String>,
    pub class_weight: BTreeMap<String, f64>,
    pub exposure: Option<String>,
    pub cluster: Option<String>,
    /// Results saved by version 0.1 have none, so it is read through [`Self::sampling`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    sampling: Option<Sampling>,
    pub drop: Vec<String>,
    pub categorical: Vec<String>,
    /// The spellings of a blank, if the user listed them for a file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub blank: Option<Vec<String>>,
}

impl SettingsSummary {
    /// The scheme by which the rows were sampled.
    pub fn sampling(&self) -> Sampling {
        let roles_of_first_version = || Roles { cluster: self.cluster.clone(), ..Roles::default() };
        self.sampling.clone().unwrap_or_else(|| Sampling::of(&roles_of_first_version()))
    }

    pub(crate) fn new(forest: &Forest) -> Self {
        let roles = forest.data().roles().clone();
        Self {
            forest: forest.settings().clone(),
            sampling: Some(Sampling::of(&roles)),
            adopted_from: forest.adopted_from().map(Into::into),
            tuning: forest.tuning().clone(),
            class_factors: forest.correction().calibrated_factors().map(<[f64]>::to_vec),
            weight: roles.weight,
            class_weight: roles.class_weight,
            exposure: roles.exposure,
            cluster: roles.cluster,
            drop: roles.drop,
            categorical: roles.categorical,
            blank: None,
        }
    }
}
