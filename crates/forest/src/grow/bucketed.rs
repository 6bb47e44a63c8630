//! The search in a large node.
//!
//! Each candidate's keys are spread over at most 256 equal buckets, across the range that they have
//! in this node, and the edges between buckets are scored. Only the winner is then searched
//! exactly, in the two buckets beside its best edge. A candidate's score therefore never depends on
//! which others were drawn, which regrowing relies on.

use fearless_simd::i32x16;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::buckets::{Buckets, KeyRange};
use super::candidates::Constants;
use super::cut_totals::{CutTotals, MAX_CUTS};
use super::keys::{BELOW_ALL_KEYS, BLANK_FIRST, BLANK_LAST, Choice, move_blanks_last};
use super::levels::{FEW_LEVELS, LevelOrder, replace_levels};
use super::query::Query;
use super::score::{NO_SCORE, penalised};
use super::window::{Window, WindowSearch, search_window};
use crate::Predictor;
use crate::lanes::{Buffer, LANES, padded};

/// A number gets a bucket for about this many rows, within [`MIN_CUTS`] and [`MAX_CUTS`].
const ROWS_PER_BUCKET: usize = 4;
const MIN_CUTS: usize = 2 * LANES;

/// One thread's memory for searching large nodes.
#[derive(Default)]
pub struct Bucketed {
    /// Each row's key and bucket, for the candidate that is being tried.
    keys: Buffer<i32>,
    bucket_of: Buffer<i32>,
    cut_totals: CutTotals,
    levels: LevelOrder,
    window_search: WindowSearch,
    /// The edges that share that candidate's best score.
    best_edges: Vec<usize>,
    /// The keys of the leading candidate, the places of its levels, and its totals below its
    /// window.
    winner_keys: Buffer<i32>,
    winner_places: Buffer<i32>,
    winner_totals: Vec<i32>,
}

/// What must still be done to a candidate's ranks to make them its keys. Only the winner needs it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Rekeying {
    Nothing,
    MoveBlanksLast,
    /// Each level is to be replaced by the place of its bucket. The level `low` has bucket 0.
    ReplaceLevels {
        low: i32,
    },
}

/// How one candidate's rows are spread over buckets.
#[derive(Clone, Copy)]
struct Layout {
    buckets: Buckets,
    rekeying: Rekeying,
    /// The key that many of the rows have, if there is one.
    usual_key: Option<u32>,
    /// Whether the candidate is a number with blanks in this node.
    has_blanks: bool,
}

/// The best cut so far.
#[derive(Clone, Copy)]
struct Leader {
    score: i32,
    predictor: u32,
    rekeying: Rekeying,
    cut: i32,
    /// The keys around the cut that are still to be searched exactly.
    window: Option<Window>,
}

impl Bucketed {
    /// The rows' keys for the candidate that won the last search.
    #[inline(always)]
    pub fn winner_keys(&self) -> &[i32] {
        &self.winner_keys
    }

    /// Returns the candidates' best cut, or `None` if none is allowed.
    #[inline(always)]
    pub fn search<S: Simd>(
        &mut self,
        simd: S,
        node: Query<'_>,
        constants: &mut Constants,
    ) -> Option<Choice> {
        search(simd, self, node, constants)
    }

    #[inline(always)]
    fn begin_node(&mut self, node: Query<'_>) {
        for buffer in [&mut self.keys, &mut self.winner_keys, &mut self.bucket_of] {
            buffer.reserve(node.len);
        }
        self.cut_totals.begin_node(node.response, node.len);
    }

    /// Chooses the buckets for `predictor`, whose ranks are in `self.keys` and span `range`.
    #[inline(always)]
    fn lay_out<S: Simd>(
        &mut self,
        simd: S,
        node: Query<'_>,
        predictor: &Predictor,
        mut range: KeyRange,
    ) -> Layout {
        let mut rekeying = Rekeying::Nothing;
        let mut usual_key = predictor.usual;
        let has_blanks = !predictor.needs_ordering() && range.low == BLANK_FIRST;
        let most_buckets = if !predictor.needs_ordering() {
            (node.len.next_power_of_two() / ROWS_PER_BUCKET).clamp(MIN_CUTS, MAX_CUTS)
        } else if range.high - range.low < FEW_LEVELS as i32 {
            // Each level gets a bucket, and the buckets are put in order once they are filled.
            rekeying = Rekeying::ReplaceLevels { low: range.low };
            FEW_LEVELS
        } else {
            // The levels are put in order first, and their places are then treated as numbers.
            let keys = &mut self.keys[..node.len];
            let high = self.levels.order_rows(simd, keys, predictor.distinct(), node.response);
            range = KeyRange { low: 1, high };
            usual_key = None;
            MAX_CUTS
        };
        if has_blanks {
            range = KeyRange::of(simd, &self.keys, node.len, Some(BLANK_FIRST));
        }
        let buckets = Buckets::over(range, has_blanks, most_buckets);
        Layout { buckets, rekeying, usual_key, has_blanks }
    }

    /// Finds the totals to the left of each edge between buckets.
    #[inline(always)]
    fn fill<S: Simd>(&mut self, simd: S, node: Query<'_>, layout: Layout) {
        let len = padded(node.len);
        let bucket_of = &mut self.bucket_of[..len];
        layout.buckets.of_keys(simd, &self.keys[..len], bucket_of);
        let usual = layout.usual_key.map(|key| layout.buckets.of_key(key as i32));
        self.cut_totals.fill(simd, node.response, bucket_of, layout.buckets.count, usual);
    }

    /// Scores the edges of one candidate, and returns whether one of them took the lead.
    #[inline(always)]
    fn try_candidate<S: Simd>(
        &mut self,
        simd: S,
        node: Query<'_>,
        predictor: &Predictor,
        mut layout: Layout,
        leader: &mut Leader,
    ) -> bool {
        self.fill(simd, node, layout);
        if let Rekeying::ReplaceLevels { .. } = layout.rekeying {
            let levels = layout.buckets.count;
            self.levels.order_buckets(simd, &mut self.cut_totals, levels, node.response);
            layout.buckets.low = 0;
        }
        let levels = if predictor.needs_ordering() { self.levels.count } else { 0 };
        let penalty = node.response.totals.penalty(levels, predictor.distinct());

        // Blanks are tried first, and then in a second pass last.
        let mut leads = false;
        for pass in 0..1 + usize::from(layout.has_blanks) {
            if pass == 1 {
                if self.cut_totals.was_overwritten() {
                    self.fill(simd, node, layout);
                }
                self.cut_totals.move_first_last(simd);
                layout.rekeying = Rekeying::MoveBlanksLast;
            }
            leads |= self.try_edges(simd, node, layout, penalty, leader);
        }
        leads
    }

    /// Scores the edges that `self.cut_totals` holds, and returns whether one of them took the
    /// lead.
    #[inline(always)]
    fn try_edges<S: Simd>(
        &mut self,
        simd: S,
        node: Query<'_>,
        layout: Layout,
        penalty: f32,
        leader: &mut Leader,
    ) -> bool {
        let Layout { buckets, rekeying, .. } = layout;
        let gross = self.cut_totals.score(simd, node.response);
        // If the rows crowd into a few buckets, the only allowed cuts may lie inside one.
        if gross < 0 && buckets.are_wide() {
            let above =
                if rekeying == Rekeying::MoveBlanksLast { BLANK_FIRST } else { BELOW_ALL_KEYS };
            let window = Window { above, up_to: BLANK_LAST };
            let Self { window_search, cut_totals, keys, .. } = self;
            cut_totals.read(None, &mut window_search.left_totals);
            let best = search_window(simd, window_search, cut_totals, node, keys, window);
            let score = net_score(simd, best.score, penalty);
            if score > leader.score {
                *leader = Leader { score, rekeying, cut: best.cut, window: None, ..*leader };
                return true;
            }
        }
        let score = net_score(simd, gross, penalty);
        if score <= leader.score {
            return false;
        }
        self.best_edges.clear();
        self.cut_totals.find(simd, gross, &mut self.best_edges);
        let edge = self.best_edges[node.break_tie(self.best_edges.len())];
        let window =
            if buckets.are_wide() { Some(self.window_around(buckets, edge)) } else { None };
        *leader = Leader { score, rekeying, cut: buckets.last_key(edge), window, ..*leader };
        true
    }

    /// Returns the keys of the filled bucket on each side of `edge`, and keeps the totals below
    /// them.
    #[inline(always)]
    fn window_around(&mut self, buckets: Buckets, edge: usize) -> Window {
        let edge_before = edge.checked_sub(1);
        self.cut_totals.read(edge_before, &mut self.winner_totals);
        Window {
            above: edge_before.map_or(BELOW_ALL_KEYS, |bucket| buckets.last_key(bucket)),
            up_to: buckets.last_key(self.cut_totals.next_filled(edge)),
        }
    }

    /// Turns the winner's ranks into its keys, and returns its exact cut.
    #[inline(always)]
    fn refine<S: Simd>(&mut self, simd: S, node: Query<'_>, winner: Leader) -> i32 {
        let Self { window_search, cut_totals, winner_keys: keys, .. } = self;
        match winner.rekeying {
            Rekeying::Nothing => {}
            Rekeying::MoveBlanksLast => move_blanks_last(simd, &mut keys[..padded(node.len)]),
            Rekeying::ReplaceLevels { low } => {
                replace_levels(&mut keys[..node.len], low, &self.winner_places)
            }
        }
        let Some(window) = winner.window else { return winner.cut };
        std::mem::swap(&mut window_search.left_totals, &mut self.winner_totals);
        search_window(simd, window_search, cut_totals, node, keys, window).cut
    }
}

#[simd]
fn search<S: Simd>(
    simd: S,
    bucketed: &mut Bucketed,
    node: Query<'_>,
    constants: &mut Constants,
) -> Option<Choice> {
    bucketed.begin_node(node);
    let mut leader =
        Leader { score: NO_SCORE, predictor: 0, rekeying: Rekeying::Nothing, cut: 0, window: None };
    for &index in node.candidates {
        let predictor = &node.data.predictors()[index as usize];
        node.gather(&[index], &mut bucketed.keys, padded(node.len));
        let range = KeyRange::of(simd, &bucketed.keys, node.len, None);
        if range.low == range.high {
            constants.note(index, true);
            continue;
        }
        let layout = bucketed.lay_out(simd, node, predictor, range);
        if bucketed.try_candidate(simd, node, predictor, layout, &mut leader) {
            leader.predictor = index;
            std::mem::swap(&mut bucketed.keys, &mut bucketed.winner_keys);
            std::mem::swap(&mut bucketed.levels.place_of, &mut bucketed.winner_places);
        }
    }
    if leader.score < 0 {
        return None;
    }
    Some(Choice { predictor: leader.predictor, cut: bucketed.refine(simd, node, leader) })
}

/// Takes the level penalty from one score.
#[inline(always)]
fn net_score<S: Simd>(simd: S, score: i32, penalty: f32) -> i32 {
    penalised(i32x16::splat(simd, score), penalty)[0]
}
