//! The report of a diagnosis.

use maud::{Markup, html};
use silvics_diagnose::Results;

use super::{cards, classed_table, importance, method, page, performance, typeset, verdict};
use crate::checks::wording;
use crate::names::name;
use crate::overview;
use crate::prose::verdict::{LIMIT, Standing, conclusion, summary};
use crate::prose::{capitalised, heading};
use crate::tables;

const TABLE_ROWS: usize = 15;

pub fn diagnosis(results: &Results) -> String {
    let lines = overview::lines(results, TABLE_ROWS);
    let body = html! {
        (opening(results, &lines))
        (performance::trust(results))
        (performance::section(results))
        (importance::section(results, &lines))
        (cards::section(results))
        (importance::groups(results))
        (importance::sensitivity(results))
        (importance::shapes(results))
        (method::section(results))
    };
    page(&format!("Random forest diagnosis: {}", name(&results.data.target)), &body)
}

fn opening(results: &Results, lines: &[overview::Line<'_>]) -> Markup {
    let standing = Standing::of(results);
    html! {
        p.note { (capitalised(&heading::data_line(results))) ". " (heading::settings_line(results)) "." }
        @for caution in heading::cautions(results) { p.note { (caution) } }
        (verdict(standing.title(), &summary(results), standing.is_provisional()))
        @if results.findings().is_empty() { p { "No check found anything material." } }
        ol {
            @for (finding, number) in results.findings().iter().zip(1..) {
                li { (cards::tag(finding)) " " (typeset(wording(finding, results).headline())) " " a.save href={ "#finding-" (number) } { "Evidence" } }
            }
        }
        (classed_table(&tables::overview(results, lines, usize::MAX), "overview"))
        p.note { (typeset(&tables::overview_unit(results))) " " (LIMIT) }
        h3 { "Conclusion" }
        blockquote { (conclusion(results)) }
    }
}
