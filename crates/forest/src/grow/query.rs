//! What a search is told about its node.

use super::node_response::NodeResponse;
use super::row_cache::RowCache;
use crate::{Dataset, Key};

/// One node's question to either search.
#[derive(Clone, Copy)]
pub struct Query<'a> {
    pub data: &'a Dataset,
    pub response: &'a NodeResponse,
    /// Padded to a multiple of four with rows of no mass.
    pub rows: &'a [i32],
    pub len: usize,
    pub row_cache: &'a RowCache<'a>,
    pub cached: bool,
    /// In the random order of their drawing. Of equal candidates the first wins.
    pub candidates: &'a [u32],
    pub key: Key,
}

impl Query<'_> {
    /// Reads the node's ranks of each of `predictors` into its own `width` of `keys`.
    #[inline(always)]
    pub fn gather(&self, predictors: &[u32], keys: &mut [i32], width: usize) {
        self.row_cache.gather((self.rows, self.cached), predictors, keys, width);
    }

    /// Picks one of a predictor's equally good cuts.
    #[inline(always)]
    pub fn break_tie(&self, ties: usize) -> usize {
        self.key.child(3).stream().below(ties)
    }
}
