//! The first screen of a diagnosis: verdict, findings, one table, and what was checked.

use silvics_diagnose::{Measure, Results};

use super::page::Page;
use super::{headed, importance, performance};
use crate::checks::{describe_check_of, wording};
use crate::numbers::counted;
use crate::prose::command;
use crate::prose::verdict::{LIMIT, Standing, checked, conclusion, economies, summary};
use crate::{overview, tables};

const MAX_LINES: usize = 50;
const MAX_FINDINGS: usize = 5;
const TABLE_ROWS: std::ops::RangeInclusive<usize> = 6..=13;

/// `all` lifts the limits, and adds every metric and the conclusion.
pub fn diagnosis(results: &Results, title: &str, all: bool) -> String {
    let sizes =
        (0..=MAX_FINDINGS).rev().flat_map(|shown| TABLE_ROWS.rev().map(move |rows| (shown, rows)));
    let fitting =
        sizes.map(|size| screen(results, title, size)).find(|page| page.lines() <= MAX_LINES);
    let mut page = fitting
        .filter(|_| !all)
        .unwrap_or_else(|| screen(results, title, (usize::MAX, usize::MAX)));

    // What the user asked for beyond the defaults follows the screen.
    let is_on_screen = |entry: &&silvics_diagnose::Importance| {
        entry.measure.is_diagnosed()
            && results.leading(entry.measure).is_some_and(|first| first.loss == entry.loss)
            && entry.values.iter().all(|value| value.by_class.is_empty())
    };
    for entry in results.importance.iter().filter(|entry| {
        !is_on_screen(entry) || (all && entry.measure == Measure::ImpurityCorrected)
    }) {
        page.gap();
        importance::table(&mut page, results, entry, all);
    }
    if all {
        page.gap();
        performance(&mut page, results);
        page.paragraph(&format!("Conclusion. {}", conclusion(results)));
        page.gap();
        page.paragraph(&format!("To repeat: {}", command::diagnose(results, &[])));
    }
    page.finish()
}

fn screen(results: &Results, title: &str, (shown, rows): (usize, usize)) -> Page {
    let (mut page, standing, findings) =
        (headed(results, title), Standing::of(results), results.findings());
    page.paragraph(&format!("{}. {}", standing.title().to_uppercase(), summary(results).join(" ")));
    page.gap();
    for (finding, number) in findings.iter().zip(1..).take(shown) {
        page.hanging(
            &format!("{number} "),
            &format!("[{}] {}", finding.severity, wording(finding, results).message()),
        );
    }
    if let Some(rest) = findings.get(shown..).filter(|rest| !rest.is_empty()) {
        let mut topics: Vec<&str> =
            rest.iter().map(|finding| describe_check_of(finding).topic).collect();
        topics.dedup();
        page.paragraph(&format!(
            "{} with --all: {}.",
            counted(rest.len(), "more finding"),
            topics.join(", ")
        ));
    }
    page.gap();
    let lines = overview::lines(results, rows);
    page.table(&tables::overview(results, &lines, shown));
    let hidden = results
        .data
        .predictors
        .len()
        .saturating_sub(lines.iter().filter(|line| !line.value.is_group()).count());
    let more = if hidden > 0 {
        format!("{} with --all. ", counted(hidden, "more predictor"))
    } else {
        String::new()
    };
    page.paragraph(&(more + &tables::overview_unit(results)));
    page.gap();
    page.paragraph(
        &checked(results).into_iter().chain(economies(results)).collect::<Vec<_>>().join(" "),
    );
    page.paragraph(LIMIT);
    page
}
