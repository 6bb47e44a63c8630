//! Taking a batch of new rows down every tree.

use std::ops::Range;
use std::sync::Arc;

use super::inputs::Source;
use super::steps::{Position, STEP_ROWS, Steps};
use crate::Tree;
use crate::tree::{LEFT_WORD, as_ranks};
use crate::walk::{Walk, Walker};

/// Laying a tree out as steps pays once the batch has a row for this many nodes.
const NODES_PER_ROW: usize = 8;

/// One thread's copy of the rows that it is predicting.
#[derive(Default)]
pub struct Batch {
    /// The rows' values in blocks of `block_rows` rows. Within a block they lie column after
    /// column.
    values: Vec<f64>,
    rows: usize,
    block_rows: usize,
    /// The number of inputs.
    width: usize,
    /// Whether the batch has neither factors nor blanks.
    plain: bool,
    steps: Steps,
}

impl Batch {
    /// Copies in `rows` of the `sources`. The last block is filled up with copies of the last row.
    pub fn fill(&mut self, sources: &[&Source<'_>], rows: Range<usize>) {
        self.rows = rows.len();
        self.width = sources.len();
        self.block_rows = rows.len().min(STEP_ROWS);
        self.values.clear();
        for first in rows.clone().step_by(self.block_rows) {
            for source in sources {
                let block = first..first + self.block_rows;
                self.values.extend(block.map(|row| source.get(row.min(rows.end - 1))));
            }
        }
        self.plain = sources.iter().all(|source| matches!(source, Source::Numbers(_)))
            && !self.values.iter().any(|value| value.is_nan());
    }

    /// Adds up the leaves that each row reaches, and returns `outputs` sums for each row.
    pub fn sums(&mut self, trees: &[Arc<Tree>], outputs: usize, walker: &mut Walker) -> Vec<f64> {
        let mut sums = vec![0.0; self.rows * outputs];
        let mut ended = [Position::default(); STEP_ROWS];
        for tree in trees {
            let by_steps = self.plain && tree.node_count() <= NODES_PER_ROW * self.rows;
            if by_steps {
                self.steps.lay_out(tree, self.block_rows);
            }
            let blocks = self.values.chunks(self.block_rows * self.width);
            for (values, sums) in blocks.zip(sums.chunks_mut(self.block_rows * outputs)) {
                let rows = sums.len() / outputs;
                let mut add = |row: usize, leaf: u32| {
                    tree.for_each_output(leaf, |output, value| {
                        sums[row * outputs + output] += value
                    });
                };
                if by_steps {
                    self.steps.follow(values, &mut ended[..rows]);
                    ended[..rows].iter().for_each(|at| add(at.row(), at.node()));
                } else {
                    walker.start(tree, 0..rows);
                    follow(tree, values, self.block_rows, walker);
                    walker.ended.iter().for_each(|walk| add(walk.slot(), walk.node()));
                }
            }
        }
        sums
    }
}

/// Takes the walker's walks to their leaves, reading a block of `rows` rows of any kind.
fn follow(tree: &Tree, values: &[f64], rows: usize, walker: &mut Walker) {
    let words_of = tree.topology.words();
    let threshold_above = tree.topology.thresholds();
    walker.finish_by_reading(tree, move |walk: Walk| {
        let (words, predictor) = words_of(walk.node());
        let value = values[predictor as usize * rows + walk.slot()];
        as_ranks(words, threshold_above(words[LEFT_WORD]), value)
    });
}
