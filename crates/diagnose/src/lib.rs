//! What a silvics forest's OOB predictions and importance measures come to.
//!
//! A [`Scorer`] turns [`Predictions`] into an [`Estimate`] under one [`Loss`]. [`Results`] gathers
//! the performance and each [`Importance`] of a forest, as numbers only: the sentences that a user
//! reads are made from it elsewhere. A diagnosis adds a [`Finding`] for each cause that an experiment
//! confirmed, and a [`Comparison`] sets two results side by side.

mod checks;
mod columns;
mod compare;
mod derived;
mod diagnosis;
mod estimate;
mod fingerprint;
mod importance;
mod loss;
mod performance;
mod predictions;
mod request;
mod results;
mod standing;
mod structure;
mod summary;
mod sweep;

pub use columns::ColumnSummary;
pub use compare::{
    Comparison, Difference, ImportanceChange, MeasureUsed, MetricChange, PredictorsUsed,
    ResponseUsed, SamplingUsed, Side, Sides, Swap, ValueChange, WeightsUsed,
};
pub use derived::Gain;
pub use diagnosis::{
    Band, Budget, Calibration, Cause, Check, CheckResult, Coding, CodingFault, Cutoff,
    DependentRows, Diagnosis, Disagreement, Figure, Finding, Flip, Gate, Identifier, Imbalance,
    InformativeMissing, LeafSize, Leakage, NearDuplicate, NoSkill, Proxies, Proxy, Ranking,
    RareDriver, RareLevels, RedundantGroup, RelatedGroup, Sensitivity, Severity, Shape, ShapePoint,
    SplitBias, TooFewTrees, Unexplained,
};
pub use estimate::Estimate;
pub use fingerprint::{Fingerprint, Fingerprints};
pub use importance::{
    Group, Importance, ImportanceOptions, Measure, Scale, Value, importance, impurity, serve,
};
pub use loss::{Better, Loss, Scorer};
pub use performance::{ClassResult, CurvePoint, Metric, OobSummary, Performance};
pub use predictions::{Link, Predictions, RowPredictions};
pub use request::{Change, ReadingOptions, Request};
pub use results::Results;
pub use silvics_forest::{Column, Values};
pub use standing::Standing;
pub use summary::{DataSummary, Kind, PredictorSummary, SettingsSummary, TargetHint};
pub use sweep::{Sweep, SweepOptions, SweepRow};
