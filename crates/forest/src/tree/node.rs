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

// From the top down, a node's `test` holds its rule in two bits, two flags, and its predictor.
const RULE_SHIFT: u32 = 30;
const LEFT_IS_LEAF: u32 = 1 << 29;
const RIGHT_IS_LEAF: u32 = 1 << 28;
pub(super) const PREDICTOR_BITS: u32 = (1 << 28) - 1;
/// A node's entry is its number, with this flag if it is a leaf, so that no walk need load a leaf.
pub(crate) const AT_LEAF: u32 = 1 << 31;

/// A split's three fields as plain words. A fourth word, which means nothing, lets them be copied
/// in one instruction.
pub(crate) type NodeWords = [u32; 4];
// These are the places of the fields among those words.
pub(super) const TEST_WORD: usize = 0;
const CUT_WORD: usize = 1;
pub(crate) const LEFT_WORD: usize = 2;

/// A split or a leaf. The right child follows the left, and a leaf is its own left child.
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

    /// Notes which children are leaves, so that no walk need load a leaf to learn that it has
    /// ended.
    #[inline(always)]
    pub fn mark_leaves(&mut self, left_is_leaf: bool, right_is_leaf: bool) {
        self.test |=
            u32::from(left_is_leaf) * LEFT_IS_LEAF + u32::from(right_is_leaf) * RIGHT_IS_LEAF;
    }

    /// Whether a row with this `rank` in the node's predictor goes right.
    ///
    /// This defines the split rule. Three quicker forms must agree with it: [`Nodes::next`],
    /// [`as_ranks`], and the steps by which a model predicts from plain numbers.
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

/// Restates a split's test of a new row as a test of a rank, so that [`Nodes::next`] can apply it.
///
/// The row's `value` is a number, or has a level's rank as its bits. A level keeps that rank. A
/// number becomes rank 0 if it is blank, 1 if it goes left and 2 if it goes right, and the cut
/// becomes 1.
///
/// Against testing the values of one row after another, this saves 58% of the time of prediction
/// (on one thread with AVX-512, for the tables ames and diamonds).
#[inline(always)]
pub(crate) fn as_ranks(mut words: NodeWords, threshold: f64, value: f64) -> (NodeWords, [u32; 1]) {
    let numeric = words[TEST_WORD] >> RULE_SHIFT <= Rule::BlankRight as u32;
    let rank = u32::from(!value.is_nan()) + u32::from(value > threshold);
    words[CUT_WORD] = select_unpredictable(numeric, 1, words[CUT_WORD]);
    (words, [select_unpredictable(numeric, rank, value.to_bits() as u32)])
}

/// Sixteen splits, with a vector for each field.
#[derive(Clone, Copy)]
pub(crate) struct Nodes<S: Simd> {
    tests: u32x16<S>,
    cuts: u32x16<S>,
    lefts: u32x16<S>,
}

impl<S: Simd> Nodes<S> {
    /// Loads the first 16 of `nodes`.
    #[inline(always)]
    pub fn load(simd: S, nodes: &[NodeWords]) -> Self {
        let words = nodes[..LANES].as_flattened();
        // The first round parts the even words from the odd, and the second parts each of those
        // again.
        let (first_even, first_odd) =
            load::<S, u32x16<S>>(simd, words, 0)
                .deinterleave(load::<S, u32x16<S>>(simd, words, LANES));
        let (second_even, second_odd) = load::<S, u32x16<S>>(simd, words, 2 * LANES)
            .deinterleave(load::<S, u32x16<S>>(simd, words, 3 * LANES));
        let (tests, lefts) = first_even.deinterleave(second_even);
        Self { tests, cuts: first_odd.unzip_low(second_odd), lefts }
    }

    #[inline(always)]
    pub fn predictors(self) -> u32x16<S> {
        self.tests & PREDICTOR_BITS
    }

    /// Returns the entries of the children that `ranks` go to, in the lanes that are `present`.
    ///
    /// Against calling [`Node::sends_right`] for each lane, this saves 30% to 55% of the time of a
    /// walk (on one thread with AVX-512, for the tables ames, caravan, diamonds and letter).
    #[inline(always)]
    pub fn next(
        self,
        level_sets: &LevelSets,
        ranks: u32x16<S>,
        present: mask32x16<S>,
    ) -> u32x16<S> {
        let rules = self.tests >> RULE_SHIFT;
        let blank_right = ranks.simd_eq(0) & rules.simd_eq(Rule::BlankRight as u32);
        let unlisted = ((self.cuts >> (ranks & (u32::BITS - 1))) & 1).simd_eq(0);
        let few_levels = rules.simd_eq(Rule::FewLevels as u32);
        let mut right = few_levels.select(unlisted, ranks.simd_gt(self.cuts) | blank_right);

        // The splits on factors with many levels are looked up one by one.
        let mut lanes = (rules.simd_eq(Rule::ManyLevels as u32) & present).to_bitmask();
        if lanes != 0 {
            let cuts = self.cuts.to_array();
            let ranks = ranks.to_array();
            let mut bits = right.to_bitmask() | lanes;
            while lanes != 0 {
                let lane = lanes.trailing_zeros() as usize % LANES;
                bits ^= u64::from(level_sets.contains(cuts[lane], ranks[lane])) << lane;
                lanes &= lanes - 1;
            }
            right = mask32x16::from_bitmask(self.tests.simd, bits);
        }
        // Each child's flag is shifted up to the top bit, which is that of `AT_LEAF`.
        let left_flags = self.tests << LEFT_IS_LEAF.leading_zeros();
        let right_flags = self.tests << RIGHT_IS_LEAF.leading_zeros();
        let flags = right.select(right_flags, left_flags) & AT_LEAF;
        right.select(self.lefts + 1, self.lefts) | flags
    }
}
