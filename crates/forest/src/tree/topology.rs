//! A tree's shape and its tests: all that is needed to take a row to its leaf.

use serde::{Deserialize, Serialize};

use super::level_sets::{LevelSets, levels_in_bitmap};
use super::node::{AT_LEAF, Node, NodeWords, PREDICTOR_BITS, Rule, TEST_WORD};

/// The test of a split on a number or a date.
#[derive(Clone, Copy, Debug)]
pub(crate) struct NumberTest {
    /// The largest rank that goes left. It is of no use in a model, which tests values.
    pub cut: u32,
    /// The largest value that goes left.
    pub threshold: f64,
    pub blanks_right: bool,
}

/// Nodes are numbered from 0, the root. Children come after their parents, the right after the
/// left.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Topology {
    pub nodes: Vec<Node>,
    /// Leaves have no threshold, so a split's is found at half its left child's number.
    thresholds: Vec<f64>,
    pub level_sets: LevelSets,
}

impl Topology {
    /// The predictor that `node` splits on and its left child, or `None` for a leaf.
    #[inline(always)]
    pub fn split(&self, node: usize) -> Option<(usize, usize)> {
        let found = self.nodes[node];
        (found.left as usize != node).then(|| (found.predictor() as usize, found.left as usize))
    }

    /// The test at `node`, if it splits a number.
    pub fn number_test(&self, node: usize) -> Option<NumberTest> {
        let found = self.nodes[node];
        let blanks_right = found.has_rule(Rule::BlankRight);
        let splits_a_number =
            (blanks_right || found.has_rule(Rule::BlankLeft)) && self.split(node).is_some();
        splits_a_number.then(|| NumberTest {
            cut: found.cut,
            threshold: self.thresholds()(found.left),
            blanks_right,
        })
    }

    /// The levels that go left at `node`, which splits a factor.
    pub fn left_levels(&self, node: usize) -> Vec<u32> {
        let node = self.nodes[node];
        if node.has_rule(Rule::ManyLevels) {
            self.level_sets.levels(node.cut)
        } else {
            levels_in_bitmap(&[node.cut])
        }
    }

    /// Returns a function that finds a split's threshold from its left child. A tight loop can keep
    /// such a function in registers.
    #[inline(always)]
    pub fn thresholds(&self) -> impl Fn(u32) -> f64 + Copy {
        let thresholds = &self.thresholds[..];
        move |left| thresholds[left as usize / 2]
    }

    /// Where a walk that starts at `node` stands: its number, with [`AT_LEAF`] if it is a leaf.
    #[inline(always)]
    pub fn entry(&self, node: u32) -> u32 {
        if self.split(node as usize).is_none() { node | AT_LEAF } else { node }
    }

    /// Returns a function that finds a split's words and its predictor. The fourth word belongs to
    /// the next node, which a split always has.
    #[inline(always)]
    pub fn words(&self) -> impl Fn(u32) -> (NodeWords, u32) + Copy {
        let words: &[u32] = bytemuck::cast_slice(&self.nodes);
        move |split| {
            let start = 3 * split as usize;
            let words = &words[..start + 4][start..];
            ([words[0], words[1], words[2], words[3]], words[TEST_WORD] & PREDICTOR_BITS)
        }
    }

    /// Tells each split, from node `first` on, which of its children are leaves. Walks rely on
    /// this.
    pub fn mark_leaves(&mut self, first: usize) {
        let last = self.nodes.len() - 1;
        for at in first..last {
            let left = self.nodes[at].left as usize;
            let [left_is_leaf, right_is_leaf] =
                [left, left + 1].map(|child| self.split(child).is_none());
            self.nodes[at].mark_leaves(left_is_leaf, right_is_leaf);
        }
    }

    /// Gives a split on a number its final threshold, and the rank that goes with it.
    #[inline(always)]
    pub fn move_cut(&mut self, node: u32, cut: u32, threshold: f64) {
        let node = &mut self.nodes[node as usize];
        node.cut = cut;
        self.thresholds[node.left as usize / 2] = threshold;
    }

    /// Appends a leaf without a parent, and returns its number.
    pub(super) fn push_root(&mut self) -> u32 {
        let root = self.nodes.len() as u32;
        self.nodes.push(Node::leaf(root));
        self.thresholds.resize(self.nodes.len() / 2 + 1, 0.0);
        root
    }

    /// Turns the leaf `node` into a split with two new leaves, and returns the left one.
    #[inline(always)]
    pub(super) fn push_children(&mut self, node: u32, predictor: u32, rule: Rule, cut: u32) -> u32 {
        let left = self.nodes.len() as u32;
        self.nodes[node as usize] = Node::split(predictor, rule, cut, left);
        self.nodes.extend_from_slice(&[Node::leaf(left), Node::leaf(left + 1)]);
        self.thresholds.push(0.0);
        left
    }

    pub(super) fn clear(&mut self) {
        self.nodes.clear();
        self.thresholds.clear();
        self.level_sets.clear();
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&self.nodes[..]) + size_of_val(&self.thresholds[..]) + self.level_sets.bytes()
    }
}
