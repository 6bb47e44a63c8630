//! A material disagreement between the measures that no confirmed cause accounts for.

use super::Outcome;
use crate::diagnosis::{LEADERS, Lab, strongest_first};
use crate::{Cause, Disagreement, Finding, Severity};

/// One figure must be this many times the other, and exceed it by this many material differences.
const TIMES: f64 = 3.0;
const GAP: f64 = 2.0;
const Z: f64 = 3.0;

pub fn check(lab: &Lab<'_>, findings: &[Finding]) -> Outcome {
    let (relied_on, lost, threshold) =
        (&lab.relied_on.figures, &lab.lost.figures, GAP * lab.material);
    let explains = |finding: &&Finding| {
        finding.severity != Severity::Note || matches!(finding.cause, Cause::Identifier(_))
    };
    let is_open = |&index: &usize| {
        !findings
            .iter()
            .filter(explains)
            .any(|finding| finding.predictors.contains(&lab.predictor(index).name))
    };
    let dwarfs = |large: crate::Figure, small: crate::Figure| {
        let gap = crate::Figure {
            value: large.value - small.value.max(0.0),
            se: large.se.hypot(small.se),
        };
        large.value >= TIMES * small.value && gap.clears(threshold, Z)
    };
    let leaders: Vec<usize> = lab.leaders().into_iter().filter(is_open).collect();
    // Where something material is lost without a predictor, both measures agree that it matters.
    let idle = |index: usize| {
        dwarfs(relied_on[index], lab.net_lost(index))
            && !lab.net_lost(index).clears(lab.material / 2.0, 2.0)
    };
    let flattered = |index: usize| {
        leaders.iter().any(|&other| {
            lab.impurity[index] >= 1.25 * lab.impurity[other]
                && dwarfs(relied_on[other], relied_on[index])
        })
    };

    let mut suspects: Vec<usize> = leaders
        .iter()
        .copied()
        .filter(|&index| idle(index) || dwarfs(lost[index], relied_on[index]))
        .collect();
    for index in strongest_first(&lab.impurity).into_iter().take(LEADERS).filter(is_open) {
        suspects.extend((flattered(index) && !suspects.contains(&index)).then_some(index));
    }
    let figures = |&index: &usize| Disagreement {
        predictor: lab.name(index),
        impurity: lab.impurity[index],
        relied_on: relied_on[index],
        lost: lost[index],
    };
    let cause = Cause::Unexplained(crate::Unexplained {
        disagreements: suspects.iter().map(figures).collect(),
        threshold,
    });
    (!suspects.is_empty())
        .then(|| Finding {
            cause,
            severity: Severity::Misleading,
            predictors: lab.names(&suspects),
        })
        .into()
}
