//! One paragraph to paste into a report, which claims no more than the results show.

use silvics_diagnose::{Measure, Results, Severity, Standing};

use super::verdict::{Reliance, reliance};
use crate::checks::wording;
use crate::losses::loss_name;
use crate::names::name;
use crate::numbers::{counted, figure, points};

/// The conclusion states every invalid finding, but only this many misleading ones.
const MAX_MISLEADING: usize = 5;
const NOT_INTERPRETED: &str = "Its importances are therefore not interpreted.";
const NOT_CAUSAL: &str = "These results describe this forest's predictions; they do not show that any predictor causes the outcome.";

pub fn conclusion(results: &Results) -> String {
    let Some(performance) = performance(results) else {
        return format!(
            "{} Its performance could not be estimated out of bag.",
            what_was_fitted(results)
        );
    };
    let standing = Standing::of(results);
    let mut sentences = vec![what_was_fitted(results), performance];
    if standing == Standing::Invalid {
        sentences.push("This figure should not be taken as the performance on new data.".into());
    }
    sentences.extend(findings_of(Severity::Invalid, results));
    if standing.is_provisional() {
        sentences.push(NOT_INTERPRETED.into());
    } else {
        sentences.push(importance(results).unwrap_or(NOT_INTERPRETED.into()));
        sentences.extend(findings_of(Severity::Misleading, results).take(MAX_MISLEADING));
    }
    sentences.push(NOT_CAUSAL.into());
    sentences.join(" ")
}

fn what_was_fitted(results: &Results) -> String {
    format!(
        "A random forest of {} was fitted to {} to predict {} from {}.",
        counted(results.settings.forest.trees, "tree"),
        counted(results.data.rows_used, "row"),
        name(&results.data.target),
        counted(results.data.predictors.len(), "predictor")
    )
}

fn performance(results: &Results) -> Option<String> {
    let metric = results.main_metric()?;
    let skill = metric.skill?;
    let error = metric
        .skill_se
        .map_or(String::new(), |se| format!(" (standard error {} points)", points(se)));
    Some(format!(
        "Its out-of-bag {} was {}, against {} for a constant prediction: {}% {}{error}.",
        loss_name(results.main_loss()),
        figure(metric.value),
        figure(metric.baseline),
        points(skill.abs()),
        if skill < 0.0 { "higher" } else { "lower" }
    ))
}

fn importance(results: &Results) -> Option<String> {
    let loss = loss_name(results.leading(Measure::Permutation)?.loss?);
    let outcome = match reliance(results)? {
        Reliance::On(predictors) => format!("it relied most on {predictors}"),
        Reliance::OnNone => "no single predictor stands out from the noise".into(),
    };
    Some(format!("By out-of-bag permutation importance under {loss}, {outcome}."))
}

/// Returns a sentence for each finding that has this `severity`.
fn findings_of(severity: Severity, results: &Results) -> impl Iterator<Item = String> {
    let findings = results.findings().iter().filter(move |finding| finding.severity == severity);
    findings.map(|finding| wording(finding, results).conclusion)
}
