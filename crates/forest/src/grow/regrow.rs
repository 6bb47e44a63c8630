//! The trees that would have grown without a predictor, at a fraction of their cost.
//!
//! Barring a predictor changes a tree only below the first split on it along each path, because a
//! barred predictor is still drawn and every other candidate keeps its score.

use super::Grower;
use super::retrace::Child;
use super::sample::Span;
use super::thresholds::close_gaps;
use crate::lanes::Buffer;
use crate::{Bag, Key, PredictorSets, Tree};

pub const NO_DETOUR: u32 = u32::MAX;

enum Step {
    Enter {
        node: usize,
        span: Span,
        depth: usize,
        key: Key,
    },
    /// The path has left the first split on this set.
    Leave {
        set: usize,
    },
}

impl Grower<'_> {
    /// Makes `self.tree` a copy of `tree` with more subtrees appended: one for each first split on a
    /// set along a path, grown without that set. `detours` gets the subtree's root for each such
    /// split. Only the nodes that are `reached` are visited.
    pub fn regrow(
        &mut self,
        (index, tree, bag): (usize, &Tree, &Bag),
        sets: &PredictorSets,
        reached: &[bool],
        detours: &mut Vec<u32>,
    ) {
        self.tree.clone_from(tree);
        detours.clear();
        detours.resize(tree.node_count(), NO_DETOUR);
        let mut on_path = vec![false; sets.len()];
        let mut met = 0;
        let mut keys = Buffer::default();
        let span = self.sample.load(self.data, bag);

        let mut steps = vec![Step::Enter { node: 0, span, depth: 0, key: self.root_key(index) }];
        while let Some(step) = steps.pop() {
            let (node, span, depth, key) = match step {
                Step::Enter { node, span, depth, key } => (node, span, depth, key),
                Step::Leave { set } => {
                    (on_path[set], met) = (false, met - 1);
                    continue;
                }
            };
            let Some((predictor, left)) = tree.split(node) else { continue };
            if !reached[node] || met == sets.len() {
                continue;
            }
            if let Some(set) = sets.set_of(predictor).filter(|&set| !on_path[set]) {
                (on_path[set], met) = (true, met + 1);
                steps.push(Step::Leave { set });
                self.bar(sets.members(set), true);
                let copy = self.sample.duplicate(span);
                detours[node] = self.grow_subtree(copy, depth, key);
                self.bar(sets.members(set), false);
            }

            for Child { side, span } in self.divide_as(node, span, &mut keys) {
                let key = key.child(side as u64);
                steps.push(Step::Enter { node: left + side, span, depth: depth + 1, key });
            }
        }
        close_gaps(&mut self.tree.topology, &mut self.gaps, self.data);
        self.tree.topology.mark_leaves(tree.node_count());
    }
}
