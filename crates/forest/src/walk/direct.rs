//! The usual walks, whose cells in the table follow from vector arithmetic alone, so that the
//! scalar passes do nothing but load.
//!
//! Against the general walk, this saves 23% to 37% of the time of a shuffle, and 9% to 21% of the
//! time to find OOB rows' leaves (on one thread with AVX-512, for the tables ames, caravan,
//! diamonds and letter).

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, u32x16};
use fearless_simd_macros::simd;

use super::list::{SLOT_BITS, SLOT_MASK};
use super::{BLOCK_ROWS, Walker};
use crate::dataset::{Rank, with_ranks};
use crate::lanes::{LANES, UNROLL, load, padded, store};
use crate::tree::{NodeWords, Nodes};
use crate::{Dataset, Tree};

/// Which rows a walk reads. Each walk carries the start of one row. It can also find its own row
/// from its slot and the number of its block.
#[derive(Clone, Copy)]
pub enum Reading {
    /// It follows the carried row.
    Carried,
    /// It follows its own row, carries its donor, and lists the partings.
    FindingPartings { block: usize },
    /// It follows its own row, but its carried donor on the one predictor that is its set.
    Borrowing { block: usize },
}

impl Walker {
    /// Whether every cell of `data` can be numbered in 32 bits, as the direct walk needs.
    pub fn can_carry(data: &Dataset) -> bool {
        u32::try_from((data.rows() + BLOCK_ROWS) * data.predictors().len()).is_ok()
    }

    /// Does what [`Self::finish`] does, for walks that each carry a row.
    pub fn finish_directly(&mut self, tree: &Tree, data: &Dataset, reading: Reading) {
        self.begin::<true>();
        let width = data.predictors().len() as u32;
        while !self.walks.is_empty() {
            let len = self.walks.len;
            copy_nodes(tree, pad_with_zeros(&mut self.walks.nodes, len), &mut self.nodes);
            dispatch!(self.level, simd => find_cells(simd, self, reading, width));
            read_cells(data, pad_with_zeros(&mut self.followed_ranks, len));
            if matches!(reading, Reading::FindingPartings { .. }) {
                read_cells(data, pad_with_zeros(&mut self.donor_ranks, len));
                self.advance::<2, true>(tree);
            } else {
                self.advance::<1, true>(tree);
            }
        }
    }
}

/// Returns the first `len` indices, padded to a multiple of [`UNROLL`] with an index that is valid.
#[inline(always)]
fn pad_with_zeros(indices: &mut [u32], len: usize) -> &mut [u32] {
    let indices = &mut indices[..len.next_multiple_of(UNROLL)];
    indices[len..].fill(0);
    indices
}

/// Copies the words of each of `splits` into `nodes`.
#[inline(never)]
fn copy_nodes(tree: &Tree, splits: &[u32], nodes: &mut [NodeWords]) {
    let words_of = tree.topology.words();
    let groups = nodes.as_chunks_mut::<UNROLL>().0.iter_mut().zip(splits.as_chunks::<UNROLL>().0);
    for (nodes, splits) in groups {
        for place in 0..UNROLL {
            nodes[place] = words_of(splits[place]).0;
        }
    }
}

/// Replaces each of `cells` by the rank that it holds.
#[inline(always)]
fn read_cells(data: &Dataset, cells: &mut [u32]) {
    with_ranks!(data.by_row(), ranks => read_cells_of(ranks, cells));
}

#[inline(never)]
fn read_cells_of<R: Rank>(ranks: &[R], cells: &mut [u32]) {
    for cells in cells.as_chunks_mut::<UNROLL>().0 {
        for cell in cells {
            *cell = ranks[*cell as usize].wide();
        }
    }
}

/// Writes the cells that the walks must read into the buffers where their ranks will go. A row of
/// the table has `width` cells.
#[simd]
fn find_cells<S: Simd>(simd: S, walker: &mut Walker, reading: Reading, width: u32) {
    let len = padded(walker.walks.len);
    let words = &walker.nodes[..len];
    let tags = &walker.walks.tags[..len];
    let carried = &walker.walks.carried[..len];
    let followed_cells = &mut walker.followed_ranks[..len];
    let donor_cells = &mut walker.donor_ranks[..len];
    for at in (0..len).step_by(LANES) {
        let predictors = Nodes::load(simd, &words[at..]).predictors();
        let tags: u32x16<S> = load(simd, tags, at);
        let carried: u32x16<S> = load(simd, carried, at);
        let slots = tags & SLOT_MASK;
        let starts = match reading {
            Reading::Carried => carried,
            Reading::FindingPartings { block } => {
                store(carried + predictors, donor_cells, at);
                (slots + (block * BLOCK_ROWS) as u32) * width
            }
            Reading::Borrowing { block } => {
                let own = (slots + (block * BLOCK_ROWS) as u32) * width;
                predictors.simd_eq(tags >> SLOT_BITS).select(carried, own)
            }
        };
        store(starts + predictors, followed_cells, at);
    }
}
