//! The correlation experiment: a table for each measure.

use silvics_diagnose::{Loss, Sweep};

use super::page::Page;
use crate::names::{question, unit};
use crate::prose::heading::sweep_model;
use crate::tables;

pub fn sweep(sweep: &Sweep) -> String {
    let mut page = Page::default();
    page.paragraph(&sweep_model(sweep));
    for measure in sweep.measures() {
        page.gap();
        page.paragraph(&format!("{measure}. {}", question(measure)));
        page.paragraph(&format!("{}.", unit(measure, Some(Loss::Mse))));
        page.table(&tables::sweep(sweep, measure));
    }
    page.finish()
}
