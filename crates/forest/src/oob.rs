//! Each row's predictions from the trees that did not see it.

use crate::{Target, Tree};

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

    /// Returns the squared error of the row's mean prediction, and the variance of one tree's
    /// prediction. A row with fewer than two votes has no variance, and gives `None`.
    pub(crate) fn error_and_variance(&self, row: usize, target: &Target) -> Option<(f64, f64)> {
        let votes = f64::from(self.votes[row]);
        let error = |(output, sum): (usize, &f64)| match self.outputs {
            1 => (sum / votes - target.response(row)).powi(2),
            _ => (sum / votes - f64::from(output == target.class(row))).powi(2),
        };
        let pooled: f64 = self.sum(row).iter().enumerate().map(error).sum();
        let single = self.sums[row * (self.outputs + 1) + self.outputs] / votes;
        (votes >= 2.0).then(|| (pooled, (single - pooled).max(0.0) * votes / (votes - 1.0)))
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
