//! A predictor that carries the target, and may not be known when a prediction is needed.
//!
//! Data alone cannot tell a leak from a strong honest predictor, so only a near-copy of the target is
//! called invalid. Weaker signs raise a question.

use silvics_forest::{Dataset, Forest, Predictor, Result, Settings, Stage, Target, Task};

use super::Outcome;
use crate::diagnosis::{Lab, strongest_first, z_for};
use crate::structure::association::{Associations, Profile};
use crate::structure::{midranks, ranked_target, spelt};
use crate::{Cause, Finding, Gate, Severity};

/// The skill from the suspect alone, and the loss without it and its near-copies over the loss from it alone.
const INVALID: (f64, f64) = (98.0, 10.0);
const QUESTION: (f64, f64) = (95.0, 2.0);
/// The others must fall this far short of the suspect, or the target is merely easy to predict.
const MIN_SHORTFALL: f64 = 3.0;
/// A gate's strength, and what dropping the suspect's group must cost.
const GATE: (f64, f64) = (70.0, 10.0);
/// Both sides of a gate cover at least this share of the rows, and leave out as many.
const GATE_COVER: f64 = 0.02;

const NOMINATED_FROM: f64 = 0.7;
const RELIED_ON_FROM: f64 = 20.0;
const NOMINEES: usize = 3;
const NEAR_COPY: f64 = 0.9;
const GROUP: f64 = 0.3;
const ALONE_TREES: usize = 30;

/// Also returns the suspects.
pub fn check(
    lab: &Lab<'_>,
    associations: &Associations,
    keys: &[usize],
) -> Result<(Outcome, Vec<usize>)> {
    let count = lab.data.predictors().len();
    let outcome = ranked_target(lab.data.target());
    let (profile, common_outcomes) =
        (Profile::new(&outcome, &associations.rows), Common::new(&outcome));
    let signs = lab.runtime.map(Stage::Checking, count, |index| {
        let likeness =
            Profile::new(lab.predictor(index), &associations.rows).link(&profile).strength;
        let gate = best_gate(lab.predictor(index), (&outcome, &common_outcomes), count);
        let relied_on = lab.relied_on.figures[index].value >= RELIED_ON_FROM
            && lab.skill.value >= 100.0 * NOMINATED_FROM;
        let sign = likeness.max(gate.as_ref().map_or(0.0, |gate| gate.strength / 100.0));
        (if relied_on { sign.max(NOMINATED_FROM) } else { sign }, gate)
    })?;
    let strengths: Vec<f64> = signs.iter().map(|sign| sign.0).collect();
    let nominees = strongest_first(&strengths).into_iter().filter(|index| !keys.contains(index));

    let (mut findings, mut suspects) = (Vec::new(), Vec::new());
    let on_ranks = std::cell::LazyCell::new(|| on_ranks(lab.data, &outcome));
    for index in nominees.take(NOMINEES).take_while(|&index| strengths[index] >= NOMINATED_FROM) {
        if suspects.contains(&index) {
            continue;
        }
        let with_related = |least: f64| -> Vec<usize> {
            [index].into_iter().chain(associations.related(index, least)).collect()
        };
        let alone = skill_alone(lab, &on_ranks, index)?;
        let mut verdict = None;
        if alone >= QUESTION.0 {
            let copies = with_related(NEAR_COPY);
            let rest = lab.score(&lab.grow(on_ranks.clone(), &[&copies, keys].concat())?);
            let rest = rest.map_or(f64::NAN, |score| score.skill(lab.data).value);
            let meets = |(skill, ratio): (f64, f64)| {
                alone >= skill
                    && 100.0 - rest >= ratio * (100.0 - alone)
                    && alone - rest >= MIN_SHORTFALL
            };
            let tiers = [(INVALID, Severity::Invalid), (QUESTION, Severity::Misleading)];
            verdict = tiers
                .into_iter()
                .find(|&(tier, _)| meets(tier))
                .map(|(tier, severity)| (severity, tier.0, copies));
        }
        let gate = signs[index].1.clone();
        let by_gate = verdict.is_none();
        let asked = || gate.as_ref().map(|_| (Severity::Misleading, GATE.0, with_related(GROUP)));
        let Some((severity, threshold, group)) = verdict.or_else(asked) else { continue };
        let refit = lab.refit_without(&group)?;
        if by_gate && !refit.lost.clears(GATE.1, 3.0) {
            continue;
        }
        let (skill_with, skill_without) = (lab.pilot_score.skill(lab.data), refit.skill);
        let cause = Cause::Leakage(crate::Leakage {
            alone,
            gate: gate.filter(|_| by_gate),
            skill_with,
            skill_without,
            lost: refit.lost,
            threshold,
        });
        findings.push(Finding { cause, severity, predictors: lab.names(&group) });
        suspects.extend(group);
    }
    Ok((Outcome::Found(findings), suspects))
}

/// A numeric target is replaced by its ranks, so that a few large values cannot decide the matter.
fn on_ranks(data: &Dataset, outcome: &Predictor) -> Dataset {
    if data.target().task == Task::Classification {
        return data.clone();
    }
    let midranks = midranks(outcome);
    let values = outcome.ranks().iter().map(|&rank| midranks[rank as usize]).collect();
    data.with_target(Target {
        task: Task::Regression,
        values,
        exposure: None,
        ..data.target().clone()
    })
}

fn skill_alone(lab: &Lab<'_>, data: &Dataset, index: usize) -> Result<f64> {
    let alone = data.with_predictors(vec![data.predictors()[index].clone()], lab.runtime);
    let min_leaf = (data.rows() / 200).clamp(1, 20);
    let settings = Settings {
        trees: ALONE_TREES,
        mtry: 1,
        min_leaf,
        min_split: 2,
        max_depth: None,
        ..lab.pilot.settings().clone()
    };
    Ok(lab
        .score(&Forest::grow(alone, settings, &[], lab.runtime)?)
        .map_or(0.0, |score| score.skill(data).value))
}

/// The values that cover enough rows to be one side of a gate.
struct Common {
    /// Each one's rank and rows.
    values: Vec<(u32, usize)>,
    /// Each row's place among them; past the end for the other values.
    places: Vec<u8>,
}

impl Common {
    fn new(column: &Predictor) -> Self {
        let sizes = column.frequencies();
        let rows = f64::from(sizes.iter().sum::<u32>());
        let covers = |&(_, size): &(u32, usize)| {
            size >= 5 && (GATE_COVER..=1.0 - GATE_COVER).contains(&(size as f64 / rows))
        };
        let values: Vec<(u32, usize)> =
            (0..).zip(sizes.iter().map(|&size| size as usize)).filter(covers).collect();
        let mut place_of = vec![values.len() as u8; sizes.len()];
        values.iter().zip(0..).for_each(|(&(rank, _), place)| place_of[rank as usize] = place);
        let ranks = if values.is_empty() { Vec::new() } else { column.ranks() };
        Self { values, places: ranks.iter().map(|&rank| place_of[rank as usize]).collect() }
    }
}

/// The strongest gate, if it is strong enough and beyond chance among `looks` predictors.
fn best_gate(
    column: &Predictor,
    (outcome, outcomes): (&Predictor, &Common),
    looks: usize,
) -> Option<Gate> {
    let own = outcomes.values.first().map(|_| Common::new(column))?;
    let (rows, width) = (own.places.len() as f64, outcomes.values.len() + 1);
    let mut both = vec![0; (own.values.len() + 1) * width];
    own.places
        .iter()
        .zip(&outcomes.places)
        .for_each(|(&own, &other)| both[usize::from(own) * width + usize::from(other)] += 1);
    let cells =
        (0..own.values.len()).flat_map(|place| (0..width - 1).map(move |other| (place, other)));
    // Of a gate and its mirror image, the one where value and outcome go together is preferred.
    let correlation = |(place, other): (usize, usize)| {
        let [a, b, ab] =
            [own.values[place].1, outcomes.values[other].1, both[place * width + other]]
                .map(|size| size as f64 / rows);
        (ab - a * b) / (a * (1.0 - a) * b * (1.0 - b)).sqrt()
    };
    let size = |&cell: &(usize, usize)| correlation(cell).abs() + 1e-9 * correlation(cell);
    let (place, other) = cells.max_by(|a, b| size(a).total_cmp(&size(b)))?;
    let share = correlation((place, other)).powi(2);
    (100.0 * share >= GATE.0 && (share * rows).sqrt() > z_for(20 * looks * both.len())).then(|| {
        Gate {
            value: spelt(column, own.values[place].0),
            outcome: spelt(outcome, outcomes.values[other].0).unwrap_or_default(),
            rows_with_value: own.values[place].1,
            rows_with_outcome: outcomes.values[other].1,
            rows_with_both: both[place * width + other],
            strength: 100.0 * share,
        }
    })
}
