//! The groups of related predictors that a diagnosis measured jointly.

use maud::{Markup, html};
use silvics_diagnose::{Figure, Measure, RelatedGroup, Results, Severity, Value};

use super::classed_table;
use crate::names::name;
use crate::numbers::MISSING;
use crate::prose::verdict::numbered_findings;
use crate::prose::{some_of, with_error};
use crate::safe::shortened;
use crate::tables::{Table, row};

const LABEL_WIDTH: usize = 18;
const MAX_NAMED: usize = 8;

pub fn section(results: &Results) -> Markup {
    let groups = results.diagnosis.iter().flat_map(|diagnosis| &diagnosis.groups);
    let rows: Vec<_> = groups.filter_map(|group| cells(group, results)).collect();
    html! {
        @if !rows.is_empty() {
            h2 { "Related predictors" }
            p { "These were shuffled and dropped together. The figure after a name is its association with the first, from 0 to 1. Being related is not being redundant: only a finding says that." }
            (classed_table(&Table::new(row!["", "with", "relied on", "lost", "see"], rows), "words"))
        }
    }
}

fn cells(group: &RelatedGroup, results: &Results) -> Option<Vec<String>> {
    let (first, others) = group.predictors.split_first()?;
    let others = others
        .iter()
        .zip(group.association.iter().skip(1))
        .map(|(other, association)| format!("{} ({association:.2})", name(other)));
    let [relied_on, lost] = [Measure::Permutation, Measure::DropColumn].map(|measure| {
        joint_importance(group, measure, results).map_or(MISSING.into(), with_error)
    });
    let finding = numbered_findings(results)
        .find(|(_, finding)| {
            finding.severity != Severity::Note && finding.predictors == group.predictors
        })
        .map_or(String::new(), |(number, _)| number.to_string());
    Some(row![shortened(first, LABEL_WIDTH), some_of(others, MAX_NAMED), relied_on, lost, finding])
}

/// Looks up the importance of the whole group, in skill points.
fn joint_importance(group: &RelatedGroup, measure: Measure, results: &Results) -> Option<Figure> {
    let entry = results.leading(measure)?;
    let has_same_members = |value: &Value| {
        value.predictors.len() == group.predictors.len()
            && group.predictors.iter().all(|member| value.predictors.contains(member))
    };
    entry.in_points(entry.values.iter().position(has_same_members)?)
}
