//! A predictor's keys in one node: integers whose order is the order of the cuts.
//!
//! A number's key is its rank. A blank is tried first and last. A level's key is its place when
//! the levels are sorted by their mean response in the node, with equal means sharing a place.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16};

use super::lanes::{LANES, load, masked, store};
use super::tally::Tally;
use crate::dataset::Rank;

pub const BLANK_FIRST: i32 = 0;
/// Above every rank, with room left for arithmetic.
pub const BLANK_LAST: i32 = 1 << 30;

/// The best cut so far. Rows whose key is at most `cut` go left.
#[derive(Clone, Copy)]
pub struct Choice {
    pub predictor: u32,
    pub cut: i32,
}

/// Reads `rows` of a column whose ranks lie `stride` apart.
#[inline(always)]
pub fn gather<R: Rank>(ranks: &[R], stride: usize, rows: &[i32], keys: &mut [i32]) {
    let read = |row: i32| ranks[row.cast_unsigned() as usize * stride].wide().cast_signed();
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

/// Orders the levels of a node too large to compare its rows in pairs.
#[derive(Default)]
pub struct LevelOrder {
    /// Mass and sum by level; all zero between calls.
    totals: Vec<[i32; 2]>,
    place_of: Vec<i32>,
    present: Vec<i32>,
    /// A level's mean key above its number.
    sorted: Vec<i64>,
}

impl LevelOrder {
    /// Turns each row's level, from 0 to `levels`, into its place, from 1. Returns the last place.
    #[inline(always)]
    pub fn apply<S: Simd>(
        &mut self,
        simd: S,
        keys: &mut [i32],
        levels: usize,
        tally: &Tally,
    ) -> i32 {
        if self.totals.len() <= levels {
            self.totals.resize(levels + 1, [0; 2]);
            self.place_of.resize(levels + 1, 0);
            self.present.resize(levels + 2, 0);
        }
        let mut found = 0;
        let rows = keys.iter().zip(tally.masses.iter().zip(tally.sums.iter()));
        if levels < keys.len() {
            for (&level, (&mass, &sum)) in rows {
                let total = &mut self.totals[level as usize];
                *total = [total[0] + mass, total[1] + sum];
            }
            for (level, total) in self.totals[..=levels].iter().enumerate() {
                self.present[found] = level as i32;
                found += usize::from(total[0] > 0);
            }
        } else {
            for (&level, (&mass, &sum)) in rows {
                let total = &mut self.totals[level as usize];
                self.present[found] = level;
                found += usize::from(total[0] == 0);
                *total = [total[0] + mass, total[1] + sum];
            }
        }

        self.sorted.clear();
        for levels in self.present[..found].chunks(LANES) {
            let (mut masses, mut sums) = ([1; LANES], [0; LANES]);
            for (lane, &level) in levels.iter().enumerate() {
                [masses[lane], sums[lane]] = std::mem::take(&mut self.totals[level as usize]);
            }
            let means = mean_keys(load(simd, &sums, 0), load(simd, &masses, 0)).to_array();
            let entry = |(&level, mean): (&i32, i32)| i64::from(mean) << 32 | i64::from(level);
            self.sorted.extend(levels.iter().zip(means).map(entry));
        }
        self.sorted.sort_unstable();
        let (mut place, mut previous) = (0, i64::MAX);
        for &entry in &self.sorted {
            place += i32::from(entry >> 32 != previous);
            previous = entry >> 32;
            self.place_of[entry as u32 as usize] = place;
        }
        keys.iter_mut().for_each(|key| *key = self.place_of[*key as usize]);
        place
    }
}
