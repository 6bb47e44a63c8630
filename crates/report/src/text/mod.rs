//! Results as a terminal shows them. Wherever a function takes a `title`, that names the data.

mod columns;
mod comparison;
mod diagnosis;
mod importance;
mod page;
mod sweep;

use silvics_diagnose::Results;

pub use self::columns::{columns, spellings, unseen_levels};
pub use self::comparison::comparison;
pub use self::diagnosis::diagnosis;
use self::page::Page;
pub use self::sweep::sweep;
use crate::names::name;
use crate::prose::heading;
use crate::tables;

/// Starts a page with what was fitted and how.
fn page_with_heading(results: &Results, title: &str) -> Page {
    let mut page = Page::default();
    page.paragraph(&format!("silvics {}: {}", name(title), heading::data_line(results)));
    page.paragraph(&heading::settings_line(results));
    heading::cautions(results).iter().for_each(|caution| page.paragraph(caution));
    page.gap();
    page
}

/// Adds the metrics and the confusion table to `page`.
fn performance(page: &mut Page, results: &Results) {
    page.table(&tables::metrics(results));
    tables::metric_notes(results).iter().for_each(|note| page.paragraph(note));
    page.gap();
    page.table(&tables::parts(results));
    page.gap();
    page.table(&tables::confusion(results));
    page.gap();
}

/// Lays out the OOB performance of a forest.
pub fn fit(results: &Results, title: &str) -> String {
    let mut page = page_with_heading(results, title);
    performance(&mut page, results);
    page.table(&tables::loss_by_trees(results));
    page.finish()
}

/// Lays out a table for each measure. `all` shows every predictor, not only the strongest.
pub fn importance(results: &Results, title: &str, all: bool) -> String {
    let mut page = page_with_heading(results, title);
    for entry in &results.importance {
        importance::table(&mut page, results, entry, all);
        page.gap();
    }
    page.finish()
}
