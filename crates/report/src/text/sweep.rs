//! The correlation experiment: a table for each measure.

use silvics_diagnose::{Loss, Sweep};

use super::page::Page;
use crate::measures;
use crate::prose::heading::sweep_model;
use crate::tables;

/// Lays out the model of a sweep, and the means of each measure.
pub fn sweep(sweep: &Sweep) -> String {
    let mut page = Page::default();
    page.paragraph(&sweep_model(sweep));
    for measure in sweep.measures() {
        let words = measures::words(measure);
        page.gap();
        page.paragraph(&format!("{measure}. {}", words.question));
        page.paragraph(&format!("{}.", words.unit(Some(Loss::Mse))));
        page.table(&tables::sweep(sweep, measure));
    }
    page.finish()
}
