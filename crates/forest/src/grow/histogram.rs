//! The running totals of the masses and the sums over the buckets of a large node.
//!
//! The plain way adds each row to its bucket. That is slow when most rows share a bucket, since
//! each addition waits for the last. So a few buckets are summed in vectors instead, and the totals
//! of a crowded bucket are found by subtraction.
//!
//! A pair is a row's sum in the high half of an `i64` and its mass in the low half, so that one
//! addition serves both.

use fearless_simd::i32x16;
use fearless_simd::prelude::*;

use super::cut_totals::STRIDE;
use crate::lanes::{Buffer, LANES, UNROLL, lane_numbers, load, padded, running_sum, store};

/// There are this many copies of the buckets, so that neighbouring rows in one bucket do not wait
/// for each other.
const COPIES: usize = 4;

/// A node's rows. The slices are padded to whole vectors, with values of zero.
#[derive(Clone, Copy)]
pub struct Rows<'a> {
    pub bucket_of: &'a [i32],
    /// Each row's mass, and each row's sum.
    pub values: [&'a [i32]; 2],
    /// The node's mass and sum.
    pub totals: [i32; 2],
}

/// One thread's memory for adding up buckets.
#[derive(Default)]
pub struct Histogram {
    /// A pair for each bucket of each copy. They are all zero between calls.
    buckets: Buffer<i64>,
    /// A pair for each row of the node. They are valid once `paired` is set.
    pairs: Buffer<i64>,
    paired: bool,
    /// The buckets and the pairs of the rows outside the usual bucket.
    unusual_buckets: Buffer<i32>,
    unusual_pairs: Buffer<i64>,
}

impl Histogram {
    #[inline(always)]
    pub fn begin_node(&mut self, len: usize) {
        self.buckets.reserve(COPIES * STRIDE);
        self.pairs.reserve(len);
        self.paired = false;
    }

    /// Writes the running totals of the masses and the sums over `count` buckets into the two
    /// `lines`, up to whole vectors. `usual` is the bucket that is likely to be crowded.
    #[inline(always)]
    pub fn accumulate<S: Simd>(
        &mut self,
        simd: S,
        rows: Rows<'_>,
        count: usize,
        usual: Option<i32>,
        lines: [&mut [i32]; 2],
    ) {
        match (count, usual) {
            (..=2, _) => sum_in_vectors::<S, 1>(simd, rows, lines),
            (..=4, _) => sum_in_vectors::<S, 3>(simd, rows, lines),
            (..=8, _) => sum_in_vectors::<S, 7>(simd, rows, lines),
            (_, Some(usual)) => {
                let len = self.list_unusual(simd, rows, usual);
                add_rows::<1>(&self.unusual_buckets[..len], &self.unusual_pairs, &mut self.buckets);
                self.drain::<S, 1>(simd, count, lines);
            }
            (_, None) => {
                self.pair_rows(simd, rows);
                // The copies are worth emptying only if there are enough rows to fill them.
                if rows.bucket_of.len() >= COPIES * padded(count) {
                    add_rows::<COPIES>(rows.bucket_of, &self.pairs, &mut self.buckets);
                    self.drain::<S, COPIES>(simd, count, lines);
                } else {
                    add_rows::<1>(rows.bucket_of, &self.pairs, &mut self.buckets);
                    self.drain::<S, 1>(simd, count, lines);
                }
            }
        }
    }

    /// Fills `self.pairs`, unless an earlier candidate of this node has done so.
    #[inline(always)]
    fn pair_rows<S: Simd>(&mut self, simd: S, rows: Rows<'_>) {
        if std::mem::replace(&mut self.paired, true) {
            return;
        }
        let [masses, sums] = rows.values;
        let halves = bytemuck::cast_slice_mut(&mut self.pairs);
        for at in (0..rows.bucket_of.len()).step_by(LANES) {
            store_pairs([load(simd, masses, at), load(simd, sums, at)], halves, at);
        }
    }

    /// Lists the rows outside the `usual` bucket, and gives that bucket what they leave of the
    /// totals. Returns the length of the list, which is padded to a multiple of [`UNROLL`].
    #[inline(always)]
    fn list_unusual<S: Simd>(&mut self, simd: S, rows: Rows<'_>, usual: i32) -> usize {
        let len = rows.bucket_of.len();
        self.unusual_buckets.reserve(len + LANES);
        self.unusual_pairs.reserve(len + LANES);
        let bucket_of = &mut *self.unusual_buckets;
        let halves = bytemuck::cast_slice_mut(&mut self.unusual_pairs);
        let zero = i32x16::splat(simd, 0);
        let mut listed = 0;
        let mut totals = [zero; 2];
        for at in (0..len).step_by(LANES) {
            let buckets: i32x16<S> = load(simd, rows.bucket_of, at);
            let unusual = buckets.simd_ne(usual);
            let mut values = [zero; 2];
            for place in 0..2 {
                let own: i32x16<S> = load(simd, rows.values[place], at);
                totals[place] = unusual.select(totals[place] + own, totals[place]);
                values[place] = own.compress(unusual);
            }
            store(buckets.compress(unusual), bucket_of, listed);
            store_pairs(values, halves, listed);
            listed += unusual.to_bitmask().count_ones() as usize;
        }
        store(zero, bucket_of, listed);
        store(zero, halves, 2 * listed);
        let halves: &mut [[i32; 2]] = bytemuck::cast_slice_mut(&mut self.buckets);
        halves[usual as usize] =
            [rows.totals[0] - totals[0].reduce_sum(), rows.totals[1] - totals[1].reduce_sum()];
        listed.next_multiple_of(UNROLL)
    }

    /// Empties the first `USED` copies of the buckets into the running totals.
    #[inline(always)]
    fn drain<S: Simd, const USED: usize>(&mut self, simd: S, count: usize, lines: [&mut [i32]; 2]) {
        let halves: &mut [i32] = bytemuck::cast_slice_mut(&mut self.buckets[..COPIES * STRIDE]);
        let zero = i32x16::splat(simd, 0);
        let mut before = [0; 2];
        for at in (0..count).step_by(LANES) {
            let (mut low, mut high) = (zero, zero);
            for copy in 0..USED {
                let start = 2 * (copy * STRIDE + at);
                low += load::<S, i32x16<S>>(simd, halves, start);
                high += load::<S, i32x16<S>>(simd, halves, start + LANES);
                store(zero, halves, start);
                store(zero, halves, start + LANES);
            }
            let (masses, sums) = low.deinterleave(high);
            for (place, totals) in [running_sum(masses), running_sum(sums)].into_iter().enumerate()
            {
                store(totals + before[place], lines[place], at);
                before[place] += totals[LANES - 1];
            }
        }
    }
}

/// Stores the pairs of the 16 rows from `at`, in a slice of pairs that is seen as their `halves`.
#[inline(always)]
fn store_pairs<S: Simd>([masses, sums]: [i32x16<S>; 2], halves: &mut [i32], at: usize) {
    let (low, high) = masses.interleave(sums);
    store(low, halves, 2 * at);
    store(high, halves, 2 * at + LANES);
}

/// Adds each row's pair to its bucket, in the first `USED` copies by turns. Masses are never
/// negative, so they carry nothing into the sums.
#[inline(always)]
fn add_rows<const USED: usize>(bucket_of: &[i32], pairs: &[i64], buckets: &mut [i64]) {
    let buckets = &mut buckets[..COPIES * STRIDE];
    for (bucket_of, pairs) in
        bucket_of.as_chunks::<UNROLL>().0.iter().zip(pairs.as_chunks::<UNROLL>().0)
    {
        for place in 0..UNROLL {
            let total = &mut buckets[place % USED * STRIDE + bucket_of[place] as u8 as usize];
            *total = total.wrapping_add(pairs[place]);
        }
    }
}

/// Finds the running totals of at most `CUTS + 1` buckets, by comparing every row with every cut.
#[inline(always)]
fn sum_in_vectors<S: Simd, const CUTS: usize>(simd: S, rows: Rows<'_>, lines: [&mut [i32]; 2]) {
    let mut totals = [[i32x16::splat(simd, 0); 2]; CUTS];
    for at in (0..rows.bucket_of.len()).step_by(LANES) {
        let buckets: i32x16<S> = load(simd, rows.bucket_of, at);
        let values: [i32x16<S>; 2] =
            [load(simd, rows.values[0], at), load(simd, rows.values[1], at)];
        for (cut, totals) in totals.iter_mut().enumerate() {
            let left = buckets.simd_le(cut as i32);
            for (total, value) in totals.iter_mut().zip(values) {
                *total = left.select(*total + value, *total);
            }
        }
    }
    for (place, line) in lines.into_iter().enumerate() {
        let mut cuts = i32x16::splat(simd, rows.totals[place]);
        for (cut, totals) in totals.iter().enumerate() {
            let total = i32x16::splat(simd, totals[place].reduce_sum());
            cuts = lane_numbers(simd).simd_eq(cut as i32).select(total, cuts);
        }
        store(cuts, line, 0);
    }
}
