//! Drawing a node's candidates, and searching them for its best cut.

use fearless_simd::Simd;

use super::keys::Choice;
use super::pairwise::Pairwise;
use super::query::Query;
use super::score::Kernel;
use super::{Grower, Pending, streams};
use crate::Settings;

/// Among this few rows, one of the first candidates is likely to make the best split that there can
/// be.
const TINY_ROWS: usize = 8;
/// Such a node tries this many candidates at a time.
const TINY_BATCH: usize = 4;

/// How a node works through its candidates, so that a tiny node can stop early.
#[derive(Clone, Copy)]
struct Pace {
    /// How many candidates are searched together.
    batch: usize,
    /// The search ends once a cut has at least this score.
    good_enough: i32,
}

impl Pace {
    #[inline(always)]
    fn all_at_once(settings: &Settings) -> Self {
        Self { batch: settings.mtry, good_enough: i32::MAX }
    }

    #[inline(always)]
    fn of_small_node<S: Simd>(
        simd: S,
        pairwise: &Pairwise,
        node: Query<'_>,
        settings: &Settings,
    ) -> Self {
        let best_is_known = settings.min_leaf == 1 && node.response.totals.kernel != Kernel::Gini;
        if node.len == 2 {
            // Two rows can be divided in one way only, so any allowed cut will do unless it is
            // penalised.
            let good_enough =
                if settings.level_penalty { pairwise.score_along_response(simd, node) } else { 0 };
            Self { batch: 1, good_enough }
        } else if node.len <= TINY_ROWS && settings.mtry > 2 * TINY_BATCH && best_is_known {
            Self { batch: TINY_BATCH, good_enough: pairwise.score_along_response(simd, node) }
        } else {
            Self::all_at_once(settings)
        }
    }
}

impl Grower<'_> {
    /// Finds the best cut of the node just prepared, or `None` if no predictor can split it.
    ///
    /// It draws mtry candidates. If none of them can split the node it draws more, one at a time,
    /// so that barred or constant predictors cannot end a branch early.
    #[inline(always)]
    pub(super) fn choose<S: Simd>(&mut self, simd: S, at: &mut Pending) -> Option<Choice> {
        let span = at.span;
        self.cache_rows(at);
        if self.settings.level_penalty {
            self.response.price_levels(simd, span.len);
        }
        let node = Query {
            data: self.data,
            response: &self.response,
            rows: self.sample.padded_rows(span),
            len: span.len,
            row_cache: &self.row_cache,
            cached: at.cached,
            candidates: &[],
            random_key: at.random_key,
        };
        let pace = if span.is_small() {
            self.pairwise.begin_node(simd, node.response, span.len);
            Pace::of_small_node(simd, &self.pairwise, node, self.settings)
        } else {
            Pace::all_at_once(self.settings)
        };

        let mtry = self.settings.mtry;
        let mut stream = streams::for_candidates(at.random_key);
        // The searches get a copy, because lending them a field would keep all of `at` out of the
        // processor's registers.
        let mut constants = at.constants;
        let mut drawn = 0;
        let mut choice = None;
        while choice.is_none() || (drawn < mtry && !self.pairwise.has_reached(pace.good_enough)) {
            let wanted = mtry.saturating_sub(drawn).clamp(1, pace.batch);
            let Some(candidates) = self.candidates.draw(&mut stream, wanted, &constants) else {
                break;
            };
            drawn += wanted;
            // Without this quick test, rows that differ only in their target would be searched on
            // every predictor.
            let is_useless =
                |&predictor: &u32| span.len <= TINY_ROWS && node.is_constant(predictor);
            if wanted == 1 && candidates.iter().all(is_useless) {
                continue;
            }
            let query = Query { candidates, ..node };
            choice = if span.is_small() {
                self.pairwise.search(simd, query, &mut constants).or(choice)
            } else {
                self.bucketed.search(simd, query, &mut constants)
            };
        }
        self.candidates.put_back();
        at.constants = constants;
        choice
    }

    /// Moves the node's rows into the row cache, if this is the first node on its path to fit
    /// there.
    #[inline(always)]
    fn cache_rows(&mut self, at: &mut Pending) {
        if !at.cached && at.span.len <= self.row_cache.capacity {
            self.row_cache.take(&mut self.sample.rows[at.span.start..][..at.span.len]);
            at.cached = true;
        }
    }
}
