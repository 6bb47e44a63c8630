//! One node in twelve bytes, and the rule by which it sends a row left or right.

use std::hint::select_unpredictable;

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use fearless_simd::{mask32x16, u32x16};
use serde::{Deserialize, Serialize};

use super::level_sets::LevelSets;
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
    /// The cut points at the levels that go left, in the tree's `LevelSets`.
    ManyLevels = 3,
}

const RULE_SHIFT: u32 = 30;
/// This bit says that the left child is a leaf, and the bit below it that the right is.
const LEFT_IS_LEAF: u32 = 1 << 29;
pub(super) const PREDICTOR_BITS: u32 = (1 << 28) - 1;
/// A node's entry is its number, with this flag if it is a leaf, so that no walk need load a leaf.
pub(crate) const AT_LEAF: u32 = 1 << 31;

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

    /// Notes which children are leaves, so that no walk need load a leaf to learn that it has ended.
    #[inline(always)]
    pub fn mark_leaves(&mut self, left_is_leaf: bool, right_is_leaf: bool) {
        self.test |=
            u32::from(left_is_leaf) * LEFT_IS_LEAF + u32::from(right_is_leaf) * (LEFT_IS_LEAF >> 1);
    }

    /// The split rule: whether a row with this `rank` in the node's predictor goes right.
    #[inline]
    pub fn sends_right(self, rank: u32, level_sets: &LevelSets) -> bool {
        if self.has_rule(Rule::ManyLevels) {
            return !level_sets.contains(self.cut, rank);
        }
        let above = (rank > self.cut) | ((rank == 0) & self.has_rule(Rule::BlankRight));
        let unlisted = self.cut.wrapping_shr(rank) & 1 == 0;
        select_unpredictable(self.has_rule(Rule::FewLevels), unlisted, above)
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

/// Sixteen splits, as [`super::Topology::words`] gave them.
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

    /// The entries of the children that `ranks` go to, by [`Node::sends_right`] in each lane that is `present`.
    #[inline(always)]
    pub fn next(
        self,
        level_sets: &LevelSets,
        ranks: u32x16<S>,
        present: mask32x16<S>,
    ) -> u32x16<S> {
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
                bits ^= u64::from(level_sets.contains(cuts[lane], ranks[lane])) << lane;
                lanes &= lanes - 1;
            }
            right = mask32x16::from_bitmask(self.tests.simd, bits);
        }
        let flags = right.select(self.tests << 3, self.tests << 2) & AT_LEAF;
        right.select(self.lefts + 1, self.lefts) | flags
    }
}
