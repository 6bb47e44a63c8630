//! Finding the rank of each of some numbers among their distinct values.

/// Fewer entries than this are sorted by comparison.
const FEW: usize = 64;
/// A crowd of close values is spread out again this many times at most, and then sorted by
/// comparison.
const SPREADS: usize = 3;
/// Integers are ranked by a table of their range, if that has at most this many entries for each
/// row.
const TABLE_ENTRIES_PER_ROW: usize = 4;
/// A radix sort gets this many more bits than would number its entries, so that few share a place.
const SPARE_BITS: u32 = 5;

/// Returns the distinct values in ascending order, and each value's rank among them, from 1. NaN
/// has rank 0.
pub fn rank_numbers(values: &[f64]) -> (Vec<f64>, Vec<u32>) {
    rank_small_integers(values).unwrap_or_else(|| rank_by_sorting(values))
}

/// Ranks whole numbers of a small range without sorting them, as suits counts, codes and ages. Any
/// other values give `None`.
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
    if span > TABLE_ENTRIES_PER_ROW * values.len() {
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

/// A row, and roughly where its value lies among those being sorted.
#[derive(Clone, Copy)]
struct Entry {
    place: u32,
    row: u32,
}

fn rank_by_sorting(values: &[f64]) -> (Vec<f64>, Vec<u32>) {
    let mut entries: Vec<Entry> =
        (0..values.len() as u32).map(|row| Entry { place: 0, row }).collect();
    entries.retain(|entry| !values[entry.row as usize].is_nan());
    sort(&mut entries, values, SPREADS);

    // Adding zero turns -0 into 0, so that no cut can part them.
    let mut distinct: Vec<f64> =
        entries.iter().map(|entry| values[entry.row as usize] + 0.0).collect();
    let mut ranks = vec![0; values.len()];
    let mut count = 0;
    let mut previous = f64::NAN;
    for (place, entry) in entries.iter().enumerate() {
        let value = distinct[place];
        distinct[count] = value;
        count += usize::from(std::mem::replace(&mut previous, value) != value);
        ranks[entry.row as usize] = count as u32;
    }
    distinct.truncate(count);
    distinct.shrink_to_fit();
    (distinct, ranks)
}

/// Sorts `entries` by their values. A radix sort by place leaves only short stretches to be
/// compared, unless the values crowd together. Those are spread out again, at most `spreads` times.
fn sort(entries: &mut [Entry], values: &[f64], spreads: usize) {
    let value = |entry: &Entry| values[entry.row as usize];
    if entries.len() < FEW || spreads == 0 {
        return entries.sort_unstable_by(|a, b| value(a).total_cmp(&value(b)));
    }
    let widen = |(low, high): (f64, f64), value: f64| {
        (if value < low { value } else { low }, if value > high { value } else { high })
    };
    let (low, high) = entries.iter().map(value).fold((f64::INFINITY, f64::NEG_INFINITY), widen);
    if low == high {
        return;
    }
    let bits = (entries.len().ilog2() + SPARE_BITS).next_multiple_of(u8::BITS).min(u32::BITS);
    let scale = f64::from(u32::MAX >> (u32::BITS - bits)) / (high - low);
    if !scale.is_normal() {
        return sort(entries, values, 0);
    }
    entries.iter_mut().for_each(|entry| entry.place = ((value(entry) - low) * scale) as u32);
    radsort::sort_by_key(entries, |entry| entry.place);
    for run in entries.chunk_by_mut(|a, b| a.place == b.place).filter(|run| run.len() > 1) {
        sort(run, values, spreads - 1);
    }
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
                prop::collection::vec(awkward_number(), 0..400),
                prop::collection::vec((-30.0..30.0f64).prop_map(libm::exp), 0..400),
                prop::collection::vec((-9..9).prop_map(f64::from), 0..40),
            ]
        ) {
            let (distinct, ranks) = rank_numbers(&values);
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
