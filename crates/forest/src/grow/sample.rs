//! A tree's distinct in-bag rows, divided among the nodes that wait to be split.
//!
//! The nodes lie on a stack. A split leaves the larger child in its parent's place and puts the
//! smaller on top, so whole vectors can be stored without harming a neighbour, nothing is copied
//! back, and the stack stays within a small multiple of the bag.

use fearless_simd::prelude::*;
use fearless_simd::{f64x8, i32x16, mask32x16, mask64x8};

use crate::lanes::{Buffer, DOUBLE_LANES, LANES, UNROLL, live, load, masked, padded, store};
use crate::response::Criterion;
use crate::{Bag, Dataset};

/// How the target is held, which decides how a node is measured.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    /// Numbers, rates, or two weighted classes as 0 and 1.
    Numbers,
    /// Two classes without weights.
    TwoClasses,
    /// Three or more classes. The rows stay sorted by class.
    ManyClasses,
}

/// Where one node's rows lie in the [`Sample`].
#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub start: usize,
    /// The number of distinct rows.
    pub len: usize,
    /// The number of rows, counting every copy in the bag.
    pub count: i32,
}

/// A small node has at most this many distinct rows.
pub const SMALL_ROWS: usize = 4 * LANES;
/// A small node's count fits in this many bits.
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
    /// The greatest key that goes left.
    pub below: i32,
    /// The least key that goes right.
    pub above: i32,
}

/// The rows of a split's two children. Sizes count copies.
pub struct Children {
    pub smaller: Span,
    pub larger: Span,
}

/// The stack of rows, as parallel arrays. `shape` decides whether `classes` or `responses` is used.
pub struct Sample {
    pub criterion: Criterion,
    pub shape: Shape,
    pub rows: Buffer<i32>,
    pub counts: Buffer<i32>,
    pub classes: Buffer<i32>,
    /// Each row's number or rate.
    pub responses: Buffer<f64>,
    /// Each row's mass, with its copies. There are none if every copy has a mass of 1.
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
        Self {
            criterion,
            shape,
            rows: Buffer::default(),
            counts: Buffer::default(),
            classes: Buffer::default(),
            responses: Buffer::default(),
            weights: target.has_masses().then(Buffer::default),
            order,
        }
    }

    /// Lays out the rows of `bag`, and returns them as the span of a root.
    pub fn load(&mut self, data: &Dataset, bag: &Bag) -> Span {
        self.reserve(data.rows() + 1);
        let rows = &mut *self.rows;
        let counts = &mut *self.counts;
        let mut len = 0;
        let mut total = 0;
        for &row in &self.order {
            let count = bag.counts[row as usize] as i32;
            rows[len] = row as i32;
            counts[len] = count;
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
                Shape::TwoClasses | Shape::ManyClasses => self.classes.reserve(len),
            }
        }
    }

    /// Returns the rows of `span`, padded to a multiple of [`UNROLL`] with row 0, which is always
    /// safe to read. The span must be on top of the stack, so that the padding overwrites nothing.
    #[inline(always)]
    pub fn padded_rows(&mut self, span: Span) -> &[i32] {
        let rows = &mut self.rows[span.start..][..span.len + UNROLL - 1];
        rows[span.len..].fill(0);
        &rows[..span.len.next_multiple_of(UNROLL)]
    }

    /// Copies `span`, which must be on top of the stack, above itself.
    pub fn duplicate(&mut self, span: Span) -> Span {
        let range = span.start..span.start + span.len;
        let start = span.start + padded(span.len);
        self.reserve(start + padded(span.len));
        self.rows.copy_within(range.clone(), start);
        self.counts.copy_within(range.clone(), start);
        self.weights.iter_mut().for_each(|weights| weights.copy_within(range.clone(), start));
        match self.shape {
            Shape::Numbers => self.responses.copy_within(range, start),
            Shape::TwoClasses | Shape::ManyClasses => self.classes.copy_within(range, start),
        }
        Span { start, ..span }
    }

    /// Finds how the rows of `span`, which have these `keys`, fall about `cut`.
    #[inline(always)]
    pub fn sides<S: Simd>(&self, simd: S, span: Span, keys: &[i32], cut: i32) -> Sides {
        let counts = &self.counts[span.start..];
        let mut left_count = i32x16::splat(simd, 0);
        let mut below = i32x16::splat(simd, i32::MIN);
        let mut above = i32x16::splat(simd, i32::MAX);
        for at in (0..span.len).step_by(LANES) {
            let keys: i32x16<S> = load(simd, keys, at);
            let live = live(simd, at, span.len);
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

    /// Divides `span`, which must be on top of the stack, keeping the rows' order. The rows whose
    /// key is at most `cut` form one child, and `left_count` is their count. Of two equal children
    /// the left counts as the smaller only if `smaller_left` says so.
    #[inline(always)]
    pub fn divide<S: Simd>(
        &mut self,
        simd: S,
        span: Span,
        keys: &[i32],
        cut: i32,
        left_count: i32,
        smaller_left: bool,
    ) -> Children {
        let top = span.start + padded(span.len);
        self.reserve(top + padded(span.len));
        let right_is_smaller = mask32x16::splat(simd, !smaller_left);
        let rows = &mut *self.rows;
        let counts = &mut *self.counts;
        let classes = &mut *self.classes;
        let responses = &mut *self.responses;

        // The ends and the masks are those of the smaller child, and then of the larger.
        let mut ends = [top, span.start];
        for at in (0..span.len).step_by(LANES) {
            let keys: i32x16<S> = load(simd, keys, at);
            let live = live(simd, at, span.len);
            let smaller = (keys.simd_le(cut) ^ right_is_smaller) & live;
            let masks = [smaller, live ^ smaller];
            let from = span.start + at;
            divide_integers(simd, rows, from, masks, ends);
            divide_integers(simd, counts, from, masks, ends);
            match self.shape {
                Shape::Numbers => divide_doubles(simd, responses, from, masks, ends),
                Shape::TwoClasses | Shape::ManyClasses => {
                    divide_integers(simd, classes, from, masks, ends)
                }
            }
            if let Some(weights) = &mut self.weights {
                divide_doubles(simd, weights, from, masks, ends);
            }
            ends[0] += masks[0].to_bitmask().count_ones() as usize;
            ends[1] += masks[1].to_bitmask().count_ones() as usize;
        }
        let smaller_count = left_count.min(span.count - left_count);
        let larger_count = span.count - smaller_count;
        Children {
            smaller: Span { start: top, len: ends[0] - top, count: smaller_count },
            larger: Span { start: span.start, len: ends[1] - span.start, count: larger_count },
        }
    }
}

/// Whether the left child has fewer copies than the right, out of `count` in all.
#[inline(always)]
pub fn left_is_smaller(left_count: i32, count: i32) -> bool {
    left_count < count - left_count
}

/// Appends each of the 16 items at `from` to the child whose mask has it, at that child's end.
#[inline(always)]
fn divide_integers<S: Simd>(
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

/// Does what [`divide_integers`] does, for doubles, of which 16 take two vectors.
#[inline(always)]
fn divide_doubles<S: Simd>(
    simd: S,
    items: &mut [f64],
    from: usize,
    masks: [mask32x16<S>; 2],
    ends: [usize; 2],
) {
    let low: f64x8<S> = load(simd, items, from);
    let high: f64x8<S> = load(simd, items, from + DOUBLE_LANES);
    for (mask, end) in masks.into_iter().zip(ends) {
        let low_bits = mask.to_bitmask() & ((1 << DOUBLE_LANES) - 1);
        let high_bits = mask.to_bitmask() >> DOUBLE_LANES;
        store(low.compress(mask64x8::from_bitmask(simd, low_bits)), items, end);
        let middle = end + low_bits.count_ones() as usize;
        store(high.compress(mask64x8::from_bitmask(simd, high_bits)), items, middle);
    }
}
