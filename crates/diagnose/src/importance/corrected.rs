//! Impurity importance without its bias towards many cut points: UFI (Zhou and Hooker 2021).
//!
//! The OOB rows judge each split that the in-bag rows chose, with the in-bag rows' node weights.
//! A split that chance alone favoured then adds zero on average.

use silvics_forest::{Bag, Criterion, Forest, Result, Runtime, Stage, Tree, shrunk_rate};

use super::cache::ImportanceCache;
use super::direct::DirectValues;

pub fn measure(
    cache: &ImportanceCache,
    sets: &[Vec<usize>],
    runtime: &Runtime,
) -> Result<DirectValues> {
    let by_predictor = cache.corrected_impurity(|| corrected_impurity(&cache.forest, runtime))?;
    Ok(DirectValues::summed(by_predictor, sets))
}

fn corrected_impurity(forest: &Forest, runtime: &Runtime) -> Result<Vec<f64>> {
    let trees = forest.settings().trees;
    let judge = Judge::new(forest);
    let mut totals = vec![0.0; forest.data().predictors().len()];
    let add = |splits: Vec<Split>| {
        splits.iter().for_each(|split| totals[split.predictor] += split.gain / trees as f64);
    };
    runtime.fold(
        Stage::Scoring,
        trees,
        Bag::default,
        |bag, index| judge.splits(index, bag),
        add,
    )?;
    Ok(totals)
}

struct Split {
    node: usize,
    left: usize,
    predictor: usize,
    gain: f64,
}

/// What is the same for every tree of the forest.
struct Judge<'a> {
    forest: &'a Forest,
    criterion: Criterion,
    all_rows: Vec<u32>,
    /// It is taken from every response, so that a large offset cannot swamp the squares.
    centre: f64,
    /// The rows of each class. Classes are judged one at a time, so that memory does not grow with
    /// them.
    rows_of_class: Vec<Vec<usize>>,
}

impl<'a> Judge<'a> {
    fn new(forest: &'a Forest) -> Self {
        let target = forest.data().target();
        let criterion = target.task.criterion();
        let mut centre = 0.0;
        let mut rows_of_class = vec![Vec::new(); target.classes.len()];
        match criterion {
            Criterion::SquaredError => {
                centre = target.values.iter().sum::<f64>() / target.rows() as f64
            }
            Criterion::PoissonDeviance => {}
            Criterion::Gini => {
                (0..target.rows()).for_each(|row| rows_of_class[target.class(row)].push(row))
            }
        }
        Self {
            forest,
            criterion,
            all_rows: (0..target.rows() as u32).collect(),
            centre,
            rows_of_class,
        }
    }

    /// The splits of tree `index`, each with its corrected gain.
    fn splits(&self, index: usize, bag: &mut Bag) -> Vec<Split> {
        let target = self.forest.data().target();
        let tree = self.forest.tree(index);
        self.forest.draw_bag(index, bag);
        let leaves = self.forest.leaves(index, &self.all_rows);
        let mut is_oob = vec![false; target.rows()];
        bag.oob.iter().for_each(|&row| is_oob[row as usize] = true);
        let sums_of = |row: usize, response: f64| {
            let weight = target.mass(row) * f64::from(bag.counts[row]);
            let oob_weight = target.mass(row) * f64::from(is_oob[row]);
            Sums::of_row(response, weight, oob_weight)
        };
        let weight = |node| tree.weight(node).expect("a forest's trees know their weights");
        let unsummed = |node| Totals { weight: weight(node), sums: Sums::default() };
        let mut nodes: Vec<Totals> = (0..tree.node_count()).map(unsummed).collect();
        for (row, &leaf) in leaves.iter().enumerate() {
            let leaf = &mut nodes[leaf as usize].sums;
            *leaf = leaf.plus(sums_of(row, target.response(row) - self.centre));
        }

        let mut splits = splits_from_the_bottom(tree);
        match self.criterion {
            Criterion::SquaredError => self.add_gains(&mut nodes, &mut splits, 0.0),
            Criterion::PoissonDeviance => {
                self.add_gains(&mut nodes, &mut splits, target.prior_count(bag))
            }
            // The classes are judged one at a time, below.
            Criterion::Gini => {}
        }
        for rows in &self.rows_of_class {
            nodes.iter_mut().for_each(|node| (node.sums.in_bag, node.sums.oob) = (0.0, 0.0));
            for &row in rows {
                let own = sums_of(row, 1.0);
                let leaf = &mut nodes[leaves[row] as usize].sums;
                leaf.in_bag += own.in_bag;
                leaf.oob += own.oob;
            }
            self.add_gains(&mut nodes, &mut splits, 0.0);
        }
        splits
    }

    /// Sums the leaves' totals up the tree, and adds each split's fall in impurity to its gain.
    fn add_gains(&self, nodes: &mut [Totals], splits: &mut [Split], prior_count: f64) {
        for split in splits {
            let (left, right) = (nodes[split.left], nodes[split.left + 1]);
            nodes[split.node].sums = left.sums.plus(right.sums);
            let whole = nodes[split.node];
            // Most nodes hold few of many classes, and an absent class gains nothing.
            let is_absent = self.criterion == Criterion::Gini && whole.sums.in_bag == 0.0;
            if !is_absent && left.can_be_judged() && right.can_be_judged() {
                split.gain += match self.criterion {
                    Criterion::SquaredError | Criterion::Gini => {
                        let [whole, left, right] =
                            [whole, left, right].map(|part| part.impurity(self.criterion));
                        whole - left - right
                    }
                    Criterion::PoissonDeviance => {
                        fall_in_deviance(whole, [left, right], prior_count)
                    }
                };
            }
        }
    }
}

/// Each split comes after those below it.
fn splits_from_the_bottom(tree: &Tree) -> Vec<Split> {
    let split =
        |node| tree.split(node).map(|(predictor, left)| Split { node, left, predictor, gain: 0.0 });
    (0..tree.node_count()).rev().filter_map(split).collect()
}

/// What some rows add up to.
#[derive(Clone, Copy, Default)]
struct Sums {
    /// The weighted response of the in-bag rows.
    in_bag: f64,
    /// The weighted response of the OOB rows.
    oob: f64,
    oob_weight: f64,
    /// The weighted squared response of the OOB rows.
    oob_squares: f64,
}

impl Sums {
    fn of_row(response: f64, weight: f64, oob_weight: f64) -> Self {
        Self {
            in_bag: weight * response,
            oob_weight,
            oob: oob_weight * response,
            oob_squares: oob_weight * (response * response),
        }
    }

    fn plus(self, other: Self) -> Self {
        Self {
            in_bag: self.in_bag + other.in_bag,
            oob_weight: self.oob_weight + other.oob_weight,
            oob: self.oob + other.oob,
            oob_squares: self.oob_squares + other.oob_squares,
        }
    }
}

/// A node's in-bag weight, with the sums of its rows.
#[derive(Clone, Copy)]
struct Totals {
    weight: f64,
    sums: Sums,
}

impl Totals {
    fn can_be_judged(self) -> bool {
        self.weight > 0.0 && self.sums.oob_weight > 0.0
    }

    /// The node's weight times its impurity, up to terms that cancel between parent and children.
    fn impurity(self, criterion: Criterion) -> f64 {
        let mean = self.sums.in_bag / self.weight;
        let oob_mean = self.sums.oob / self.sums.oob_weight;
        // For numbers this is the in-bag loss plus the OOB loss, both about the in-bag mean.
        let impurity = if criterion == Criterion::Gini {
            -mean * oob_mean
        } else {
            self.sums.oob_squares / self.sums.oob_weight - 2.0 * mean * oob_mean
        };
        self.weight * impurity
    }
}

/// The in-bag deviance plus the OOB deviance that a split saves.
///
/// The OOB rows are scaled to the in-bag weight of the whole node and not of each child, where they
/// may be one row of almost no exposure. The children's rates are shrunk, since one may be zero.
fn fall_in_deviance(whole: Totals, children: [Totals; 2], prior_count: f64) -> f64 {
    let parent_rate = whole.sums.in_bag / whole.weight;
    let oob_scale = whole.weight / whole.sums.oob_weight;
    let saved = |Totals { weight, sums }: Totals| {
        let rate = shrunk_rate(sums.in_bag / weight, weight, parent_rate, prior_count);
        let count = sums.in_bag + oob_scale * sums.oob;
        let exposure = weight + oob_scale * sums.oob_weight;
        2.0 * (count * libm::log(rate / parent_rate) - exposure * (rate - parent_rate))
    };
    children.into_iter().map(saved).sum()
}
