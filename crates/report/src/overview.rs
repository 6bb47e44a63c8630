//! The rows of a diagnosis's table: the leading predictors and the groups, in one unit.

use std::collections::HashSet;

use silvics_diagnose::{Figure, Finding, Importance, Measure, Results, Severity, Value};

use crate::checks::describe_check_of;
use crate::prose::verdict::numbered_findings;

/// One predictor or group, with its figures under each measure.
pub struct Line<'a> {
    /// Its permutation importance, which also holds its name.
    pub value: &'a Value,
    /// Its place among the values of every measure.
    pub index: usize,
    pub impurity: Option<&'a Value>,
    /// Its permutation importance in skill points.
    pub relied_on: Option<Figure>,
    /// Its drop-column importance in skill points.
    pub lost: Option<Figure>,
    /// The numbers of the findings that are about it, apart from notes on single predictors.
    pub findings: Vec<usize>,
}

impl<'a> Line<'a> {
    fn new(results: &'a Results, permutation: &'a Importance, index: usize) -> Self {
        let value = &permutation.values[index];
        let findings = numbered_findings(results)
            .filter(|(_, finding)| {
                finding.severity != Severity::Note || describe_check_of(finding).is_about_a_group
            })
            .filter(|(_, finding)| is_about(finding, value));
        Self {
            value,
            index,
            impurity: results.leading(Measure::Impurity).and_then(|entry| entry.values.get(index)),
            relied_on: permutation.in_points(index),
            lost: results.leading(Measure::DropColumn).and_then(|entry| entry.in_points(index)),
            findings: findings.map(|(number, _)| number).collect(),
        }
    }

    /// Tells whether this is a group that the user did not ask for and that no finding is about.
    fn is_unremarkable_group(&self) -> bool {
        self.value.is_group() && self.value.group.is_none() && self.findings.is_empty()
    }

    /// Tells whether the line, at `place` by permutation, has first call on a table of `limit`
    /// lines.
    fn has_priority(&self, place: usize, limit: usize) -> bool {
        let impurity_rank = self.impurity.and_then(|value| value.rank);
        let leads_impurity = impurity_rank.is_some_and(|rank| rank <= limit);
        place < limit / 2 || self.value.is_group() || (leads_impurity && !self.findings.is_empty())
    }
}

fn is_about(finding: &Finding, value: &Value) -> bool {
    let names_every_member =
        value.predictors.iter().all(|member| finding.predictors.contains(member));
    if !value.is_group() {
        return names_every_member;
    }
    names_every_member
        && finding.predictors.len() == value.predictors.len()
        && describe_check_of(finding).is_about_a_group
}

/// Chooses at most `limit` lines, and orders them by permutation importance.
///
/// A group that the diagnosis formed is shown only if a finding is about it. A named group stands
/// for its members, unless there is no limit. A predictor that a finding names may displace a
/// stronger one that no finding names.
pub fn lines(results: &Results, limit: usize) -> Vec<Line<'_>> {
    let Some(permutation) = results.leading(Measure::Permutation) else { return Vec::new() };
    let ranked: HashSet<&[String]> =
        permutation.ranked_as_one().map(|value| &value.predictors[..]).collect();
    let is_shown = |&index: &usize| {
        let value = &permutation.values[index];
        limit == usize::MAX || value.is_group() || ranked.contains(&value.predictors[..])
    };
    let mut lines: Vec<(usize, Line<'_>)> = strongest_first(permutation)
        .into_iter()
        .filter(is_shown)
        .map(|index| Line::new(results, permutation, index))
        .enumerate()
        .filter(|(_, line)| !line.is_unremarkable_group())
        .collect();
    lines.sort_by_key(|(place, line)| !line.has_priority(*place, limit));
    lines.truncate(limit);
    lines.sort_by_key(|&(place, _)| place);
    lines.into_iter().map(|(_, line)| line).collect()
}

/// Counts the predictors that have no line among `lines`.
pub fn predictors_left_out(results: &Results, lines: &[Line<'_>]) -> usize {
    let shown = lines.iter().filter(|line| !line.value.is_group()).count();
    results.data.predictors.len().saturating_sub(shown)
}

/// Returns the indices of the values, strongest first. Equal values keep the data's order.
pub fn strongest_first(entry: &Importance) -> Vec<usize> {
    let strength = |index: usize| entry.strength(&entry.values[index]).unwrap_or(f64::NEG_INFINITY);
    let mut order: Vec<usize> = (0..entry.values.len()).collect();
    order.sort_by(|&a, &b| strength(b).total_cmp(&strength(a)));
    order
}
