//! Indicator columns that together encode one factor.

use silvics_forest::Dataset;

/// Only this many indicators are searched, those with the most rows.
const MAX_INDICATORS: usize = 500;
/// Two indicators are one factor's only if so many rows would have both by chance, and none has.
const MIN_CHANCE_OVERLAP: f64 = 5.0;
/// A rarer one joins if this many letters begin the names of all.
const MIN_SHARED_LETTERS: usize = 3;
/// Two columns are as well ranked singly.
const MIN_MEMBERS: usize = 3;

/// A column of zeros and ones.
struct Indicator {
    index: usize,
    /// A bit for each row that has a one.
    bits: Vec<u64>,
    rows: usize,
}

/// Finds the sets of indicators of which no row has two. None has one of the `taken` predictors.
pub fn find(data: &Dataset, taken: &[usize]) -> Vec<Vec<usize>> {
    let indicator = |index: usize| {
        let column = &data.predictors()[index];
        let has_flags = column.values() == Some(&[0.0, 1.0])
            || column.levels().is_some_and(|levels| levels == ["FALSE", "TRUE"]);
        (has_flags && !taken.contains(&index)).then(|| {
            let word = |ranks: &[u32]| {
                ranks.iter().fold(0, |word, &rank| word << 1 | u64::from(rank == 2))
            };
            let bits = column.ranks().chunks(u64::BITS as usize).map(word).collect();
            Indicator { index, bits, rows: column.frequencies()[2] as usize }
        })
    };
    let mut open: Vec<Indicator> = (0..data.predictors().len()).filter_map(indicator).collect();
    open.sort_by_key(|own| std::cmp::Reverse(own.rows));
    open.truncate(MAX_INDICATORS);

    let mut sets = Vec::new();
    while !open.is_empty() {
        let mut union = open.remove(0);
        let mut members = vec![union.index];
        open.retain(|other| {
            let is_apart = union.bits.iter().zip(&other.bits).all(|(own, other)| own & other == 0);
            let by_chance = (union.rows * other.rows) as f64 / data.rows() as f64;
            let is_named_alike = || {
                shared_start(data, &[union.index, other.index]).chars().count()
                    >= MIN_SHARED_LETTERS
            };
            let joins = is_apart && (by_chance >= MIN_CHANCE_OVERLAP || is_named_alike());
            if joins {
                union.bits.iter_mut().zip(&other.bits).for_each(|(own, other)| *own |= other);
                union.rows += other.rows;
                members.push(other.index);
            }
            !joins
        });
        if members.len() >= MIN_MEMBERS {
            members.sort_unstable();
            sets.push(members);
        }
    }
    sets
}

/// Names a set after the start that its members' names share, as in "job_*", or else after them
/// all.
pub fn name(data: &Dataset, members: &[usize]) -> String {
    let start = shared_start(data, members);
    if start.chars().count() >= MIN_SHARED_LETTERS {
        return start + "*";
    }
    let names: Vec<&str> = members.iter().map(|&index| &*data.predictors()[index].name).collect();
    names.join(" + ")
}

fn shared_start(data: &Dataset, members: &[usize]) -> String {
    let name = |index: usize| data.predictors()[index].name.chars();
    let shorten = |start: String, &member: &usize| {
        start.chars().zip(name(member)).take_while(|(a, b)| a == b).map(|(a, _)| a).collect()
    };
    members[1..].iter().fold(name(members[0]).collect(), shorten)
}
