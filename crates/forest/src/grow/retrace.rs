//! Sending a bag down a tree that was grown elsewhere, to learn what growing it would have
//! recorded.
//!
//! The rows are divided and summed exactly as in growing. A tree that silvics grew therefore comes
//! back with the same node numbers, weights and gains, to the last bit.

use fearless_simd::dispatch;

use super::keys::gather;
use super::sample::{Children, Span, left_is_smaller};
use super::{Grower, Parent};
use crate::dataset::with_ranks;
use crate::lanes::Buffer;
use crate::tree::NumberTest;
use crate::{Bag, Tree};

/// The in-bag rows that reached a leaf of the given tree.
pub(crate) struct LeafRows<'a> {
    /// The leaf's number in the given tree.
    pub leaf: u32,
    /// The number of rows, counting every copy in the bag.
    pub count: usize,
    /// Each output that they have, with its mean over them. It is empty if no row came.
    pub means: &'a [(u32, f64)],
}

/// A node of the given tree that waits to be copied.
struct Visit {
    /// The node's number in the given tree.
    given: usize,
    /// Its number in the copy.
    node: u32,
    span: Span,
    parent: Option<Parent>,
}

/// One child of a split, with its rows.
pub(super) struct Child {
    /// 0 for the left child, and 1 for the right.
    pub side: usize,
    pub span: Span,
}

impl Grower<'_> {
    /// Makes `self.tree` a copy of `given` that tests this data's ranks, with the weights and gains
    /// of `bag`. `predictor_of` turns the given tree's predictors into the data's, whose kinds must
    /// match.
    pub fn retrace(
        &mut self,
        given: &Tree,
        predictor_of: &[usize],
        bag: &Bag,
        mut at_leaf: impl FnMut(LeafRows<'_>),
    ) {
        let span = self.begin_tree(bag);
        let mut waiting = vec![Visit { given: 0, node: self.tree.push_root(), span, parent: None }];
        let mut keys = Buffer::default();
        let mut outputs = Vec::new();
        while let Some(at) = waiting.pop() {
            // Another package's tree can have a branch that none of its own rows takes.
            let summary = (at.span.len > 0).then(
                || dispatch!(self.level, simd => self.measure(simd, at.node, at.span, at.parent)),
            );
            let Some((given_predictor, given_left)) = given.split(at.given) else {
                let leaf = at.given as u32;
                outputs.clear();
                summary.inspect(|&summary| self.list_means(summary, &mut outputs));
                at_leaf(LeafRows { leaf, count: at.span.count as usize, means: &outputs });
                self.copy_leaf(given, &at, &mut outputs);
                continue;
            };
            let predictor = predictor_of[given_predictor];
            let left = self.copy_split(given, &at, predictor);
            let parent =
                summary.map(|summary| Parent { predictor: predictor as u32, mean: summary.mean });
            for Child { side, span } in self.divide_as(at.node as usize, at.span, &mut keys) {
                waiting.push(Visit {
                    given: given_left + side,
                    node: left + side as u32,
                    span,
                    parent,
                });
            }
        }
        self.tree.topology.mark_leaves(0);
    }

    /// Gives `at.node` the prediction of the given leaf. `outputs` is only room to work in.
    fn copy_leaf(&mut self, given: &Tree, at: &Visit, outputs: &mut Vec<(u32, f64)>) {
        outputs.clear();
        given
            .for_each_output(at.given as u32, |output, value| outputs.push((output as u32, value)));
        self.tree.leaves.set(at.node, outputs.iter().copied());
    }

    /// Gives `at.node` the test of the given node, and returns its left child.
    fn copy_split(&mut self, given: &Tree, at: &Visit, index: usize) -> u32 {
        let predictor = &self.data.predictors()[index];
        if let Some(test) = given.topology.number_test(at.given) {
            let values = predictor.values().unwrap_or_default();
            let cut = values.partition_point(|&value| value <= test.threshold) as u32;
            self.tree.split_on_number(at.node, index as u32, NumberTest { cut, ..test })
        } else {
            let mut levels = given.topology.left_levels(at.given);
            self.tree.split_on_levels(at.node, index as u32, predictor.distinct(), &mut levels)
        }
    }

    /// Divides `span` as the split `node` of `self.tree` does. Returns the larger child and then
    /// the smaller, which lies on top of the sample and so must be visited first.
    pub(super) fn divide_as(
        &mut self,
        node: usize,
        span: Span,
        keys: &mut Buffer<i32>,
    ) -> [Child; 2] {
        let split = self.tree.topology.nodes[node];
        let predictor = &self.data.predictors()[split.predictor() as usize];
        keys.reserve(span.len);
        with_ranks!(&predictor.ranks, ranks => gather(ranks, self.sample.padded_rows(span), keys));

        // Of two equal children, growing takes a number's right child for the smaller, and a
        // factor's left. Reversing a factor's sides here gives the same order.
        let reversed = predictor.is_categorical();
        for key in &mut keys[..span.len] {
            let goes_right = split.sends_right(*key as u32, &self.tree.topology.level_sets);
            *key = i32::from(goes_right != reversed);
        }
        let (smaller_left, Children { smaller, larger }) = dispatch!(self.level, simd => {
            let left_count = self.sample.sides(simd, span, keys, 0).left_count;
            let smaller_left = left_is_smaller(left_count, span.count);
            (smaller_left, self.sample.divide(simd, span, keys, 0, left_count, smaller_left))
        });
        let smaller_side = usize::from(smaller_left == reversed);
        [
            Child { side: 1 - smaller_side, span: larger },
            Child { side: smaller_side, span: smaller },
        ]
    }
}
