//! Equal buckets across the range that a candidate's keys have in a large node.

use fearless_simd::i32x16;
use fearless_simd::prelude::*;

use super::keys::BLANK_LAST;
use crate::lanes::{LANES, live, load, masked, store};

/// The least and the greatest of some keys.
#[derive(Clone, Copy)]
pub struct KeyRange {
    pub low: i32,
    pub high: i32,
}

impl KeyRange {
    /// Finds the range of the first `len` keys. The key `ignored` does not count as the least.
    #[inline(always)]
    pub fn of<S: Simd>(simd: S, keys: &[i32], len: usize, ignored: Option<i32>) -> Self {
        // The last vector comes first, since it alone has padding to be hidden.
        let last = (len - 1) / LANES * LANES;
        let mut greatest = masked(live(simd, last, len), load(simd, keys, last), keys[0]);
        let mut least = raise_ignored(greatest, ignored);
        for at in (0..last).step_by(LANES) {
            let keys: i32x16<S> = load(simd, keys, at);
            least = least.min(raise_ignored(keys, ignored));
            greatest = greatest.max(keys);
        }
        Self { low: least.reduce_min(), high: greatest.reduce_max() }
    }
}

/// Lifts the key `ignored` above all others.
#[inline(always)]
fn raise_ignored<S: Simd>(keys: i32x16<S>, ignored: Option<i32>) -> i32x16<S> {
    match ignored {
        Some(key) => masked(keys.simd_ne(key), keys, BLANK_LAST),
        None => keys,
    }
}

/// Bucket `b` starts at key `low + (b << shift)`. Blanks, if there are any, have bucket 0 to
/// themselves.
#[derive(Clone, Copy)]
pub struct Buckets {
    pub low: i32,
    shift: u32,
    pub count: usize,
}

impl Buckets {
    /// Covers `range` with the narrowest buckets of which there are at most `most`, a power of two.
    #[inline(always)]
    pub fn over(range: KeyRange, has_blanks: bool, most: usize) -> Self {
        let width = (range.high - range.low) as usize;
        let for_blanks = usize::from(has_blanks);
        let mut shift = (usize::BITS - width.leading_zeros()).saturating_sub(most.ilog2());
        shift += u32::from((width >> shift) + for_blanks >= most);
        let low = range.low - ((for_blanks as i32) << shift);
        Self { low, shift, count: (width >> shift) + 1 + for_blanks }
    }

    /// Whether a bucket can hold several keys, and so hide cuts inside it.
    #[inline(always)]
    pub fn are_wide(self) -> bool {
        self.shift > 0
    }

    /// The largest key in `bucket`.
    #[inline(always)]
    pub fn last_key(self, bucket: usize) -> i32 {
        self.low + ((bucket as i32 + 1) << self.shift) - 1
    }

    /// The bucket that holds `key`, or the nearest one.
    #[inline(always)]
    pub fn of_key(self, key: i32) -> i32 {
        ((key - self.low) >> self.shift).clamp(0, self.count as i32 - 1)
    }

    /// Writes the bucket of each of `keys`, which fill whole vectors, into `bucket_of`.
    #[inline(always)]
    pub fn of_keys<S: Simd>(self, simd: S, keys: &[i32], bucket_of: &mut [i32]) {
        let last = self.count as i32 - 1;
        for at in (0..keys.len()).step_by(LANES) {
            let offsets = load::<S, i32x16<S>>(simd, keys, at) - self.low;
            store((offsets >> self.shift).max(0).min(last), bucket_of, at);
        }
    }
}
