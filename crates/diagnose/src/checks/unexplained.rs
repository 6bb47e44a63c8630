//! A material disagreement between the measures that no confirmed cause accounts for.

use serde::{Deserialize, Serialize};
use silvics_forest::Result;

use super::outcome::{Earlier, Outcome, Severity};
use crate::estimate::strongest_first;
use crate::evidence::{Evidence, LEADERS, Refitter};
use crate::{Figure, Reason};

/// The finding that the measures disagree about some predictors, for no known cause.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Unexplained {
    pub disagreements: Vec<Disagreement>,
    pub threshold: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Disagreement {
    pub predictor: String,
    /// Its share of all impurity importance.
    pub impurity: f64,
    pub relied_on: Figure,
    pub lost: Figure,
}

pub struct Thresholds {
    /// Two figures disagree if one is this many times the other. Measures that ask different
    /// questions often differ by less.
    pub times: f64,
    /// They must also be this many material differences apart.
    pub material_differences: f64,
    /// That gap must be this many standard errors.
    pub errors: f64,
    /// Impurity disagrees if it gives a predictor this many times the share of one that dwarfs it.
    pub impurity_times: f64,
}

const THRESHOLDS: Thresholds =
    Thresholds { times: 3.0, material_differences: 2.0, errors: 3.0, impurity_times: 1.25 };

impl Unexplained {
    pub const THRESHOLDS: Thresholds = THRESHOLDS;
}

/// Compares the measures on the leading predictors that have no other finding. It runs no
/// experiment.
pub(super) fn check(
    evidence: &Evidence<'_>,
    _: &Refitter<'_>,
    earlier: &Earlier,
) -> Result<Outcome<Unexplained>> {
    if earlier.is_invalid {
        return Ok(Outcome::skipped(Reason::InvalidEstimate));
    }
    let accounted_for = [&earlier.explained[..], &earlier.keys, &evidence.grouped()].concat();
    let is_open = |index: &usize| !accounted_for.contains(index);
    let leaders: Vec<usize> = evidence.leaders().into_iter().filter(is_open).collect();
    let mut disputed = leaders.clone();
    disputed.retain(|&index| permutation_and_dropping_differ(evidence, index));
    let severity = Severity::of_disagreement(!disputed.is_empty());
    for index in strongest_first(evidence.impurity()).into_iter().take(LEADERS).filter(is_open) {
        let is_flattered = leaders.iter().any(|&leader| impurity_reverses(evidence, index, leader));
        if is_flattered && !disputed.contains(&index) {
            disputed.push(index);
        }
    }
    if disputed.is_empty() {
        return Ok(Outcome::passed());
    }
    let figures = |&index: &usize| Disagreement {
        predictor: evidence.name(index),
        impurity: evidence.impurity()[index],
        relied_on: evidence.relied_on(index).figure,
        lost: evidence.lost(index).figure,
    };
    let figures = Unexplained {
        disagreements: disputed.iter().map(figures).collect(),
        threshold: least_gap(evidence),
    };
    Ok(Outcome::one(figures, severity, disputed))
}

/// The skill points by which two figures must differ.
fn least_gap(evidence: &Evidence<'_>) -> f64 {
    THRESHOLDS.material_differences * evidence.material()
}

/// Whether one figure is so much larger than another that the two disagree.
fn dwarfs(evidence: &Evidence<'_>, large: Figure, small: Figure) -> bool {
    let gap =
        Figure { value: large.value - small.value.max(0.0), se: libm::hypot(large.se, small.se) };
    large.value >= THRESHOLDS.times * small.value
        && gap.clears(least_gap(evidence), THRESHOLDS.errors)
}

fn permutation_and_dropping_differ(evidence: &Evidence<'_>, index: usize) -> bool {
    let relied_on = evidence.relied_on(index).figure;
    let net_lost = evidence.net_lost(index);
    // Where something material is lost without a predictor, both measures agree that it matters.
    let is_idle = dwarfs(evidence, relied_on, net_lost)
        && !net_lost.surely_reaches(evidence.material() / 2.0);
    is_idle || dwarfs(evidence, evidence.lost(index).figure, relied_on)
}

/// Whether impurity puts predictor `index` well ahead of a `leader` that the forest relies on far
/// more.
fn impurity_reverses(evidence: &Evidence<'_>, index: usize, leader: usize) -> bool {
    let impurity = evidence.impurity();
    impurity[index] >= THRESHOLDS.impurity_times * impurity[leader]
        && dwarfs(evidence, evidence.relied_on(leader).figure, evidence.relied_on(index).figure)
}

#[cfg(test)]
mod tests {
    use super::super::testing::Simulation;
    use super::*;
    use crate::Measure;

    fn with_figures(relied_on: f64, lost: f64) -> Simulation {
        let mut table = Simulation::new(500);
        let x = table.add_normal("x");
        let y = table.correlated(&x, 0.8);
        table.add("y", |row| y[row]);
        table.pretend(Measure::Permutation, 0, relied_on, 0.1);
        table.pretend(Measure::DropColumn, 0, lost, 0.1);
        table
    }

    #[test]
    fn two_measures_must_differ_threefold_and_by_two_points() {
        let disagree =
            |relied_on, lost| with_figures(relied_on, lost).run(check).severity().is_some();
        assert_eq!([disagree(5.0, 14.9), disagree(5.0, 15.1)], [false, true]);
        assert_eq!([disagree(1.9, 0.0), disagree(2.1, 0.0)], [false, true]);
    }

    #[test]
    fn a_predictor_with_another_finding_is_left_alone() {
        let mut table = with_figures(5.0, 30.0);
        table.earlier.note_finding(Severity::Misleading, &[0]);
        assert_eq!(table.run(check).severity(), None);
    }
}
