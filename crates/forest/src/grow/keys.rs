//! A predictor's keys in one node: the integers by which its rows are ordered for the search.
//!
//! A number's key is its rank, and its blanks are tried both first and last. A level's key is its
//! place when the levels are sorted by their mean response in the node. Levels with equal means
//! share a place.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16};

use crate::dataset::Rank;
use crate::lanes::{LANES, UNROLL, live, load, masked, store};

/// This is less than any key of a large node, so a window that starts above it leaves nothing out.
pub const BELOW_ALL_KEYS: i32 = -1;
/// A blank has this key when it comes before every value. It is also a blank's rank.
pub const BLANK_FIRST: i32 = 0;
/// A blank has this key when it comes after every value. It leaves room above it for arithmetic.
pub const BLANK_LAST: i32 = 1 << 30;

/// The cut that a search chose. Rows whose key is at most `cut` go left.
#[derive(Clone, Copy)]
pub struct Choice {
    pub predictor: u32,
    pub cut: i32,
}

/// Copies the rank of each of `rows` into `keys`.
#[inline(always)]
pub fn gather<R: Rank>(ranks: &[R], rows: &[i32], keys: &mut [i32]) {
    let read = |row: i32| ranks[row.cast_unsigned() as usize].wide().cast_signed();
    // Both slices are padded, so the last group may run past the node's rows.
    for (keys, rows) in
        keys.as_chunks_mut::<UNROLL>().0.iter_mut().zip(rows.as_chunks::<UNROLL>().0)
    {
        *keys = [read(rows[0]), read(rows[1]), read(rows[2]), read(rows[3])];
    }
}

/// Gives every blank the key [`BLANK_LAST`]. The keys must fill whole vectors.
#[inline(always)]
pub fn move_blanks_last<S: Simd>(simd: S, keys: &mut [i32]) {
    for at in (0..keys.len()).step_by(LANES) {
        let ranks: i32x16<S> = load(simd, keys, at);
        store(masked(ranks.simd_ne(BLANK_FIRST), ranks, BLANK_LAST), keys, at);
    }
}

/// Returns integers that sort as `sums / masses` does.
#[inline(always)]
pub fn mean_keys<S: Simd>(sums: i32x16<S>, masses: i32x16<S>) -> i32x16<S> {
    let bits: i32x16<S> = (sums.to_float::<f32x16<S>>() / masses.to_float::<f32x16<S>>()).bitcast();
    // The bits of negative floats sort backwards, so all but their sign are flipped.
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
