//! Taking rows down a tree.
//!
//! Many walks advance together, one level of the tree at a time. A scalar pass only loads each
//! walk's node and rank, so that the loads overlap. That pass comes in two forms: `general` asks a
//! closure which row to read, and `direct` is quicker for the usual cases. Vector passes then apply
//! the split rule (`step`) and set aside the walks that have ended (`list`).
//!
//! # Glossary
//!
//! | word | meaning |
//! |---|---|
//! | walk | One row on its way down a tree, perhaps with one set of predictors changed. |
//! | block | Up to [`BLOCK_ROWS`] rows that are walked together. |
//! | slot | A row's place in its block. |
//! | set | Some predictors that are shuffled or barred together. |
//! | tag | One word that holds a walk's slot in its low bits and its set in the rest. |
//! | entry | Where a walk stands: a node's number, with a flag if that node is a leaf. |
//! | start | The place where a row's ranks begin, in the table that is stored row after row. |
//! | cell | The place of one rank in that table: a row's start plus a predictor's index. |
//! | donor | The row that lends its values of a set to another row, in a shuffle. |
//! | parting | A node on a row's own path at which its donor's value would go the other way. |
//! | carry | A walk carries a row's start when that moves along with it in the list of walks. |

mod direct;
mod general;
mod list;
mod step;

use fearless_simd::Level;

pub(crate) use self::direct::Reading;
pub use self::list::{BLOCK_ROWS, MAX_SETS, Walk, Walks};
pub use self::step::NOTED_PREDICTORS;
use crate::lanes::{Buffer, LANES};
use crate::tree::NodeWords;
use crate::{Dataset, Tree};

/// The rows that [`Walker::leaves`] takes down a tree at a time.
const ROWS_AT_A_TIME: usize = BLOCK_ROWS / 2;

/// One thread's memory for walks.
pub(crate) struct Walker {
    /// The vector instructions to use.
    level: Level,
    /// The walks that are under way.
    pub walks: Walks,
    /// The walks that have reached their leaves.
    pub ended: Walks,
    /// A walk for each parting, which stands at the child that the donor's value goes to, and has
    /// the node's predictor in place of a set. See also [`NOTED_PREDICTORS`].
    pub partings: Walks,
    /// A copy of the node at which each walk stands.
    nodes: Buffer<NodeWords>,
    /// The rank that each walk follows at that node.
    followed_ranks: Buffer<u32>,
    /// Its donor's rank there, when partings are looked for.
    donor_ranks: Buffer<u32>,
}

impl Walker {
    pub fn new(level: Level) -> Self {
        Self {
            level,
            walks: Walks::default(),
            ended: Walks::default(),
            partings: Walks::default(),
            nodes: Buffer::default(),
            followed_ranks: Buffer::default(),
            donor_ranks: Buffer::default(),
        }
    }

    /// Starts a walk from the root for each of `slots`.
    pub fn start(&mut self, tree: &Tree, slots: impl ExactSizeIterator<Item = usize>) {
        let root = tree.topology.entry(0);
        self.walks.extend(slots.len(), slots.map(|slot| (Walk::new(root, slot, 0), true)));
    }

    /// Returns the leaf that each of `rows` reaches.
    pub fn leaves(&mut self, tree: &Tree, data: &Dataset, rows: &[u32]) -> Vec<u32> {
        self.leaves_in_blocks(tree, data, rows, |walker, starts| {
            walker.finish_in_one_row(tree, data, |walk| starts[walk.slot()])
        })
    }

    /// Returns the leaf that each of `rows` reaches when it reads some predictors from other rows.
    /// `redirect` turns a row's own start and a predictor into the start of the row to read.
    pub fn redirected_leaves(
        &mut self,
        tree: &Tree,
        data: &Dataset,
        rows: &[u32],
        redirect: impl Fn(usize, u32) -> usize,
    ) -> Vec<u32> {
        self.leaves_in_blocks(tree, data, rows, |walker, starts| {
            walker.finish(tree, data, |walk, predictor| [redirect(starts[walk.slot()], predictor)]);
        })
    }

    /// Takes the walks to their leaves. Each reads one row throughout, whose start `start_of`
    /// gives.
    #[inline(always)]
    pub fn finish_in_one_row(
        &mut self,
        tree: &Tree,
        data: &Dataset,
        start_of: impl Fn(Walk) -> usize + Copy,
    ) {
        if Self::can_carry(data) {
            self.walks.carry(start_of);
            self.finish_directly(tree, data, Reading::Carried);
        } else {
            self.finish(tree, data, move |walk, _| [start_of(walk)]);
        }
    }

    /// Starts the walks of `rows` a block at a time, and collects their leaves. `finish` must take
    /// each block's walks to their ends, and is told the start of each slot's row.
    #[inline(always)]
    fn leaves_in_blocks(
        &mut self,
        tree: &Tree,
        data: &Dataset,
        rows: &[u32],
        finish: impl Fn(&mut Self, &[usize; BLOCK_ROWS]),
    ) -> Vec<u32> {
        let mut leaves = vec![0; rows.len()];
        let mut starts = [0; BLOCK_ROWS];
        for (rows, leaves) in rows.chunks(ROWS_AT_A_TIME).zip(leaves.chunks_mut(ROWS_AT_A_TIME)) {
            for (start, &row) in starts.iter_mut().zip(rows) {
                *start = row as usize * data.predictors().len();
            }
            data.warm(rows);
            self.start(tree, 0..rows.len());
            finish(self, &starts);
            self.ended.iter().for_each(|walk| leaves[walk.slot()] = walk.node());
        }
        leaves
    }

    /// Forgets the last results, and sets aside the walks that start at a leaf.
    fn begin<const CARRYING: bool>(&mut self) {
        self.ended.clear();
        self.partings.clear();
        self.nodes.reserve(self.walks.len + LANES);
        self.followed_ranks.reserve(self.walks.len);
        self.donor_ranks.reserve(self.walks.len);
        self.walks.move_ended::<CARRYING>(self.level, &mut self.ended);
    }
}
