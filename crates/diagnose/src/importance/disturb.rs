//! One pass over the trees that shuffles or bars each unit, and sums what that does to each row.

use silvics_forest::{
    BLOCK_ROWS, Block, Donors, Forest, Rerouter, Result, Runtime, Stage, Tree, Units, Walk,
};

use super::conditional::Conditioner;
use super::stripes::{Grid, Stripes, Sums};
use crate::{Link, Scorer};

#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
pub enum Method {
    /// A fresh order of the OOB rows for each tree, shared by all units.
    Shuffle {
        repeats: usize,
    },
    /// Shuffles within the cells of the related predictors.
    Conditional {
        repeats: usize,
        threshold: f64,
    },
    Regrow,
}

impl Method {
    pub fn repeats(self) -> usize {
        match self {
            Self::Shuffle { repeats } | Self::Conditional { repeats, .. } => repeats,
            Self::Regrow => 1,
        }
    }
}

/// A row's channels are the change in its summed prediction, if `pooled`, and then the change in its
/// trees' summed losses under each of `per_tree`.
pub struct Pass<'a> {
    pub method: Method,
    pub units: &'a Units,
    pub link: &'a Link,
    pub pooled: Option<Grid>,
    pub per_tree: &'a [(&'a Scorer<'a>, Grid)],
}

/// For each per-tree loss and each unit, the sum over trees of the change in loss, and of its square.
pub type Moments = Vec<[f64; 2]>;

/// One tree's changes in loss, each after its place in the moments.
pub type TreeChanges = Vec<(usize, f64)>;

impl Pass<'_> {
    pub fn run(&self, forest: &Forest, moments: &mut Moments, runtime: &Runtime) -> Result<Sums> {
        match runtime.remote_for(forest.data()).filter(|_| forest.adopted_from().is_none()) {
            Some(remote) => super::remote::run(self, forest, moments, remote),
            None => self.run_here(forest, runtime, |changes| self.add_moments(moments, changes)),
        }
    }

    pub fn add_moments(&self, moments: &mut Moments, changes: TreeChanges) {
        for (slot, total) in changes {
            let change = total / self.method.repeats() as f64;
            moments[slot] = [moments[slot][0] + change, moments[slot][1] + change * change];
        }
    }

    /// Hands each tree's changes to `take`, in order.
    pub fn run_here(
        &self,
        forest: &Forest,
        runtime: &Runtime,
        take: impl FnMut(TreeChanges) + Send,
    ) -> Result<Sums> {
        let (data, units) = (forest.data(), self.units);
        let outputs = data.target().outputs();
        let channels = self.pooled.map_or(0, |_| outputs) + self.per_tree.len();
        let stripes = Stripes::new(data.rows(), units.len(), channels);

        let scratch = || (Rerouter::new(forest, runtime), Conditioner::default());
        let disturb = |(rerouter, conditioner): &mut (Rerouter<'_>, Conditioner), tree: usize| {
            let oob = rerouter.select(tree).oob.clone();
            let factors = |(scorer, _): &(&Scorer<'_>, Grid)| {
                scorer.factors(oob.iter().map(|&row| row as usize))
            };
            let mut tally = TreeTally {
                pass: self,
                stripes: &stripes,
                factors: self.per_tree.iter().map(factors).collect(),
                changes: vec![0.0; self.per_tree.len() * units.len()],
                prediction: vec![0.0; outputs],
            };
            match self.method {
                Method::Shuffle { repeats } => {
                    let mut donors = oob.clone();
                    for repeat in 0..repeats {
                        rerouter.shuffle_key(repeat).stream().shuffle(&mut donors);
                        rerouter
                            .substitute(units, Donors::Shared(&donors), |block| tally.add(&block));
                    }
                }
                Method::Conditional { repeats, threshold } => {
                    conditioner.find_cells(data, forest.tree(tree), &oob, units, threshold);
                    for repeat in 0..repeats {
                        conditioner.shuffle(&oob, rerouter.shuffle_key(repeat));
                        rerouter.substitute(units, conditioner.donors(), |block| tally.add(&block));
                    }
                }
                Method::Regrow => rerouter.regrow(units, |block| tally.add(&block)),
            }
            tally
                .changes
                .into_iter()
                .enumerate()
                .filter(|&(_, change)| change != 0.0)
                .collect::<Vec<_>>()
        };
        let stage =
            if matches!(self.method, Method::Regrow) { Stage::Regrowing } else { Stage::Shuffling };
        runtime.fold(stage, forest.settings().trees, scratch, disturb, take)?;
        Ok(stripes.finish())
    }
}

struct TreeTally<'a> {
    pass: &'a Pass<'a>,
    stripes: &'a Stripes,
    /// For each per-tree loss, the strata's factors over this tree's OOB rows.
    factors: Vec<Vec<f64>>,
    /// The change in this tree's loss, by loss and unit.
    changes: Vec<f64>,
    prediction: Vec<f64>,
}

impl TreeTally<'_> {
    fn add(&mut self, block: &Block<'_>) {
        let (pass, tree) = (self.pass, block.tree);
        let row_of = |walk: &Walk| block.index * BLOCK_ROWS + walk.slot();
        let mut stripe = self.stripes.lock(block.index);
        match pass.pooled {
            Some(grid) if self.prediction.len() == 1 => {
                for walk in block.moved {
                    let change = tree.value(walk.node()) - tree.value(block.own[walk.slot()]);
                    stripe.of(*walk)[0] += grid.snap(change);
                }
            }
            Some(grid) => {
                for walk in block.moved {
                    let sums = stripe.of(*walk);
                    tree.for_each_output(walk.node(), |class, share| {
                        sums[class] += grid.snap(share)
                    });
                    tree.for_each_output(block.own[walk.slot()], |class, share| {
                        sums[class] -= grid.snap(share)
                    });
                }
            }
            None => {}
        }

        let first_channel = pass.pooled.map_or(0, |_| self.prediction.len());
        for (index, &(scorer, grid)) in pass.per_tree.iter().enumerate() {
            let mut loss_at = |row: usize, leaf: u32| {
                leaf_prediction(tree, leaf, pass.link, &mut self.prediction);
                scorer.row_loss(row, &self.prediction)
            };
            let mut own = [(0.0, 0.0); BLOCK_ROWS];
            for (row, slot) in
                block.rows.iter().map(|&row| (row as usize, row as usize % BLOCK_ROWS))
            {
                let share = scorer.weight(row) * self.factors[index][scorer.stratum(row)];
                own[slot] = (loss_at(row, block.own[slot]), share);
            }
            let changes = &mut self.changes[index * pass.units.len()..];
            for walk in block.moved {
                let (own_loss, share) = own[walk.slot()];
                let change = loss_at(row_of(walk), walk.node()) - own_loss;
                changes[walk.unit() as usize] += share * change;
                stripe.of(*walk)[first_channel + index] += grid.snap(change);
            }
        }
    }
}

#[inline(always)]
fn leaf_prediction(tree: &Tree, leaf: u32, link: &Link, prediction: &mut [f64]) {
    if prediction.len() > 1 {
        prediction.fill(0.0);
    }
    tree.for_each_output(leaf, |output, value| prediction[output] = value);
    link.apply(prediction);
}
