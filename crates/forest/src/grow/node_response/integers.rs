//! Rounding a node's masses and sums to the integers that the searches add.

use fearless_simd::prelude::*;
use fearless_simd::{f64x8, i32x16};

use super::{NodeResponse, Summary};
use crate::Key;
use crate::grow::sample::{COUNT_BITS, Sample, Shape, Span};
use crate::grow::score::Kernel;
use crate::grow::streams;
use crate::lanes::{
    DOUBLE_LANES, LANES, live, load, masked, ordered_sum, round_to_integers, store, to_doubles,
};
use crate::response::Criterion;

/// A large node's totals are scaled to this, which leaves an `i32` room for the sign and for
/// rounding.
const LARGE_NODE_SCALE: f64 = (1 << 29) as f64;
/// A small node's totals are scaled to this, which leaves room for a count in the same `i32`.
const SMALL_NODE_SCALE: f64 = LARGE_NODE_SCALE / (1 << (COUNT_BITS - 1)) as f64;

impl NodeResponse {
    /// Readies the node just measured for the search. Returns false if no split can be of use.
    #[inline(always)]
    pub fn prepare<S: Simd>(
        &mut self,
        simd: S,
        sample: &Sample,
        span: Span,
        summary: Summary,
        random_key: Key,
    ) -> bool {
        self.full_scale = if span.is_small() { SMALL_NODE_SCALE } else { LARGE_NODE_SCALE };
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
                self.prepare_classes(simd, sample, span, random_key);
                true
            }
        }
    }

    /// Rounds the masses, whose exact total is `weight`. Every row keeps a mass of at least 1.
    #[inline(always)]
    fn scale_weights<S: Simd>(&mut self, simd: S, len: usize, weight: f64) {
        let scale = self.full_scale / weight;
        let mut total = i32x16::splat(simd, 0);
        for at in (0..len).step_by(LANES) {
            let low: f64x8<S> = load(simd, &self.weights, at);
            let high: f64x8<S> = load(simd, &self.weights, at + DOUBLE_LANES);
            let rounded = round_to_integers(low * scale, high * scale);
            let masses = masked(live(simd, at, len), rounded.max(1), 0);
            store(masses, &mut self.masses, at);
            total += masses;
        }
        self.totals.mass = total.reduce_sum();
    }

    /// Returns each row's mass times its distance from the mean, for the eight rows from `at`.
    #[inline(always)]
    fn deviations<S: Simd>(&self, simd: S, responses: &[f64], at: usize) -> f64x8<S> {
        let distances = load::<S, f64x8<S>>(simd, responses, at) - self.origin - self.shift;
        distances * load::<S, f64x8<S>>(simd, &self.weights, at)
    }

    /// Rounds the rows' deviations from the mean, for squared error. Returns false if they are too
    /// small to be scaled.
    #[inline(always)]
    fn scale_deviations<S: Simd>(&mut self, simd: S, sample: &Sample, span: Span) -> bool {
        let responses = &sample.responses[span.start..];
        // The spread about the mean is at most twice that about any other point, so the sums fit.
        let mut spread = self.spread;
        if !span.is_small() {
            let mut exact = f64x8::splat(simd, 0.0);
            for at in (0..span.len).step_by(DOUBLE_LANES) {
                exact += self.deviations(simd, responses, at).abs();
            }
            spread = ordered_sum(exact) / 2.0;
        }
        let scale = self.full_scale / spread;
        let mut total = i32x16::splat(simd, 0);
        for at in (0..span.len).step_by(LANES) {
            let low = self.deviations(simd, responses, at) * scale;
            let sums =
                round_to_integers(low, self.deviations(simd, responses, at + DOUBLE_LANES) * scale);
            store(sums, &mut self.sums, at);
            total += sums;
        }
        self.totals.sum = total.reduce_sum();
        scale.is_finite()
    }

    /// Rounds the rows' observed counts, for Poisson deviance. A positive count stays positive.
    /// Returns false if the node cannot be split.
    #[inline(always)]
    fn scale_counts<S: Simd>(
        &mut self,
        simd: S,
        sample: &Sample,
        span: Span,
        summary: Summary,
    ) -> bool {
        let rates = &sample.responses[span.start..];
        let scale = self.full_scale / (summary.mean * summary.weight);
        let mut total = i32x16::splat(simd, 0);
        for at in (0..span.len).step_by(LANES) {
            let mut parts = [f64x8::splat(simd, 0.0); 2];
            for (part, at) in parts.iter_mut().zip([at, at + DOUBLE_LANES]) {
                let count = load::<S, f64x8<S>>(simd, rates, at)
                    * load::<S, f64x8<S>>(simd, &self.weights, at);
                *part = count.simd_gt(0.0).select((count * scale).max(1.0), *part);
            }
            let sums = round_to_integers(parts[0], parts[1]);
            store(sums, &mut self.sums, at);
            total += sums;
        }
        self.totals.kernel = Kernel::Poisson;
        self.totals.sum = total.reduce_sum();
        scale.is_finite()
    }

    /// Rounds the masses of the runs, and picks the class that orders the levels of factors.
    #[inline(always)]
    fn prepare_classes<S: Simd>(&mut self, simd: S, sample: &Sample, span: Span, random_key: Key) {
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
        let place = streams::for_ordering_class(random_key).below(span.len);
        self.ordering_run = self.run_of[place] as usize;
        self.single_out(simd, sample, span, sample.classes[span.start + place]);
        if self.run_count > 2 {
            self.totals.kernel = Kernel::Gini;
        }
    }

    /// Finds the score of one row's variance in this node, which is the unit of the level penalty.
    /// The copies of a row count as one heavier row.
    #[inline(always)]
    pub fn price_levels<S: Simd>(&mut self, simd: S, len: usize) {
        let mean = f64::from(self.totals.sum) / f64::from(self.totals.mass);
        let mut squares = f64x8::splat(simd, 0.0);
        for at in (0..len).step_by(LANES) {
            let sums = to_doubles::<S>(load(simd, &self.sums, at));
            let masses = to_doubles::<S>(load(simd, &self.masses, at));
            for (sums, masses) in sums.into_iter().zip(masses) {
                let residuals = sums - masses * mean;
                squares += residuals * residuals;
            }
        }
        // This factor brings the squares into the units of the kernel's scores.
        let scale = match self.totals.kernel {
            Kernel::Variance => 1.0,
            // What one class gains, the others lose between them.
            Kernel::Gini => 1.0 + 1.0 / (self.run_count - 1) as f64,
            Kernel::Poisson => 0.5 / f64::from(self.totals.sum),
        };
        self.totals.level_score = (scale * ordered_sum(squares)) as f32;
        self.totals.rows = len as f32;
    }
}
