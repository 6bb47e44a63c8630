//! Predictors that are nearly one thing.

use std::collections::{BTreeSet, HashMap};

use silvics_forest::{Result, Stage};

use super::Outcome;
use crate::diagnosis::Lab;
use crate::fingerprint::pattern;
use crate::structure::association::Associations;
use crate::{Cause, Finding, Severity};

/// For two numbers, a rank correlation of 0.95.
const NEAR: f64 = 0.9;
/// Fewer rows off the commonest value can match by accident on a wide table.
const MIN_VARYING_ROWS: u32 = 20;

pub fn check(lab: &Lab<'_>, associations: &Associations) -> Result<Outcome> {
    let mut pairs = BTreeSet::new();
    for (own, links) in associations.links.iter().enumerate() {
        pairs.extend(
            links
                .iter()
                .filter(|&&(other, link)| own < other && link.copy >= NEAR)
                .map(|&(other, _)| (own, other)),
        );
    }
    // Where not every pair was compared, columns with the very same ranks are still found.
    if !associations.complete {
        let telling = |index: usize| {
            let sizes = lab.predictor(index).frequencies();
            (lab.data.rows() as u32 - sizes.iter().max()? >= MIN_VARYING_ROWS)
                .then(|| pattern(lab.predictor(index)))
        };
        let mut first_with = HashMap::new();
        for (index, hash) in
            lab.runtime.map(Stage::Checking, lab.impurity.len(), telling)?.into_iter().enumerate()
        {
            pairs.extend(
                hash.map(|hash| (*first_with.entry(hash).or_insert(index), index))
                    .filter(|pair| pair.0 != index),
            );
        }
    }
    if pairs.is_empty() {
        return Ok(Outcome::PASSED);
    }

    let mut neighbours = vec![Vec::new(); lab.impurity.len()];
    for &(first, second) in &pairs {
        neighbours[first].push(second);
        neighbours[second].push(first);
    }
    let (mut sets, mut seen) = (Vec::new(), vec![false; neighbours.len()]);
    for &start in lab.order.iter().filter(|&&index| !neighbours[index].is_empty()) {
        let (mut set, mut waiting) = (Vec::new(), vec![start]);
        while let Some(index) = waiting.pop() {
            if !std::mem::replace(&mut seen[index], true) {
                set.push(index);
                waiting.extend(neighbours[index].iter().rev());
            }
        }
        sets.extend((!set.is_empty()).then(|| lab.names(&set)));
    }
    let predictors = sets.concat();
    Ok(Finding {
        cause: Cause::NearDuplicate(crate::NearDuplicate {
            sets,
            pairs: pairs.len(),
            threshold: NEAR,
        }),
        severity: Severity::Note,
        predictors,
    }
    .into())
}
