//! One node's target: its exact totals, and each row's part in them as integers.
//!
//! The search adds integers, because they sum exactly in any order and so give the same split with
//! any vector instructions. They are scaled afresh in each node, to 29 bits of that node's own
//! spread, so a heavy tail elsewhere costs no precision. A small node takes 22 bits, and packs a count
//! beside them. Leaves and gains use the exact totals.

use fearless_simd::prelude::*;
use fearless_simd::{f64x8, i32x16};

use super::sample::{COUNT_BITS, Sample, Shape, Span};
use super::score::{Kernel, Totals};
use crate::lanes::{
    Buffer, LANES, lane_numbers, live, load, masked, ordered_sum, round_to_integers, running_sum,
    store, to_doubles,
};
use crate::response::Criterion;
use crate::{Key, Target};

const FULL_SCALE: f64 = (1 << 29) as f64;
const SMALL_SCALE: f64 = FULL_SCALE / (1 << (COUNT_BITS - 1)) as f64;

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
pub struct NodeResponse {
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
    /// Each run's last row, and the count up to it.
    run_ends: Buffer<i32>,
    run_totals: Buffer<i32>,
    /// With many classes, the run whose class orders the levels of factors.
    pub singled_run: usize,
    weights: Buffer<f64>,
    /// The mean's distance from the first row's response, and the weighted spread about that row.
    shift: f64,
    spread: f64,
    full_scale: f64,
}

impl NodeResponse {
    pub fn new(target: &Target, min_leaf: usize) -> Self {
        let weighted = target.has_masses();
        let mut response = Self {
            totals: Totals { weighted, min_leaf: min_leaf as i32, ..Totals::default() },
            runs: vec![Run::default(); target.outputs()],
            ..Self::default()
        };
        let rows = target.values.len();
        for buffer in
            [&mut response.masses, &mut response.sums, &mut response.counts, &mut response.run_of]
        {
            buffer.reserve(rows);
        }
        response.weights.reserve(rows);
        response.run_ends.reserve(target.outputs() + LANES);
        response.run_totals.reserve(target.outputs() + LANES);
        response
    }

    /// The classes present in the node.
    #[inline(always)]
    pub fn runs(&self) -> &[Run] {
        &self.runs[..self.run_count]
    }

    /// Each class in the node just measured, with its share of the node's weight.
    #[inline(always)]
    pub fn class_shares(&self, summary: Summary) -> impl Iterator<Item = (u32, f64)> {
        self.runs().iter().map(move |run| (run.class, run.weight / summary.weight))
    }

    #[inline(always)]
    pub fn measure<S: Simd>(&mut self, simd: S, sample: &Sample, span: Span) -> Summary {
        (self.totals.count, self.totals.mass) = (span.count, span.count);
        if let Some(weights) = &sample.weights {
            self.weigh(simd, (&weights[span.start..], &sample.counts[span.start..]), span.len);
        }
        match sample.shape {
            Shape::Numbers => self.measure_numbers(simd, sample, span),
            Shape::TwoClasses => self.measure_two_classes(simd, sample, span),
            Shape::ManyClasses => self.measure_classes(simd, sample, span),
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
        key: Key,
    ) -> bool {
        self.full_scale = if span.is_small() { SMALL_SCALE } else { FULL_SCALE };
        if self.totals.weighted {
            self.scale_weights(simd, span.len, summary.weight);
        }
        self.totals.kernel = Kernel::Variance;
        match sample.shape {
            Shape::Numbers => match sample.criterion {
                Criterion::PoissonDeviance => self.scale_counts(simd, sample, span, summary),
                Criterion::SquaredError | Criterion::Gini => {
                    self.scale_deviations(simd, sample, span)
                }
            },
            Shape::TwoClasses => true,
            Shape::ManyClasses => {
                self.prepare_classes(simd, sample, span, key);
                true
            }
        }
    }

    /// Dividing levels of pure noise at their mean explains 2 / pi of their variance, and each level
    /// has that of one row (Cox 1957). Copies of a row count as one heavier row.
    #[inline(always)]
    pub fn price_levels<S: Simd>(&mut self, simd: S, len: usize) {
        let mean = f64::from(self.totals.sum) / f64::from(self.totals.mass);
        let mut squares = f64x8::splat(simd, 0.0);
        for at in (0..len).step_by(LANES) {
            let (sums, masses) = (
                to_doubles::<S>(load(simd, &self.sums, at)),
                to_doubles::<S>(load(simd, &self.masses, at)),
            );
            for (sums, masses) in sums.into_iter().zip(masses) {
                let residuals = sums - masses * mean;
                squares += residuals * residuals;
            }
        }
        let scale = match self.totals.kernel {
            Kernel::Variance => 1.0,
            // What one class gains, the others lose between them.
            Kernel::Gini => 1.0 + 1.0 / (self.run_count - 1) as f64,
            Kernel::Poisson => 0.5 / f64::from(self.totals.sum),
        };
        self.totals.level_score =
            (std::f64::consts::FRAC_2_PI * scale * ordered_sum(squares)) as f32;
    }

    #[inline(always)]
    fn weigh<S: Simd>(&mut self, simd: S, (weights, counts): (&[f64], &[i32]), len: usize) {
        for at in (0..len).step_by(LANES) {
            let counts = masked(live(simd, at, len), load(simd, counts, at), 0);
            store(counts, &mut self.counts, at);
            for (counts, at) in to_doubles(counts).into_iter().zip([at, at + 8]) {
                let weights: f64x8<S> = load(simd, weights, at);
                store(counts.simd_gt(0.0).select(weights, counts), &mut self.weights, at);
            }
        }
    }

    #[inline(always)]
    fn scale_weights<S: Simd>(&mut self, simd: S, len: usize, weight: f64) {
        let scale = self.full_scale / weight;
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
        if !span.is_small() {
            let mut exact = f64x8::splat(simd, 0.0);
            for at in (0..span.len).step_by(8) {
                exact += self.deviations(simd, responses, at).abs();
            }
            spread = ordered_sum(exact) / 2.0;
        }
        let scale = self.full_scale / spread;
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

    #[inline(always)]
    fn scale_counts<S: Simd>(
        &mut self,
        simd: S,
        sample: &Sample,
        span: Span,
        summary: Summary,
    ) -> bool {
        let (rates, scale) =
            (&sample.responses[span.start..], self.full_scale / (summary.mean * summary.weight));
        let (mut total, mut positive_rows) = (i32x16::splat(simd, 0), 0);
        for at in (0..span.len).step_by(LANES) {
            let mut parts = [f64x8::splat(simd, 0.0); 2];
            for (part, at) in parts.iter_mut().zip([at, at + 8]) {
                let count = load::<S, f64x8<S>>(simd, rates, at)
                    * load::<S, f64x8<S>>(simd, &self.weights, at);
                *part = count.simd_gt(0.0).select((count * scale).max(1.0), *part);
            }
            let sums = round_to_integers(parts[0], parts[1]);
            store(sums, &mut self.sums, at);
            total += sums;
            positive_rows += sums.simd_gt(0).to_bitmask().count_ones();
        }
        (self.totals.kernel, self.totals.sum) = (Kernel::Poisson, total.reduce_sum());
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
    fn measure_classes<S: Simd>(&mut self, simd: S, sample: &Sample, span: Span) -> Summary {
        let (classes, counts) = (&sample.classes[span.start..], &sample.counts[span.start..]);
        let (mut runs, mut count) = (0, 0);
        for at in (0..span.len).step_by(LANES) {
            let (places, live) = (lane_numbers(simd) + at as i32, live(simd, at, span.len));
            let changes = load::<S, i32x16<S>>(simd, classes, at).simd_ne(load::<S, i32x16<S>>(
                simd,
                classes,
                at + 1,
            ));
            let is_last = (changes | places.simd_eq(span.len as i32 - 1)) & live;
            let (ones, totals) = (
                masked(is_last, i32x16::splat(simd, 1), 0),
                running_sum(load(simd, counts, at)) + count,
            );
            store(masked(live, running_sum(ones) - ones + runs as i32, 0), &mut self.run_of, at);
            store(places.compress(is_last), &mut self.run_ends, runs);
            store(totals.compress(is_last), &mut self.run_totals, runs);
            runs += is_last.to_bitmask().count_ones() as usize;
            count = totals[LANES - 1];
        }
        self.run_count = runs;

        let (mut start, mut before, mut weight, mut squares) = (0, 0, 0.0, 0.0);
        for (run, (&last, &total)) in
            self.runs[..runs].iter_mut().zip(self.run_ends.iter().zip(self.run_totals.iter()))
        {
            let (end, mass) = (last as usize + 1, total - before);
            let own = match self.totals.weighted {
                true => self.weights[start..end].iter().sum(),
                false => f64::from(mass),
            };
            *run = Run { end, class: classes[last as usize] as u32, mass, weight: own };
            (start, before) = (end, total);
            weight += own;
            squares += own * own;
        }
        Summary { weight, mean: squares / (weight * weight), pure: runs == 1 }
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
        let place = key.child(2).stream().below(span.len);
        self.singled_run = self.run_of[place] as usize;
        self.single_out(simd, sample, span, sample.classes[span.start + place]);
        if self.run_count > 2 {
            self.totals.kernel = Kernel::Gini;
        }
    }
}
