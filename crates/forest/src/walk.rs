//! Taking rows down a tree.
//!
//! Many walks advance in step and finished ones drop out without a branch, so the processor
//! overlaps their loads instead of waiting for each.

use crate::dataset::{Rank, Ranks, with_ranks};
use crate::{Dataset, Tree};

/// Rows are walked, and results come, in blocks of at most this many.
pub const BLOCK_ROWS: usize = 256;
/// Walks in step. More would spill out of the fastest cache.
const BATCH: usize = 1024;

/// A (row, unit) pair on its way down a tree, in one word so that it moves in one instruction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Walk(u64);

impl Walk {
    #[inline(always)]
    pub(crate) fn new(node: u32, slot: usize, unit: u32) -> Self {
        Self(u64::from(node) | (slot as u64) << 32 | u64::from(unit) << 40)
    }

    /// The leaf, once the walk has ended.
    #[inline(always)]
    pub fn node(self) -> u32 {
        self.0 as u32
    }

    /// The row's place in its block.
    #[inline(always)]
    pub fn slot(self) -> usize {
        usize::from((self.0 >> 32) as u8)
    }

    #[inline(always)]
    pub fn unit(self) -> u32 {
        (self.0 >> 40) as u32
    }

    #[inline(always)]
    pub(crate) fn at(self, node: u32) -> Self {
        Self(self.0 >> 32 << 32 | u64::from(node))
    }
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

/// Where a walk finds its ranks: the start of the row to read for a predictor.
pub(crate) trait Reader: Fn(Walk, u32) -> usize + Copy {}
impl<T: Fn(Walk, u32) -> usize + Copy> Reader for T {}

/// Sets `leaves` to the leaf that each of `rows` reaches.
pub(crate) fn find_leaves(tree: &Tree, data: Rows<'_>, rows: &[u32], leaves: &mut Vec<u32>) {
    find_leaves_by(tree, data, rows, |own, _| own, leaves);
}

/// The same, reading each predictor from the row that starts at `redirect(own start, predictor)`.
pub(crate) fn find_leaves_by(
    tree: &Tree,
    data: Rows<'_>,
    rows: &[u32],
    redirect: impl Fn(usize, u32) -> usize + Copy,
    leaves: &mut Vec<u32>,
) {
    leaves.clear();
    leaves.resize(rows.len(), 0);
    let [mut walks, mut ended] = [[Walk::default(); BLOCK_ROWS]; 2];
    let mut starts = [0; BLOCK_ROWS];
    for (rows, leaves) in rows.chunks(BLOCK_ROWS).zip(leaves.chunks_mut(BLOCK_ROWS)) {
        for (slot, &row) in rows.iter().enumerate() {
            (walks[slot], starts[slot]) = (Walk::new(0, slot, 0), row as usize * data.width);
        }
        let reader = |walk: Walk, predictor| redirect(starts[walk.slot()], predictor);
        finish(tree, data, reader, &mut walks[..rows.len()], &mut ended);
        ended[..rows.len()].iter().for_each(|walk| leaves[walk.slot()] = walk.node());
    }
}

/// Takes `walks` to their leaves, and writes them to `ended` in no set order.
#[inline(always)]
pub(crate) fn finish(
    tree: &Tree,
    data: Rows<'_>,
    reader: impl Reader,
    walks: &mut [Walk],
    ended: &mut [Walk],
) {
    for (walks, ended) in walks.chunks_mut(BATCH).zip(ended.chunks_mut(BATCH)) {
        with_ranks!(data.ranks, ranks => match data.plain {
            true => finish_batch::<_, true>(tree, ranks, reader, walks, ended),
            false => finish_batch::<_, false>(tree, ranks, reader, walks, ended),
        });
    }
}

#[inline(never)]
fn finish_batch<R: Rank, const PLAIN: bool>(
    tree: &Tree,
    ranks: &[R],
    reader: impl Reader,
    walks: &mut [Walk],
    ended: &mut [Walk],
) {
    let nodes = &tree.nodes[..];
    let next = |walk: Walk| {
        let node = nodes[walk.node() as usize];
        let rank = ranks[reader(walk, node.predictor()) + node.predictor() as usize].wide();
        node.left + u32::from(tree.goes_right::<PLAIN>(node, rank))
    };
    finish_by(walks, ended, next, |at| nodes[at as usize].left == at);
}

/// As [`finish`], for any layout of a tree. `next` must leave a walk at a leaf where it is.
#[inline(always)]
pub(crate) fn finish_by(
    walks: &mut [Walk],
    ended: &mut [Walk],
    next: impl Fn(Walk) -> u32,
    is_leaf: impl Fn(u32) -> bool,
) {
    const STEPS_PER_PASS: usize = 3;
    let (mut live, mut done) = (walks.len(), 0);
    while live > 0 {
        // Neighbouring instructions then belong to different walks, and none waits for another.
        for _ in 0..STEPS_PER_PASS {
            for walk in &mut walks[..live] {
                *walk = walk.at(next(*walk));
            }
        }
        for place in 0..std::mem::take(&mut live) {
            let walk = walks[place];
            let at_leaf = is_leaf(walk.node());
            (walks[live], ended[done]) = (walk, walk);
            live += usize::from(!at_leaf);
            done += usize::from(at_leaf);
        }
    }
}
