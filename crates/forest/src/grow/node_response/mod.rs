//! The target in one node: its exact totals (`exact`), and each row's part in them as integers
//! (`integers`).
//!
//! The searches add integers, because those sum exactly in any order and so give the same split
//! with any vector instructions. They are scaled afresh in each node, to 29 bits of that node's own
//! spread, so a heavy tail elsewhere costs no precision. A small node takes 22 bits, and packs a
//! count beside them. Leaves and gains use the exact totals.

mod exact;
mod integers;

use fearless_simd::i32x16;
use fearless_simd::prelude::*;

use super::sample::{Sample, Span};
use super::score::Totals;
use crate::Target;
use crate::lanes::{Buffer, LANES, live, load, masked, store};

/// The rows of one class, which lie side by side in a node with three or more classes.
#[derive(Clone, Copy, Default)]
pub struct Run {
    /// The place in the node just after the run's last row.
    pub end: usize,
    pub class: u32,
    /// The run's mass, as the searches round it.
    pub mass: i32,
    /// The run's exact mass.
    pub weight: f64,
}

/// What measuring a node found.
#[derive(Clone, Copy)]
pub struct Summary {
    pub weight: f64,
    /// The mean response. With many classes it is the sum of the squared class shares.
    pub mean: f64,
    /// Whether all the rows have the same response.
    pub pure: bool,
}

/// One thread's memory for the node that it is working on. Rows are indexed by their place in the
/// node.
#[derive(Default)]
pub struct NodeResponse {
    pub totals: Totals,
    /// Each row's mass, which is its count unless the totals are weighted. The padding has zeros.
    pub masses: Buffer<i32>,
    /// Each row's mass times its response. With many classes the response is 1 for the ordering
    /// class, and 0 for the rest.
    pub sums: Buffer<i32>,
    /// Each row's count. It is filled only when the totals are weighted.
    pub counts: Buffer<i32>,
    /// With many classes, the index of each row's run.
    pub run_of: Buffer<i32>,
    runs: Vec<Run>,
    run_count: usize,
    /// The place of each run's last row.
    run_ends: Buffer<i32>,
    /// The count of all the rows up to each run's end.
    run_totals: Buffer<i32>,
    /// With many classes, the run whose class orders the levels of factors.
    pub ordering_run: usize,
    /// Each row's exact mass.
    weights: Buffer<f64>,
    /// The response of one row, from which the others are measured.
    origin: f64,
    /// The mean's distance from that origin.
    shift: f64,
    /// The sum of each row's mass times its absolute distance from the origin.
    spread: f64,
    /// The integer to which this node's totals are scaled.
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

    /// The runs of the classes that are present in the node.
    #[inline(always)]
    pub fn runs(&self) -> &[Run] {
        &self.runs[..self.run_count]
    }

    /// Lists each class of the node just measured, with its share of the node's weight.
    #[inline(always)]
    pub fn class_shares(&self, summary: Summary) -> impl Iterator<Item = (u32, f64)> {
        self.runs().iter().map(move |run| (run.class, run.weight / summary.weight))
    }

    /// Takes each row's count as its mass, as is right when the totals are not weighted.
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
}
