//! A grown tree: its tests on ranks, and its leaves.

use std::hint::select_unpredictable;

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use fearless_simd::{mask32x16, u32x16};
use serde::{Deserialize, Serialize};

use crate::lanes::{LANES, load};

/// How a node reads its `cut`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rule {
    /// Ranks above the cut go right.
    BlankLeft = 0,
    /// Ranks above the cut go right, and so do blanks.
    BlankRight = 1,
    /// The cut has a bit for each level that goes left.
    FewLevels = 2,
    /// The cut points at the levels that go left, in the tree's sets.
    ManyLevels = 3,
}

const RULE_SHIFT: u32 = 30;
/// This bit says that the left child is a leaf, and the bit below it that the right is.
const LEFT_IS_LEAF: u32 = 1 << 29;
const PREDICTOR_BITS: u32 = (1 << 28) - 1;
/// A node's entry is its number, with this flag if it is a leaf, so that no walk need load a leaf.
pub(crate) const AT_LEAF: u32 = 1 << 31;
/// A set that starts with this flag is a sorted list; otherwise it is a bitmap.
const LIST_FLAG: u32 = 1 << 31;

/// The right child follows the left. A leaf is its own left child.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Node {
    /// The rule, which children are leaves, and the predictor.
    test: u32,
    pub cut: u32,
    pub left: u32,
}

impl Node {
    #[inline(always)]
    pub fn split(predictor: u32, rule: Rule, cut: u32, left: u32) -> Self {
        Self { test: predictor | (rule as u32) << RULE_SHIFT, cut, left }
    }

    #[inline(always)]
    pub fn leaf(index: u32) -> Self {
        Self { test: 0, cut: u32::MAX, left: index }
    }

    #[inline(always)]
    pub fn predictor(self) -> u32 {
        self.test & PREDICTOR_BITS
    }

    #[inline(always)]
    pub fn has_rule(self, rule: Rule) -> bool {
        self.test >> RULE_SHIFT == rule as u32
    }
}

/// A split's words and a rank that stand for its test of a new row's `cell`, which is a number or
/// has a level's rank as its bits. A number becomes rank 1 or 2 about a cut of 1, or 0 if blank.
#[inline(always)]
pub(crate) fn as_ranks(mut words: [u32; 4], threshold: f64, cell: f64) -> ([u32; 4], [u32; 1]) {
    let numeric = words[0] >> RULE_SHIFT <= Rule::BlankRight as u32;
    let rank = u32::from(!cell.is_nan()) + u32::from(cell > threshold);
    words[1] = select_unpredictable(numeric, 1, words[1]);
    (words, [select_unpredictable(numeric, rank, cell.to_bits() as u32)])
}

/// Sixteen splits, as [`Tree::words`] gave them.
#[derive(Clone, Copy)]
pub(crate) struct Nodes<S: Simd> {
    tests: u32x16<S>,
    cuts: u32x16<S>,
    lefts: u32x16<S>,
}

impl<S: Simd> Nodes<S> {
    #[inline(always)]
    pub fn load(simd: S, words: &[u32]) -> Self {
        let words = &words[..4 * LANES];
        let first = load::<S, u32x16<S>>(simd, words, 0)
            .deinterleave(load::<S, u32x16<S>>(simd, words, LANES));
        let second = load::<S, u32x16<S>>(simd, words, 2 * LANES)
            .deinterleave(load::<S, u32x16<S>>(simd, words, 3 * LANES));
        let (tests, lefts) = first.0.deinterleave(second.0);
        Self { tests, cuts: first.1.unzip_low(second.1), lefts }
    }

    #[inline(always)]
    pub fn predictors(self) -> u32x16<S> {
        self.tests & PREDICTOR_BITS
    }

    /// The entries of the children that `ranks` go to, by [`Tree::sends_right`] in each lane that is `present`.
    #[inline(always)]
    pub fn next(self, tree: &Tree, ranks: u32x16<S>, present: mask32x16<S>) -> u32x16<S> {
        let rules = self.tests >> RULE_SHIFT;
        let blank_right = ranks.simd_eq(0) & rules.simd_eq(Rule::BlankRight as u32);
        let unlisted = ((self.cuts >> (ranks & 31)) & 1).simd_eq(0);
        let few_levels = rules.simd_eq(Rule::FewLevels as u32);
        let mut right = few_levels.select(unlisted, ranks.simd_gt(self.cuts) | blank_right);

        let mut lanes = (rules.simd_eq(Rule::ManyLevels as u32) & present).to_bitmask();
        if lanes != 0 {
            let (cuts, ranks) = (self.cuts.to_array(), ranks.to_array());
            let mut bits = right.to_bitmask() | lanes;
            while lanes != 0 {
                let lane = lanes.trailing_zeros() as usize % LANES;
                bits ^= u64::from(tree.set_contains(cuts[lane] as usize, ranks[lane])) << lane;
                lanes &= lanes - 1;
            }
            right = mask32x16::from_bitmask(self.tests.simd, bits);
        }
        let flags = right.select(self.tests << 3, self.tests << 2) & AT_LEAF;
        right.select(self.lefts + 1, self.lefts) | flags
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tree {
    pub(crate) nodes: Vec<Node>,
    /// For each node, the bits of a numeric split's threshold or of a leaf's value. A leaf over
    /// many classes has the start and length of its `shares` instead.
    pub(crate) payloads: Vec<u64>,
    /// Begins with a whole share for each class, which all pure leaves point at. Empty for one output.
    pub(crate) shares: Vec<(u32, f64)>,
    pub(crate) sets: Vec<u32>,
}

impl Tree {
    /// Nodes are numbered from 0, the root, and children come after their parents.
    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// The predictor that `node` splits on and its left child, or `None` for a leaf. The right
    /// child follows the left.
    #[inline(always)]
    pub fn split(&self, node: usize) -> Option<(usize, usize)> {
        let found = self.nodes[node];
        (found.left as usize != node).then(|| (found.predictor() as usize, found.left as usize))
    }

    /// The largest rank and the largest value that go left, if `node` splits a number.
    pub fn threshold(&self, node: usize) -> Option<(u32, f64)> {
        let found = self.nodes[node];
        let numeric = found.has_rule(Rule::BlankLeft) || found.has_rule(Rule::BlankRight);
        (numeric && self.split(node).is_some()).then(|| (found.cut, self.value(node as u32)))
    }

    /// Whether `node` sends a row right, given its rank in the node's predictor.
    pub fn sends_right(&self, node: usize, rank: u32) -> bool {
        let node = self.nodes[node];
        if node.has_rule(Rule::ManyLevels) {
            return !self.set_contains(node.cut as usize, rank);
        }
        let above = (rank > node.cut) | ((rank == 0) & node.has_rule(Rule::BlankRight));
        let unlisted = node.cut.wrapping_shr(rank) & 1 == 0;
        select_unpredictable(node.has_rule(Rule::FewLevels), unlisted, above)
    }

    /// Where a walk that starts at `node` is. See [`AT_LEAF`].
    #[inline(always)]
    pub(crate) fn entry(&self, node: u32) -> u32 {
        if self.split(node as usize).is_none() { node | AT_LEAF } else { node }
    }

    /// A split's words and its predictor. The fourth word is of the next node, which a split always has.
    #[inline(always)]
    pub(crate) fn words(&self) -> impl Fn(u32) -> ([u32; 4], u32) + Copy {
        let words: &[u32] = bytemuck::cast_slice(&self.nodes);
        move |split| {
            let start = 3 * split as usize;
            let words = &words[..start + 4][start..];
            ([words[0], words[1], words[2], words[3]], words[0] & PREDICTOR_BITS)
        }
    }

    /// Tells each split from node `first` on which of its children are leaves. No walk works before.
    pub(crate) fn mark_leaves(&mut self, first: usize) {
        let last = self.nodes.len() - 1;
        for at in first..last {
            let left = self.nodes[at].left as usize;
            let is_leaf = |child: usize| u32::from(self.split(child).is_none());
            let marks = is_leaf(left) * LEFT_IS_LEAF + is_leaf(left + 1) * (LEFT_IS_LEAF >> 1);
            self.nodes[at].test |= marks;
        }
    }

    /// The levels that go left at `at`, which splits a factor.
    pub(crate) fn left_levels(&self, at: usize) -> Vec<u32> {
        let node = self.nodes[at];
        let bitmap = match node.has_rule(Rule::ManyLevels).then(|| self.set(node.cut as usize)) {
            Some((list, true)) => return list.to_vec(),
            Some((bitmap, false)) => bitmap,
            None => std::slice::from_ref(&node.cut),
        };
        (0..32 * bitmap.len() as u32)
            .filter(|level| bitmap[*level as usize / 32].wrapping_shr(*level) & 1 == 1)
            .collect()
    }

    /// The set at `start`, and whether it is a list.
    #[inline]
    fn set(&self, start: usize) -> (&[u32], bool) {
        let header = self.sets[start];
        (&self.sets[start + 1..][..(header & !LIST_FLAG) as usize], header & LIST_FLAG != 0)
    }

    #[inline]
    fn set_contains(&self, start: usize, level: u32) -> bool {
        let (body, is_list) = self.set(start);
        if !is_list {
            body.get(level as usize / 32).is_some_and(|word| word.wrapping_shr(level) & 1 == 1)
        } else {
            body.binary_search(&level).is_ok()
        }
    }

    /// The rule and cut that send `levels` left, of a factor with `distinct` levels. They may repeat.
    #[inline]
    pub(crate) fn list_levels(&mut self, distinct: usize, levels: &mut Vec<u32>) -> (Rule, u32) {
        // One bit stays free, to stand for the levels that the whole forest never saw.
        if distinct + 1 < u32::BITS as usize {
            return (Rule::FewLevels, levels.iter().fold(0, |bits, level| bits | 1 << level));
        }
        let start = self.sets.len();
        let words = levels.iter().max().map_or(0, |&level| level as usize / 32 + 1);
        // A bitmap is quicker to read, but with many levels it would outgrow the node's rows.
        if words <= 8 + levels.len() {
            self.sets.push(words as u32);
            self.sets.resize(start + 1 + words, 0);
            for &level in levels.iter() {
                self.sets[start + 1 + level as usize / 32] |= 1 << (level % 32);
            }
        } else {
            levels.sort_unstable();
            levels.dedup();
            self.sets.push(levels.len() as u32 | LIST_FLAG);
            self.sets.extend_from_slice(levels);
        }
        (Rule::ManyLevels, start as u32)
    }

    /// What `leaf` predicts, when the target has one output.
    #[inline(always)]
    pub fn value(&self, leaf: u32) -> f64 {
        self.values()(leaf)
    }

    /// The same for any leaf, in a form that a tight loop can keep in registers.
    #[inline(always)]
    pub fn values(&self) -> impl Fn(u32) -> f64 + Copy {
        let payloads = &self.payloads[..];
        move |leaf| f64::from_bits(payloads[leaf as usize])
    }

    /// Whether two leaves are known to predict alike, as pure leaves of one class do.
    #[inline(always)]
    pub fn are_alike(&self, leaf: u32, other: u32) -> bool {
        self.payloads[leaf as usize] == self.payloads[other as usize]
    }

    /// Calls `visit` with each output of `leaf` and its value. Absent classes are left out.
    #[inline(always)]
    pub fn for_each_output(&self, leaf: u32, mut visit: impl FnMut(usize, f64)) {
        if self.shares.is_empty() {
            return visit(0, self.value(leaf));
        }
        let payload = self.payloads[leaf as usize];
        for &(class, share) in &self.shares[(payload >> 32) as usize..][..payload as u32 as usize] {
            visit(class as usize, share);
        }
    }

    /// Gives `leaf` these shares, in a tree that was not [`Self::reset`] for its classes.
    pub(crate) fn append_shares(&mut self, leaf: u32, shares: &[(u32, f64)]) {
        self.payloads[leaf as usize] = (self.shares.len() as u64) << 32 | shares.len() as u64;
        self.shares.extend_from_slice(shares);
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.nodes[..])
            + size_of_val(&self.payloads[..])
            + size_of_val(&self.shares[..])
            + size_of_val(&self.sets[..])
    }

    /// Empties the tree, keeping its memory.
    pub(crate) fn reset(&mut self, outputs: usize) {
        self.nodes.clear();
        self.payloads.clear();
        self.sets.clear();
        self.shares.clear();
        if outputs > 1 {
            self.shares.extend((0..outputs as u32).map(|class| (class, 1.0)));
        }
    }

    /// Appends a leaf with no value yet, and returns its number.
    #[inline(always)]
    pub(crate) fn push_node(&mut self) -> u32 {
        let index = self.nodes.len() as u32;
        self.nodes.push(Node::leaf(index));
        self.payloads.push(0);
        index
    }

    #[inline(always)]
    pub(crate) fn set_value(&mut self, node: u32, value: f64) {
        self.payloads[node as usize] = value.to_bits();
    }

    #[inline(always)]
    pub(crate) fn set_shares(
        &mut self,
        leaf: u32,
        shares: impl ExactSizeIterator<Item = (u32, f64)>,
    ) {
        let (mut start, len) = (self.shares.len(), shares.len());
        self.shares.extend(shares);
        if len == 1 {
            start = self.shares.pop().map_or(0, |(class, _)| class as usize);
        }
        self.payloads[leaf as usize] = (start as u64) << 32 | len as u64;
    }
}
