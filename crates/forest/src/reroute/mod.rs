//! Where a tree's OOB rows land when a set of predictors is shuffled or barred.
//!
//! A (row, set) pair is walked only from the node where it leaves the row's own path. All other
//! pairs cost nothing, so the work hardly depends on the number of predictors. The words that are
//! used here are in the glossary of [`crate::walk`].

mod barred;
mod sets;
mod shuffled;

use std::ops::Range;

pub use self::sets::PredictorSets;
use self::shuffled::PartedPairs;
pub use self::shuffled::{Donors, Shuffle};
use crate::grow::Grower;
use crate::walk::{BLOCK_ROWS, Walker};
use crate::{Dataset, Forest, Runtime, Tree, Walks};

/// One tree's OOB rows within one block of the data, and where they landed.
pub struct Block<'a> {
    /// The block's number. Slot `s` is row `index * BLOCK_ROWS + s`.
    pub index: usize,
    /// The tree that the leaves below belong to.
    pub tree: &'a Tree,
    pub rows: &'a [u32],
    /// Each row's own leaf, by slot.
    pub own: &'a [u32; BLOCK_ROWS],
    /// The (row, set) pairs that ended in another leaf.
    pub moved: &'a Walks,
}

/// Where a row's ranks come from. It is an array, so that one of the two can be picked by an index:
/// the compiler would turn a choice between two fields into a branch that is often guessed wrong.
type Source = [usize; 2];
/// This entry of a [`Source`] is the start of the row itself.
const OWN: usize = 0;
/// This entry is the start of the row's donor, or with [`Donors::BySet`] its place in each list.
const DONOR: usize = 1;

/// One thread's memory for rerouting the trees of a forest.
pub struct Rerouter<'a> {
    forest: &'a Forest,
    runtime: &'a Runtime,
    /// It is made when it is first needed, since shuffling needs none.
    grower: Option<Box<Grower<'a>>>,
    walker: Walker,
    /// The source of each slot's row.
    sources: Box<[Source; BLOCK_ROWS]>,
    /// The leaf that each slot's row reaches when nothing is changed.
    own_leaves: Box<[u32; BLOCK_ROWS]>,
    parted: PartedPairs,
}

impl<'a> Rerouter<'a> {
    pub fn new(forest: &'a Forest, runtime: &'a Runtime) -> Self {
        Self {
            forest,
            runtime,
            grower: None,
            walker: Walker::new(runtime.level()),
            sources: Box::new([[0; 2]; BLOCK_ROWS]),
            own_leaves: Box::new([0; BLOCK_ROWS]),
            parted: PartedPairs::default(),
        }
    }
}

/// The slot that `row` has in its block.
#[inline(always)]
fn slot_of(row: u32) -> usize {
    row as usize % BLOCK_ROWS
}

/// Lists the numbers of all the blocks, in the order in which this `tree` takes them. Trees begin
/// at different blocks, so that threads seldom want the same one at once.
fn blocks(data: &Dataset, tree: usize) -> impl Iterator<Item = usize> + use<> {
    /// The fractional parts of this number's multiples are spread evenly between 0 and 1.
    const GOLDEN_SECTION: f64 = 0.618;
    let count = data.rows().div_ceil(BLOCK_ROWS);
    let first = ((tree as f64 * GOLDEN_SECTION).fract() * count as f64) as usize;
    (first..count).chain(0..first)
}

/// Finds the places in `oob` that hold the rows of `block`.
fn places_in(block: usize, oob: &[u32]) -> Range<usize> {
    let first = oob.partition_point(|&row| (row as usize) < block * BLOCK_ROWS);
    let near = &oob[first..oob.len().min(first + BLOCK_ROWS)];
    first..first + near.partition_point(|&row| row as usize / BLOCK_ROWS == block)
}
