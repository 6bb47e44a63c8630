//! Whether the OOB estimate can be trusted, and how good the predictions are.

use maud::{Markup, html};
use silvics_diagnose::{Calibration, Check, Figure, Finding, Results, Severity};

use super::{table, typeset};
use crate::chart::{Dot, Dots, Plot, Point, Series, Style, figure};
use crate::checks;
use crate::names::{loss_name, name, skill_unit};
use crate::numbers::percent;
use crate::tables;

pub fn trust(results: &Results) -> Markup {
    let metric = results.performance.get(&results.main_loss());
    let Some((skill, se)) = metric.and_then(|metric| metric.skill.zip(metric.skill_se)) else {
        return html! {};
    };
    let mut faults: Vec<&Finding> =
        results.findings().iter().filter(|finding| finding.severity != Severity::Note).collect();
    faults.sort_by_key(|finding| Check::from(&finding.cause));
    let steps: Vec<Dot> =
        faults.iter().filter_map(|finding| checks::corrected_skill(finding, results)).collect();
    let story = match steps.len() {
        0 => {
            "No check found an identifier, a leak or a repeated unit that inflates the estimate. A leak spread over several columns, and units that share few columns, are beyond what the data alone can show."
        }
        _ => {
            "Each step is a refit with one suspected fault taken away. Which one applies depends on how the forest will be used."
        }
    };
    let rungs = [Dot::new("as fitted", Figure { value: 100.0 * skill, se: 100.0 * se })]
        .into_iter()
        .chain(steps);
    html! {
        h2 { "Can the OOB estimate be trusted?" }
        p { (story) }
        .charts { (figure("Skill after each correction", "Bars are ±1 standard error.", Dots::new(skill_unit(results), rungs).draw())) }
    }
}

pub fn section(results: &Results) -> Markup {
    let calibration =
        results.diagnosis.as_ref().and_then(|diagnosis| diagnosis.calibration.as_ref());
    let loss = loss_name(results.main_loss());
    let curve =
        results.oob.by_trees.iter().filter_map(|point| Some((point.trees as f64, point.value?)));
    let by_trees = Plot::new("trees", format!("OOB {loss}"), [Series::new("", Style::Line, curve)])
        .logarithmic();
    html! {
        h2 { "Performance" }
        (table(&tables::metrics(results)))
        @for note in tables::metric_notes(results) { p.note { (typeset(&note)) } }
        .charts {
            @if let Some(calibration) = calibration { (charts(results, calibration)) }
            (figure("OOB loss by number of trees", "A flat end means that more trees would not help the predictions.", by_trees.draw()))
        }
        (table(&tables::confusion(results)))
    }
}

fn charts(results: &Results, calibration: &Calibration) -> Markup {
    let (bands, target) = (&calibration.bands, name(&results.data.target));
    let event = name(results.data.positive.as_deref().unwrap_or_default());
    let (title, predicted, observed) = match (results.oob.classes.len(), &results.settings.exposure)
    {
        (0, None) => (
            "Actual against expected",
            format!("mean predicted {target}"),
            format!("mean actual {target}"),
        ),
        (0, Some(_)) => (
            "Actual against expected",
            "predicted rate per unit of exposure".into(),
            "actual rate".into(),
        ),
        (2, _) => (
            "Calibration",
            format!("predicted probability of {event}"),
            format!("observed share of {event}"),
        ),
        _ => (
            "Calibration",
            "probability of the predicted class".into(),
            "share predicted rightly".into(),
        ),
    };
    let points = bands.iter().map(|band| Point {
        x: band.predicted,
        y: band.observed,
        error: band.observed_se,
        hollow: false,
    });
    let diagonal =
        bands.first().into_iter().chain(bands.last()).map(|band| (band.predicted, band.predicted));
    let fit = Plot::new(
        predicted,
        observed,
        [
            Series::new("perfect", Style::Reference, diagonal),
            Series::new("forest", Style::Scatter, points),
        ],
    );
    let worst = calibration
        .worst_rows_share
        .map(|share| format!(" The worst 1% of rows hold {} of the loss.", percent(share)));

    let events: f64 = bands.iter().map(|band| band.share * band.observed).sum();
    let found = bands.iter().rev().scan((0.0, 0.0), |sum, band| {
        *sum = (sum.0 + 100.0 * band.share, sum.1 + 100.0 * band.share * band.observed / events);
        Some(*sum)
    });
    let gains = [
        Series::new("by chance", Style::Reference, [(0.0, 0.0), (100.0, 100.0)]),
        Series::new("forest", Style::Line, [(0.0, 0.0)].into_iter().chain(found)),
    ];
    let cut = |name: &str, pick: fn(&silvics_diagnose::Cutoff) -> f64| {
        Series::new(
            name,
            Style::Line,
            calibration.cutoffs.iter().map(|own| (own.cut, 100.0 * pick(own))),
        )
    };
    let cuts =
        [cut("events found", |own| own.sensitivity), cut("others cleared", |own| own.specificity)];
    html! {
        (figure(title, &format!("Each point is about a tenth of the rows, ±1 standard error.{}", worst.unwrap_or_default()), fit.draw()))
        @if !calibration.cutoffs.is_empty() && bands.len() > 1 {
            (figure("Gains", "Rows are taken from the highest probability down.", Plot::new("% of rows taken", format!("% of {event} found"), gains).draw()))
            (figure("Recall by cut-off", "Raising the cut trades one kind of mistake for the other.", Plot::new(format!("cut on the probability of {event}"), "% of the class", cuts).draw()))
        }
    }
}
