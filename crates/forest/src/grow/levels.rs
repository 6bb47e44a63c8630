//! Ordering a factor's levels by their mean response, in a large node.

use fearless_simd::i32x16;
use fearless_simd::prelude::*;

use super::cut_totals::{BucketTotals, CutTotals};
use super::keys::mean_keys;
use super::node_response::NodeResponse;
use crate::lanes::{Buffer, LANES, load, masked, padded, store};

/// Up to this many levels, counting the blank as one, each level has a bucket of its own and is
/// compared with every other. More levels than this are sorted.
pub const FEW_LEVELS: usize = 8 * LANES;

/// One level's part in a node.
#[derive(Clone, Copy, Default)]
struct LevelTotals {
    mass: i32,
    sum: i32,
}

/// One thread's memory for ordering levels.
#[derive(Default)]
pub struct LevelOrder {
    /// Each level's place in the last order. Levels with equal means share one.
    pub place_of: Buffer<i32>,
    /// How many levels the last order held.
    pub count: usize,
    /// Each bucket's mean, as a key.
    means: Buffer<i32>,
    /// The totals by level. They are all zero between calls.
    totals: Vec<LevelTotals>,
    /// The levels that the node has, of which the first `count` are valid.
    present: Vec<i32>,
    /// Each present level in the low half and its mean's key in the high half, so that sorting
    /// plain integers orders the levels.
    sorted: Vec<i64>,
}

impl LevelOrder {
    /// Orders the buckets of `cut_totals`, one for each of `levels` levels. A level's place is the
    /// number of levels with a smaller mean.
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
            let BucketTotals { masses, sums } = cut_totals.buckets(simd, response, at);
            self.count += masses.simd_gt(0).to_bitmask().count_ones() as usize;
            store(masked(masses.simd_gt(0), mean_keys(sums, masses), i32::MAX), means, at);
        }
        for at in (0..levels).step_by(LANES) {
            let own: i32x16<S> = load(simd, means, at);
            let mut places = i32x16::splat(simd, 0);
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
        self.add_up_levels(keys, levels, response);
        self.sort_levels(simd);
        self.place_of.reserve(levels + 1);
        let mut place = 0;
        let mut previous_mean = i64::MAX;
        for &entry in &self.sorted {
            let mean = entry >> u32::BITS;
            place += i32::from(mean != previous_mean);
            previous_mean = mean;
            self.place_of[entry as u32 as usize] = place;
        }
        replace_levels(keys, 0, &self.place_of);
        place
    }

    /// Adds each row to the totals of its level, and lists the levels that are present.
    #[inline(always)]
    fn add_up_levels(&mut self, level_of: &[i32], levels: usize, response: &NodeResponse) {
        if self.totals.len() <= levels {
            self.totals.resize(levels + 1, LevelTotals::default());
            self.present.resize(levels + 2, 0);
        }
        let mut found = 0;
        let rows = level_of.iter().zip(response.masses.iter().zip(response.sums.iter()));
        // The present levels are listed in a pass over the levels or over the rows, whichever are
        // fewer.
        if levels < level_of.len() {
            for (&level, (&mass, &sum)) in rows {
                let total = &mut self.totals[level as usize];
                *total = LevelTotals { mass: total.mass + mass, sum: total.sum + sum };
            }
            for (level, total) in self.totals[..=levels].iter().enumerate() {
                self.present[found] = level as i32;
                found += usize::from(total.mass > 0);
            }
        } else {
            for (&level, (&mass, &sum)) in rows {
                let total = &mut self.totals[level as usize];
                self.present[found] = level;
                found += usize::from(total.mass == 0);
                *total = LevelTotals { mass: total.mass + mass, sum: total.sum + sum };
            }
        }
        self.count = found;
    }

    /// Sorts the present levels by their means, and sets their totals back to zero.
    #[inline(always)]
    fn sort_levels<S: Simd>(&mut self, simd: S) {
        self.sorted.clear();
        for levels in self.present[..self.count].chunks(LANES) {
            let mut masses = [1; LANES];
            let mut sums = [0; LANES];
            for (lane, &level) in levels.iter().enumerate() {
                let total = std::mem::take(&mut self.totals[level as usize]);
                masses[lane] = total.mass;
                sums[lane] = total.sum;
            }
            let means = mean_keys(load(simd, &sums, 0), load(simd, &masses, 0)).to_array();
            let entry =
                |(&level, mean): (&i32, i32)| i64::from(mean) << u32::BITS | i64::from(level);
            self.sorted.extend(levels.iter().zip(means).map(entry));
        }
        self.sorted.sort_unstable();
    }
}

/// Replaces each level in `keys` by its place. The first entry of `place_of` is for level `low`.
#[inline(always)]
pub fn replace_levels(keys: &mut [i32], low: i32, place_of: &[i32]) {
    keys.iter_mut().for_each(|key| *key = place_of[(*key - low) as usize]);
}
