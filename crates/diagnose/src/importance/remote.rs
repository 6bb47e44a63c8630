//! A pass over blocks of trees on other machines.
//!
//! A worker grows its block again from the settings, which is cheaper than sending it. Its sums lie
//! on the pass's grid, so they merge into exactly what one machine would have had.

use serde::{Deserialize, Serialize};
use silvics_forest::{
    Dataset, Forest, ForestSpec, PredictorSets, Remote, Result, Runtime, pack, unpack,
};

use super::pass::{Pass, Treatment};
use super::row_sums::{Grid, RowSums};
use super::tree_changes::{Channels, LossChanges, PerTreeLoss};
use crate::{Evaluation, Loss, Predictions, PriorCorrection};

/// The first byte of a remote job that is a pass.
const PASS: u8 = 1;

#[derive(Serialize, Deserialize)]
struct Job {
    spec: ForestSpec,
    treatment: Treatment,
    correction: PriorCorrection,
    sets: Vec<Vec<usize>>,
    pooled: Option<Grid>,
    per_tree: Vec<(Loss, Grid)>,
    /// Whether the whole forest scores each row. It is empty unless a per-tree loss needs it.
    scored: Vec<bool>,
}

/// Does what [`Pass::run`] does, on the workers.
pub fn run(
    pass: &Pass<'_>,
    forest: &Forest,
    remote: &dyn Remote,
    mut take: impl FnMut(LossChanges),
) -> Result<RowSums> {
    let per_tree = pass.channels.per_tree;
    let scored = |loss: &PerTreeLoss<'_>| {
        (0..forest.data().rows()).map(|row| loss.scorer.weight(row) > 0.0).collect()
    };
    let job = |spec: ForestSpec| Job {
        spec,
        treatment: pass.treatment,
        correction: pass.channels.correction.clone(),
        sets: (0..pass.sets.len()).map(|set| pass.sets.members(set).to_vec()).collect(),
        pooled: pass.channels.pooled,
        per_tree: per_tree.iter().map(|loss| (loss.scorer.loss, loss.grid)).collect(),
        scored: per_tree.first().map(scored).unwrap_or_default(),
    };
    let jobs = forest.spec().blocks().map(|spec| pack(&(PASS, job(spec)))).collect();
    let mut total = pass.empty_sums(forest.data())?;
    remote.run(jobs, &mut |answer| {
        let (sums, trees): (Vec<f64>, Vec<LossChanges>) = unpack(answer)?;
        trees.into_iter().for_each(&mut take);
        total.add(&sums);
        Ok(())
    })?;
    Ok(total)
}

/// Answers any job that a [`Remote`] was given, on a worker's copy of the data.
pub fn serve(job: &[u8], data: &Dataset, runtime: &Runtime) -> Result<Vec<u8>> {
    if job.first() != Some(&PASS) {
        return ForestSpec::serve(job, data, runtime);
    }
    let (_, job): (u8, Job) = unpack(job)?;
    let forest = job.spec.grow(data.clone(), runtime)?;
    let outputs = data.target().outputs();

    // A scorer takes from the predictions only which rows have one.
    let placeholder =
        |&scored: &bool| std::iter::repeat_n(if scored { 0.0 } else { f64::NAN }, outputs);
    let predictions =
        Predictions { outputs, values: job.scored.iter().flat_map(placeholder).collect() };
    let evaluation = Evaluation::new(data.target(), job.correction, predictions);
    let per_tree_loss = |&(loss, grid): &(Loss, Grid)| {
        Some(PerTreeLoss { scorer: evaluation.row_scorer(loss).ok()?, grid })
    };
    let per_tree: Vec<_> = job.per_tree.iter().filter_map(per_tree_loss).collect();

    let pass = Pass {
        treatment: job.treatment,
        sets: &PredictorSets::new(job.sets, data.predictors().len()),
        channels: Channels {
            outputs,
            pooled: job.pooled,
            per_tree: &per_tree,
            correction: &evaluation.correction,
        },
    };
    let mut trees = Vec::new();
    let sums = pass.run(&forest, runtime, |changes| trees.push(changes))?;
    Ok(pack(&(sums.values(), trees)))
}
