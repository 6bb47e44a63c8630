//! What the figures of a result come to, so that a report has only to put it into words.

use silvics_forest::Settings;

use crate::{Finding, Importance, LeafSize, Loss, Measure, Results};

/// A limit on depth up to this one, and not the leaf size, is what keeps trees small.
const SHALLOW_DEPTH: usize = 6;

impl Results {
    /// Returns the findings, of which there are none unless this is a diagnosis.
    pub fn findings(&self) -> &[Finding] {
        self.findings.as_deref().unwrap_or_default()
    }

    /// Returns the loss in which skill is stated, whatever losses importance was measured in.
    pub fn main_loss(&self) -> Loss {
        Loss::default_for(self.data.task)
    }

    /// Returns the values of `measure` under the first loss that was asked for.
    pub fn leading(&self, measure: Measure) -> Option<&Importance> {
        self.importance.iter().find(|entry| entry.measure == measure)
    }
}

impl LeafSize {
    /// Tells whether the better leaf size makes smaller trees than the `fitted` settings did.
    pub fn trees_are_too_deep(&self, fitted: &Settings) -> bool {
        self.better_leaf > fitted.min_leaf.max(fitted.min_split / 2)
            && fitted.max_depth.is_none_or(|depth| depth > SHALLOW_DEPTH)
    }
}
