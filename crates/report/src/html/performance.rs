//! Whether the OOB estimate can be trusted, and how good the predictions are.

use maud::{Markup, html};
use silvics_diagnose::{
    Calibration, Check, Cutoff, Finding, Metric, Results, Severity, Validation,
};

use super::{table, typeset};
use crate::chart::{Dot, Dots, ERROR_BARS, Plot, Point, Series, Style, figure};
use crate::losses::loss_name;
use crate::names::{name, skill_unit};
use crate::numbers::percent;
use crate::prose::coverage;
use crate::sampling::holdout_words;
use crate::{checks, tables};

/// Draws the skill as fitted, and below it the skill without each fault that was found.
pub fn trust(results: &Results) -> Markup {
    let Some(skill) = results.main_metric().and_then(Metric::skill_points) else { return html! {} };
    let corrections = corrections(results);
    let not_checked = coverage::doubts_not_checked(results);
    let explanation = match (corrections.is_empty(), not_checked.is_empty()) {
        (true, true) => {
            "No check found an identifier, a leak or dependent rows that inflate the estimate."
        }
        (true, false) => "No check that ran found the estimate inflated.",
        (false, _) => {
            "Each step is a refit with a suspected fault taken away. Which one applies depends on how the forest will be used."
        }
    };
    let as_asked =
        match (&results.held_out, results.validation.first().and_then(Validation::points)) {
            (Some(held_out), Some(out_of_bag)) => {
                vec![
                    Dot::new("out of bag", out_of_bag),
                    Dot::new(holdout_words(&held_out.holdout).uses.new, skill),
                ]
            }
            _ => vec![Dot::new("as fitted", skill)],
        };
    let rows = as_asked.into_iter().chain(corrections);
    let drawing = Dots::new(skill_unit(results), rows).draw();
    html! {
        h2 { "Can the OOB estimate be trusted?" }
        p { (explanation) " " (not_checked.join(" ")) " " (coverage::BEYOND_THE_DATA) }
        .charts { (figure("Skill after each correction", ERROR_BARS, drawing)) }
    }
}

/// Returns the corrected skills in the order of the checks, since a later one builds on an earlier.
fn corrections(results: &Results) -> Vec<Dot> {
    let mut faults: Vec<&Finding> =
        results.findings().iter().filter(|finding| finding.severity != Severity::Note).collect();
    faults.sort_by_key(|finding| Check::from(&finding.cause));
    faults.iter().filter_map(|finding| checks::corrected_skill(finding, results)).collect()
}

pub fn section(results: &Results) -> Markup {
    let calibration =
        results.diagnosis.as_ref().and_then(|diagnosis| diagnosis.calibration.as_ref());
    html! {
        h2 { "Performance" }
        (table(&tables::metrics(results)))
        @for note in tables::metric_notes(results) { p.note { (typeset(&note)) } }
        (table(&tables::parts(results)))
        .charts {
            @if let Some(calibration) = calibration {
                (calibration_chart(calibration, results))
                @if !calibration.cutoffs.is_empty() && calibration.bands.len() > 1 {
                    (gains_chart(calibration, results))
                    (cutoff_chart(calibration, results))
                }
            }
            (loss_by_trees_chart(results))
        }
        (table(&tables::confusion(results)))
    }
}

fn event(results: &Results) -> String {
    name(results.data.positive.as_deref().unwrap_or_default())
}

/// The title and the axes of the chart that sets observations against predictions.
struct CalibrationLabels {
    title: &'static str,
    predicted: String,
    observed: String,
}

fn calibration_labels(results: &Results) -> CalibrationLabels {
    let target = name(&results.data.target);
    match results.oob.classes.len() {
        0 if results.settings.exposure.is_some() => CalibrationLabels {
            title: "Actual against expected",
            predicted: "predicted rate per unit of exposure".into(),
            observed: "actual rate".into(),
        },
        0 => CalibrationLabels {
            title: "Actual against expected",
            predicted: format!("mean predicted {target}"),
            observed: format!("mean actual {target}"),
        },
        2 => CalibrationLabels {
            title: "Calibration",
            predicted: format!("predicted probability of {}", event(results)),
            observed: format!("observed share of {}", event(results)),
        },
        _ => CalibrationLabels {
            title: "Calibration",
            predicted: "probability of the predicted class".into(),
            observed: "share predicted rightly".into(),
        },
    }
}

fn calibration_chart(calibration: &Calibration, results: &Results) -> Markup {
    let bands = &calibration.bands;
    let points = bands.iter().map(|band| Point {
        x: band.predicted,
        y: band.observed,
        error: band.observed_se.unwrap_or(0.0),
        hollow: false,
    });
    let ends = bands.first().into_iter().chain(bands.last());
    let series = [
        Series::new("perfect", Style::Reference, ends.map(|band| (band.predicted, band.predicted))),
        Series::new("forest", Style::Scatter, points),
    ];
    let mut note = String::from("Each point is about a tenth of the rows, ±1 standard error.");
    if let Some(share) = calibration.worst_rows_share {
        note += &format!(" The worst 1% of rows hold {} of the loss.", percent(share));
    }
    let labels = calibration_labels(results);
    figure(labels.title, &note, Plot::new(labels.predicted, labels.observed, series).draw())
}

fn gains_chart(calibration: &Calibration, results: &Results) -> Markup {
    let curve =
        calibration.gains().into_iter().map(|gain| (gain.percent_of_rows, gain.percent_of_events));
    let series = [
        Series::new("by chance", Style::Reference, [(0.0, 0.0), (100.0, 100.0)]),
        Series::new("forest", Style::Line, curve),
    ];
    let plot = Plot::new("% of rows taken", format!("% of {} found", event(results)), series);
    figure("Gains", "Rows are taken from the highest probability down.", plot.draw())
}

fn cutoff_chart(calibration: &Calibration, results: &Results) -> Markup {
    let curve = |name: &str, share: fn(&Cutoff) -> f64| {
        let points = calibration.cutoffs.iter().map(|cutoff| (cutoff.cut, 100.0 * share(cutoff)));
        Series::new(name, Style::Line, points)
    };
    let series = [
        curve("events found", |cutoff| cutoff.sensitivity),
        curve("others cleared", |cutoff| cutoff.specificity),
    ];
    let cut = format!("cut on the probability of {}", event(results));
    figure(
        "Recall by cut-off",
        "Raising the cut trades one kind of mistake for the other.",
        Plot::new(cut, "% of the class", series).draw(),
    )
}

fn loss_by_trees_chart(results: &Results) -> Markup {
    let curve =
        results.oob.by_trees.iter().filter_map(|point| Some((point.trees as f64, point.value?)));
    let loss = format!("OOB {}", loss_name(results.main_loss()));
    figure(
        "OOB loss by number of trees",
        "A flat end means that more trees would not help the predictions.",
        Plot::new("trees", loss, [Series::new("", Style::Line, curve)]).logarithmic().draw(),
    )
}
