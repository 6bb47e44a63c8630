//! What a search is told about its node.

use super::keys::gather;
use super::tally::Tally;
use crate::dataset::with_ranks;
use crate::{Dataset, Key};

const SCATTERED: usize = 16;
const MAX_PREDICTORS_BY_ROW: usize = 128;
const MAX_CELLS_BY_ROW: usize = 400_000;

/// One node's question to either search.
#[derive(Clone, Copy)]
pub struct Query<'a> {
    pub data: &'a Dataset,
    pub tally: &'a Tally,
    /// Padded to a multiple of four with rows of no mass.
    pub rows: &'a [i32],
    pub len: usize,
    /// In the random order of their drawing. Of equal candidates the first wins.
    pub candidates: &'a [u32],
    pub key: Key,
}

impl Query<'_> {
    /// Reads the node's ranks of each of `predictors` into its own `width` of `keys`.
    #[inline(always)]
    pub fn gather(&self, predictors: &[u32], keys: &mut [i32], width: usize) {
        let (columns, slots) =
            (self.data.predictors(), predictors.iter().zip(keys.chunks_exact_mut(width)));
        // Scattered rows take a cache line each from every column, but share lines by row. Their
        // subtree then stays in cache.
        let scattered =
            self.len <= super::sample::SMALL_ROWS || self.len * SCATTERED < self.data.rows();
        if scattered
            && columns.len() <= MAX_PREDICTORS_BY_ROW
            && self.len * columns.len() <= MAX_CELLS_BY_ROW
        {
            with_ranks!(self.data.by_row(), ranks => for (&predictor, keys) in slots {
                gather(&ranks[predictor as usize..], columns.len(), self.rows, keys);
            });
        } else {
            for (&predictor, keys) in slots {
                with_ranks!(&columns[predictor as usize].ranks, ranks => gather(ranks, 1, self.rows, keys));
            }
        }
    }

    /// Picks one of a predictor's equally good cuts.
    #[inline(always)]
    pub fn break_tie(&self, ties: usize) -> usize {
        self.key.child(3).stream().below(ties)
    }
}
