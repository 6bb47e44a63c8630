//! One card for each finding, with the chart of its evidence.

use maud::{Markup, html};
use silvics_diagnose::{Finding, Results};

use super::typeset;
use crate::checks;
use crate::prose::some_names;
use crate::prose::verdict::numbered_findings;

/// A card names at most this many predictors. With more, it leaves the command to the JSON.
const MAX_LISTED: usize = 40;

/// Shows a finding's severity as a coloured label.
pub fn tag(finding: &Finding) -> Markup {
    html! { span class={ "tag " (finding.severity) } { (finding.severity) } }
}

pub fn section(results: &Results) -> Markup {
    html! {
        @if !results.findings().is_empty() { h2 { "Findings" } }
        @for (number, finding) in numbered_findings(results) { (card(finding, number, results)) }
    }
}

fn card(finding: &Finding, number: usize, results: &Results) -> Markup {
    let wording = checks::wording(finding, results);
    let predictors = &finding.predictors;
    let remedy = checks::remedy(finding, results).filter(|_| predictors.len() <= MAX_LISTED);
    html! {
        .card id={ "finding-" (number) } {
            div {
                h3 { (number) ". " (tag(finding)) " " (typeset(wording.headline())) }
                p { (typeset(&wording.evidence)) }
                p { (wording.advice) }
                @if let Some(command) = remedy { p { code { (command) } } }
                @if predictors.len() > 4 { p.note { "About " (some_names(predictors, MAX_LISTED)) "." } }
            }
            (checks::chart(finding, results))
        }
    }
}
