//! What the checks work with: the [`Evidence`], which they can only read, and a [`Refitter`] for
//! their experiments. Nothing here knows of any check.

mod measurements;
mod points;
mod refitter;
mod score;

use silvics_forest::{Dataset, Forest, Predictor, Stream};

pub use self::measurements::Measurements;
pub use self::points::Points;
pub use self::refitter::{MeasuredGroups, Mended, Refitter};
pub use self::score::Score;
use crate::estimate::shares;
use crate::streams::StreamFor;
use crate::structure::association::Associations;
use crate::{Evaluation, Figure, Loss, Measure, Value};

/// The checks examine only this many of the top predictors of a measure, since a disagreement
/// further down matters little.
pub const LEADERS: usize = 10;

/// How large a difference must be to deserve a reader's attention.
#[derive(Clone, Copy, Debug)]
pub struct Materiality {
    /// A difference of this many skill points is material for any forest.
    pub always_from: f64,
    /// A weak forest has few points to lose, so for it the skill divided by this is enough.
    pub parts_of_skill: f64,
    /// Fewer skill points than this are never material.
    pub never_below: f64,
}

impl Materiality {
    pub const THRESHOLDS: Self = Self { always_from: 1.0, parts_of_skill: 15.0, never_below: 0.25 };

    /// The least material difference for a forest with this skill.
    pub(crate) fn for_skill(skill: f64) -> f64 {
        let Self { always_from, parts_of_skill, never_below } = Self::THRESHOLDS;
        (skill * parts_of_skill.recip()).clamp(never_below, always_from)
    }
}

/// What is known of a forest before any check has run. Predictors are named by their index in the
/// data.
pub struct Evidence<'a> {
    measurements: &'a Measurements<'a>,
    evaluation: Evaluation<'a>,
    score: Score,
    skill: Figure,
    relied_on: Vec<Points>,
    /// The checks of validity run before these are taken.
    other_measures: Option<OtherMeasures>,
}

struct OtherMeasures {
    lost: Vec<Points>,
    impurity: Vec<f64>,
    corrected_impurity: Vec<f64>,
}

impl<'a> Evidence<'a> {
    /// Gives `None` if the forest has no OOB loss to examine, or the target does not vary.
    pub fn new(measurements: &'a Measurements<'a>) -> Option<Self> {
        let forest = &measurements.cache.forest;
        let data = forest.data();
        let evaluation = Evaluation::of(forest);
        let score = Score::of(&evaluation)?;
        let skill = Some(score.skill(data)).filter(|skill| skill.se.is_finite())?;
        let shares_of = |measure| {
            let singles = &measurements.entry(measure).values[..data.predictors().len()];
            shares(&singles.iter().map(|value| value.value.unwrap_or(0.0)).collect::<Vec<_>>())
        };
        Some(Self {
            measurements,
            evaluation,
            score,
            skill,
            relied_on: Points::of_entry(measurements.entry(Measure::Permutation)),
            other_measures: measurements.are_complete().then(|| OtherMeasures {
                lost: Points::of_entry(measurements.entry(Measure::DropColumn)),
                impurity: shares_of(Measure::Impurity),
                corrected_impurity: shares_of(Measure::ImpurityCorrected),
            }),
        })
    }

    fn other_measures(&self) -> &OtherMeasures {
        self.other_measures.as_ref().expect("a check of validity asks for permutation only")
    }

    /// The forest that is scored. Its OOB rows are the held-out ones, if there is a holdout.
    pub fn forest(&self) -> &'a Forest {
        &self.measurements.cache.forest
    }

    /// The forest that predicts, which is the same unless there is a holdout.
    pub fn fitted(&self) -> &'a Forest {
        &self.measurements.fitted
    }

    /// The members of the groups that the user named, and of the one-hot sets. Each such group is
    /// ranked as one predictor, so it is no news that its members cover for each other.
    pub fn grouped(&self) -> Vec<usize> {
        self.measurements.plan.groups().flat_map(|(_, members)| members).copied().collect()
    }

    pub fn data(&self) -> &'a Dataset {
        self.forest().data()
    }

    /// The rows that judge the forest, with their predictions.
    pub fn evaluation(&self) -> &Evaluation<'a> {
        &self.evaluation
    }

    /// The forest's loss, and a constant's, under the task's own loss.
    pub fn score(&self) -> &Score {
        &self.score
    }

    /// The forest's skill: 0 for a constant prediction, and 100 for a perfect one.
    pub fn skill(&self) -> Figure {
        self.skill
    }

    /// The least difference, in skill points, that deserves a reader's attention.
    pub fn material(&self) -> f64 {
        Materiality::for_skill(self.skill.value)
    }

    /// The losses that the user asked for.
    pub fn asked_losses(&self) -> &[Loss] {
        &self.measurements.asked_losses
    }

    pub fn predictor(&self, index: usize) -> &'a Predictor {
        &self.data().predictors()[index]
    }

    pub fn name(&self, index: usize) -> String {
        self.predictor(index).name.clone()
    }

    pub fn names(&self, indices: &[usize]) -> Vec<String> {
        indices.iter().map(|&index| self.name(index)).collect()
    }

    /// The indices of those of `names` that are predictors.
    pub fn indices(&self, names: &[String]) -> Vec<usize> {
        let predictors = self.data().predictors();
        names
            .iter()
            .filter_map(|name| predictors.iter().position(|own| own.name == *name))
            .collect()
    }

    /// All the predictors by permutation importance, strongest first.
    pub fn order(&self) -> &[usize] {
        &self.measurements.order
    }

    /// Those of the top [`LEADERS`] predictors whose permutation importance is above noise, and at
    /// least half of a material difference.
    pub fn leaders(&self) -> Vec<usize> {
        let matters =
            |&index: &usize| self.relied_on(index).figure.surely_reaches(self.material() / 2.0);
        self.order().iter().copied().take(LEADERS).filter(matters).collect()
    }

    /// How much the forest relies on a predictor: its permutation importance, in skill points.
    pub fn relied_on(&self, index: usize) -> &Points {
        &self.relied_on[index]
    }

    /// A predictor's permutation importance as the results have it, in the units of the loss.
    pub fn permutation(&self, index: usize) -> &Value {
        &self.measurements.entry(Measure::Permutation).values[index]
    }

    /// What is lost without a predictor: its drop-column importance, in skill points.
    pub fn lost(&self, index: usize) -> &Points {
        &self.other_measures().lost[index]
    }

    /// What is lost without a predictor, net of what the forest gains from losing a useless one.
    /// With a small mtry that gain is large, since the draws then fall on better predictors.
    pub fn net_lost(&self, index: usize) -> Figure {
        let useless =
            self.order().iter().filter(|&&other| !self.relied_on(other).figure.is_above_noise());
        let losses: Vec<f64> = useless.map(|&other| self.lost(other).figure.value).collect();
        let gain = -(losses.iter().sum::<f64>() / losses.len().max(1) as f64).min(0.0);
        let lost = self.lost(index).figure;
        Figure { value: lost.value + gain, ..lost }
    }

    /// Each predictor's share of the impurity importance.
    pub fn impurity(&self) -> &[f64] {
        &self.other_measures().impurity
    }

    /// Each predictor's share of the corrected impurity importance.
    pub fn corrected_impurity(&self) -> &[f64] {
        &self.other_measures().corrected_impurity
    }

    /// How the predictors are related to each other.
    pub fn associations(&self) -> &Associations {
        &self.measurements.associations
    }

    pub fn stream(&self, purpose: StreamFor) -> Stream {
        purpose.with_seed(self.forest().settings().seed)
    }
}
