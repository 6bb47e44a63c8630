//! The totals to the left of every cut of a small node, from comparing its rows in pairs.
//!
//! The node fills `VECTORS` vectors, with a row in each lane. Each row in turn is compared with all
//! the lanes at once, and is added to those that include it.

use fearless_simd::i32x16;
use fearless_simd::prelude::*;

use super::query::Query;
use super::sample::COUNT_BITS;
use crate::lanes::{LANES, UNROLL, load};

/// These bits of a packed row hold its count. The bits above them hold its sum.
pub const COUNT_MASK: i32 = (1 << COUNT_BITS) - 1;

/// As `EQUAL`, this makes a row's totals cover the rows whose key is at most its own.
pub const UP_TO_OWN_KEY: bool = false;
/// As `EQUAL`, this makes a row's totals cover the rows that share its key.
pub const AT_OWN_KEY: bool = true;

/// The totals that belong to each row of a node.
pub struct RowTotals<S: Simd, const VECTORS: usize> {
    pub counts: [i32x16<S>; VECTORS],
    pub masses: [i32x16<S>; VECTORS],
    pub sums: [i32x16<S>; VECTORS],
}

/// Finds each row's totals, from the rows' `keys` and their `packed` sums and counts.
#[inline(always)]
pub fn row_totals<S: Simd, const VECTORS: usize, const EQUAL: bool>(
    simd: S,
    keys: &[i32],
    packed: &[i32],
    node: Query<'_>,
) -> RowTotals<S, VECTORS> {
    let weighted = node.response.totals.weighted;
    let len = node.rows.len();
    let [mut sums, masses] = if weighted {
        add_columns::<S, VECTORS, 2, EQUAL>(simd, keys, [packed, &node.response.masses], len)
    } else {
        [add_columns::<S, VECTORS, 1, EQUAL>(simd, keys, [packed], len)[0]; 2]
    };
    let mut counts = sums;
    for vector in 0..VECTORS {
        counts[vector] &= COUNT_MASK;
        sums[vector] >>= COUNT_BITS;
    }
    RowTotals { counts, masses: if weighted { masses } else { counts }, sums }
}

/// Loads a value for each row of the node.
#[inline(always)]
pub fn load_all<S: Simd, const VECTORS: usize>(simd: S, values: &[i32]) -> [i32x16<S>; VECTORS] {
    let mut vectors = [i32x16::splat(simd, 0); VECTORS];
    for (index, vector) in vectors.iter_mut().enumerate() {
        *vector = load(simd, values, index * LANES);
    }
    vectors
}

/// Finds each row's total of each of `columns`. `len` is a multiple of [`UNROLL`].
#[inline(always)]
fn add_columns<S: Simd, const VECTORS: usize, const COLUMNS: usize, const EQUAL: bool>(
    simd: S,
    keys: &[i32],
    mut columns: [&[i32]; COLUMNS],
    len: usize,
) -> [[i32x16<S>; VECTORS]; COLUMNS] {
    let own_keys = load_all::<S, VECTORS>(simd, keys);
    let mut totals = [[i32x16::splat(simd, 0); VECTORS]; COLUMNS];
    // Lengths that the compiler knows spare the loop its bounds checks.
    for column in &mut columns {
        *column = &column[..VECTORS * LANES];
    }
    for group in 0..(len / UNROLL).min(VECTORS * LANES / UNROLL) {
        for row in UNROLL * group..UNROLL * group + UNROLL {
            let mut parts = [0; COLUMNS];
            for (part, column) in parts.iter_mut().zip(columns) {
                *part = column[row];
            }
            add_row::<S, VECTORS, COLUMNS, EQUAL>(&mut totals, &own_keys, keys[row], parts);
        }
    }
    totals
}

/// Adds the `parts` of a row with this `key` to the totals of all the rows that include it.
#[inline(always)]
pub fn add_row<S: Simd, const VECTORS: usize, const COLUMNS: usize, const EQUAL: bool>(
    totals: &mut [[i32x16<S>; VECTORS]; COLUMNS],
    own_keys: &[i32x16<S>; VECTORS],
    key: i32,
    parts: [i32; COLUMNS],
) {
    for (vector, own) in own_keys.iter().enumerate() {
        let included = if EQUAL { own.simd_eq(key) } else { own.simd_ge(key) };
        for (totals, part) in totals.iter_mut().zip(parts) {
            totals[vector] = included.select(totals[vector] + part, totals[vector]);
        }
    }
}
