//! Buffers and small helpers for vectors of 16 lanes.
//!
//! The width is fixed, not the processor's own, so that every processor adds in the same order.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use fearless_simd::{f64x8, i32x16, mask32x16};

/// A vector holds this many 32-bit numbers.
pub const LANES: usize = 16;
/// A vector holds this many doubles.
pub const DOUBLE_LANES: usize = LANES / 2;
/// Hot scalar loops take this many items a turn, so their inputs are padded to a multiple of it.
pub const UNROLL: usize = 4;

/// Rounds `len` up to whole vectors.
#[inline(always)]
pub fn padded(len: usize) -> usize {
    len.next_multiple_of(LANES)
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct CacheLine([u8; 64]);

/// A slice that starts on a cache line, so that no vector load straddles two.
pub struct Buffer<T>(Vec<CacheLine>, PhantomData<T>);

impl<T> Default for Buffer<T> {
    fn default() -> Self {
        Self(Vec::new(), PhantomData)
    }
}

impl<T: Pod> Buffer<T> {
    /// Grows to at least `len` items, keeping those that it has.
    #[inline(always)]
    pub fn reserve(&mut self, len: usize) {
        if len > self.len() {
            self.grow(len);
        }
    }

    #[cold]
    fn grow(&mut self, len: usize) {
        let lines = (padded(len) * size_of::<T>()).div_ceil(size_of::<CacheLine>());
        self.0.resize(lines, CacheLine::zeroed());
    }
}

impl<T: Pod> Deref for Buffer<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        bytemuck::cast_slice(&self.0)
    }
}

impl<T: Pod> DerefMut for Buffer<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut(&mut self.0)
    }
}

/// Reads the vector that starts at item `at`.
#[inline(always)]
pub fn load<S: Simd, V: SimdBase<S>>(simd: S, items: &[V::Element], at: usize) -> V {
    V::from_slice(simd, &items[at..at + V::LEN])
}

/// Writes `vector` from item `at` on.
#[inline(always)]
pub fn store<S: Simd, V: SimdBase<S>>(vector: V, items: &mut [V::Element], at: usize) {
    vector.store_slice(&mut items[at..at + V::LEN]);
}

#[inline(always)]
pub fn lane_numbers<S: Simd>(simd: S) -> i32x16<S> {
    i32x16::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15])
}

/// Marks the lanes of the vector at `at` that hold one of the first `len` items, and not padding.
#[inline(always)]
pub fn live<S: Simd>(simd: S, at: usize, len: usize) -> mask32x16<S> {
    lane_numbers(simd).simd_lt((len - at) as i32)
}

/// Returns `values` where `mask` is set, and `other` elsewhere.
#[inline(always)]
pub fn masked<S: Simd>(mask: mask32x16<S>, values: i32x16<S>, other: i32) -> i32x16<S> {
    mask.select(values, i32x16::splat(values.simd, other))
}

/// Gives each lane the total of the lanes up to and including it.
#[inline(always)]
pub fn running_sum<S: Simd>(mut values: i32x16<S>) -> i32x16<S> {
    values += values.shift_elements_right::<1>(0);
    values += values.shift_elements_right::<2>(0);
    values += values.shift_elements_right::<4>(0);
    values + values.shift_elements_right::<8>(0)
}

/// Adds the lanes in one fixed order, so that every processor rounds alike.
#[inline(always)]
pub fn ordered_sum<S: Simd>(values: f64x8<S>) -> f64 {
    let (low, high) = values.split();
    let (low, high) = (low + high).split();
    let pair = low + high;
    pair[0] + pair[1]
}

/// Rounds 16 doubles to the nearest integers, which must fit in 32 bits.
#[inline(always)]
pub fn round_to_integers<S: Simd>(low: f64x8<S>, high: f64x8<S>) -> i32x16<S> {
    // Adding 1.5 x 2^52 leaves the integer in the low bits, on processors with no such conversion.
    const SHIFT: f64 = 6_755_399_441_055_744.0;
    let low: i32x16<S> = (low + SHIFT).bitcast();
    low.unzip_low((high + SHIFT).bitcast::<i32x16<S>>())
}

/// Converts the first eight lanes and the last eight lanes to doubles.
#[inline(always)]
pub fn to_doubles<S: Simd>(values: i32x16<S>) -> [f64x8<S>; 2] {
    let mut doubles = [0.0; LANES];
    for (double, value) in doubles.iter_mut().zip(values.to_array()) {
        *double = f64::from(value);
    }
    [load(values.simd, &doubles, 0), load(values.simd, &doubles, DOUBLE_LANES)]
}

/// Returns the place of the set bit that has `skip` set bits below it.
#[inline(always)]
pub fn nth_bit(mut bits: u64, skip: usize) -> usize {
    for _ in 0..skip {
        bits &= bits - 1;
    }
    bits.trailing_zeros() as usize
}
