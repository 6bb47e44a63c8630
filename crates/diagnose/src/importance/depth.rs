//! Minimal depth (Ishwaran et al. 2010): how near the root a tree first splits on a predictor.

use std::collections::HashMap;

use silvics_forest::{Result, Runtime, Stage, Tree};

use super::cache::ImportanceCache;
use super::direct::DirectValues;

/// Each set's mean depth over the trees. The root is at depth 0, and a set that a tree does not use
/// gets the depth of that tree's deepest leaf.
pub fn measure(
    cache: &ImportanceCache,
    sets: &[Vec<usize>],
    runtime: &Runtime,
) -> Result<DirectValues> {
    let forest = &cache.forest;
    let trees = forest.settings().trees;
    let mut sets_of = vec![Vec::new(); forest.data().predictors().len()];
    for (index, set) in sets.iter().enumerate() {
        set.iter().for_each(|&predictor| sets_of[predictor].push(index));
    }
    // Only the sets that a tree uses are touched, by how much nearer the root they are than its
    // deepest leaf.
    let mut deepest_total = 0;
    let mut nearer = vec![0; sets.len()];
    let add = |depths: Depths| {
        deepest_total += depths.deepest_leaf;
        for (set, depth) in depths.first_split {
            nearer[set] += depths.deepest_leaf - depth;
        }
    };
    let survey = |(): &mut (), index: usize| Depths::of(forest.tree(index), &sets_of);
    runtime.fold(Stage::Scoring, trees, || (), survey, add)?;
    let mean = |nearer: &usize| (deepest_total - nearer) as f64 / trees as f64;
    Ok(DirectValues::of_trees(nearer.iter().map(mean).collect()))
}

struct Depths {
    deepest_leaf: usize,
    /// For each set that the tree uses, the least depth of a split on it.
    first_split: HashMap<usize, usize>,
}

impl Depths {
    /// `sets_of` lists the sets that each predictor belongs to.
    fn of(tree: &Tree, sets_of: &[Vec<usize>]) -> Self {
        let mut depths = vec![0; tree.node_count()];
        let mut first_split = HashMap::new();
        for node in 0..tree.node_count() {
            let Some((predictor, left)) = tree.split(node) else { continue };
            let depth: usize = depths[node];
            depths[left..=left + 1].fill(depth + 1);
            for &set in &sets_of[predictor] {
                first_split
                    .entry(set)
                    .and_modify(|least| *least = depth.min(*least))
                    .or_insert(depth);
            }
        }
        Self { deepest_leaf: depths.into_iter().max().unwrap_or(0), first_split }
    }
}
