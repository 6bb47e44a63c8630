//! A forest under measurement, which keeps what measuring more sets would otherwise compute again.

use std::sync::OnceLock;

use silvics_forest::{Forest, Result, Runtime};

use super::corrected::corrected_impurity;

const SECTIONS: (usize, usize) = (4, 8);
/// The least trees in a section, and those that keep its threads busy.
const SECTION_TREES: (usize, usize) = (5, 8);

pub struct Subject<'a> {
    pub forest: Forest,
    pub runtime: &'a Runtime,
    sections: OnceLock<Vec<Forest>>,
    corrected: OnceLock<Vec<f64>>,
    regrowable: OnceLock<Box<Self>>,
}

impl<'a> Subject<'a> {
    pub fn new(forest: Forest, runtime: &'a Runtime) -> Self {
        let (sections, corrected, regrowable) = Default::default();
        Self { forest, runtime, sections, corrected, regrowable }
    }

    /// The whole forest, unless it is `divided` and has trees enough.
    pub fn sections(&self, divided: bool) -> Result<&[Forest]> {
        let trees = self.forest.settings().trees;
        if !divided || trees < SECTIONS.0 * SECTION_TREES.0 {
            return Ok(std::slice::from_ref(&self.forest));
        }
        let count = (trees / SECTION_TREES.1).clamp(SECTIONS.0, SECTIONS.1);
        let section =
            |k| self.forest.section(k * trees / count..(k + 1) * trees / count, self.runtime);
        Ok(kept(&self.sections, || (0..count).map(section).collect())?)
    }

    pub fn corrected_impurity(&self) -> Result<&[f64]> {
        Ok(kept(&self.corrected, || corrected_impurity(&self.forest, self.runtime))?)
    }

    /// See [`Forest::regrowable`]. Every call must ask for the same `trees`.
    pub fn regrowable(&self, trees: usize) -> Result<&Self> {
        if trees == self.forest.settings().trees && self.forest.is_regrowable() {
            return Ok(self);
        }
        let part = || self.forest.regrowable(trees, self.runtime);
        Ok(kept(&self.regrowable, || Ok(Box::new(Self::new(part()?, self.runtime))))?)
    }
}

fn kept<T>(cell: &OnceLock<T>, compute: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(value) => Ok(value),
        None => compute().map(|value| cell.get_or_init(|| value)),
    }
}
