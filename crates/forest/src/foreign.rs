//! Trees and bags that another package grew, as trees on a data set's ranks.

use std::collections::VecDeque;

use fearless_simd::Level;

use crate::grow::child_gain;
use crate::tree::{Node, Rule};
use crate::walk::Walker;
use crate::{Bag, Dataset, Error, Predictor, Result, Task, Tree};

/// How a factor's splits read its codes, which number its levels from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Coding {
    /// Codes up to the threshold go left.
    Ordered,
    /// The threshold has a bit for each code that goes left, or for each that goes right.
    LeftBits,
    RightBits,
}

/// What a leaf's value says about its in-bag rows, which shows whether the data is the training data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Leaves {
    /// Their mean, or their class shares.
    Means,
    /// The same in most leaves. randomForest now and then sends tied rows to both sides of a split.
    MostlyMeans,
    /// The index of a commonest class.
    Votes,
    /// Values that the rows alone do not fix, such as those of reweighted classes.
    Other,
}

/// Node 0 is the root. Each list has an entry for each node, but for the last two.
#[derive(Clone, Debug, Default)]
pub struct ForeignTree {
    /// A leaf's children are not positive.
    pub left: Vec<i32>,
    pub right: Vec<i32>,
    pub predictor: Vec<i32>,
    /// Values up to it go left.
    pub threshold: Vec<f64>,
    pub blank_left: Vec<bool>,
    /// Node after node: a value, a vote, or a share for each of the package's classes.
    pub values: Vec<f64>,
    /// The copies in the bag of each row of the table.
    pub counts: Vec<i32>,
}

#[derive(Clone, Debug)]
pub struct Foreign {
    pub package: String,
    /// In the package's order.
    pub classes: Vec<String>,
    /// For each predictor that is a factor, its coding and its levels in the order of their codes.
    pub factors: Vec<Option<(Coding, Vec<String>)>>,
    pub leaves: Leaves,
    pub trees: Vec<ForeignTree>,
}

/// A tree, its bag, and its fall in impurity at each split.
pub(crate) type Adopted = (Tree, Bag, Vec<(u32, f64)>);

impl Foreign {
    fn mismatch(&self, sign: &str) -> Error {
        Error::Table(format!(
            "this is not the data that the {} forest was fitted to ({sign}); give the same rows, in the same order",
            self.package
        ))
    }

    /// For each factor, the code of each rank. A blank has code 0.
    pub(crate) fn codes(&self, data: &Dataset) -> Result<Vec<Vec<usize>>> {
        let codes =
            |(predictor, factor): (&std::sync::Arc<Predictor>, &Option<(Coding, Vec<String>)>)| {
                match (predictor.levels(), factor) {
                    (None, None) => Some(Vec::new()),
                    (Some(levels), Some((_, known))) => {
                        let code_of: std::collections::HashMap<&String, usize> =
                            known.iter().zip(1..).collect();
                        [Some(0)]
                            .into_iter()
                            .chain(levels.iter().map(|level| code_of.get(level).copied()))
                            .collect()
                    }
                    _ => None,
                }
            };
        let found: Option<Vec<_>> =
            data.predictors().iter().zip(&self.factors).map(codes).collect();
        found
            .filter(|found| found.len() == data.predictors().len())
            .ok_or_else(|| self.mismatch("its predictors or their levels differ"))
    }

    pub(crate) fn adopt(
        &self,
        index: usize,
        data: &Dataset,
        codes: &[Vec<usize>],
    ) -> Result<Adopted> {
        let given = &self.trees[index];
        if given.counts.len() != data.table_rows() {
            return Err(self.mismatch(&format!(
                "it has {} rows, not {}",
                data.table_rows(),
                given.counts.len()
            )));
        }
        let counts: Vec<u32> = data
            .source_rows()
            .iter()
            .map(|&row| given.counts[row as usize].max(0) as u32)
            .collect();
        let bag = Bag {
            oob: (0..counts.len() as u32).filter(|&row| counts[row as usize] == 0).collect(),
            counts,
        };
        let tree = self
            .convert(given, data, codes)
            .ok_or_else(|| self.mismatch("its classes or predictors differ"))?;
        let gains = self
            .check(&tree, &bag, data)
            .ok_or_else(|| self.mismatch("a leaf's rows do not give its value"))?;
        Ok((tree, bag, gains))
    }

    fn convert(&self, given: &ForeignTree, data: &Dataset, codes: &[Vec<usize>]) -> Option<Tree> {
        let target = data.target();
        let class_of: Vec<Option<usize>> = self
            .classes
            .iter()
            .map(|label| target.classes.iter().position(|own| own == label))
            .collect();
        let (mut tree, mut queue) = (Tree::default(), VecDeque::from([0]));
        tree.reset(target.outputs());
        tree.push_node();
        // No sound tree has more nodes than it lists, so a loop ends here too.
        for at in 0..given.left.len() as u32 {
            let Some(from) = queue.pop_front() else { break };
            if *given.left.get(from)? <= 0 {
                let shares: Vec<(usize, f64)> = match (class_of.len(), self.leaves) {
                    (0, _) => vec![(0, *given.values.get(from)?)],
                    (_, Leaves::Votes) => {
                        vec![((*class_of.get(*given.values.get(from)? as usize)?)?, 1.0)]
                    }
                    (width, _) => {
                        let shares = class_of
                            .iter()
                            .zip(given.values.get(from * width..(from + 1) * width)?);
                        shares
                            .filter(|(_, share)| **share > 0.0)
                            .map(|(class, &share)| Some(((*class)?, share)))
                            .collect::<Option<_>>()?
                    }
                };
                match target.classes.len() {
                    0 => tree.set_value(at, shares.first()?.1),
                    2 => tree.set_value(
                        at,
                        shares.iter().filter(|own| own.0 == 1).map(|own| own.1).sum::<f64>() + 0.0,
                    ),
                    _ => tree
                        .set_shares(at, shares.iter().map(|&(class, share)| (class as u32, share))),
                }
                continue;
            }
            let (index, threshold) =
                (usize::try_from(*given.predictor.get(from)?).ok()?, *given.threshold.get(from)?);
            let (predictor, blank_left) =
                (data.predictors().get(index)?, *given.blank_left.get(from)?);
            let (rule, cut) = if let Some((coding, _)) = &self.factors[index] {
                let goes_left = |code: usize| match coding {
                    _ if code == 0 => blank_left,
                    Coding::Ordered => code as f64 <= threshold,
                    bits => {
                        ((threshold as u64).checked_shr(code as u32 - 1).unwrap_or(0) & 1 == 1)
                            == (*bits == Coding::LeftBits)
                    }
                };
                let mut levels = (0..)
                    .zip(&codes[index])
                    .filter(|&(_, &code)| goes_left(code))
                    .map(|(rank, _)| rank)
                    .collect();
                tree.list_levels(predictor.distinct(), &mut levels)
            } else {
                tree.set_value(at, threshold);
                (
                    if blank_left { Rule::BlankLeft } else { Rule::BlankRight },
                    predictor.values()?.partition_point(|&value| value <= threshold) as u32,
                )
            };
            tree.nodes[at as usize] = Node::split(index as u32, rule, cut, tree.push_node());
            tree.push_node();
            queue.extend([
                given.left[from] as usize,
                usize::try_from(*given.right.get(from)?).ok()?,
            ]);
        }
        tree.mark_leaves(0);
        queue.is_empty().then_some(tree)
    }

    /// Sends the bag down the tree. Returns the splits' gains, or `None` if a leaf does not fit its rows.
    fn check(&self, tree: &Tree, bag: &Bag, data: &Dataset) -> Option<Vec<(u32, f64)>> {
        let (target, outputs) = (data.target(), data.target().outputs());
        let rows: Vec<u32> =
            (0..data.rows() as u32).filter(|&row| bag.counts[row as usize] > 0).collect();
        let leaves = Walker::new(Level::new()).leaves(tree, data, &rows);
        let (mut weights, mut sums) =
            (vec![0.0; tree.node_count()], vec![0.0; tree.node_count() * outputs]);
        for (row, leaf) in rows.iter().zip(leaves).map(|(&row, leaf)| (row as usize, leaf as usize))
        {
            let weight = f64::from(bag.counts[row]) * target.mass(row);
            let (output, response) =
                if outputs > 1 { (target.class(row), 1.0) } else { (0, target.response(row)) };
            weights[leaf] += weight;
            sums[leaf * outputs + output] += weight * response;
        }
        let tolerance =
            1e-6 * target.values.iter().fold(0.0, |largest: f64, value| largest.max(value.abs()));

        let (mut gains, mut misfits) = (Vec::new(), 0);
        for node in (0..tree.node_count()).rev() {
            if let Some((predictor, left)) = tree.split(node) {
                weights[node] = weights[left] + weights[left + 1];
                (0..outputs).for_each(|output| {
                    sums[node * outputs + output] =
                        sums[left * outputs + output] + sums[(left + 1) * outputs + output]
                });
                let mean = |node: usize| match &sums[node * outputs..][..outputs] {
                    [sum] => sum / weights[node],
                    sums => sums.iter().map(|sum| (sum / weights[node]).powi(2)).sum(),
                };
                let occupied = [left, left + 1].into_iter().filter(|&child| weights[child] > 0.0);
                gains.push((
                    predictor as u32,
                    occupied
                        .map(|child| weights[child] * child_gain(target, mean(child), mean(node)))
                        .sum(),
                ));
                continue;
            }
            let (sums, weight, mut fits) =
                (&sums[node * outputs..][..outputs], weights[node], weights[node] > 0.0);
            tree.for_each_output(node as u32, |output, value| {
                let mean = sums[output] / weight;
                fits &= match self.leaves {
                    Leaves::Means | Leaves::MostlyMeans => (mean - value).abs() <= tolerance,
                    Leaves::Votes if outputs == 1 => (mean - value).abs() <= 0.5,
                    Leaves::Votes => sums.iter().all(|&sum| sum <= sums[output]),
                    Leaves::Other => {
                        target.task != Task::Classification || value == 0.0 || mean > 0.0
                    }
                };
            });
            misfits += usize::from(!fits);
        }
        let allowed = if self.leaves == Leaves::MostlyMeans { gains.len().div_ceil(2) } else { 0 };
        (misfits <= allowed).then_some(gains)
    }
}
