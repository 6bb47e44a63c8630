//! Puts each numeric cut midway between the in-bag values beside it.

use std::hint::select_unpredictable;

use crate::{Dataset, Tree};

/// Searches advance in step, so that their cache misses overlap.
const BATCH: usize = 16;

/// A split whose cut is still the rank of the value below it.
#[derive(Clone, Copy)]
pub struct Gap {
    pub node: u32,
    /// The rank of the value above the cut.
    pub above: u32,
}

/// A point in `low..high`, even where the two are neighbours or near overflow.
#[inline(always)]
fn midway(low: f64, high: f64) -> f64 {
    let middle = low.midpoint(high);
    if middle < high { middle } else { low }
}

/// Sets the threshold of each gap's node, and moves its cut to the last rank at or below that, so
/// that OOB rows go by rank as new rows go by value.
pub fn close_gaps(tree: &mut Tree, gaps: &mut Vec<Gap>, data: &Dataset) {
    let values_of = |tree: &Tree, gap: Gap| {
        let node = tree.nodes[gap.node as usize];
        let values = data.predictors()[node.predictor() as usize].values().unwrap_or_default();
        &values[node.cut as usize - 1..gap.above as usize]
    };
    let mut open = 0;
    for index in 0..gaps.len() {
        let (gap, values) = (gaps[index], values_of(tree, gaps[index]));
        tree.set_value(gap.node, midway(values[0], values[values.len() - 1]));
        gaps[open] = gap;
        open += usize::from(values.len() > 2);
    }

    for batch in gaps[..open].chunks(BATCH) {
        let mut searches = [(&[0.0][..], 0.0, 0, 1); BATCH];
        let mut longest = 1;
        for (search, &gap) in searches.iter_mut().zip(batch) {
            let values = values_of(tree, gap);
            *search = (values, tree.value(gap.node), 0, values.len() - 1);
            longest = longest.max(values.len() - 1);
        }
        for _ in 0..longest.next_power_of_two().ilog2() {
            for (values, threshold, first, len) in &mut searches {
                let half = *len / 2;
                *first = select_unpredictable(values[*first + half] <= *threshold, *first + half, *first);
                *len -= half;
            }
        }
        for (search, gap) in searches.iter().zip(batch) {
            tree.nodes[gap.node as usize].cut += search.2 as u32;
        }
    }
    gaps.clear();
}
