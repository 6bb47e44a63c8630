//! Trees and bags that another package grew, as trees on a data set's ranks.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use crate::forest::{Origin, TreeWithGains};
use crate::grow::{Grower, LeafRows};
use crate::sampling::GivenBags;
use crate::tree::NumberTest;
use crate::{
    Bag, Dataset, Error, Forest, Options, Predictor, PriorCorrection, Result, Runtime, Stage, Tree,
};

/// A leaf's value may miss its rows' mean by this share of the largest target, to allow for
/// rounding.
const LEAF_TOLERANCE: f64 = 1e-6;

/// How a factor's splits read its codes, which number its levels from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Coding {
    /// Codes up to the threshold go left.
    Ordered,
    /// The threshold has a bit for each code that goes left.
    LeftBits,
    /// The threshold has a bit for each code that goes right.
    RightBits,
}

/// What a leaf's value says about its in-bag rows, which shows whether the data is the training
/// data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Leaves {
    /// It is their mean, or their class shares.
    Means,
    /// It is their mean in most leaves. randomForest now and then sends tied rows to both sides of
    /// a split.
    MostlyMeans,
    /// It is the index of one of their commonest classes.
    Votes,
    /// The rows alone do not fix it, as when classes were reweighted.
    Other,
}

/// One tree as its package stores it. Node 0 is the root. Each list but the last two has one entry
/// for each node.
#[derive(Clone, Debug, Default)]
pub struct ForeignTree {
    /// Each node's left child. A leaf's children are zero or negative.
    pub left: Vec<i32>,
    pub right: Vec<i32>,
    pub predictor: Vec<i32>,
    /// Values up to it go left.
    pub threshold: Vec<f64>,
    pub blank_left: Vec<bool>,
    /// Each node's prediction in turn: a value, a vote, or a share for each of the package's
    /// classes.
    pub values: Vec<f64>,
    /// The copies in the bag of each row of the table.
    pub counts: Vec<i32>,
}

/// A forest that another package grew.
#[derive(Clone, Debug)]
pub struct Foreign {
    pub package: String,
    /// The class labels, in the package's order.
    pub classes: Vec<String>,
    /// For each predictor that is a factor, its coding and its levels in the order of their codes.
    pub factors: Vec<Option<(Coding, Vec<String>)>>,
    pub leaves: Leaves,
    pub trees: Vec<ForeignTree>,
}

impl Coding {
    fn sends_left(self, code: usize, threshold: f64) -> bool {
        let has_bit = || (threshold as u64).checked_shr(code as u32 - 1).unwrap_or(0) & 1 == 1;
        match self {
            Self::Ordered => code as f64 <= threshold,
            Self::LeftBits => has_bit(),
            Self::RightBits => !has_bit(),
        }
    }
}

impl Foreign {
    fn mismatch(&self, sign: &str) -> Error {
        Error::Table(format!(
            "this is not the data that the {} forest was fitted to ({sign}); give the same rows, in the same order",
            self.package
        ))
    }
}

impl Forest {
    /// Takes over another package's trees and bags. `options` describe them, for whatever needs a
    /// refit.
    pub fn adopt(
        data: Dataset,
        options: &Options,
        foreign: &Foreign,
        runtime: &Runtime,
    ) -> Result<Self> {
        let settings =
            Options { trees: Some(foreign.trees.len()), ..options.clone() }.resolve(&data)?;
        let importer = Importer::new(foreign, &data)?;
        let mut imported = Vec::new();
        runtime.fold(
            Stage::Scoring,
            settings.trees,
            || Grower::new(&data, &settings, runtime.level()),
            |grower, index| importer.import(&foreign.trees[index], grower),
            |tree| imported.push(tree),
        )?;
        let (trees, bags) = imported.into_iter().collect::<Result<(Vec<_>, Vec<_>)>>()?;
        let origin = Origin::Adopted { package: foreign.package.clone(), bags: GivenBags(bags) };
        let correction = PriorCorrection::none(&data.target().class_sizes());
        Self::of_trees(data, settings, trees, origin, correction, runtime)
    }
}

/// How the package's predictors, levels and classes correspond to the data's.
struct Importer<'a> {
    foreign: &'a Foreign,
    data: &'a Dataset,
    /// The data's index for each of the package's predictors.
    predictor_of: Vec<usize>,
    /// For each of the package's predictors that is a factor, the code of each rank. A blank has
    /// code 0.
    codes: Vec<Vec<usize>>,
    /// The data's class for each of the package's, which may know classes that no row has.
    class_of: Vec<Option<usize>>,
    tolerance: f64,
}

impl<'a> Importer<'a> {
    fn new(foreign: &'a Foreign, data: &'a Dataset) -> Result<Self> {
        let target = data.target();
        let predictor_of = data.table_order().to_vec();
        let codes = predictor_of.iter().zip(&foreign.factors).map(|(&index, factor)| {
            level_codes(&data.predictors()[index], factor.as_ref().map(|(_, levels)| &levels[..]))
        });
        let codes =
            codes.collect::<Option<Vec<_>>>().filter(|codes| codes.len() == predictor_of.len());
        let codes =
            codes.ok_or_else(|| foreign.mismatch("its predictors or their levels differ"))?;
        let class_of =
            foreign.classes.iter().map(|label| target.classes.iter().position(|own| own == label));
        let largest =
            target.values.iter().fold(0.0, |largest: f64, value| largest.max(value.abs()));
        Ok(Self {
            foreign,
            data,
            predictor_of,
            codes,
            class_of: class_of.collect(),
            tolerance: LEAF_TOLERANCE * largest,
        })
    }

    /// Converts one tree and its bag, and checks that the bag's rows give the tree's leaves.
    fn import(
        &self,
        given: &ForeignTree,
        grower: &mut Grower<'_>,
    ) -> Result<(Arc<TreeWithGains>, Bag)> {
        let bag = self.bag(given)?;
        let tree = self
            .convert(given)
            .ok_or_else(|| self.foreign.mismatch("its classes or predictors differ"))?;
        let mut misfits = 0;
        grower.retrace(&tree, &self.predictor_of, &bag, |rows| {
            misfits += usize::from(!self.leaf_fits(&tree, &rows));
        });
        let splits = tree.node_count() / 2;
        let allowed =
            if self.foreign.leaves == Leaves::MostlyMeans { splits.div_ceil(2) } else { 0 };
        if misfits > allowed {
            return Err(self.foreign.mismatch("a leaf's rows do not give its value"));
        }
        Ok((Arc::new(grower.copy_of_tree()), bag))
    }

    fn bag(&self, given: &ForeignTree) -> Result<Bag> {
        let rows = self.data.table_rows();
        if given.counts.len() != rows {
            return Err(self
                .foreign
                .mismatch(&format!("it has {rows} rows, not {}", given.counts.len())));
        }
        let counts =
            self.data.source_rows().iter().map(|&row| given.counts[row as usize].max(0) as u32);
        let mut bag = Bag { counts: counts.collect(), oob: Vec::new() };
        bag.hold_out_the_rest();
        Ok(bag)
    }

    /// The tree with the package's own numbers for predictors. `None` if it is not a tree for this
    /// data.
    fn convert(&self, given: &ForeignTree) -> Option<Tree> {
        let mut tree = Tree::without_weights(self.data.target().outputs());
        tree.push_root();
        let mut queue = VecDeque::from([0]);
        // No sound tree has more nodes than it lists, so a loop ends here too.
        for at in 0..given.left.len() as u32 {
            let Some(from) = queue.pop_front() else { break };
            let left = *given.left.get(from)?;
            if left <= 0 {
                tree.leaves.set(at, self.leaf_outputs(given, from)?);
            } else {
                self.convert_split(given, from, &mut tree, at)?;
                queue.extend([left as usize, usize::try_from(*given.right.get(from)?).ok()?]);
            }
        }
        queue.is_empty().then_some(tree)
    }

    /// Gives node `at` of `tree` the test of node `from` of the `given` tree.
    fn convert_split(
        &self,
        given: &ForeignTree,
        from: usize,
        tree: &mut Tree,
        at: u32,
    ) -> Option<()> {
        let index = usize::try_from(*given.predictor.get(from)?).ok()?;
        let codes = self.codes.get(index)?;
        let threshold = *given.threshold.get(from)?;
        let blank_left = *given.blank_left.get(from)?;
        if let Some((coding, _)) = &self.foreign.factors[index] {
            let goes_left = |code: usize| {
                if code == 0 { blank_left } else { coding.sends_left(code, threshold) }
            };
            let ranks = 0..codes.len() as u32;
            let mut levels = ranks.filter(|&rank| goes_left(codes[rank as usize])).collect();
            tree.split_on_levels(at, index as u32, codes.len() - 1, &mut levels);
        } else {
            tree.split_on_number(
                at,
                index as u32,
                NumberTest { cut: 0, threshold, blanks_right: !blank_left },
            );
        }
        Some(())
    }

    /// What leaf `from` of the `given` tree predicts, as the outputs of a silvics leaf.
    fn leaf_outputs(&self, given: &ForeignTree, from: usize) -> Option<Vec<(u32, f64)>> {
        let target = self.data.target();
        if !target.task.has_classes() {
            return Some(vec![(0, *given.values.get(from).filter(|_| self.class_of.is_empty())?)]);
        }
        let class = |index: usize| Some((*self.class_of.get(index)?)? as u32);
        let shares = if self.foreign.leaves == Leaves::Votes {
            vec![(class(*given.values.get(from)? as usize)?, 1.0)]
        } else {
            let width = self.class_of.len().max(1);
            let all = given.values.get(from * width..(from + 1) * width)?.iter().enumerate();
            let held = all.filter(|&(_, &share)| share > 0.0);
            held.map(|(index, &share)| Some((class(index)?, share))).collect::<Option<_>>()?
        };
        if target.outputs() > 1 {
            return Some(shares);
        }
        let second = shares.iter().find(|&&(class, _)| class == 1);
        Some(vec![(0, second.map_or(0.0, |&(_, share)| share))])
    }

    /// Whether the package could have made this leaf from these rows.
    fn leaf_fits(&self, tree: &Tree, rows: &LeafRows<'_>) -> bool {
        let target = self.data.target();
        let mut fits = rows.count > 0;
        tree.for_each_output(rows.leaf, |output, value| {
            let found = rows.means.iter().find(|&&(own, _)| own as usize == output);
            let mean = found.map_or(0.0, |&(_, mean)| mean);
            fits &= match self.foreign.leaves {
                Leaves::Means | Leaves::MostlyMeans => (mean - value).abs() <= self.tolerance,
                Leaves::Votes if target.outputs() == 1 => {
                    (mean - value).abs() <= 0.5 + self.tolerance
                }
                Leaves::Votes => rows.means.iter().all(|&(_, share)| share <= mean),
                Leaves::Other => !target.task.has_classes() || value == 0.0 || mean > 0.0,
            };
        });
        fits
    }
}

/// The package's code for each rank of a factor, and no codes for a number. `None` if the package
/// took the predictor for the other kind, or lacks one of its levels.
fn level_codes(predictor: &Predictor, known: Option<&[String]>) -> Option<Vec<usize>> {
    match (predictor.levels(), known) {
        (None, None) => Some(Vec::new()),
        (Some(levels), Some(known)) => {
            let code_of: HashMap<&String, usize> = known.iter().zip(1..).collect();
            let codes = levels.iter().map(|level| code_of.get(level).copied());
            [Some(0)].into_iter().chain(codes).collect()
        }
        (None, Some(_)) | (Some(_), None) => None,
    }
}
