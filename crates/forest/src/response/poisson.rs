//! A count, predicted as a rate for each unit of exposure and split by Poisson deviance.

use super::regression::Regression;
use super::{Criterion, LeafRule, Response, TreeDefaults};
use crate::dataset::TargetColumn;
use crate::{Error, Like, Result, Target};

pub struct Poisson;

/// The deviance of an `observed` count or rate from the `expected` one.
#[inline(always)]
pub fn poisson_deviance(observed: f64, expected: f64) -> f64 {
    if observed == 0.0 {
        2.0 * expected
    } else {
        2.0 * (observed * libm::log(observed / expected) - observed + expected)
    }
}

/// Shrinks the `rate` of rows with this `exposure` towards `parent_rate`, as if they had also seen
/// `prior_count` at that rate. This is the posterior mean under a gamma prior, or the actuary's
/// credibility estimate. It is positive without any count, and finite without any exposure.
#[inline(always)]
pub fn shrunk_rate(rate: f64, exposure: f64, parent_rate: f64, prior_count: f64) -> f64 {
    (rate * exposure + prior_count) / (exposure + prior_count / parent_rate)
}

impl Response for Poisson {
    fn file_code(&self) -> u8 {
        2
    }

    fn has_classes(&self) -> bool {
        false
    }

    fn takes_exposure(&self) -> bool {
        true
    }

    fn read(&self, column: &TargetColumn<'_>, target: &mut Target) -> Result<()> {
        column.read_numbers(target)?;
        let mut counts = target.values.iter().zip(column.rows);
        if let Some((count, &row)) = counts.find(|&(&count, _)| count < 0.0) {
            return Err(Error::cell(&target.name, row, format!("a count cannot be {count}")));
        }
        if target.values.iter().all(|&count| count == 0.0) {
            return Err(Error::column(&target.name, "is zero in every row, so there is no rate"));
        }
        Ok(())
    }

    fn criterion(&self) -> Criterion {
        Criterion::PoissonDeviance
    }

    fn leaf(&self) -> LeafRule {
        LeafRule::ShrunkRate
    }

    fn defaults(&self, like: Option<Like>, predictors: usize) -> TreeDefaults {
        Regression.defaults(like, predictors)
    }
}
