//! Matching a new table's column to what the forest was grown on.

use std::cell::LazyCell;
use std::collections::HashMap;

use super::{Input, InputKind};
use crate::dataset::refuse_infinite;
use crate::spellings::Spellings;
use crate::{Column, Error, Result, Values};

/// A column as the trees read it: a number, or the rank of a level.
pub enum Source<'a> {
    Numbers(&'a [f64]),
    Ranks {
        ranks: Vec<u32>,
        /// The rank that stands for every level that the forest never saw.
        unseen: u32,
    },
    /// A column of blanks alone has no kind of its own.
    Blank,
}

impl<'a> Source<'a> {
    /// Reads `column` as the values of `input`, and refuses it if it is of another kind.
    pub fn new(input: &Input, column: &'a Column, spellings: Spellings) -> Result<Self> {
        let mismatch = |found: &str, expected: &str| {
            let problem = format!("holds {found}, but the forest was grown on {expected}");
            Err(Error::column(&column.name, problem))
        };
        match (&input.kind, &column.values) {
            (InputKind::Levels(known), values) => Ok(Self::of_levels(known, values, spellings)),
            (InputKind::Numbers, Values::Numbers(values))
            | (InputKind::Dates, Values::Dates(values)) => {
                refuse_infinite(column, 0..values.len() as u32)?;
                Ok(Self::Numbers(values))
            }
            _ if (0..column.rows()).all(|row| column.is_blank(row)) => Ok(Self::Blank),
            (InputKind::Numbers, Values::Dates(_)) => mismatch("dates", "numbers"),
            (InputKind::Numbers, _) => mismatch("text", "numbers"),
            (InputKind::Dates, _) => mismatch("numbers or text", "dates"),
        }
    }

    /// Ranks `values` among the `known` levels. A number is matched by the way that it is written.
    fn of_levels(known: &[String], values: &Values, spellings: Spellings) -> Self {
        let unseen = known.len() as u32 + 1;
        // The very text comes first, since a model of version 0.1 can have two that look alike.
        let by_text: HashMap<&str, u32> = known.iter().map(String::as_str).zip(1..).collect();
        let by_key = LazyCell::new(|| -> HashMap<_, u32> {
            known.iter().map(|level| spellings.key(level)).zip(1..).collect()
        });
        let rank_of = |level: &str| {
            *by_text.get(level).or_else(|| by_key.get(&*spellings.key(level))).unwrap_or(&unseen)
        };
        let ranks = match values {
            Values::Numbers(values) | Values::Dates(values) => {
                let mut met = HashMap::new();
                let rank = |&value: &f64| {
                    // Adding zero turns -0 into 0.
                    let look_up = || rank_of(&(value + 0.0).to_string());
                    if value.is_nan() {
                        0
                    } else {
                        *met.entry(value.to_bits()).or_insert_with(look_up)
                    }
                };
                values.iter().map(rank).collect()
            }
            Values::Levels { levels, codes } => {
                let by_code: Vec<u32> =
                    [0].into_iter().chain(levels.iter().map(|level| rank_of(level))).collect();
                codes.iter().map(|&code| by_code[code as usize]).collect()
            }
        };
        Self::Ranks { ranks, unseen }
    }

    /// Counts the rows with a level that the forest never saw.
    pub fn unseen_rows(&self) -> usize {
        match self {
            Self::Ranks { ranks, unseen } => ranks.iter().filter(|&rank| rank == unseen).count(),
            Self::Numbers(_) | Self::Blank => 0,
        }
    }

    /// Returns the rank of the row's level, which is 0 for a blank or a number.
    pub fn rank(&self, row: usize) -> u32 {
        match self {
            Self::Ranks { ranks, .. } => ranks[row],
            Self::Numbers(_) | Self::Blank => 0,
        }
    }

    /// Returns the row's number, or a double whose bits are the row's rank.
    #[inline(always)]
    pub fn get(&self, row: usize) -> f64 {
        match self {
            Self::Numbers(values) => values[row],
            Self::Ranks { ranks, .. } => f64::from_bits(ranks[row].into()),
            Self::Blank => f64::NAN,
        }
    }
}
