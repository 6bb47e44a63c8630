//! A forest that is not shown to beat a constant.

use silvics_forest::Task;

use super::Outcome;
use crate::diagnosis::Lab;
use crate::estimate::dot;
use crate::structure::{midranks, ranked};
use crate::{Cause, Figure, Finding, Loss, Performance, Predictions, Severity};

/// A one-sided test at 5%.
const Z: f64 = 1.645;

/// Also returns whether the forest has any signal, so that its rankings mean something.
pub fn check(lab: &Lab<'_>, performance: &Performance) -> (Outcome, bool) {
    if lab.skill.clears(0.0, Z) {
        return (Outcome::PASSED, true);
    }
    let (ordering, chance) = match lab.data.target().task {
        Task::Classification => {
            let auc = &performance[&Loss::Auc];
            (Figure { value: auc.value.unwrap_or(0.5), se: auc.se.unwrap_or(0.0) }, 0.5)
        }
        _ => (rank_correlation(lab), 0.0),
    };
    // OOB predictions of noise vary together, so this figure's error is understated by about a half.
    let orders_rows = ordering.value - chance > 2.0 * Z * ordering.se;
    let cause = Cause::NoSkill(crate::NoSkill { skill: lab.skill, ordering, orders_rows });
    (Finding { cause, severity: Severity::Invalid, predictors: Vec::new() }.into(), orders_rows)
}

fn rank_correlation(lab: &Lab<'_>) -> Figure {
    let (target, predictions) = (lab.data.target(), Predictions::of(lab.forest));
    let rows = (0..lab.data.rows()).filter(|&row| predictions.has(row));
    let centred = |values: Vec<f64>| -> Vec<f64> {
        let column = ranked(values);
        let midranks = midranks(&column);
        column.ranks().iter().map(|&rank| midranks[rank as usize] - 0.5).collect()
    };
    let predicted = centred(rows.clone().map(|row| predictions.row(row)[0]).collect());
    let observed = centred(rows.map(|row| target.response(row)).collect());

    let spread =
        (dot(&predicted, &predicted) * dot(&observed, &observed)).sqrt().max(f64::MIN_POSITIVE);
    let units = lab.data.clusters().map_or(predicted.len(), |clusters| clusters.count);
    Figure { value: dot(&predicted, &observed) / spread, se: 1.0 / (units as f64).sqrt() }
}
