//! A pass over blocks of trees on other machines.
//!
//! A worker grows its block again from the settings, which is cheaper than sending it. Its sums lie
//! on the pass's grid, so they merge into exactly what one machine would have had.

use serde::{Deserialize, Serialize};
use silvics_forest::{
    Dataset, Forest, ForestSpec, PredictorSets, Remote, Result, Runtime, pack, unpack,
};

use super::disturb::{Method, Moments, Pass, TreeChanges};
use super::stripes::{Grid, Sums};
use crate::{Link, Loss, Predictions, Scorer};

const PASS: u8 = 1;

#[derive(Serialize, Deserialize)]
struct Job {
    spec: ForestSpec,
    method: Method,
    sets: Vec<Vec<usize>>,
    pooled: Option<Grid>,
    per_tree: Vec<(Loss, Grid)>,
    /// The rows that the whole forest scores.
    scored: Vec<bool>,
}

pub fn run(
    pass: &Pass<'_>,
    forest: &Forest,
    moments: &mut Moments,
    remote: &dyn Remote,
) -> Result<Sums> {
    let scored = |(scorer, _): &(&Scorer<'_>, Grid)| {
        (0..forest.data().rows()).map(|row| scorer.weight(row) > 0.0).collect()
    };
    let job = |spec: ForestSpec| Job {
        spec,
        method: pass.method,
        sets: (0..pass.sets.len()).map(|set| pass.sets.members(set).to_vec()).collect(),
        pooled: pass.pooled,
        per_tree: pass.per_tree.iter().map(|(scorer, grid)| (scorer.loss, *grid)).collect(),
        scored: pass.per_tree.first().map(scored).unwrap_or_default(),
    };
    let mut total = pass.empty_sums(forest.data())?;
    remote.run(
        forest.spec().blocks().map(|spec| pack(&(PASS, job(spec)))).collect(),
        &mut |answer| {
            let (sums, trees): (Vec<f64>, Vec<TreeChanges>) = unpack(answer)?;
            trees.into_iter().for_each(|changes| pass.add_moments(moments, changes));
            total.add(&sums);
            Ok(())
        },
    )?;
    Ok(total)
}

/// Answers any job that a [`Remote`] was given, on a worker's copy of the data.
pub fn serve(job: &[u8], data: &Dataset, runtime: &Runtime) -> Result<Vec<u8>> {
    if job.first() != Some(&PASS) {
        return ForestSpec::serve(job, data, runtime);
    }
    let (_, job): (u8, Job) = unpack(job)?;
    let (forest, target) = (job.spec.grow(data.clone(), runtime)?, data.target());
    let (link, sets) = (Link::of(&forest), PredictorSets::new(job.sets, data.predictors().len()));
    let values = job
        .scored
        .iter()
        .flat_map(|&scored| vec![if scored { 0.0 } else { f64::NAN }; target.outputs()])
        .collect();
    let scored = Predictions { outputs: target.outputs(), values };
    let scorers: Vec<Scorer<'_>> = job
        .per_tree
        .iter()
        .flat_map(|&(loss, _)| Scorer::new(loss, target, &link, &scored))
        .collect();
    let per_tree: Vec<_> = scorers.iter().zip(job.per_tree.iter().map(|&(_, grid)| grid)).collect();
    let mut trees = Vec::new();
    let pass = Pass {
        method: job.method,
        sets: &sets,
        link: &link,
        pooled: job.pooled,
        per_tree: &per_tree,
    };
    let sums = pass.run_here(&forest, runtime, |changes| trees.push(changes))?;
    Ok(pack(&(sums.values(), trees)))
}
