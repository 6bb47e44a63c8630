//! How much work a diagnosis does. It follows from the data's shape, never from the clock.

use serde::{Deserialize, Serialize};
use silvics_forest::{Dataset, Options};

/// Each allowance is a product of rows and trees, between a least and a greatest number of trees.
/// More rows need fewer trees, because averages over rows smooth out the trees' noise.
const FOREST: (usize, usize, usize) = (25_000_000, 100, 500);
const DROP_COLUMN: (usize, usize, usize) = (1_000_000, 40, 250);
const EXPERIMENT: (usize, usize, usize) = (500_000, 30, 120);
/// A tree of a larger table draws only this many rows, which bounds the forest's memory.
const MAX_DRAWS: usize = 500_000;

fn trees((row_trees, least, greatest): (usize, usize, usize), data: &Dataset) -> usize {
    (row_trees / data.rows()).next_multiple_of(10).clamp(least, greatest)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Budget {
    /// The size of the forest, unless the user sets it.
    pub forest_trees: usize,
    pub drop_column_trees: usize,
    /// In each forest of a paired experiment.
    pub experiment_trees: usize,
}

impl Budget {
    /// A user who asks for more trees than the default gets more in every part.
    pub(crate) fn new(data: &Dataset, forest_trees: usize) -> Self {
        let default = trees(FOREST, data);
        let scaled = |allowance| trees(allowance, data) * forest_trees.max(default) / default;
        Self {
            forest_trees: default,
            drop_column_trees: scaled(DROP_COLUMN).min(forest_trees),
            experiment_trees: scaled(EXPERIMENT),
        }
    }

    /// Tells whether a table of so many `rows` is too large for each tree to draw them all.
    pub(crate) fn limits_draws(rows: usize) -> bool {
        rows > MAX_DRAWS
    }

    /// Fills in a smaller forest for a very large table, where the user has not set its size.
    pub fn apply(options: &Options, data: &Dataset) -> Options {
        let mut options = options.clone();
        if options.like.is_none() {
            options.trees = options.trees.or(Some(trees(FOREST, data)));
            let share = MAX_DRAWS as f64 / data.rows() as f64;
            if Self::limits_draws(data.rows()) && !options.no_replace && !options.balance {
                options.sample_fraction =
                    options.sample_fraction.or(Some((share * 100.0).ceil() / 100.0));
            }
        }
        options
    }
}
