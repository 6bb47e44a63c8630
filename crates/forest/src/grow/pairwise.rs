//! The exact search in a small node.
//!
//! Every row is taken as a cut, and the totals to its left come from comparing it with every other
//! row. That is quadratic, but it needs no sort and no branch, and fills the vector lanes.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16};
use fearless_simd_macros::simd;

use super::candidates::Constants;
use super::keys::{BLANK_FIRST, Choice, holds, mean_keys, move_blanks_last};
use super::node_response::NodeResponse;
use super::query::Query;
use super::sample::{COUNT_BITS, SMALL_ROWS};
use super::score::{Cuts, Kernel, penalised, sortable};
use crate::lanes::{Buffer, LANES, live, load, masked, nth_bit, store};

/// A slot of keys that is worth scoring.
#[derive(Clone, Copy, Default)]
struct Offer {
    slot: u32,
    predictor: u32,
    penalty: f32,
}

#[derive(Default)]
pub struct Pairwise {
    /// A slot of keys for each candidate, and one more for each that has blanks.
    keys: Buffer<i32>,
    scores: Buffer<i32>,
    /// Each row's sum above its count, so that one addition serves both.
    packed: Buffer<i32>,
    offers: Vec<Offer>,
    winner_keys: Buffer<i32>,
    /// The score that a candidate must beat: that of the node's last choice.
    best: i32,
}

impl Pairwise {
    /// The keys of the last choice.
    #[inline(always)]
    pub fn winner_keys(&self) -> &[i32] {
        &self.winner_keys
    }

    #[inline(always)]
    pub fn begin_node<S: Simd>(&mut self, simd: S, response: &NodeResponse, len: usize) {
        self.best = -1;
        self.packed.reserve(SMALL_ROWS);
        self.winner_keys.reserve(SMALL_ROWS);
        let counts = if response.totals.weighted { &response.counts } else { &response.masses };
        for at in (0..len).step_by(LANES) {
            let sums: i32x16<S> = load(simd, &response.sums, at);
            store(
                (sums << COUNT_BITS) + load::<S, i32x16<S>>(simd, counts, at),
                &mut self.packed,
                at,
            );
        }
    }

    /// The score of the best cut along the response itself, in a node of one vector. With one response
    /// and no limit on leaves, no division of the rows scores more (Breiman et al. 1984).
    #[inline(always)]
    pub fn ideal<S: Simd>(&self, simd: S, node: Query<'_>) -> i32 {
        let keys = mean_keys::<S>(
            load(simd, &node.response.sums, 0),
            load(simd, &node.response.masses, 0),
        );
        let [scores] = score_cuts::<S, 1>(simd, (&keys.to_array(), &self.packed), node);
        sortable(scores).reduce_max()
    }

    #[inline(always)]
    pub fn has_reached(&self, score: i32) -> bool {
        self.best >= score
    }

    /// `None` unless a candidate beats those that the node has tried before.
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
}

#[simd]
fn search<S: Simd, const VECTORS: usize>(
    simd: S,
    scratch: &mut Pairwise,
    node: Query<'_>,
    constants: &mut Constants,
) -> Option<Choice> {
    let (width, slots) = (VECTORS * LANES, 2 * node.candidates.len());
    scratch.keys.reserve(slots * width);
    scratch.scores.reserve(slots * width);
    if scratch.offers.len() < slots {
        scratch.offers.resize(slots, Offer::default());
    }
    let (keys, scores, offers) =
        (&mut *scratch.keys, &mut *scratch.scores, &mut scratch.offers[..]);

    // All the loads come first, so that their cache misses overlap.
    node.gather(node.candidates, keys, width);
    let packed = &scratch.packed[..width];
    let mut offered = 0;
    for (slot, (&predictor, keys)) in
        (0..).zip(node.candidates.iter().zip(keys.chunks_exact(width)))
    {
        let varies = varies::<S, VECTORS>(simd, keys, node.len);
        constants.note(predictor, !varies);
        offers[offered] = Offer { slot, predictor, penalty: 0.0 };
        offered += usize::from(varies);
    }
    if !node.data.is_plain() {
        offered =
            order_levels_and_blanks::<S, VECTORS>(simd, (keys, packed), (offers, offered), node);
    }

    // Each lane's best score, and the first offer that had it.
    let (mut best, mut winner) = (i32x16::splat(simd, scratch.best), i32x16::splat(simd, 0));
    for (offer, &Offer { slot, penalty, .. }) in offers[..offered].iter().enumerate() {
        let start = slot as usize * width;
        let (keys, scores) = (&keys[start..start + width], &mut scores[start..start + width]);
        let mut highest = i32x16::splat(simd, -1);
        for (vector, score) in
            score_cuts::<S, VECTORS>(simd, (keys, packed), node).into_iter().enumerate()
        {
            let score =
                if penalty > 0.0 { penalised(sortable(score), penalty) } else { sortable(score) };
            store(score, scores, vector * LANES);
            highest = highest.max(score);
        }
        winner = masked(highest.simd_le(best), winner, offer as i32);
        best = best.max(highest);
    }
    let winner = masked(best.simd_eq(best.reduce_max()), winner, i32::MAX).reduce_min() as usize;
    let best = best.reduce_max();
    if std::mem::replace(&mut scratch.best, best) == best {
        return None;
    }

    let (winner, predictor) = (offers[winner].slot as usize, offers[winner].predictor);
    let mut ties = 0;
    for at in (0..width).step_by(LANES) {
        let scores: i32x16<S> = load(simd, scores, winner * width + at);
        ties |= (scores.simd_eq(best) & live(simd, at, node.len)).to_bitmask() << at;
    }
    let keys = &keys[winner * width..][..width];
    scratch.winner_keys[..width].copy_from_slice(keys);
    let mut row = ties.trailing_zeros() as usize;
    if keys[row] != keys[ties.ilog2() as usize] {
        row = nth_bit(ties, node.break_tie(ties.count_ones() as usize));
    }
    Some(Choice { predictor, cut: keys[row] })
}

#[inline(always)]
fn varies<S: Simd, const VECTORS: usize>(simd: S, keys: &[i32], len: usize) -> bool {
    let mut others = 0;
    for (vector, own) in load_all::<S, VECTORS>(simd, keys).into_iter().enumerate() {
        others |= own.simd_ne(keys[0]).to_bitmask() << (vector * LANES);
    }
    others << (u64::BITS as usize - len) != 0
}

/// Turns levels into their means, and adds an offer with the blanks last. Returns how many offers there are.
#[inline(always)]
fn order_levels_and_blanks<S: Simd, const VECTORS: usize>(
    simd: S,
    (keys, packed): (&mut [i32], &[i32]),
    (offers, varying): (&mut [Offer], usize),
    node: Query<'_>,
) -> usize {
    let (width, mut spare, mut offered) = (VECTORS * LANES, node.candidates.len(), varying);
    for offer in 0..varying {
        let Offer { slot, predictor: index, .. } = offers[offer];
        let predictor = &node.data.predictors()[index as usize];
        let own = slot as usize * width..(slot as usize + 1) * width;
        if predictor.needs_ordering() {
            let keys = &mut keys[own];
            let [counts, masses, sums] =
                unpacked_totals::<S, VECTORS, true>(simd, (keys, packed), node);
            if node.response.totals.level_score > 0.0 {
                offers[offer].penalty =
                    node.response.totals.penalty(count_levels(simd, packed, counts));
            }
            for vector in 0..VECTORS {
                store(mean_keys(sums[vector], masses[vector]), keys, vector * LANES);
            }
        } else if predictor.missing > 0 && holds(simd, &keys[own.clone()], node.len, BLANK_FIRST) {
            keys.copy_within(own, spare * width);
            move_blanks_last(simd, &mut keys[spare * width..][..width]);
            offers[offered] = Offer { slot: spare as u32, ..offers[offer] };
            (offered, spare) = (offered + 1, spare + 1);
        }
    }
    offered
}

/// The rows' shares of their levels' `counts` add up to one for each level.
#[inline(always)]
fn count_levels<S: Simd, const VECTORS: usize>(
    simd: S,
    packed: &[i32],
    counts: [i32x16<S>; VECTORS],
) -> usize {
    let mut shares = f32x16::splat(simd, 0.0);
    for (own, counts) in load_all::<S, VECTORS>(simd, packed).into_iter().zip(counts) {
        shares += (own & ((1 << COUNT_BITS) - 1)).to_float::<f32x16<S>>()
            / counts.max(1).to_float::<f32x16<S>>();
    }
    (shares.reduce_sum() + 0.5) as usize
}

/// The [`totals`] of the counts, the masses and the sums.
#[inline(always)]
fn unpacked_totals<S: Simd, const VECTORS: usize, const EQUAL: bool>(
    simd: S,
    (keys, packed): (&[i32], &[i32]),
    node: Query<'_>,
) -> [[i32x16<S>; VECTORS]; 3] {
    let (weighted, len) = (node.response.totals.weighted, node.rows.len());
    let [mut sums, masses] = match weighted {
        true => totals::<S, VECTORS, 2, EQUAL>(simd, keys, [packed, &node.response.masses], len),
        false => [totals::<S, VECTORS, 1, EQUAL>(simd, keys, [packed], len)[0]; 2],
    };
    let mut counts = sums;
    for vector in 0..VECTORS {
        counts[vector] &= (1 << COUNT_BITS) - 1;
        sums[vector] >>= COUNT_BITS;
    }
    [counts, if weighted { masses } else { counts }, sums]
}

/// A key in the padding is harmless as a cut: it parts the rows as some real key does, or not at all.
#[inline(always)]
fn score_cuts<S: Simd, const VECTORS: usize>(
    simd: S,
    (keys, packed): (&[i32], &[i32]),
    node: Query<'_>,
) -> [f32x16<S>; VECTORS] {
    let response = node.response;
    let [counts, masses, sums] = unpacked_totals::<S, VECTORS, false>(simd, (keys, packed), node);
    let mut scores = [f32x16::splat(simd, 0.0); VECTORS];
    let mut cuts = [Cuts::new(&response.totals, counts[0], masses[0]); VECTORS];
    for vector in 1..VECTORS {
        cuts[vector] = Cuts::new(&response.totals, counts[vector], masses[vector]);
    }
    if response.totals.kernel != Kernel::Gini {
        for vector in 0..VECTORS {
            scores[vector] = cuts[vector].score(&response.totals, sums[vector]);
        }
        return scores;
    }

    let (own_keys, mut start) = (load_all::<S, VECTORS>(simd, keys), 0);
    for run in response.runs() {
        let mut left = [[i32x16::splat(simd, 0); VECTORS]];
        for (&key, &mass) in keys[start..run.end].iter().zip(&response.masses[start..run.end]) {
            add_row::<S, VECTORS, 1, false>(&mut left, &own_keys, key, [mass]);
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

#[inline(always)]
fn load_all<S: Simd, const VECTORS: usize>(simd: S, keys: &[i32]) -> [i32x16<S>; VECTORS] {
    let mut vectors = [i32x16::splat(simd, 0); VECTORS];
    for (index, vector) in vectors.iter_mut().enumerate() {
        *vector = load(simd, keys, index * LANES);
    }
    vectors
}

/// For each row, the totals of `values` over the rows whose key is at most its own, or `EQUAL` to it.
#[inline(always)]
fn totals<S: Simd, const VECTORS: usize, const VALUES: usize, const EQUAL: bool>(
    simd: S,
    keys: &[i32],
    mut values: [&[i32]; VALUES],
    len: usize,
) -> [[i32x16<S>; VECTORS]; VALUES] {
    let own_keys = load_all::<S, VECTORS>(simd, keys);
    let mut totals = [[i32x16::splat(simd, 0); VECTORS]; VALUES];
    for column in &mut values {
        *column = &column[..VECTORS * LANES];
    }
    for group in 0..(len / 4).min(VECTORS * LANES / 4) {
        for row in 4 * group..4 * group + 4 {
            let mut parts = [0; VALUES];
            for (part, column) in parts.iter_mut().zip(values) {
                *part = column[row];
            }
            add_row::<S, VECTORS, VALUES, EQUAL>(&mut totals, &own_keys, keys[row], parts);
        }
    }
    totals
}

#[inline(always)]
fn add_row<S: Simd, const VECTORS: usize, const VALUES: usize, const EQUAL: bool>(
    totals: &mut [[i32x16<S>; VECTORS]; VALUES],
    own_keys: &[i32x16<S>; VECTORS],
    key: i32,
    parts: [i32; VALUES],
) {
    for (vector, own) in own_keys.iter().enumerate() {
        let included = if EQUAL { own.simd_eq(key) } else { own.simd_ge(key) };
        for (totals, part) in totals.iter_mut().zip(parts) {
            totals[vector] = included.select(totals[vector] + part, totals[vector]);
        }
    }
}
