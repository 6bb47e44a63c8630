//! The rows of a diagnosis's table: the leading predictors and the groups, in one unit.

use silvics_diagnose::{Figure, Importance, Measure, Results, Severity, Value};

use crate::checks::describe_check_of;

pub struct Line<'a> {
    /// From the permutation entry.
    pub value: &'a Value,
    /// Its place in every entry.
    pub index: usize,
    pub impurity: Option<&'a Value>,
    pub relied_on: Option<Figure>,
    pub lost: Option<Figure>,
    /// The numbers of the findings that are about it.
    pub see: Vec<usize>,
}

/// A value as a percentage of a constant's loss.
pub fn in_points(entry: &Importance, index: usize) -> Option<Figure> {
    let (value, scale) =
        (entry.values.get(index)?, 100.0 / entry.baseline.filter(|&baseline| baseline > 0.0)?);
    Some(Figure { value: scale * value.value?, se: scale * value.error()? })
}

/// At most `limit` lines, by permutation importance. A group that was found is shown only if a finding
/// is about it, and predictors that a finding names displace weaker ones that none does.
pub fn lines(results: &Results, limit: usize) -> Vec<Line<'_>> {
    let Some(relied_on) = results.leading(Measure::Permutation) else { return Vec::new() };
    let material = || {
        results.findings().iter().zip(1..).filter(|(finding, _)| finding.severity != Severity::Note)
    };
    let line = |index: usize| {
        let value = &relied_on.values[index];
        let is_about = |(finding, _): &(&silvics_diagnose::Finding, usize)| match value.is_group() {
            true => {
                describe_check_of(finding).is_about_a_group
                    && finding.predictors.len() == value.predictors.len()
                    && value.predictors.iter().all(|own| finding.predictors.contains(own))
            }
            false => value.predictors.iter().all(|own| finding.predictors.contains(own)),
        };
        Line {
            value,
            index,
            impurity: results.leading(Measure::Impurity).and_then(|entry| entry.values.get(index)),
            relied_on: in_points(relied_on, index),
            lost: results.leading(Measure::DropColumn).and_then(|entry| in_points(entry, index)),
            see: material().filter(is_about).map(|(_, number)| number).collect(),
        }
    };
    let mut lines: Vec<(usize, Line<'_>)> =
        strongest_first(relied_on).into_iter().map(line).enumerate().collect();
    lines.retain(|(_, line)| {
        !line.value.is_group() || line.value.group.is_some() || !line.see.is_empty()
    });
    let leads_impurity = |line: &Line<'_>| {
        line.impurity.and_then(|value| value.rank).is_some_and(|rank| rank <= limit)
    };
    let urgent = |(place, line): &(usize, Line<'_>)| {
        *place < limit / 2
            || line.value.is_group()
            || (!line.see.is_empty() && leads_impurity(line))
    };
    lines.sort_by_key(|line| !urgent(line));
    lines.truncate(limit);
    lines.sort_by_key(|&(place, _)| place);
    lines.into_iter().map(|(_, line)| line).collect()
}

/// The indices of the values, strongest first. Equal values keep the data's order.
pub fn strongest_first(entry: &Importance) -> Vec<usize> {
    let strength = |index: usize| entry.strength(&entry.values[index]).unwrap_or(f64::NEG_INFINITY);
    let mut order: Vec<usize> = (0..entry.values.len()).collect();
    order.sort_by(|&a, &b| strength(b).total_cmp(&strength(a)));
    order
}
