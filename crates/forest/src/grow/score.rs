//! The split criteria, as the searches compute them.
//!
//! Each scores 16 cuts at once from the totals to their left. Scores order the cuts of one node,
//! and are proportional to the gain. They use no fused or approximate instruction, so every
//! processor gives the same bits, and a cut ties exactly with its mirror image.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16};

/// The score of a cut that is not allowed. Real scores are never negative.
const INVALID: f32 = -1.0;
/// A search starts from this [`sortable`] score. Every allowed cut beats it, and no other cut does.
pub const NO_SCORE: i32 = -1;

/// A factor with this many levels in a node gains about as much by chance as a number does.
pub const FREE_LEVELS: usize = 8;
/// A penalised score keeps at least this share of itself, so that a factor can still split a node
/// where nothing else can.
const REMAINDER: f32 = 1e-6;

/// The formula by which the cuts of one node are scored.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Kernel {
    /// Squared error, which for two classes is half the Gini impurity.
    #[default]
    Variance,
    /// Poisson deviance.
    Poisson,
    /// Squared error summed over three or more classes.
    Gini,
}

/// A node's totals, in the integers that the searches add.
#[derive(Clone, Copy, Default)]
pub struct Totals {
    pub kernel: Kernel,
    /// Whether masses differ from counts.
    pub weighted: bool,
    pub min_leaf: i32,
    pub count: i32,
    pub mass: i32,
    pub sum: i32,
    /// The score of one row's variance. It is zero without the level penalty.
    pub level_score: f32,
    /// The node's distinct rows.
    pub rows: f32,
}

impl Totals {
    /// The level penalty of a factor that has `levels` levels in the node, and `distinct` in all.
    ///
    /// Each level of pure noise has the variance of one row, and dividing large levels at their
    /// mean explains 2 / pi of it (Cox 1957). Levels of a single row can be divided to explain all
    /// of it, so the penalty moves towards the whole variance as the levels run out of rows.
    #[inline(always)]
    pub fn penalty(&self, levels: usize, distinct: usize) -> f32 {
        if self.level_score == 0.0 || distinct <= FREE_LEVELS {
            return 0.0;
        }
        let if_large = std::f32::consts::FRAC_2_PI * levels.saturating_sub(FREE_LEVELS) as f32;
        let levels = levels as f32;
        self.level_score * (if_large + (levels - if_large) * levels / self.rows)
    }
}

/// Takes `penalty` from [`sortable`] scores. The scores of cuts that are not allowed stay negative.
#[inline(always)]
pub fn penalised<S: Simd>(scores: i32x16<S>, penalty: f32) -> i32x16<S> {
    let real: f32x16<S> = scores.bitcast();
    scores.simd_lt(0).select(scores, sortable(real - penalty).max(sortable(real * REMAINDER)))
}

/// The two sides of 16 cuts.
#[derive(Clone, Copy)]
pub struct Cuts<S: Simd> {
    left_count: i32x16<S>,
    left_mass: f32x16<S>,
    right_mass: f32x16<S>,
}

impl<S: Simd> Cuts<S> {
    #[inline(always)]
    pub fn new(totals: &Totals, left_count: i32x16<S>, left_mass: i32x16<S>) -> Self {
        let right_mass = (totals.mass - left_mass).to_float();
        Self { left_count, left_mass: left_mass.to_float(), right_mass }
    }

    /// Returns the squared difference of the two sides' means, times their squared masses.
    #[inline(always)]
    pub fn contrast(&self, left_sum: i32x16<S>, sum: i32) -> f32x16<S> {
        let left: f32x16<S> = left_sum.to_float();
        let right: f32x16<S> = (sum - left_sum).to_float();
        let difference = left * self.right_mass - right * self.left_mass;
        difference * difference
    }

    /// Scores the cuts, given the contrast of the response or the summed contrasts of the classes.
    #[inline(always)]
    pub fn score_contrast(&self, totals: &Totals, contrast: f32x16<S>) -> f32x16<S> {
        self.allow(totals, contrast / (self.left_mass * self.right_mass))
    }

    /// Scores the cuts under a criterion with one response.
    #[inline(always)]
    pub fn score(&self, totals: &Totals, left_sum: i32x16<S>) -> f32x16<S> {
        if totals.kernel != Kernel::Poisson {
            return self.score_contrast(totals, self.contrast(left_sum, totals.sum));
        }
        let right_sum = totals.sum - left_sum;
        let rate = totals.sum as f32 / totals.mass as f32;
        let gain = deviance(left_sum.to_float(), self.left_mass * rate)
            + deviance(right_sum.to_float(), self.right_mass * rate);
        self.allow(totals, gain.abs())
    }

    /// Marks as not allowed the cuts that leave a side smaller than a leaf may be.
    #[inline(always)]
    fn allow(&self, totals: &Totals, scores: f32x16<S>) -> f32x16<S> {
        let large_enough = self.left_count.simd_ge(totals.min_leaf)
            & self.left_count.simd_le(totals.count - totals.min_leaf);
        large_enough.select(scores, f32x16::splat(scores.simd, INVALID))
    }
}

/// Returns half the Poisson deviance, in a form whose rounding errors cancel near a ratio of 1. A
/// side without any count needs no case of its own, because [`ln`] of zero is finite here.
#[inline(always)]
fn deviance<S: Simd>(observed: f32x16<S>, expected: f32x16<S>) -> f32x16<S> {
    let ratio = observed / expected;
    expected * (ratio * ln(ratio) - (ratio - 1.0))
}

/// Returns the natural logarithm. It splits off the power of two that leaves a significand `s` near
/// 1, and sums the series for `ln s = 2 artanh((s - 1) / (s + 1))`.
#[inline(always)]
fn ln<S: Simd>(value: f32x16<S>) -> f32x16<S> {
    const ROOT_HALF: i32 = std::f32::consts::FRAC_1_SQRT_2.to_bits().cast_signed();
    const FRACTION_BITS: u32 = f32::MANTISSA_DIGITS - 1;
    let bits: i32x16<S> = value.bitcast();
    let exponent = (bits - ROOT_HALF) >> FRACTION_BITS;
    let significand: f32x16<S> = (bits - (exponent << FRACTION_BITS)).bitcast();
    let z = (significand - 1.0) / (significand + 1.0);
    let square = z * z;
    let tail = ((square * (2.0 / 9.0) + 2.0 / 7.0) * square + 2.0 / 5.0) * square + 2.0 / 3.0;
    exponent.to_float::<f32x16<S>>() * std::f32::consts::LN_2 + z * (tail * square + 2.0)
}

/// Returns integers that sort as the scores do, so that taking a maximum needs no rule for NaN.
#[inline(always)]
pub fn sortable<S: Simd>(scores: f32x16<S>) -> i32x16<S> {
    scores.bitcast()
}
