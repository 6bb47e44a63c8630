//! What a search is told about its node.

use super::node_response::NodeResponse;
use super::row_cache::RowCache;
use super::streams;
use crate::{Dataset, Key};

/// A node, and the candidates that are to be searched in it.
#[derive(Clone, Copy)]
pub struct Query<'a> {
    pub data: &'a Dataset,
    pub response: &'a NodeResponse,
    /// The node's rows, padded to a multiple of [`crate::lanes::UNROLL`].
    pub rows: &'a [i32],
    /// The number of rows without the padding.
    pub len: usize,
    pub row_cache: &'a RowCache<'a>,
    /// Whether `rows` holds places in the row cache instead of row numbers.
    pub cached: bool,
    /// The candidates in the random order of their drawing. Of equally good ones the first wins.
    pub candidates: &'a [u32],
    pub random_key: Key,
}

impl Query<'_> {
    /// Reads the node's ranks into `keys`, where each of `predictors` gets `width` places.
    #[inline(always)]
    pub fn gather(&self, predictors: &[u32], keys: &mut [i32], width: usize) {
        self.row_cache.gather(self.rows, self.cached, predictors, keys, width);
    }

    /// Whether all the rows have one value of `predictor`. It reads them one by one, which suits
    /// only the smallest nodes.
    #[inline(always)]
    pub fn is_constant(&self, predictor: u32) -> bool {
        let rank = |row: i32| self.row_cache.rank(row, self.cached, predictor);
        self.rows[1..self.len].iter().all(|&row| rank(row) == rank(self.rows[0]))
    }

    /// Picks one of a predictor's `ties` equally good cuts at random.
    #[inline(always)]
    pub fn break_tie(&self, ties: usize) -> usize {
        streams::for_ties(self.random_key).below(ties)
    }
}
