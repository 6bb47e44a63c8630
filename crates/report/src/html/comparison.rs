//! The report of a comparison.

use maud::{Markup, html};
use silvics_diagnose::{Comparison, ImportanceChange, MetricChange};

use super::{classed_table, page, table, typeset, verdict};
use crate::chart::{Dot, Dots, figure};
use crate::losses::loss_name;
use crate::measures;
use crate::prose::comparison::{METHOD, importance_summary, summary, title};
use crate::prose::difference::differences;
use crate::safe::printable;
use crate::tables::{self, Table, row};

/// Renders the whole report of a comparison.
pub fn comparison(comparison: &Comparison) -> String {
    let body = html! {
        (verdict(title(comparison), &summary(comparison), !comparison.comparable))
        (what_differs(comparison))
        (performance(comparison))
        @for change in &comparison.importance { (importance(change)) }
    };
    page("Comparison of two random forests", &body)
}

fn what_differs(comparison: &Comparison) -> Markup {
    let rows = differences(comparison).into_iter().map(|difference| {
        let breaks = if difference.breaks_comparability { "yes" } else { "no" };
        row![difference.what, printable(&difference.a), printable(&difference.b), breaks]
    });
    html! {
        @if !comparison.differences.is_empty() { h2 { "What differs" } }
        (classed_table(&Table::new(row!["", "A", "B", "breaks comparability"], rows), "words"))
    }
}

/// Tabulates every metric, and draws the two that swap order, or else the first.
fn performance(comparison: &Comparison) -> Markup {
    let drawn = match &comparison.swap {
        Some(swap) => vec![&swap.favours_a, &swap.favours_b],
        None => comparison.performance.iter().take(1).collect(),
    };
    html! {
        @if !drawn.is_empty() {
            h2 { "Performance" }
            (table(&tables::metric_changes(comparison)))
            .charts { @for change in drawn { (metric_chart(change)) } }
            p.note { (METHOD.replace("+-", "±")) }
        }
    }
}

fn metric_chart(change: &MetricChange) -> Markup {
    let metric = loss_name(change.metric);
    let rows = [Dot::new("A", change.a), Dot::new("B", change.b)];
    let dots = Dots { omits_zero: true, ..Dots::new(format!("OOB {metric}"), rows) };
    figure(metric, &format!("A {} value is better.", change.metric.better()), dots.draw())
}

fn importance(change: &ImportanceChange) -> Markup {
    let rows = change.values.iter().map(|value| Dot {
        hollow: value.ranks.is_none(),
        ..Dot::pair(value.predictors.join(" + "), value.a, value.b)
    });
    let axis_label = format!("change in {}", loss_name(change.loss));
    let dots = Dots { series: vec!["A".into(), "B".into()], ..Dots::new(axis_label, rows) };
    let note = format!("{}.", measures::words(change.measure).unit(Some(change.loss)));
    html! {
        h2 { (change.measure) }
        p { (typeset(&importance_summary(change))) }
        .charts { (figure(&format!("{} in A and B", change.measure), &note, dots.draw())) }
        (table(&tables::value_changes(change)))
    }
}
