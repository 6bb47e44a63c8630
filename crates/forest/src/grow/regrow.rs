//! The trees that would have grown without a predictor, at a fraction of their cost.
//!
//! Barring a predictor changes a tree only below the first split on it along each path, because a
//! barred predictor is still drawn and every other candidate keeps its score.

use fearless_simd::dispatch;

use super::Grower;
use super::keys::gather;
use super::sample::{Span, left_is_smaller};
use super::thresholds::close_gaps;
use crate::dataset::with_ranks;
use crate::lanes::Buffer;
use crate::{Bag, Key, Tree, Units};

pub const NO_DETOUR: u32 = u32::MAX;

enum Step {
    Enter {
        node: usize,
        span: Span,
        depth: usize,
        key: Key,
    },
    /// The path has left the first split on this unit.
    Leave {
        unit: usize,
    },
}

impl Grower<'_> {
    /// Makes `self.tree` a copy of `tree` with more subtrees appended: one for each first split on a
    /// unit along a path, grown without that unit. `detours` gets the subtree's root for each such
    /// split. Only the nodes that are `reached` are visited.
    pub fn regrow(
        &mut self,
        (index, tree, bag): (usize, &Tree, &Bag),
        units: &Units,
        reached: &[bool],
        detours: &mut Vec<u32>,
    ) {
        self.tree.clone_from(tree);
        detours.clear();
        detours.resize(tree.node_count(), NO_DETOUR);
        let mut on_path = vec![false; units.len()];
        let mut met = 0;
        let mut sides = Buffer::default();
        let span = self.sample.load(self.data, bag);
        sides.reserve(span.len);

        let mut steps = vec![Step::Enter { node: 0, span, depth: 0, key: self.root_key(index) }];
        while let Some(step) = steps.pop() {
            let (node, span, depth, key) = match step {
                Step::Enter { node, span, depth, key } => (node, span, depth, key),
                Step::Leave { unit } => {
                    (on_path[unit], met) = (false, met - 1);
                    continue;
                }
            };
            let Some((predictor, left)) = tree.split(node) else { continue };
            if !reached[node] || met == units.len() {
                continue;
            }
            if let Some(unit) = units.unit_of(predictor).filter(|&unit| !on_path[unit]) {
                (on_path[unit], met) = (true, met + 1);
                steps.push(Step::Leave { unit });
                self.bar(units.members(unit), true);
                let copy = self.sample.duplicate(span);
                detours[node] = self.grow_subtree(copy, depth, key);
                self.bar(units.members(unit), false);
            }

            let rows = self.sample.padded_rows(span);
            with_ranks!(&self.data.predictors()[predictor].ranks, ranks => {
                gather(ranks, rows, &mut sides);
            });
            for side in &mut sides[..span.len] {
                *side = i32::from(tree.sends_right(node, *side as u32));
            }
            let (left_count, [smaller, larger]) = dispatch!(self.level, simd => {
                let left_count = self.sample.sides(simd, span, &sides, 0).left_count;
                (left_count, self.sample.divide(simd, span, &sides, 0, left_count))
            });
            let smaller_side = usize::from(!left_is_smaller(left_count, span.count));
            for (span, side) in [(larger, 1 - smaller_side), (smaller, smaller_side)] {
                let key = key.child(side as u64);
                steps.push(Step::Enter { node: left + side, span, depth: depth + 1, key });
            }
        }
        close_gaps(&mut self.tree, &mut self.gaps, self.data);
        self.tree.mark_leaves(tree.node_count());
    }
}
