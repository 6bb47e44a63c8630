//! Moving every walk down one level, once its node and its ranks have been read.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, u32x16};
use fearless_simd_macros::simd;

use super::Walker;
use super::list::{SLOT_BITS, SLOT_MASK};
use crate::Tree;
use crate::lanes::{LANES, live, load, padded, store};
use crate::tree::Nodes;

/// While a row follows its own path it has no set, so its tag has a spare bit for each of this many
/// predictors. The bit notes that the row has had a parting on that predictor, so that only the
/// first is listed. For any later predictor, every parting is listed.
pub const NOTED_PREDICTORS: usize = (u32::BITS - SLOT_BITS) as usize;

impl Walker {
    /// Moves each walk to a child, and sets aside those that reach a leaf. `ROWS` is 2 if the
    /// donors' ranks were read too, and the partings are then listed.
    #[inline(never)]
    pub(super) fn advance<const ROWS: usize, const CARRYING: bool>(&mut self, tree: &Tree) {
        dispatch!(self.level, simd => step::<_, ROWS>(simd, self, tree));
        self.walks.move_ended::<CARRYING>(self.level, &mut self.ended);
    }
}

#[simd]
fn step<S: Simd, const ROWS: usize>(simd: S, walker: &mut Walker, tree: &Tree) {
    let len = walker.walks.len;
    let level_sets = &tree.topology.level_sets;
    let mut partings = walker.partings.tail(len);
    let words = &walker.nodes[..padded(len)];
    let followed_ranks = &walker.followed_ranks[..padded(len)];
    let donor_ranks = &walker.donor_ranks[..padded(len)];
    let entries = &mut walker.walks.nodes[..padded(len)];
    let all_tags = &mut walker.walks.tags[..padded(len)];
    for at in (0..len).step_by(LANES) {
        let nodes = Nodes::load(simd, &words[at..]);
        let present = live(simd, at, len);
        let next = nodes.next(level_sets, load(simd, followed_ranks, at), present);
        store(next, entries, at);
        if ROWS > 1 {
            let donors_next = nodes.next(level_sets, load(simd, donor_ranks, at), present);
            let tags: u32x16<S> = load(simd, all_tags, at);
            let predictors = nodes.predictors();
            let notes = note_bits(simd, predictors);
            let listed = donors_next.simd_ne(next) & (tags & notes).simd_eq(0) & present;
            store(listed.select(tags | notes, tags), all_tags, at);
            partings.append(donors_next, (tags & SLOT_MASK) | (predictors << SLOT_BITS), listed);
        }
    }
    walker.partings.len = partings.len;
}

/// Returns each predictor's bit in a tag, or zero if it is not among the [`NOTED_PREDICTORS`].
#[inline(always)]
fn note_bits<S: Simd>(simd: S, predictors: u32x16<S>) -> u32x16<S> {
    let bits = u32x16::splat(simd, 1 << SLOT_BITS) << (predictors & (u32::BITS - 1));
    predictors.simd_lt(NOTED_PREDICTORS as u32).select(bits, u32x16::splat(simd, 0))
}
