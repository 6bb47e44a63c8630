//! Growing a run of numbered trees, on this machine's threads or in blocks on other machines.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::forest::TreeWithGains;
use crate::grow::Grower;
use crate::memory::{SMALL, require_memory};
use crate::oob::{BLOCK_TREES, OobBuilder};
use crate::walk::Walker;
use crate::{Bag, Dataset, Draw, Forest, Oob, Result, Runtime, Settings, Stage, pack, unpack};

/// The first byte of a remote job that grows trees.
const GROW: u8 = 0;
/// No tree takes more than this for each of its leaves, each of which brings a split with it.
const MAX_BYTES_PER_LEAF: f64 = 64.0;
/// Each OOB sum is a double, and is held once for the current block and once for the total.
const OOB_BYTES_PER_SUM: f64 = 16.0;
/// The bound on a forest's size is loose, so a forest whose bound is under this is taken to be
/// small.
const SAFE_BOUND: f64 = 4.0 * SMALL;

/// All that fixes a run of trees, besides the data.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ForestSpec {
    pub(crate) settings: Settings,
    /// The predictors that no tree may split on.
    pub(crate) barred: Vec<usize>,
    /// The first tree's number, which keys its random streams.
    pub(crate) first: usize,
}

/// A tree as it leaves its thread, with what the forest's OOB predictions need of it.
#[derive(Serialize, Deserialize)]
struct GrownTree {
    kept: TreeWithGains,
    oob_rows: Vec<u32>,
    oob_leaves: Vec<u32>,
}

/// One thread's memory for growing trees and scoring them.
struct Scratch<'a> {
    grower: Grower<'a>,
    walker: Walker,
    bag: Bag,
}

impl ForestSpec {
    /// A whole forest that may use every predictor.
    pub(crate) fn new(settings: Settings) -> Self {
        Self { settings, barred: Vec::new(), first: 0 }
    }

    /// Divides the trees into the blocks that workers grow.
    pub fn blocks(&self) -> impl Iterator<Item = Self> {
        (0..self.settings.trees).step_by(BLOCK_TREES).map(|start| Self {
            settings: Settings {
                trees: BLOCK_TREES.min(self.settings.trees - start),
                ..self.settings.clone()
            },
            barred: self.barred.clone(),
            first: self.first + start,
        })
    }

    /// Grows the trees, on the runtime's workers if they hold `data`, and on its threads otherwise.
    pub fn grow(self, data: Dataset, runtime: &Runtime) -> Result<Forest> {
        self.settings.check(&data)?;
        self.check_memory(&data, runtime)?;
        let mut trees = Vec::new();
        let oob = self.grow_each(&data, runtime, |tree| trees.push(Arc::new(tree)))?;
        Ok(Forest::grown(data, self, trees, oob, runtime))
    }

    /// Hands each tree to `take` in turn, and returns their OOB predictions.
    pub(crate) fn grow_each(
        &self,
        data: &Dataset,
        runtime: &Runtime,
        mut take: impl FnMut(TreeWithGains) + Send,
    ) -> Result<Oob> {
        let mut oob = OobBuilder::new(data.target());
        let mut keep = |grown: GrownTree| {
            oob.add(&grown.kept.tree, &grown.oob_rows, &grown.oob_leaves);
            take(grown.kept);
        };
        if let Some(remote) = runtime.remote_for(data) {
            let jobs = self.blocks().map(|block| pack(&(GROW, block))).collect();
            remote.run(jobs, &mut |answer| {
                unpack::<Vec<GrownTree>>(answer)?.into_iter().for_each(&mut keep);
                Ok(())
            })?;
        } else {
            self.grow_here(data, runtime, keep)?;
        }
        Ok(oob.finish())
    }

    /// Answers a job that [`Self::grow`] sent to a worker.
    pub fn serve(job: &[u8], data: &Dataset, runtime: &Runtime) -> Result<Vec<u8>> {
        let (_, spec): (u8, Self) = unpack(job)?;
        let mut trees = Vec::new();
        spec.grow_here(data, runtime, |tree| trees.push(tree))?;
        Ok(pack(&trees))
    }

    /// Says to a scheme which bag tree `index` of this run needs.
    pub(crate) fn draw<'a>(&'a self, data: &'a Dataset, index: usize) -> Draw<'a> {
        Draw { target: data.target(), settings: &self.settings, tree: self.first + index }
    }

    pub(crate) fn grower<'a>(&'a self, data: &'a Dataset, runtime: &Runtime) -> Grower<'a> {
        let mut grower = Grower::new(data, &self.settings, runtime.level());
        grower.set_barred(&self.barred, true);
        grower
    }

    /// Grows the first tree alone.
    fn first_tree(&self, data: &Dataset, runtime: &Runtime) -> TreeWithGains {
        self.grow_one(data, &mut self.scratch(data, runtime), 0).kept
    }

    fn scratch<'a>(&'a self, data: &'a Dataset, runtime: &Runtime) -> Scratch<'a> {
        Scratch {
            grower: self.grower(data, runtime),
            walker: Walker::new(runtime.level()),
            bag: Bag::default(),
        }
    }

    fn grow_here(
        &self,
        data: &Dataset,
        runtime: &Runtime,
        keep: impl FnMut(GrownTree) + Send,
    ) -> Result<()> {
        runtime.fold(
            Stage::Growing,
            self.settings.trees,
            || self.scratch(data, runtime),
            |scratch, index| self.grow_one(data, scratch, index),
            keep,
        )
    }

    fn grow_one(&self, data: &Dataset, scratch: &mut Scratch<'_>, index: usize) -> GrownTree {
        let Scratch { grower, walker, bag } = scratch;
        data.scheme().fill(bag, self.draw(data, index));
        grower.grow(self.first + index, bag);
        let oob_leaves = walker.leaves(&grower.tree, data, &bag.oob);
        GrownTree { kept: grower.copy_of_tree(), oob_rows: bag.oob.clone(), oob_leaves }
    }

    /// Refuses a forest that will not fit. Where a bound on its size leaves any doubt, the first
    /// tree is grown and measured.
    fn check_memory(&self, data: &Dataset, runtime: &Runtime) -> Result<()> {
        let rows = data.rows() as f64;
        let trees = self.settings.trees as f64;
        let oob_sums = OOB_BYTES_PER_SUM * rows * (data.target().outputs() + 1) as f64;
        let most_leaves = rows * trees / self.settings.min_leaf as f64;
        if oob_sums + MAX_BYTES_PER_LEAF * most_leaves <= SAFE_BOUND {
            return Ok(());
        }
        let tree_bytes = self.first_tree(data, runtime).tree.bytes() as f64;
        let advice = "use fewer trees, a larger leaf size or a smaller sample fraction";
        require_memory(oob_sums + tree_bytes * trees, "the forest", advice)
    }
}
