//! Results as JSON.

use silvics_diagnose::Results;

pub fn results(results: &Results) -> String {
    pretty(results)
}

pub(crate) fn pretty(value: &impl serde::Serialize) -> String {
    let text =
        serde_json::to_string_pretty(value).expect("results have no map with a compound key");
    // JSON lets these controls stand unescaped, but a terminal may act on them.
    let acts = |c: char| c.is_control() && c != '\n';
    let escaped = |c: char| if acts(c) { format!("\\u{:04x}", u32::from(c)) } else { c.into() };
    (if text.contains(acts) { text.chars().map(escaped).collect() } else { text }) + "\n"
}
