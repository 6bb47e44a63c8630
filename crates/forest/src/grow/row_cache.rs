//! Where a node reads its ranks: from the columns, or row by row once its rows lie far apart.
//!
//! Rows that lie far apart take a cache line each from every column, whereas one row's ranks share
//! a few lines. In a large table such a node's rows are first copied side by side, so that its
//! whole subtree grows in the processor's cache.

use super::keys::gather;
use super::sample::SMALL_ROWS;
use crate::Dataset;
use crate::dataset::{Ranks, with_ranks};

/// Rows lie far apart when a node has fewer than one in this many.
const SCATTERED: usize = 8;
/// A wider table is always read by column, because a node reads too little of each row.
const MAX_PREDICTORS: usize = 128;
/// This many bytes of rows are expected to stay in the processor's cache.
const CACHED_BYTES: usize = 1 << 19;
/// Rows are fetched this many at a time before they are copied.
const WARMED_ROWS: usize = 256;

/// One thread's way to the ranks of the subtree that it is growing.
pub struct RowCache<'a> {
    data: &'a Dataset,
    /// A node with at most this many rows is read by row.
    pub capacity: usize,
    /// The copies of the subtree's rows. There are none if the whole table is small enough to be
    /// read in place.
    copies: Option<Ranks>,
}

impl<'a> RowCache<'a> {
    pub fn new(data: &'a Dataset) -> Self {
        let width = data.predictors().len();
        let cached_rows = CACHED_BYTES / data.row_bytes();
        let capacity = if width <= MAX_PREDICTORS {
            (data.rows() / SCATTERED).min(cached_rows).max(SMALL_ROWS)
        } else {
            0
        };
        let copies =
            (data.rows() > 2 * cached_rows).then(|| data.by_row().zeros_alike(capacity * width));
        Self { data, capacity, copies }
    }

    /// Takes in a node in place of the one before. Each of its `rows` is replaced by the place
    /// where that row's ranks start.
    pub fn take(&mut self, rows: &mut [i32]) {
        let width = self.data.predictors().len();
        let Some(copies) = &mut self.copies else {
            return rows.iter_mut().for_each(|row| *row *= width as i32);
        };
        let table = self.data.by_row().as_bytes();
        let bytes = self.data.row_bytes();
        let copies = copies.as_bytes_mut();
        for (rows, copies) in rows.chunks(WARMED_ROWS).zip(copies.chunks_mut(WARMED_ROWS * bytes)) {
            self.data.warm(bytemuck::cast_slice(rows));
            for (&row, copy) in rows.iter().zip(copies.chunks_exact_mut(bytes)) {
                copy.copy_from_slice(&table[row as usize * bytes..][..bytes]);
            }
        }
        rows.iter_mut().zip((0..).step_by(width)).for_each(|(row, start)| *row = start);
    }

    /// Reads the ranks of `rows` into `keys`, where each of `predictors` gets `width` places.
    /// `cached` says whether the rows have been through [`Self::take`].
    #[inline(always)]
    pub fn gather(
        &self,
        rows: &[i32],
        cached: bool,
        predictors: &[u32],
        keys: &mut [i32],
        width: usize,
    ) {
        let stretches = predictors.iter().zip(keys.chunks_exact_mut(width));
        if cached {
            with_ranks!(self.by_row(), ranks => {
                for (&predictor, keys) in stretches {
                    gather(&ranks[predictor as usize..], rows, keys);
                }
            });
        } else {
            for (&predictor, keys) in stretches {
                let column = &self.data.predictors()[predictor as usize].ranks;
                with_ranks!(column, ranks => gather(ranks, rows, keys));
            }
        }
    }

    /// Reads one rank, as [`Self::gather`] does.
    #[inline(always)]
    pub fn rank(&self, row: i32, cached: bool, predictor: u32) -> u32 {
        if cached {
            self.by_row().get(row as usize + predictor as usize)
        } else {
            self.data.predictors()[predictor as usize].rank(row as usize)
        }
    }

    /// The ranks that cached rows point into.
    #[inline(always)]
    fn by_row(&self) -> &Ranks {
        self.copies.as_ref().unwrap_or(self.data.by_row())
    }
}
