//! The charts of partial dependence on the leading predictors.

use maud::{Markup, html};
use silvics_diagnose::{DependencePoint, Kind, PartialDependence, Results};

use crate::chart::{Dot, Dots, Drawing, Plot, Point, Series, Style, figure};
use crate::names::name;
use crate::numbers::{count, counted, significant};
use crate::prose::some_names;
use crate::safe::shortened;

/// A value gets a tick on the axis if it stands for this percentage of the rows.
const MIN_PERCENT_FOR_TICK: usize = 2;
const LEVEL_WIDTH: usize = 14;

pub fn section(results: &Results) -> Markup {
    let Some(diagnosis) = &results.diagnosis else { return html! {} };
    html! {
        @if !diagnosis.partial_dependence.is_empty() {
            h2 { "Shapes of the leading effects" }
            p { "Partial dependence: the mean prediction when every row is given one value. It shows what the forest does, not what would happen if the value were changed." }
            .charts { @for dependence in &diagnosis.partial_dependence { (chart(dependence, results)) } }
        }
    }
}

fn chart(dependence: &PartialDependence, results: &Results) -> Markup {
    let drawing = if dependence.kind == Kind::Categorical {
        by_level(dependence, results)
    } else {
        curve(dependence, results)
    };
    figure(&name(&dependence.predictor), &notes(dependence).join(" "), drawing)
}

fn unit(dependence: &PartialDependence, results: &Results) -> String {
    if let Some(class) = &dependence.class {
        format!("mean probability of {}", name(class))
    } else if results.settings.exposure.is_some() {
        "mean predicted rate".into()
    } else {
        format!("mean predicted {}", name(&results.data.target))
    }
}

/// Draws a dot for each level of a factor, with the highest prediction on top.
fn by_level(dependence: &PartialDependence, results: &Results) -> Option<Drawing> {
    let mut points: Vec<&DependencePoint> = dependence.points.iter().collect();
    points.sort_by(|a, b| b.prediction.total_cmp(&a.prediction));
    let rows = points.into_iter().map(|point| {
        let level = shortened(point.level.as_deref().unwrap_or("blank"), LEVEL_WIDTH);
        let label = format!("{level} ({})", count(point.rows));
        Dot { hollow: point.extrapolated, ..Dot::exact(label, point.prediction) }
    });
    Dots { omits_zero: true, ..Dots::new(unit(dependence, results), rows) }.draw()
}

/// Draws a line over the values of a number or a date, with ticks where the rows lie.
fn curve(dependence: &PartialDependence, results: &Results) -> Option<Drawing> {
    let line = dependence.points.iter().filter_map(|point| {
        Some(Point { x: point.value?, y: point.prediction, error: 0.0, hollow: point.extrapolated })
    });
    let ticks = dependence
        .points
        .iter()
        .filter(|point| 100 * point.rows >= MIN_PERCENT_FOR_TICK * results.data.rows_used)
        .filter_map(|point| Some((point.value?, 0.0)));
    let series = [Series::new("", Style::Line, line), Series::new("", Style::Rug, ticks)];
    Plot::new(&dependence.predictor, unit(dependence, results), series)
        .dated(dependence.kind == Kind::Date)
        .draw()
}

fn notes(dependence: &PartialDependence) -> Vec<String> {
    let mut notes = Vec::new();
    if dependence.kind == Kind::Categorical {
        notes.push("The commonest levels, with their rows.".into());
    } else {
        notes.push(format!(
            "Ticks mark where the rows lie: each stands for {MIN_PERCENT_FOR_TICK}% or more."
        ));
        for blank in dependence.points.iter().filter(|point| point.value.is_none()) {
            let rows = counted(blank.rows, "row");
            notes.push(format!("A blank ({rows}) gives {}.", significant(blank.prediction, 3)));
        }
    }
    if !dependence.tied_to.is_empty() {
        notes.push(format!(
            "Hollow points are extrapolations: most rows have a {} that is hardly ever seen with that value.",
            some_names(&dependence.tied_to, 3).replace(" and ", " or ")
        ));
    }
    notes
}
