//! The metrics beside their baselines, and the confusion table.

use silvics_diagnose::{ClassResult, Results};

use super::page::{LABEL_WIDTH, Page, row};
use crate::names::{loss_name, name};
use crate::numbers::{MISSING, count, figure, percent, points_with_error, significant};
use crate::safe::shortened;

/// More classes than this do not fit across a screen, so each shows only its commonest mistake.
const MAX_CONFUSION_CLASSES: usize = 6;

pub fn metrics(page: &mut Page, results: &Results) {
    let mut rows = vec![row!["Out of bag", "forest", "s.e.", "constant", "better", "skill, %"]];
    for (&loss, metric) in &results.performance {
        let skill =
            metric.skill.map_or(MISSING.into(), |skill| points_with_error(skill, metric.skill_se));
        let se = metric.se.map_or(MISSING.into(), |se| significant(se, 2));
        let [value, baseline] = [metric.value, metric.baseline]
            .map(|number| number.map_or(MISSING.into(), |number| significant(number, 4)));
        rows.push(row![loss_name(loss), value, se, baseline, metric.better, skill]);
    }
    page.table(1, &rows);
    page.paragraph(
        "Skill is the share of the way from the best constant prediction to a perfect one.",
    );
    let mut reasons: Vec<&String> =
        results.performance.values().filter_map(|metric| metric.reason.as_ref()).collect();
    reasons.sort();
    reasons.dedup();
    for reason in reasons {
        let lacking =
            results.performance.iter().filter(|(_, metric)| metric.reason.as_ref() == Some(reason));
        let names: Vec<&str> = lacking.map(|(&loss, _)| loss_name(loss)).collect();
        page.paragraph(&format!("Unavailable ({}): {reason}.", names.join(", ")));
    }
}

pub fn confusion(page: &mut Page, results: &Results) {
    let classes = &results.oob.classes;
    if classes.is_empty() {
        return;
    }
    let whole = classes.len() <= MAX_CONFUSION_CLASSES;
    let mut headings = row!["Class", "rows", "recall"];
    match whole {
        true => headings
            .extend(classes.iter().map(|class| format!("as {}", shortened(&class.label, 8)))),
        false => headings.extend(row!["most often taken for", "rows"]),
    }
    let line = |(own, class): (usize, &ClassResult)| {
        let label = shortened(&class.label, if whole { 12 } else { LABEL_WIDTH });
        let mut cells =
            row![label, count(class.rows_scored), class.recall.map_or(MISSING.into(), percent)];
        let mistakes =
            class.predicted.iter().enumerate().filter(|&(other, &rows)| other != own && rows > 0);
        match mistakes.max_by_key(|&(_, rows)| rows) {
            _ if whole => cells.extend(class.predicted.iter().map(|&rows| count(rows))),
            Some((other, &rows)) => cells.extend(row![name(&classes[other].label), count(rows)]),
            None => {}
        }
        cells
    };
    page.table(
        1,
        &[headings].into_iter().chain(classes.iter().enumerate().map(line)).collect::<Vec<_>>(),
    );
}

pub fn loss_by_trees(page: &mut Page, results: &Results) {
    let loss = silvics_diagnose::Loss::default_for(results.data.task);
    let mut rows = vec![row!["Trees", loss_name(loss), "rows scored"]];
    let points = results.oob.by_trees.iter();
    rows.extend(
        points.map(|point| row![count(point.trees), figure(point.value), count(point.rows_scored)]),
    );
    if rows.len() > 1 {
        page.table(1, &rows);
    }
}
