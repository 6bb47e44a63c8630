//! Growing a run of numbered trees, on this machine's threads or in blocks on other machines.

use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::forest::Grown;
use crate::grow::Grower;
use crate::memory::{SMALL, require_memory};
use crate::oob::{BLOCK_TREES, OobBuilder};
use crate::walk::Walker;
use crate::{Bag, Dataset, Error, Forest, Result, Runtime, Settings, Stage};

const GROW: u8 = 0;

/// Runs jobs on workers that each hold a copy of one data set.
pub trait Remote: Send + Sync {
    /// Calls `take` with each job's answer, in the jobs' order.
    fn run(&self, jobs: Vec<Vec<u8>>, take: &mut dyn FnMut(&[u8]) -> Result<()>) -> Result<()>;
}

/// A job or an answer as bytes, between workers of one version.
pub fn pack(message: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(message).expect("every length is known")
}

pub fn unpack<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    postcard::from_bytes(bytes)
        .map_err(|_| Error::Table("a worker has another version of silvics".into()))
}

/// All that fixes some trees, besides the data.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Plot {
    pub(crate) settings: Settings,
    pub(crate) barred: Vec<usize>,
    /// The first tree's number, which keys its random streams.
    pub(crate) first: usize,
}

/// A tree, its OOB rows, and their leaves.
type Harvest = (Grown, Vec<u32>, Vec<u32>);

impl Plot {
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

    pub fn grow(self, data: Dataset, runtime: &Runtime) -> Result<Forest> {
        self.settings.check(&data)?;
        self.check_memory(&data, runtime)?;
        let (mut trees, mut oob) = (Vec::new(), OobBuilder::new(data.target()));
        let mut keep = |(grown, rows, leaves): Harvest| {
            oob.add(&grown.tree, &rows, &leaves);
            trees.push(Arc::new(grown));
        };
        match runtime.remote_for(&data) {
            Some(remote) => remote.run(
                self.blocks().map(|block| pack(&(GROW, block))).collect(),
                &mut |answer| {
                    unpack::<Vec<Harvest>>(answer)
                        .map(|harvests| harvests.into_iter().for_each(&mut keep))
                },
            )?,
            None => self.grow_here(&data, runtime, keep)?,
        }
        let oob = oob.finish();
        Ok(Forest::new(data, self, trees, oob))
    }

    /// Answers a job of [`Self::grow`].
    pub fn serve(job: &[u8], data: &Dataset, runtime: &Runtime) -> Result<Vec<u8>> {
        let ((_, plot), mut harvests): ((u8, Self), _) = (unpack(job)?, Vec::new());
        plot.grow_here(data, runtime, |harvest| harvests.push(harvest))?;
        Ok(pack(&harvests))
    }

    pub(crate) fn grower<'a>(&'a self, data: &'a Dataset, runtime: &Runtime) -> Grower<'a> {
        let mut grower = Grower::new(data, &self.settings, runtime.level());
        grower.bar(&self.barred, true);
        grower
    }

    fn scratch<'a>(&'a self, data: &'a Dataset, runtime: &Runtime) -> (Grower<'a>, Walker, Bag) {
        (self.grower(data, runtime), Walker::new(runtime.level()), Bag::default())
    }

    fn grow_here(
        &self,
        data: &Dataset,
        runtime: &Runtime,
        keep: impl FnMut(Harvest) + Send,
    ) -> Result<()> {
        let scratch = || self.scratch(data, runtime);
        runtime.fold(
            Stage::Growing,
            self.settings.trees,
            scratch,
            |scratch, index| self.grow_one(data, scratch, index),
            keep,
        )
    }

    fn grow_one(
        &self,
        data: &Dataset,
        (grower, walker, bag): &mut (Grower<'_>, Walker, Bag),
        index: usize,
    ) -> Harvest {
        bag.draw(data, &self.settings, self.first + index);
        grower.grow(self.first + index, bag);
        let leaves = walker.leaves(&grower.tree, data, &bag.oob);
        let gains =
            (0..).zip(grower.gains.iter().copied()).filter(|&(_, gain)| gain != 0.0).collect();
        (Grown { tree: Arc::new(grower.tree.clone()), gains }, bag.oob.clone(), leaves)
    }

    /// The first tree tells the forest's size, where a bound on it leaves any doubt.
    fn check_memory(&self, data: &Dataset, runtime: &Runtime) -> Result<()> {
        let (rows, trees) = (data.rows() as f64, self.settings.trees as f64);
        let sums = 16.0 * rows * (data.target().outputs() + 1) as f64;
        if sums + 48.0 * rows * trees / self.settings.min_leaf as f64 <= 4.0 * SMALL {
            return Ok(());
        }
        let (first, ..) = self.grow_one(data, &mut self.scratch(data, runtime), 0);
        let advice = "use fewer trees, a larger leaf size or a smaller sample fraction";
        require_memory(sums + first.tree.bytes() as f64 * trees, "the forest", advice)
    }
}
