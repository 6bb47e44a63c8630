//! A number, predicted by its mean and split by squared error.

use super::{Criterion, LeafRule, Response, TreeDefaults};
use crate::dataset::TargetColumn;
use crate::{Like, Result, Target};

pub struct Regression;

impl Response for Regression {
    fn file_code(&self) -> u8 {
        1
    }

    fn has_classes(&self) -> bool {
        false
    }

    fn takes_exposure(&self) -> bool {
        false
    }

    fn read(&self, column: &TargetColumn<'_>, target: &mut Target) -> Result<()> {
        column.read_numbers(target)
    }

    fn criterion(&self) -> Criterion {
        Criterion::SquaredError
    }

    fn leaf(&self) -> LeafRule {
        LeafRule::Mean
    }

    fn defaults(&self, like: Option<Like>, predictors: usize) -> TreeDefaults {
        let third = (predictors / 3).max(1);
        match like {
            None => TreeDefaults { mtry: third, min_split: 2 },
            Some(Like::RandomForest) => TreeDefaults { mtry: third, min_split: 6 },
            Some(Like::Ranger) => TreeDefaults { mtry: predictors.isqrt(), min_split: 6 },
            Some(Like::Sklearn) => TreeDefaults { mtry: predictors, min_split: 2 },
        }
    }
}
