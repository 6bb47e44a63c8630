//! Minimal depth (Ishwaran et al. 2010): how near the root a tree first splits on a predictor.

use std::collections::HashMap;

use silvics_forest::{Forest, Result, Runtime, Stage};

/// The mean over trees. The root is at depth 0, and an unused set gets the depth of the deepest leaf.
pub fn min_depth(forest: &Forest, sets: &[Vec<usize>], runtime: &Runtime) -> Result<Vec<f64>> {
    let mut sets_of = vec![Vec::new(); forest.data().predictors().len()];
    for (index, set) in sets.iter().enumerate() {
        set.iter().for_each(|&predictor| sets_of[predictor].push(index));
    }
    let survey = |(): &mut (), index: usize| {
        let tree = forest.tree(index);
        let (mut depths, mut first) = (vec![0; tree.node_count()], HashMap::new());
        for node in 0..tree.node_count() {
            let Some((predictor, left)) = tree.split(node) else { continue };
            let depth: usize = depths[node];
            depths[left..=left + 1].fill(depth + 1);
            for &set in &sets_of[predictor] {
                first.entry(set).and_modify(|least| *least = depth.min(*least)).or_insert(depth);
            }
        }
        (depths.into_iter().max().unwrap_or(0), first)
    };
    // Only the sets that a tree uses are touched, by how far they beat its deepest leaf.
    let (mut deepest_total, mut nearer, trees) = (0, vec![0; sets.len()], forest.settings().trees);
    runtime.fold(
        Stage::Scoring,
        trees,
        || (),
        survey,
        |(deepest, first)| {
            deepest_total += deepest;
            first.into_iter().for_each(|(set, depth)| nearer[set] += deepest - depth);
        },
    )?;
    Ok(nearer.iter().map(|nearer| (deepest_total - nearer) as f64 / trees as f64).collect())
}
