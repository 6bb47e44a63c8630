//! What a silvics forest's OOB predictions and importance measures come to.
//!
//! An [`Evaluation`] holds the rows that judge a forest, with their [`Predictions`], and scores
//! them under any [`Loss`]. [`Results`] gathers the performance and each [`Importance`] of a
//! forest, as figures and typed [`Reason`]s only: the sentences that a user reads are made from it
//! elsewhere. A diagnosis adds a [`Finding`] for each cause that an experiment confirmed, and a
//! [`Comparison`] sets two results side by side.

mod budget;
mod checks;
mod columns;
mod compare;
mod derived;
mod diagnosis;
mod estimate;
mod evaluation;
mod evidence;
mod figure;
mod fingerprint;
mod importance;
mod loss;
mod performance;
mod predictions;
mod prior_correction;
mod reason;
mod request;
mod response;
mod results;
mod row_predictions;
mod standing;
mod streams;
mod structure;
mod summary;
mod sweep;

pub use budget::Budget;
pub use checks::coding::{Coding, CodingFault};
pub use checks::dependent_rows::DependentRows;
pub use checks::flip::Flip;
pub use checks::identifier::Identifier;
pub use checks::imbalance::Imbalance;
pub use checks::informative_missing::InformativeMissing;
pub use checks::leaf_size::LeafSize;
pub use checks::leakage::Leakage;
pub use checks::near_duplicate::NearDuplicate;
pub use checks::no_skill::NoSkill;
pub use checks::outcome::{Ranking, Sensitivity, Severity};
pub use checks::proxy::{Proxies, Proxy};
pub use checks::rare_levels::{RareDriver, RareLevels};
pub use checks::redundant_group::RedundantGroup;
pub use checks::split_bias::SplitBias;
pub use checks::too_few_trees::TooFewTrees;
pub use checks::unexplained::{Disagreement, Unexplained};
pub use checks::{Cause, Check, Finding};
pub use columns::ColumnSummary;
pub use compare::{
    Comparison, Difference, ImportanceChange, MeasureUsed, MetricChange, PredictorsUsed,
    ResponseUsed, SamplingUsed, Side, Sides, Swap, ValueChange, WeightsUsed,
};
pub use derived::Gain;
pub use diagnosis::{
    Band, Calibration, CheckResult, Cutoff, DependencePoint, Diagnosis, PartialDependence,
    RelatedGroup,
};
pub use estimate::Estimate;
pub use evaluation::Evaluation;
pub use evidence::Materiality;
pub use figure::Figure;
pub use fingerprint::{Fingerprint, Fingerprints};
pub use importance::{
    Group, Importance, ImportanceOptions, Measure, Scale, Value, importance, impurity, serve,
};
pub use loss::{Better, Loss, RowScorer};
pub use performance::{ClassResult, CurvePoint, Metric, OobSummary, Performance};
pub use predictions::Predictions;
pub use prior_correction::PriorCorrection;
pub use reason::Reason;
pub use request::{Change, ReadingOptions, Request};
pub use response::TargetHint;
pub use results::Results;
pub use row_predictions::RowPredictions;
pub use silvics_forest::{Column, Values};
pub use standing::Standing;
pub use structure::gates::Gate;
pub use summary::{DataSummary, Kind, PredictorSummary, SettingsSummary};
pub use sweep::{Sweep, SweepOptions, SweepRow};
