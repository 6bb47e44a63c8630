//! What a disturbance changes in one tree: each row's prediction, each row's loss, and the tree's
//! loss.

use std::hint::select_unpredictable;

use silvics_forest::{BLOCK_ROWS, Block, Tree, Walk};

use super::row_sums::{Grid, SharedSums};
use crate::{PriorCorrection, RowScorer};

/// A loss that is taken of each tree's own predictions, and the grid on which its changes are
/// summed.
pub struct PerTreeLoss<'a> {
    pub scorer: RowScorer<'a>,
    pub grid: Grid,
}

/// The numbers that are summed over the trees for each row and each set of predictors.
///
/// The first channels hold the change in the row's prediction, one for each output, if a pooled
/// loss is wanted. After them comes the change in the row's loss under each per-tree loss,
/// times the row's weight.
#[derive(Clone, Copy)]
pub struct Channels<'a> {
    pub outputs: usize,
    /// The grid for the changes in prediction, if those are summed.
    pub pooled: Option<Grid>,
    pub per_tree: &'a [PerTreeLoss<'a>],
    pub correction: &'a PriorCorrection,
}

impl Channels<'_> {
    /// The channel of the per-tree loss with this index.
    pub fn of_loss(self, index: usize) -> usize {
        self.pooled.map_or(0, |_| self.outputs) + index
    }

    pub fn count(self) -> usize {
        self.of_loss(self.per_tree.len())
    }
}

/// The changes in one tree's loss that are not zero. Each comes after its place in a list that has
/// every set under the first per-tree loss, then every set under the second, and so on.
pub type LossChanges = Vec<(usize, f64)>;

pub struct TreeChanges<'a> {
    channels: Channels<'a>,
    sets: usize,
    /// For each per-tree loss, the strata's factors over this tree's OOB rows.
    factors: Vec<Vec<f64>>,
    /// The change in this tree's loss, by block, loss and set. The blocks come in no fixed order,
    /// so they are added up only at the end.
    loss_changes: Vec<f64>,
    prediction: Vec<f64>,
}

impl<'a> TreeChanges<'a> {
    /// Starts with no change, for a tree that has these `oob` rows out of a table of `rows`.
    pub fn new(channels: Channels<'a>, sets: usize, rows: usize, oob: &[u32]) -> Self {
        let factors =
            |loss: &PerTreeLoss<'_>| loss.scorer.factors(oob.iter().map(|&row| row as usize));
        Self {
            channels,
            sets,
            factors: channels.per_tree.iter().map(factors).collect(),
            loss_changes: vec![0.0; rows.div_ceil(BLOCK_ROWS) * channels.per_tree.len() * sets],
            prediction: vec![0.0; channels.outputs],
        }
    }

    pub fn finish(self) -> LossChanges {
        let places = self.channels.per_tree.len() * self.sets;
        let total =
            |place: usize| (place, self.loss_changes[place..].iter().step_by(places).sum::<f64>());
        (0..places).map(total).filter(|&(_, change)| change != 0.0).collect()
    }

    /// Adds to `sums` what happened to the rows of `block`. `terms` is only memory, and is left
    /// empty.
    #[inline(never)]
    pub fn add(&mut self, block: &Block<'_>, sums: &SharedSums<'_>, terms: &mut Vec<(usize, f64)>) {
        let mut locked = sums.lock(block.index);
        let (sums, start_of) = locked.open();
        if let Some(grid) = self.channels.pooled {
            if self.channels.outputs == 1 {
                list_value_changes(block, grid, &start_of, terms);
            } else {
                list_share_changes(block, grid, &start_of, terms);
            }
            // The sums are far apart, and only a tight loop overlaps its cache misses well.
            terms.drain(..).for_each(|(place, term)| sums[place] += term);
        }
        for index in 0..self.channels.per_tree.len() {
            self.add_loss_changes(index, block, sums, &start_of);
        }
    }

    /// Adds the changes under the per-tree loss `index`, to the rows' sums and to this tree's own.
    #[inline(always)]
    fn add_loss_changes(
        &mut self,
        index: usize,
        block: &Block<'_>,
        sums: &mut [f64],
        start_of: impl Fn(Walk) -> usize,
    ) {
        let channels = self.channels;
        let PerTreeLoss { scorer, grid } = &channels.per_tree[index];
        let mut loss_at = |slot: usize, leaf: u32| {
            leaf_prediction(block.tree, leaf, channels.correction, &mut self.prediction);
            scorer.loss_of(block.index * BLOCK_ROWS + slot, &self.prediction)
        };
        let mut undisturbed = [Undisturbed { loss: 0.0, weight: 0.0, share: 0.0 }; BLOCK_ROWS];
        for row in block.rows.iter().map(|&row| row as usize) {
            let slot = row % BLOCK_ROWS;
            let weight = scorer.weight(row);
            let share = weight * self.factors[index][scorer.stratum(row)];
            undisturbed[slot] = Undisturbed { loss: loss_at(slot, block.own[slot]), weight, share };
        }
        let channel = channels.of_loss(index);
        let of_set =
            &mut self.loss_changes[(block.index * channels.per_tree.len() + index) * self.sets..];
        for walk in block.moved.iter() {
            let before = undisturbed[walk.slot()];
            let change = loss_at(walk.slot(), walk.node()) - before.loss;
            of_set[walk.set() as usize] += before.share * change;
            sums[start_of(walk) + channel] += grid.snap(before.weight * change);
        }
    }
}

/// A row's loss in its own leaf, its weight, and its share of the tree's cost.
#[derive(Clone, Copy)]
struct Undisturbed {
    loss: f64,
    weight: f64,
    share: f64,
}

/// Lists where in the sums each moved row belongs, with the change in its one output.
#[inline(always)]
fn list_value_changes(
    block: &Block<'_>,
    grid: Grid,
    start_of: impl Fn(Walk) -> usize,
    terms: &mut Vec<(usize, f64)>,
) {
    let values = block.tree.values();
    terms.extend(block.moved.iter().map(|walk| {
        let change = values[walk.node() as usize] - values[block.own[walk.slot()] as usize];
        (start_of(walk), grid.snap(change))
    }));
}

/// Lists the class shares of each moved row's new leaf, and those of its own leaf negated.
#[inline(always)]
fn list_share_changes(
    block: &Block<'_>,
    grid: Grid,
    start_of: impl Fn(Walk) -> usize,
    terms: &mut Vec<(usize, f64)>,
) {
    let tree = block.tree;
    for walk in block.moved.iter() {
        let start = start_of(walk);
        let own = block.own[walk.slot()];
        let before = terms.len();
        for (leaf, sign) in [(walk.node(), 1.0), (own, -1.0)] {
            tree.for_each_output(leaf, |class, share| {
                terms.push((start + class, sign * grid.snap(share)))
            });
        }
        // Terms that cancel are taken back, which is quicker than a branch that is hard to predict.
        terms.truncate(select_unpredictable(tree.are_alike(walk.node(), own), before, terms.len()));
    }
}

#[inline(always)]
fn leaf_prediction(tree: &Tree, leaf: u32, correction: &PriorCorrection, prediction: &mut [f64]) {
    if prediction.len() > 1 {
        prediction.fill(0.0);
    }
    tree.for_each_output(leaf, |output, value| prediction[output] = value);
    correction.apply(prediction);
}
