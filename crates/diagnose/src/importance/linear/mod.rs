//! The rise in AIC when a predictor leaves a linear, logistic, multinomial or Poisson model.

mod design;
mod glm;

use silvics_forest::{Dataset, Result, Runtime, Stage, Task};

use self::design::Design;

/// The fit takes time as the cube of this.
const MAX_COEFFICIENTS: usize = 2000;
const MAX_DESIGN_CELLS: usize = 250_000_000;
/// With fewer rows for each coefficient the fit is nearly exact, and AIC no longer measures anything.
const MIN_ROWS_PER_COEFFICIENT: f64 = 2.0;

type Rises = std::result::Result<(Vec<f64>, Vec<String>), String>;

/// Each set's rise, with notes on the fit; or why the model cannot be fitted.
pub fn aic_rises(data: &Dataset, sets: &[Vec<usize>], runtime: &Runtime) -> Result<Rises> {
    let (rows, width) = (data.rows(), Design::width(data));
    let coefficients = width * (data.target().classes.len().max(2) - 1);
    if (rows as f64) < MIN_ROWS_PER_COEFFICIENT * width as f64 {
        return Ok(Err(format!("{rows} rows are too few for a linear model with {width} columns")));
    }
    if coefficients > MAX_COEFFICIENTS || rows * width > MAX_DESIGN_CELLS {
        return Ok(Err(format!(
            "a linear model with {coefficients} coefficients on {rows} rows is past the limits of \
             {MAX_COEFFICIENTS} coefficients and {MAX_DESIGN_CELLS} cells"
        )));
    }
    let design = Design::new(data);
    let columns = design.independent_columns(&[]);
    let full = glm::fit(&design, data.target(), &columns, None);
    if data.target().task == Task::Regression && full.degenerate {
        return Ok(Err("the linear model fits exactly, so its AIC is not finite".into()));
    }
    let rises = runtime.map(Stage::Checking, sets.len(), |set| {
        let kept = design.independent_columns(&sets[set]);
        // As many independent columns span the same model, so nothing has changed.
        match kept.len() == columns.len() {
            true => 0.0,
            false => glm::fit(&design, data.target(), &kept, Some(&full)).aic - full.aic,
        }
    })?;

    let mut notes = Vec::new();
    if data.predictors().iter().any(|predictor| predictor.missing > 0) {
        notes.push(
            "a blank is a level of a factor; a number has an indicator for its blanks".into(),
        );
    }
    if columns.len() < width {
        notes.push(format!(
            "{} of {width} columns are aliased and are not counted",
            width - columns.len()
        ));
    }
    if full.degenerate {
        notes.push(
            "some rows are fitted perfectly (separation), so AIC uses the deviance's limit".into(),
        );
    }
    Ok(Ok((rises, notes)))
}
