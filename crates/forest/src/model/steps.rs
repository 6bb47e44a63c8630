//! A tree laid out for rows of plain numbers, where one load gives all that a step needs.
//!
//! Against the general walk, this saves 44% to 53% of the time of prediction (on one thread with
//! AVX-512, for the tables caravan and letter).

use std::hint::select_unpredictable;

use crate::Tree;
use crate::tree::Node;

/// This many rows advance together, so that their values stay in the fastest cache.
pub const STEP_ROWS: usize = 256;
/// The rows take this many steps between one look for those that have ended and the next.
const STEPS_PER_PASS: usize = 3;

/// One node. A leaf leads to itself, under a threshold that no value exceeds.
#[derive(Clone, Copy)]
struct Step {
    threshold: f64,
    /// Where the predictor's values start in a block.
    column: u32,
    left: u32,
}

/// A row of a block and the node at which it stands, in one word so that both move at once.
#[derive(Clone, Copy, Default)]
pub struct Position(u64);

impl Position {
    #[inline(always)]
    fn new(row: usize, node: u32) -> Self {
        Self((row as u64) << u32::BITS | u64::from(node))
    }

    #[inline(always)]
    pub fn row(self) -> usize {
        (self.0 >> u32::BITS) as usize
    }

    #[inline(always)]
    pub fn node(self) -> u32 {
        self.0 as u32
    }
}

/// The steps of one tree, by node number.
#[derive(Default)]
pub struct Steps(Vec<Step>);

impl Steps {
    /// Replaces the steps by those of `tree`, for blocks of `block_rows` rows.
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

    /// Takes the rows of a block to their leaves. `ended` has a place for each row, and is filled
    /// in no set order.
    #[inline(never)]
    pub fn follow(&self, values: &[f64], ended: &mut [Position]) {
        let steps = &self.0[..];
        let mut positions: [Position; STEP_ROWS] = std::array::from_fn(|row| Position::new(row, 0));
        let mut going = ended.len().min(STEP_ROWS);
        let mut done = 0;
        while going > 0 {
            for _ in 0..STEPS_PER_PASS {
                for at in &mut positions[..going] {
                    let step = &steps[at.node() as usize];
                    let right = values[step.column as usize + at.row()] > step.threshold;
                    *at = Position::new(at.row(), step.left + u32::from(right));
                }
            }
            // Each row is written to both lists and counted in one, which needs no branch.
            for place in 0..std::mem::take(&mut going) {
                let at = positions[place];
                let at_leaf = steps[at.node() as usize].left == at.node();
                positions[going] = at;
                ended[done] = at;
                going += usize::from(!at_leaf);
                done += usize::from(at_leaf);
            }
        }
    }
}
