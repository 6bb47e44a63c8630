//! Fitting the linear model of each task by Newton's method.

use nalgebra::{DMatrix, DVector};
use silvics_forest::{Target, Task};

use super::design::{Design, cross_products};

const MAX_STEPS: usize = 100;
/// Converged when a step gains less than this share of the deviance.
const TOLERANCE: f64 = 1e-10;
/// A fitted probability or relative rate this small shows that a coefficient is running away.
const SEPARATED: f64 = 1e-8;
const EXACT_FIT: f64 = 1e-20;

pub struct Fit {
    /// Up to a constant that all models of the same rows share.
    pub aic: f64,
    /// An exact fit, or separation.
    pub degenerate: bool,
    /// A row for each column of the design, and a column for each class but the first.
    coefficients: DMatrix<f64>,
}

/// The model at one set of coefficients.
struct State {
    deviance: f64,
    means: DMatrix<f64>,
}

/// `columns` must be independent. A fit of more columns is a good place to `start`.
pub fn fit(design: &Design, target: &Target, columns: &[usize], start: Option<&Fit>) -> Fit {
    let (rows, equations) = (target.values.len(), target.classes.len().max(2) - 1);
    let mean = |value: &dyn Fn(usize) -> f64| {
        (0..rows).map(|row| target.weight(row) * value(row)).sum::<f64>() / rows as f64
    };
    let mut coefficients = DMatrix::zeros(design.matrix.ncols(), equations);
    coefficients[(0, 0)] = match target.task {
        Task::Regression => mean(&|row| target.values[row]),
        Task::Poisson => (mean(&|row| target.values[row]) / mean(&|row| target.exposure(row))).ln(),
        Task::Classification => 0.0,
    };
    let mut state = evaluate(design, target, &coefficients);
    let null_deviance = state.deviance;
    if let Some(start) = start {
        let mut warm = DMatrix::zeros(coefficients.nrows(), equations);
        columns.iter().for_each(|&column| warm.set_row(column, &start.coefficients.row(column)));
        let warmed = evaluate(design, target, &warm);
        if warmed.deviance < state.deviance {
            (coefficients, state) = (warm, warmed);
        }
    }

    let floor = if target.task == Task::Regression { EXACT_FIT * null_deviance } else { 0.1 };
    for _ in 0..MAX_STEPS {
        let Some(step) = newton_step(design, target, columns, &state.means) else { break };
        let shorter = (0..40).map(|halvings| &coefficients + &step * 0.5f64.powi(halvings));
        let mut tried = shorter.map(|moved| (evaluate(design, target, &moved), moved));
        let Some((better, moved)) = tried.find(|(new, _)| new.deviance <= state.deviance) else {
            break;
        };
        let gain = state.deviance - better.deviance;
        (state, coefficients) = (better, moved);
        if gain <= TOLERANCE * (state.deviance + floor) {
            break;
        }
    }

    let (fit_term, degenerate) = match target.task {
        Task::Regression => (rows as f64 * state.deviance.ln(), state.deviance <= floor),
        Task::Poisson => (state.deviance, state.means.min() < SEPARATED * state.means.mean()),
        Task::Classification => {
            let certain =
                |&share: &f64| share > 1.0 - SEPARATED || (equations == 1 && share < SEPARATED);
            (state.deviance, state.means.iter().any(certain))
        }
    };
    Fit { aic: fit_term + 2.0 * (columns.len() * equations) as f64, degenerate, coefficients }
}

fn evaluate(design: &Design, target: &Target, coefficients: &DMatrix<f64>) -> State {
    let mut means = &design.matrix * coefficients;
    let mut deviance = 0.0;
    for (row, mut linear) in means.row_iter_mut().enumerate() {
        let observed = target.values[row];
        deviance += target.weight(row)
            * match target.task {
                Task::Regression => (observed - linear[0]).powi(2),
                Task::Poisson => {
                    linear[0] = linear[0].exp() * target.exposure(row);
                    let surprise =
                        if observed > 0.0 { observed * (observed / linear[0]).ln() } else { 0.0 };
                    2.0 * (surprise - observed + linear[0])
                }
                Task::Classification => {
                    let top = linear.max().max(0.0);
                    let log_total = top
                        + ((-top).exp() + linear.iter().map(|own| (own - top).exp()).sum::<f64>())
                            .ln();
                    let own =
                        target.class(row).checked_sub(1).map_or(0.0, |equation| linear[equation]);
                    linear.apply(|value| *value = (*value - log_total).exp());
                    2.0 * (log_total - own)
                }
            };
    }
    State { deviance, means }
}

fn newton_step(
    design: &Design,
    target: &Target,
    columns: &[usize],
    means: &DMatrix<f64>,
) -> Option<DMatrix<f64>> {
    let (width, equations) = (columns.len(), means.ncols());
    let residuals = DMatrix::from_fn(means.nrows(), equations, |row, equation| {
        let observed = match target.task {
            Task::Classification => f64::from(target.class(row) == equation + 1),
            _ => target.values[row],
        };
        target.weight(row) * (observed - means[(row, equation)])
    });
    let gradient = design.matrix.tr_mul(&residuals).select_rows(columns);

    let mut hessian = DMatrix::zeros(width * equations, width * equations);
    for first in 0..equations {
        for second in 0..=first {
            let curvature = |row: usize| match target.task {
                Task::Classification => {
                    means[(row, first)] * (f64::from(first == second) - means[(row, second)])
                }
                _ => means[(row, 0)],
            };
            let block = match target.task {
                Task::Regression => design.gram.select_rows(columns).select_columns(columns),
                _ => cross_products(&design.matrix, columns, |row| {
                    target.weight(row) * curvature(row)
                }),
            };
            // The Cholesky factorisation reads the lower triangle only.
            hessian.view_mut((first * width, second * width), (width, width)).copy_from(&block);
        }
    }
    // Under separation the curvature vanishes in some direction. A small ridge slows the step there
    // and does not move the optimum.
    let size = hessian.diagonal().max();
    let factor = [1e-14, 1e-10, 1e-6].into_iter().find_map(|ridge| {
        (&hessian + DMatrix::identity(hessian.nrows(), hessian.nrows()) * (ridge * size)).cholesky()
    })?;
    let solution = factor.solve(&DVector::from_column_slice(gradient.as_slice()));
    let mut step = DMatrix::zeros(design.matrix.ncols(), equations);
    for (place, change) in solution.iter().enumerate() {
        step[(columns[place % width], place / width)] = *change;
    }
    Some(step)
}
