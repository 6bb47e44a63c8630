//! A linear model on the same rows, which is the benchmark that a reviewer asks for.

use serde::{Deserialize, Serialize};
use silvics_forest::{Predictor, Result};

use super::outcome::{Conclusion, Earlier, Outcome, Severity};
use crate::evidence::{Evidence, Refitter};
use crate::linear::{Design, cross_validate, equations};
use crate::streams::StreamFor;
use crate::{Estimate, Evaluation, Figure, Reason};

/// A cross-validated linear, logistic, multinomial or Poisson model beside the forest.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Benchmark {
    /// How many of the leading predictors it has, and how many rows it was validated on.
    pub predictors: usize,
    pub rows: usize,
    /// The forest's skill plus the `gain`, so that the two compare even if the rows were sampled.
    pub skill: f64,
    pub gain: Figure,
}

/// The finding that the linear model predicts far better than the forest.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LinearWins {
    pub skill: Figure,
    pub linear: Benchmark,
    pub threshold: f64,
}

pub struct Thresholds {
    /// The linear model wins if it gains this many points. It gains a few wherever the truth is
    /// linear, which is no fault of the forest.
    pub gain: f64,
    /// It must also leave at most this share of the forest's loss.
    pub loss_share: f64,
    /// And it must do better on more rows than chance allows, by this many standard errors. A test
    /// of signs is not swayed by the few rows that hold most of a forest's loss.
    pub errors: f64,
}

const THRESHOLDS: Thresholds = Thresholds { gain: 10.0, loss_share: 0.5, errors: 2.0 };

impl LinearWins {
    pub const THRESHOLDS: Thresholds = THRESHOLDS;
}

/// A fit's work is its rows times the square of its coefficients. It is kept below this by taking
/// fewer predictors, and then fewer rows, but no fewer than so many for each coefficient.
const MAX_WORK: usize = 12_000_000;
const AMPLE_ROWS_PER_COEFFICIENT: usize = 40;
const MAX_ROWS: usize = 50_000;
/// With all the predictors, this many rows for each coefficient are enough.
const MIN_ROWS_PER_COEFFICIENT: usize = 2;
/// A second, small model has this many predictors, each of at most this many coefficients.
const FEW_PREDICTORS: usize = 3;
const FEW_COEFFICIENTS: usize = 8;

/// Cross-validates a linear model under the forest's own scheme.
pub(super) fn check(
    evidence: &Evidence<'_>,
    refitter: &Refitter<'_>,
    earlier: &Earlier,
) -> Result<Outcome<LinearWins>> {
    let (predictors, size) = match plan(evidence, &earlier.keys) {
        Ok(plan) => plan,
        Err(reason) => return Ok(Outcome::skipped(reason)),
    };
    let mut best = validate(evidence, refitter, &predictors, size)?;
    // A model with few rows for each coefficient overfits, which would flatter the forest.
    let few = few_leaders(evidence, &predictors);
    if !few.is_empty() && best.as_ref().is_none_or(|(benchmark, _)| benchmark.gain.value < 0.0) {
        let both = best.into_iter().chain(validate(evidence, refitter, &few, size)?);
        best = both.max_by(|a, b| a.0.skill.total_cmp(&b.0.skill));
    }
    let Some((benchmark, share_of_wins)) = best else {
        return Ok(Outcome::skipped(Reason::LinearModelFailed));
    };
    let (skill, gain) = (evidence.skill(), benchmark.gain);
    let wins = gain.value >= THRESHOLDS.gain.max((1.0 - THRESHOLDS.loss_share) * (100.0 - skill.value))
        && benchmark.skill >= THRESHOLDS.gain
        && share_of_wins.clears(0.0, THRESHOLDS.errors)
        // A sum among the suspects is fitted exactly, and has its own finding.
        && earlier.suspects.len() == earlier.keys.len();
    let outcome = if wins {
        let figures = LinearWins { skill, linear: benchmark.clone(), threshold: THRESHOLDS.gain };
        // Under a scheme that the diagnosis chose, both figures rest on few units.
        let severity = if earlier.is_conditional { Severity::Note } else { Severity::Misleading };
        Outcome::one(figures, severity, Vec::new()).concluding([Conclusion::CalibrationExplained])
    } else {
        Outcome::passed()
    };
    Ok(outcome.concluding([Conclusion::Benchmark(benchmark)]))
}

/// Cross-validates a model of `predictors` on `size` rows. The figure is its share of wins.
fn validate(
    evidence: &Evidence<'_>,
    refitter: &Refitter<'_>,
    predictors: &[&Predictor],
    size: usize,
) -> Result<Option<(Benchmark, Figure)>> {
    let data = evidence.data();
    let mut random = evidence.stream(StreamFor::LinearFolds);
    let mut all_rows = Vec::from_iter(0..data.rows() as u32);
    let rows = random.choose(&mut all_rows, size);
    rows.sort_unstable();
    let predictions = cross_validate(data, predictors, rows, random, refitter.runtime())?;
    let linear = evidence.evaluation().with_predictions(predictions);
    Ok(compare(&linear, evidence).map(|(gain, share_of_wins)| {
        let skill = evidence.skill().value + gain.value;
        (Benchmark { predictors: predictors.len(), rows: size, skill, gain }, share_of_wins)
    }))
}

/// Returns the first few of `predictors` that need few coefficients, unless there are ample rows or
/// clusters for them all.
fn few_leaders<'a>(evidence: &Evidence<'_>, predictors: &[&'a Predictor]) -> Vec<&'a Predictor> {
    let units = evidence
        .fitted()
        .data()
        .clusters()
        .map_or(evidence.fitted().data().rows(), |clusters| clusters.count);
    let width = |predictors: &[&Predictor]| Design::width(predictors.iter().copied());
    let is_narrow = |&own: &&Predictor| width(&[own]) <= FEW_COEFFICIENTS;
    let few: Vec<&Predictor> =
        predictors.iter().copied().filter(is_narrow).take(FEW_PREDICTORS).collect();
    let are_ample = AMPLE_ROWS_PER_COEFFICIENT * width(predictors) <= units;
    if are_ample || few.len() == predictors.len() { Vec::new() } else { few }
}

/// Chooses the predictors and the number of rows. The leading predictors were picked on the same
/// rows, which flatters a model of only those unless its rows are ample.
fn plan<'a>(
    evidence: &Evidence<'a>,
    keys: &[usize],
) -> std::result::Result<(Vec<&'a Predictor>, usize), Reason> {
    let data = evidence.data();
    let training_rows =
        data.scheme().folds().iter().map(|fold| fold.training.len()).min().unwrap_or(data.rows());
    let open = evidence.order().iter().filter(|index| !keys.contains(index));
    let all: Vec<&Predictor> = open.map(|&index| evidence.predictor(index)).collect();
    let coefficients = |predictors: &[&Predictor]| {
        Design::width(predictors.iter().copied()) * equations(data.target())
    };
    let of_all = coefficients(&all);
    if MIN_ROWS_PER_COEFFICIENT * of_all <= training_rows
        && data.rows() * of_all * of_all <= MAX_WORK
    {
        return Ok((all, data.rows().min(MAX_ROWS)));
    }
    let mut leading = Vec::new();
    for &predictor in &all {
        leading.push(predictor);
        let count = coefficients(&leading);
        let rows = AMPLE_ROWS_PER_COEFFICIENT * count;
        if rows > training_rows || rows * count * count > MAX_WORK {
            leading.pop();
        }
    }
    if leading.len() < all.len().min(crate::evidence::LEADERS / 2) || leading.is_empty() {
        return Err(Reason::TooManyCoefficients { coefficients: of_all });
    }
    let rows = (MAX_WORK / coefficients(&leading).pow(2)).min(MAX_ROWS).min(data.rows());
    Ok((leading, rows))
}

/// Returns the points that the `linear` model gains on the rows that both predict, and by how much
/// it wins more of them than it loses.
fn compare(linear: &Evaluation<'_>, evidence: &Evidence<'_>) -> Option<(Figure, Figure)> {
    let forest = evidence.evaluation();
    let scorer = linear.only(|row| forest.predictions.has(row)).main_scorer().ok()?;
    let mut gains = scorer.row_losses(&forest.predictions);
    gains
        .iter_mut()
        .zip(scorer.row_losses(&linear.predictions))
        .for_each(|(gain, own)| *gain -= own);
    let signs = gains.iter().map(|&gain| if gain == 0.0 { 0.0 } else { gain.signum() }).collect();
    let figure = |estimate: Estimate| estimate.figure(forest.clusters);
    let gain = figure(scorer.average(gains).over(&scorer.baseline())).times(100.0);
    (gain.value + gain.se).is_finite().then(|| (gain, figure(scorer.average(signs))))
}

#[cfg(test)]
mod tests {
    use super::super::testing::Simulation;
    use super::*;

    /// The target is the difference of two predictors with this correlation, and some noise.
    fn with_contrast(correlation: f64, noise: f64) -> Outcome<LinearWins> {
        let mut table = Simulation::new(400);
        let a = table.add_normal("a");
        let b = table.correlated(&a, correlation);
        table.add("b", |row| b[row]);
        let spread = (2.0 - 2.0 * correlation).sqrt();
        let signal: Vec<f64> = a.iter().zip(&b).map(|(a, b)| (a - b) / spread).collect();
        let y = table.correlated(&signal, (1.0 - noise).sqrt());
        table.add("y", |row| y[row]);
        table.run(check)
    }

    #[test]
    fn a_fine_contrast_is_won_by_the_linear_model_with_its_true_skill() {
        let found = with_contrast(0.99, 0.1).found.remove(0).figures;
        assert!((found.linear.skill - 90.0).abs() < 2.0, "{found:?}");
    }

    #[test]
    fn a_small_gain_or_one_that_leaves_most_of_the_loss_is_no_finding() {
        assert_eq!(
            [with_contrast(0.0, 0.1).severity(), with_contrast(0.99, 0.6).severity()],
            [None, None]
        );
    }
}
