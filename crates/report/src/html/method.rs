//! What was checked, what the figures mean, and how to get them again.

use maud::{Markup, html};
use silvics_diagnose::{Diagnosis, Measure, Results};

use super::classed_table;
use crate::numbers::counted;
use crate::prose::reasons::clause;
use crate::prose::{command, coverage, heading};
use crate::tables::{Table, row};
use crate::{checks, measures};

pub fn section(results: &Results) -> Markup {
    let Some(diagnosis) = &results.diagnosis else { return html! {} };
    html! {
        h2 { "Checks" }
        @if let Some(material) = diagnosis.material {
            p {
                "Here a difference is material from " (format!("{material:.2}")) " skill points. "
                (coverage::budget(results).unwrap_or_default())
            }
        }
        (classed_table(&outcomes(diagnosis), "words checks"))
        h2 { "Definitions and settings" }
        (definitions(results))
    }
}

/// Lists every check with its outcome and its rule.
fn outcomes(diagnosis: &Diagnosis) -> Table {
    let rows = diagnosis.checks.iter().map(|result| {
        let outcome = match &result.skipped {
            Some(reason) => format!("skipped: {}", clause(reason)),
            None if result.findings == 0 => "passed".into(),
            None => counted(result.findings, "finding"),
        };
        let check = checks::describe(result.check);
        row![check.topic, outcome, check.rule]
    });
    Table::new(row!["", "outcome", "rule"], rows)
}

fn definitions(results: &Results) -> Markup {
    let mut measured: Vec<Measure> = results.importance.iter().map(|entry| entry.measure).collect();
    measured.dedup();
    html! {
        dl {
            dt { "Out of bag (OOB)" }
            dd { "Each row is predicted only by the trees that did not see it." }
            dt { "Skill point" }
            dd { "One percent of the loss of the best constant prediction. Skill is 0 for a constant and 100 for perfect predictions." }
            dt { "Standard error" }
            dd { "From the paired differences of the rows' losses, or the Monte Carlo error where that is larger. It is about this forest, and is somewhat too small for claims about new data sets." }
            @for measure in measured {
                @let words = measures::words(measure);
                dt { (measure) }
                dd { (words.question) " " (words.definition) }
            }
            dt { "Settings" }
            dd { (heading::settings_line(results)) "." }
            dt { "Fingerprint of the target" }
            dd { code { (results.data.fingerprints.target.values) "-" (results.data.fingerprints.target.order) } }
            dt { "To repeat" }
            dd { code { (command::diagnose(results, &[])) } " Add " code { "--json FILE" } " or " code { "--csv FILE" } " for every figure." }
        }
    }
}
