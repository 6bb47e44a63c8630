//! Matching a new table's column to what the forest was grown on.

use std::collections::HashMap;

use super::{Input, InputKind};
use crate::dataset::refuse_infinite;
use crate::{Column, Error, Result, Values};

/// A column as the trees read it: a number, or the rank of a level.
pub enum Source<'a> {
    Numbers(&'a [f64]),
    Ranks(Vec<u32>),
    /// A column of blanks alone has no kind of its own.
    Blank,
}

impl<'a> Source<'a> {
    /// Also returns the rows with an unseen level.
    pub fn new(input: &Input, column: &'a Column) -> Result<(Self, usize)> {
        let mismatch = |found: &str, expected: &str| {
            Err(Error::column(
                &column.name,
                format!("holds {found}, but the forest was grown on {expected}"),
            ))
        };
        let levels = match (&input.kind, &column.values) {
            (InputKind::Levels(levels), _) => levels,
            (InputKind::Numbers, Values::Numbers(values))
            | (InputKind::Dates, Values::Dates(values)) => {
                refuse_infinite(column, 0..values.len() as u32)?;
                return Ok((Self::Numbers(values), 0));
            }
            _ if (0..column.rows()).all(|row| column.is_blank(row)) => return Ok((Self::Blank, 0)),
            (InputKind::Numbers, Values::Dates(_)) => return mismatch("dates", "numbers"),
            (InputKind::Numbers, _) => return mismatch("text", "numbers"),
            (InputKind::Dates, _) => return mismatch("numbers or text", "dates"),
        };
        let (known, unseen): (HashMap<&str, u32>, _) =
            (levels.iter().map(String::as_str).zip(1..).collect(), levels.len() as u32 + 1);
        let of_number = |number: f64| known.get((number + 0.0).to_string().as_str()).copied();
        let ranks: Vec<u32> = match &column.values {
            Values::Numbers(values) | Values::Dates(values) => {
                let mut seen = HashMap::new();
                let rank = |&value: &f64| {
                    if value.is_nan() {
                        0
                    } else {
                        *seen
                            .entry(value.to_bits())
                            .or_insert_with(|| of_number(value).unwrap_or(unseen))
                    }
                };
                values.iter().map(rank).collect()
            }
            Values::Levels { levels, codes } => {
                let rank = |level: &String| known.get(level.as_str()).copied().unwrap_or(unseen);
                let rank_of: Vec<u32> = [0].into_iter().chain(levels.iter().map(rank)).collect();
                codes.iter().map(|&code| rank_of[code as usize]).collect()
            }
        };
        let strangers = ranks.iter().filter(|&&rank| rank == unseen).count();
        Ok((Self::Ranks(ranks), strangers))
    }

    /// A number, or a rank as the bits of one.
    #[inline(always)]
    pub fn get(&self, row: usize) -> f64 {
        match self {
            Self::Numbers(values) => values[row],
            Self::Ranks(ranks) => f64::from_bits(ranks[row].into()),
            Self::Blank => f64::NAN,
        }
    }
}
