//! Where the OOB rows land when they take a set's values from other rows.
//!
//! There are two passes. Each row first follows its own path, and its partings are listed. Then a
//! walk goes on from the first parting of each (row, set) pair, with the donor's values of that
//! set.

use std::hint::select_unpredictable;

use super::{Block, DONOR, OWN, PredictorSets, Rerouter, Source, blocks, places_in, slot_of};
use crate::walk::{BLOCK_ROWS, NOTED_PREDICTORS, Reading, Walker};
use crate::{Tree, Walk};

/// One shuffle of one tree's OOB rows.
#[derive(Clone, Copy)]
pub struct Shuffle<'a> {
    /// The tree's index in the forest.
    pub tree: usize,
    pub oob: &'a [u32],
    pub donors: Donors<'a>,
}

/// Says which row lends each OOB row its values. A list has a donor for each OOB row, in their
/// order.
#[derive(Clone, Copy)]
pub enum Donors<'a> {
    /// One list serves every set.
    Shared(&'a [u32]),
    /// Several lists lie end to end, and set `s` uses list number `list_of[s]`. A last entry of
    /// `list_of` serves the predictors that are in no set.
    BySet { lists: &'a [u32], list_of: &'a [u32] },
}

impl Rerouter<'_> {
    /// Gives the OOB rows their donors' values of each set in turn, and tells `visit` the index of
    /// the shuffle and where the rows landed. All the shuffles take one block before the next, so
    /// that what `visit` keeps for a block stays in cache.
    pub fn substitute(
        &mut self,
        sets: &PredictorSets,
        shuffles: &[Shuffle<'_>],
        mut visit: impl FnMut(usize, Block<'_>),
    ) {
        let data = self.forest.data();
        self.parted.reserve(data.rows().min(BLOCK_ROWS), sets.len());
        for index in blocks(data, shuffles.first().map_or(0, |first| first.tree)) {
            for (number, &shuffle) in shuffles.iter().enumerate() {
                let rows = self.load_sources(index, shuffle);
                self.reroute_block(index, rows, shuffle, sets);
                let tree = self.forest.tree(shuffle.tree);
                let moved = &self.walker.ended;
                visit(number, Block { index, tree, rows, own: &self.own_leaves, moved });
            }
        }
    }

    /// Notes the source of each OOB row of `block`, and returns those rows.
    fn load_sources<'s>(&mut self, block: usize, shuffle: Shuffle<'s>) -> &'s [u32] {
        let data = self.forest.data();
        let width = data.predictors().len();
        let places = places_in(block, shuffle.oob);
        let rows = &shuffle.oob[places.clone()];
        for (place, &row) in places.clone().zip(rows) {
            let donor = match shuffle.donors {
                Donors::Shared(donors) => donors[place] as usize * width,
                Donors::BySet { .. } => place,
            };
            self.sources[slot_of(row)] = [row as usize * width, donor];
        }
        data.warm(rows);
        if let Donors::Shared(donors) = shuffle.donors {
            data.warm(&donors[places]);
        }
        rows
    }

    /// Takes `rows` through both passes, by the quickest walk that suits the sets and the donors.
    fn reroute_block(
        &mut self,
        block: usize,
        rows: &[u32],
        shuffle: Shuffle<'_>,
        sets: &PredictorSets,
    ) {
        let data = self.forest.data();
        let tree = self.forest.tree(shuffle.tree);
        self.walker.start(tree, rows.iter().map(|&row| slot_of(row)));
        match shuffle.donors {
            Donors::Shared(_) if sets.is_one_for_each && Walker::can_carry(data) => {
                self.reroute_directly(tree, block, sets.len());
            }
            Donors::Shared(_) => {
                self.reroute(tree, sets, |source, _, from_donor| source[usize::from(from_donor)]);
            }
            Donors::BySet { lists, list_of } => {
                let width = data.predictors().len();
                let list_len = shuffle.oob.len();
                self.reroute(tree, sets, move |source, set, from_donor| {
                    let donor = lists[list_of[set as usize] as usize * list_len + source[DONOR]];
                    select_unpredictable(from_donor, donor as usize * width, source[OWN])
                });
            }
        }
    }

    /// Makes both passes by the general walk. Given a row's source, a set and whether the donor is
    /// wanted, `start_of` returns the start of that set's donor or of the row itself.
    fn reroute(
        &mut self,
        tree: &Tree,
        sets: &PredictorSets,
        start_of: impl Fn(&Source, u32, bool) -> usize + Copy,
    ) {
        let data = self.forest.data();
        let walker = &mut self.walker;
        let sources = &*self.sources;
        let set_of = |predictor: u32| sets.set_of[predictor as usize];
        walker.finish(tree, data, move |walk, predictor| {
            let source = &sources[walk.slot()];
            [source[OWN], start_of(source, set_of(predictor), true)]
        });
        walker.ended.iter().for_each(|walk| self.own_leaves[walk.slot()] = walk.node());

        self.parted.start_from_first_partings(walker, sets.len(), set_of);
        walker.finish(tree, data, move |walk, predictor| {
            [start_of(&sources[walk.slot()], walk.set(), set_of(predictor) == walk.set())]
        });
    }

    /// Makes both passes by the direct walk. Each of the `predictors` must be a set of its own, and
    /// all must share their donors.
    fn reroute_directly(&mut self, tree: &Tree, block: usize, predictors: usize) {
        let data = self.forest.data();
        let walker = &mut self.walker;
        let donor_of = |walk: Walk| self.sources[walk.slot()][DONOR];
        walker.walks.carry(donor_of);
        walker.finish_directly(tree, data, Reading::FindingPartings { block });
        walker.ended.iter().for_each(|walk| self.own_leaves[walk.slot()] = walk.node());

        if predictors <= NOTED_PREDICTORS {
            // The walk has listed nothing but first partings.
            std::mem::swap(&mut walker.walks, &mut walker.partings);
        } else {
            self.parted.start_from_first_partings(walker, predictors, |predictor| predictor);
        }
        walker.walks.carry(donor_of);
        walker.finish_directly(tree, data, Reading::Borrowing { block });
    }
}

/// A bit for each (slot, set) pair, which is set once the pair has left its row's own path. All the
/// bits are zero between calls.
#[derive(Default)]
pub(super) struct PartedPairs(Vec<u64>);

impl PartedPairs {
    const WORD_BITS: usize = u64::BITS as usize;
    /// Clearing one walk's word takes about as long as clearing this many words in a row.
    const WORDS_PER_WALK: usize = 8;

    /// The count includes room for the predictors that are in no set.
    #[inline(always)]
    fn words_per_slot(sets: usize) -> usize {
        sets / Self::WORD_BITS + 1
    }

    fn reserve(&mut self, slots: usize, sets: usize) {
        self.0.resize(slots * Self::words_per_slot(sets), 0);
    }

    /// Starts a walk from the first parting of each pair. The walker lists partings from the root
    /// downwards, so that is the first one in its list. `set_of` gives `sets` for a predictor in no
    /// set.
    #[inline(always)]
    fn start_from_first_partings(
        &mut self,
        walker: &mut Walker,
        sets: usize,
        set_of: impl Fn(u32) -> u32,
    ) {
        let words = &mut self.0[..];
        let per_slot = Self::words_per_slot(sets);
        let word_of = |walk: Walk| walk.slot() * per_slot + walk.set() as usize / Self::WORD_BITS;
        let first_partings = walker.partings.iter().map(|parting| {
            let walk = Walk::new(parting.node(), parting.slot(), set_of(parting.set()));
            let bit = u64::from(walk.set() as usize != sets).wrapping_shl(walk.set());
            let before = words[word_of(walk)];
            words[word_of(walk)] = before | bit;
            (walk, bit & !before != 0)
        });
        walker.walks.extend(walker.partings.len(), first_partings);
        if words.len() <= Self::WORDS_PER_WALK * walker.walks.len() {
            words.fill(0);
        } else {
            walker.walks.iter().for_each(|walk| words[word_of(walk)] = 0);
        }
    }
}
