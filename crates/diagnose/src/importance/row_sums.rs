//! Sums over trees for every pair of a predictor set and a row, which any thread may add to in
//! any order.

use std::sync::{Mutex, MutexGuard};

use memmap2::MmapMut;
use serde::{Deserialize, Serialize};
use silvics_forest::{BLOCK_ROWS, Error, Result, Walk};

/// Rounds terms to whole steps of a size so chosen that no sum of them ever needs rounding. The
/// sums then do not depend on the order of the trees, or on where each was grown.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Grid {
    /// Any sum, added to this, stays within one power of two, where doubles are evenly spaced.
    offset: f64,
}

impl Grid {
    /// Makes a grid for sums of up to `terms` numbers, none larger than `bound` in size.
    pub fn new(bound: f64, terms: usize) -> Self {
        let reach = (bound * terms as f64).max(f64::MIN_POSITIVE);
        let power_below = f64::from_bits(reach.to_bits() & f64::INFINITY.to_bits());
        Self { offset: 6.0 * power_below }
    }

    #[inline(always)]
    pub fn snap(self, term: f64) -> f64 {
        (term + self.offset) - self.offset
    }
}

/// The sums, block of rows after block. A block holds each set's rows in turn, `channels`
/// numbers a row.
pub struct RowSums {
    /// The memory is mapped, so that it can ask for huge pages: small ones cost more to fault in
    /// than to fill.
    memory: MmapMut,
    sets: usize,
    channels: usize,
}

/// The sums as threads share them, with a lock for each block.
pub struct SharedSums<'a>(Vec<Mutex<BlockSums<'a>>>);

/// The sums of one block of rows.
pub struct BlockSums<'a> {
    sums: &'a mut [f64],
    rows: usize,
    channels: usize,
}

impl RowSums {
    pub fn new(rows: usize, sets: usize, channels: usize) -> Result<Self> {
        let memory = MmapMut::map_anon(rows * sets * channels * size_of::<f64>())
            .map_err(|cause| Error::Memory(format!("there is no memory for the sums: {cause}")))?;
        // Advice may be refused, and nothing but speed depends on it.
        #[cfg(target_os = "linux")]
        let _ = memory.advise(memmap2::Advice::HugePage);
        Ok(Self { memory, sets, channels })
    }

    pub fn values(&self) -> &[f64] {
        bytemuck::cast_slice(&self.memory)
    }

    pub fn shared(&mut self) -> SharedSums<'_> {
        let channels = self.channels;
        let row_len = self.sets * channels;
        let of_block = |sums| {
            let sums: &mut [f64] = sums;
            Mutex::new(BlockSums { rows: sums.len() / row_len, sums, channels })
        };
        let values = bytemuck::cast_slice_mut(&mut self.memory);
        SharedSums(values.chunks_mut(BLOCK_ROWS * row_len).map(of_block).collect())
    }

    /// Calls `visit` with each row and its channels for `set`.
    #[inline(always)]
    pub fn for_each_row(&self, set: usize, mut visit: impl FnMut(usize, &[f64])) {
        let blocks = self.values().chunks(BLOCK_ROWS * self.sets * self.channels);
        for (block, of_block) in blocks.enumerate() {
            let len = of_block.len() / self.sets;
            let rows = of_block[set * len..][..len].chunks_exact(self.channels);
            rows.enumerate().for_each(|(place, sums)| visit(block * BLOCK_ROWS + place, sums));
        }
    }

    /// Adds the values of other sums of the same shape.
    pub fn add(&mut self, values: &[f64]) {
        let own: &mut [f64] = bytemuck::cast_slice_mut(&mut self.memory);
        own.iter_mut().zip(values).for_each(|(own, other)| *own += other);
    }
}

impl<'a> SharedSums<'a> {
    pub fn lock(&self, block: usize) -> MutexGuard<'_, BlockSums<'a>> {
        self.0[block].lock().unwrap()
    }
}

impl BlockSums<'_> {
    /// The sums, and where among them a walk's channels start.
    #[inline(always)]
    pub fn open(&mut self) -> (&mut [f64], impl Fn(Walk) -> usize + use<>) {
        let Self { rows, channels, .. } = *self;
        (self.sums, move |walk: Walk| (walk.set() as usize * rows + walk.slot()) * channels)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn snapped_terms_sum_alike_in_either_order() {
        let terms: Vec<f64> =
            (1..=1000).map(|k| 3.0 * libm::sin(f64::from(k)) / f64::from(k % 7 + 1)).collect();
        let grid = Grid::new(3.0, terms.len());
        let snapped = terms.iter().map(|&term| grid.snap(term));
        assert_ne!(terms.iter().sum::<f64>(), terms.iter().rev().sum::<f64>());
        assert_eq!(snapped.clone().sum::<f64>(), snapped.clone().rev().sum::<f64>());
        assert!((snapped.sum::<f64>() - terms.iter().sum::<f64>()).abs() < 1e-9);
    }
}
