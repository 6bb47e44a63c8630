//! Results as JSON, with the sentences that go with their figures.

use serde::Serialize;
use silvics_diagnose::{Comparison, Finding, Results};

use crate::checks;
use crate::prose::verdict::{self, Standing};
use crate::prose::{command, comparison};

#[derive(Serialize)]
struct Worded<'a> {
    #[serde(flatten)]
    finding: &'a Finding,
    message: String,
    /// The diagnosis again with the remedy applied, where an option can apply it.
    command: Option<String>,
}

#[derive(Serialize)]
struct Diagnosed<'a> {
    #[serde(flatten)]
    results: Results,
    findings: Vec<Worded<'a>>,
    verdict: String,
    conclusion: String,
    command: String,
}

pub fn results(results: &Results) -> String {
    let Some(findings) = &results.findings else { return pretty(results) };
    let worded = |finding| {
        let wording = checks::wording(finding, results);
        let command =
            (!wording.changes.is_empty()).then(|| command::diagnose(results, &wording.changes));
        Worded { finding, message: wording.message(), command }
    };
    pretty(&Diagnosed {
        results: Results { findings: None, ..results.clone() },
        findings: findings.iter().map(worded).collect(),
        verdict: format!(
            "{}. {}",
            Standing::of(results).title(),
            verdict::summary(results).join(" ")
        ),
        conclusion: verdict::conclusion(results),
        command: command::diagnose(results, &[]),
    })
}

pub fn comparison(comparison: &Comparison) -> String {
    #[derive(Serialize)]
    struct Summarised<'a> {
        #[serde(flatten)]
        comparison: &'a Comparison,
        message: String,
    }
    let message =
        format!("{}. {}", comparison::title(comparison), comparison::summary(comparison).join(" "));
    pretty(&Summarised { comparison, message })
}

pub fn sweep(sweep: &silvics_diagnose::Sweep) -> String {
    pretty(sweep)
}

/// Reads what [`results`] wrote. The error says what is wrong with the text.
pub fn read_results(bytes: &[u8]) -> Result<Results, String> {
    #[derive(serde::Deserialize)]
    struct Versioned {
        format: u32,
    }
    let not_results =
        |error| format!("it is not a result that silvics saved with --json ({error})");
    match serde_json::from_slice::<Versioned>(bytes).map_err(not_results)?.format {
        Results::FORMAT => serde_json::from_slice(bytes).map_err(not_results),
        other => Err(format!(
            "it has format {other}, and this silvics reads format {}; upgrade silvics",
            Results::FORMAT
        )),
    }
}

fn pretty(value: &impl Serialize) -> String {
    let text =
        serde_json::to_string_pretty(value).expect("results have no map with a compound key");
    // JSON lets these controls stand unescaped, but a terminal may act on them.
    let acts = |c: char| c.is_control() && c != '\n';
    let escaped = |c: char| if acts(c) { format!("\\u{:04x}", u32::from(c)) } else { c.into() };
    (if !text.is_ascii() || text.contains('\x7f') {
        text.chars().map(escaped).collect()
    } else {
        text
    }) + "\n"
}
