//! What differs between the families of linear models.

use nalgebra::DMatrix;
use silvics_forest::{Target, poisson_deviance};

use crate::response::Family;

/// A fitted probability or relative rate this small shows that a coefficient is running away.
const SEPARATED: f64 = 1e-8;
/// A Gaussian model fits exactly if it leaves no more than this share of a constant's deviance.
const EXACT_FIT: f64 = 1e-20;
/// Any other family's deviance is in units of log-likelihood, in which this much is nothing.
const NEGLIGIBLE_DEVIANCE: f64 = 0.1;

/// What makes a fit's AIC doubtful.
#[derive(Clone, Copy)]
pub enum Flaw {
    ExactFit,
    /// Some rows are fitted perfectly, by coefficients that have no finite optimum.
    Separation,
}

/// The number of linear predictors: one for each class but the first, and otherwise one.
pub fn equations(target: &Target) -> usize {
    target.classes.len().max(2) - 1
}

impl Family {
    /// The intercept that a fit starts from.
    pub(super) fn intercept(self, target: &Target) -> f64 {
        let mean = |value: &dyn Fn(usize) -> f64| {
            (0..target.rows()).map(|row| target.weight(row) * value(row)).sum::<f64>()
                / target.rows() as f64
        };
        match self {
            Self::Gaussian => mean(&|row| target.values[row]),
            Self::Poisson => {
                libm::log(mean(&|row| target.values[row]) / mean(&|row| target.exposure(row)))
            }
            Self::Multinomial => 0.0,
        }
    }

    /// Turns a row's linear predictors into its fitted means, in place, and returns its deviance.
    pub(super) fn fit_row(self, target: &Target, row: usize, linear: &mut [f64]) -> f64 {
        let observed = target.values[row];
        match self {
            Self::Gaussian => (observed - linear[0]).powi(2),
            Self::Poisson => {
                linear[0] = libm::exp(linear[0]) * target.exposure(row);
                poisson_deviance(observed, linear[0])
            }
            Self::Multinomial => {
                // The first class has a linear predictor of zero. Taking out the largest avoids
                // overflow.
                let top = linear.iter().fold(0.0, |top: f64, &own| top.max(own));
                let others: f64 = linear.iter().map(|own| libm::exp(own - top)).sum();
                let log_total = top + libm::log(libm::exp(-top) + others);
                let own = target.class(row).checked_sub(1).map_or(0.0, |equation| linear[equation]);
                linear.iter_mut().for_each(|value| *value = libm::exp(*value - log_total));
                2.0 * (log_total - own)
            }
        }
    }

    /// Writes a row's fitted `means` as a forest would predict them.
    pub(super) fn write_prediction(self, means: &[f64], exposure: f64, prediction: &mut [f64]) {
        match (self, prediction) {
            (Self::Gaussian | Self::Poisson, [only]) => *only = means[0] / exposure,
            (Self::Multinomial, [second_class]) => *second_class = means[0],
            (_, shares) => {
                shares[0] = 1.0 - means.iter().sum::<f64>();
                shares[1..].copy_from_slice(means);
            }
        }
    }

    /// What the fitted mean of one equation is compared with.
    pub(super) fn observed(self, target: &Target, row: usize, equation: usize) -> f64 {
        match self {
            Self::Gaussian | Self::Poisson => target.values[row],
            Self::Multinomial => f64::from(target.class(row) == equation + 1),
        }
    }

    /// A row's weight in the block of the Hessian that belongs to two equations.
    pub(super) fn curvature(
        self,
        means: &DMatrix<f64>,
        row: usize,
        first: usize,
        second: usize,
    ) -> f64 {
        match self {
            Self::Gaussian => 1.0,
            Self::Poisson => means[(row, 0)],
            Self::Multinomial => {
                means[(row, first)] * (f64::from(first == second) - means[(row, second)])
            }
        }
    }

    /// A deviance that is as good as zero, given that of the starting point.
    pub(super) fn negligible_deviance(self, null_deviance: f64) -> f64 {
        match self {
            Self::Gaussian => EXACT_FIT * null_deviance,
            Self::Poisson | Self::Multinomial => NEGLIGIBLE_DEVIANCE,
        }
    }

    /// Minus twice the log-likelihood, up to a constant that all models of the same rows share.
    pub(super) fn misfit(self, deviance: f64, rows: usize) -> f64 {
        match self {
            Self::Gaussian => rows as f64 * libm::log(deviance),
            Self::Poisson | Self::Multinomial => deviance,
        }
    }

    pub(super) fn flaw(self, deviance_is_negligible: bool, means: &DMatrix<f64>) -> Option<Flaw> {
        let is_certain =
            |&share: &f64| share > 1.0 - SEPARATED || (means.ncols() == 1 && share < SEPARATED);
        match self {
            Self::Gaussian => deviance_is_negligible.then_some(Flaw::ExactFit),
            Self::Poisson => (means.min() < SEPARATED * means.mean()).then_some(Flaw::Separation),
            Self::Multinomial => means.iter().any(is_certain).then_some(Flaw::Separation),
        }
    }
}
