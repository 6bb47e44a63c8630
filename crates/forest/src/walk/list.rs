//! A list of walks, laid out as parallel arrays so that vector instructions can filter it.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, mask32x16, u32x16};
use fearless_simd_macros::simd;

use crate::lanes::{Buffer, LANES, live, load, store};
use crate::tree::AT_LEAF;

/// This many low bits of a tag hold the slot.
pub(super) const SLOT_BITS: u32 = 10;
pub(super) const SLOT_MASK: u32 = (1 << SLOT_BITS) - 1;
/// Rows are walked, and results come, in blocks of at most this many.
pub const BLOCK_ROWS: usize = 1 << SLOT_BITS;
/// The rest of a tag can tell this many sets apart.
pub const MAX_SETS: usize = 1 << (u32::BITS - SLOT_BITS);

/// A (row, set) pair on its way down a tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Walk {
    /// The walk's entry. It loses its [`AT_LEAF`] flag when the walk is listed as ended.
    node: u32,
    tag: u32,
}

impl Walk {
    #[inline(always)]
    pub(crate) fn new(node: u32, slot: usize, set: u32) -> Self {
        Self { node, tag: slot as u32 | set << SLOT_BITS }
    }

    /// The leaf, once the walk has ended.
    #[inline(always)]
    pub fn node(self) -> u32 {
        self.node
    }

    /// The row's place in its block.
    #[inline(always)]
    pub fn slot(self) -> usize {
        self.tag as usize % BLOCK_ROWS
    }

    /// The set of predictors that is changed for this walk.
    #[inline(always)]
    pub fn set(self) -> u32 {
        self.tag >> SLOT_BITS
    }
}

/// A list of walks.
#[derive(Default)]
pub struct Walks {
    pub(super) nodes: Buffer<u32>,
    pub(super) tags: Buffer<u32>,
    /// The start of the row that each walk carries, once [`Self::carry`] has set it.
    pub(super) carried: Buffer<u32>,
    pub(super) len: usize,
}

impl Walks {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = Walk> + Clone {
        let pairs = self.nodes[..self.len].iter().zip(&self.tags[..self.len]);
        pairs.map(|(&node, &tag)| Walk { node, tag })
    }

    pub(crate) fn clear(&mut self) {
        self.len = 0;
    }

    /// Appends those of `walks` that come with `true`, without a branch. `walks` must yield at most
    /// `limit` items.
    #[inline(always)]
    pub(crate) fn extend(&mut self, limit: usize, walks: impl Iterator<Item = (Walk, bool)>) {
        let Tail { nodes, tags, mut len } = self.tail(limit);
        for (walk, wanted) in walks {
            nodes[len] = walk.node;
            tags[len] = walk.tag;
            len += usize::from(wanted);
        }
        self.len = len;
    }

    /// Gives each walk the start of a row to carry.
    #[inline(always)]
    pub(crate) fn carry(&mut self, start: impl Fn(Walk) -> usize) {
        self.carried.reserve(self.len + LANES);
        for (carried, &tag) in self.carried.iter_mut().zip(&self.tags[..self.len]) {
            *carried = start(Walk { node: 0, tag }) as u32;
        }
    }

    /// Returns the end of the list, with room for `more` walks. The caller must copy the tail's
    /// length back when it is done.
    #[inline(always)]
    pub(super) fn tail(&mut self, more: usize) -> Tail<'_> {
        self.nodes.reserve(self.len + more + LANES);
        self.tags.reserve(self.len + more + LANES);
        let nodes = &mut *self.nodes;
        Tail { tags: &mut self.tags[..nodes.len()], nodes, len: self.len }
    }

    /// Moves the walks that have reached a leaf to `ended`, keeping the order of both lists. With
    /// `CARRYING`, the others keep the rows that they carry.
    pub(super) fn move_ended<const CARRYING: bool>(&mut self, level: Level, ended: &mut Self) {
        dispatch!(level, simd => move_ended::<_, CARRYING>(simd, self, ended));
    }
}

/// A list's buffers as slices, which a loop can keep in registers.
pub(super) struct Tail<'a> {
    nodes: &'a mut [u32],
    tags: &'a mut [u32],
    pub len: usize,
}

impl Tail<'_> {
    /// Appends the walks in the `wanted` lanes.
    #[inline(always)]
    pub fn append<S: Simd>(&mut self, nodes: u32x16<S>, tags: u32x16<S>, wanted: mask32x16<S>) {
        store(nodes.compress(wanted), self.nodes, self.len);
        store(tags.compress(wanted), self.tags, self.len);
        self.len += wanted.to_bitmask().count_ones() as usize;
    }
}

#[simd]
fn move_ended<S: Simd, const CARRYING: bool>(simd: S, walks: &mut Walks, ended: &mut Walks) {
    let len = std::mem::take(&mut walks.len);
    // The list is rewritten in place, which is safe because writing never overtakes reading.
    let mut going = Tail { nodes: &mut walks.nodes, tags: &mut walks.tags, len: 0 };
    let mut done = ended.tail(len);
    let carried = &mut *walks.carried;
    for at in (0..len).step_by(LANES) {
        let nodes: u32x16<S> = load(simd, going.nodes, at);
        let tags = load(simd, going.tags, at);
        let present = live(simd, at, len);
        let at_leaf = nodes.simd_ge(AT_LEAF) & present;
        let goes_on = present ^ at_leaf;
        done.append(nodes ^ AT_LEAF, tags, at_leaf);
        if CARRYING {
            let starts: u32x16<S> = load(simd, carried, at);
            store(starts.compress(goes_on), carried, going.len);
        }
        going.append(nodes, tags, goes_on);
    }
    walks.len = going.len;
    ended.len = done.len;
}
