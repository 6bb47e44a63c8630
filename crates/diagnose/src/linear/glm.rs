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
const PREDICTION_TOLERANCE: f64 = 1e-3;
/// The columns are standardised, so this weighs as much as a hundredth of a row.
const PREDICTION_PENALTY: f64 = 0.01;
/// Under separation the curvature vanishes in some direction. The least of these ridges that works
/// is added, as a share of the largest curvature. It slows the step there, and does not move the
/// optimum.
const RIDGES: [f64; 3] = [1e-14, 1e-10, 1e-6];

pub struct Fit {
    /// The AIC, up to a constant that all models of the same rows share.
    pub aic: f64,
    pub flaw: Option<Flaw>,
    coefficients: DMatrix<f64>,
    /// Each row's fitted mean under each equation.
    pub(super) means: DMatrix<f64>,
}

/// The model at one set of coefficients.
struct State {
    /// A row for each column of the design, and a column for each equation.
    coefficients: DMatrix<f64>,
    deviance: f64,
    means: DMatrix<f64>,
}

/// A model of some of a design's columns, before it is fitted.
pub struct Model<'a> {
    design: &'a Design,
    target: &'a Target,
    family: Family,
    /// The columns of the design that the model may use.
    columns: &'a [usize],
    /// The deviance is raised by this times the squares of the slopes.
    penalty: f64,
    tolerance: f64,
    /// Whether the target has the weights that the design was made with.
    has_own_weights: bool,
}

impl<'a> Model<'a> {
    /// The `columns` must be independent.
    pub fn new(design: &'a Design, target: &'a Target, columns: &'a [usize]) -> Self {
        let family = response::of(target.task).family();
        Self {
            design,
            target,
            family,
            columns,
            penalty: 0.0,
            tolerance: TOLERANCE,
            has_own_weights: true,
        }
    }

    /// Makes a model that is only to predict, for which rows may have been given no weight. A
    /// slight penalty keeps its slopes finite, and it needs fewer digits.
    pub fn for_prediction(design: &'a Design, target: &'a Target, columns: &'a [usize]) -> Self {
        Self {
            penalty: PREDICTION_PENALTY,
            tolerance: PREDICTION_TOLERANCE,
            has_own_weights: false,
            ..Self::new(design, target, columns)
        }
    }

    /// Fits the model. A fit of more columns or more rows is a good place to `start`.
    pub fn fit(&self, start: Option<&Fit>) -> Fit {
        let Self { design, target, family, columns, .. } = *self;
        let zeros = DMatrix::zeros(design.matrix.ncols(), equations(target));

        let mut intercept_only = zeros.clone();
        intercept_only[(0, 0)] = family.intercept(target);
        let mut state = self.at(intercept_only);
        let negligible = family.negligible_deviance(state.deviance);
        if let Some(start) = start {
            let mut inherited = zeros;
            columns
                .iter()
                .for_each(|&column| inherited.set_row(column, &start.coefficients.row(column)));
            let inherited = self.at(inherited);
            if inherited.deviance < state.deviance {
                state = inherited;
            }
        }

        for _ in 0..MAX_STEPS {
            let Some(better) = self.improve(&state) else { break };
            let gain = state.deviance - better.deviance;
            state = better;
            // One step solves a Gaussian model, and a second only mends its last digits.
            let is_solved = family == Family::Gaussian && self.penalty > 0.0;
            if is_solved || gain <= self.tolerance * (state.deviance + negligible) {
                break;
            }
        }
        let for_coefficients = 2.0 * (columns.len() * equations(target)) as f64;
        Fit {
            aic: family.misfit(state.deviance, target.rows()) + for_coefficients,
            flaw: family.flaw(state.deviance <= negligible, &state.means),
            coefficients: state.coefficients,
            means: state.means,
        }
    }

    fn at(&self, coefficients: DMatrix<f64>) -> State {
        let mut means = &self.design.matrix * &coefficients;
        let mut deviance = self.penalty * coefficients.rows_range(1..).norm_squared();
        let mut of_row = vec![0.0; means.ncols()];
        for (row, mut linear) in means.row_iter_mut().enumerate() {
            of_row.iter_mut().zip(linear.iter()).for_each(|(copy, value)| *copy = *value);
            let own = self.family.fit_row(self.target, row, &mut of_row);
            // A row without weight may be so far out that its deviance is infinite.
            if self.target.weight(row) > 0.0 {
                deviance += self.target.weight(row) * own;
            }
            linear.copy_from_slice(&of_row);
        }
        State { coefficients, deviance, means }
    }

    /// Takes Newton's step, halved until it does no harm. `None` if there is no such step.
    fn improve(&self, state: &State) -> Option<State> {
        let step = self.newton_step(state)?;
        let halved = |halvings| self.at(&state.coefficients + &step * 0.5f64.powi(halvings));
        (0..MAX_HALVINGS).map(halved).find(|moved| moved.deviance <= state.deviance)
    }

    fn newton_step(&self, state: &State) -> Option<DMatrix<f64>> {
        let Self { design, target, family, columns, penalty, .. } = *self;
        let means = &state.means;
        let residuals = DMatrix::from_fn(means.nrows(), means.ncols(), |row, equation| {
            target.weight(row) * (family.observed(target, row, equation) - means[(row, equation)])
        });
        let mut slopes = state.coefficients.clone();
        slopes.row_mut(0).fill(0.0);
        let gradient = (design.matrix.tr_mul(&residuals) - slopes * penalty).select_rows(columns);

        let mut hessian = self.hessian(means);
        let of_slopes = (0..hessian.nrows()).filter(|place| columns[place % columns.len()] > 0);
        of_slopes.for_each(|place| hessian[(place, place)] += penalty);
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
        let Self { design, target, family, columns, .. } = *self;
        if family == Family::Gaussian && self.has_own_weights {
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
