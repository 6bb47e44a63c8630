//! Taking rows down a tree.
//!
//! Many walks advance in step and finished ones drop out without a branch, so the processor
//! overlaps their loads instead of waiting for each.

use std::hint::select_unpredictable;

use crate::dataset::{Rank, Ranks, with_ranks};
use crate::{Dataset, Tree};

/// Walks in step. More would spill out of the fastest cache.
const BATCH: usize = 512;

/// A row on its way down a tree, reading one unit's predictors from a donor row.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Walk {
    /// The leaf, once the walk has ended.
    pub node: u32,
    pub row: u32,
    pub unit: u32,
    pub(crate) donor: u32,
}

/// Ranks laid out by row.
#[derive(Clone, Copy)]
pub(crate) struct Rows<'a> {
    pub ranks: &'a Ranks,
    pub width: usize,
    /// No factors and no blanks.
    pub plain: bool,
}

impl<'a> From<&'a Dataset> for Rows<'a> {
    fn from(data: &'a Dataset) -> Self {
        Self { ranks: data.by_row(), width: data.predictors().len(), plain: data.is_plain() }
    }
}

/// Sets `leaves` to the leaf that each of `rows` reaches.
pub(crate) fn find_leaves(tree: &Tree, data: Rows<'_>, rows: &[u32], leaves: &mut Vec<u32>) {
    leaves.clear();
    leaves.resize(rows.len(), 0);
    let mut walks = [Walk::default(); BATCH];
    let mut ended = [Walk::default(); BATCH];
    for (rows, leaves) in rows.chunks(BATCH).zip(leaves.chunks_mut(BATCH)) {
        for (place, (walk, &row)) in walks.iter_mut().zip(rows).enumerate() {
            // Nothing is read from a donor, so the unit is free to carry the row's place.
            *walk = Walk { node: 0, row, unit: place as u32, donor: row };
        }
        finish(tree, data, &mut walks[..rows.len()], &mut ended, |_, _| false);
        ended[..rows.len()].iter().for_each(|walk| leaves[walk.unit as usize] = walk.node);
    }
}

/// Takes `walks` to their leaves, and writes them to `ended` in no set order. A walk reads a
/// predictor from its donor where `borrows(predictor, unit)`.
#[inline(always)]
pub(crate) fn finish(
    tree: &Tree,
    data: Rows<'_>,
    walks: &mut [Walk],
    ended: &mut [Walk],
    borrows: impl Fn(u32, u32) -> bool + Copy,
) {
    for (walks, ended) in walks.chunks_mut(BATCH).zip(ended.chunks_mut(BATCH)) {
        with_ranks!(data.ranks, ranks => match data.plain {
            true => finish_batch::<_, true>(tree, ranks, data.width, walks, ended, borrows),
            false => finish_batch::<_, false>(tree, ranks, data.width, walks, ended, borrows),
        });
    }
}

#[inline(never)]
fn finish_batch<R: Rank, const PLAIN: bool>(
    tree: &Tree,
    ranks: &[R],
    width: usize,
    walks: &mut [Walk],
    ended: &mut [Walk],
    borrows: impl Fn(u32, u32) -> bool,
) {
    const STEPS_PER_PASS: usize = 2;
    let nodes = &tree.nodes[..];
    let (mut live, mut done) = (walks.len(), 0);
    while live > 0 {
        let mut kept = 0;
        for place in 0..live {
            let mut walk = walks[place];
            let (own, donor) = (walk.row as usize * width, walk.donor as usize * width);
            let mut from = walk.node;
            for _ in 0..STEPS_PER_PASS {
                from = walk.node;
                let node = nodes[from as usize];
                let start = select_unpredictable(borrows(node.predictor(), walk.unit), donor, own);
                let rank = ranks[start + node.predictor() as usize].wide();
                walk.node = node.left + u32::from(tree.goes_right::<PLAIN>(node, rank));
            }
            let at_leaf = walk.node == from;
            walks[kept] = walk;
            ended[done] = walk;
            kept += usize::from(!at_leaf);
            done += usize::from(at_leaf);
        }
        live = kept;
    }
}
