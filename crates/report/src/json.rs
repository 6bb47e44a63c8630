//! Results as JSON, with the sentences that go with their figures.

use serde::Serialize;
use serde_json::json;
use silvics_diagnose::{Comparison, Finding, Reason, Request, Results, Standing, Sweep};

use crate::checks;
use crate::prose::conclusion::conclusion;
use crate::prose::difference::differences;
use crate::prose::reasons::clause;
use crate::prose::{command, comparison, verdict};

#[derive(Serialize)]
struct WordedFinding<'a> {
    #[serde(flatten)]
    finding: &'a Finding,
    message: String,
    /// The diagnosis again with the remedy applied, where an option can apply it.
    command: Option<String>,
}

impl<'a> WordedFinding<'a> {
    fn new(finding: &'a Finding, results: &Results) -> Self {
        let message = checks::wording(finding, results).message();
        Self { finding, message, command: checks::remedy(finding, results) }
    }
}

#[derive(Serialize)]
struct WordedDiagnosis<'a> {
    /// Everything but the findings.
    #[serde(flatten)]
    results: Results,
    findings: Vec<WordedFinding<'a>>,
    standing: &'static str,
    verdict: String,
    /// The command that mends every fault of validity, if there is any.
    remedy: Option<String>,
    conclusion: String,
    command: String,
}

/// Writes results as JSON. A diagnosis also gets its messages, verdict, conclusion and commands.
pub fn results(results: &Results) -> String {
    let mut worded = Results { findings: None, ..results.clone() };
    worded.reasons_mut().for_each(|reason| *reason = Reason::Worded(clause(reason)));
    let Some(findings) = &results.findings else { return pretty(&worded) };
    let standing = Standing::of(results);
    pretty(&WordedDiagnosis {
        results: worded,
        findings: findings.iter().map(|finding| WordedFinding::new(finding, results)).collect(),
        standing: standing.name(),
        verdict: verdict::paragraph(verdict::title(results), results),
        remedy: verdict::Remedy::of(results).map(|remedy| remedy.command),
        conclusion: conclusion(results),
        command: command::diagnose(results, &[]),
    })
}

/// Writes a comparison as JSON, with its differences in words and a message that sums it up.
pub fn comparison(comparison: &Comparison) -> String {
    let message = format!("{}. {}", comparison::title(comparison), comparison::summary(comparison));
    let mut document = json!(comparison);
    document["differences"] = json!(differences(comparison));
    document["message"] = json!(message);
    pretty(&document)
}

/// Writes the results of the correlation experiment as JSON.
pub fn sweep(sweep: &Sweep) -> String {
    pretty(sweep)
}

/// Reads what [`results`] wrote, and works out a request for results that were saved without one.
/// The error says what is wrong with the text.
pub fn read_results(bytes: &[u8]) -> Result<Results, String> {
    #[derive(serde::Deserialize)]
    struct Versioned {
        format: u32,
    }
    let not_results =
        |error| format!("it is not a result that silvics saved with --json ({error})");
    let Versioned { format } = serde_json::from_slice(bytes).map_err(not_results)?;
    if format != Results::FORMAT {
        return Err(format!(
            "it has format {format}, and this silvics reads format {}; upgrade silvics",
            Results::FORMAT
        ));
    }
    let mut results: Results = serde_json::from_slice(bytes).map_err(not_results)?;
    results.request = Some(Request::of(&results));
    Ok(results)
}

fn pretty(value: &impl Serialize) -> String {
    let text =
        serde_json::to_string_pretty(value).expect("results have no map with a compound key");
    escape_controls(text) + "\n"
}

/// Escapes the control characters that JSON lets stand, since a terminal may act on them.
fn escape_controls(text: String) -> String {
    if text.is_ascii() && !text.contains('\x7f') {
        return text;
    }
    let escaped = |c: char| {
        if c.is_control() && c != '\n' { format!("\\u{:04x}", u32::from(c)) } else { c.into() }
    };
    text.chars().map(escaped).collect()
}
