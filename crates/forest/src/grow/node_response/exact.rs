//! Adding up a node's rows in double precision, for its leaf and its gain.

use fearless_simd::prelude::*;
use fearless_simd::{f64x8, i32x16};

use super::{NodeResponse, Run, Summary};
use crate::grow::sample::{Sample, Shape, Span};
use crate::lanes::{
    DOUBLE_LANES, LANES, lane_numbers, live, load, masked, ordered_sum, running_sum, store,
    to_doubles,
};

impl NodeResponse {
    /// Adds up the rows of `span`, which becomes the current node.
    #[inline(always)]
    pub fn measure<S: Simd>(&mut self, simd: S, sample: &Sample, span: Span) -> Summary {
        self.totals.count = span.count;
        self.totals.mass = span.count;
        if let Some(weights) = &sample.weights {
            self.weigh(simd, &weights[span.start..], &sample.counts[span.start..], span.len);
        }
        match sample.shape {
            Shape::Numbers => self.measure_numbers(simd, sample, span),
            Shape::TwoClasses => self.measure_two_classes(simd, sample, span),
            Shape::ManyClasses => self.measure_classes(simd, sample, span),
        }
    }

    /// Copies the counts and the exact masses of the first `len` rows, with zeros in the padding.
    #[inline(always)]
    fn weigh<S: Simd>(&mut self, simd: S, weights: &[f64], counts: &[i32], len: usize) {
        for at in (0..len).step_by(LANES) {
            let counts = masked(live(simd, at, len), load(simd, counts, at), 0);
            store(counts, &mut self.counts, at);
            for (counts, at) in to_doubles(counts).into_iter().zip([at, at + DOUBLE_LANES]) {
                let weights: f64x8<S> = load(simd, weights, at);
                store(counts.simd_gt(0.0).select(weights, counts), &mut self.weights, at);
            }
        }
    }

    /// Finds the mean of a response that is a number, and its spread.
    #[inline(always)]
    fn measure_numbers<S: Simd>(&mut self, simd: S, sample: &Sample, span: Span) -> Summary {
        let counts = &sample.counts[span.start..];
        let responses = &sample.responses[span.start..];
        // Measuring from a row's own response makes a pure node exact, whatever the offset.
        let origin = responses
            [if self.totals.weighted { self.row_to_measure_from(simd, span.len) } else { 0 }];
        self.origin = origin;
        let zero = f64x8::splat(simd, 0.0);
        let [mut weight, mut offset, mut spread] = [zero; 3];
        for at in (0..span.len).step_by(LANES) {
            if !self.totals.weighted {
                let counts = masked(live(simd, at, span.len), load(simd, counts, at), 0);
                let [low, high] = to_doubles(counts);
                store(counts, &mut self.masses, at);
                store(low, &mut self.weights, at);
                store(high, &mut self.weights, at + DOUBLE_LANES);
            }
            for at in [at, at + DOUBLE_LANES] {
                let weights: f64x8<S> = load(simd, &self.weights, at);
                let part = weights * (load::<S, f64x8<S>>(simd, responses, at) - origin);
                weight += weights;
                offset += part;
                spread += part.abs();
            }
        }
        let weight = if self.totals.weighted { ordered_sum(weight) } else { f64::from(span.count) };
        self.shift = ordered_sum(offset) / weight;
        self.spread = ordered_sum(spread);
        Summary { weight, mean: origin + self.shift, pure: self.spread == 0.0 }
    }

    /// Returns the first of `len` weighted rows whose mass is not negligible. The response of any
    /// other can be so far out that the mean would be lost in rounding.
    #[inline(always)]
    fn row_to_measure_from<S: Simd>(&self, simd: S, len: usize) -> usize {
        const NEGLIGIBLE: f64 = 1e-4;
        let mut heaviest = f64x8::splat(simd, 0.0);
        for at in (0..len).step_by(DOUBLE_LANES) {
            heaviest = heaviest.max(load::<S, f64x8<S>>(simd, &self.weights, at));
        }
        let heaviest = heaviest.reduce_max();
        self.weights[..len].iter().position(|&own| own >= NEGLIGIBLE * heaviest).unwrap_or(0)
    }

    /// Counts the second class. Counts are integers already, so this also prepares the node for the
    /// search.
    #[inline(always)]
    fn measure_two_classes<S: Simd>(&mut self, simd: S, sample: &Sample, span: Span) -> Summary {
        self.copy_counts(simd, sample, span);
        self.single_out(simd, sample, span, 1);
        let weight = f64::from(span.count);
        let sum = self.totals.sum;
        Summary { weight, mean: f64::from(sum) / weight, pure: sum == 0 || sum == span.count }
    }

    /// Finds the shares of three or more classes.
    #[inline(always)]
    fn measure_classes<S: Simd>(&mut self, simd: S, sample: &Sample, span: Span) -> Summary {
        let classes = &sample.classes[span.start..];
        self.find_runs(simd, classes, &sample.counts[span.start..], span.len);
        self.weigh_runs(classes)
    }

    /// Finds where the class changes among the first `len` rows.
    #[inline(always)]
    fn find_runs<S: Simd>(&mut self, simd: S, classes: &[i32], counts: &[i32], len: usize) {
        let mut runs = 0;
        let mut count_before = 0;
        for at in (0..len).step_by(LANES) {
            let places = lane_numbers(simd) + at as i32;
            let live = live(simd, at, len);
            let own: i32x16<S> = load(simd, classes, at);
            let next: i32x16<S> = load(simd, classes, at + 1);
            let ends_run = (own.simd_ne(next) | places.simd_eq(len as i32 - 1)) & live;
            // A row's run is the number of runs that end before it.
            let ends = masked(ends_run, i32x16::splat(simd, 1), 0);
            let totals = running_sum(load(simd, counts, at)) + count_before;
            store(masked(live, running_sum(ends) - ends + runs as i32, 0), &mut self.run_of, at);
            store(places.compress(ends_run), &mut self.run_ends, runs);
            store(totals.compress(ends_run), &mut self.run_totals, runs);
            runs += ends_run.to_bitmask().count_ones() as usize;
            count_before = totals[LANES - 1];
        }
        self.run_count = runs;
    }

    /// Gives each run that was just found its class and its mass, and sums them up.
    #[inline(always)]
    fn weigh_runs(&mut self, classes: &[i32]) -> Summary {
        let mut start = 0;
        let mut count_before = 0;
        let mut weight = 0.0;
        let mut squares = 0.0;
        let ends = self.run_ends.iter().zip(self.run_totals.iter());
        for (run, (&last, &total)) in self.runs[..self.run_count].iter_mut().zip(ends) {
            let end = last as usize + 1;
            let count = total - count_before;
            let own = if self.totals.weighted {
                self.weights[start..end].iter().sum()
            } else {
                f64::from(count)
            };
            *run = Run { end, class: classes[last as usize] as u32, mass: count, weight: own };
            start = end;
            count_before = total;
            weight += own;
            squares += own * own;
        }
        Summary { weight, mean: squares / (weight * weight), pure: self.run_count == 1 }
    }
}
