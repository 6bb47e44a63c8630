//! A tree in three parts: its topology, what its leaves predict, and its nodes' weights.

mod leaves;
mod level_sets;
mod node;
mod topology;
mod weights;

use serde::{Deserialize, Serialize};

use self::leaves::LeafStore;
use self::node::Rule;
pub(crate) use self::node::{AT_LEAF, LEFT_WORD, Node, NodeWords, Nodes, as_ranks};
pub(crate) use self::topology::{NumberTest, Topology};
use self::weights::NodeWeights;
use crate::Target;

/// One decision tree. Nodes are numbered from 0, the root. Children come after their parents, and
/// the right child just after the left.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tree {
    pub(crate) topology: Topology,
    pub(crate) leaves: LeafStore,
    pub(crate) weights: NodeWeights,
}

impl Tree {
    pub fn node_count(&self) -> usize {
        self.topology.nodes.len()
    }

    /// The predictor that `node` splits on and its left child, or `None` for a leaf.
    #[inline(always)]
    pub fn split(&self, node: usize) -> Option<(usize, usize)> {
        self.topology.split(node)
    }

    /// The largest rank and the largest value that go left, if `node` splits a number.
    pub fn threshold(&self, node: usize) -> Option<(u32, f64)> {
        self.topology.number_test(node).map(|test| (test.cut, test.threshold))
    }

    /// Whether `node` sends a row right, given the row's rank in the node's predictor.
    #[inline]
    pub fn sends_right(&self, node: usize, rank: u32) -> bool {
        self.topology.nodes[node].sends_right(rank, &self.topology.level_sets)
    }

    /// What `leaf` predicts, when the target has one output.
    #[inline(always)]
    pub fn value(&self, leaf: u32) -> f64 {
        self.values()[leaf as usize]
    }

    /// What each leaf predicts, by node number, when the target has one output.
    #[inline(always)]
    pub fn values(&self) -> &[f64] {
        self.leaves.numbers()
    }

    /// Calls `visit` with each output of `leaf` and its value. Absent classes are left out.
    #[inline(always)]
    pub fn for_each_output(&self, leaf: u32, visit: impl FnMut(usize, f64)) {
        self.leaves.for_each_output(leaf, visit);
    }

    /// Whether two leaves are known to predict alike, as pure leaves of one class do.
    #[inline(always)]
    pub fn are_alike(&self, leaf: u32, other: u32) -> bool {
        self.leaves.are_alike(leaf, other)
    }

    /// The summed mass of the in-bag rows that reach `node`. Every tree of a forest knows it; a
    /// tree that was read from a model file does not.
    #[inline(always)]
    pub fn weight(&self, node: usize) -> Option<f64> {
        self.weights.get(node)
    }

    /// The memory that the tree takes.
    pub fn bytes(&self) -> usize {
        self.topology.bytes() + self.leaves.bytes() + self.weights.bytes()
    }

    /// Counts the splits that both trees have, on the paths from the root along which they agree.
    pub(crate) fn shared_splits(&self, other: &Self) -> usize {
        let mut shared = 0;
        let mut pairs = vec![(0, 0)];
        while let Some((own, others)) = pairs.pop() {
            if let Some(((predictor, left), (other_predictor, other_left))) =
                self.split(own).zip(other.split(others))
                && predictor == other_predictor
                && self.weight(left) == other.weight(other_left)
            {
                shared += 1;
                pairs.extend([(left, other_left), (left + 1, other_left + 1)]);
            }
        }
        shared
    }

    /// A tree without nodes yet, which will be built from a bag of `target`'s rows.
    pub(crate) fn for_target(target: &Target) -> Self {
        let weights = if target.has_masses() {
            NodeWeights::Masses(Vec::new())
        } else {
            NodeWeights::Counts(Vec::new())
        };
        Self { weights, ..Self::without_weights(target.outputs()) }
    }

    /// A tree without nodes yet, which will be built from a description.
    pub(crate) fn without_weights(outputs: usize) -> Self {
        Self {
            topology: Topology::default(),
            leaves: LeafStore::new(outputs),
            weights: NodeWeights::Unknown,
        }
    }

    /// Removes every node, keeping the memory.
    pub(crate) fn clear(&mut self, outputs: usize) {
        self.topology.clear();
        self.leaves.clear(outputs);
        self.weights.clear();
    }

    /// Appends a leaf that has no parent and no prediction yet, and returns its number.
    pub(crate) fn push_root(&mut self) -> u32 {
        self.leaves.push::<1>();
        self.weights.push::<1>();
        self.topology.push_root()
    }

    /// Turns the leaf `node` into a split on a number, and returns its new left child.
    #[inline(always)]
    pub(crate) fn split_on_number(&mut self, node: u32, predictor: u32, test: NumberTest) -> u32 {
        let rule = if test.blanks_right { Rule::BlankRight } else { Rule::BlankLeft };
        let left = self.push_children(node, predictor, rule, test.cut);
        self.topology.move_cut(node, test.cut, test.threshold);
        left
    }

    /// Turns the leaf `node` into a split on a factor with `distinct` levels, and returns its new
    /// left child. The `left_levels` are ranks, and may repeat.
    #[inline(always)]
    pub(crate) fn split_on_levels(
        &mut self,
        node: u32,
        predictor: u32,
        distinct: usize,
        left_levels: &mut Vec<u32>,
    ) -> u32 {
        // One bit stays free, to stand for the levels that the whole forest never saw.
        if distinct + 1 < u32::BITS as usize {
            let bits = left_levels.iter().fold(0, |bits, level| bits | 1 << level);
            self.push_children(node, predictor, Rule::FewLevels, bits)
        } else {
            let start = self.topology.level_sets.push(left_levels);
            self.push_children(node, predictor, Rule::ManyLevels, start)
        }
    }

    #[inline(always)]
    fn push_children(&mut self, node: u32, predictor: u32, rule: Rule, cut: u32) -> u32 {
        self.leaves.push::<2>();
        self.weights.push::<2>();
        self.topology.push_children(node, predictor, rule, cut)
    }
}
