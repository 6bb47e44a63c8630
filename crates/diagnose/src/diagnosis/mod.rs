//! The diagnosis: measure the forest, run the table of checks, and gather what they found.

mod calibration;
mod partial_dependence;

use serde::{Deserialize, Serialize};
use silvics_forest::{Forest, Result, Runtime};
use strum::VariantArray;

pub use self::calibration::{Band, Calibration, Cutoff};
pub use self::partial_dependence::{DependencePoint, PartialDependence};
use crate::checks::Round;
use crate::checks::outcome::{Earlier, Found, Outcome, RelatedGroups};
use crate::error_bars::{widen_all, widening};
use crate::evidence::{Evidence, Measurements, Refitter};
use crate::importance::as_reported;
use crate::{
    Budget, Check, Evaluation, Finding, Importance, ImportanceOptions, Loss, Reason, Sensitivity,
};

/// What became of one check.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CheckResult {
    pub check: Check,
    /// The number of its findings.
    pub findings: usize,
    /// Why it was not run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub skipped: Option<Reason>,
}

/// Predictors that were measured jointly because they are related.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RelatedGroup {
    pub predictors: Vec<String>,
    /// Each member's association with the first.
    pub association: Vec<f64>,
}

/// What a diagnosis holds besides its findings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Diagnosis {
    /// The loss in which the findings' skill points are stated.
    pub loss: Loss,
    /// The least difference that counts, in skill points. It is `None` if nothing could be checked.
    pub material: Option<f64>,
    pub budget: Budget,
    pub checks: Vec<CheckResult>,
    /// It is false on a wide table, where only the leading predictors are compared with all others.
    pub all_pairs_compared: bool,
    pub groups: Vec<RelatedGroup>,
    pub sensitivity: Sensitivity,
    pub calibration: Option<Calibration>,
    pub partial_dependence: Vec<PartialDependence>,
}

/// The parts of the results that a diagnosis adds.
pub(crate) struct Diagnosed {
    pub importance: Vec<Importance>,
    pub findings: Vec<Finding>,
    pub diagnosis: Diagnosis,
}

/// Measures the forest's importances, runs every check, and adds calibration and partial
/// dependence.
pub(crate) fn diagnose(
    forest: &Forest,
    options: &ImportanceOptions,
    runtime: &Runtime,
) -> Result<Diagnosed> {
    let measurements = Measurements::take(forest, options, runtime)?;
    let not_run = |&check: &Check| CheckResult {
        check,
        findings: 0,
        skipped: Some(Reason::NothingToExamine),
    };
    let mut diagnosis = Diagnosis {
        loss: measurements.main_loss(),
        material: None,
        budget: measurements.budget,
        checks: Check::VARIANTS.iter().map(not_run).collect(),
        all_pairs_compared: true,
        groups: Vec::new(),
        sensitivity: Sensitivity::default(),
        calibration: Calibration::new(&Evaluation::of(forest)),
        partial_dependence: Vec::new(),
    };
    let widening = widening(forest.data().rows(), forest.data().clusters());
    let mut checked = Checked::default();
    if let Some(evidence) = Evidence::new(&measurements)?
        && let Some(refitter) = Refitter::new(&evidence)?
    {
        checked = run_checks(&evidence, &refitter)?;
        let groups = &checked.concluded.related_groups.members;
        diagnosis.material = Some(evidence.material());
        diagnosis.checks = checked.results;
        diagnosis.all_pairs_compared = evidence.associations().complete;
        diagnosis.groups =
            groups.iter().map(|members| describe_group(&evidence, members)).collect();
        diagnosis.sensitivity = widen_all(checked.concluded.sensitivity, widening);
        if !checked.concluded.no_signal {
            diagnosis.partial_dependence = partial_dependence::of_leaders(&evidence, runtime)?;
        }
    }
    let importance = reported_importance(measurements, checked.concluded.related_groups);
    let importance = as_reported(importance, forest.data());
    let findings =
        checked.findings.into_iter().map(|finding| widen_all(finding, widening)).collect();
    Ok(Diagnosed { importance, findings, diagnosis })
}

/// What the checks came to. Both lists are in the order of a report.
#[derive(Default)]
struct Checked {
    results: Vec<CheckResult>,
    findings: Vec<Finding>,
    concluded: Earlier,
}

fn run_checks(evidence: &Evidence<'_>, refitter: &Refitter<'_>) -> Result<Checked> {
    let mut checks = Check::VARIANTS.to_vec();
    checks.sort_by_key(|check| check.round());
    let mut checked = Checked::default();
    for check in checks {
        let Outcome { found, skipped, conclusions } =
            if check.round() == Round::Rankings && checked.concluded.no_signal {
                Outcome::skipped(Reason::NoSignal)
            } else {
                check.run(evidence, refitter, &checked.concluded)?
            };
        checked.results.push(CheckResult { check, findings: found.len(), skipped });
        for Found { figures, severity, predictors } in found {
            checked.concluded.note_finding(severity, &predictors);
            checked.findings.push(Finding {
                cause: figures,
                severity,
                predictors: evidence.names(&predictors),
            });
        }
        conclusions.into_iter().for_each(|conclusion| checked.concluded.note(conclusion));
    }
    checked.results.sort_by_key(|result| result.check);
    checked.findings.sort_by_key(|finding| (finding.severity, Check::from(&finding.cause)));
    Ok(checked)
}

fn describe_group(evidence: &Evidence<'_>, members: &[usize]) -> RelatedGroup {
    let with_leader =
        members[1..].iter().map(|&member| evidence.associations().strength(members[0], member));
    RelatedGroup {
        predictors: evidence.names(members),
        association: [1.0].into_iter().chain(with_leader).collect(),
    }
}

/// Keeps the entries under the losses that the user asked for, and adds to each the values of the
/// related groups, unless the user named the same group.
fn reported_importance(measurements: Measurements<'_>, groups: RelatedGroups) -> Vec<Importance> {
    let Measurements { mut entries, plan, asked_losses, .. } = measurements;
    let was_given = |group: &[usize]| {
        plan.sets
            .iter()
            .any(|set| set.len() == group.len() && set.iter().all(|member| group.contains(member)))
    };
    for (entry, of_groups) in entries.iter_mut().zip(groups.entries) {
        let values = of_groups.values.into_iter().zip(&groups.members);
        entry
            .values
            .extend(values.filter(|(_, members)| !was_given(members)).map(|(value, _)| value));
    }
    entries.retain(|entry| entry.loss.is_none_or(|loss| asked_losses.contains(&loss)));
    for value in entries.iter_mut().flat_map(|entry| &mut entry.values) {
        value.influences = Vec::new();
    }
    entries
}
