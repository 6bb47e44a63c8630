//! Sums over trees for every (unit, row) pair, which any thread may add to in any order.

use std::sync::{Mutex, MutexGuard};

use serde::{Deserialize, Serialize};
use silvics_forest::{BLOCK_ROWS, Walk};

/// Rounds terms to whole steps of a size so chosen that no sum of them ever needs rounding. The sums
/// then do not depend on the order of the trees, or on where each was grown.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Grid(f64);

impl Grid {
    /// For sums of up to `terms` numbers, none larger than `bound` in size.
    pub fn new(bound: f64, terms: usize) -> Self {
        let reach = (bound * terms as f64).max(f64::MIN_POSITIVE);
        let power_below = f64::from_bits(reach.to_bits() & f64::INFINITY.to_bits());
        Self(6.0 * power_below)
    }

    #[inline(always)]
    pub fn snap(self, term: f64) -> f64 {
        (term + self.0) - self.0
    }
}

/// A stripe for each block of rows, which holds each unit's rows in turn, `channels` numbers a row.
pub struct Stripes {
    stripes: Vec<Mutex<Vec<f64>>>,
    rows: usize,
    units: usize,
    channels: usize,
}

pub struct Stripe<'a> {
    sums: MutexGuard<'a, Vec<f64>>,
    rows: usize,
    channels: usize,
}

impl Stripes {
    pub fn new(rows: usize, units: usize, channels: usize) -> Self {
        let stripes = (0..rows.div_ceil(BLOCK_ROWS)).map(|_| Mutex::default()).collect();
        Self { stripes, rows, units, channels }
    }

    fn rows_in(&self, block: usize) -> usize {
        BLOCK_ROWS.min(self.rows - block * BLOCK_ROWS)
    }

    /// The stripe is allocated on first use, so that the threads share that work.
    pub fn lock(&self, block: usize) -> Stripe<'_> {
        let (mut sums, rows) = (self.stripes[block].lock().unwrap(), self.rows_in(block));
        sums.resize(self.units * rows * self.channels, 0.0);
        Stripe { sums, rows, channels: self.channels }
    }

    pub fn finish(self) -> Sums {
        (0..self.stripes.len()).for_each(|block| drop(self.lock(block)));
        let stripes = self.stripes.into_iter().map(|stripe| stripe.into_inner().unwrap()).collect();
        Sums { stripes, units: self.units, channels: self.channels }
    }
}

impl Stripe<'_> {
    #[inline(always)]
    pub fn of(&mut self, walk: Walk) -> &mut [f64] {
        let start = (walk.unit() as usize * self.rows + walk.slot()) * self.channels;
        &mut self.sums[start..start + self.channels]
    }
}

#[derive(Serialize, Deserialize)]
pub struct Sums {
    stripes: Vec<Vec<f64>>,
    units: usize,
    channels: usize,
}

impl Sums {
    /// Calls `visit` with each row and its channels for `unit`.
    #[inline(always)]
    pub fn for_each_row(&self, unit: usize, mut visit: impl FnMut(usize, &[f64])) {
        for (block, stripe) in self.stripes.iter().enumerate() {
            let len = stripe.len() / self.units;
            let rows = stripe[unit * len..][..len].chunks_exact(self.channels);
            rows.enumerate().for_each(|(place, sums)| visit(block * BLOCK_ROWS + place, sums));
        }
    }

    pub fn add(&mut self, other: &Self) {
        let pairs = self
            .stripes
            .iter_mut()
            .zip(&other.stripes)
            .flat_map(|(own, other)| own.iter_mut().zip(other));
        pairs.for_each(|(own, other)| *own += other);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn snapped_terms_sum_alike_in_either_order() {
        let terms: Vec<f64> =
            (1..=1000).map(|k| 3.0 * f64::from(k).sin() / f64::from(k % 7 + 1)).collect();
        let grid = Grid::new(3.0, terms.len());
        let snapped = terms.iter().map(|&term| grid.snap(term));
        assert_ne!(terms.iter().sum::<f64>(), terms.iter().rev().sum::<f64>());
        assert_eq!(snapped.clone().sum::<f64>(), snapped.clone().rev().sum::<f64>());
        assert!((snapped.sum::<f64>() - terms.iter().sum::<f64>()).abs() < 1e-9);
    }
}
