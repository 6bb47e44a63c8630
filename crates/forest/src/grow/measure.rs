//! Recording what a node's exact totals say: its weight, its parent's gain, and a leaf's
//! prediction.

use fearless_simd::Simd;

use super::node_response::Summary;
use super::sample::{Shape, Span};
use super::{Grower, Parent};
use crate::response::{Criterion, LeafRule};

/// A leaf whose rows have no count at all is given this count, to keep its rate above zero.
const COUNT_OF_EMPTY_LEAF: f64 = 0.5;

impl Grower<'_> {
    /// Sums the node's rows, notes its weight, and credits the split that made it.
    #[inline(always)]
    pub(super) fn measure<S: Simd>(
        &mut self,
        simd: S,
        node: u32,
        span: Span,
        parent: Option<Parent>,
    ) -> Summary {
        let summary = self.response.measure(simd, &self.sample, span);
        self.tree.weights.set(node, span.count as u32, summary.weight);
        if let Some(parent) = parent {
            self.gains[parent.predictor as usize] +=
                summary.weight * self.gain(summary.mean, parent.mean);
        }
        summary
    }

    /// A child's part in the gain of the split that made it, for each unit of its weight.
    #[inline(always)]
    fn gain(&self, mean: f64, parent_mean: f64) -> f64 {
        let change = mean - parent_mean;
        match self.sample.criterion {
            Criterion::SquaredError => change * change,
            Criterion::PoissonDeviance => 2.0 * (mean * (mean / parent_mean).ln() - change),
            // With many classes, a summary's mean is the sum of the squared class shares.
            Criterion::Gini if self.sample.shape == Shape::ManyClasses => change,
            Criterion::Gini => 2.0 * change * change,
        }
    }

    /// Gives the node just measured its prediction.
    #[inline(always)]
    pub(super) fn make_leaf(&mut self, node: u32, summary: Summary) {
        let leaves = &mut self.tree.leaves;
        match self.leaf_rule {
            LeafRule::ClassShares if self.sample.shape == Shape::ManyClasses => {
                leaves.set(node, self.response.class_shares(summary));
            }
            LeafRule::PositiveRate if summary.mean <= 0.0 => {
                leaves.set(node, [(0, COUNT_OF_EMPTY_LEAF / summary.weight)])
            }
            LeafRule::Mean | LeafRule::PositiveRate | LeafRule::ClassShares => {
                leaves.set(node, [(0, summary.mean)])
            }
        }
    }

    /// Appends each output that the node just measured has, with its mean there.
    pub(super) fn list_means(&self, summary: Summary, means: &mut Vec<(u32, f64)>) {
        if self.sample.shape == Shape::ManyClasses {
            means.extend(self.response.class_shares(summary));
        } else {
            means.push((0, summary.mean));
        }
    }
}
