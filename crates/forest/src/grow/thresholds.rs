//! Putting the threshold of each split on a number midway between the in-bag values beside it.
//!
//! Other rows can have values in the gap between those two. A binary search finds the last rank at
//! or below the threshold, so that OOB rows go by rank as new rows go by value.

use std::hint::select_unpredictable;

use crate::Dataset;
use crate::tree::Topology;

/// This many searches advance in step, so that their cache misses overlap.
const BATCH: usize = 128;

/// A split whose cut is still the rank of the value below it.
#[derive(Clone, Copy)]
pub struct Gap {
    pub node: u32,
    /// The rank of the value above the cut.
    pub above: u32,
}

/// The binary search of one gap.
#[derive(Clone, Copy, Default)]
struct Search<'a> {
    /// The predictor's values, from the one below the gap to the one above it.
    values: &'a [f64],
    threshold: f64,
    /// The last value at or below the threshold is one of the `len` that start at `first`.
    first: u32,
    len: u32,
}

impl<'a> Search<'a> {
    #[inline(always)]
    fn new(tree: &Topology, gap: Gap, data: &'a Dataset) -> Self {
        let node = tree.nodes[gap.node as usize];
        let all_values = data.predictors()[node.predictor() as usize].values().unwrap_or_default();
        let values = &all_values[node.cut as usize - 1..gap.above as usize];
        let threshold = midway(values[0], values[values.len() - 1]);
        Self { values, threshold, first: 0, len: values.len() as u32 - 1 }
    }

    #[inline(always)]
    fn is_open(&self) -> bool {
        self.len > 1
    }

    /// Rules out half of the values that are still in question.
    #[inline(always)]
    fn halve(&mut self) {
        let middle = self.first + self.len / 2;
        let goes_left = self.values[middle as usize] <= self.threshold;
        self.first = select_unpredictable(goes_left, middle, self.first);
        self.len -= self.len / 2;
    }
}

/// Returns a point in `low..high`, even where the two are neighbours or near overflow.
#[inline(always)]
fn midway(low: f64, high: f64) -> f64 {
    let middle = low.midpoint(high);
    if middle < high { middle } else { low }
}

/// Gives the node of each gap its threshold and its final cut, and empties `gaps`.
pub fn close_gaps(tree: &mut Topology, gaps: &mut Vec<Gap>, data: &Dataset) {
    let mut searches = [Search::default(); BATCH];
    for batch in gaps.chunks(BATCH) {
        for (search, &gap) in searches.iter_mut().zip(batch) {
            *search = Search::new(tree, gap, data);
        }
        finish_searches(&mut searches, batch.len());
        for (search, gap) in searches.iter().zip(batch) {
            let cut = tree.nodes[gap.node as usize].cut + search.first;
            tree.move_cut(gap.node, cut, search.threshold);
        }
    }
    gaps.clear();
}

/// Runs the first `count` searches to their ends. Indices are taken modulo [`BATCH`] only to spare
/// the loops their bounds checks.
#[inline(always)]
fn finish_searches(searches: &mut [Search<'_>; BATCH], count: usize) {
    let mut open = [0; BATCH];
    let mut open_count = 0;
    for (place, search) in searches[..count].iter().enumerate() {
        open[open_count % BATCH] = place;
        open_count += usize::from(search.is_open());
    }
    while open_count > 0 {
        for &place in &open[..open_count] {
            searches[place % BATCH].halve();
        }
        for at in 0..std::mem::take(&mut open_count) {
            open[open_count % BATCH] = open[at];
            open_count += usize::from(searches[open[at] % BATCH].is_open());
        }
    }
}
