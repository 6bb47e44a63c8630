//! A predictor's keys in one node: integers whose order is the order of the cuts.
//!
//! A number's key is its rank. A blank is tried first and last. A level's key is its place when
//! the levels are sorted by their mean response in the node, with equal means sharing a place.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16};

use crate::dataset::Rank;
use crate::lanes::{LANES, live, load, masked, store};

pub const BLANK_FIRST: i32 = 0;
/// Above every rank, with room left for arithmetic.
pub const BLANK_LAST: i32 = 1 << 30;

/// The best cut so far. Rows whose key is at most `cut` go left.
#[derive(Clone, Copy)]
pub struct Choice {
    pub predictor: u32,
    pub cut: i32,
}

#[inline(always)]
pub fn gather<R: Rank>(ranks: &[R], rows: &[i32], keys: &mut [i32]) {
    let read = |row: i32| ranks[row.cast_unsigned() as usize].wide().cast_signed();
    // Both slices are padded, so the last group may run past the node's rows.
    for (keys, rows) in keys.as_chunks_mut::<4>().0.iter_mut().zip(rows.as_chunks::<4>().0) {
        *keys = [read(rows[0]), read(rows[1]), read(rows[2]), read(rows[3])];
    }
}

#[inline(always)]
pub fn move_blanks_last<S: Simd>(simd: S, keys: &mut [i32]) {
    for at in (0..keys.len()).step_by(LANES) {
        let ranks: i32x16<S> = load(simd, keys, at);
        store(masked(ranks.simd_ne(BLANK_FIRST), ranks, BLANK_LAST), keys, at);
    }
}

/// Integers that sort as `sums / masses` does.
#[inline(always)]
pub fn mean_keys<S: Simd>(sums: i32x16<S>, masses: i32x16<S>) -> i32x16<S> {
    let bits: i32x16<S> = (sums.to_float::<f32x16<S>>() / masses.to_float::<f32x16<S>>()).bitcast();
    bits ^ ((bits >> 31) & i32::MAX)
}

/// Whether any of the first `len` keys is `key`.
#[inline(always)]
pub fn holds<S: Simd>(simd: S, keys: &[i32], len: usize, key: i32) -> bool {
    let mut found = 0;
    for at in (0..len).step_by(LANES) {
        found |=
            (load::<S, i32x16<S>>(simd, keys, at).simd_eq(key) & live(simd, at, len)).to_bitmask();
    }
    found != 0
}
