//! The walk that can read any row at any node, because it asks a closure.
//!
//! It saves 64% to 76% of the time that taking the rows down one by one would need (on one thread
//! with AVX-512, for the tables ames, caravan, diamonds and letter).

use super::{Walk, Walker, Walks};
use crate::dataset::{Rank, with_ranks};
use crate::tree::NodeWords;
use crate::{Dataset, Tree};

impl Walker {
    /// Takes the walks to their leaves, and lists them in `ended`.
    ///
    /// Given a walk and a predictor, `starts_of` returns the start of the row whose rank the walk
    /// follows. If it also returns the start of a donor, the `partings` are listed.
    #[inline(always)]
    pub fn finish<const ROWS: usize>(
        &mut self,
        tree: &Tree,
        data: &Dataset,
        starts_of: impl Fn(Walk, u32) -> [usize; ROWS] + Copy,
    ) {
        with_ranks!(data.by_row(), ranks => self.finish_in_ranks(tree, ranks, starts_of));
    }

    #[inline(always)]
    fn finish_in_ranks<R: Rank, const ROWS: usize>(
        &mut self,
        tree: &Tree,
        ranks: &[R],
        starts_of: impl Fn(Walk, u32) -> [usize; ROWS] + Copy,
    ) {
        let words_of = tree.topology.words();
        self.finish_by_reading(tree, move |walk: Walk| {
            let (words, predictor) = words_of(walk.node());
            let mut found = [0; ROWS];
            for (rank, start) in found.iter_mut().zip(starts_of(walk, predictor)) {
                *rank = ranks[start + predictor as usize].wide();
            }
            (words, found)
        });
    }

    /// Does what [`Self::finish`] does, for rows that are not in a data set. Given a walk, `read`
    /// returns the words of its node and the ranks to test there.
    #[inline(always)]
    pub fn finish_by_reading<const ROWS: usize>(
        &mut self,
        tree: &Tree,
        read: impl Fn(Walk) -> (NodeWords, [u32; ROWS]) + Copy,
    ) {
        self.begin::<false>();
        while !self.walks.is_empty() {
            fetch(
                &self.walks,
                read,
                &mut self.nodes,
                &mut self.followed_ranks,
                &mut self.donor_ranks,
            );
            self.advance::<ROWS, false>(tree);
        }
    }
}

/// Reads each walk's node and ranks.
#[inline(never)]
fn fetch<const ROWS: usize>(
    walks: &Walks,
    read: impl Fn(Walk) -> (NodeWords, [u32; ROWS]),
    nodes: &mut [NodeWords],
    followed_ranks: &mut [u32],
    donor_ranks: &mut [u32],
) {
    let places = nodes.iter_mut().zip(followed_ranks.iter_mut().zip(donor_ranks));
    for (walk, (node, (followed, donor))) in walks.iter().zip(places) {
        let (words, ranks) = read(walk);
        *node = words;
        *followed = ranks[0];
        if let Some(&rank) = ranks.get(1) {
            *donor = rank;
        }
    }
}
