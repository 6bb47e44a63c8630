//! What a tree's leaves predict.

use serde::{Deserialize, Serialize};

/// The predictions by node number, so that a walk's end needs no further look-up.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum LeafStore {
    /// A mean, a rate, or the share of the second of two classes.
    Numbers(Vec<f64>),
    /// The shares of three or more classes, of which a leaf lists only those that it holds.
    ClassShares {
        ranges: Vec<ShareRange>,
        /// The first entries are a whole share of each class in turn. All pure leaves point at
        /// those.
        shares: Vec<(u32, f64)>,
    },
}

/// Where a leaf's classes and their shares are listed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct ShareRange {
    start: u32,
    len: u32,
}

impl LeafStore {
    pub fn new(outputs: usize) -> Self {
        if outputs == 1 {
            return Self::Numbers(Vec::new());
        }
        let whole_shares = (0..outputs as u32).map(|class| (class, 1.0)).collect();
        Self::ClassShares { ranges: Vec::new(), shares: whole_shares }
    }

    /// Each leaf's number. There are none if the leaves hold class shares.
    #[inline(always)]
    pub fn numbers(&self) -> &[f64] {
        match self {
            Self::Numbers(numbers) => numbers,
            Self::ClassShares { .. } => &[],
        }
    }

    /// Calls `visit` with each output of `leaf` and its value. Absent classes are left out.
    #[inline(always)]
    pub fn for_each_output(&self, leaf: u32, mut visit: impl FnMut(usize, f64)) {
        match self {
            Self::Numbers(numbers) => visit(0, numbers[leaf as usize]),
            Self::ClassShares { ranges, shares } => {
                let ShareRange { start, len } = ranges[leaf as usize];
                for &(class, share) in &shares[start as usize..][..len as usize] {
                    visit(class as usize, share);
                }
            }
        }
    }

    /// Whether two leaves are known to predict alike, as pure leaves of one class do.
    #[inline(always)]
    pub fn are_alike(&self, leaf: u32, other: u32) -> bool {
        match self {
            Self::Numbers(numbers) => numbers[leaf as usize] == numbers[other as usize],
            Self::ClassShares { ranges, .. } => ranges[leaf as usize] == ranges[other as usize],
        }
    }

    /// Gives `leaf` these outputs, each a pair of its index and its value.
    #[inline(always)]
    pub fn set(&mut self, leaf: u32, outputs: impl IntoIterator<Item = (u32, f64)>) {
        match self {
            Self::Numbers(numbers) => {
                outputs.into_iter().for_each(|(_, value)| numbers[leaf as usize] = value);
            }
            Self::ClassShares { ranges, shares } => {
                let start = shares.len();
                shares.extend(outputs);
                ranges[leaf as usize] = if let [(class, 1.0)] = shares[start..] {
                    shares.pop();
                    ShareRange { start: class, len: 1 }
                } else {
                    ShareRange { start: start as u32, len: (shares.len() - start) as u32 }
                };
            }
        }
    }

    /// Makes room for `COUNT` more nodes.
    #[inline(always)]
    pub(super) fn push<const COUNT: usize>(&mut self) {
        match self {
            Self::Numbers(numbers) => numbers.extend_from_slice(&[0.0; COUNT]),
            Self::ClassShares { ranges, .. } => {
                ranges.extend_from_slice(&[ShareRange::default(); COUNT])
            }
        }
    }

    /// Forgets every leaf, keeping the memory.
    pub(super) fn clear(&mut self, outputs: usize) {
        match self {
            Self::Numbers(numbers) => numbers.clear(),
            Self::ClassShares { ranges, shares } => {
                ranges.clear();
                shares.truncate(outputs);
            }
        }
    }

    pub(super) fn bytes(&self) -> usize {
        match self {
            Self::Numbers(numbers) => size_of_val(&numbers[..]),
            Self::ClassShares { ranges, shares } => {
                size_of_val(&ranges[..]) + size_of_val(&shares[..])
            }
        }
    }
}
