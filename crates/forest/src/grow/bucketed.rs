//! The search in a large node.
//!
//! Each candidate's keys are spread over at most 256 equal buckets, across the range that they have
//! in this node, and the edges between buckets are scored. Only the winner is then searched exactly,
//! in the two buckets beside its best edge. A candidate's score therefore never depends on which
//! others were drawn, which regrowing relies on.

use fearless_simd::i32x16;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::candidates::Constants;
use super::cut_totals::{CutTotals, MAX_CUTS};
use super::keys::{BLANK_FIRST, BLANK_LAST, Choice, move_blanks_last};
use super::levels::{FEW_LEVELS, LevelOrder, replace_levels};
use super::query::Query;
use super::score::penalised;
use crate::lanes::{Buffer, LANES, live, load, masked, padded, store};

const ROWS_PER_BUCKET: usize = 4;
const MIN_CUTS: usize = 2 * LANES;

#[derive(Default)]
pub struct Bucketed {
    keys: Buffer<i32>,
    winner_keys: Buffer<i32>,
    bucket_of: Buffer<i32>,
    cut_totals: CutTotals,
    levels: LevelOrder,
    winner_places: Buffer<i32>,
    /// The cut_totals's totals below the winner's window, and those that an exact search carries along.
    winner_base: Vec<i32>,
    running: Vec<i32>,
    /// A key above a row's place in the node.
    window: Vec<u64>,
    cut_keys: Vec<i32>,
    found: Vec<usize>,
    tied_keys: Vec<i32>,
}

/// Bucket `b` starts at key `low + (b << shift)`. Blanks, if there are any, have bucket 0 to themselves.
#[derive(Clone, Copy)]
struct Buckets {
    low: i32,
    shift: u32,
    count: usize,
}

impl Buckets {
    /// At most `allowed`, a power of two.
    #[inline(always)]
    fn over((low, high): (i32, i32), has_blanks: bool, allowed: usize) -> Self {
        let (span, extra) = ((high - low) as usize, usize::from(has_blanks));
        let mut shift = (usize::BITS - span.leading_zeros()).saturating_sub(allowed.ilog2());
        shift += u32::from((span >> shift) + extra >= allowed);
        Self { low: low - ((extra as i32) << shift), shift, count: (span >> shift) + 1 + extra }
    }

    /// The largest key in `bucket`.
    #[inline(always)]
    fn last_key(self, bucket: usize) -> i32 {
        self.low + ((bucket as i32 + 1) << self.shift) - 1
    }
}

/// What remains to be done to a candidate's ranks to make them its keys, which only the winner needs.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Order {
    AsTheyAre,
    BlanksLast,
    /// The places are by bucket, and this rank has bucket 0.
    ByPlace {
        low: i32,
    },
}

#[derive(Clone, Copy)]
struct Leader {
    score: i32,
    predictor: u32,
    order: Order,
    cut: i32,
    /// The keys above the first, up to the second, that are still to be searched exactly.
    window: Option<(i32, i32)>,
}

impl Bucketed {
    /// The keys of the last choice.
    #[inline(always)]
    pub fn winner_keys(&self) -> &[i32] {
        &self.winner_keys
    }

    #[inline(always)]
    pub fn search<S: Simd>(
        &mut self,
        simd: S,
        node: Query<'_>,
        constants: &mut Constants,
    ) -> Option<Choice> {
        search(simd, self, node, constants)
    }

    /// Fills the cut_totals from `self.keys`, of which many are `usual`.
    #[inline(always)]
    fn fill<S: Simd>(&mut self, simd: S, node: Query<'_>, buckets: Buckets, usual: Option<u32>) {
        let (len, last) = (padded(node.len), buckets.count as i32 - 1);
        let (keys, bucket_of) = (&self.keys[..len], &mut self.bucket_of[..len]);
        for at in (0..len).step_by(LANES) {
            let offsets = load::<S, i32x16<S>>(simd, keys, at) - buckets.low;
            store((offsets >> buckets.shift).max(0).min(last), bucket_of, at);
        }
        let usual = usual.map(|key| ((key as i32 - buckets.low) >> buckets.shift).clamp(0, last));
        self.cut_totals.fill(simd, node.response, bucket_of, buckets.count, usual);
    }

    /// Offers the cuts in the cut_totals. True if one takes the lead.
    #[inline(always)]
    fn offer<S: Simd>(
        &mut self,
        simd: S,
        node: Query<'_>,
        (buckets, order, penalty): (Buckets, Order, f32),
        leader: &mut Leader,
    ) -> bool {
        let net = |score: i32| penalised(i32x16::splat(simd, score), penalty)[0];
        let gross = self.cut_totals.score(simd, node.response);
        if gross < 0 && buckets.shift > 0 {
            // The rows crowd into a few buckets, so an allowed cut may lie inside one.
            self.cut_totals.read(None, &mut self.running);
            let above = if order == Order::BlanksLast { BLANK_FIRST } else { -1 };
            let (score, cut) = search_exactly(simd, self, node, (above, BLANK_LAST), false);
            let score = net(score);
            if score > leader.score {
                *leader = Leader { score, order, cut, window: None, ..*leader };
                return true;
            }
        }
        let score = net(gross);
        if score <= leader.score {
            return false;
        }
        self.found.clear();
        self.cut_totals.find(simd, gross, &mut self.found);
        let edge = self.found[node.break_tie(self.found.len())];
        *leader = Leader { score, order, cut: buckets.last_key(edge), window: None, ..*leader };
        if buckets.shift > 0 {
            let before = edge.checked_sub(1);
            let end = buckets.last_key(self.cut_totals.next_filled(edge));
            leader.window = Some((before.map_or(-1, |bucket| buckets.last_key(bucket)), end));
            self.cut_totals.read(before, &mut self.winner_base);
        }
        true
    }
}

#[simd]
fn search<S: Simd>(
    simd: S,
    scratch: &mut Bucketed,
    node: Query<'_>,
    constants: &mut Constants,
) -> Option<Choice> {
    for buffer in [&mut scratch.keys, &mut scratch.winner_keys, &mut scratch.bucket_of] {
        buffer.reserve(node.len);
    }
    scratch.cut_totals.begin_node(node.response, node.len);
    let allowed = (node.len.next_power_of_two() / ROWS_PER_BUCKET).clamp(MIN_CUTS, MAX_CUTS);
    let mut leader =
        Leader { score: -1, predictor: 0, order: Order::AsTheyAre, cut: 0, window: None };

    for &index in node.candidates {
        let predictor = &node.data.predictors()[index as usize];
        node.gather(&[index], &mut scratch.keys, padded(node.len));
        let mut range = key_range(simd, &scratch.keys, node.len, None);
        if range.0 == range.1 {
            constants.note(index, true);
            continue;
        }
        let (mut order, mut usual, mut has_blanks) = (Order::AsTheyAre, predictor.usual, false);
        let mut allowed = allowed;
        if !predictor.needs_ordering() {
            has_blanks = range.0 == BLANK_FIRST;
        } else if range.1 - range.0 < FEW_LEVELS as i32 {
            (order, allowed) = (Order::ByPlace { low: range.0 }, FEW_LEVELS);
        } else {
            let keys = &mut scratch.keys[..node.len];
            range = (1, scratch.levels.order_rows(simd, keys, predictor.distinct(), node.response));
            (usual, allowed) = (None, MAX_CUTS);
        }
        if has_blanks {
            range = key_range(simd, &scratch.keys, node.len, Some(BLANK_FIRST));
        }
        let mut buckets = Buckets::over(range, has_blanks, allowed);
        scratch.fill(simd, node, buckets, usual);
        if order != Order::AsTheyAre {
            scratch.levels.order_buckets(
                simd,
                &mut scratch.cut_totals,
                buckets.count,
                node.response,
            );
            buckets.low = 0;
        }

        let levels = if predictor.needs_ordering() { scratch.levels.count } else { 0 };
        let penalty = node.response.totals.penalty(levels);
        let mut leads = false;
        for order in [order, Order::BlanksLast].into_iter().take(1 + usize::from(has_blanks)) {
            if order == Order::BlanksLast {
                if scratch.cut_totals.was_overwritten() {
                    scratch.fill(simd, node, buckets, usual);
                }
                scratch.cut_totals.move_first_last(simd);
            }
            leads |= scratch.offer(simd, node, (buckets, order, penalty), &mut leader);
        }
        if leads {
            leader.predictor = index;
            std::mem::swap(&mut scratch.keys, &mut scratch.winner_keys);
            std::mem::swap(&mut scratch.levels.place_of, &mut scratch.winner_places);
        }
    }
    if leader.score < 0 {
        return None;
    }
    match leader.order {
        Order::AsTheyAre => {}
        Order::BlanksLast => move_blanks_last(simd, &mut scratch.winner_keys[..padded(node.len)]),
        Order::ByPlace { low } => {
            replace_levels(&mut scratch.winner_keys[..node.len], low, &scratch.winner_places)
        }
    }
    if let Some(window) = leader.window {
        std::mem::swap(&mut scratch.running, &mut scratch.winner_base);
        (_, leader.cut) = search_exactly(simd, scratch, node, window, true);
    }
    Some(Choice { predictor: leader.predictor, cut: leader.cut })
}

/// The least key but for `ignored`, and the greatest.
#[inline(always)]
fn key_range<S: Simd>(simd: S, keys: &[i32], len: usize, ignored: Option<i32>) -> (i32, i32) {
    let last = (len - 1) / LANES * LANES;
    let mut greatest = masked(live(simd, last, len), load(simd, keys, last), keys[0]);
    let mut least = counted(greatest, ignored);
    for at in (0..last).step_by(LANES) {
        let keys: i32x16<S> = load(simd, keys, at);
        (least, greatest) = (least.min(counted(keys, ignored)), greatest.max(keys));
    }
    (least.reduce_min(), greatest.reduce_max())
}

#[inline(always)]
fn counted<S: Simd>(keys: i32x16<S>, ignored: Option<i32>) -> i32x16<S> {
    match ignored {
        Some(key) => masked(keys.simd_ne(key), keys, BLANK_LAST),
        None => keys,
    }
}

/// The best score and cut among the keys in `window`, with the totals below it in `running`.
#[simd]
fn search_exactly<S: Simd>(
    simd: S,
    scratch: &mut Bucketed,
    node: Query<'_>,
    window: (i32, i32),
    of_winner: bool,
) -> (i32, i32) {
    let Bucketed { cut_totals, running, window: rows, cut_keys, found, tied_keys, .. } = scratch;
    let keys = if of_winner { &*scratch.winner_keys } else { &*scratch.keys };
    rows.clear();
    for at in (0..node.len).step_by(LANES) {
        let some: i32x16<S> = load(simd, keys, at);
        let inside = some.simd_gt(window.0) & some.simd_le(window.1) & live(simd, at, node.len);
        let mut bits = inside.to_bitmask();
        while bits != 0 {
            let place = at + bits.trailing_zeros() as usize;
            rows.push((keys[place] as u64) << 32 | place as u64);
            bits &= bits - 1;
        }
    }
    rows.sort_unstable();

    let mut best = -1;
    let mut groups = rows.chunk_by(|a, b| a >> 32 == b >> 32).peekable();
    while groups.peek().is_some() {
        cut_totals.clear();
        cut_keys.clear();
        for group in groups.by_ref().take(MAX_CUTS) {
            for &row in group {
                CutTotals::add_row(running, node.response, row as u32 as usize);
            }
            cut_totals.push(running);
            cut_keys.push((group[0] >> 32) as i32);
        }
        cut_totals.seal(simd);
        let score = cut_totals.score(simd, node.response);
        if score > best {
            best = score;
            tied_keys.clear();
        }
        if score == best && score >= 0 {
            found.clear();
            cut_totals.find(simd, score, found);
            tied_keys.extend(found.iter().map(|&cut| cut_keys[cut]));
        }
    }
    (best, if best < 0 { 0 } else { tied_keys[node.break_tie(tied_keys.len())] })
}
