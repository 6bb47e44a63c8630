//! Predictions that are in the right order, but too high, too low, too timid or too bold.

use serde::{Deserialize, Serialize};
use silvics_forest::Result;

use super::outcome::{Earlier, Outcome, Severity};
use crate::evidence::{Evidence, Refitter};
use crate::{Evaluation, Figure, Predictions, Reason};

/// The least-squares line of what was observed on what was predicted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CalibrationLine {
    /// The class whose probability the means are of: the event, or of many the one most misjudged.
    pub class: Option<String>,
    pub observed: f64,
    pub predicted: f64,
    /// It is 1 for perfect calibration, above that if the predictions vary too little, and below if
    /// they vary too much. All classes share it.
    pub slope: f64,
}

/// The finding that moving the predictions onto their calibration line gains much.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Miscalibration {
    pub line: CalibrationLine,
    pub skill: Figure,
    pub gain: Figure,
    pub threshold: f64,
}

pub struct Thresholds {
    /// Recalibration must gain this many points. Every forest is a little timid, since it averages.
    pub gain: f64,
    /// For a weak forest this share of its skill is enough, but never fewer points than the last.
    pub share_of_skill: f64,
    pub least_gain: f64,
    /// The gain must be this many standard errors.
    pub errors: f64,
}

const THRESHOLDS: Thresholds =
    Thresholds { gain: 5.0, share_of_skill: 0.5, least_gain: 1.0, errors: 3.0 };

impl Miscalibration {
    pub const THRESHOLDS: Thresholds = THRESHOLDS;
}

/// Fits the calibration line, and scores the predictions again once they lie on it.
pub(super) fn check(
    evidence: &Evidence<'_>,
    _: &Refitter<'_>,
    earlier: &Earlier,
) -> Result<Outcome<Miscalibration>> {
    if earlier.is_calibration_explained || earlier.no_signal {
        return Ok(Outcome::skipped(Reason::AlreadyExplained));
    }
    let Recalibration { line, gain } = Recalibration::of(evidence.evaluation());
    let skill = evidence.skill();
    let threshold =
        (THRESHOLDS.share_of_skill * skill.value).clamp(THRESHOLDS.least_gain, THRESHOLDS.gain);
    Ok(if gain.clears(threshold, THRESHOLDS.errors) {
        Outcome::one(
            Miscalibration { line, skill, gain, threshold },
            Severity::Misleading,
            Vec::new(),
        )
    } else {
        Outcome::passed()
    })
}

/// A calibration line, with the skill points that predictions gain by being moved onto it.
pub(super) struct Recalibration {
    pub line: CalibrationLine,
    pub gain: Figure,
}

/// The weighted means of one number that is predicted, and its sums of products about them.
struct Moments {
    class: Option<usize>,
    observed: f64,
    predicted: f64,
    covariance: f64,
    variance: f64,
}

impl Moments {
    fn new(evaluation: &Evaluation<'_>, class: Option<usize>) -> Self {
        let rows = || evaluation.scored_rows().map(|row| evaluation.observation(row, class));
        let mass: f64 = rows().map(|row| row.mass).sum();
        let observed = rows().map(|row| row.mass / mass * row.observed).sum();
        let predicted = rows().map(|row| row.mass / mass * row.expected).sum();
        Self {
            class,
            observed,
            predicted,
            covariance: rows()
                .map(|row| row.mass * (row.expected - predicted) * (row.observed - observed))
                .sum(),
            variance: rows()
                .map(|row| row.mass * (row.expected - predicted) * (row.expected - predicted))
                .sum(),
        }
    }
}

impl Recalibration {
    /// The line has so few numbers that fitting it to the rows that judge it flatters it little.
    pub fn of(evaluation: &Evaluation<'_>) -> Self {
        let Evaluation { target, predictions, .. } = evaluation;
        let response = evaluation.response();
        // A prediction for two classes holds only the share of the second.
        let first_class = target.classes.len().saturating_sub(predictions.outputs);
        let class_of = |output: usize| target.task.has_classes().then_some(first_class + output);
        let moments: Vec<Moments> = (0..predictions.outputs)
            .map(|output| Moments::new(evaluation, class_of(output)))
            .collect();
        let variance: f64 = moments.iter().map(|own| own.variance).sum();
        let covariance: f64 = moments.iter().map(|own| own.covariance).sum();
        let slope = if variance > 0.0 { covariance / variance } else { 1.0 };

        let mut moved = Predictions::clone(predictions);
        for (row, numbers) in moved.values.chunks_exact_mut(predictions.outputs).enumerate() {
            for (number, own) in numbers.iter_mut().zip(&moments) {
                *number = own.observed + slope * (*number - own.predicted);
            }
            response.keep_possible(numbers, predictions.row(row));
        }
        let gain = evaluation.main_scorer().map_or(Figure::UNKNOWN, |scorer| {
            let saved = scorer.cost(predictions).minus(&scorer.cost(&moved));
            saved.figure(evaluation.clusters).times(100.0 / scorer.baseline().value)
        });

        let misjudged = |own: &&Moments| (own.observed - own.predicted).abs();
        let worst = moments.iter().max_by(|a, b| misjudged(a).total_cmp(&misjudged(b)));
        let class =
            response.class_in_question(target, &|| worst.and_then(|own| own.class).unwrap_or(0));
        let Moments { observed, predicted, .. } = Moments::new(evaluation, class);
        let class = class.map(|class| target.classes[class].clone());
        Self { line: CalibrationLine { class, observed, predicted, slope }, gain }
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::Simulation;
    use super::*;

    /// One of nine predictors is the target, and a tree of one split draws `mtry` of them.
    fn with_stumps(mtry: usize) -> Outcome<Miscalibration> {
        let mut table = Simulation::new(2000);
        table.options.trees = Some(600);
        table.options.max_depth = Some(1);
        table.options.mtry = Some(mtry);
        let flag: Vec<f64> = table.normal().iter().map(|value| value.signum()).collect();
        table.add("flag", |row| flag[row]);
        (0..8).for_each(|number| drop(table.add_normal(&format!("noise {number}"))));
        let y = table.correlated(&flag, 0.9);
        table.add("y", |row| y[row]);
        table.run(check)
    }

    #[test]
    fn predictions_that_are_two_thirds_of_the_truth_have_a_slope_of_three_halves() {
        // Their loss is too high by a ninth of the 81 points that the flag explains.
        let found = with_stumps(6).found.remove(0).figures;
        assert!(
            (found.line.slope - 1.5).abs() < 0.15 && (found.gain.value - 9.0).abs() < 3.0,
            "{found:?}"
        );
        assert_eq!(with_stumps(8).severity(), None);
    }
}
