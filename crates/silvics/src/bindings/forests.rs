//! Forests that were grown elsewhere or stored earlier, and the figures that a scikit-learn
//! estimator shows.

use silvics_diagnose::Evaluation;

use super::Foreign;
use crate::{Dataset, Forest, ForestOptions, Loss, Metric, Model, Result, Roles, Runtime, Table};

/// Prepares a table for trees that another package or version 0.1 grew on it. Those took every
/// distinct text for a level of its own.
pub fn verbatim_dataset(table: &Table, roles: &Roles, runtime: &Runtime) -> Result<Dataset> {
    Ok(Dataset::of(silvics_forest::Dataset::verbatim(table, roles, &runtime.0)?, roles))
}

/// Takes over the trees and bags that another package grew on `data`. The `options` describe them,
/// for the experiments that need a refit.
pub fn adopt(
    data: &Dataset,
    options: &ForestOptions,
    foreign: &Foreign,
    runtime: &Runtime,
) -> Result<Forest> {
    let fitted =
        silvics_forest::Forest::adopt(data.prepared.clone(), options, foreign, &runtime.0)?;
    Ok(Forest::new(fitted, data, options))
}

/// Returns the forest's settings and how they were tuned, as bytes to store beside its data and its
/// model.
pub fn record(forest: &Forest) -> Vec<u8> {
    forest.fitted.record()
}

/// Puts together again a forest that was stored as its `data`, the `options` of its fit, its
/// `model` and its [`record`]. It keeps the model's trees, whatever this version would grow.
///
/// Version 0.1 stored no record.
pub fn restore(
    data: &Dataset,
    options: &ForestOptions,
    model: &Model,
    record: Option<&[u8]>,
    runtime: &Runtime,
) -> Result<Forest> {
    let prepared = data.prepared.clone();
    let fitted = silvics_forest::Forest::restore(prepared, &model.0, options, record, &runtime.0)?;
    Ok(Forest::new(fitted, data, options))
}

/// Returns scikit-learn's `oob_score_`, which is the accuracy for classes and R² otherwise.
pub fn oob_score(forest: &Forest) -> Option<f64> {
    let forest = &forest.fitted;
    let evaluation = Evaluation::of(forest);
    let value = |loss| Metric::new(loss, &evaluation).value;
    if forest.data().target().task.has_classes() {
        value(Loss::Error).map(|error| 1.0 - error)
    } else {
        value(Loss::R2)
    }
}

/// Returns each predictor's fall in impurity, in the order of the table.
pub fn impurity(forest: &Forest) -> Vec<f64> {
    forest.fitted.data().in_table_order(silvics_diagnose::impurity(&forest.fitted))
}
