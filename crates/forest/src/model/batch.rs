//! Taking a batch of new rows down every tree.

use std::ops::Range;
use std::sync::Arc;

use super::inputs::Source;
use super::steps::{STEP_ROWS, Steps};
use crate::Tree;
use crate::tree::as_ranks;
use crate::walk::{Walk, Walker};

/// Laying a tree out as steps pays once the batch has a row for this many nodes.
const NODES_PER_ROW: usize = 8;

#[derive(Default)]
pub struct Batch {
    /// Blocks of `block_rows` rows, each column after column.
    cells: Vec<f64>,
    rows: usize,
    block_rows: usize,
    width: usize,
    /// No factors and no blanks.
    plain: bool,
    steps: Steps,
}

impl Batch {
    pub fn fill(&mut self, sources: &[Source<'_>], rows: Range<usize>) {
        (self.rows, self.width) = (rows.len(), sources.len());
        self.block_rows = rows.len().min(STEP_ROWS);
        self.cells.clear();
        for first in rows.clone().step_by(self.block_rows) {
            for source in sources {
                let block = first..first + self.block_rows;
                self.cells.extend(block.map(|row| source.get(row.min(rows.end - 1))));
            }
        }
        self.plain = sources.iter().all(|source| matches!(source, Source::Numbers(_)))
            && !self.cells.iter().any(|cell| cell.is_nan());
    }

    /// The sum of each row's leaves, `outputs` numbers a row.
    pub fn sums(&mut self, trees: &[Arc<Tree>], outputs: usize, walker: &mut Walker) -> Vec<f64> {
        let (mut sums, mut ended) = (vec![0.0; self.rows * outputs], [0; STEP_ROWS]);
        for tree in trees {
            let by_steps = self.plain && tree.node_count() <= NODES_PER_ROW * self.rows;
            if by_steps {
                self.steps.lay_out(tree, self.block_rows);
            }
            let blocks = self.cells.chunks(self.block_rows * self.width);
            for (cells, sums) in blocks.zip(sums.chunks_mut(self.block_rows * outputs)) {
                let rows = sums.len() / outputs;
                let mut add = |row: usize, leaf: u32| {
                    tree.for_each_output(leaf, |output, value| {
                        sums[row * outputs + output] += value
                    });
                };
                if by_steps {
                    self.steps.follow(cells, &mut ended[..rows]);
                    for &walk in &ended[..rows] {
                        add((walk >> 32) as usize, walk as u32);
                    }
                } else {
                    walker.start(tree, 0..rows);
                    follow(tree, cells, self.block_rows, walker);
                    walker.ended.iter().for_each(|walk| add(walk.slot(), walk.node()));
                }
            }
        }
        sums
    }
}

fn follow(tree: &Tree, cells: &[f64], rows: usize, walker: &mut Walker) {
    let words_of = tree.topology.words();
    let threshold_above = tree.topology.thresholds();
    walker.finish_by(tree, move |walk: Walk| {
        let (words, predictor) = words_of(walk.node());
        let cell = cells[predictor as usize * rows + walk.slot()];
        as_ranks(words, threshold_above(words[2]), cell)
    });
}
