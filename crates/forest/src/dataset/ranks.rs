//! Ranks in the narrowest integer that holds them, by column and by row.

use std::sync::Arc;

use rayon::prelude::*;

use super::Predictor;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Ranks {
    U8(Vec<u8>),
    U16(Vec<u16>),
    U32(Vec<u32>),
}

/// Runs `$body` with `$slice` bound to the ranks at their own width.
macro_rules! with_ranks {
    ($ranks:expr, $slice:ident => $body:expr) => {
        match $ranks {
            $crate::dataset::Ranks::U8($slice) => $body,
            $crate::dataset::Ranks::U16($slice) => $body,
            $crate::dataset::Ranks::U32($slice) => $body,
        }
    };
}
pub(crate) use with_ranks;

/// An integer type in which ranks are stored.
pub(crate) trait Rank: Copy + Default + Send + Sync {
    fn narrow(rank: u32) -> Self;
    fn wide(self) -> u32;
}

macro_rules! impl_rank {
    ($($integer:ty),*) => {$(
        impl Rank for $integer {
            #[inline(always)]
            fn narrow(rank: u32) -> Self {
                rank as Self
            }

            #[inline(always)]
            fn wide(self) -> u32 {
                self.into()
            }
        }
    )*};
}
impl_rank!(u8, u16, u32);

impl Ranks {
    /// Makes `len` zeros of the narrowest type that can hold `largest`.
    fn zeros(len: usize, largest: usize) -> Self {
        match largest {
            0..=0xFF => Self::U8(vec![0; len]),
            0x100..=0xFFFF => Self::U16(vec![0; len]),
            _ => Self::U32(vec![0; len]),
        }
    }

    /// Makes `len` zeros of the same type as these ranks.
    pub fn zeros_alike(&self, len: usize) -> Self {
        match self {
            Self::U8(_) => Self::U8(vec![0; len]),
            Self::U16(_) => Self::U16(vec![0; len]),
            Self::U32(_) => Self::U32(vec![0; len]),
        }
    }

    #[inline(always)]
    pub fn as_bytes(&self) -> &[u8] {
        with_ranks!(self, ranks => bytemuck::cast_slice(ranks))
    }

    pub fn as_bytes_mut(&mut self) -> &mut [u8] {
        with_ranks!(self, ranks => bytemuck::cast_slice_mut(ranks))
    }

    pub fn new(ranks: &[u32], largest: usize) -> Self {
        let mut narrow = Self::zeros(ranks.len(), largest);
        with_ranks!(&mut narrow, slots => {
            slots.iter_mut().zip(ranks).for_each(|(slot, &rank)| *slot = Rank::narrow(rank));
        });
        narrow
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> u32 {
        with_ranks!(self, ranks => ranks[index].wide())
    }

    /// Lays out the predictors' ranks row after row, so that one row's walk down a tree stays in
    /// cache.
    pub fn by_row(predictors: &[Arc<Predictor>], rows: usize) -> Self {
        // Each thread fills this many rows at a time, which stay in cache meanwhile.
        const TILE_ROWS: usize = 64;
        let width = predictors.len();
        let largest = predictors.iter().map(|predictor| predictor.distinct()).max().unwrap_or(0);
        let mut store = Self::zeros(rows * width, largest);
        with_ranks!(&mut store, store => {
            store.par_chunks_mut(TILE_ROWS * width.max(1)).enumerate().for_each(|(tile, slots)| {
                for (place, predictor) in predictors.iter().enumerate() {
                    with_ranks!(&predictor.ranks, ranks => {
                        let ranks = &ranks[tile * TILE_ROWS..];
                        for (row, rank) in slots.chunks_exact_mut(width).zip(ranks) {
                            row[place] = Rank::narrow(rank.wide());
                        }
                    });
                }
            });
        });
        store
    }
}
