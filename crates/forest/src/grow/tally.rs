//! One node's target: its exact totals, and each row's part in them as integers.
//!
//! The search adds integers, because they sum exactly in any order and so give the same split with
//! any vector instructions. They are scaled afresh in each node, to 29 bits of that node's own
//! spread, so a heavy tail elsewhere costs no precision. Leaves and gains use the exact totals.

use fearless_simd::prelude::*;
use fearless_simd::{f64x8, i32x16};

use super::lanes::{
    Buffer, LANES, live, load, masked, ordered_sum, padded, round_to_integers, store, to_doubles,
};
use super::sample::{Sample, Shape, Span};
use super::score::{Criterion, Totals};
use crate::{Key, Target, Task};

const FULL_SCALE: f64 = (1 << 29) as f64;
/// Up to this many rows, a loose bound on the spread leaves bits enough.
const LOOSE_SPREAD_ROWS: usize = 64;

/// The rows of one class, which end before `end`.
#[derive(Clone, Copy, Default)]
pub struct Run {
    pub end: usize,
    pub class: u32,
    pub mass: i32,
    pub weight: f64,
}

#[derive(Clone, Copy)]
pub struct Summary {
    pub weight: f64,
    /// The mean response; with many classes, the sum of the squared class shares.
    pub mean: f64,
    pub pure: bool,
}

#[derive(Default)]
pub struct Tally {
    pub totals: Totals,
    /// Each row's weight, which is its count unless the totals are weighted. Zero in the padding.
    pub masses: Buffer<i32>,
    /// Each row's weighted response. With many classes, that of one class against the rest.
    pub sums: Buffer<i32>,
    /// Filled only when the totals are weighted.
    pub counts: Buffer<i32>,
    /// With many classes, each row's run.
    pub run_of: Buffer<i32>,
    runs: Vec<Run>,
    run_count: usize,
    weights: Buffer<f64>,
    /// The mean's distance from the first row's response, and the weighted spread about that row.
    shift: f64,
    spread: f64,
}

impl Tally {
    pub fn new(target: &Target, min_leaf: usize) -> Self {
        let weighted = target.weights.is_some() || target.exposure.is_some();
        let mut tally = Self {
            totals: Totals { weighted, min_leaf: min_leaf as i32, ..Totals::default() },
            runs: vec![Run::default(); target.outputs()],
            ..Self::default()
        };
        let rows = target.values.len();
        for buffer in [&mut tally.masses, &mut tally.sums, &mut tally.counts, &mut tally.run_of] {
            buffer.reserve(rows);
        }
        tally.weights.reserve(rows);
        tally
    }

    /// The classes present in the node.
    #[inline(always)]
    pub fn runs(&self) -> &[Run] {
        &self.runs[..self.run_count]
    }

    #[inline(always)]
    pub fn measure<S: Simd>(
        &mut self,
        simd: S,
        sample: &Sample,
        span: Span,
        target: &Target,
    ) -> Summary {
        (self.totals.count, self.totals.mass) = (span.count, span.count);
        if self.totals.weighted {
            self.weigh(sample, span, target);
        }
        match sample.shape {
            Shape::Numbers => self.measure_numbers(simd, sample, span),
            Shape::TwoClasses => self.measure_two_classes(simd, sample, span),
            Shape::ManyClasses => self.measure_classes(sample, span),
        }
    }

    /// Readies the node just measured for the search. False if no split can be of use.
    #[inline(always)]
    pub fn prepare<S: Simd>(
        &mut self,
        simd: S,
        sample: &Sample,
        span: Span,
        summary: Summary,
        (task, key): (Task, Key),
    ) -> bool {
        if self.totals.weighted {
            self.scale_weights(simd, span.len, summary.weight);
        }
        self.totals.criterion = Criterion::Variance;
        match sample.shape {
            Shape::Numbers if task == Task::Poisson => self.scale_counts(sample, span, summary),
            Shape::Numbers => self.scale_deviations(simd, sample, span),
            Shape::TwoClasses => true,
            Shape::ManyClasses => {
                self.prepare_classes(simd, sample, span, key);
                true
            }
        }
    }

    fn weigh(&mut self, sample: &Sample, span: Span, target: &Target) {
        let counts = &sample.counts[span.start..][..span.len];
        let rows = sample.rows_of(span).iter().zip(counts);
        for (weight, (&row, &count)) in self.weights.iter_mut().zip(rows) {
            *weight = f64::from(count) * target.mass(row as usize);
        }
        self.weights[span.len..padded(span.len)].fill(0.0);
        self.counts[..span.len].copy_from_slice(counts);
        self.counts[span.len..padded(span.len)].fill(0);
    }

    #[inline(always)]
    fn scale_weights<S: Simd>(&mut self, simd: S, len: usize, weight: f64) {
        let scale = FULL_SCALE / weight;
        let mut total = i32x16::splat(simd, 0);
        for at in (0..len).step_by(LANES) {
            let low: f64x8<S> = load(simd, &self.weights, at);
            let high: f64x8<S> = load(simd, &self.weights, at + 8);
            let rounded = round_to_integers(low * scale, high * scale);
            let masses = masked(live(simd, at, len), rounded.max(1), 0);
            store(masses, &mut self.masses, at);
            total += masses;
        }
        self.totals.mass = total.reduce_sum();
    }

    #[inline(always)]
    fn measure_numbers<S: Simd>(&mut self, simd: S, sample: &Sample, span: Span) -> Summary {
        let (counts, responses) = (&sample.counts[span.start..], &sample.responses[span.start..]);
        // Measuring from a row's own response makes a pure node exact, whatever the offset.
        let origin = responses[0];
        let zero = f64x8::splat(simd, 0.0);
        let (mut weight, mut offset, mut spread) = (zero, zero, zero);
        for at in (0..span.len).step_by(LANES) {
            if !self.totals.weighted {
                let counts = masked(live(simd, at, span.len), load(simd, counts, at), 0);
                let [low, high] = to_doubles(counts);
                store(counts, &mut self.masses, at);
                store(low, &mut self.weights, at);
                store(high, &mut self.weights, at + 8);
            }
            for at in [at, at + 8] {
                let weights: f64x8<S> = load(simd, &self.weights, at);
                let part = weights * (load::<S, f64x8<S>>(simd, responses, at) - origin);
                weight += weights;
                offset += part;
                spread += part.abs();
            }
        }
        let weight = if self.totals.weighted { ordered_sum(weight) } else { f64::from(span.count) };
        (self.shift, self.spread) = (ordered_sum(offset) / weight, ordered_sum(spread));
        Summary { weight, mean: origin + self.shift, pure: self.spread == 0.0 }
    }

    /// Weight times distance from the mean, for the eight rows at `at`.
    #[inline(always)]
    fn deviations<S: Simd>(&self, simd: S, responses: &[f64], at: usize) -> f64x8<S> {
        let distances = load::<S, f64x8<S>>(simd, responses, at) - responses[0] - self.shift;
        distances * load::<S, f64x8<S>>(simd, &self.weights, at)
    }

    #[inline(always)]
    fn scale_deviations<S: Simd>(&mut self, simd: S, sample: &Sample, span: Span) -> bool {
        let responses = &sample.responses[span.start..];
        // The spread about the mean is at most twice that about any other point, so the sums fit.
        let mut spread = self.spread;
        if span.len > LOOSE_SPREAD_ROWS {
            let mut exact = f64x8::splat(simd, 0.0);
            for at in (0..span.len).step_by(8) {
                exact += self.deviations(simd, responses, at).abs();
            }
            spread = ordered_sum(exact) / 2.0;
        }
        let scale = FULL_SCALE / spread;
        let mut total = i32x16::splat(simd, 0);
        for at in (0..span.len).step_by(LANES) {
            let low = self.deviations(simd, responses, at) * scale;
            let sums = round_to_integers(low, self.deviations(simd, responses, at + 8) * scale);
            store(sums, &mut self.sums, at);
            total += sums;
        }
        self.totals.sum = total.reduce_sum();
        scale.is_finite()
    }

    fn scale_counts(&mut self, sample: &Sample, span: Span, summary: Summary) -> bool {
        let scale = FULL_SCALE / (summary.mean * summary.weight);
        let rows = sample.responses[span.start..][..span.len].iter().zip(self.weights.iter());
        let (mut total, mut positive_rows) = (0, 0);
        for (sum, (&rate, &weight)) in self.sums.iter_mut().zip(rows) {
            *sum =
                ((rate * weight * scale + 0.5).min(FULL_SCALE) as i32).max(i32::from(rate > 0.0));
            total = sum.wrapping_add(total);
            positive_rows += usize::from(rate > 0.0);
        }
        self.sums[span.len..padded(span.len)].fill(0);
        (self.totals.criterion, self.totals.sum) = (Criterion::Poisson, total);
        // Each child must keep a positive count.
        positive_rows >= 2 && scale.is_finite()
    }

    #[inline(always)]
    fn measure_two_classes<S: Simd>(&mut self, simd: S, sample: &Sample, span: Span) -> Summary {
        self.copy_counts(simd, sample, span);
        self.single_out(simd, sample, span, 1);
        let (weight, sum) = (f64::from(span.count), self.totals.sum);
        Summary { weight, mean: f64::from(sum) / weight, pure: sum == 0 || sum == span.count }
    }

    #[inline(always)]
    fn copy_counts<S: Simd>(&mut self, simd: S, sample: &Sample, span: Span) {
        for at in (0..span.len).step_by(LANES) {
            let counts = load(simd, &sample.counts, span.start + at);
            store(masked(live(simd, at, span.len), counts, 0), &mut self.masses, at);
        }
    }

    /// Makes the response 1 for `class` and 0 for the rest.
    #[inline(always)]
    fn single_out<S: Simd>(&mut self, simd: S, sample: &Sample, span: Span, class: i32) {
        let mut total = i32x16::splat(simd, 0);
        for at in (0..span.len).step_by(LANES) {
            let classes: i32x16<S> = load(simd, &sample.classes, span.start + at);
            let sums = masked(classes.simd_eq(class), load(simd, &self.masses, at), 0);
            store(sums, &mut self.sums, at);
            total += sums;
        }
        self.totals.sum = total.reduce_sum();
    }

    #[inline(always)]
    fn measure_classes(&mut self, sample: &Sample, span: Span) -> Summary {
        let classes = &sample.classes[span.start..][..span.len];
        let counts = &sample.counts[span.start..][..span.len];
        let (mut run, mut mass, mut previous) = (0, 0, classes[0]);
        for (place, ((&class, &count), run_of)) in
            classes.iter().zip(counts).zip(self.run_of.iter_mut()).enumerate()
        {
            let continues = class == previous;
            run += usize::from(!continues);
            mass = mass * i32::from(continues) + count;
            self.runs[run] = Run { end: place + 1, class: class as u32, mass, weight: 0.0 };
            (*run_of, previous) = (run as i32, class);
        }
        self.run_count = run + 1;

        let (mut start, mut weight, mut squares) = (0, 0.0, 0.0);
        for run in &mut self.runs[..=run] {
            run.weight = match self.totals.weighted {
                true => self.weights[start..run.end].iter().sum(),
                false => f64::from(run.mass),
            };
            start = run.end;
            weight += run.weight;
            squares += run.weight * run.weight;
        }
        Summary { weight, mean: squares / (weight * weight), pure: run == 0 }
    }

    #[inline(always)]
    fn prepare_classes<S: Simd>(&mut self, simd: S, sample: &Sample, span: Span, key: Key) {
        if self.totals.weighted {
            let mut start = 0;
            for run in &mut self.runs[..self.run_count] {
                run.mass = self.masses[start..run.end].iter().sum();
                start = run.end;
            }
        } else {
            self.copy_counts(simd, sample, span);
        }
        // Factor levels are ordered by one class. A random row's class gives each its turn.
        let class = sample.classes[span.start + key.child(2).stream().below(span.len)];
        self.single_out(simd, sample, span, class);
        if self.run_count > 2 {
            self.totals.criterion = Criterion::Gini;
        }
    }
}
