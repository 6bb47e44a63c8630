//! The trees that would have grown without a set of predictors, at a fraction of their cost.
//!
//! Barring a set changes a tree only below the first split on it along each path, because a barred
//! predictor is still drawn and every other candidate keeps its score. The subtree that takes the
//! place of such a split is called a detour.

use fearless_simd::dispatch;

use super::retrace::Child;
use super::sample::Span;
use super::thresholds::close_gaps;
use super::{Grower, streams};
use crate::lanes::Buffer;
use crate::response::LeafRule;
use crate::{Bag, Key, PredictorSets, Tree};

/// A node of the given tree, with all that growing knew of it.
#[derive(Clone, Copy)]
struct Visit {
    node: usize,
    span: Span,
    depth: usize,
    random_key: Key,
    parent_value: Option<f64>,
}

/// What a depth-first pass over the tree must do next.
enum Action {
    Enter(Visit),
    /// The pass is done with the subtree of the first split on this set.
    Leave {
        set: usize,
    },
}

impl Grower<'_> {
    /// Makes `self.tree` a copy of `tree` with its detours appended. The tree has this `number` in
    /// the whole forest, and grew on `bag`. Only the nodes that are `reached` get a detour.
    ///
    /// Returns, for each node of `tree`, the root of its detour if it has one.
    pub fn regrow(
        &mut self,
        tree: &Tree,
        number: usize,
        bag: &Bag,
        sets: &PredictorSets,
        reached: &[bool],
    ) -> Vec<Option<u32>> {
        self.tree.clone_from(tree);
        let mut detours = vec![None; tree.node_count()];
        let mut is_on_path = vec![false; sets.len()];
        let mut sets_on_path = 0;
        let mut keys = Buffer::default();
        let span = self.load(bag);
        let random_key = streams::root_key(self.settings.seed, number);

        let mut actions =
            vec![Action::Enter(Visit { node: 0, span, depth: 0, random_key, parent_value: None })];
        while let Some(action) = actions.pop() {
            let at = match action {
                Action::Enter(visit) => visit,
                Action::Leave { set } => {
                    is_on_path[set] = false;
                    sets_on_path -= 1;
                    continue;
                }
            };
            let Some((predictor, left)) = tree.split(at.node) else { continue };
            if !reached[at.node] || sets_on_path == sets.len() {
                continue;
            }
            if let Some(set) = sets.set_of(predictor).filter(|&set| !is_on_path[set]) {
                is_on_path[set] = true;
                sets_on_path += 1;
                actions.push(Action::Leave { set });
                detours[at.node] = Some(self.grow_detour(at, sets.members(set)));
            }
            let parent_value = self.value_to_shrink_towards(at);
            for Child { side, span } in self.divide_as(at.node, at.span, &mut keys) {
                let random_key = streams::child_key(at.random_key, side as u32);
                let depth = at.depth + 1;
                actions.push(Action::Enter(Visit {
                    node: left + side,
                    span,
                    depth,
                    random_key,
                    parent_value,
                }));
            }
        }
        close_gaps(&mut self.tree.topology, &mut self.gaps, self.data);
        self.tree.topology.mark_leaves(tree.node_count());
        detours
    }

    /// Works out again what the node would predict as a leaf, if its children's values depend on
    /// it.
    fn value_to_shrink_towards(&mut self, at: Visit) -> Option<f64> {
        (self.leaf_rule == LeafRule::ShrunkRate).then(|| {
            let summary =
                dispatch!(self.level, simd => self.response.measure(simd, &self.sample, at.span));
            self.value(summary, at.parent_value)
        })
    }

    /// Grows the node's subtree again without the `barred` predictors, and returns the new root.
    fn grow_detour(&mut self, at: Visit, barred: &[usize]) -> u32 {
        self.set_barred(barred, true);
        let copy = self.sample.duplicate(at.span);
        let root = self.grow_subtree(copy, at.depth, at.random_key, at.parent_value);
        self.set_barred(barred, false);
        root
    }
}
