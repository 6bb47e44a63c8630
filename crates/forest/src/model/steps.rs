//! A tree laid out for rows of plain numbers, where one load gives all that a step needs.

use std::hint::select_unpredictable;

use crate::Tree;
use crate::tree::Node;

/// Rows that advance together. Their cells stay in the fastest cache.
pub const STEP_ROWS: usize = 256;
/// Steps between looking for the rows that have reached a leaf.
const STEPS_PER_PASS: usize = 3;

/// A leaf leads to itself, under a threshold that no value exceeds.
#[derive(Clone, Copy)]
struct Step {
    threshold: f64,
    /// Where the predictor's values start in a block.
    column: u32,
    left: u32,
}

#[derive(Default)]
pub struct Steps(Vec<Step>);

impl Steps {
    pub fn lay_out(&mut self, tree: &Tree, block_rows: usize) {
        let threshold_above = tree.topology.thresholds();
        let step = |(at, node): (u32, &Node)| Step {
            threshold: select_unpredictable(
                node.left == at,
                f64::INFINITY,
                threshold_above(node.left),
            ),
            column: node.predictor() * block_rows as u32,
            left: node.left,
        };
        self.0.clear();
        self.0.extend((0..tree.node_count() as u32).zip(&tree.topology.nodes).map(step));
    }

    /// Fills `ended` with each row of the block above its leaf, in no set order.
    #[inline(never)]
    pub fn follow(&self, cells: &[f64], ended: &mut [u64]) {
        let steps = &self.0[..];
        let mut walks: [u64; STEP_ROWS] = std::array::from_fn(|row| (row as u64) << 32);
        let (mut live, mut done) = (ended.len().min(STEP_ROWS), 0);
        while live > 0 {
            for _ in 0..STEPS_PER_PASS {
                for walk in &mut walks[..live] {
                    let (row, step) = (*walk >> 32, &steps[*walk as u32 as usize]);
                    let right = cells[step.column as usize + row as usize] > step.threshold;
                    *walk = row << 32 | u64::from(step.left + u32::from(right));
                }
            }
            for place in 0..std::mem::take(&mut live) {
                let walk = walks[place];
                let at_leaf = steps[walk as u32 as usize].left == walk as u32;
                (walks[live], ended[done]) = (walk, walk);
                live += usize::from(!at_leaf);
                done += usize::from(at_leaf);
            }
        }
    }
}
