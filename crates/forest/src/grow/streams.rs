//! The random streams of a node.
//!
//! A node draws its candidates from the stream of its own random key. Its two children and its
//! other draws use the keys numbered below that one. Changing any of the numbers would change every
//! forest.

use crate::{Key, Purpose, Stream};

// The numbers 0 and 1 belong to the left child and the right child.
const ORDERING_CLASS: u64 = 2;
const TIES: u64 = 3;
const EQUAL_CHILDREN: u64 = 4;

/// The random key of the root of the tree with this `number` in the whole forest.
pub fn root_key(seed: u64, number: usize) -> Key {
    Key::new(seed, Purpose::Node).child(number as u64)
}

/// The random key of a node's child. `side` is 0 for the left child and 1 for the right.
#[inline(always)]
pub fn child_key(node: Key, side: u32) -> Key {
    node.child(side.into())
}

/// The stream that draws the node's candidates.
#[inline(always)]
pub fn for_candidates(node: Key) -> Stream {
    node.stream()
}

/// The stream that picks the class by which the node orders the levels of factors.
#[inline(always)]
pub fn for_ordering_class(node: Key) -> Stream {
    node.child(ORDERING_CLASS).stream()
}

/// Tosses the coin that says which of two equal children counts as the smaller.
#[inline(always)]
pub fn toss_for_equal_children(node: Key) -> bool {
    node.child(EQUAL_CHILDREN).stream().below(2) == 1
}

/// The stream that picks one of several equally good cuts.
#[inline(always)]
pub fn for_ties(node: Key) -> Stream {
    node.child(TIES).stream()
}
