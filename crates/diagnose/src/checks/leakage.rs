//! A predictor that carries the target, and may not be known when a prediction is needed.
//!
//! Data alone cannot tell a leak from a strong honest predictor, so only a near-copy of the target
//! is called invalid. Weaker signs raise a question.

use std::cell::LazyCell;

use serde::{Deserialize, Serialize};
use silvics_forest::{Dataset, Forest, Result, Settings, Stage};

use super::outcome::{Conclusion, Earlier, Found, Outcome, Severity};
use crate::Figure;
use crate::estimate::strongest_first;
use crate::evidence::{Evidence, Refitter};
use crate::structure::gates::{Gate, GateFinder};
use crate::structure::profile::Profile;

/// The finding that a predictor may carry the target. The first predictor of the finding is the
/// suspect, and the others are related to it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Leakage {
    /// The skill of a forest on the suspect alone, on ranks if the target is a number.
    pub alone: f64,
    pub gate: Option<Gate>,
    pub skill_with: Figure,
    pub skill_without: Figure,
    pub lost: Figure,
    pub threshold: f64,
}

pub struct Thresholds {
    /// A predictor is tried if it shares this much of its variation with the target.
    pub nominating_likeness: f64,
    /// It is also tried if the forest removes that same share of a constant's loss, and relies on
    /// the predictor for this many points.
    pub nominating_reliance: f64,
    /// A predictor that is this dominant is a near-copy of the target.
    pub invalid: Dominance,
    /// One that is this dominant may be a leak, so the report asks the user about it. Honest
    /// predictors, such as a diamond's weight, come close.
    pub question: Dominance,
    /// The other predictors must fall this many points short of it, or the target is merely easy.
    pub min_shortfall: f64,
    /// The predictors that are this closely related to it are its near-copies, and leave with it.
    pub near_copy: f64,
    /// One value gates an outcome if 100 times their squared correlation is this large.
    pub gate_strength: f64,
    /// The predictors that are this closely related to a gate leave with it, since they may gate
    /// too.
    pub gate_relative: f64,
    /// A gate is reported only if a refit without it and those relatives loses this many points.
    pub gate_cost: f64,
    /// That loss must be this many standard errors.
    pub errors: f64,
}

/// How far one predictor outdoes all the others.
#[derive(Clone, Copy)]
pub struct Dominance {
    /// The skill of a forest on that predictor alone.
    pub skill: f64,
    /// The loss of a forest on the other predictors, over the loss of that one.
    pub loss_ratio: f64,
}

const THRESHOLDS: Thresholds = Thresholds {
    nominating_likeness: 0.7,
    nominating_reliance: 20.0,
    invalid: Dominance { skill: 98.0, loss_ratio: 10.0 },
    question: Dominance { skill: 95.0, loss_ratio: 2.0 },
    min_shortfall: 3.0,
    near_copy: 0.9,
    gate_strength: 70.0,
    gate_relative: 0.3,
    gate_cost: 10.0,
    errors: 3.0,
};

impl Leakage {
    pub const THRESHOLDS: Thresholds = THRESHOLDS;
}

const MAX_NOMINEES: usize = 3;
/// The forest on one predictor has this many trees, and leaves that give it about this many steps.
const ALONE_TREES: usize = 30;
const ALONE_STEPS: usize = 200;
const ALONE_MAX_LEAF: usize = 20;

/// Fits a forest on each predictor that resembles the target, and another without it.
pub(super) fn check(
    evidence: &Evidence<'_>,
    refitter: &Refitter<'_>,
    earlier: &Earlier,
) -> Result<Outcome<Leakage>> {
    let robust_data =
        LazyCell::new(|| evidence.evaluation().response().without_extremes(evidence.data()));
    let mut found = Vec::new();
    let mut suspects = Vec::new();
    for nominee in nominate(evidence, refitter, &earlier.keys)? {
        if suspects.contains(&nominee.index) {
            continue;
        }
        let trial = Trial { evidence, refitter, robust_data: &robust_data, keys: &earlier.keys };
        if let Some(leak) = trial.confirm(nominee)? {
            suspects.extend(&leak.predictors);
            found.push(leak);
        }
    }
    Ok(Outcome::of(found).concluding([Conclusion::Suspects(suspects)]))
}

#[derive(Clone)]
struct Nominee {
    index: usize,
    /// How strong the signs of a leak are, from 0 to 1.
    suspicion: f64,
    gate: Option<Gate>,
}

/// The most suspect predictors, other than the `keys`.
fn nominate(
    evidence: &Evidence<'_>,
    refitter: &Refitter<'_>,
    keys: &[usize],
) -> Result<Vec<Nominee>> {
    let count = evidence.data().predictors().len();
    let target = evidence.evaluation().response().as_column(evidence.data().target());
    let sampled_rows = &evidence.associations().rows;
    let target_profile = Profile::new(&target, sampled_rows);
    let gates = GateFinder::new(&target, count);
    let is_skilful = evidence.skill().value >= 100.0 * THRESHOLDS.nominating_likeness;
    let all = refitter.runtime().map(Stage::Checking, count, |index| {
        let predictor = evidence.predictor(index);
        let gate = gates.strongest(predictor, THRESHOLDS.gate_strength);
        let likeness = Profile::new(predictor, sampled_rows).association(&target_profile).strength;
        let mut suspicion = likeness.max(gate.as_ref().map_or(0.0, |gate| gate.strength / 100.0));
        if is_skilful && evidence.relied_on(index).figure.value >= THRESHOLDS.nominating_reliance {
            suspicion = suspicion.max(THRESHOLDS.nominating_likeness);
        }
        Nominee { index, suspicion, gate }
    })?;
    let suspicions: Vec<f64> = all.iter().map(|nominee| nominee.suspicion).collect();
    let order = strongest_first(&suspicions).into_iter().filter(|index| !keys.contains(index));
    let leading = order.take(MAX_NOMINEES).map(|index| all[index].clone());
    Ok(leading.filter(|nominee| nominee.suspicion >= THRESHOLDS.nominating_likeness).collect())
}

/// What the experiments on a nominee need.
struct Trial<'a> {
    evidence: &'a Evidence<'a>,
    refitter: &'a Refitter<'a>,
    /// The data with a target on which a few large values cannot decide the matter.
    robust_data: &'a Dataset,
    keys: &'a [usize],
}

/// Why a predictor is suspected.
struct Sign {
    severity: Severity,
    /// The bar that it passed.
    threshold: f64,
    /// The predictor, and those that must leave with it.
    group: Vec<usize>,
    /// It is `None` if the predictor's skill alone is the sign.
    gate: Option<Gate>,
}

impl Trial<'_> {
    /// A predictor that outdoes all others is suspected for that, and any other for its gate.
    fn strongest_sign(&self, nominee: Nominee, alone: f64) -> Result<Option<Sign>> {
        let copies = self.with_relatives(nominee.index, THRESHOLDS.near_copy);
        if let Some((severity, bar)) = self.dominance(alone, &copies)? {
            return Ok(Some(Sign { severity, threshold: bar.skill, group: copies, gate: None }));
        }
        Ok(nominee.gate.map(|gate| Sign {
            severity: Severity::Misleading,
            threshold: THRESHOLDS.gate_strength,
            group: self.with_relatives(nominee.index, THRESHOLDS.gate_relative),
            gate: Some(gate),
        }))
    }

    /// Reports the nominee if it dominates the other predictors, or is a gate that the forest
    /// needs.
    fn confirm(&self, nominee: Nominee) -> Result<Option<Found<Leakage>>> {
        let alone = self.skill_alone(nominee.index)?;
        let Some(Sign { severity, threshold, group, gate }) =
            self.strongest_sign(nominee, alone)?
        else {
            return Ok(None);
        };
        let refit = self.refitter.without(&group)?;
        if gate.is_some() && !refit.lost.clears(THRESHOLDS.gate_cost, THRESHOLDS.errors) {
            return Ok(None);
        }
        let figures = Leakage {
            alone,
            gate,
            skill_with: self.refitter.pilot_skill(),
            skill_without: refit.skill,
            lost: refit.lost,
            threshold,
        };
        Ok(Some(Found { figures, severity, predictors: group }))
    }

    /// The predictor, and then those that are related to it at least this strongly.
    fn with_relatives(&self, index: usize, strength: f64) -> Vec<usize> {
        [index].into_iter().chain(self.evidence.associations().related(index, strength)).collect()
    }

    /// Returns the skill of a small forest on this predictor alone.
    fn skill_alone(&self, index: usize) -> Result<f64> {
        let data = self.robust_data;
        let runtime = self.refitter.runtime();
        let settings = Settings {
            trees: ALONE_TREES,
            mtry: 1,
            min_leaf: (data.rows() / ALONE_STEPS).clamp(1, ALONE_MAX_LEAF),
            min_split: 2,
            max_depth: None,
            ..self.refitter.pilot_settings().clone()
        };
        let alone = data.with_predictors(vec![data.predictors()[index].clone()], runtime);
        let forest = Forest::grow(alone, settings, &[], runtime)?;
        Ok(self.refitter.score(&forest).map_or(0.0, |score| score.skill(data).value))
    }

    /// Returns the highest level of dominance that a predictor reaches, with its severity, given
    /// its skill `alone` and its near-`copies`.
    fn dominance(&self, alone: f64, copies: &[usize]) -> Result<Option<(Severity, Dominance)>> {
        if alone < THRESHOLDS.question.skill {
            return Ok(None);
        }
        let others = self.refitter.grow(self.robust_data.clone(), &[copies, self.keys].concat())?;
        let Some(score) = self.refitter.score(&others) else { return Ok(None) };
        let rest = score.skill(self.robust_data).value;
        let passes = |bar: &Dominance| {
            alone >= bar.skill
                && 100.0 - rest >= bar.loss_ratio * (100.0 - alone)
                && alone - rest >= THRESHOLDS.min_shortfall
        };
        let bars =
            [(Severity::Invalid, THRESHOLDS.invalid), (Severity::Misleading, THRESHOLDS.question)];
        Ok(bars.into_iter().find(|(_, bar)| passes(bar)))
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::Simulation;
    use super::*;

    fn with_noisy_copy(squared_correlation: f64) -> Option<Severity> {
        let mut table = Simulation::new(3000);
        let y = table.normal();
        let copy = table.correlated(&y, squared_correlation.sqrt());
        let honest = table.correlated(&y, 0.5);
        table.add("copy", |row| copy[row]);
        table.add("honest", |row| honest[row]);
        table.add("y", |row| y[row]);
        table.run(check).severity()
    }

    #[test]
    fn a_copy_is_a_question_from_95_and_invalid_from_98() {
        let severities = [0.935, 0.965, 0.975, 0.99].map(with_noisy_copy);
        let question = Some(Severity::Misleading);
        assert_eq!(severities, [None, question, question, Some(Severity::Invalid)]);
    }

    #[test]
    fn a_value_that_nearly_fixes_the_outcome_is_a_question_from_a_strength_of_70() {
        // Half of the rows are events, so a flag that is wrong in a share e has a strength of 100
        // (1 - 2e)^2.
        let with_errors = |per_hundred: usize| {
            let mut table = Simulation::new(2000);
            table.add("flag", |row| f64::from((row % 2 == 0) != (row / 2 % 100 < per_hundred)));
            table.add_normal("noise");
            table.add("y", |row| f64::from(row % 2 == 0));
            table.run(check)
        };
        assert_eq!(with_errors(9).severity(), None);
        let gate = with_errors(8).found.remove(0).figures.gate.unwrap();
        assert!((gate.strength - 70.56).abs() < 1e-9);
    }
}
