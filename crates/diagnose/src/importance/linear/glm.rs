//! Fitting a generalised linear model by Newton's method.

use nalgebra::{DMatrix, DVector};
use silvics_forest::Target;

use super::design::{Design, cross_products};
use super::family::{Flaw, equations};
use crate::response::{self, Family};

const MAX_STEPS: usize = 100;
/// A step that raises the deviance is halved up to this many times.
const MAX_HALVINGS: i32 = 40;
/// The fit has converged when a step gains less than this share of the deviance.
const TOLERANCE: f64 = 1e-10;
/// Under separation the curvature vanishes in some direction. The least of these ridges that works
/// is added, as a share of the largest curvature. It slows the step there, and does not move the
/// optimum.
const RIDGES: [f64; 3] = [1e-14, 1e-10, 1e-6];

pub struct Fit {
    /// The AIC, up to a constant that all models of the same rows share.
    pub aic: f64,
    pub flaw: Option<Flaw>,
    coefficients: DMatrix<f64>,
}

/// The model at one set of coefficients.
struct State {
    /// A row for each column of the design, and a column for each equation.
    coefficients: DMatrix<f64>,
    deviance: f64,
    means: DMatrix<f64>,
}

struct Model<'a> {
    design: &'a Design,
    target: &'a Target,
    family: Family,
    /// The columns of the design that the model may use.
    columns: &'a [usize],
}

/// Fits the model of these `columns`, which must be independent. A fit of more columns is a good
/// place to `start`.
pub fn fit(design: &Design, target: &Target, columns: &[usize], start: Option<&Fit>) -> Fit {
    let family = response::of(target.task).family();
    let model = Model { design, target, family, columns };
    let zeros = DMatrix::zeros(design.matrix.ncols(), equations(target));

    let mut intercept_only = zeros.clone();
    intercept_only[(0, 0)] = family.intercept(target);
    let mut state = model.at(intercept_only);
    let negligible = family.negligible_deviance(state.deviance);
    if let Some(start) = start {
        let mut inherited = zeros;
        columns
            .iter()
            .for_each(|&column| inherited.set_row(column, &start.coefficients.row(column)));
        let inherited = model.at(inherited);
        if inherited.deviance < state.deviance {
            state = inherited;
        }
    }

    for _ in 0..MAX_STEPS {
        let Some(better) = model.improve(&state) else { break };
        let gain = state.deviance - better.deviance;
        state = better;
        if gain <= TOLERANCE * (state.deviance + negligible) {
            break;
        }
    }
    let penalty = 2.0 * (columns.len() * equations(target)) as f64;
    Fit {
        aic: family.misfit(state.deviance, target.rows()) + penalty,
        flaw: family.flaw(state.deviance <= negligible, &state.means),
        coefficients: state.coefficients,
    }
}

impl Model<'_> {
    fn at(&self, coefficients: DMatrix<f64>) -> State {
        let mut means = &self.design.matrix * &coefficients;
        let mut deviance = 0.0;
        let mut of_row = vec![0.0; means.ncols()];
        for (row, mut linear) in means.row_iter_mut().enumerate() {
            of_row.iter_mut().zip(linear.iter()).for_each(|(copy, value)| *copy = *value);
            deviance +=
                self.target.weight(row) * self.family.fit_row(self.target, row, &mut of_row);
            linear.copy_from_slice(&of_row);
        }
        State { coefficients, deviance, means }
    }

    /// Takes Newton's step, halved until it does no harm. `None` if there is no such step.
    fn improve(&self, state: &State) -> Option<State> {
        let step = self.newton_step(&state.means)?;
        let halved = |halvings| self.at(&state.coefficients + &step * 0.5f64.powi(halvings));
        (0..MAX_HALVINGS).map(halved).find(|moved| moved.deviance <= state.deviance)
    }

    fn newton_step(&self, means: &DMatrix<f64>) -> Option<DMatrix<f64>> {
        let Self { design, target, family, columns } = *self;
        let residuals = DMatrix::from_fn(means.nrows(), means.ncols(), |row, equation| {
            target.weight(row) * (family.observed(target, row, equation) - means[(row, equation)])
        });
        let gradient = design.matrix.tr_mul(&residuals).select_rows(columns);

        let hessian = self.hessian(means);
        let size = hessian.diagonal().max();
        let identity = || DMatrix::identity(hessian.nrows(), hessian.nrows());
        let factor = RIDGES
            .into_iter()
            .find_map(|ridge| (&hessian + identity() * (ridge * size)).cholesky())?;
        let solution = factor.solve(&DVector::from_column_slice(gradient.as_slice()));

        let mut step = DMatrix::zeros(design.matrix.ncols(), means.ncols());
        for (place, change) in solution.iter().enumerate() {
            step[(columns[place % columns.len()], place / columns.len())] = *change;
        }
        Some(step)
    }

    /// Only the lower triangle is filled, since the Cholesky factorisation reads no more.
    fn hessian(&self, means: &DMatrix<f64>) -> DMatrix<f64> {
        let Self { design, target, family, columns } = *self;
        if family == Family::Gaussian {
            // Its curvature is the same at any coefficients, and the design has it already.
            return design.gram.select_rows(columns).select_columns(columns);
        }
        let width = columns.len();
        let mut hessian = DMatrix::zeros(width * means.ncols(), width * means.ncols());
        for first in 0..means.ncols() {
            for second in 0..=first {
                let weight = |row| target.weight(row) * family.curvature(means, row, first, second);
                let block = cross_products(&design.matrix, columns, weight);
                hessian.view_mut((first * width, second * width), (width, width)).copy_from(&block);
            }
        }
        hessian
    }
}
