//! The usual walks, whose cells in the table follow from vector arithmetic alone.
//!
//! The scalar passes then do nothing but load, which takes half the instructions of [`Walker::finish`].

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, u32x16};
use fearless_simd_macros::simd;

use super::list::SLOT_BITS;
use super::{BLOCK_ROWS, Walker};
use crate::dataset::{Rank, with_ranks};
use crate::lanes::{LANES, load, padded, store};
use crate::tree::Nodes;
use crate::{Dataset, Tree};

/// Which rows a walk reads. Each walk carries the start of one row, and may have another by its slot.
#[derive(Clone, Copy)]
pub enum Reading {
    Carried,
    /// Follows its slot's row of this block, and lists where the carried row goes the other way.
    Beside {
        block: usize,
    },
    /// Follows its slot's row of this block, but the carried row for the predictor that is its set.
    Lent {
        block: usize,
    },
}

impl Walker {
    /// Whether a walk can carry any row's start.
    pub fn carries(data: &Dataset) -> bool {
        u32::try_from((data.rows() + BLOCK_ROWS) * data.predictors().len()).is_ok()
    }

    /// As [`Self::finish`], for walks that carry a row each.
    pub fn finish_directly(&mut self, tree: &Tree, data: &Dataset, reading: Reading) {
        self.begin::<true>();
        let beside = matches!(reading, Reading::Beside { .. });
        while !self.walks.is_empty() {
            let len = self.walks.len.next_multiple_of(4);
            self.walks.nodes[self.walks.len..len].fill(0);
            copy_nodes(tree, &self.walks.nodes[..len], &mut self.nodes);
            dispatch!(self.level, simd => find_cells(simd, self, reading, data.predictors().len() as u32));
            for cells in &mut self.ranks[..1 + usize::from(beside)] {
                cells[self.walks.len..len].fill(0);
                with_ranks!(data.by_row(), ranks => read_cells(ranks, &mut cells[..len]));
            }
            match beside {
                true => self.advance::<2, true>(tree),
                false => self.advance::<1, true>(tree),
            }
        }
    }
}

#[inline(never)]
fn copy_nodes(tree: &Tree, splits: &[u32], nodes: &mut [[u32; 4]]) {
    let words_of = tree.topology.words();
    for (nodes, splits) in nodes.as_chunks_mut::<4>().0.iter_mut().zip(splits.as_chunks::<4>().0) {
        for place in 0..4 {
            nodes[place] = words_of(splits[place]).0;
        }
    }
}

/// Replaces each cell's place by its rank.
#[inline(never)]
fn read_cells<R: Rank>(ranks: &[R], cells: &mut [u32]) {
    for cells in cells.as_chunks_mut::<4>().0 {
        for cell in cells {
            *cell = ranks[*cell as usize].wide();
        }
    }
}

#[simd]
fn find_cells<S: Simd>(simd: S, walker: &mut Walker, reading: Reading, width: u32) {
    let len = padded(walker.walks.len);
    let words = walker.nodes[..len].as_flattened();
    let (tags, carried) = (&walker.walks.tags[..len], &walker.walks.carried[..len]);
    let [first, second] = &mut walker.ranks;
    let (first, second) = (&mut first[..len], &mut second[..len]);
    for at in (0..len).step_by(LANES) {
        let predictors = Nodes::load(simd, &words[4 * at..]).predictors();
        let (tags, carried): (u32x16<S>, u32x16<S>) =
            (load(simd, tags, at), load(simd, carried, at));
        let slots = tags & (BLOCK_ROWS as u32 - 1);
        let starts = match reading {
            Reading::Carried => carried,
            Reading::Beside { block } => {
                store(carried + predictors, second, at);
                (slots + (block * BLOCK_ROWS) as u32) * width
            }
            Reading::Lent { block } => {
                let own = (slots + (block * BLOCK_ROWS) as u32) * width;
                predictors.simd_eq(tags >> SLOT_BITS).select(carried, own)
            }
        };
        store(starts + predictors, first, at);
    }
}
