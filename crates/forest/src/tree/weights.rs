//! How much of a tree's bag reached each node.

use serde::{Deserialize, Serialize};

/// By node number, the summed mass of the in-bag rows, with their copies.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum NodeWeights {
    /// Where every row has a mass of 1, whole numbers are exact and take half the memory.
    Counts(Vec<u32>),
    Masses(Vec<f64>),
    /// The tree came without its bag, as the trees of a model file do.
    Unknown,
}

impl NodeWeights {
    #[inline(always)]
    pub fn get(&self, node: usize) -> Option<f64> {
        match self {
            Self::Counts(counts) => Some(counts[node].into()),
            Self::Masses(masses) => Some(masses[node]),
            Self::Unknown => None,
        }
    }

    /// Notes a node's number of copies and their summed mass, of which only one is kept.
    #[inline(always)]
    pub fn set(&mut self, node: u32, count: u32, mass: f64) {
        match self {
            Self::Counts(counts) => counts[node as usize] = count,
            Self::Masses(masses) => masses[node as usize] = mass,
            Self::Unknown => {}
        }
    }

    /// Makes room for `COUNT` more nodes.
    #[inline(always)]
    pub(super) fn push<const COUNT: usize>(&mut self) {
        match self {
            Self::Counts(counts) => counts.extend_from_slice(&[0; COUNT]),
            Self::Masses(masses) => masses.extend_from_slice(&[0.0; COUNT]),
            Self::Unknown => {}
        }
    }

    pub(super) fn clear(&mut self) {
        match self {
            Self::Counts(counts) => counts.clear(),
            Self::Masses(masses) => masses.clear(),
            Self::Unknown => {}
        }
    }

    pub(super) fn bytes(&self) -> usize {
        match self {
            Self::Counts(counts) => size_of_val(&counts[..]),
            Self::Masses(masses) => size_of_val(&masses[..]),
            Self::Unknown => 0,
        }
    }
}
