//! The first screen of a diagnosis: verdict, findings, one table, and what was checked.

use silvics_diagnose::{Check, Measure, Results};

use super::page::{Page, row};
use super::{headed, importance, performance};
use crate::names::{rank_range, short_label};
use crate::numbers::{MISSING, counted, percent};
use crate::overview;
use crate::prose::findings::{topic, wording};
use crate::prose::verdict::{
    LIMIT, Standing, checked, conclusion, economies, findings, lead, summary,
};
use crate::prose::{command, with_error};

const MAX_LINES: usize = 50;
const MAX_FINDINGS: usize = 5;
const TABLE_ROWS: std::ops::RangeInclusive<usize> = 6..=13;
const LABEL_WIDTH: usize = 30;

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
            && lead(results, entry.measure).is_some_and(|first| first.loss == entry.loss)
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
        performance::metrics(&mut page, results);
        page.gap();
        performance::confusion(&mut page, results);
        page.gap();
        page.paragraph(&format!("Conclusion. {}", conclusion(results)));
        page.gap();
        page.paragraph(&format!("To repeat: {}", command::diagnose(results, &[])));
    }
    page.finish()
}

fn screen(results: &Results, title: &str, (shown, rows): (usize, usize)) -> Page {
    let (mut page, standing, findings) =
        (headed(results, title), Standing::of(results), findings(results));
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
            rest.iter().map(|finding| topic(Check::from(&finding.cause))).collect();
        topics.dedup();
        page.paragraph(&format!(
            "{} with --all: {}.",
            counted(rest.len(), "more finding"),
            topics.join(", ")
        ));
    }
    page.gap();
    table(&mut page, results, standing, (shown, rows));
    page.gap();
    page.paragraph(
        &checked(results).into_iter().chain(economies(results)).collect::<Vec<_>>().join(" "),
    );
    page.paragraph(LIMIT);
    page
}

fn table(page: &mut Page, results: &Results, standing: Standing, (shown, limit): (usize, usize)) {
    let lines = overview::lines(results, limit);
    let mut rows = vec![
        row![
            if standing.is_provisional() { "PROVISIONAL" } else { "" },
            "splits on it",
            "relies on it",
            "its rank",
            "lost without it",
            "see"
        ],
        row!["", "impurity, rank", "permutation", "could be", "drop_column", ""],
    ];
    for line in &lines {
        let share = line.impurity.and_then(|value| value.share).map_or(MISSING.into(), percent);
        let rank = line
            .impurity
            .and_then(|value| value.rank)
            .map_or(MISSING.into(), |rank| rank.to_string());
        let [relied_on, lost] =
            [line.relied_on, line.lost].map(|figure| figure.map_or(MISSING.into(), with_error));
        let see: Vec<String> = line
            .see
            .iter()
            .filter(|&&number| number <= shown)
            .take(3)
            .map(usize::to_string)
            .collect();
        rows.push(row![
            short_label(line.value, LABEL_WIDTH),
            format!("{share} {rank:>3}"),
            relied_on,
            rank_range(line.value),
            lost,
            see.join(",")
        ]);
    }
    page.table(2, &rows);

    let hidden = results.data.predictors.len()
        - lines
            .iter()
            .filter(|line| !line.value.is_group())
            .count()
            .min(results.data.predictors.len());
    let more = if hidden > 0 {
        format!("{} with --all. ", counted(hidden, "more predictor"))
    } else {
        String::new()
    };
    let (own, leading) = (
        results.diagnosis.as_ref().map(|own| own.loss),
        lead(results, Measure::Permutation).and_then(|entry| entry.loss),
    );
    let unit = |loss: Option<silvics_diagnose::Loss>| {
        format!("% of a constant's {}", loss.map_or("loss", crate::names::cost_name))
    };
    let findings =
        if own == leading { String::new() } else { format!("; the findings are in {}", unit(own)) };
    page.paragraph(&format!(
        "{more}Figures are skill points, {}, +-1 s.e{findings}.",
        unit(leading)
    ));
}
