//! How much work a diagnosis does. It follows from the data's shape, never from the clock.

use serde::{Deserialize, Serialize};
use silvics_forest::{Dataset, Options};

/// The trees that one part of a diagnosis may use. More rows need fewer trees, because averages
/// over rows smooth out the trees' noise.
struct Allowance {
    rows_times_trees: usize,
    least_trees: usize,
    most_trees: usize,
}

const FOREST: Allowance =
    Allowance { rows_times_trees: 25_000_000, least_trees: 100, most_trees: 500 };
const DROP_COLUMN: Allowance =
    Allowance { rows_times_trees: 1_000_000, least_trees: 40, most_trees: 250 };
const EXPERIMENT: Allowance =
    Allowance { rows_times_trees: 500_000, least_trees: 30, most_trees: 120 };

impl Allowance {
    fn trees(&self, data: &Dataset) -> usize {
        let trees = (self.rows_times_trees / data.rows()).next_multiple_of(10);
        trees.clamp(self.least_trees, self.most_trees)
    }
}

/// The number of trees in each part of a diagnosis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Budget {
    /// The default size of the forest for this table, even if the user set another.
    pub forest_trees: usize,
    /// The number of trees on which drop-column importance is measured.
    pub drop_column_trees: usize,
    /// The size of each forest in a paired experiment.
    pub experiment_trees: usize,
}

impl Budget {
    /// Makes the budget for a forest of `forest_trees` trees. If that is more than the default,
    /// drop-column and the experiments get more trees in proportion.
    pub(crate) fn new(data: &Dataset, forest_trees: usize) -> Self {
        let default = FOREST.trees(data);
        let scaled =
            |allowance: Allowance| allowance.trees(data) * forest_trees.max(default) / default;
        Self {
            forest_trees: default,
            drop_column_trees: scaled(DROP_COLUMN).min(forest_trees),
            experiment_trees: scaled(EXPERIMENT),
        }
    }

    /// Fills in a smaller forest for a very large table, where the user has not set its size.
    pub fn apply(options: &Options, data: &Dataset) -> Options {
        let mut options = options.clone();
        if options.like.is_none() {
            options.trees = options.trees.or(Some(FOREST.trees(data)));
            options.sample_fraction =
                options.sample_fraction.or(options.limit_on_sample_fraction(data.rows()));
        }
        options
    }
}
