//! The report of a comparison.

use maud::html;
use silvics_diagnose::{Comparison, Figure};

use super::{classed_table, page, table, typeset, verdict};
use crate::chart::{Dot, Dots, figure};
use crate::names::{loss_name, unit};
use crate::prose::comparison::{METHOD, importance_summary, summary, title};
use crate::safe::printable;
use crate::tables::{self, Table, row};

pub fn comparison(comparison: &Comparison) -> String {
    let differences = comparison.differences.iter().map(|own| {
        row![
            own.what,
            printable(&own.a),
            printable(&own.b),
            if own.breaks_comparability { "yes" } else { "no" }
        ]
    });
    let sides = |name: &str, a: Figure, b: Figure| {
        Dots { floating: true, ..Dots::new(name, [Dot::new("A", a), Dot::new("B", b)]) }.draw()
    };
    let swap = comparison.swap.iter().flat_map(|swap| [&swap.favours_a, &swap.favours_b]);
    let drawn: Vec<_> =
        swap.chain(comparison.performance.first().filter(|_| comparison.swap.is_none())).collect();
    let body = html! {
        (verdict(title(comparison), &summary(comparison), !comparison.comparable))
        @if !comparison.differences.is_empty() { h2 { "What differs" } }
        (classed_table(&Table::new(row!["", "A", "B", "breaks comparability"], differences), "words"))
        @if !drawn.is_empty() {
            h2 { "Performance" }
            (table(&tables::metric_changes(comparison)))
            .charts { @for change in drawn {
                (figure(loss_name(change.metric), &format!("A {} value is better.", change.metric.better()), sides(&format!("OOB {}", loss_name(change.metric)), change.a, change.b)))
            } }
            p.note { (METHOD.replace("+-", "±")) }
        }
        @for change in &comparison.importance {
            @let dots = change.values.iter().map(|own| Dot { label: own.predictors.join(" + "), figures: vec![Some(own.a), Some(own.b)], hollow: own.ranks.is_none() });
            @let chart = Dots { series: vec!["A".into(), "B".into()], ..Dots::new(format!("change in {}", loss_name(change.loss)), dots) };
            h2 { (change.measure) }
            p { (typeset(&importance_summary(change))) }
            .charts { (figure(&format!("{} in A and B", change.measure), &format!("{}.", unit(change.measure, Some(change.loss))), chart.draw())) }
            (table(&tables::value_changes(change)))
        }
    };
    page("Comparison of two random forests", &body)
}
