//! Puts each numeric cut midway between the in-bag values beside it.

use std::hint::select_unpredictable;

use crate::Dataset;
use crate::tree::Topology;

/// Searches advance in step, so that their cache misses overlap.
const BATCH: usize = 128;

/// A split whose cut is still the rank of the value below it.
#[derive(Clone, Copy)]
pub struct Gap {
    pub node: u32,
    /// The rank of the value above the cut.
    pub above: u32,
}

/// A binary search of a gap's values, of which `len` from `first` are still in question.
#[derive(Clone, Copy, Default)]
struct Search<'a> {
    values: &'a [f64],
    threshold: f64,
    first: u32,
    len: u32,
}

/// A point in `low..high`, even where the two are neighbours or near overflow.
#[inline(always)]
fn midway(low: f64, high: f64) -> f64 {
    let middle = low.midpoint(high);
    if middle < high { middle } else { low }
}

/// Sets the threshold of each gap's node, and moves its cut to the last rank at or below that, so
/// that OOB rows go by rank as new rows go by value.
pub fn close_gaps(tree: &mut Topology, gaps: &mut Vec<Gap>, data: &Dataset) {
    let values_of = |tree: &Topology, gap: Gap| {
        let node = tree.nodes[gap.node as usize];
        let values = data.predictors()[node.predictor() as usize].values().unwrap_or_default();
        &values[node.cut as usize - 1..gap.above as usize]
    };
    let mut searches = [Search::default(); BATCH];
    for batch in gaps.chunks(BATCH) {
        for (search, &gap) in searches.iter_mut().zip(batch) {
            let values = values_of(tree, gap);
            let threshold = midway(values[0], values[values.len() - 1]);
            *search = Search { values, threshold, first: 0, len: values.len() as u32 - 1 };
        }
        let (mut open, mut open_count) = ([0; BATCH], 0);
        for (place, search) in searches[..batch.len()].iter().enumerate() {
            open[open_count % BATCH] = place;
            open_count += usize::from(search.len > 1);
        }
        while open_count > 0 {
            for &place in &open[..open_count] {
                let Search { values, threshold, first, len, .. } = &mut searches[place % BATCH];
                let middle = *first + *len / 2;
                *first =
                    select_unpredictable(values[middle as usize] <= *threshold, middle, *first);
                *len -= *len / 2;
            }
            for at in 0..std::mem::take(&mut open_count) {
                open[open_count % BATCH] = open[at];
                open_count += usize::from(searches[open[at] % BATCH].len > 1);
            }
        }
        for (search, gap) in searches.iter().zip(batch) {
            let cut = tree.nodes[gap.node as usize].cut + search.first;
            tree.move_cut(gap.node, cut, search.threshold);
        }
    }
    gaps.clear();
}
