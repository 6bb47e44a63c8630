//! The first screen of a diagnosis: verdict, findings, one table, and what was checked.

use std::ops::RangeInclusive;

use silvics_diagnose::{Importance, Measure, Results};

use super::page::Page;
use super::{importance, page_with_heading, performance};
use crate::checks::{describe_check_of, wording};
use crate::numbers::counted;
use crate::prose::conclusion::conclusion;
use crate::prose::{command, coverage, verdict};
use crate::{overview, tables};

const MAX_LINES: usize = 50;
const MAX_FINDINGS: usize = 5;
const MAX_COMMAND_LENGTH: usize = 280;
const TABLE_ROWS: RangeInclusive<usize> = 6..=13;

/// How much a screen shows.
#[derive(Clone, Copy)]
struct Limits {
    findings: usize,
    table_rows: usize,
}

const UNLIMITED: Limits = Limits { findings: usize::MAX, table_rows: usize::MAX };

/// Lays out a diagnosis on one screen. `all` lifts that limit, and adds every metric and the
/// conclusion.
pub fn diagnosis(results: &Results, title: &str, all: bool) -> String {
    let fitting = if all { None } else { fullest_screen_that_fits(results, title) };
    let mut page = fitting.unwrap_or_else(|| screen(results, title, UNLIMITED));
    for entry in results.importance.iter().filter(|entry| gets_own_table(entry, results, all)) {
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

/// Gives up rows of the table, and after that findings, until the screen is short enough.
fn fullest_screen_that_fits(results: &Results, title: &str) -> Option<Page> {
    (0..=MAX_FINDINGS)
        .rev()
        .flat_map(|findings| {
            TABLE_ROWS.rev().map(move |table_rows| Limits { findings, table_rows })
        })
        .map(|limits| screen(results, title, limits))
        .find(|page| page.lines() <= MAX_LINES)
}

/// Tells whether a measure follows the screen, as whatever the user asked for beyond the defaults
/// does. Corrected impurity is always measured, but the overview has no column for it.
fn gets_own_table(entry: &Importance, results: &Results, all: bool) -> bool {
    let is_default = entry.measure.is_diagnosed()
        && results.leading(entry.measure).is_some_and(|first| first.loss == entry.loss)
        && entry.values.iter().all(|value| value.by_class.is_empty());
    !is_default || (all && entry.measure == Measure::ImpurityCorrected)
}

fn screen(results: &Results, title: &str, limits: Limits) -> Page {
    let mut page = page_with_heading(results, title);
    let standing = verdict::title(results).to_uppercase();
    page.paragraph(&verdict::paragraph(&standing, results));
    if let Some(remedy) = verdict::Remedy::of(results) {
        page.paragraph(&remedy.introduction());
        let is_shown =
            limits.findings == UNLIMITED.findings || remedy.command.len() <= MAX_COMMAND_LENGTH;
        page.command(if is_shown { &remedy.command } else { "(it is long, and --all shows it)" });
    }
    page.gap();
    findings(&mut page, results, limits.findings);
    page.gap();
    overview_table(&mut page, results, limits);
    page.gap();
    let mut sentences = coverage::checked(results);
    sentences.extend(coverage::budget(results));
    page.paragraph(&sentences.join(" "));
    page.paragraph(&format!("{} {}", coverage::BEYOND_THE_DATA, verdict::NOT_CAUSAL));
    page
}

/// Writes the first `limit` findings in full, and the topics of the others.
fn findings(page: &mut Page, results: &Results, limit: usize) {
    for (number, finding) in verdict::numbered_findings(results).take(limit) {
        let message = wording(finding, results).message();
        page.hanging(&format!("{number} "), &format!("[{}] {message}", finding.severity));
    }
    let others = results.findings().get(limit..).unwrap_or_default();
    if !others.is_empty() {
        let mut topics: Vec<&str> =
            others.iter().map(|finding| describe_check_of(finding).topic).collect();
        topics.dedup();
        let more = counted(others.len(), "more finding");
        page.paragraph(&format!("{more} with --all: {}.", topics.join(", ")));
    }
}

fn overview_table(page: &mut Page, results: &Results, limits: Limits) {
    let lines = overview::lines(results, limits.table_rows);
    page.table(&tables::overview(results, &lines, limits.findings));
    let more = match overview::predictors_left_out(results, &lines) {
        0 => String::new(),
        left_out => format!("{} with --all. ", counted(left_out, "more predictor")),
    };
    page.paragraph(&(more + &tables::overview_unit(results)));
}
