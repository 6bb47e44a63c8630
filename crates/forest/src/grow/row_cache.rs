//! Where a node reads its ranks: from the columns, or row by row once its rows lie far apart.
//!
//! Scattered rows take a cache line each from every column, but share lines by row. Those of a large
//! table are first copied side by side, so that their whole subtree grows in cache.

use super::keys::gather;
use super::sample::SMALL_ROWS;
use crate::Dataset;
use crate::dataset::{Ranks, with_ranks};

/// Rows lie far apart when a node has fewer than one in this many.
const SCATTERED: usize = 8;
/// Of a longer row, too little is ever read.
const MAX_PREDICTORS: usize = 128;
const CACHED_BYTES: usize = 1 << 19;
const WARMED_ROWS: usize = 256;

pub struct RowCache<'a> {
    data: &'a Dataset,
    /// A node with at most this many rows is read by row.
    pub capacity: usize,
    /// `None` if the whole table stays in cache.
    copies: Option<Ranks>,
}

impl<'a> RowCache<'a> {
    pub fn new(data: &'a Dataset) -> Self {
        let width = data.predictors().len();
        let cached_rows = CACHED_BYTES / data.row_bytes();
        let capacity = match width <= MAX_PREDICTORS {
            true => (data.rows() / SCATTERED).min(cached_rows).max(SMALL_ROWS),
            false => 0,
        };
        let copies =
            (data.rows() > 2 * cached_rows).then(|| data.by_row().zeros_alike(capacity * width));
        Self { data, capacity, copies }
    }

    /// Shelves a node, whose `rows` become the starts of their ranks. It replaces the one before.
    pub fn take(&mut self, rows: &mut [i32]) {
        let width = self.data.predictors().len();
        let Some(copies) = &mut self.copies else {
            return rows.iter_mut().for_each(|row| *row *= width as i32);
        };
        let (table, bytes) = (self.data.by_row().as_bytes(), self.data.row_bytes());
        let copies = copies.as_bytes_mut();
        for (rows, copies) in rows.chunks(WARMED_ROWS).zip(copies.chunks_mut(WARMED_ROWS * bytes)) {
            self.data.warm(bytemuck::cast_slice(rows));
            for (&row, copy) in rows.iter().zip(copies.chunks_exact_mut(bytes)) {
                copy.copy_from_slice(&table[row as usize * bytes..][..bytes]);
            }
        }
        rows.iter_mut().zip((0..).step_by(width)).for_each(|(row, start)| *row = start);
    }

    /// Reads the ranks that `rows` have of each of `predictors` into its own `width` of `keys`.
    #[inline(always)]
    pub fn gather(
        &self,
        (rows, cached): (&[i32], bool),
        predictors: &[u32],
        keys: &mut [i32],
        width: usize,
    ) {
        let slots = predictors.iter().zip(keys.chunks_exact_mut(width));
        if cached {
            with_ranks!(self.copies.as_ref().unwrap_or(self.data.by_row()), ranks => {
                for (&predictor, keys) in slots {
                    gather(&ranks[predictor as usize..], rows, keys);
                }
            });
        } else {
            for (&predictor, keys) in slots {
                with_ranks!(&self.data.predictors()[predictor as usize].ranks, ranks => gather(ranks, rows, keys));
            }
        }
    }

    #[inline(always)]
    pub fn rank(&self, (row, cached): (i32, bool), predictor: u32) -> u32 {
        match cached {
            true => self
                .copies
                .as_ref()
                .unwrap_or(self.data.by_row())
                .get(row as usize + predictor as usize),
            false => self.data.predictors()[predictor as usize].rank(row as usize),
        }
    }
}
