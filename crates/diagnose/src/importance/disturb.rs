//! One pass over the trees that shuffles or bars each set, and sums what that does to each row.

use std::hint::select_unpredictable;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use silvics_forest::{
    BLOCK_ROWS, Bag, Block, Dataset, Donors, Forest, PredictorSets, Rerouter, Result, Runtime,
    Shuffle, Stage, Tree,
};

use super::conditional::Conditioner;
use super::stripes::{Grid, Stripes, Sums};
use crate::{Link, Scorer};

/// Each thread has its own sums up to this size, since threads would fight over so few cache lines.
const PRIVATE_BYTES: usize = 4 << 20;
/// Trees that are shuffled together fetch a block's sums once for all, but must share the cache.
const TEAM_BYTES: (usize, usize) = (4 << 20, 8 << 20);
/// For a tree's OOB rows and their donors.
const OOB_BYTES_PER_ROW: usize = 3;
const TEAMS_PER_THREAD: usize = 2;

#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
pub enum Method {
    /// A fresh order of the OOB rows for each tree, shared by all sets.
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
    pub sets: &'a PredictorSets,
    pub link: &'a Link,
    pub pooled: Option<Grid>,
    pub per_tree: &'a [(&'a Scorer<'a>, Grid)],
}

/// For each per-tree loss and each set, the sum over trees of the change in loss, and of its square.
pub type Moments = Vec<[f64; 2]>;

/// One tree's changes in loss, each after its place in the moments.
pub type TreeChanges = Vec<(usize, f64)>;

impl Pass<'_> {
    pub fn run(&self, forest: &Forest, moments: &mut Moments, runtime: &Runtime) -> Result<Sums> {
        match runtime.remote_for(forest.data()).filter(|_| forest.is_regrowable()) {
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

    pub fn empty_sums(&self, data: &Dataset) -> Result<Sums> {
        let channels = self.pooled.map_or(0, |_| data.target().outputs()) + self.per_tree.len();
        Sums::new(data.rows(), self.sets.len(), channels)
    }

    /// Hands each tree's changes to `take`, in order.
    pub fn run_here(
        &self,
        forest: &Forest,
        runtime: &Runtime,
        mut take: impl FnMut(TreeChanges) + Send,
    ) -> Result<Sums> {
        let (trees, threads) = (forest.settings().trees, runtime.threads());
        let mut total = self.empty_sums(forest.data())?;
        let bytes = size_of_val(total.values());
        let others = (1..if bytes <= PRIVATE_BYTES { threads } else { 1 })
            .map(|_| self.empty_sums(forest.data()));
        let mut others = others.collect::<Result<Vec<_>>>()?;
        let copies: Vec<_> = others.iter_mut().chain([&mut total]).map(Sums::stripes).collect();

        let team = match self.method {
            Method::Shuffle { .. } => {
                let room = (bytes / 4).clamp(TEAM_BYTES.0, TEAM_BYTES.1);
                let tree_bytes = forest.tree(0).bytes() + OOB_BYTES_PER_ROW * forest.data().rows();
                // As many teams for each thread, so that none is left waiting.
                let most = (room / tree_bytes).max(1);
                trees.div_ceil(trees.div_ceil(most).next_multiple_of(TEAMS_PER_THREAD * threads))
            }
            _ => 1,
        };
        let workers = AtomicUsize::new(0);
        let worker = || Worker {
            pass: self,
            forest,
            stripes: &copies[workers.fetch_add(1, Relaxed) % copies.len()],
            rerouter: Rerouter::new(forest, runtime),
            conditioner: Conditioner::default(),
            bag: Bag::default(),
            terms: Vec::new(),
        };
        let disturb = |worker: &mut Worker<'_, '_>, step: usize| {
            worker.disturb(step * team..trees.min((step + 1) * team))
        };
        let stage =
            if matches!(self.method, Method::Regrow) { Stage::Regrowing } else { Stage::Shuffling };
        runtime.fold(stage, trees.div_ceil(team), worker, disturb, |changes| {
            changes.into_iter().for_each(&mut take);
        })?;
        drop(copies);
        others.iter().for_each(|other| total.add(other.values()));
        Ok(total)
    }
}

/// One thread's part in a pass.
struct Worker<'a, 'sums> {
    pass: &'a Pass<'a>,
    forest: &'a Forest,
    stripes: &'a Stripes<'sums>,
    rerouter: Rerouter<'a>,
    conditioner: Conditioner,
    bag: Bag,
    terms: Vec<(usize, f64)>,
}

impl Worker<'_, '_> {
    /// Only plain shuffles take more than one tree.
    fn disturb(&mut self, trees: Range<usize>) -> Vec<TreeChanges> {
        let Self { pass, forest, stripes, rerouter, conditioner, bag, terms } = self;
        let (sets, tree) = (pass.sets, trees.start);
        let oob_of = |tree| {
            forest.draw_bag(tree, bag);
            bag.oob.clone()
        };
        let oobs: Vec<Vec<u32>> = trees.clone().map(oob_of).collect();
        let mut tallies: Vec<_> =
            oobs.iter().map(|oob| TreeTally::new(pass, forest, oob)).collect();
        let mut add = |place: usize, block: Block<'_>| tallies[place].add(&block, stripes, terms);
        match pass.method {
            Method::Shuffle { repeats } => {
                let mut donors = oobs.clone();
                for repeat in 0..repeats {
                    let mut shuffles = Vec::new();
                    for ((tree, oob), donors) in trees.clone().zip(&oobs).zip(&mut donors) {
                        forest.shuffle_key(tree, repeat).stream().shuffle(donors);
                        shuffles.push(Shuffle { tree, oob, donors: Donors::Shared(donors) });
                    }
                    rerouter.substitute(sets, &shuffles, &mut add);
                }
            }
            Method::Conditional { repeats, threshold } => {
                let oob = &bag.oob;
                conditioner.find_cells(forest.data(), forest.tree(tree), oob, sets, threshold);
                for repeat in 0..repeats {
                    conditioner.shuffle(oob, forest.shuffle_key(tree, repeat));
                    let shuffle = Shuffle { tree, oob, donors: conditioner.donors() };
                    rerouter.substitute(sets, &[shuffle], &mut add);
                }
            }
            Method::Regrow => rerouter.regrow(sets, (tree, bag), |block| add(0, block)),
        }
        tallies.into_iter().map(TreeTally::finish).collect()
    }
}

struct TreeTally<'a> {
    pass: &'a Pass<'a>,
    /// For each per-tree loss, the strata's factors over this tree's OOB rows.
    factors: Vec<Vec<f64>>,
    /// The change in this tree's loss, by loss and set, for each block: they come in no set order.
    changes: Vec<f64>,
    prediction: Vec<f64>,
}

impl<'a> TreeTally<'a> {
    fn new(pass: &'a Pass<'a>, forest: &Forest, oob: &[u32]) -> Self {
        let factors =
            |(scorer, _): &(&Scorer<'_>, Grid)| scorer.factors(oob.iter().map(|&row| row as usize));
        Self {
            pass,
            factors: pass.per_tree.iter().map(factors).collect(),
            changes: vec![
                0.0;
                forest.data().rows().div_ceil(BLOCK_ROWS)
                    * pass.per_tree.len()
                    * pass.sets.len()
            ],
            prediction: vec![0.0; forest.data().target().outputs()],
        }
    }

    fn finish(self) -> TreeChanges {
        let slots = self.pass.per_tree.len() * self.pass.sets.len();
        let total = |slot: usize| (slot, self.changes[slot..].iter().step_by(slots).sum::<f64>());
        (0..slots).map(total).filter(|&(_, change)| change != 0.0).collect()
    }

    #[inline(never)]
    fn add(&mut self, block: &Block<'_>, stripes: &Stripes<'_>, terms: &mut Vec<(usize, f64)>) {
        let (pass, tree) = (self.pass, block.tree);
        let mut stripe = stripes.lock(block.index);
        let (sums, start_of) = stripe.open();
        match pass.pooled {
            Some(grid) if self.prediction.len() == 1 => {
                let value = tree.values();
                terms.extend(block.moved.iter().map(|walk| {
                    (
                        start_of(walk),
                        grid.snap(
                            value[walk.node() as usize] - value[block.own[walk.slot()] as usize],
                        ),
                    )
                }));
            }
            Some(grid) => {
                for walk in block.moved.iter() {
                    let (start, own) = (start_of(walk), block.own[walk.slot()]);
                    for (leaf, sign) in [(walk.node(), 1.0), (own, -1.0)] {
                        let before = terms.len();
                        tree.for_each_output(leaf, |class, share| {
                            terms.push((start + class, sign * grid.snap(share)))
                        });
                        terms.truncate(select_unpredictable(
                            tree.are_alike(walk.node(), own),
                            before,
                            terms.len(),
                        ));
                    }
                }
            }
            None => {}
        }
        // The sums are far apart, and only a tight loop overlaps its cache misses well.
        terms.drain(..).for_each(|(place, term)| sums[place] += term);

        let first_channel = pass.pooled.map_or(0, |_| self.prediction.len());
        for (index, &(scorer, grid)) in pass.per_tree.iter().enumerate() {
            let mut loss_at = |slot: usize, leaf: u32| {
                leaf_prediction(tree, leaf, pass.link, &mut self.prediction);
                scorer.row_loss(block.index * BLOCK_ROWS + slot, &self.prediction)
            };
            let mut own = [(0.0, 0.0); BLOCK_ROWS];
            for (row, slot) in
                block.rows.iter().map(|&row| (row as usize, row as usize % BLOCK_ROWS))
            {
                let share = scorer.weight(row) * self.factors[index][scorer.stratum(row)];
                own[slot] = (loss_at(slot, block.own[slot]), share);
            }
            let changes =
                &mut self.changes[(block.index * pass.per_tree.len() + index) * pass.sets.len()..];
            for walk in block.moved.iter() {
                let (own_loss, share) = own[walk.slot()];
                let change = loss_at(walk.slot(), walk.node()) - own_loss;
                changes[walk.set() as usize] += share * change;
                sums[start_of(walk) + first_channel + index] += grid.snap(change);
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
