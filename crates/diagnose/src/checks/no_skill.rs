//! A forest that is not shown to beat a constant.

use serde::{Deserialize, Serialize};
use silvics_forest::{Result, Task};

use super::outcome::{Conclusion, Earlier, Outcome, Severity};
use crate::estimate::dot;
use crate::evidence::{Evidence, Refitter};
use crate::response::{self, Ordering};
use crate::structure::{ranked, row_midranks};
use crate::{Evaluation, Figure, Loss, Metric};

/// The finding that the forest's skill could be zero.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NoSkill {
    pub skill: Figure,
    /// The AUC, or for numbers the rank correlation of prediction and target.
    pub ordering: Figure,
    /// Whether the forest orders the rows better than chance, so that it is its calibration that
    /// fails.
    pub orders_rows: bool,
}

pub struct Thresholds {
    /// Skill must lie this many standard errors above zero, which is a one-sided test at 5%.
    pub errors: f64,
    /// The ordering must beat chance by `errors` times this many standard errors, because the OOB
    /// predictions of noise vary together, so that its error is understated by about a half.
    pub ordering_caution: f64,
}

const THRESHOLDS: Thresholds = Thresholds { errors: 1.645, ordering_caution: 2.0 };

impl NoSkill {
    pub const THRESHOLDS: Thresholds = THRESHOLDS;

    /// The statistic that `ordering` holds for a forest of this `task`.
    pub fn ordering_of(task: Task) -> Ordering {
        response::of(task).ordering()
    }
}

/// Tests the skill against zero. If it fails, tests whether the forest at least orders the rows.
pub(super) fn check(
    evidence: &Evidence<'_>,
    _: &Refitter<'_>,
    _: &Earlier,
) -> Result<Outcome<NoSkill>> {
    let skill = evidence.skill();
    if skill.clears(0.0, THRESHOLDS.errors) {
        return Ok(Outcome::passed());
    }
    let evaluation = evidence.evaluation();
    let (ordering, by_chance) = match evaluation.response().ordering() {
        Ordering::Auc => {
            let auc = Metric::new(Loss::Auc, evaluation);
            (Figure { value: auc.value.unwrap_or(0.5), se: auc.se.unwrap_or(0.0) }, 0.5)
        }
        Ordering::RankCorrelation => (rank_correlation(evaluation), 0.0),
    };
    let orders_rows =
        ordering.value - by_chance > THRESHOLDS.ordering_caution * THRESHOLDS.errors * ordering.se;
    let outcome =
        Outcome::one(NoSkill { skill, ordering, orders_rows }, Severity::Invalid, Vec::new());
    Ok(outcome.concluding((!orders_rows).then_some(Conclusion::NoSignal)))
}

/// Spearman's correlation of what was expected and what was observed.
fn rank_correlation(evaluation: &Evaluation<'_>) -> Figure {
    let rows = evaluation.scored_rows().map(|row| evaluation.observation(row, None));
    let centred_ranks = |values: Vec<f64>| -> Vec<f64> {
        row_midranks(&ranked(values)).iter().map(|midrank| midrank - 0.5).collect()
    };
    let expected = centred_ranks(rows.clone().map(|row| row.expected).collect());
    let observed = centred_ranks(rows.map(|row| row.observed).collect());

    let spread =
        (dot(&expected, &expected) * dot(&observed, &observed)).sqrt().max(f64::MIN_POSITIVE);
    let units = evaluation.clusters.map_or(expected.len(), |clusters| clusters.count);
    Figure { value: dot(&expected, &observed) / spread, se: 1.0 / (units as f64).sqrt() }
}

#[cfg(test)]
mod tests {
    use super::super::testing::Simulation;
    use super::*;

    /// Runs the check, and returns the skill's number of standard errors with it.
    fn with_signal(correlation: f64, min_leaf: usize) -> (f64, Outcome<NoSkill>) {
        let mut table = Simulation::new(1000);
        table.options.min_leaf = Some(min_leaf);
        let x = table.add_normal("x");
        let y = table.correlated(&x, correlation);
        table.add("y", |row| y[row]);
        let skill = table
            .run(|evidence, _, _| Ok(Outcome::one(evidence.skill(), Severity::Note, Vec::new())));
        let skill = skill.found[0].figures;
        (skill.value / skill.se, table.run(check))
    }

    #[test]
    fn skill_must_lie_above_zero_by_a_one_sided_test() {
        let runs: Vec<_> = (4..16).map(|step| with_signal(f64::from(step) * 0.015, 150)).collect();
        for (errors, outcome) in &runs {
            assert_eq!(outcome.severity(), (*errors <= 1.645).then_some(Severity::Invalid));
        }
        let comes_within =
            |range: std::ops::Range<f64>| runs.iter().any(|(errors, _)| range.contains(errors));
        assert!(comes_within(1.3..1.645) && comes_within(1.645..2.0));
    }

    #[test]
    fn an_overfitted_forest_still_orders_the_rows_unless_there_is_no_signal() {
        let orders_rows = |correlation| with_signal(correlation, 1).1.found[0].figures.orders_rows;
        assert_eq!([0.0, 0.45].map(orders_rows), [false, true]);
    }
}
