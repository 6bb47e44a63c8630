//! One pass over the trees that shuffles or bars each set of predictors, and sums what that does to
//! each row.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use serde::{Deserialize, Serialize};
use silvics_forest::{
    Bag, Block, Dataset, Donors, Forest, PredictorSets, Rerouter, Result, Runtime, Shuffle, Stage,
};

use super::conditional::Conditioner;
use super::measure::Disturbance;
use super::row_sums::{RowSums, SharedSums};
use super::tree_changes::{Channels, LossChanges, TreeChanges};

/// Each thread has its own sums up to this size, since threads would fight over so few cache lines.
const PRIVATE_BYTES: usize = 4 << 20;
/// Several trees, called a team, are shuffled together, so that each block's sums are fetched once
/// for all of them. The trees must share the cache, so a team takes a quarter of the size of the
/// sums, within these limits.
const MIN_TEAM_BYTES: usize = 4 << 20;
const MAX_TEAM_BYTES: usize = 8 << 20;
/// A tree's OOB rows and their donors take about this much for each row of the table.
const OOB_BYTES_PER_ROW: usize = 3;
const TEAMS_PER_THREAD: usize = 2;

/// A disturbance with its options.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Treatment {
    pub disturbance: Disturbance,
    /// How many times each tree is disturbed.
    pub repeats: usize,
    /// A conditional shuffle conditions on the predictors whose 1 - p exceeds this.
    pub threshold: f64,
}

/// One pass over a forest's trees: what is done to which sets, and what is summed for each row.
pub struct Pass<'a> {
    pub treatment: Treatment,
    pub sets: &'a PredictorSets,
    pub channels: Channels<'a>,
}

impl Pass<'_> {
    pub fn empty_sums(&self, data: &Dataset) -> Result<RowSums> {
        RowSums::new(data.rows(), self.sets.len(), self.channels.count())
    }

    /// Runs on this machine's threads, and hands each tree's changes in loss to `take`, in order.
    pub fn run(
        &self,
        forest: &Forest,
        runtime: &Runtime,
        mut take: impl FnMut(LossChanges) + Send,
    ) -> Result<RowSums> {
        let trees = forest.settings().trees;
        let mut total = self.empty_sums(forest.data())?;
        let bytes = size_of_val(total.values());
        let copies = if bytes <= PRIVATE_BYTES { runtime.threads() } else { 1 };
        let others = (1..copies).map(|_| self.empty_sums(forest.data()));
        let mut others = others.collect::<Result<Vec<_>>>()?;
        let shared: Vec<_> = others.iter_mut().chain([&mut total]).map(RowSums::shared).collect();

        let (stage, team) = match self.treatment.disturbance {
            Disturbance::Shuffle => (Stage::Shuffling, team_size(forest, bytes, runtime.threads())),
            Disturbance::ConditionalShuffle => (Stage::Shuffling, 1),
            Disturbance::Regrow => (Stage::Regrowing, 1),
        };
        let workers = AtomicUsize::new(0);
        let worker = || Worker {
            pass: self,
            forest,
            sums: &shared[workers.fetch_add(1, Relaxed) % copies],
            rerouter: Rerouter::new(forest, runtime),
            conditioner: Conditioner::default(),
            bag: Bag::default(),
            terms: Vec::new(),
        };
        let disturb = |worker: &mut Worker<'_, '_>, step: usize| {
            worker.disturb(step * team..trees.min((step + 1) * team))
        };
        runtime.fold(stage, trees.div_ceil(team), worker, disturb, |changes| {
            changes.into_iter().for_each(&mut take);
        })?;
        drop(shared);
        others.iter().for_each(|other| total.add(other.values()));
        Ok(total)
    }
}

/// How many trees are shuffled together, when the sums take `sum_bytes`.
fn team_size(forest: &Forest, sum_bytes: usize, threads: usize) -> usize {
    let trees = forest.settings().trees;
    let room = (sum_bytes / 4).clamp(MIN_TEAM_BYTES, MAX_TEAM_BYTES);
    let tree_bytes = forest.tree(0).bytes() + OOB_BYTES_PER_ROW * forest.data().rows();
    let largest_team = (room / tree_bytes).max(1);
    // Each thread gets as many teams, so that none is left waiting.
    let teams = trees.div_ceil(largest_team).next_multiple_of(TEAMS_PER_THREAD * threads);
    trees.div_ceil(teams)
}

/// One thread's part in a pass.
struct Worker<'a, 'sums> {
    pass: &'a Pass<'a>,
    forest: &'a Forest,
    sums: &'a SharedSums<'sums>,
    rerouter: Rerouter<'a>,
    conditioner: Conditioner,
    bag: Bag,
    /// Memory for [`TreeChanges::add`].
    terms: Vec<(usize, f64)>,
}

impl Worker<'_, '_> {
    /// Disturbs a team of trees. Only a plain shuffle has teams of more than one.
    fn disturb(&mut self, trees: Range<usize>) -> Vec<LossChanges> {
        let Self { pass, forest, sums, rerouter, conditioner, bag, terms } = self;
        let Treatment { disturbance, repeats, threshold } = pass.treatment;
        let oob_of = |tree| {
            forest.draw_bag(tree, bag);
            bag.oob.clone()
        };
        let oobs: Vec<Vec<u32>> = trees.clone().map(oob_of).collect();
        let no_changes = |oob: &Vec<u32>| {
            TreeChanges::new(pass.channels, pass.sets.len(), forest.data().rows(), oob)
        };
        let mut changes: Vec<_> = oobs.iter().map(no_changes).collect();
        let mut add = |member: usize, block: Block<'_>| changes[member].add(&block, sums, terms);
        match disturbance {
            Disturbance::Shuffle => {
                let mut donors = oobs.clone();
                for repeat in 0..repeats {
                    let mut shuffles = Vec::new();
                    for ((tree, oob), donors) in trees.clone().zip(&oobs).zip(&mut donors) {
                        forest.shuffle_key(tree, repeat).stream().shuffle(donors);
                        shuffles.push(Shuffle { tree, oob, donors: Donors::Shared(donors) });
                    }
                    rerouter.substitute(pass.sets, &shuffles, &mut add);
                }
            }
            Disturbance::ConditionalShuffle => {
                let tree = trees.start;
                let oob = &bag.oob;
                conditioner.find_cells(forest.data(), forest.tree(tree), oob, pass.sets, threshold);
                for repeat in 0..repeats {
                    conditioner.shuffle(oob, forest.shuffle_key(tree, repeat));
                    let shuffle = Shuffle { tree, oob, donors: conditioner.donors() };
                    rerouter.substitute(pass.sets, &[shuffle], &mut add);
                }
            }
            Disturbance::Regrow => {
                rerouter.regrow(pass.sets, trees.start, bag, |block| add(0, block))
            }
        }
        changes.into_iter().map(TreeChanges::finish).collect()
    }
}
