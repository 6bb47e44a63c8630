//! The correlation experiment: a table for each measure.

use silvics_diagnose::{Loss, Sweep, SweepRow};

use super::page::{Page, row};
use crate::names::{question, unit};
use crate::numbers::{counted, figure};

pub fn model(sweep: &Sweep) -> String {
    let (design, forest) = (&sweep.design, &sweep.settings);
    let term = |(b, name): (&f64, &str)| {
        format!(" {} {} {name}", if *b < 0.0 { '-' } else { '+' }, b.abs())
    };
    let terms: String = design
        .coefficients
        .iter()
        .zip(["x1", "x2", "x3"])
        .filter(|(b, _)| **b != 0.0)
        .map(term)
        .collect();
    format!(
        "y = 1{terms} + noise of s.d. {}. The predictors are standard normal, and x2 is correlated \
         with x1. Means over {} of {}; {}, mtry {}, leaf size {}, splits from {} rows.",
        design.noise,
        counted(design.datasets, "data set"),
        counted(design.rows, "row"),
        counted(forest.trees, "tree"),
        forest.mtry,
        forest.min_leaf,
        forest.min_split,
    )
}

pub fn sweep(sweep: &Sweep) -> String {
    let mut page = Page::default();
    page.paragraph(&model(sweep));
    let lines: Vec<&[SweepRow]> = sweep.rows.chunks(4).collect();
    for measure in
        lines.iter().take(lines.len() / sweep.design.correlations.len()).map(|line| line[0].measure)
    {
        page.gap();
        page.paragraph(&format!("{measure}. {}", question(measure)));
        page.paragraph(&format!("{}.", unit(measure, Some(Loss::Mse))));
        let mut rows = vec![row!["correlation", "x1", "x2", "x3", "x1+x2", "x1 in the true model"]];
        for line in lines.iter().filter(|line| line[0].measure == measure) {
            let means = line.iter().map(|row| figure(row.mean));
            let limit = line[0].limit.map(|limit| figure(Some(limit)));
            rows.push(
                [line[0].correlation.to_string()].into_iter().chain(means).chain(limit).collect(),
            );
        }
        page.table(1, &rows);
    }
    page.finish()
}
