//! Orders a factor's levels by their mean response, in a node too large to compare its rows in pairs.

use fearless_simd::i32x16;
use fearless_simd::prelude::*;

use super::cut_totals::CutTotals;
use super::keys::mean_keys;
use super::node_response::NodeResponse;
use crate::lanes::{Buffer, LANES, load, masked, padded, store};

/// Up to this many levels, with the blank, each has a bucket and is compared with every other.
pub const FEW_LEVELS: usize = 8 * LANES;

#[derive(Default)]
pub struct LevelOrder {
    /// Each level's place in the last order. Levels with equal means share one.
    pub place_of: Buffer<i32>,
    /// The levels that the last order held.
    pub count: usize,
    means: Buffer<i32>,
    /// Mass and sum by level; all zero between calls.
    totals: Vec<[i32; 2]>,
    present: Vec<i32>,
    /// A level's mean key above its number.
    sorted: Vec<i64>,
}

impl LevelOrder {
    /// Orders the `levels` buckets of `cut_totals`. A place is the number of levels with a smaller mean.
    #[inline(always)]
    pub fn order_buckets<S: Simd>(
        &mut self,
        simd: S,
        cut_totals: &mut CutTotals,
        levels: usize,
        response: &NodeResponse,
    ) {
        self.means.reserve(FEW_LEVELS);
        self.place_of.reserve(FEW_LEVELS);
        self.count = 0;
        let means = &mut self.means[..padded(levels)];
        for at in (0..levels).step_by(LANES) {
            let [masses, sums] = cut_totals.buckets(simd, response, at);
            self.count += masses.simd_gt(0).to_bitmask().count_ones() as usize;
            store(masked(masses.simd_gt(0), mean_keys(sums, masses), i32::MAX), means, at);
        }
        for at in (0..levels).step_by(LANES) {
            let (own, mut places): (i32x16<S>, _) = (load(simd, means, at), i32x16::splat(simd, 0));
            for &mean in &means[..levels] {
                places = own.simd_gt(mean).select(places + 1, places);
            }
            store(places, &mut self.place_of, at);
        }
        cut_totals.reorder(simd, response, &self.place_of);
    }

    /// Turns each row's level, from 0 to `levels`, into its place, from 1. Returns the last place.
    #[inline(always)]
    pub fn order_rows<S: Simd>(
        &mut self,
        simd: S,
        keys: &mut [i32],
        levels: usize,
        response: &NodeResponse,
    ) -> i32 {
        if self.totals.len() <= levels {
            self.totals.resize(levels + 1, [0; 2]);
            self.present.resize(levels + 2, 0);
        }
        self.place_of.reserve(levels + 1);
        let mut found = 0;
        let rows = keys.iter().zip(response.masses.iter().zip(response.sums.iter()));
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

        self.count = found;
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
        replace_levels(keys, 0, &self.place_of);
        place
    }
}

/// `place_of` starts at level `low`.
#[inline(always)]
pub fn replace_levels(keys: &mut [i32], low: i32, place_of: &[i32]) {
    keys.iter_mut().for_each(|key| *key = place_of[(*key - low) as usize]);
}
