//! Taking a batch of new rows down every tree.

use std::hint::select_unpredictable;
use std::ops::Range;
use std::sync::Arc;

use super::inputs::Source;
use crate::Tree;
use crate::tree::Node;
use crate::walk::{BLOCK_ROWS, Walk, finish_by};

/// Laying a tree out as steps pays once the batch has a row for this many nodes.
const NODES_PER_ROW: usize = 8;

/// A numeric test in one load. A leaf leads to itself, under a threshold that no value exceeds.
#[derive(Clone, Copy)]
struct Step {
    threshold: f64,
    /// Where the predictor's values start in a block.
    column: u32,
    left: u32,
}

#[derive(Default)]
pub struct Batch {
    /// Blocks of `block_rows` rows, each column after column.
    cells: Vec<f64>,
    rows: usize,
    block_rows: usize,
    width: usize,
    /// No factors and no blanks.
    plain: bool,
    steps: Vec<Step>,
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
    pub fn sums(&mut self, trees: &[Arc<Tree>], outputs: usize) -> Vec<f64> {
        let mut sums = vec![0.0; self.rows * outputs];
        let mut ended = [Walk::default(); BLOCK_ROWS];
        for tree in trees {
            let by_steps = self.plain && tree.node_count() <= NODES_PER_ROW * self.rows;
            if by_steps {
                self.lay_out(tree);
            }
            let blocks = self.cells.chunks(self.block_rows * self.width);
            for (cells, sums) in blocks.zip(sums.chunks_mut(self.block_rows * outputs)) {
                let ended = &mut ended[..sums.len() / outputs];
                match by_steps {
                    true => follow_steps(&self.steps, cells, ended),
                    false => follow_nodes(tree, (cells, self.block_rows), ended),
                }
                for walk in ended {
                    tree.for_each_output(walk.node(), |output, value| {
                        sums[walk.slot() * outputs + output] += value
                    });
                }
            }
        }
        sums
    }

    fn lay_out(&mut self, tree: &Tree) {
        let block_rows = self.block_rows as u32;
        let step = |(at, node): (u32, &Node)| Step {
            threshold: select_unpredictable(node.left == at, f64::INFINITY, tree.value(at)),
            column: node.predictor() * block_rows,
            left: node.left,
        };
        self.steps.clear();
        self.steps.extend((0..tree.nodes.len() as u32).zip(&tree.nodes).map(step));
    }
}

fn from_the_root() -> [Walk; BLOCK_ROWS] {
    std::array::from_fn(|slot| Walk::new(0, slot, 0))
}

#[inline(never)]
fn follow_steps(steps: &[Step], cells: &[f64], ended: &mut [Walk]) {
    let next = |walk: Walk| {
        let step = &steps[walk.node() as usize];
        step.left + u32::from(cells[step.column as usize + walk.slot()] > step.threshold)
    };
    let is_leaf = |at: u32| steps[at as usize].left == at;
    finish_by(&mut from_the_root()[..ended.len()], ended, next, is_leaf);
}

fn follow_nodes(tree: &Tree, (cells, block_rows): (&[f64], usize), ended: &mut [Walk]) {
    let next = |walk: Walk| {
        let node = tree.nodes[walk.node() as usize];
        let value = cells[node.predictor() as usize * block_rows + walk.slot()];
        node.left + u32::from(tree.value_goes_right(walk.node(), node, value))
    };
    let is_leaf = |at: u32| tree.nodes[at as usize].left == at;
    finish_by(&mut from_the_root()[..ended.len()], ended, next, is_leaf);
}
