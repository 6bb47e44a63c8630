//! One predictor: its distinct values in order, and each row's rank among them.

use super::ranks::{Rank, Ranks, with_ranks};
use crate::{Column, Values};

/// What the ranks stand for. Rank 0 is a blank, and rank `r` is entry `r - 1`.
#[derive(Clone, Debug, PartialEq)]
pub enum Scale {
    /// Ascending.
    Numbers(Vec<f64>),
    /// Days since 1970-01-01, ascending.
    Dates(Vec<f64>),
    /// In one canonical order, which growing ignores.
    Levels(Vec<String>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Predictor {
    pub name: String,
    pub scale: Scale,
    /// Blank rows.
    pub missing: usize,
    pub(crate) ranks: Ranks,
    /// The rank of most rows, if there is one.
    pub(crate) usual: Option<u32>,
}

impl Predictor {
    /// Ranks `rows` of `column`.
    pub fn new(column: &Column, rows: &[u32]) -> Self {
        let (scale, ranks) = match &column.values {
            Values::Numbers(values) => {
                let (distinct, ranks) = rank_numbers(values, rows);
                (Scale::Numbers(distinct), ranks)
            }
            Values::Dates(values) => {
                let (distinct, ranks) = rank_numbers(values, rows);
                (Scale::Dates(distinct), ranks)
            }
            Values::Levels { levels, codes } => {
                let (distinct, ranks) = rank_levels(levels, codes, rows);
                (Scale::Levels(distinct), ranks)
            }
        };
        Self::from_ranks(&column.name, scale, &ranks)
    }

    /// `ranks` must lie within `scale`.
    pub fn from_ranks(name: &str, scale: Scale, ranks: &[u32]) -> Self {
        let missing = ranks.iter().filter(|&&rank| rank == 0).count();
        let usual = usual_rank(ranks);
        Self { name: name.to_owned(), missing, usual, ranks: Ranks::new(ranks, scale.len()), scale }
    }

    /// The same column with each distinct value as a level.
    #[must_use]
    pub fn into_levels(mut self) -> Self {
        if let Some(values) = self.values() {
            self.scale = Scale::Levels(values.iter().map(f64::to_string).collect());
        }
        self
    }

    /// Distinct values, blanks aside.
    #[inline(always)]
    pub fn distinct(&self) -> usize {
        self.scale.len()
    }

    #[inline(always)]
    pub fn is_categorical(&self) -> bool {
        matches!(self.scale, Scale::Levels(_))
    }

    /// Whether a search must put the levels in order. Two values have one cut in either order.
    #[inline(always)]
    pub(crate) fn needs_ordering(&self) -> bool {
        self.is_categorical() && (self.distinct() > 2 || self.missing > 0)
    }

    /// The distinct values, unless they are levels.
    #[inline(always)]
    pub fn values(&self) -> Option<&[f64]> {
        match &self.scale {
            Scale::Numbers(values) | Scale::Dates(values) => Some(values),
            Scale::Levels(_) => None,
        }
    }

    pub fn levels(&self) -> Option<&[String]> {
        if let Scale::Levels(levels) = &self.scale { Some(levels) } else { None }
    }

    #[inline(always)]
    pub fn rank(&self, row: usize) -> u32 {
        self.ranks.get(row)
    }

    /// Every row's rank.
    pub fn ranks(&self) -> Vec<u32> {
        with_ranks!(&self.ranks, ranks => ranks.iter().map(|rank| rank.wide()).collect())
    }

    /// How many rows have each rank.
    pub fn frequencies(&self) -> Vec<u32> {
        let mut counts = vec![0; self.distinct() + 1];
        with_ranks!(&self.ranks, ranks => {
            ranks.iter().for_each(|rank| counts[rank.wide() as usize] += 1);
        });
        counts
    }
}

impl Scale {
    #[inline(always)]
    fn len(&self) -> usize {
        match self {
            Self::Numbers(values) | Self::Dates(values) => values.len(),
            Self::Levels(levels) => levels.len(),
        }
    }
}

/// Only speed depends on it, so a few rows decide.
fn usual_rank(ranks: &[u32]) -> Option<u32> {
    let mut some: Vec<u32> = ranks.iter().step_by(ranks.len() / 64 + 1).copied().collect();
    let middle = some.len() / 2;
    let median = *some.get(middle).is_some().then(|| some.select_nth_unstable(middle))?.1;
    let blanks_or_median = [0, median].into_iter();
    let share = |rank: &u32| some.iter().filter(|&own| own == rank).count();
    blanks_or_median.max_by_key(share).filter(|rank| 5 * share(rank) >= 2 * some.len())
}

fn rank_levels(levels: &[String], codes: &[u32], rows: &[u32]) -> (Vec<String>, Vec<u32>) {
    let mut rank_of = vec![0; levels.len() + 1];
    rows.iter().for_each(|&row| rank_of[codes[row as usize] as usize] = 1);
    rank_of[0] = 0;
    let mut used: Vec<usize> = (1..=levels.len()).filter(|&code| rank_of[code] == 1).collect();
    used.sort_unstable_by_key(|&code| &levels[code - 1]);
    let mut distinct: Vec<String> = Vec::with_capacity(used.len());
    for code in used {
        if distinct.last() != Some(&levels[code - 1]) {
            distinct.push(levels[code - 1].clone());
        }
        rank_of[code] = distinct.len() as u32;
    }
    (distinct, rows.iter().map(|&row| rank_of[codes[row as usize] as usize]).collect())
}

fn rank_numbers(values: &[f64], rows: &[u32]) -> (Vec<f64>, Vec<u32>) {
    // Adding zero turns -0 into 0, so that no cut can part them.
    let values: Vec<f64> = rows.iter().map(|&row| values[row as usize] + 0.0).collect();
    rank_small_integers(&values).unwrap_or_else(|| rank_by_sorting(&values))
}

/// Counts, codes and ages need no sort.
fn rank_small_integers(values: &[f64]) -> Option<(Vec<f64>, Vec<u32>)> {
    let (mut low, mut high) = (i32::MAX, i32::MIN);
    for &value in values.iter().filter(|value| !value.is_nan()) {
        let whole = value as i32;
        if f64::from(whole) != value {
            return None;
        }
        (low, high) = (low.min(whole), high.max(whole));
    }
    let span = usize::try_from(i64::from(high) - i64::from(low)).ok()?;
    if span > 4 * values.len() {
        return None;
    }
    let slot = |value: f64| if value.is_nan() { 0 } else { (value as i32 - low) as usize + 1 };
    let mut rank_of = vec![0; span + 2];
    values.iter().for_each(|&value| rank_of[slot(value)] = 1);
    rank_of[0] = 0;
    let mut distinct = Vec::new();
    for (offset, rank) in rank_of[1..].iter_mut().enumerate().filter(|(_, rank)| **rank == 1) {
        distinct.push(f64::from(low) + offset as f64);
        *rank = distinct.len() as u32;
    }
    Some((distinct, values.iter().map(|&value| rank_of[slot(value)]).collect()))
}

fn rank_by_sorting(values: &[f64]) -> (Vec<f64>, Vec<u32>) {
    // Plain integers sort twice as fast as pairs, so the row number replaces the value's last bits.
    let row_mask = values.len().next_power_of_two() as u64 - 1;
    let ordered = |value: f64| {
        let bits = value.to_bits();
        bits ^ ((bits.cast_signed() >> 63).cast_unsigned() | 1 << 63)
    };
    let row_of = |entry: u64| (entry & row_mask) as usize;
    let mut entries = Vec::with_capacity(values.len());
    let filled = values.iter().enumerate().filter(|(_, value)| !value.is_nan());
    entries.extend(filled.map(|(row, &value)| ordered(value) & !row_mask | row as u64));
    entries.sort_unstable();

    let mut distinct = Vec::with_capacity(entries.len());
    let mut ranks = vec![0; values.len()];
    for run in entries.chunk_by_mut(|a, b| a & !row_mask == b & !row_mask) {
        run.sort_unstable_by_key(|&entry| ordered(values[row_of(entry)]));
        for row in run.iter().map(|&entry| row_of(entry)) {
            if distinct.last() != Some(&values[row]) {
                distinct.push(values[row]);
            }
            ranks[row] = distinct.len() as u32;
        }
    }
    distinct.shrink_to_fit();
    (distinct, ranks)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn awkward_number() -> impl Strategy<Value = f64> {
        prop_oneof![
            proptest::num::f64::ANY,
            (-5..5).prop_map(f64::from),
            (0..6).prop_map(|steps| 1.0 + f64::from(steps) * f64::EPSILON),
            Just(-0.0),
        ]
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            ..ProptestConfig::default()
        })]

        #[test]
        fn ranks_order_rows_as_their_values_do(
            values in prop_oneof![
                prop::collection::vec(awkward_number(), 0..40),
                prop::collection::vec((-9..9).prop_map(f64::from), 0..40),
            ]
        ) {
            let rows: Vec<u32> = (0..values.len() as u32).collect();
            let (distinct, ranks) = rank_numbers(&values, &rows);
            prop_assert!(distinct.is_sorted_by(|a, b| a < b));
            for (value, rank) in values.iter().zip(ranks) {
                match rank {
                    0 => prop_assert!(value.is_nan()),
                    rank => prop_assert_eq!(distinct[rank as usize - 1], *value),
                }
            }
        }
    }
}
