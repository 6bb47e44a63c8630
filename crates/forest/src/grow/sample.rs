//! A tree's distinct in-bag rows, divided among the nodes that wait to be split.
//!
//! The nodes lie on a stack. A split leaves the larger child in its parent's place and puts the
//! smaller on top, so whole vectors can be stored without harming a neighbour, nothing is copied
//! back, and the stack stays within a small multiple of the bag.

use fearless_simd::prelude::*;
use fearless_simd::{f64x8, i32x16, mask32x16, mask64x8};

use crate::lanes::{Buffer, LANES, live, load, masked, padded, store};
use crate::response::Criterion;
use crate::{Bag, Dataset};

/// How the target is held, which decides how a node is measured.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    /// Numbers, rates, or two weighted classes as 0 and 1.
    Numbers,
    TwoClasses,
    /// The rows stay sorted by class.
    ManyClasses,
}

/// One node's rows.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub start: usize,
    /// Distinct rows.
    pub len: usize,
    /// Rows with their bootstrap copies.
    pub count: i32,
}

/// The most distinct rows of a small node, and the bits that hold its count.
pub const SMALL_ROWS: usize = 4 * LANES;
pub const COUNT_BITS: u32 = 8;

impl Span {
    #[inline(always)]
    pub fn is_small(self) -> bool {
        (self.len <= SMALL_ROWS) & (self.count < 1 << COUNT_BITS)
    }
}

/// How the keys of a node's rows fall about a cut.
pub struct Sides {
    pub left_count: i32,
    /// The keys next to the cut.
    pub below: i32,
    pub above: i32,
}

pub struct Sample {
    pub criterion: Criterion,
    pub shape: Shape,
    pub rows: Buffer<i32>,
    pub counts: Buffer<i32>,
    pub classes: Buffer<i32>,
    pub responses: Buffer<f64>,
    /// Each row's count times its mass, if any mass differs from 1.
    pub weights: Option<Buffer<f64>>,
    /// The order in which a bag's rows are laid out.
    order: Vec<u32>,
}

impl Sample {
    pub fn new(data: &Dataset) -> Self {
        let target = data.target();
        let mut order: Vec<u32> = (0..data.rows() as u32).collect();
        let criterion = target.task.response().criterion();
        let shape = match criterion {
            Criterion::Gini if target.outputs() > 1 => {
                order.sort_by_key(|&row| target.class(row as usize));
                Shape::ManyClasses
            }
            Criterion::Gini if target.weights.is_none() => Shape::TwoClasses,
            Criterion::Gini | Criterion::SquaredError | Criterion::PoissonDeviance => {
                Shape::Numbers
            }
        };
        let (rows, counts, classes, responses) = Default::default();
        let weights = target.has_masses().then(Buffer::default);
        Self { criterion, shape, rows, counts, classes, responses, weights, order }
    }

    /// Lays out `bag` as the root.
    pub fn load(&mut self, data: &Dataset, bag: &Bag) -> Span {
        self.reserve(data.rows() + 1);
        let (rows, counts) = (&mut *self.rows, &mut *self.counts);
        let (mut len, mut total) = (0, 0);
        for &row in &self.order {
            let count = bag.counts[row as usize] as i32;
            (rows[len], counts[len]) = (row as i32, count);
            len += usize::from(count > 0);
            total += count;
        }
        let target = data.target();
        let rows = rows[..len].iter().map(|&row| row as usize);
        if let Some(weights) = &mut self.weights {
            for (weight, (row, &count)) in weights.iter_mut().zip(rows.clone().zip(counts.iter())) {
                *weight = f64::from(count) * target.mass(row);
            }
        }
        if self.shape == Shape::Numbers {
            self.responses.iter_mut().zip(rows).for_each(|(y, row)| *y = target.response(row));
        } else {
            self.classes.iter_mut().zip(rows).for_each(|(y, row)| *y = target.class(row) as i32);
        }
        Span { start: 0, len, count: total }
    }

    #[inline(always)]
    fn reserve(&mut self, len: usize) {
        // The classes are also read one place ahead.
        let len = len + LANES;
        if len > self.rows.len() {
            self.rows.reserve(len);
            self.counts.reserve(len);
            self.weights.iter_mut().for_each(|weights| weights.reserve(len));
            match self.shape {
                Shape::Numbers => self.responses.reserve(len),
                _ => self.classes.reserve(len),
            }
        }
    }

    /// Padded to a multiple of four with rows that every table has. Nothing lies there, above the span.
    #[inline(always)]
    pub fn padded_rows(&mut self, span: Span) -> &[i32] {
        let rows = &mut self.rows[span.start..][..span.len + 3];
        rows[span.len..].fill(0);
        &rows[..span.len.next_multiple_of(4)]
    }

    /// Copies `span`, which must be on top of the stack, above itself.
    pub fn duplicate(&mut self, span: Span) -> Span {
        let (range, start) = (span.start..span.start + span.len, span.start + padded(span.len));
        self.reserve(start + padded(span.len));
        self.rows.copy_within(range.clone(), start);
        self.counts.copy_within(range.clone(), start);
        self.weights.iter_mut().for_each(|weights| weights.copy_within(range.clone(), start));
        match self.shape {
            Shape::Numbers => self.responses.copy_within(range, start),
            _ => self.classes.copy_within(range, start),
        }
        Span { start, ..span }
    }

    #[inline(always)]
    pub fn sides<S: Simd>(&self, simd: S, span: Span, keys: &[i32], cut: i32) -> Sides {
        let counts = &self.counts[span.start..];
        let mut left_count = i32x16::splat(simd, 0);
        let mut below = i32x16::splat(simd, i32::MIN);
        let mut above = i32x16::splat(simd, i32::MAX);
        for at in (0..span.len).step_by(LANES) {
            let (keys, live): (i32x16<S>, _) = (load(simd, keys, at), live(simd, at, span.len));
            let left = keys.simd_le(cut) & live;
            left_count += masked(left, load(simd, counts, at), 0);
            below = below.max(masked(left, keys, i32::MIN));
            above = above.min(masked(live ^ left, keys, i32::MAX));
        }
        Sides {
            left_count: left_count.reduce_sum(),
            below: below.reduce_max(),
            above: above.reduce_min(),
        }
    }

    /// Divides `span`, which must be on top of the stack, keeping the rows' order. Rows whose key is
    /// at most `cut` have `left_count` copies. Returns the smaller child, and then the larger.
    #[inline(always)]
    pub fn divide<S: Simd>(
        &mut self,
        simd: S,
        span: Span,
        keys: &[i32],
        cut: i32,
        left_count: i32,
    ) -> [Span; 2] {
        let top = span.start + padded(span.len);
        self.reserve(top + padded(span.len));
        let flip = mask32x16::splat(simd, !left_is_smaller(left_count, span.count));
        let (rows, counts) = (&mut *self.rows, &mut *self.counts);
        let (classes, responses) = (&mut *self.classes, &mut *self.responses);

        let mut ends = [top, span.start];
        for at in (0..span.len).step_by(LANES) {
            let (keys, live): (i32x16<S>, _) = (load(simd, keys, at), live(simd, at, span.len));
            let smaller = (keys.simd_le(cut) ^ flip) & live;
            let masks = [smaller, live ^ smaller];
            let from = span.start + at;
            spread_integers(simd, rows, from, masks, ends);
            spread_integers(simd, counts, from, masks, ends);
            match self.shape {
                Shape::Numbers => spread_doubles(simd, responses, from, masks, ends),
                _ => spread_integers(simd, classes, from, masks, ends),
            }
            if let Some(weights) = &mut self.weights {
                spread_doubles(simd, weights, from, masks, ends);
            }
            ends[0] += masks[0].to_bitmask().count_ones() as usize;
            ends[1] += masks[1].to_bitmask().count_ones() as usize;
        }
        let smaller_count = left_count.min(span.count - left_count);
        [
            Span { start: top, len: ends[0] - top, count: smaller_count },
            Span {
                start: span.start,
                len: ends[1] - span.start,
                count: span.count - smaller_count,
            },
        ]
    }
}

#[inline(always)]
pub fn left_is_smaller(left_count: i32, count: i32) -> bool {
    left_count < count - left_count
}

#[inline(always)]
fn spread_integers<S: Simd>(
    simd: S,
    items: &mut [i32],
    from: usize,
    masks: [mask32x16<S>; 2],
    ends: [usize; 2],
) {
    let values: i32x16<S> = load(simd, items, from);
    store(values.compress(masks[0]), items, ends[0]);
    store(values.compress(masks[1]), items, ends[1]);
}

#[inline(always)]
fn spread_doubles<S: Simd>(
    simd: S,
    items: &mut [f64],
    from: usize,
    masks: [mask32x16<S>; 2],
    ends: [usize; 2],
) {
    let (low, high): (f64x8<S>, f64x8<S>) = (load(simd, items, from), load(simd, items, from + 8));
    for (mask, end) in masks.into_iter().zip(ends) {
        let (low_bits, high_bits) = (mask.to_bitmask() & 0xFF, mask.to_bitmask() >> 8);
        store(low.compress(mask64x8::from_bitmask(simd, low_bits)), items, end);
        let middle = end + low_bits.count_ones() as usize;
        store(high.compress(mask64x8::from_bitmask(simd, high_bits)), items, middle);
    }
}
