//! Scores a forest's out-of-bag (OOB) predictions, measures importance, and checks both for faults.
//!
//! An [`Evaluation`] holds the rows that judge a forest, with their [`Predictions`], and scores
//! them under any [`Loss`]. [`Results`] gathers the performance and each [`Importance`] of a
//! forest, as figures and typed [`Reason`]s only: the sentences that a user reads are made from it
//! elsewhere. A diagnosis adds a [`Finding`] for each cause that an experiment confirmed, and a
//! [`Comparison`] sets two results side by side.
//!
//! # Glossary
//!
//! | word | meaning |
//! |---|---|
//! | cost | A loss turned so that lower is better, such as 1 - AUC. |
//! | skill | The share of a constant prediction's loss that the forest removes. |
//! | point | One percent of a constant prediction's loss. Checks state skill and importance so. |
//! | material | Large enough to deserve a reader's attention, as [`Materiality`] defines it. |
//! | errors | In a threshold, a number of standard errors. |
//! | relied on | A predictor's permutation importance, in points. |
//! | lost | A predictor's drop-column importance, or what any other refit costs, in points. |
//! | leaders | The few predictors with the highest permutation importance. |
//! | nominate | To pick, by a cheap statistic, what a check will run its experiment on. |
//! | pilot | A small forest with the user's settings, with which each refit is compared. |
//! | key | An id column, or the columns whose values together name a unit. |
//! | unit | A person, policy or site that has several rows. |
//! | scheme | A rule for which rows are held out together. |
//! | finder | A search of the table that proposes schemes. |
//! | mend | To fit again with the options that a finding advises. |
//! | suspect | A key, a leak, or a predictor that names units. Later checks leave it aside. |
//! | gate | One value of a predictor that nearly fixes the outcome. |
//! | close call | A figure that fails a test, but would pass if it were one error higher. |
//! | set | One predictor, or a group of them that is shuffled or barred together. |
//! | barred | Not allowed in any split. Drop-column importance bars each set in turn. |
//! | section | Some consecutive trees of a forest, scored as a forest of their own. |
//! | mass | A row's weight times its exposure. |

mod budget;
mod checks;
mod columns;
mod compare;
mod derived;
mod diagnosis;
mod error_bars;
mod estimate;
mod evaluation;
mod evidence;
mod figure;
mod finders;
mod fingerprint;
mod importance;
mod linear;
mod loss;
mod performance;
mod predictions;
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
mod validation;

pub use budget::Budget;
pub use checks::coding::{Coding, CodingFault};
pub use checks::dependent_rows::DependentRows;
pub use checks::drift::{Drift, LostEffect, Shift};
pub use checks::extreme_rows::ExtremeRows;
pub use checks::flip::Flip;
pub use checks::identifier::Identifier;
pub use checks::imbalance::Imbalance;
pub use checks::informative_missing::InformativeMissing;
pub use checks::leaf_size::LeafSize;
pub use checks::leakage::{Leakage, Sign, Signs};
pub use checks::linear_benchmark::{Benchmark, LinearWins};
pub use checks::miscalibration::{CalibrationLine, Miscalibration};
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
pub use reason::Reason;
pub use request::{Change, ReadingOptions, Request};
pub use response::{Ordering, TargetHint};
pub use results::Results;
pub use row_predictions::RowPredictions;
pub use silvics_forest::{Column, Copies, Holdout, PriorCorrection, Sampling, Values};
pub use standing::Standing;
pub use structure::gates::Gate;
pub use summary::{DataSummary, Kind, PredictorSummary, SettingsSummary};
pub use sweep::{Sweep, SweepOptions, SweepRow};
pub use validation::{HeldOut, Part, PartName, Scheme, Validation};
