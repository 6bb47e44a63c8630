//! Recording what a node's exact totals say: its weight, its parent's gain, and a leaf's
//! prediction.

use fearless_simd::Simd;

use super::node_response::Summary;
use super::sample::{Shape, Span};
use super::{Grower, Parent};
use crate::response::{Criterion, LeafRule, poisson_deviance, shrunk_rate};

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
            Criterion::PoissonDeviance => poisson_deviance(mean, parent_mean),
            // With many classes, a summary's mean is the sum of the squared class shares.
            Criterion::Gini if self.sample.shape == Shape::ManyClasses => change,
            Criterion::Gini => 2.0 * change * change,
        }
    }

    /// What a node with one output predicts as a leaf, given what its parent would.
    #[inline(always)]
    pub(super) fn value(&self, summary: Summary, parent_value: Option<f64>) -> f64 {
        match (self.leaf_rule, parent_value) {
            (LeafRule::Mean | LeafRule::ClassShares, _) => summary.mean,
            (LeafRule::ShrunkRate, Some(parent_rate)) => {
                shrunk_rate(summary.mean, summary.weight, parent_rate, self.prior_count)
            }
            (LeafRule::ShrunkRate, None) if summary.mean > 0.0 => summary.mean,
            // The whole bag has no count.
            (LeafRule::ShrunkRate, None) => self.prior_count / summary.weight,
        }
    }

    /// Gives the node just measured its prediction.
    #[inline(always)]
    pub(super) fn make_leaf(&mut self, node: u32, summary: Summary, parent_value: Option<f64>) {
        if self.sample.shape == Shape::ManyClasses {
            self.tree.leaves.set(node, self.response.class_shares(summary));
        } else {
            self.tree.leaves.set(node, [(0, self.value(summary, parent_value))]);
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
