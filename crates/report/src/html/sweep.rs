//! The report of the correlation experiment.

use maud::{Markup, html};
use silvics_diagnose::{Loss, Measure, Sweep, SweepRow};

use super::{page, table};
use crate::chart::{Plot, Point, Series, Style, figure};
use crate::measures::words;
use crate::prose::heading::sweep_model;
use crate::tables::{self, SWEEP_PREDICTORS};

/// These measures make the classic contrast, so the page shows them first.
const SHOWN_FIRST: [Measure; 2] = [Measure::Impurity, Measure::LinearAic];

/// Renders the whole report of a sweep.
pub fn sweep(sweep: &Sweep) -> String {
    let mut measures = sweep.measures();
    measures.sort_by_key(|measure| !SHOWN_FIRST.contains(measure));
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
            p.note { (words(measure).unit(Some(Loss::Mse))) "." }
            (table(&tables::sweep(sweep, measure)))
        }
    };
    page("Importance against correlation", &body)
}

/// Draws each predictor's mean against the correlation, with the closed form where there is one.
fn chart(sweep: &Sweep, measure: Measure) -> Markup {
    let mut means = Vec::new();
    let mut closed_forms = Vec::new();
    for predictor in SWEEP_PREDICTORS {
        let mut rows: Vec<&SweepRow> = sweep
            .rows
            .iter()
            .filter(|row| row.measure == measure && row.predictor == predictor)
            .collect();
        rows.sort_by(|a, b| a.correlation.total_cmp(&b.correlation));
        let points = rows.iter().filter_map(|row| {
            Some(Point {
                x: row.correlation,
                y: row.mean?,
                error: row.standard_error(),
                hollow: false,
            })
        });
        means.push(Series::new(predictor, Style::Line, points));

        // The dashed lines look alike, so the legend names only the first.
        let legend = if closed_forms.is_empty() { "closed form" } else { "" };
        let limits = rows.iter().filter_map(|row| Some((row.correlation, row.limit?)));
        closed_forms.push(Series::new(legend, Style::Reference, limits));
    }
    let words = words(measure);
    let series = means.into_iter().chain(closed_forms);
    let plot = Plot::new("correlation of x1 and x2", words.sweep_axis_label(Loss::Mse), series);
    figure(&measure.to_string(), words.question, plot.draw())
}
