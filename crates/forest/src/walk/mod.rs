//! Taking rows down a tree.
//!
//! Many walks advance together, a level at a time. A scalar pass only loads each walk's node and
//! rank, so that the loads overlap. Vector passes then apply the rules and drop the finished walks.

mod direct;
mod list;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u32x16};
use fearless_simd_macros::simd;

pub(crate) use self::direct::Reading;
use self::list::SLOT_BITS;
pub use self::list::{BLOCK_ROWS, MAX_SETS, Walk, Walks};
use crate::dataset::{Rank, with_ranks};
use crate::lanes::{Buffer, LANES, live, load, padded, store};
use crate::tree::Nodes;
use crate::{Dataset, Tree};

/// While a row follows its own path, its tag has room to note this many predictors' partings.
pub const NOTED_PREDICTORS: usize = (u32::BITS - SLOT_BITS) as usize;

/// One thread's memory for walks.
pub(crate) struct Walker {
    level: Level,
    pub walks: Walks,
    pub ended: Walks,
    /// Where a second reading goes the other way. Each has its node's predictor in place of a set.
    /// Of the [`NOTED_PREDICTORS`] only a row's first parting is listed.
    pub partings: Walks,
    /// Each walk's node, and one more word so that it moves in one instruction.
    nodes: Buffer<[u32; 4]>,
    ranks: [Buffer<u32>; 2],
}

impl Walker {
    pub fn new(level: Level) -> Self {
        let (walks, ended, partings, nodes, ranks) = Default::default();
        Self { level, walks, ended, partings, nodes, ranks }
    }

    /// Starts a walk from the root for each of `slots`.
    pub fn start(&mut self, tree: &Tree, slots: impl ExactSizeIterator<Item = usize>) {
        let root = tree.topology.entry(0);
        self.walks.extend(slots.len(), slots.map(|slot| (Walk::new(root, slot, 0), true)));
    }

    /// The leaf that each of `rows` reaches.
    pub fn leaves(&mut self, tree: &Tree, data: &Dataset, rows: &[u32]) -> Vec<u32> {
        self.by_blocks(tree, data, rows, |walker, starts| {
            walker.finish_own(tree, data, |walk| starts[walk.slot()])
        })
    }

    /// As [`Self::finish`], where each walk reads one row throughout.
    #[inline(always)]
    pub fn finish_own(
        &mut self,
        tree: &Tree,
        data: &Dataset,
        start: impl Fn(Walk) -> usize + Copy,
    ) {
        if Self::carries(data) {
            self.walks.carry(start);
            self.finish_directly(tree, data, Reading::Carried);
        } else {
            self.finish(tree, data, move |walk, _| [start(walk)]);
        }
    }

    /// As [`Self::leaves`], reading each predictor from the row that starts at `redirect(own start, predictor)`.
    pub fn leaves_by(
        &mut self,
        tree: &Tree,
        data: &Dataset,
        rows: &[u32],
        redirect: impl Fn(usize, u32) -> usize,
    ) -> Vec<u32> {
        self.by_blocks(tree, data, rows, |walker, starts| {
            walker.finish(tree, data, |walk, predictor| [redirect(starts[walk.slot()], predictor)]);
        })
    }

    /// `finish` is given the walks of some of the rows, and where each slot's row starts.
    #[inline(always)]
    fn by_blocks(
        &mut self,
        tree: &Tree,
        data: &Dataset,
        rows: &[u32],
        finish: impl Fn(&mut Self, &[usize; BLOCK_ROWS]),
    ) -> Vec<u32> {
        let (mut leaves, mut starts) = (vec![0; rows.len()], [0; BLOCK_ROWS]);
        for (rows, leaves) in rows.chunks(BLOCK_ROWS / 2).zip(leaves.chunks_mut(BLOCK_ROWS / 2)) {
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

    /// Takes the walks to their leaves, which become `ended`. `rows` gives the start of the row whose
    /// rank a walk follows for a predictor. If it gives a second row, the `partings` are listed.
    #[inline(always)]
    pub fn finish<const ROWS: usize>(
        &mut self,
        tree: &Tree,
        data: &Dataset,
        rows: impl Fn(Walk, u32) -> [usize; ROWS] + Copy,
    ) {
        let words_of = tree.topology.words();
        with_ranks!(data.by_row(), ranks => {
                   let ranks = &ranks[..];
                   self.finish_by(tree, move |walk: Walk| {
                       let (words, predictor) = words_of(walk.node());
                       let mut found = [0; ROWS];
        for (rank, start) in found.iter_mut().zip(rows(walk, predictor)) {
        *rank = ranks[start + predictor as usize].wide();
        }
        (words, found)
                   });
               });
    }

    /// The same, where `read` gives the words of a walk's node and the ranks to test there.
    #[inline(always)]
    pub fn finish_by<const ROWS: usize>(
        &mut self,
        tree: &Tree,
        read: impl Fn(Walk) -> ([u32; 4], [u32; ROWS]) + Copy,
    ) {
        self.begin::<false>();
        while !self.walks.is_empty() {
            let [own, other] = &mut self.ranks;
            fetch(&self.walks, read, &mut self.nodes, own, other);
            self.advance::<ROWS, false>(tree);
        }
    }

    fn begin<const CARRYING: bool>(&mut self) {
        self.ended.clear();
        self.partings.clear();
        self.nodes.reserve(self.walks.len + LANES);
        self.ranks.iter_mut().for_each(|ranks| ranks.reserve(self.walks.len));
        self.walks.sift::<CARRYING>(self.level, &mut self.ended);
    }

    #[inline(never)]
    fn advance<const ROWS: usize, const CARRYING: bool>(&mut self, tree: &Tree) {
        dispatch!(self.level, simd => step::<_, ROWS>(simd, self, tree));
        self.walks.sift::<CARRYING>(self.level, &mut self.ended);
    }
}

#[inline(never)]
fn fetch<const ROWS: usize>(
    walks: &Walks,
    read: impl Fn(Walk) -> ([u32; 4], [u32; ROWS]),
    nodes: &mut [[u32; 4]],
    own: &mut [u32],
    other: &mut [u32],
) {
    let slots = nodes.iter_mut().zip(own.iter_mut().zip(other));
    for (walk, (node, (own, other))) in walks.iter().zip(slots) {
        let (words, ranks) = read(walk);
        (*node, *own) = (words, ranks[0]);
        if let Some(&rank) = ranks.get(1) {
            *other = rank;
        }
    }
}

#[simd]
fn step<S: Simd, const ROWS: usize>(simd: S, walker: &mut Walker, tree: &Tree) {
    let len = walker.walks.len;
    let mut partings = walker.partings.tail(len);
    let words = walker.nodes[..padded(len)].as_flattened();
    let [own, other] = [&walker.ranks[0][..padded(len)], &walker.ranks[1][..padded(len)]];
    let (entries, tags) =
        (&mut walker.walks.nodes[..padded(len)], &mut walker.walks.tags[..padded(len)]);
    for at in (0..len).step_by(LANES) {
        let (nodes, present) = (Nodes::load(simd, &words[4 * at..]), live(simd, at, len));
        let next = nodes.next(&tree.topology.level_sets, load(simd, own, at), present);
        store(next, entries, at);
        if ROWS > 1 {
            let parted = nodes.next(&tree.topology.level_sets, load(simd, other, at), present);
            let (own_tags, predictors): (u32x16<S>, _) = (load(simd, tags, at), nodes.predictors());
            let noted = predictors.simd_lt(NOTED_PREDICTORS as u32);
            let bits = noted.select(
                u32x16::splat(simd, 1 << SLOT_BITS) << (predictors & 31),
                u32x16::splat(simd, 0),
            );
            let first = parted.simd_ne(next) & (own_tags & bits).simd_eq(0) & present;
            store(first.select(own_tags | bits, own_tags), tags, at);
            let slots = own_tags & (BLOCK_ROWS as u32 - 1);
            partings.append([parted, slots | (predictors << SLOT_BITS)], first);
        }
    }
    walker.partings.len = partings.len;
}
