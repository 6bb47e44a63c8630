//! The exact search in a small node.
//!
//! Every row is taken as a cut, and the totals to its left come from comparing it with every other
//! row. That is quadratic, but it needs no sort and no branch, and fills the vector lanes.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16};
use fearless_simd_macros::simd;

use super::keys::{BLANK_FIRST, Choice, mean_keys, move_blanks_last};
use super::lanes::{Buffer, LANES, live, load, nth_bit, store};
use super::query::Query;
use super::score::{Criterion, Cuts, sortable};

/// The most distinct rows that this search takes.
pub const MAX_ROWS: usize = 4 * LANES;

#[derive(Default)]
pub struct Pairwise {
    /// A slot of keys for each candidate, and one more for each that has blanks.
    keys: Buffer<i32>,
    scores: Buffer<i32>,
    predictor_of: Vec<u32>,
    winner_start: usize,
}

impl Pairwise {
    /// The keys of the last choice.
    #[inline(always)]
    pub fn winner_keys(&self) -> &[i32] {
        &self.keys[self.winner_start..]
    }

    /// `rows` is padded, and `len` of them belong to the node.
    #[inline(always)]
    pub fn search<S: Simd>(&mut self, simd: S, node: Query<'_>) -> Option<Choice> {
        match node.len.div_ceil(LANES) {
            1 => search::<S, 1>(simd, self, node),
            2 => search::<S, 2>(simd, self, node),
            3 => search::<S, 3>(simd, self, node),
            _ => search::<S, 4>(simd, self, node),
        }
    }
}

#[simd]
fn search<S: Simd, const VECTORS: usize>(
    simd: S,
    scratch: &mut Pairwise,
    node: Query<'_>,
) -> Option<Choice> {
    let width = VECTORS * LANES;
    scratch.keys.reserve(2 * node.candidates.len() * width);
    scratch.scores.reserve(2 * node.candidates.len() * width);
    let (keys, scores) = (&mut *scratch.keys, &mut *scratch.scores);
    let mut predictor_of = node.candidates;

    // All the loads come first, so that their cache misses overlap.
    node.gather(node.candidates, keys, width);
    if !node.data.is_plain() {
        order_levels_and_blanks::<S, VECTORS>(simd, keys, &mut scratch.predictor_of, node);
        predictor_of = &scratch.predictor_of;
    }

    let (mut best, mut winner) = (-1, 0);
    let slots = keys.chunks_exact(width).zip(scores.chunks_exact_mut(width));
    for (slot, (keys, scores)) in slots.take(predictor_of.len()).enumerate() {
        let mut highest = i32x16::splat(simd, -1);
        for (vector, score) in score_cuts::<S, VECTORS>(simd, keys, node).into_iter().enumerate() {
            store(sortable(score), scores, vector * LANES);
            highest = highest.max(sortable(score));
        }
        let highest = highest.reduce_max();
        winner = std::hint::select_unpredictable(highest > best, slot, winner);
        best = best.max(highest);
    }
    if best < 0 {
        return None;
    }

    scratch.winner_start = winner * width;
    let mut ties = 0;
    for at in (0..width).step_by(LANES) {
        let scores: i32x16<S> = load(simd, scores, winner * width + at);
        ties |= (scores.simd_eq(best) & live(simd, at, node.len)).to_bitmask() << at;
    }
    let keys = &keys[winner * width..];
    let mut row = ties.trailing_zeros() as usize;
    if keys[row] != keys[ties.ilog2() as usize] {
        row = nth_bit(ties, node.break_tie(ties.count_ones() as usize));
    }
    Some(Choice { predictor: predictor_of[winner], cut: keys[row] })
}

#[inline(always)]
fn order_levels_and_blanks<S: Simd, const VECTORS: usize>(
    simd: S,
    keys: &mut [i32],
    predictor_of: &mut Vec<u32>,
    node: Query<'_>,
) {
    let width = VECTORS * LANES;
    let mut next = node.candidates.len();
    predictor_of.clear();
    predictor_of.extend_from_slice(node.candidates);
    for (slot, &index) in node.candidates.iter().enumerate() {
        let predictor = &node.data.predictors()[index as usize];
        let own = slot * width..(slot + 1) * width;
        if predictor.is_categorical() {
            let keys = &mut keys[own];
            let values = [&node.tally.masses[..], &node.tally.sums[..]];
            let [masses, sums] = totals::<S, VECTORS, 2, true>(simd, keys, values, node.rows.len());
            for vector in 0..VECTORS {
                store(mean_keys(sums[vector], masses[vector]), keys, vector * LANES);
            }
        } else if predictor.missing > 0 && keys[own.start..][..node.len].contains(&BLANK_FIRST) {
            keys.copy_within(own, next * width);
            move_blanks_last(simd, &mut keys[next * width..][..width]);
            predictor_of.push(index);
            next += 1;
        }
    }
}

/// A key in the padding is harmless as a cut: it parts the rows as some real key does, or not at all.
#[inline(always)]
fn score_cuts<S: Simd, const VECTORS: usize>(
    simd: S,
    keys: &[i32],
    node: Query<'_>,
) -> [f32x16<S>; VECTORS] {
    let (tally, len) = (node.tally, node.rows.len());
    let sums = [&tally.masses[..], &tally.sums[..]];
    let [masses, sums] = totals::<S, VECTORS, 2, false>(simd, keys, sums, len);
    let [counts] = match tally.totals.weighted {
        true => totals::<S, VECTORS, 1, false>(simd, keys, [&tally.counts], len),
        false => [masses],
    };
    let mut scores = [f32x16::splat(simd, 0.0); VECTORS];
    let mut cuts = [Cuts::new(&tally.totals, counts[0], masses[0]); VECTORS];
    for vector in 1..VECTORS {
        cuts[vector] = Cuts::new(&tally.totals, counts[vector], masses[vector]);
    }
    if tally.totals.criterion != Criterion::Gini {
        for vector in 0..VECTORS {
            scores[vector] = cuts[vector].score(&tally.totals, sums[vector]);
        }
        return scores;
    }

    let (own_keys, mut start) = (load_all::<S, VECTORS>(simd, keys), 0);
    for run in tally.runs() {
        let mut left = [[i32x16::splat(simd, 0); VECTORS]];
        for (&key, &mass) in keys[start..run.end].iter().zip(&tally.masses[start..run.end]) {
            add_row::<S, VECTORS, 1, false>(&mut left, &own_keys, key, [mass]);
        }
        for vector in 0..VECTORS {
            scores[vector] += cuts[vector].contrast(left[0][vector], run.mass);
        }
        start = run.end;
    }
    for vector in 0..VECTORS {
        scores[vector] = cuts[vector].score_contrast(&tally.totals, scores[vector]);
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
