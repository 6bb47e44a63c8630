//! Results as a terminal shows them. `title` names the data.

mod heading;
mod importance;
mod overview;
mod page;
mod performance;
mod sweep;

use silvics_diagnose::Results;

use self::page::Page;
pub use self::sweep::sweep;
use crate::names::name;

fn headed(results: &Results, title: &str) -> Page {
    let mut page = Page::default();
    page.paragraph(&format!("silvics {}: {}", name(title), heading::data_line(results)));
    page.paragraph(&heading::settings_line(results));
    heading::cautions(results).iter().for_each(|caution| page.paragraph(caution));
    page.gap();
    page
}

fn performance_page(results: &Results, title: &str) -> Page {
    let mut page = headed(results, title);
    performance::metrics(&mut page, results);
    page.gap();
    performance::confusion(&mut page, results);
    page.gap();
    page
}

pub fn fit(results: &Results, title: &str) -> String {
    let mut page = performance_page(results, title);
    performance::loss_by_trees(&mut page, results);
    page.finish()
}

/// `all` shows every predictor, not only the strongest.
pub fn importance(results: &Results, title: &str, all: bool) -> String {
    let mut page = headed(results, title);
    for entry in &results.importance {
        importance::table(&mut page, results, entry, all);
        page.gap();
    }
    page.finish()
}

pub fn diagnosis(results: &Results, title: &str, all: bool) -> String {
    let mut page = performance_page(results, title);
    overview::table(&mut page, results, all);
    page.finish()
}
