//! A count, predicted as a rate for each unit of exposure and split by Poisson deviance.

use super::regression::Regression;
use super::{Criterion, LeafRule, Response, TreeDefaults};
use crate::dataset::TargetColumn;
use crate::{Error, Like, Result, Target};

pub struct Poisson;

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
        LeafRule::PositiveRate
    }

    fn defaults(&self, like: Option<Like>, predictors: usize) -> TreeDefaults {
        Regression.defaults(like, predictors)
    }
}
