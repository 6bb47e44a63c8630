//! The report of a diagnosis.

use maud::{Markup, html};
use silvics_diagnose::{Results, Standing};

use super::{
    cards, classed_table, groups, importance, method, page, partial_dependence, performance,
    sensitivity, typeset, verdict,
};
use crate::checks::wording;
use crate::names::name;
use crate::overview;
use crate::prose::conclusion::conclusion;
use crate::prose::verdict::{NOT_CAUSAL, Remedy, numbered_findings, summary, title};
use crate::prose::{capitalised, heading};
use crate::tables;

const TABLE_ROWS: usize = 15;

/// Renders the whole report of a diagnosis.
pub fn diagnosis(results: &Results) -> String {
    let lines = overview::lines(results, TABLE_ROWS);
    let body = html! {
        (opening(results, &lines))
        (performance::trust(results))
        (performance::section(results))
        (importance::section(results, &lines))
        (cards::section(results))
        (groups::section(results))
        (sensitivity::section(results))
        (partial_dependence::section(results))
        (method::section(results))
    };
    page(&format!("Random forest diagnosis: {}", name(&results.data.target)), &body)
}

/// Renders what a reader sees first: the verdict, the list of findings, the overview and the
/// conclusion.
fn opening(results: &Results, lines: &[overview::Line<'_>]) -> Markup {
    let standing = Standing::of(results);
    html! {
        p.note { (capitalised(&heading::data_line(results))) ". " (heading::settings_line(results)) "." }
        @for caution in heading::cautions(results) { p.note { (caution) } }
        (verdict(title(results), &summary(results), !matches!(standing, Standing::Weak | Standing::Useful)))
        @if let Some(remedy) = Remedy::of(results) { p { (typeset(&remedy.introduction())) " " code { (remedy.command) } } }
        @if results.findings().is_empty() { p { "No check found anything material." } }
        ol {
            @for (number, finding) in numbered_findings(results) {
                li { (cards::tag(finding)) " " (typeset(wording(finding, results).headline())) " " a.save href={ "#finding-" (number) } { "Evidence" } }
            }
        }
        (classed_table(&tables::overview(results, lines, usize::MAX), "overview"))
        p.note { (typeset(&tables::overview_unit(results))) " " (NOT_CAUSAL) }
        h3 { "Conclusion" }
        blockquote { (conclusion(results)) }
    }
}
