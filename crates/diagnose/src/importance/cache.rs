//! A forest under measurement, with the intermediate results that later measurements can use again.

use std::sync::OnceLock;

use silvics_forest::{Forest, Result, Runtime, Stage};

/// The Monte Carlo error comes from the spread between at least this many sections of the forest.
const MIN_SECTIONS: usize = 4;
const MAX_SECTIONS: usize = 8;
/// A section with fewer trees leaves too many rows without an OOB prediction.
const MIN_SECTION_TREES: usize = 5;
/// There are more sections only if each has this many trees, which keeps the threads busy.
const AMPLE_SECTION_TREES: usize = 8;

pub struct ImportanceCache {
    pub forest: Forest,
    sections: OnceLock<Vec<Forest>>,
    corrected_impurity: OnceLock<Vec<f64>>,
    regrowable: OnceLock<Box<Self>>,
}

impl ImportanceCache {
    pub fn new(forest: Forest) -> Self {
        Self {
            forest,
            sections: OnceLock::new(),
            corrected_impurity: OnceLock::new(),
            regrowable: OnceLock::new(),
        }
    }

    /// The forest as one section.
    pub fn whole(&self) -> &[Forest] {
        std::slice::from_ref(&self.forest)
    }

    /// The forest in several sections, or whole if it has too few trees for that.
    pub fn sections(&self, runtime: &Runtime) -> Result<&[Forest]> {
        let trees = self.forest.settings().trees;
        if trees < MIN_SECTIONS * MIN_SECTION_TREES {
            return Ok(self.whole());
        }
        let count = (trees / AMPLE_SECTION_TREES).clamp(MIN_SECTIONS, MAX_SECTIONS);
        let start = |section: usize| section * trees / count;
        let section = |index| self.forest.section(start(index)..start(index + 1), runtime);
        Ok(kept(&self.sections, || runtime.try_map(Stage::Scoring, count, section))?)
    }

    /// Each predictor's corrected impurity, which `compute` gives the first time.
    pub fn corrected_impurity(&self, compute: impl FnOnce() -> Result<Vec<f64>>) -> Result<&[f64]> {
        Ok(kept(&self.corrected_impurity, compute)?)
    }

    /// The cache of [`Forest::regrowable`]. Every call must ask for the same number of `trees`.
    pub fn regrowable(&self, trees: usize, runtime: &Runtime) -> Result<&Self> {
        if trees == self.forest.settings().trees && self.forest.is_regrowable() {
            return Ok(self);
        }
        let part = || self.forest.regrowable(trees, runtime);
        Ok(kept(&self.regrowable, || Ok(Box::new(Self::new(part()?))))?)
    }
}

/// Returns the cell's value, computing it the first time. The cell is not locked while its value is
/// computed, so that the computation may start parallel jobs.
fn kept<T>(cell: &OnceLock<T>, compute: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(value) => Ok(value),
        None => compute().map(|value| cell.get_or_init(|| value)),
    }
}
