//! The rise in AIC when a predictor leaves a linear, logistic, multinomial or Poisson model.

use silvics_forest::{Dataset, Predictor, Result, Runtime, Stage};

use super::cache::ImportanceCache;
use super::direct::DirectValues;
use crate::Reason;
use crate::linear::{Design, Flaw, Model, equations};

/// The time of a fit grows with the cube of the number of coefficients.
const MAX_COEFFICIENTS: usize = 2000;
const MAX_DESIGN_CELLS: usize = 250_000_000;
/// With fewer rows for each coefficient the fit is nearly exact, and AIC no longer measures
/// anything.
const MIN_ROWS_PER_COEFFICIENT: f64 = 2.0;

pub fn measure(
    cache: &ImportanceCache,
    sets: &[Vec<usize>],
    runtime: &Runtime,
) -> Result<DirectValues> {
    let data = cache.forest.data();
    if let Some(reason) = obstacle(data) {
        return Ok(DirectValues::unavailable(reason));
    }
    let predictors: Vec<&Predictor> = data.predictors().iter().map(|own| &**own).collect();
    let design = Design::new(&predictors, &Vec::from_iter(0..data.rows() as u32), data.target());
    let columns = design.independent_columns(&[]);
    let full = Model::new(&design, data.target(), &columns).fit(None);

    let mut notes = Vec::new();
    if data.predictors().iter().any(|predictor| predictor.missing > 0) {
        notes.push(Reason::BlanksInLinearModel);
    }
    let width = width(data);
    if columns.len() < width {
        notes.push(Reason::AliasedColumns { aliased: width - columns.len(), columns: width });
    }
    match full.flaw {
        Some(Flaw::ExactFit) => return Ok(DirectValues::unavailable(Reason::ExactLinearFit)),
        Some(Flaw::Separation) => notes.push(Reason::Separation),
        None => {}
    }

    let rise = |set: usize| {
        let kept = design.independent_columns(&sets[set]);
        if kept.len() == columns.len() {
            // As many independent columns span the same model, so nothing has changed.
            return 0.0;
        }
        Model::new(&design, data.target(), &kept).fit(Some(&full)).aic - full.aic
    };
    let rises = runtime.map(Stage::Checking, sets.len(), rise)?;
    Ok(DirectValues { notes, uses_trees: false, ..DirectValues::of_trees(rises) })
}

fn width(data: &Dataset) -> usize {
    Design::width(data.predictors().iter().map(|own| &**own))
}

/// Why no linear model is fitted to data of this shape, if there is a reason.
fn obstacle(data: &Dataset) -> Option<Reason> {
    let rows = data.rows();
    let columns = width(data);
    let coefficients = columns * equations(data.target());
    if (rows as f64) < MIN_ROWS_PER_COEFFICIENT * columns as f64 {
        return Some(Reason::TooFewRowsForLinearModel { rows, columns });
    }
    (coefficients > MAX_COEFFICIENTS || rows * columns > MAX_DESIGN_CELLS).then_some(
        Reason::LinearModelTooLarge {
            rows,
            coefficients,
            max_coefficients: MAX_COEFFICIENTS,
            max_cells: MAX_DESIGN_CELLS,
        },
    )
}
