//! The measures side by side, the groups, other losses and mtry, and partial dependence.

use maud::{Markup, html};
use silvics_diagnose::{Figure, Importance, Kind, Measure, Results, Severity, Shape, ShapePoint};

use super::{classed_table, table};
use crate::chart::{Dot, Dots, Plot, Point, Series, Style, figure, slope};
use crate::names::{cost_name, loss_name, name, question, short_label, unit};
use crate::numbers::{MISSING, count, counted, significant};
use crate::overview::{Line, in_points};
use crate::prose::verdict::Standing;
use crate::prose::{some_names, some_of, with_error, without_error};
use crate::tables::{LABEL_WIDTH, Table, row};

/// Ranks are drawn as disagreeing from this many places apart.
const RANK_GAP: usize = 2;
const MAX_SLOPES: usize = 10;

pub fn section(results: &Results, lines: &[Line<'_>]) -> Markup {
    let hidden = results
        .data
        .predictors
        .len()
        .saturating_sub(lines.iter().filter(|line| !line.value.is_group()).count());
    html! {
        h2 { "Importance" @if Standing::of(results).is_provisional() { " (provisional)" } }
        p {
            "The panels have the same rows in the same order. Each answers its own question, so they need not agree. "
            "Bars are ±1 standard error, hollow dots are groups, and the shaded band is the noise floor: twice a typical standard error. "
            @if hidden > 0 { (counted(hidden, "weaker predictor")) " can be found in the JSON or CSV output." }
        }
        .charts {
            @for entry in &results.importance { (panel(entry, lines)) }
            (disagreement(results, lines, Measure::Impurity))
        }
    }
}

fn panel(entry: &Importance, lines: &[Line<'_>]) -> Markup {
    let title = entry.loss.map_or(entry.measure.to_string(), |loss| {
        format!("{}, by {}", entry.measure, loss_name(loss))
    });
    let figure_of = |index: usize| {
        let value = entry.values.get(index)?;
        let plain = value
            .share
            .map(|share| 100.0 * share)
            .or(value.value)
            .map(|value| Figure { value, se: 0.0 });
        in_points(entry, index).or(plain)
    };
    let dot = |line: &Line<'_>| Dot {
        label: short_label(line.value, 22),
        figures: vec![figure_of(line.index)],
        hollow: line.value.is_group(),
    };
    let unit = match (entry.measure, entry.loss) {
        (Measure::Impurity, _) => "% of all impurity".into(),
        (Measure::ImpurityCorrected, _) => "corrected fall in impurity per tree".into(),
        (Measure::MinDepth, _) => "mean depth; smaller is stronger".into(),
        (_, Some(loss)) => format!("% of a constant's {}", cost_name(loss)),
        (measure, None) => unit(measure, None),
    };
    let mut errors: Vec<f64> = lines
        .iter()
        .filter_map(|line| in_points(entry, line.index))
        .map(|figure| figure.se)
        .collect();
    errors.sort_by(f64::total_cmp);
    let chart = Dots {
        floor: errors.get(errors.len() / 2).map(|se| 2.0 * se),
        ..Dots::new(unit, lines.iter().map(dot))
    }
    .draw();
    html! {
        @if chart.is_none() { p.note { (title) " is unavailable: " (entry.reason.as_deref().unwrap_or_default()) "." } }
        (figure(&title, question(entry.measure), chart))
    }
}

/// The predictors that a finding names, and that `measure` and permutation rank differently.
fn disagreement(results: &Results, lines: &[Line<'_>], measure: Measure) -> Markup {
    let ranks = |line: &Line<'_>| {
        Some((
            line.value.predictors.join(""),
            [results.leading(measure)?.values.get(line.index)?.rank?, line.value.rank?],
        ))
    };
    let flagged = lines.iter().filter(|line| !line.see.is_empty()).filter_map(ranks);
    let rows: Vec<_> = flagged
        .filter(|(_, [first, second])| first.abs_diff(*second) >= RANK_GAP)
        .take(MAX_SLOPES)
        .collect();
    let note = format!(
        "Only predictors that a finding names. Squares rank higher by {measure}, and circles by permutation."
    );
    figure(
        &format!("Ranks that disagree: {measure}"),
        &note,
        slope([&format!("{measure} rank"), "permutation rank"], &rows),
    )
}

pub fn groups(results: &Results) -> Markup {
    let Some(diagnosis) =
        results.diagnosis.as_ref().filter(|diagnosis| !diagnosis.groups.is_empty())
    else {
        return html! {};
    };
    let rows = diagnosis.groups.iter().filter_map(|group| {
        let (leader, others) = group.predictors.split_first()?;
        let joint = |measure| {
            let entry = results.leading(measure)?;
            let is_it = |value: &silvics_diagnose::Value| {
                value.predictors.len() == group.predictors.len()
                    && group.predictors.iter().all(|own| value.predictors.contains(own))
            };
            in_points(entry, entry.values.iter().position(is_it)?).map(with_error)
        };
        let related = others
            .iter()
            .zip(group.association.iter().skip(1))
            .map(|(other, strength)| format!("{} ({strength:.2})", name(other)));
        let confirmed = results.findings().iter().zip(1..).find(|(finding, _)| {
            finding.severity != Severity::Note && finding.predictors == group.predictors
        });
        let [relied_on, lost] = [Measure::Permutation, Measure::DropColumn]
            .map(|measure| joint(measure).unwrap_or(MISSING.into()));
        Some(row![
            crate::safe::shortened(leader, 18),
            some_of(related, 8),
            relied_on,
            lost,
            confirmed.map_or(String::new(), |(_, number)| number.to_string())
        ])
    });
    html! {
        h2 { "Related predictors" }
        p { "These were shuffled and dropped together. The figure after a name is its association with the first, from 0 to 1. Being related is not being redundant: only a finding says that." }
        (classed_table(&Table::new(row!["", "with", "relied on", "lost", "see"], rows), "words"))
    }
}

pub fn sensitivity(results: &Results) -> Markup {
    let Some(sensitivity) = results
        .diagnosis
        .as_ref()
        .map(|own| &own.sensitivity)
        .filter(|own| !own.rankings.is_empty())
    else {
        return html! {};
    };
    let heading = |describe: &dyn Fn(&silvics_diagnose::Ranking) -> String| {
        [String::new()].into_iter().chain(sensitivity.rankings.iter().map(describe)).collect()
    };
    let rows = sensitivity.predictors.iter().enumerate().map(|(place, predictor)| {
        let cells = sensitivity.rankings.iter().map(|ranking| {
            let rank = |own: &Figure| {
                format!(
                    "{} ({})",
                    1 + ranking.values.iter().filter(|other| other.value > own.value).count(),
                    without_error(*own)
                )
            };
            ranking.values.get(place).map(rank).unwrap_or_default()
        });
        [crate::safe::shortened(predictor, LABEL_WIDTH)].into_iter().chain(cells).collect()
    });
    let headings = vec![
        heading(&|ranking| loss_name(ranking.loss).into()),
        heading(&|ranking| format!("mtry {}", ranking.mtry)),
    ];
    html! {
        h2 { "Ranks by loss and mtry" }
        p { "The leading predictors' ranks among themselves, with their permutation importance in % of a constant's loss. Neighbours often swap by chance; a swap beyond noise is a finding." }
        (table(&Table { headings, rows: rows.collect() }))
    }
}

pub fn shapes(results: &Results) -> Markup {
    let shapes =
        results.diagnosis.as_ref().map_or(&[][..], |diagnosis| &diagnosis.partial_dependence);
    html! {
        @if !shapes.is_empty() {
            h2 { "Shapes of the leading effects" }
            p { "Partial dependence: the mean prediction when every row is given one value. It shows what the forest does, not what would happen if the value were changed." }
            .charts { @for shape in shapes { (shape_chart(results, shape)) } }
        }
    }
}

fn shape_chart(results: &Results, shape: &Shape) -> Markup {
    let unit = match (&shape.class, &results.settings.exposure) {
        (Some(class), _) => format!("mean probability of {}", name(class)),
        (None, Some(_)) => "mean predicted rate".into(),
        (None, None) => format!("mean predicted {}", name(&results.data.target)),
    };
    let mut notes = Vec::new();
    let chart = if shape.kind == Kind::Categorical {
        let mut points: Vec<&ShapePoint> = shape.points.iter().collect();
        points.sort_by(|a, b| b.prediction.total_cmp(&a.prediction));
        let label = |point: &ShapePoint| {
            format!(
                "{} ({})",
                crate::safe::shortened(point.level.as_deref().unwrap_or("blank"), 14),
                count(point.rows)
            )
        };
        notes.push("The commonest levels, with their rows.".into());
        let dots = points.into_iter().map(|point| Dot {
            hollow: point.extrapolated,
            ..Dot::exact(label(point), point.prediction)
        });
        Dots { floating: true, ..Dots::new(unit, dots) }.draw()
    } else {
        let points = shape.points.iter().filter_map(|point| {
            Some(Point {
                x: point.value?,
                y: point.prediction,
                error: 0.0,
                hollow: point.extrapolated,
            })
        });
        // A value gets a tick if it stands for a fair share of the rows.
        let dense = shape
            .points
            .iter()
            .filter(|point| 50 * point.rows >= results.data.rows_used)
            .filter_map(|point| Some((point.value?, 0.0)));
        notes.push("Ticks mark where the rows lie: each stands for 2% or more.".into());
        let blanks = shape.points.iter().filter(|point| point.value.is_none());
        notes.extend(blanks.map(|point| {
            format!(
                "A blank ({}) gives {}.",
                counted(point.rows, "row"),
                significant(point.prediction, 3)
            )
        }));
        Plot::new(
            &shape.predictor,
            unit,
            [Series::new("", Style::Line, points), Series::new("", Style::Rug, dense)],
        )
        .dated(shape.kind == Kind::Date)
        .draw()
    };
    if !shape.tied_to.is_empty() {
        notes.push(format!(
            "Hollow points are extrapolations: most rows have a {} that is hardly ever seen with that value.",
            some_names(&shape.tied_to, 3).replace(" and ", " or ")
        ));
    }
    figure(&name(&shape.predictor), &notes.join(" "), chart)
}
