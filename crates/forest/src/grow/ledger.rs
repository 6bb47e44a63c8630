//! Running totals at up to 256 cuts of a large node, and their scores.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16};

use super::lanes::{Buffer, LANES, load, padded, running_sum, store};
use super::score::{Criterion, Cuts, sortable};
use super::tally::Tally;

pub const MAX_CUTS: usize = 256;
/// Not a power of two, so that lines do not compete for one cache set.
const STRIDE: usize = MAX_CUTS + LANES;
/// Copies of the histogram, so that neighbouring rows in one bucket do not wait for each other.
const COPIES: usize = 4;

const COUNT: usize = 0;
const MASS: usize = 1;
const FIRST_SUM: usize = 2;

/// A line each for the counts, the masses, and the response or each class.
#[derive(Default)]
pub struct Ledger {
    lines: Buffer<i32>,
    scores: Buffer<i32>,
    /// A sum above a mass, so that one addition serves both. All zero between calls.
    histogram: Buffer<i64>,
    packed_rows: Buffer<i64>,
    line_count: usize,
    cuts: usize,
}

impl Ledger {
    #[inline(always)]
    pub fn begin_node<S: Simd>(&mut self, simd: S, tally: &Tally, len: usize) {
        let gini = tally.totals.criterion == Criterion::Gini;
        self.line_count = FIRST_SUM + if gini { tally.runs().len() } else { 1 };
        self.lines.reserve(self.line_count * STRIDE);
        self.scores.reserve(MAX_CUTS);
        self.histogram.reserve(COPIES * STRIDE);
        if !gini {
            self.packed_rows.reserve(len);
            let halves: &mut [i32] = bytemuck::cast_slice_mut(&mut self.packed_rows);
            for at in (0..len).step_by(LANES) {
                let masses: i32x16<S> = load(simd, &tally.masses, at);
                let (low, high) = masses.interleave(load::<S, i32x16<S>>(simd, &tally.sums, at));
                store(low, halves, 2 * at);
                store(high, halves, 2 * at + LANES);
            }
        }
    }

    /// Takes a cut after each of `buckets` buckets, given each row's bucket.
    #[inline(always)]
    pub fn fill<S: Simd>(&mut self, simd: S, tally: &Tally, bucket_of: &[i32], buckets: usize) {
        self.cuts = buckets;
        if tally.totals.criterion == Criterion::Gini {
            self.fill_classes(simd, tally, bucket_of);
        } else if bucket_of.len() >= COPIES * padded(buckets) {
            self.fill_response::<S, COPIES>(simd, bucket_of);
        } else {
            self.fill_response::<S, 1>(simd, bucket_of);
        }
        if tally.totals.weighted {
            let counts = &mut self.lines[COUNT * STRIDE..][..MAX_CUTS];
            counts.fill(0);
            for (&bucket, &count) in bucket_of.iter().zip(tally.counts.iter()) {
                counts[bucket as u8 as usize] += count;
            }
            accumulate(simd, &mut counts[..padded(buckets)]);
        }
    }

    #[inline(always)]
    fn fill_response<S: Simd, const USED: usize>(&mut self, simd: S, bucket_of: &[i32]) {
        let histogram = &mut self.histogram[..COPIES * STRIDE];
        let groups = bucket_of.as_chunks::<4>().0.iter().zip(self.packed_rows.as_chunks::<4>().0);
        for (buckets, rows) in groups {
            for place in 0..4 {
                let total = &mut histogram[place % USED * STRIDE + buckets[place] as u8 as usize];
                *total = total.wrapping_add(rows[place]);
            }
        }
        let halves: &mut [i32] = bytemuck::cast_slice_mut(histogram);
        let zero = i32x16::splat(simd, 0);
        let (mut mass_before, mut sum_before) = (0, 0);
        for at in (0..self.cuts).step_by(LANES) {
            let (mut low, mut high) = (zero, zero);
            for copy in 0..USED {
                let start = 2 * (copy * STRIDE + at);
                low += load::<S, i32x16<S>>(simd, halves, start);
                high += load::<S, i32x16<S>>(simd, halves, start + LANES);
                store(zero, halves, start);
                store(zero, halves, start + LANES);
            }
            let (masses, sums) = low.deinterleave(high);
            let (masses, sums) = (running_sum(masses), running_sum(sums));
            store(masses + mass_before, &mut self.lines, MASS * STRIDE + at);
            store(sums + sum_before, &mut self.lines, FIRST_SUM * STRIDE + at);
            mass_before += masses[LANES - 1];
            sum_before += sums[LANES - 1];
        }
    }

    #[inline(always)]
    fn fill_classes<S: Simd>(&mut self, simd: S, tally: &Tally, bucket_of: &[i32]) {
        let width = padded(self.cuts);
        let (masses, classes) =
            self.lines[MASS * STRIDE..self.line_count * STRIDE].split_at_mut(STRIDE);
        for at in (0..width).step_by(LANES) {
            for line in classes.chunks_exact_mut(STRIDE) {
                store(i32x16::splat(simd, 0), line, at);
            }
        }
        // The rows are sorted by class, so distant rows take turns to keep their additions apart.
        let quarter = bucket_of.len() / 4;
        let (runs, row_masses) = (&tally.run_of[..4 * quarter], &tally.masses[..4 * quarter]);
        let last_run = tally.runs().len() - 1;
        for first in 0..quarter {
            for row in [first, first + quarter, first + 2 * quarter, first + 3 * quarter] {
                let line = (runs[row] as usize).min(last_run);
                classes[line * STRIDE + bucket_of[row] as u8 as usize] += row_masses[row];
            }
        }
        for line in classes.chunks_exact_mut(STRIDE) {
            accumulate(simd, &mut line[..width]);
        }
        for at in (0..width).step_by(LANES) {
            let mut total = i32x16::splat(simd, 0);
            for line in classes.chunks_exact(STRIDE) {
                total += load::<S, i32x16<S>>(simd, line, at);
            }
            store(total, masses, at);
        }
    }

    /// Scores every cut, and returns the best as a sortable integer, negative if none is allowed.
    #[inline(always)]
    pub fn score<S: Simd>(&mut self, simd: S, tally: &Tally) -> i32 {
        let (totals, lines) = (&tally.totals, &*self.lines);
        let count_line = if totals.weighted { COUNT } else { MASS };
        let mut best = i32x16::splat(simd, -1);
        for at in (0..self.cuts).step_by(LANES) {
            let counts = load(simd, lines, count_line * STRIDE + at);
            let cuts = Cuts::new(totals, counts, load(simd, lines, MASS * STRIDE + at));
            let scores = if totals.criterion == Criterion::Gini {
                let mut contrast = f32x16::splat(simd, 0.0);
                for (index, run) in tally.runs().iter().enumerate() {
                    let left = load(simd, lines, (FIRST_SUM + index) * STRIDE + at);
                    contrast += cuts.contrast(left, run.mass);
                }
                cuts.score_contrast(totals, contrast)
            } else {
                cuts.score(totals, load(simd, lines, FIRST_SUM * STRIDE + at))
            };
            store(sortable(scores), &mut self.scores, at);
            best = best.max(sortable(scores));
        }
        best.reduce_max()
    }

    /// Appends the cuts that have `score`, but for those that only repeat the cut before.
    #[inline(always)]
    pub fn find<S: Simd>(&self, simd: S, score: i32, found: &mut Vec<usize>) {
        let masses = &self.lines[MASS * STRIDE..];
        let mut before = i32x16::splat(simd, -1);
        for at in (0..self.cuts).step_by(LANES) {
            let here: i32x16<S> = load(simd, masses, at);
            let tied = load::<S, i32x16<S>>(simd, &self.scores, at).simd_eq(score);
            let mut bits = (tied & here.simd_ne(before.slide::<15>(here))).to_bitmask();
            while bits != 0 {
                found.push(at + bits.trailing_zeros() as usize);
                bits &= bits - 1;
            }
            before = here;
        }
    }

    /// The first cut after `cut` that has more rows to its left.
    #[inline(always)]
    pub fn next_filled(&self, cut: usize) -> usize {
        let masses = &self.lines[MASS * STRIDE..][..self.cuts];
        (cut + 1..self.cuts).find(|&next| masses[next] != masses[cut]).unwrap_or(cut)
    }

    /// One total for each line: those at `cut`, or zeros.
    #[inline(always)]
    pub fn read(&self, cut: Option<usize>, totals: &mut Vec<i32>) {
        let total = |line| cut.map_or(0, |cut| self.lines[line * STRIDE + cut]);
        totals.clear();
        totals.extend((0..self.line_count).map(total));
    }

    /// Starts a list of cuts that [`Self::push`] writes one by one.
    #[inline(always)]
    pub fn clear(&mut self) {
        self.cuts = 0;
    }

    #[inline(always)]
    pub fn push(&mut self, totals: &[i32]) {
        for (line, &total) in self.lines.chunks_exact_mut(STRIDE).zip(totals) {
            line[self.cuts] = total;
        }
        self.cuts += 1;
    }

    /// Voids what earlier lists left after the pushed cuts: no cut may have an empty side.
    #[inline(always)]
    pub fn seal<S: Simd>(&mut self, simd: S) {
        for line in 0..self.line_count {
            store(i32x16::splat(simd, 0), &mut self.lines, line * STRIDE + self.cuts);
        }
    }

    /// Adds row `place` of the node to `totals`.
    #[inline(always)]
    pub fn add_row(totals: &mut [i32], tally: &Tally, place: usize) {
        let mass = tally.masses[place];
        totals[MASS] += mass;
        if tally.totals.weighted {
            totals[COUNT] += tally.counts[place];
        }
        match tally.totals.criterion {
            Criterion::Gini => totals[FIRST_SUM + tally.run_of[place] as usize] += mass,
            _ => totals[FIRST_SUM] += tally.sums[place],
        }
    }
}

#[inline(always)]
fn accumulate<S: Simd>(simd: S, line: &mut [i32]) {
    let mut before = 0;
    for at in (0..line.len()).step_by(LANES) {
        let sums = running_sum(load(simd, line, at));
        store(sums + before, line, at);
        before += sums[LANES - 1];
    }
}
