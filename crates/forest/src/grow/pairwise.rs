//! The exact search in a small node.
//!
//! Every row's key is taken as a cut, and the totals to its left come from comparing it with every
//! other row. That is quadratic, but it needs no sort and no branch, and fills the vector lanes.
//! The code is compiled once for each number of `VECTORS` that a small node can fill.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16};
use fearless_simd_macros::simd;

use super::candidates::Constants;
use super::keys::{BLANK_FIRST, Choice, holds, mean_keys, move_blanks_last};
use super::node_response::NodeResponse;
use super::pair_totals::{
    AT_OWN_KEY, COUNT_MASK, RowTotals, UP_TO_OWN_KEY, add_row, load_all, row_totals,
};
use super::query::Query;
use super::sample::{COUNT_BITS, SMALL_ROWS};
use super::score::{Cuts, Kernel, NO_SCORE, penalised, sortable};
use crate::lanes::{Buffer, LANES, live, load, masked, nth_bit, store};

/// One order of the node's rows whose cuts are worth scoring. A candidate that varies has one, and
/// a number with blanks has two: one with the blanks first and one with them last.
#[derive(Clone, Copy, Default)]
struct RowOrder {
    /// Which stretch of [`Pairwise::keys`] and [`Pairwise::scores`] belongs to this order.
    stretch: u32,
    predictor: u32,
    /// The level penalty, which is taken from each of its scores.
    penalty: f32,
}

/// One thread's memory for searching small nodes.
#[derive(Default)]
pub struct Pairwise {
    /// The rows' keys, in a stretch of whole vectors for each order.
    keys: Buffer<i32>,
    /// The score of the cut at each of those keys.
    scores: Buffer<i32>,
    /// Each row's sum in the high bits and its count in the low bits, so one addition serves both.
    packed: Buffer<i32>,
    orders: Vec<RowOrder>,
    winner_keys: Buffer<i32>,
    /// The score of the node's best cut so far, which a further candidate must beat.
    best: i32,
}

impl Pairwise {
    /// The rows' keys in the order that won the last search.
    #[inline(always)]
    pub fn winner_keys(&self) -> &[i32] {
        &self.winner_keys
    }

    /// Forgets the last node, and packs the `len` rows of the new one.
    #[inline(always)]
    pub fn begin_node<S: Simd>(&mut self, simd: S, response: &NodeResponse, len: usize) {
        self.best = NO_SCORE;
        self.packed.reserve(SMALL_ROWS);
        self.winner_keys.reserve(SMALL_ROWS);
        let counts = if response.totals.weighted { &response.counts } else { &response.masses };
        for at in (0..len).step_by(LANES) {
            let sums: i32x16<S> = load(simd, &response.sums, at);
            let counts: i32x16<S> = load(simd, counts, at);
            store((sums << COUNT_BITS) + counts, &mut self.packed, at);
        }
    }

    /// Scores the best cut along the response itself, in a node that fills one vector. With one
    /// response and no limit on leaves, no division of the rows scores more (Breiman et al. 1984).
    #[inline(always)]
    pub fn score_along_response<S: Simd>(&self, simd: S, node: Query<'_>) -> i32 {
        let sums = load(simd, &node.response.sums, 0);
        let keys = mean_keys::<S>(sums, load(simd, &node.response.masses, 0));
        let [scores] = score_cuts::<S, 1>(simd, &keys.to_array(), &self.packed, node);
        sortable(scores).reduce_max()
    }

    /// Whether the node's best cut so far has at least this score.
    #[inline(always)]
    pub fn has_reached(&self, score: i32) -> bool {
        self.best >= score
    }

    /// Returns the candidates' best cut, if it beats those that the node has tried before.
    #[inline(always)]
    pub fn search<S: Simd>(
        &mut self,
        simd: S,
        node: Query<'_>,
        constants: &mut Constants,
    ) -> Option<Choice> {
        match node.len.div_ceil(LANES) {
            1 => search::<S, 1>(simd, self, node, constants),
            2 => search::<S, 2>(simd, self, node, constants),
            3 => search::<S, 3>(simd, self, node, constants),
            _ => search::<S, 4>(simd, self, node, constants),
        }
    }

    /// Makes room for two orders of each candidate.
    #[inline(always)]
    fn reserve(&mut self, candidates: usize, width: usize) {
        let orders = 2 * candidates;
        self.keys.reserve(orders * width);
        self.scores.reserve(orders * width);
        if self.orders.len() < orders {
            self.orders.resize(orders, RowOrder::default());
        }
    }

    /// Reads the candidates' ranks, and lists an order for each that varies. Returns how many do.
    #[inline(always)]
    fn list_orders<S: Simd, const VECTORS: usize>(
        &mut self,
        simd: S,
        node: Query<'_>,
        constants: &mut Constants,
    ) -> usize {
        let width = VECTORS * LANES;
        let keys = &mut *self.keys;
        let orders = &mut self.orders[..];
        // All the loads come first, so that their cache misses overlap.
        node.gather(node.candidates, keys, width);
        let mut listed = 0;
        let candidates = node.candidates.iter().zip(keys.chunks_exact(width));
        for (stretch, (&predictor, keys)) in (0..).zip(candidates) {
            let varies = varies::<S, VECTORS>(simd, keys, node.len);
            constants.note(predictor, !varies);
            orders[listed] = RowOrder { stretch, predictor, penalty: 0.0 };
            listed += usize::from(varies);
        }
        listed
    }

    /// Puts the levels of each factor in order, and adds an order with the blanks last for each
    /// number that has some. Returns the new number of orders, of which there were `varying`.
    #[inline(always)]
    fn order_levels_and_blanks<S: Simd, const VECTORS: usize>(
        &mut self,
        simd: S,
        node: Query<'_>,
        varying: usize,
    ) -> usize {
        let width = VECTORS * LANES;
        let keys = &mut *self.keys;
        let orders = &mut self.orders[..];
        let packed = &self.packed[..width];
        let mut free_stretch = node.candidates.len();
        let mut listed = varying;
        for index in 0..varying {
            let order = orders[index];
            let predictor = &node.data.predictors()[order.predictor as usize];
            let own = order.stretch as usize * width..(order.stretch as usize + 1) * width;
            if predictor.needs_ordering() {
                orders[index].penalty = order_levels::<S, VECTORS>(
                    simd,
                    &mut keys[own],
                    packed,
                    node,
                    predictor.distinct(),
                );
            } else if predictor.missing > 0
                && holds(simd, &keys[own.clone()], node.len, BLANK_FIRST)
            {
                keys.copy_within(own, free_stretch * width);
                move_blanks_last(simd, &mut keys[free_stretch * width..][..width]);
                orders[listed] = RowOrder { stretch: free_stretch as u32, ..order };
                listed += 1;
                free_stretch += 1;
            }
        }
        listed
    }

    /// Scores every cut of the first `listed` orders. Returns the first order with the highest
    /// score, if that beats the node's best so far.
    #[inline(always)]
    fn best_order<S: Simd, const VECTORS: usize>(
        &mut self,
        simd: S,
        node: Query<'_>,
        listed: usize,
    ) -> Option<RowOrder> {
        let width = VECTORS * LANES;
        let all_keys = &*self.keys;
        let all_scores = &mut *self.scores;
        let packed = &self.packed[..width];
        // Each lane keeps its best score, and the first order that had it.
        let mut best = i32x16::splat(simd, self.best);
        let mut winners = i32x16::splat(simd, 0);
        for (index, &RowOrder { stretch, penalty, .. }) in self.orders[..listed].iter().enumerate()
        {
            let start = stretch as usize * width;
            let scores = &mut all_scores[start..start + width];
            let gross =
                score_cuts::<S, VECTORS>(simd, &all_keys[start..start + width], packed, node);
            let mut highest = i32x16::splat(simd, NO_SCORE);
            for (vector, gross) in gross.into_iter().enumerate() {
                let net = if penalty > 0.0 {
                    penalised(sortable(gross), penalty)
                } else {
                    sortable(gross)
                };
                store(net, scores, vector * LANES);
                highest = highest.max(net);
            }
            winners = masked(highest.simd_le(best), winners, index as i32);
            best = best.max(highest);
        }
        let best_score = best.reduce_max();
        let winner = masked(best.simd_eq(best_score), winners, i32::MAX).reduce_min() as usize;
        if best_score == self.best {
            return None;
        }
        self.best = best_score;
        Some(self.orders[winner])
    }

    /// Keeps the keys of the `winner`, and picks one of its cuts that have the best score.
    #[inline(always)]
    fn pick_cut<S: Simd, const VECTORS: usize>(
        &mut self,
        simd: S,
        node: Query<'_>,
        winner: RowOrder,
    ) -> Choice {
        let width = VECTORS * LANES;
        let start = winner.stretch as usize * width;
        let mut tied_rows = 0;
        for at in (0..width).step_by(LANES) {
            let scores: i32x16<S> = load(simd, &self.scores, start + at);
            tied_rows |= (scores.simd_eq(self.best) & live(simd, at, node.len)).to_bitmask() << at;
        }
        let keys = &self.keys[start..][..width];
        self.winner_keys[..width].copy_from_slice(keys);
        let mut row = tied_rows.trailing_zeros() as usize;
        // Most tied rows merely share a key. If the first and the last do, no draw is made.
        if keys[row] != keys[tied_rows.ilog2() as usize] {
            row = nth_bit(tied_rows, node.break_tie(tied_rows.count_ones() as usize));
        }
        Choice { predictor: winner.predictor, cut: keys[row] }
    }
}

#[simd]
fn search<S: Simd, const VECTORS: usize>(
    simd: S,
    pairwise: &mut Pairwise,
    node: Query<'_>,
    constants: &mut Constants,
) -> Option<Choice> {
    pairwise.reserve(node.candidates.len(), VECTORS * LANES);
    let mut listed = pairwise.list_orders::<S, VECTORS>(simd, node, constants);
    if !node.data.is_plain() {
        listed = pairwise.order_levels_and_blanks::<S, VECTORS>(simd, node, listed);
    }
    let winner = pairwise.best_order::<S, VECTORS>(simd, node, listed)?;
    Some(pairwise.pick_cut::<S, VECTORS>(simd, node, winner))
}

/// Whether the first `len` keys differ among themselves.
#[inline(always)]
fn varies<S: Simd, const VECTORS: usize>(simd: S, keys: &[i32], len: usize) -> bool {
    let mut unlike_first = 0;
    for (vector, own) in load_all::<S, VECTORS>(simd, keys).into_iter().enumerate() {
        unlike_first |= own.simd_ne(keys[0]).to_bitmask() << (vector * LANES);
    }
    // The shift drops the bits of the padding.
    unlike_first << (u64::BITS as usize - len) != 0
}

/// Replaces each row's level by a key that sorts as the level's mean does. Returns the level
/// penalty.
#[inline(always)]
fn order_levels<S: Simd, const VECTORS: usize>(
    simd: S,
    keys: &mut [i32],
    packed: &[i32],
    node: Query<'_>,
    distinct: usize,
) -> f32 {
    let RowTotals { counts, masses, sums } =
        row_totals::<S, VECTORS, AT_OWN_KEY>(simd, keys, packed, node);
    for vector in 0..VECTORS {
        store(mean_keys(sums[vector], masses[vector]), keys, vector * LANES);
    }
    let totals = &node.response.totals;
    if totals.level_score > 0.0 {
        totals.penalty(count_levels(simd, packed, counts), distinct)
    } else {
        0.0
    }
}

/// Counts a node's levels, given the count of each row's level. The rows' shares of those counts
/// add up to one for each level.
#[inline(always)]
fn count_levels<S: Simd, const VECTORS: usize>(
    simd: S,
    packed: &[i32],
    level_counts: [i32x16<S>; VECTORS],
) -> usize {
    let mut shares = f32x16::splat(simd, 0.0);
    for (own, counts) in load_all::<S, VECTORS>(simd, packed).into_iter().zip(level_counts) {
        shares +=
            (own & COUNT_MASK).to_float::<f32x16<S>>() / counts.max(1).to_float::<f32x16<S>>();
    }
    (shares.reduce_sum() + 0.5) as usize
}

/// Scores the cut at each row's key. A key in the padding does no harm, because it divides the rows
/// as some real key does, or not at all.
#[inline(always)]
fn score_cuts<S: Simd, const VECTORS: usize>(
    simd: S,
    keys: &[i32],
    packed: &[i32],
    node: Query<'_>,
) -> [f32x16<S>; VECTORS] {
    let totals = &node.response.totals;
    let left = row_totals::<S, VECTORS, UP_TO_OWN_KEY>(simd, keys, packed, node);
    let mut cuts = [Cuts::new(totals, left.counts[0], left.masses[0]); VECTORS];
    for (vector, cuts) in cuts.iter_mut().enumerate().skip(1) {
        *cuts = Cuts::new(totals, left.counts[vector], left.masses[vector]);
    }
    if totals.kernel == Kernel::Gini {
        return score_classes(simd, keys, &cuts, node.response);
    }
    let mut scores = [f32x16::splat(simd, 0.0); VECTORS];
    for vector in 0..VECTORS {
        scores[vector] = cuts[vector].score(totals, left.sums[vector]);
    }
    scores
}

/// Scores `cuts` in a node with three or more classes, by adding up the contrast of each class.
#[inline(always)]
fn score_classes<S: Simd, const VECTORS: usize>(
    simd: S,
    keys: &[i32],
    cuts: &[Cuts<S>; VECTORS],
    response: &NodeResponse,
) -> [f32x16<S>; VECTORS] {
    let own_keys = load_all::<S, VECTORS>(simd, keys);
    let mut scores = [f32x16::splat(simd, 0.0); VECTORS];
    let mut start = 0;
    for run in response.runs() {
        let mut left = [[i32x16::splat(simd, 0); VECTORS]];
        for (&key, &mass) in keys[start..run.end].iter().zip(&response.masses[start..run.end]) {
            add_row::<S, VECTORS, 1, UP_TO_OWN_KEY>(&mut left, &own_keys, key, [mass]);
        }
        for vector in 0..VECTORS {
            scores[vector] += cuts[vector].contrast(left[0][vector], run.mass);
        }
        start = run.end;
    }
    for vector in 0..VECTORS {
        scores[vector] = cuts[vector].score_contrast(&response.totals, scores[vector]);
    }
    scores
}
