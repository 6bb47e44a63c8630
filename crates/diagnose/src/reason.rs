//! Why a figure is missing, why a check did not run, and what a reader of a figure must know.

use serde::{Deserialize, Serialize};

use crate::Loss;

/// The report has a sentence for each of these.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    // Why a loss has no value.
    NoRowOutOfBag,
    ClassNeverOutOfBag {
        class: String,
    },
    ConstantTarget,
    ZeroPrediction,
    NotDefinedPerTree {
        loss: Loss,
    },

    // Why a measure lacks values or errors, or needs a note.
    NoRowLosses,
    NoSplitGains,
    TooFewRowsForLinearModel {
        rows: usize,
        columns: usize,
    },
    LinearModelTooLarge {
        rows: usize,
        coefficients: usize,
        max_coefficients: usize,
        max_cells: usize,
    },
    ExactLinearFit,
    BlanksInLinearModel,
    AliasedColumns {
        aliased: usize,
        columns: usize,
    },
    Separation,

    // Why a check was skipped.
    NothingToExamine,
    NoSignal,
    NoPredictorStandsOut,
    OnlyOnePredictor,
    InvalidEstimate,
    ClustersAlreadySampled,
    CoarseGrid,
    NoClasses,
    SomeClassNeverOutOfBag,

    /// One of the above as a sentence, which is how a saved result holds it.
    #[serde(untagged)]
    Worded(String),
}
