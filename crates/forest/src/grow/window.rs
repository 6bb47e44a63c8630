//! The exact search of a range of keys in a large node, by sorting the rows that lie in it.

use fearless_simd::i32x16;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::cut_totals::{CutTotals, MAX_CUTS};
use super::query::Query;
use super::score::NO_SCORE;
use crate::lanes::{LANES, live, load};

/// The keys above `above`, up to and including `up_to`.
#[derive(Clone, Copy)]
pub struct Window {
    pub above: i32,
    pub up_to: i32,
}

/// The best cut in a window. Its score is negative if no cut there is allowed.
pub struct ScoredCut {
    pub score: i32,
    pub cut: i32,
}

/// A row of the window. Its key lies in the high half and its place in the node in the low half, so
/// that sorting plain integers orders the rows by key.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct KeyedRow(u64);

impl KeyedRow {
    #[inline(always)]
    fn new(key: i32, place: usize) -> Self {
        Self((key as u64) << u32::BITS | place as u64)
    }

    #[inline(always)]
    fn key(self) -> i32 {
        (self.0 >> u32::BITS) as i32
    }

    #[inline(always)]
    fn place(self) -> usize {
        self.0 as u32 as usize
    }
}

/// One thread's memory for searching windows.
#[derive(Default)]
pub struct WindowSearch {
    /// The totals to the left of the current cut, as [`CutTotals::read`] gives them. The caller
    /// starts them at the totals of the rows below the window.
    pub left_totals: Vec<i32>,
    rows: Vec<KeyedRow>,
    /// The key of each cut that is now listed in the [`CutTotals`].
    cut_keys: Vec<i32>,
    /// The places of the best cuts in that list.
    best_places: Vec<usize>,
    /// The keys of the best cuts in the whole window.
    best_keys: Vec<i32>,
}

/// Finds the best cut among the `keys` that lie in `window`. It overwrites `cut_totals`.
#[simd]
pub fn search_window<S: Simd>(
    simd: S,
    search: &mut WindowSearch,
    cut_totals: &mut CutTotals,
    node: Query<'_>,
    keys: &[i32],
    window: Window,
) -> ScoredCut {
    let WindowSearch { left_totals, rows, cut_keys, best_places, best_keys } = search;
    list_rows(simd, keys, node.len, window, rows);
    rows.sort_unstable();

    let mut best = NO_SCORE;
    let mut rows_by_key = rows.chunk_by(|a, b| a.key() == b.key()).peekable();
    // A window can hold more cuts than can be scored at once.
    while rows_by_key.peek().is_some() {
        cut_totals.begin_list();
        cut_keys.clear();
        for rows in rows_by_key.by_ref().take(MAX_CUTS) {
            for row in rows {
                CutTotals::add_row(left_totals, node.response, row.place());
            }
            cut_totals.push(left_totals);
            cut_keys.push(rows[0].key());
        }
        cut_totals.end_list(simd);
        let score = cut_totals.score(simd, node.response);
        if score > best {
            best = score;
            best_keys.clear();
        }
        if score == best && score >= 0 {
            best_places.clear();
            cut_totals.find(simd, score, best_places);
            best_keys.extend(best_places.iter().map(|&place| cut_keys[place]));
        }
    }
    let cut = if best < 0 { 0 } else { best_keys[node.break_tie(best_keys.len())] };
    ScoredCut { score: best, cut }
}

/// Fills `rows` with those of the first `len` rows whose keys lie in `window`.
#[inline(always)]
fn list_rows<S: Simd>(simd: S, keys: &[i32], len: usize, window: Window, rows: &mut Vec<KeyedRow>) {
    rows.clear();
    for at in (0..len).step_by(LANES) {
        let some: i32x16<S> = load(simd, keys, at);
        let inside = some.simd_gt(window.above) & some.simd_le(window.up_to) & live(simd, at, len);
        let mut lanes = inside.to_bitmask();
        while lanes != 0 {
            let place = at + lanes.trailing_zeros() as usize;
            rows.push(KeyedRow::new(keys[place], place));
            lanes &= lanes - 1;
        }
    }
}
