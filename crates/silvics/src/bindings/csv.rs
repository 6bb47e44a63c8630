//! The command's CSV files.
//!
//! Text that a spreadsheet would run as a formula gets a leading apostrophe, unless `raw` is true.

use silvics_report::csv::{self, Sheet};

use crate::{Forest, Predictions, Results, Sweep};

/// Writes a row for each measure, loss and predictor or group.
pub fn importance(results: &Results, raw: bool) -> Vec<u8> {
    csv::importance(&results.figures, Sheet::new(raw))
}

/// Writes the rise in each row's loss. The `results` must be those of `forest`, measured per row.
pub fn importance_by_row(results: &Results, forest: &Forest, raw: bool) -> Vec<u8> {
    csv::importance_by_row(
        &results.figures,
        forest.fitted.data().scored_source_rows(),
        Sheet::new(raw),
    )
}

/// Writes the OOB or held-out prediction of each row of the table that is scored.
pub fn oob_predictions(predictions: &Predictions, raw: bool) -> Vec<u8> {
    csv::oob_predictions(&predictions.rows, Sheet::new(raw))
}

/// Writes each mean and standard deviation of a sweep.
pub fn sweep(sweep: &Sweep) -> Vec<u8> {
    csv::sweep(&sweep.0)
}
