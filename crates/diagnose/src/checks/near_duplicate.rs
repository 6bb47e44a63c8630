//! Predictors that are nearly one thing.

use std::collections::{BTreeSet, HashMap};

use serde::{Deserialize, Serialize};
use silvics_forest::{Result, Runtime, Stage};

use super::outcome::{Earlier, Outcome, Severity};
use crate::evidence::{Evidence, Refitter};
use crate::fingerprint::pattern;

/// The finding that some pairs of predictors are near-copies of each other.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NearDuplicate {
    /// The sets of predictors that such pairs link together.
    pub sets: Vec<Vec<String>>,
    pub pairs: usize,
    pub threshold: f64,
}

pub struct Thresholds {
    /// Each must explain this share of the other's variation. For numbers that is a rank
    /// correlation of 0.95.
    pub shared_variation: f64,
    /// On a wide table, columns with fewer rows than this off their commonest value match by
    /// accident.
    pub min_varying_rows: u32,
}

const THRESHOLDS: Thresholds = Thresholds { shared_variation: 0.9, min_varying_rows: 20 };

impl NearDuplicate {
    pub const THRESHOLDS: Thresholds = THRESHOLDS;
}

/// Lists the pairs of predictors that are near-copies of each other. It needs no experiment.
pub(super) fn check(
    evidence: &Evidence<'_>,
    refitter: &Refitter<'_>,
    _: &Earlier,
) -> Result<Outcome<NearDuplicate>> {
    let associations = evidence.associations();
    let mut pairs = BTreeSet::new();
    for own in 0..evidence.data().predictors().len() {
        let copies = associations.copies(own, THRESHOLDS.shared_variation);
        pairs.extend(copies.filter(|&other| own < other).map(|other| [own, other]));
    }
    if !associations.complete {
        pairs.extend(pairs_with_equal_ranks(evidence, refitter.runtime())?);
    }
    if pairs.is_empty() {
        return Ok(Outcome::passed());
    }
    let sets = linked_sets(&pairs, evidence.order());
    let figures = NearDuplicate {
        sets: sets.iter().map(|set| evidence.names(set)).collect(),
        pairs: pairs.len(),
        threshold: THRESHOLDS.shared_variation,
    };
    Ok(Outcome::one(figures, Severity::Note, sets.concat()))
}

/// Finds exact duplicates by their hashes, on a table too wide for every pair to be compared.
fn pairs_with_equal_ranks(evidence: &Evidence<'_>, runtime: &Runtime) -> Result<Vec<[usize; 2]>> {
    let data = evidence.data();
    let hash = |index: usize| {
        let column = evidence.predictor(index);
        let varying_rows = data.rows() as u32 - column.frequencies().iter().max()?;
        (varying_rows >= THRESHOLDS.min_varying_rows).then(|| pattern(column))
    };
    let hashes = runtime.map(Stage::Checking, data.predictors().len(), hash)?;
    let mut first_with = HashMap::new();
    let pair = |(index, hash): (usize, Option<u64>)| {
        let first = *first_with.entry(hash?).or_insert(index);
        (first != index).then_some([first, index])
    };
    Ok(hashes.into_iter().enumerate().filter_map(pair).collect())
}

/// The sets of predictors that `pairs` connect. Each starts with its first member in `order`.
fn linked_sets(pairs: &BTreeSet<[usize; 2]>, order: &[usize]) -> Vec<Vec<usize>> {
    let mut neighbours = vec![Vec::new(); order.len()];
    for &[first, second] in pairs {
        neighbours[first].push(second);
        neighbours[second].push(first);
    }
    let mut sets = Vec::new();
    let mut seen = vec![false; order.len()];
    for &start in order.iter().filter(|&&index| !neighbours[index].is_empty()) {
        let mut set = Vec::new();
        let mut waiting = vec![start];
        while let Some(index) = waiting.pop() {
            if !std::mem::replace(&mut seen[index], true) {
                set.push(index);
                waiting.extend(neighbours[index].iter().rev());
            }
        }
        if !set.is_empty() {
            sets.push(set);
        }
    }
    sets
}

#[cfg(test)]
mod tests {
    use super::super::testing::Simulation;
    use super::*;

    #[test]
    fn two_numbers_are_near_duplicates_from_a_rank_correlation_of_95_percent() {
        // Two normal variables with a correlation of 2 sin(pi r / 6) have a rank correlation of r.
        let with_rank_correlation = |rank_correlation: f64| {
            let mut table = Simulation::new(5000);
            let a = table.add_normal("a");
            let b = table
                .correlated(&a, 2.0 * libm::sin(std::f64::consts::FRAC_PI_6 * rank_correlation));
            table.add("b", |row| b[row]);
            table.add("y", |row| a[row]);
            table.run(check).severity()
        };
        assert_eq!([0.942, 0.956].map(with_rank_correlation), [None, Some(Severity::Note)]);
    }
}
