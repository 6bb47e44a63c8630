//! Each row's predictions from the trees that did not see it.

use crate::{Criterion, Target, Tree, poisson_deviance};

/// Trees are summed in blocks of this many, and then the blocks in order, so that whole blocks can
/// be grown elsewhere without changing a bit of the result.
pub(crate) const BLOCK_TREES: usize = 32;

/// The summed predictions of each row, by the trees for which it is out of bag (OOB).
#[derive(Clone, Debug, PartialEq)]
pub struct Oob {
    outputs: usize,
    votes: Vec<u32>,
    /// Each row has its summed outputs here, followed by the summed squared errors of its trees.
    sums: Vec<f64>,
}

/// What one row loses by its OOB prediction, under the task's own loss, and what it owes to the
/// trees' being few. For a deviance, the last two fields are approximations.
pub(crate) struct RowLoss {
    pub loss: f64,
    /// By how much infinitely many trees are expected to lower the loss.
    pub excess: f64,
    /// The variance that the loss has between forests of this size.
    pub variance: f64,
}

impl Oob {
    /// Counts the trees for which `row` is out of bag.
    #[inline(always)]
    pub fn votes(&self, row: usize) -> u32 {
        self.votes[row]
    }

    /// Returns the sum of those trees' predictions, with a number for each output.
    #[inline(always)]
    pub fn sum(&self, row: usize) -> &[f64] {
        &self.sums[row * (self.outputs + 1)..][..self.outputs]
    }

    /// Returns the mean of those trees' predictions, or `None` if the row was never out of bag.
    pub fn mean(&self, row: usize) -> Option<Vec<f64>> {
        let votes = f64::from(self.votes[row]);
        (votes > 0.0).then(|| self.sum(row).iter().map(|sum| sum / votes).collect())
    }

    /// Writes that mean into `mean`, or NaN if the row was never out of bag.
    #[inline(always)]
    pub fn write_mean(&self, row: usize, mean: &mut [f64]) {
        let votes = f64::from(self.votes[row]);
        mean.iter_mut().zip(self.sum(row)).for_each(|(mean, sum)| *mean = sum / votes);
    }

    /// Judges the row's prediction. A row with fewer than two votes has no variance, and gives
    /// `None`.
    #[inline(always)]
    pub(crate) fn loss(&self, row: usize, target: &Target) -> Option<RowLoss> {
        let votes = f64::from(self.votes[row]);
        if votes < 2.0 {
            return None;
        }
        let error = |(output, sum): (usize, &f64)| match self.outputs {
            1 => (sum / votes - target.response(row)).powi(2),
            _ => (sum / votes - f64::from(output == target.class(row))).powi(2),
        };
        let pooled: f64 = self.sum(row).iter().enumerate().map(error).sum();
        let single = self.sums[row * (self.outputs + 1) + self.outputs] / votes;
        let variance_of_mean = (single - pooled).max(0.0) / (votes - 1.0);
        Some(match target.task.criterion() {
            Criterion::SquaredError | Criterion::Gini => {
                // The Brier score is half of the sum over the classes, of which two have one
                // output.
                let scale = if self.outputs > 1 { 0.5 } else { 1.0 };
                let [loss, excess] = [scale * pooled, scale * variance_of_mean];
                RowLoss { loss, excess, variance: 4.0 * loss * excess }
            }
            Criterion::PoissonDeviance => {
                let rate = self.sum(row)[0] / votes;
                let [count, expected] = [target.values[row], rate * target.exposure(row)];
                // This passes 1 only by rounding, since no tree predicts a negative rate.
                let relative = (variance_of_mean / (rate * rate)).min(1.0);
                // Skewed rates make that ratio too small: if they are gamma, it comes out as
                // x / (1 + x) on average. These are the first two terms of the inverse, which stay
                // finite.
                let unbiased = relative * (1.0 + relative);
                RowLoss {
                    loss: poisson_deviance(count, expected),
                    excess: count * unbiased,
                    variance: 4.0 * (count - expected).powi(2) * relative,
                }
            }
        })
    }
}

/// Adds up an [`Oob`]. It must be given the trees in order.
pub(crate) struct OobBuilder<'a> {
    target: &'a Target,
    total: Oob,
    /// The sums of the current block of trees, which are not yet in `total`.
    block: Vec<f64>,
    trees: usize,
}

impl<'a> OobBuilder<'a> {
    pub fn new(target: &'a Target) -> Self {
        let rows = target.rows();
        let outputs = target.outputs();
        let zeros = || vec![0.0; rows * (outputs + 1)];
        let total = Oob { outputs, votes: vec![0; rows], sums: zeros() };
        Self { target, total, block: zeros(), trees: 0 }
    }

    /// Adds the next tree, whose OOB `rows` reach these `leaves`.
    pub fn add(&mut self, tree: &Tree, rows: &[u32], leaves: &[u32]) {
        let outputs = self.total.outputs;
        for (&row, &leaf) in rows.iter().zip(leaves) {
            let row = row as usize;
            let sums = &mut self.block[row * (outputs + 1)..][..=outputs];
            self.total.votes[row] += 1;
            if outputs == 1 {
                sums[0] += tree.value(leaf);
                sums[1] += (tree.value(leaf) - self.target.response(row)).powi(2);
            } else {
                // This is the sum of (share - truth)^2, multiplied out so that absent classes add
                // nothing.
                let mut error = 1.0;
                tree.for_each_output(leaf, |class, share| {
                    sums[class] += share;
                    error += share * (share - 2.0 * f64::from(class == self.target.class(row)));
                });
                sums[outputs] += error;
            }
        }
        self.trees += 1;
        if self.trees.is_multiple_of(BLOCK_TREES) {
            self.close_block();
        }
    }

    fn close_block(&mut self) {
        let sums = self.total.sums.iter_mut().zip(&mut self.block);
        sums.for_each(|(total, block)| *total += std::mem::take(block));
    }

    /// Returns the predictions of the trees so far.
    pub fn snapshot(&self) -> Oob {
        let mut oob = self.total.clone();
        oob.sums.iter_mut().zip(&self.block).for_each(|(total, block)| *total += block);
        oob
    }

    pub fn finish(mut self) -> Oob {
        self.close_block();
        self.total
    }
}
