//! The report of the correlation experiment.

use maud::{Markup, html};
use silvics_diagnose::{Loss, Measure, Sweep, SweepRow};

use super::{page, table};
use crate::chart::{Plot, Point, Series, Style, figure};
use crate::names::{question, unit};
use crate::prose::heading::sweep_model;
use crate::tables;

pub fn sweep(sweep: &Sweep) -> String {
    let mut measures = sweep.measures();
    // Impurity and AIC make the classic contrast, so they come first.
    measures.sort_by_key(|measure| !matches!(measure, Measure::Impurity | Measure::LinearAic));
    let body = html! {
        p { (sweep_model(sweep)) }
        p {
            "A measure of what the forest uses shares x1's credit with x2 as their correlation rises. "
            "A measure of what is lost without a predictor takes that credit from x1 and gives it to no one, since x2 can then stand in. "
            "Only the pair, x1+x2, keeps its value. Bars are ±1 standard error of the mean."
        }
        .charts { @for &measure in &measures { (chart(sweep, measure)) } }
        h2 { "The means" }
        @for &measure in &measures {
            h3 { (measure) }
            p.note { (unit(measure, Some(Loss::Mse))) "." }
            (table(&tables::sweep(sweep, measure)))
        }
    };
    page("Importance against correlation", &body)
}

fn chart(sweep: &Sweep, measure: Measure) -> Markup {
    let names = ["x1", "x2", "x3", "x1+x2"];
    let rows = |name: &str| {
        let mut rows: Vec<&SweepRow> = sweep
            .rows
            .iter()
            .filter(|row| row.measure == measure && row.predictor == name)
            .collect();
        rows.sort_by(|a, b| a.correlation.total_cmp(&b.correlation));
        rows
    };
    let point = |row: &SweepRow| {
        Some(Point {
            x: row.correlation,
            y: row.mean?,
            error: row.sd.unwrap_or(0.0) / (row.datasets as f64).sqrt(),
            hollow: false,
        })
    };
    let measured =
        names.map(|name| Series::new(name, Style::Line, rows(name).into_iter().filter_map(point)));
    let limits = names.map(|name| {
        let curve = rows(name).into_iter().filter_map(|row| Some((row.correlation, row.limit?)));
        Series::new(if name == "x1" { "closed form" } else { "" }, Style::Reference, curve)
    });
    let unit = match measure {
        Measure::Impurity | Measure::ImpurityCorrected => "fall in impurity per tree",
        Measure::LinearAic => "rise in AIC on dropping",
        Measure::MinDepth => "mean depth of the first split",
        _ => "rise in MSE",
    };
    figure(
        &measure.to_string(),
        question(measure),
        Plot::new("correlation of x1 and x2", unit, measured.into_iter().chain(limits)).draw(),
    )
}
