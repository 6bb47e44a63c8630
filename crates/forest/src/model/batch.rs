//! Taking a batch of new rows down every tree.

use std::ops::Range;
use std::sync::Arc;

use super::inputs::Source;
use crate::Tree;
use crate::tree::as_ranks;
use crate::walk::{Walk, Walker};

/// Few enough that a block's cells stay in the fastest caches.
const BLOCK_ROWS: usize = 512;

#[derive(Default)]
pub struct Batch {
    /// Blocks of `block_rows` rows, each column after column.
    cells: Vec<f64>,
    rows: usize,
    block_rows: usize,
    width: usize,
    /// No factors and no blanks.
    plain: bool,
}

impl Batch {
    pub fn fill(&mut self, sources: &[Source<'_>], rows: Range<usize>) {
        (self.rows, self.width) = (rows.len(), sources.len());
        self.block_rows = rows.len().min(BLOCK_ROWS);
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
    pub fn sums(&self, trees: &[Arc<Tree>], outputs: usize, walker: &mut Walker) -> Vec<f64> {
        let mut sums = vec![0.0; self.rows * outputs];
        for tree in trees {
            let blocks = self.cells.chunks(self.block_rows * self.width);
            for (cells, sums) in blocks.zip(sums.chunks_mut(self.block_rows * outputs)) {
                walker.start(tree, 0..sums.len() / outputs);
                match self.plain {
                    true => follow::<true>(tree, cells, self.block_rows, walker),
                    false => follow::<false>(tree, cells, self.block_rows, walker),
                }
                for walk in walker.ended.iter() {
                    tree.for_each_output(walk.node(), |output, value| {
                        sums[walk.slot() * outputs + output] += value
                    });
                }
            }
        }
        sums
    }
}

fn follow<const PLAIN: bool>(tree: &Tree, cells: &[f64], rows: usize, walker: &mut Walker) {
    let (words_of, threshold) = (tree.words(), tree.values());
    walker.finish_by(tree, move |walk: Walk| {
        let (words, predictor) = words_of(walk.node());
        let cell = cells[predictor as usize * rows + walk.slot()];
        as_ranks::<PLAIN>(words, threshold(walk.node()), cell)
    });
}
