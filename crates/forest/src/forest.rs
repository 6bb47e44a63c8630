//! A forest, with the data that it grew on and its OOB predictions.

use std::ops::Range;
use std::sync::Arc;

use fearless_simd::Level;

use crate::grow::Grower;
use crate::oob::OobBuilder;
use crate::tune::{LeafTrial, choose_leaf};
use crate::walk::{Rows, find_leaves, find_leaves_by};
use crate::{Bag, Dataset, Oob, Options, Result, Runtime, Settings, Stage, Tree};

#[derive(Debug)]
struct Grown {
    tree: Tree,
    /// The fall in impurity from each predictor that has one.
    gains: Vec<(u32, f64)>,
}

/// Cheap to clone: the trees are shared.
#[derive(Clone, Debug)]
pub struct Forest {
    data: Dataset,
    settings: Settings,
    barred: Vec<usize>,
    /// A section of a forest keeps its trees' numbers, which key their random streams.
    first_number: usize,
    trees: Vec<Arc<Grown>>,
    oob: Arc<Oob>,
    leaf_trials: Vec<LeafTrial>,
}

impl Forest {
    /// Grows a forest, after choosing the leaf size if `options` leave that open.
    pub fn fit(data: Dataset, options: &Options, runtime: &Runtime) -> Result<Self> {
        let mut settings = options.resolve(&data)?;
        let mut leaf_trials = Vec::new();
        if options.tunes_leaf() {
            (settings.min_leaf, leaf_trials) = choose_leaf(&data, &settings, runtime)?;
        }
        Ok(Self { leaf_trials, ..Self::grow(data, settings, &[], runtime)? })
    }

    /// Grows a forest that never splits on the `barred` predictors.
    pub fn grow(
        data: Dataset,
        settings: Settings,
        barred: &[usize],
        runtime: &Runtime,
    ) -> Result<Self> {
        settings.check(&data)?;
        let scratch = || {
            let mut grower = Grower::new(&data, &settings, runtime.level());
            grower.bar(barred, true);
            (grower, Bag::default())
        };
        let grow = |(grower, bag): &mut (Grower<'_>, Bag), index: usize| {
            bag.draw(&data, &settings, index);
            grower.grow(index, bag);
            let mut leaves = Vec::new();
            find_leaves(&grower.tree, (&data).into(), &bag.oob, &mut leaves);
            let gains = (0..).zip(grower.gains.iter().copied()).filter(|&(_, gain)| gain != 0.0);
            (Grown { tree: grower.tree.clone(), gains: gains.collect() }, bag.oob.clone(), leaves)
        };
        let (mut trees, mut oob) = (Vec::new(), OobBuilder::new(data.target()));
        runtime.fold(Stage::Growing, settings.trees, scratch, grow, |(grown, rows, leaves)| {
            oob.add(&grown.tree, &rows, &leaves);
            trees.push(Arc::new(grown));
        })?;
        let (oob, barred) = (Arc::new(oob.finish()), barred.to_vec());
        Ok(Self { data, settings, barred, first_number: 0, trees, oob, leaf_trials: Vec::new() })
    }

    /// The forest of some of these trees.
    pub fn section(&self, trees: Range<usize>, runtime: &Runtime) -> Result<Self> {
        let mut section = self.clone();
        if trees.len() < self.trees.len() {
            section.settings.trees = trees.len();
            section.first_number += trees.start;
            section.trees = self.trees[trees].to_vec();
            section.oob = Arc::new(section.replay(runtime, |_, _| ())?);
        }
        Ok(section)
    }

    /// A forest of `trees` trees with these settings, for experiments to be paired with: the first
    /// of these trees, if there are enough.
    pub fn regrowable(&self, trees: usize, runtime: &Runtime) -> Result<Self> {
        match trees <= self.trees.len() {
            true => self.section(0..trees, runtime),
            false => Self::grow(
                self.data.clone(),
                Settings { trees, ..self.settings.clone() },
                &self.barred,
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
        &self.settings
    }

    pub fn oob(&self) -> &Oob {
        &self.oob
    }

    /// The leaf sizes that were tried, ascending. Empty if the size was given.
    pub fn leaf_trials(&self) -> &[LeafTrial] {
        &self.leaf_trials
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
        bag.draw(&self.data, &self.settings, self.tree_number(index));
    }

    /// The leaf of tree `index` that each of `rows` reaches.
    pub fn leaves(&self, index: usize, rows: &[u32]) -> Vec<u32> {
        let mut leaves = Vec::new();
        find_leaves(self.tree(index), (&self.data).into(), rows, &mut leaves);
        leaves
    }

    /// The same, when every row takes its value of `predictor` from row `donor`.
    pub fn leaves_borrowing(
        &self,
        index: usize,
        rows: &[u32],
        predictor: usize,
        donor: usize,
    ) -> Vec<u32> {
        let (data, mut leaves) = (Rows::from(&self.data), Vec::new());
        let redirect =
            |own, wanted: u32| if wanted as usize == predictor { donor * data.width } else { own };
        find_leaves_by(self.tree(index), data, rows, redirect, &mut leaves);
        leaves
    }

    pub(crate) fn tree_number(&self, index: usize) -> usize {
        self.first_number + index
    }

    pub(crate) fn grower(&self, level: Level) -> Grower<'_> {
        let mut grower = Grower::new(&self.data, &self.settings, level);
        grower.bar(&self.barred, true);
        grower
    }
}
