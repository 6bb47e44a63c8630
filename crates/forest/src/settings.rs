//! The forest's options as a user gives them, and the checked settings that they resolve into.

// The library shows types of this module to its users.
#![deny(missing_docs)]

use serde::{Deserialize, Serialize};

use crate::{Dataset, Error, Result};

pub(crate) const DEFAULT_TREES: usize = 500;
const SKLEARN_TREES: usize = 100;
const MAX_TREES: usize = 1_000_000;
/// Without replacement a bag takes this share of the rows, 1 - 1/e. A bootstrap holds as many
/// distinct rows.
const SUBSAMPLE_FRACTION: f64 = 0.632;
/// On a larger table, the trees of pilots and of a diagnosis draw only about this many rows, which
/// bounds their time and memory.
const MAX_DRAWS: usize = 500_000;

/// A package whose defaults replace those of silvics.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantNames,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Like {
    /// The R package randomForest.
    RandomForest,
    /// The R package ranger.
    Ranger,
    /// The Python package scikit-learn.
    Sklearn,
}

/// The options as a user gives them. Each that is `None` takes its default, or is chosen by OOB
/// loss. [`Settings`] says what they mean.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Options {
    /// The number of trees. The default is 500.
    pub trees: Option<usize>,
    /// How many predictors are drawn at each node. The default is the square root of their number
    /// for classes and a third otherwise, and is tuned upwards whenever the leaf size is tuned.
    pub mtry: Option<usize>,
    /// The smallest leaf. It is chosen by OOB loss, unless `min_split` or `like` is given.
    pub min_leaf: Option<usize>,
    /// The smallest node that is split.
    pub min_split: Option<usize>,
    /// The most splits on any path. By default there is no limit.
    pub max_depth: Option<usize>,
    /// The draws for a bag, as a share of the rows. The default is 1, or 0.632 without replacement.
    pub sample_fraction: Option<f64>,
    /// Whether to discount a factor's gain by what chance alone earns with so many levels. By
    /// default it is tuned whenever the leaf size is.
    pub level_penalty: Option<bool>,
    /// Whether to draw without replacement.
    pub no_replace: bool,
    /// Whether to draw equally from each class, and correct the probabilities back to the data's
    /// shares.
    pub balance: bool,
    /// The package whose defaults to take.
    pub like: Option<Like>,
    /// The seed of every random draw. The default is 1.
    pub seed: Option<u64>,
}

/// All the choices by which a forest is grown. The sizes of nodes count every copy that the bag has
/// of a row.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// The number of trees.
    pub trees: usize,
    /// How many predictors are drawn at each node.
    pub mtry: usize,
    /// No split may leave a child smaller than this.
    pub min_leaf: usize,
    /// A node smaller than this is a leaf.
    pub min_split: usize,
    /// A node at this depth is a leaf. The root is at depth 0.
    pub max_depth: Option<usize>,
    /// Whether a factor's gain is cut by what chance alone earns with so many levels.
    #[serde(default)]
    pub level_penalty: bool,
    /// The number of draws for a bag, as a share of the rows or clusters.
    pub sample_fraction: f64,
    /// Whether those draws are made with replacement.
    pub replace: bool,
    /// Whether a bag has equally many draws from each class.
    pub balance: bool,
    /// The seed of every random draw.
    pub seed: u64,
}

impl Options {
    /// Whether the leaf size is left to be chosen by OOB loss. Only then are mtry and the level
    /// penalty chosen too.
    pub(crate) fn tunes(&self) -> bool {
        self.min_leaf.is_none() && self.min_split.is_none() && self.like.is_none()
    }

    /// The sample fraction that keeps a tree of a very large table within `MAX_DRAWS`, rounded up
    /// to a whole percent. It is `None` for a smaller table, and for any bags but a plain
    /// bootstrap.
    #[doc(hidden)]
    pub fn limit_on_sample_fraction(&self, rows: usize) -> Option<f64> {
        let is_limited = rows > MAX_DRAWS && !self.no_replace && !self.balance;
        is_limited.then(|| (100.0 * MAX_DRAWS as f64 / rows as f64).ceil() / 100.0)
    }

    /// Returns the checked settings for `data`. Whatever is left to be chosen by OOB loss gets its
    /// textbook value.
    #[doc(hidden)]
    pub fn resolve(&self, data: &Dataset) -> Result<Settings> {
        let defaults = data.target().task.response().defaults(self.like, data.predictors().len());
        let trees = if self.like == Some(Like::Sklearn) { SKLEARN_TREES } else { DEFAULT_TREES };
        let fraction = if self.no_replace { SUBSAMPLE_FRACTION } else { 1.0 };
        let settings = Settings {
            trees: self.trees.unwrap_or(trees),
            mtry: self.mtry.unwrap_or(defaults.mtry),
            min_leaf: self.min_leaf.unwrap_or(1),
            min_split: self.min_split.unwrap_or(defaults.min_split),
            max_depth: self.max_depth,
            level_penalty: self.level_penalty.unwrap_or(false),
            sample_fraction: self.sample_fraction.unwrap_or(fraction),
            replace: !self.no_replace,
            balance: self.balance,
            seed: self.seed.unwrap_or(1),
        };
        settings.check(data)?;
        Ok(settings)
    }
}

impl From<&Settings> for Options {
    fn from(settings: &Settings) -> Self {
        Self {
            trees: Some(settings.trees),
            mtry: Some(settings.mtry),
            min_leaf: Some(settings.min_leaf),
            min_split: Some(settings.min_split),
            max_depth: settings.max_depth,
            level_penalty: Some(settings.level_penalty),
            sample_fraction: Some(settings.sample_fraction),
            no_replace: !settings.replace,
            balance: settings.balance,
            like: None,
            seed: Some(settings.seed),
        }
    }
}

impl Settings {
    /// Refuses settings that cannot be used on `data`.
    pub(crate) fn check(&self, data: &Dataset) -> Result<()> {
        let require = |holds: bool, name, problem: &str| {
            if holds { Ok(()) } else { Err(Error::option(name, problem)) }
        };
        let predictors = data.predictors().len();
        let rows = data.rows();
        require(
            (1..=MAX_TREES).contains(&self.trees),
            "trees",
            &format!("must be from 1 to {MAX_TREES}, not {}", self.trees),
        )?;
        require(
            (1..=predictors).contains(&self.mtry),
            "mtry",
            &format!("must be from 1 to {predictors}, the number of predictors, not {}", self.mtry),
        )?;
        require(
            (1..=rows).contains(&self.min_leaf),
            "min_leaf",
            &format!("must be from 1 to {rows}, the number of rows, not {}", self.min_leaf),
        )?;
        require(self.min_split >= 2, "min_split", "must be at least 2")?;
        require(self.max_depth != Some(0), "max_depth", "must be at least 1")?;
        require(
            self.sample_fraction > 0.0 && self.sample_fraction <= 1.0,
            "sample_fraction",
            &format!("must be above 0 and at most 1, not {}", self.sample_fraction),
        )?;
        require(
            !self.balance || data.target().task.has_classes(),
            "balance",
            &format!("needs classes, but the task is {}", data.target().task),
        )
    }
}
