//! Two results side by side.

use silvics_diagnose::Comparison;

use super::page::{LABEL_WIDTH, Page, row};
use crate::names::{loss_name, name};
use crate::prose::comparison::{METHOD, importance_summary, judgement, shown, summary, title};
use crate::safe::{printable, shortened};

const TOP_ROWS: usize = 15;

/// `titles` name A and B.
pub fn comparison(comparison: &Comparison, titles: [&str; 2]) -> String {
    let mut page = Page::default();
    page.paragraph(&format!("silvics compare: A is {}, B is {}", name(titles[0]), name(titles[1])));
    page.gap();
    page.paragraph(&format!(
        "{}. {}",
        title(comparison).to_uppercase(),
        summary(comparison).join(" ")
    ));
    page.gap();
    for difference in &comparison.differences {
        page.hanging(
            "- ",
            &printable(&format!("{}. A: {}. B: {}.", difference.what, difference.a, difference.b)),
        );
    }
    page.gap();
    if !comparison.performance.is_empty() {
        let lines = comparison.performance.iter().map(|change| {
            row![loss_name(change.metric), shown(change.a), shown(change.b), judgement(change)]
        });
        page.table(
            1,
            &[row!["Out of bag", "A", "B", ""]].into_iter().chain(lines).collect::<Vec<_>>(),
        );
    }
    for change in &comparison.importance {
        page.gap();
        page.paragraph(&importance_summary(change));
        let mut rows = vec![row!["", "A", "B", "ranks", ""]];
        rows.extend(change.values.iter().take(TOP_ROWS).map(|own| {
            let ranks = own.ranks.map_or(String::new(), |(a, b)| format!("{a}, {b}"));
            let mark = if own.rank_beyond_noise || own.value_beyond_noise { "changed" } else { "" };
            row![
                shortened(&own.predictors.join(" + "), LABEL_WIDTH - 4),
                shown(own.a),
                shown(own.b),
                ranks,
                mark
            ]
        }));
        page.table(1, &rows);
    }
    if !comparison.performance.is_empty() {
        page.gap();
        page.paragraph(METHOD);
    }
    page.finish()
}
