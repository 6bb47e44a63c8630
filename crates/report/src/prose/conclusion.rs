//! One paragraph to paste into a report, which claims no more than the results show.

use silvics_diagnose::{Measure, Results, Severity, Standing};

use super::coverage;
use super::verdict::{Reliance, benchmark, out_of_bag_skill, reliance};
use crate::checks::wording;
use crate::losses::loss_name;
use crate::names::name;
use crate::numbers::{counted, figure, points};
use crate::sampling::{ranked_for, scored_rows};

/// The conclusion states every invalid or conditional finding, but only this many misleading ones.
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
    sentences.extend(out_of_bag_skill(results));
    if standing == Standing::Invalid {
        sentences.push("This figure should not be taken as the performance on new data.".into());
    }
    sentences.extend(findings_of(Severity::Invalid, results));
    sentences.extend(findings_of(Severity::Conditional, results));
    sentences.extend(benchmark(results));
    sentences.extend(coverage::doubts_not_checked(results));
    if results.importance_is_provisional() {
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
        "Its {} {} was {}, against {} for a constant prediction: {}% {}{error}.",
        scored_rows(results),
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
    let measure = match ranked_for(results) {
        Some(new_use) => format!("permutation importance {new_use}"),
        None => format!("{} permutation importance", scored_rows(results)),
    };
    Some(format!("By {measure} under {loss}, {outcome}."))
}

/// Returns a sentence for each finding that has this `severity`.
fn findings_of(severity: Severity, results: &Results) -> impl Iterator<Item = String> {
    let findings = results.findings().iter().filter(move |finding| finding.severity == severity);
    findings.map(|finding| wording(finding, results).conclusion)
}
