//! The search in a large node.
//!
//! Each candidate's keys are spread over at most 256 equal buckets, across the range that they have
//! in this node, and the edges between buckets are scored. Only the winner is then searched exactly,
//! in the two buckets beside its best edge. A candidate's score therefore never depends on which
//! others were drawn, which regrowing relies on.

use fearless_simd::i32x16;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::keys::{BLANK_FIRST, BLANK_LAST, Choice, LevelOrder, move_blanks_last};
use super::lanes::{Buffer, LANES, live, load, masked, padded, store};
use super::ledger::{Ledger, MAX_CUTS};
use super::query::Query;

#[derive(Default)]
pub struct Bucketed {
    keys: Buffer<i32>,
    winner_keys: Buffer<i32>,
    bucket_of: Buffer<i32>,
    ledger: Ledger,
    levels: LevelOrder,
    /// The ledger's totals below the winner's window, and those that an exact search carries along.
    winner_base: Vec<i32>,
    running: Vec<i32>,
    /// A key above a row's place in the node.
    window: Vec<u64>,
    cut_keys: Vec<i32>,
    found: Vec<usize>,
    tied_keys: Vec<i32>,
}

/// Bucket 0 and the last bucket are kept for blanks.
#[derive(Clone, Copy)]
struct Buckets {
    low: i32,
    shift: u32,
    count: usize,
}

impl Buckets {
    /// The largest key in `bucket`.
    #[inline(always)]
    fn last_key(self, bucket: usize) -> i32 {
        match bucket + 1 == self.count {
            true => BLANK_LAST,
            false => self.low + ((bucket as i32) << self.shift) - 1,
        }
    }
}

#[derive(Clone, Copy)]
struct Leader {
    score: i32,
    predictor: u32,
    blanks_last: bool,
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
    pub fn search<S: Simd>(&mut self, simd: S, node: Query<'_>) -> Option<Choice> {
        search(simd, self, node)
    }

    /// Offers one order of the rows, held in `self.keys`. True if it takes the lead.
    #[inline(always)]
    fn offer<S: Simd>(
        &mut self,
        simd: S,
        node: Query<'_>,
        buckets: Buckets,
        blanks_last: bool,
        leader: &mut Leader,
    ) -> bool {
        let len = node.rows.len();
        let mut bucket_of = &self.keys[..len];
        if buckets.low > 1 || buckets.shift > 0 || blanks_last {
            let last = buckets.count as i32 - 1;
            for at in (0..len).step_by(LANES) {
                let offsets = load::<S, i32x16<S>>(simd, &self.keys, at) - buckets.low;
                store(((offsets >> buckets.shift) + 1).max(0).min(last), &mut self.bucket_of, at);
            }
            bucket_of = &self.bucket_of[..len];
        }
        self.ledger.fill(simd, node.tally, bucket_of, buckets.count);
        let score = self.ledger.score(simd, node.tally);

        if score < 0 && buckets.shift > 0 {
            // The rows crowd into a few buckets, so an allowed cut may lie inside one.
            self.ledger.read(None, &mut self.running);
            let (score, cut) = search_exactly(simd, self, node, (-1, BLANK_LAST), false);
            if score > leader.score {
                (leader.score, leader.cut, leader.window) = (score, cut, None);
                return true;
            }
        }
        if score <= leader.score {
            return false;
        }
        self.found.clear();
        self.ledger.find(simd, score, &mut self.found);
        let edge = self.found[node.break_tie(self.found.len())];
        (leader.score, leader.cut, leader.window) = (score, buckets.last_key(edge), None);
        if buckets.shift > 0 {
            let before = edge.checked_sub(1);
            let end = buckets.last_key(self.ledger.next_filled(edge));
            leader.window = Some((before.map_or(-1, |bucket| buckets.last_key(bucket)), end));
            self.ledger.read(before, &mut self.winner_base);
        }
        true
    }
}

#[simd]
fn search<S: Simd>(simd: S, scratch: &mut Bucketed, node: Query<'_>) -> Option<Choice> {
    for buffer in [&mut scratch.keys, &mut scratch.winner_keys, &mut scratch.bucket_of] {
        buffer.reserve(node.len);
    }
    scratch.ledger.begin_node(simd, node.tally, node.len);
    let allowed = node.len.next_power_of_two().min(MAX_CUTS);
    let mut leader = Leader { score: -1, predictor: 0, blanks_last: false, cut: 0, window: None };

    for &index in node.candidates {
        let predictor = &node.data.predictors()[index as usize];
        node.gather(&[index], &mut scratch.keys, padded(node.len));
        let mut range = (1, predictor.distinct() as i32);
        let mut has_blanks = false;
        if predictor.is_categorical() {
            let keys = &mut scratch.keys[..node.len];
            range.1 = scratch.levels.apply(simd, keys, predictor.distinct(), node.tally);
        } else if predictor.missing > 0 || predictor.distinct() + 2 > 2 * LANES {
            (range, has_blanks) = key_range(simd, &scratch.keys, node.len);
        }
        if range.0 + i32::from(!has_blanks) > range.1 {
            continue;
        }
        let span = (range.1 - range.0) as usize;
        let mut shift = (usize::BITS - span.leading_zeros()).saturating_sub(allowed.ilog2());
        shift += u32::from((span >> shift) + 3 > allowed);
        let buckets = Buckets { low: range.0, shift, count: (span >> shift) + 3 };

        let mut leads = false;
        for blanks_last in [false, true].into_iter().take(1 + usize::from(has_blanks)) {
            if blanks_last {
                move_blanks_last(simd, &mut scratch.keys[..padded(node.len)]);
            }
            if scratch.offer(simd, node, buckets, blanks_last, &mut leader) {
                (leads, leader.predictor, leader.blanks_last) = (true, index, blanks_last);
            }
        }
        if leads {
            std::mem::swap(&mut scratch.keys, &mut scratch.winner_keys);
            if has_blanks && !leader.blanks_last {
                scratch.winner_keys[..node.len].iter_mut().for_each(|key| *key %= BLANK_LAST);
            }
        }
    }
    if leader.score < 0 {
        return None;
    }
    if let Some(window) = leader.window {
        std::mem::swap(&mut scratch.running, &mut scratch.winner_base);
        (_, leader.cut) = search_exactly(simd, scratch, node, window, true);
    }
    Some(Choice { predictor: leader.predictor, cut: leader.cut })
}

/// The least and greatest keys that are not blank, and whether any is blank.
#[inline(always)]
fn key_range<S: Simd>(simd: S, keys: &[i32], len: usize) -> ((i32, i32), bool) {
    let (mut least, mut greatest) = (i32x16::splat(simd, BLANK_LAST), i32x16::splat(simd, 0));
    let mut least_filled = least;
    for at in (0..len).step_by(LANES) {
        let keys = masked(live(simd, at, len), load(simd, keys, at), keys[0]);
        least = least.min(keys);
        least_filled = least_filled.min(masked(keys.simd_ne(BLANK_FIRST), keys, BLANK_LAST));
        greatest = greatest.max(keys);
    }
    ((least_filled.reduce_min(), greatest.reduce_max()), least.reduce_min() == BLANK_FIRST)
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
    let Bucketed { ledger, running, window: rows, cut_keys, found, tied_keys, .. } = scratch;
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
        ledger.clear();
        cut_keys.clear();
        for group in groups.by_ref().take(MAX_CUTS) {
            for &row in group {
                Ledger::add_row(running, node.tally, row as u32 as usize);
            }
            ledger.push(running);
            cut_keys.push((group[0] >> 32) as i32);
        }
        ledger.seal(simd);
        let score = ledger.score(simd, node.tally);
        if score > best {
            best = score;
            tied_keys.clear();
        }
        if score == best && score >= 0 {
            found.clear();
            ledger.find(simd, score, found);
            tied_keys.extend(found.iter().map(|&cut| cut_keys[cut]));
        }
    }
    (best, if best < 0 { 0 } else { tied_keys[node.break_tie(tied_keys.len())] })
}
