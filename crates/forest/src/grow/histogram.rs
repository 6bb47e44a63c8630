//! Running totals of two values over the buckets of a large node, by the quickest of three ways.
//!
//! Adding each row to its bucket is slow when most rows share one, since each addition waits for the
//! last. Few buckets are therefore summed in vectors, and a crowded bucket is found by subtraction.

use fearless_simd::i32x16;
use fearless_simd::prelude::*;

use super::cut_totals::STRIDE;
use crate::lanes::{Buffer, LANES, lane_numbers, load, padded, running_sum, store};

/// Copies of the buckets, so that neighbouring rows in one bucket do not wait for each other.
const COPIES: usize = 4;

/// All are padded to whole vectors, with values of zero.
#[derive(Clone, Copy)]
pub struct Rows<'a> {
    pub bucket_of: &'a [i32],
    pub values: [&'a [i32]; 2],
    pub totals: [i32; 2],
}

#[derive(Default)]
pub struct Histogram {
    /// The second value above the first, so that one addition serves both. All zero between calls.
    buckets: Buffer<i64>,
    /// The node's rows in that form, once a candidate has needed them.
    pairs: Buffer<i64>,
    paired: bool,
    /// The buckets and values of the rows outside the usual bucket.
    unusual: (Buffer<i32>, Buffer<i64>),
}

impl Histogram {
    #[inline(always)]
    pub fn begin_node(&mut self, len: usize) {
        self.buckets.reserve(COPIES * STRIDE);
        self.pairs.reserve(len);
        self.paired = false;
    }

    /// Writes each value's total up to each of `count` buckets. The lines are filled to whole vectors.
    #[inline(always)]
    pub fn accumulate<S: Simd>(
        &mut self,
        simd: S,
        rows: Rows<'_>,
        (count, usual): (usize, Option<i32>),
        lines: [&mut [i32]; 2],
    ) {
        match (count, usual) {
            (..=2, _) => sum_in_vectors::<S, 1>(simd, rows, lines),
            (..=4, _) => sum_in_vectors::<S, 3>(simd, rows, lines),
            (..=8, _) => sum_in_vectors::<S, 7>(simd, rows, lines),
            (_, Some(usual)) => {
                let len = self.list_unusual(simd, rows, usual);
                add_rows::<1>(&self.unusual.0[..len], &self.unusual.1, &mut self.buckets);
                self.drain::<S, 1>(simd, count, lines);
            }
            _ => {
                if !std::mem::replace(&mut self.paired, true) {
                    let halves = bytemuck::cast_slice_mut(&mut self.pairs);
                    for at in (0..rows.bucket_of.len()).step_by(LANES) {
                        store_pairs(
                            [load(simd, rows.values[0], at), load(simd, rows.values[1], at)],
                            halves,
                            at,
                        );
                    }
                }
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

    /// Lists the rows outside the `usual` bucket, which gets the rest of the totals. Returns how many,
    /// padded to a multiple of four.
    #[inline(always)]
    fn list_unusual<S: Simd>(&mut self, simd: S, rows: Rows<'_>, usual: i32) -> usize {
        let len = rows.bucket_of.len();
        self.unusual.0.reserve(len + LANES);
        self.unusual.1.reserve(len + LANES);
        let (bucket_of, halves) =
            (&mut *self.unusual.0, bytemuck::cast_slice_mut(&mut self.unusual.1));
        let zero = i32x16::splat(simd, 0);
        let (mut listed, mut totals) = (0, [zero; 2]);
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
        listed.next_multiple_of(4)
    }

    /// Empties the buckets into the running totals.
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
            let (first, second) = low.deinterleave(high);
            for (place, totals) in [running_sum(first), running_sum(second)].into_iter().enumerate()
            {
                store(totals + before[place], lines[place], at);
                before[place] += totals[LANES - 1];
            }
        }
    }
}

#[inline(always)]
fn store_pairs<S: Simd>([first, second]: [i32x16<S>; 2], halves: &mut [i32], at: usize) {
    let (low, high) = first.interleave(second);
    store(low, halves, 2 * at);
    store(high, halves, 2 * at + LANES);
}

/// The first values are never negative, so they carry nothing into the second.
#[inline(always)]
fn add_rows<const USED: usize>(bucket_of: &[i32], pairs: &[i64], buckets: &mut [i64]) {
    let buckets = &mut buckets[..COPIES * STRIDE];
    for (bucket_of, pairs) in bucket_of.as_chunks::<4>().0.iter().zip(pairs.as_chunks::<4>().0) {
        for place in 0..4 {
            let total = &mut buckets[place % USED * STRIDE + bucket_of[place] as u8 as usize];
            *total = total.wrapping_add(pairs[place]);
        }
    }
}

/// For at most `CUTS + 1` buckets.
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
