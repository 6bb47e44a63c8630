//! Two results side by side.

use silvics_diagnose::Comparison;

use super::page::Page;
use crate::names::name;
use crate::prose::comparison::{METHOD, importance_summary, summary, title};
use crate::prose::difference::differences;
use crate::safe::printable;
use crate::tables;

/// Lays out a comparison. `titles` name the results A and B.
pub fn comparison(comparison: &Comparison, titles: [&str; 2]) -> String {
    let mut page = Page::default();
    page.paragraph(&format!("silvics compare: A is {}, B is {}", name(titles[0]), name(titles[1])));
    page.gap();
    page.paragraph(&format!("{}. {}", title(comparison).to_uppercase(), summary(comparison)));
    page.gap();
    for difference in differences(comparison) {
        page.hanging(
            "- ",
            &printable(&format!("{}. A: {}. B: {}.", difference.what, difference.a, difference.b)),
        );
    }
    page.gap();
    page.table(&tables::metric_changes(comparison));
    for change in &comparison.importance {
        page.gap();
        page.paragraph(&importance_summary(change));
        page.table(&tables::value_changes(change));
    }
    if !comparison.performance.is_empty() {
        page.gap();
        page.paragraph(METHOD);
    }
    page.finish()
}
