//! Where the OOB rows land in the trees that would have grown without each set.
//!
//! Such a tree differs from the real one only in its detours: the subtrees that are grown again in
//! place of the first split on the set along each path. A row is walked down each detour on its
//! path.

use std::iter::successors;

use super::{Block, OWN, PredictorSets, Rerouter, blocks, places_in, slot_of};
use crate::{Bag, Tree, Walk};

impl Rerouter<'_> {
    /// Sends a tree's OOB rows down the trees that would have grown without each set, and tells
    /// `visit` where they landed. The tree is given by its index in the forest and its bag.
    pub fn regrow(
        &mut self,
        sets: &PredictorSets,
        tree_index: usize,
        bag: &Bag,
        mut visit: impl FnMut(Block<'_>),
    ) {
        let forest = self.forest;
        let data = forest.data();
        let tree = forest.tree(tree_index);
        let leaves = self.walker.leaves(tree, data, &bag.oob);
        let grower =
            self.grower.get_or_insert_with(|| Box::new(forest.spec().grower(data, self.runtime)));
        let reached = nodes_leading_to(tree, &leaves);
        let roots = grower.regrow(tree, forest.tree_number(tree_index), bag, sets, &reached);
        let detours = Detours::new(tree, &grower.tree, sets, &roots);

        let mut walks = Vec::new();
        for index in blocks(data, tree_index) {
            let places = places_in(index, &bag.oob);
            let rows = &bag.oob[places.clone()];
            for (&row, &leaf) in rows.iter().zip(&leaves[places]) {
                let slot = slot_of(row);
                self.own_leaves[slot] = leaf;
                self.sources[slot][OWN] = row as usize * data.predictors().len();
                walks.extend(
                    detours.above(leaf).map(|detour| Walk::new(detour.entry, slot, detour.set)),
                );
            }
            data.warm(rows);
            let sources = &*self.sources;
            self.walker.walks.extend(walks.len(), walks.drain(..).map(|walk| (walk, true)));
            self.walker.finish_in_one_row(&grower.tree, data, |walk| sources[walk.slot()][OWN]);
            let moved = &self.walker.ended;
            visit(Block { index, tree: &grower.tree, rows, own: &self.own_leaves, moved });
        }
    }
}

/// Marks `leaves` and all the nodes above them.
fn nodes_leading_to(tree: &Tree, leaves: &[u32]) -> Vec<bool> {
    let mut reached = vec![false; tree.node_count()];
    leaves.iter().for_each(|&leaf| reached[leaf as usize] = true);
    for node in (0..tree.node_count()).rev() {
        if let Some((_, left)) = tree.split(node) {
            reached[node] = reached[left] | reached[left + 1];
        }
    }
    reached
}

/// A subtree that takes the place of a split when `set` is barred.
struct Detour {
    /// Where a walk down it starts.
    entry: u32,
    set: u32,
    /// The index of the next detour on the way up to the root.
    next_above: Option<u32>,
}

/// A tree's detours, linked so that a leaf can list those on its path.
struct Detours {
    list: Vec<Detour>,
    /// For each node, the index in `list` of the nearest detour above it.
    nearest_above: Vec<Option<u32>>,
}

impl Detours {
    /// `regrown` is `tree` with the detours appended, and `roots` says where each node's detour
    /// begins.
    fn new(tree: &Tree, regrown: &Tree, sets: &PredictorSets, roots: &[Option<u32>]) -> Self {
        let mut list = Vec::new();
        let mut nearest_above = vec![None; tree.node_count()];
        for (node, root) in roots.iter().enumerate() {
            let Some((predictor, left)) = tree.split(node) else { continue };
            let mut nearest = nearest_above[node];
            if let Some(root) = *root {
                let entry = regrown.topology.entry(root);
                list.push(Detour { entry, set: sets.set_of[predictor], next_above: nearest });
                nearest = Some(list.len() as u32 - 1);
            }
            nearest_above[left..left + 2].fill(nearest);
        }
        Self { list, nearest_above }
    }

    /// Lists the detours on the path to `leaf`, from the nearest upwards.
    #[inline(always)]
    fn above(&self, leaf: u32) -> impl Iterator<Item = &Detour> {
        let detour = |index: Option<u32>| index.map(|index| &self.list[index as usize]);
        successors(detour(self.nearest_above[leaf as usize]), move |last| detour(last.next_above))
    }
}
