//! A forest, with the data that it grew on and its OOB predictions.

use std::hint::select_unpredictable;
use std::ops::Range;
use std::sync::Arc;

use fearless_simd::Level;
use serde::{Deserialize, Serialize};

use crate::oob::OobBuilder;
use crate::tune::{Tuning, tune};
use crate::walk::Walker;
use crate::{
    Bag, Dataset, Foreign, Key, Oob, Options, Plot, Purpose, Result, Runtime, Settings, Stage, Tree,
};

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Grown {
    pub tree: Arc<Tree>,
    /// The fall in impurity from each predictor that has one.
    pub gains: Vec<(u32, f64)>,
}

/// Cheap to clone: the trees are shared.
#[derive(Clone, Debug)]
pub struct Forest {
    data: Dataset,
    plot: Plot,
    trees: Vec<Arc<Grown>>,
    oob: Arc<Oob>,
    tuning: Tuning,
    /// For an adopted forest, the package that grew it and its bags.
    origin: Option<Arc<(String, Vec<Bag>)>>,
}

impl Forest {
    pub(crate) fn new(data: Dataset, plot: Plot, trees: Vec<Arc<Grown>>, oob: Oob) -> Self {
        Self { data, plot, trees, oob: Arc::new(oob), tuning: Tuning::default(), origin: None }
    }

    /// Grows a forest, after choosing the settings that `options` leave open.
    pub fn fit(data: Dataset, options: &Options, runtime: &Runtime) -> Result<Self> {
        let (settings, tuning) = tune(&data, options, runtime)?;
        Ok(Self { tuning, ..Self::grow(data, settings, &[], runtime)? })
    }

    /// Grows a forest that never splits on the `barred` predictors.
    pub fn grow(
        data: Dataset,
        settings: Settings,
        barred: &[usize],
        runtime: &Runtime,
    ) -> Result<Self> {
        Plot { settings, barred: barred.to_vec(), first: 0 }.grow(data, runtime)
    }

    /// Takes over another package's trees and bags. `options` describe them, for whatever needs a refit.
    pub fn adopt(
        data: Dataset,
        options: &Options,
        foreign: &Foreign,
        runtime: &Runtime,
    ) -> Result<Self> {
        let settings =
            Options { trees: Some(foreign.trees.len()), ..options.clone() }.resolve(&data)?;
        let codes = foreign.codes(&data)?;
        let (mut trees, mut bags) = (Vec::new(), Vec::new());
        for adopted in runtime
            .map(Stage::Scoring, settings.trees, |index| foreign.adopt(index, &data, &codes))?
        {
            let (tree, bag, gains) = adopted?;
            trees.push(Arc::new(Grown { tree: Arc::new(tree), gains }));
            bags.push(bag);
        }
        let (plot, empty) = (
            Plot { settings, barred: Vec::new(), first: 0 },
            OobBuilder::new(data.target()).finish(),
        );
        let forest = Self {
            origin: Some(Arc::new((foreign.package.clone(), bags))),
            ..Self::new(data, plot, trees, empty)
        };
        Ok(Self { oob: Arc::new(forest.replay(runtime, |_, _| ())?), ..forest })
    }

    /// The forest of some of these trees.
    pub fn section(&self, trees: Range<usize>, runtime: &Runtime) -> Result<Self> {
        let mut section = self.clone();
        if trees.len() < self.trees.len() {
            section.plot.settings.trees = trees.len();
            section.plot.first += trees.start;
            section.trees = self.trees[trees].to_vec();
            section.oob = Arc::new(section.replay(runtime, |_, _| ())?);
        }
        Ok(section)
    }

    /// A silvics forest of `trees` trees with these settings, for refits to be paired with: the first
    /// of these trees, if there are enough and silvics grew them.
    pub fn regrowable(&self, trees: usize, runtime: &Runtime) -> Result<Self> {
        match trees <= self.trees.len() && self.origin.is_none() {
            true => self.section(0..trees, runtime),
            false => Self::grow(
                self.data.clone(),
                Settings { trees, ..self.settings().clone() },
                &self.plot.barred,
                runtime,
            ),
        }
    }

    /// Calls `visit` with the OOB predictions of the first `sizes[0]` trees, and so on.
    pub fn oob_by_size(
        &self,
        sizes: &[usize],
        runtime: &Runtime,
        mut visit: impl FnMut(&Oob) + Send,
    ) -> Result<()> {
        let after_tree = |trees, oob: &OobBuilder<'_>| {
            if sizes.contains(&trees) {
                visit(&oob.snapshot());
            }
        };
        self.replay(runtime, after_tree).map(drop)
    }

    fn replay(
        &self,
        runtime: &Runtime,
        mut after_tree: impl FnMut(usize, &OobBuilder<'_>) + Send,
    ) -> Result<Oob> {
        let mut oob = OobBuilder::new(self.data.target());
        let walk = |bag: &mut Bag, index: usize| {
            self.draw_bag(index, bag);
            (index, bag.oob.clone(), self.leaves(index, &bag.oob))
        };
        let trees = self.trees.len();
        runtime.fold(Stage::Scoring, trees, Bag::default, walk, |(index, rows, leaves)| {
            oob.add(self.tree(index), &rows, &leaves);
            after_tree(index + 1, &oob);
        })?;
        Ok(oob.finish())
    }

    pub fn data(&self) -> &Dataset {
        &self.data
    }

    pub fn settings(&self) -> &Settings {
        &self.plot.settings
    }

    pub fn plot(&self) -> &Plot {
        &self.plot
    }

    /// The package that grew the trees, unless silvics did.
    pub fn adopted_from(&self) -> Option<&str> {
        self.origin.as_ref().map(|origin| &*origin.0)
    }

    pub fn oob(&self) -> &Oob {
        &self.oob
    }

    pub fn tuning(&self) -> &Tuning {
        &self.tuning
    }

    pub fn tree(&self, index: usize) -> &Tree {
        &self.trees[index].tree
    }

    /// Tree `index`'s fall in impurity, for each predictor that has one.
    pub fn gains(&self, index: usize) -> impl Iterator<Item = (usize, f64)> {
        self.trees[index].gains.iter().map(|&(predictor, gain)| (predictor as usize, gain))
    }

    /// Makes `bag` the sample of tree `index`.
    pub fn draw_bag(&self, index: usize, bag: &mut Bag) {
        match &self.origin {
            Some(origin) => bag.clone_from(&origin.1[self.tree_number(index)]),
            None => bag.draw(&self.data, self.settings(), self.tree_number(index)),
        }
    }

    /// The key for one of the shuffles of tree `index`.
    pub fn shuffle_key(&self, index: usize, repeat: usize) -> Key {
        let key = Key::new(self.settings().seed, Purpose::Shuffle);
        key.child(self.tree_number(index) as u64).child(repeat as u64)
    }

    /// The leaf of tree `index` that each of `rows` reaches.
    pub fn leaves(&self, index: usize, rows: &[u32]) -> Vec<u32> {
        Walker::new(Level::new()).leaves(self.tree(index), &self.data, rows)
    }

    /// The same, when every row takes its value of `predictor` from row `donor`.
    pub fn leaves_borrowing(
        &self,
        index: usize,
        rows: &[u32],
        predictor: usize,
        donor: usize,
    ) -> Vec<u32> {
        let lent = donor * self.data.predictors().len();
        let redirect =
            |own, wanted: u32| select_unpredictable(wanted as usize == predictor, lent, own);
        Walker::new(Level::new()).leaves_by(self.tree(index), &self.data, rows, redirect)
    }

    pub(crate) fn shared_trees(&self) -> Vec<Arc<Tree>> {
        self.trees.iter().map(|grown| Arc::clone(&grown.tree)).collect()
    }

    pub(crate) fn tree_number(&self, index: usize) -> usize {
        self.plot.first + index
    }
}
