//! What the checks share: the forest's measures in skill points, and paired experiments.

use std::sync::Arc;

use silvics_forest::{Dataset, Forest, Key, Predictor, Purpose, Result, Runtime, Settings, Stream};
use statrs::distribution::{ContinuousCDF, Normal};

use super::{Budget, Figure};
use crate::importance::Subject;
use crate::{Estimate, Importance, Link, Loss, Predictions, Scorer};

/// A difference is material from one skill point, or from this share of a weak forest's skill.
const MATERIAL_SHARE: f64 = 1.0 / 15.0;
const MATERIAL: (f64, f64) = (0.25, 1.0);
/// A disagreement must touch the first this many predictors of some measure.
pub const LEADERS: usize = 10;

/// The z that the best of `looks` null figures passes 2.5% of the time.
pub fn z_for(looks: usize) -> f64 {
    Normal::standard().inverse_cdf(1.0 - 0.025 / looks.max(1) as f64)
}

/// A forest's loss and a constant's, under the task's own loss.
pub struct Score {
    pub cost: Estimate,
    pub baseline: Estimate,
}

impl Score {
    /// The score to be expected with `trees` trees, if the forest has fewer: a small forest's squared
    /// error exceeds a large one's by a variance that it measures itself. `None` if no row is out of bag.
    pub fn of(forest: &Forest, trees: usize) -> Option<Self> {
        let (target, link, predictions) =
            (forest.data().target(), Link::of(forest), Predictions::of(forest));
        let scorer =
            Scorer::new(Loss::default_for(target.task), target, &link, &predictions).ok()?;
        let mut losses = scorer.row_losses(&predictions);
        if scorer.loss != Loss::PoissonDeviance
            && !forest.settings().balance
            && trees > forest.settings().trees
        {
            losses
                .iter_mut()
                .enumerate()
                .for_each(|(row, loss)| *loss = forest.expected_error(row, trees).unwrap_or(*loss));
        }
        Some(Self { cost: scorer.average(losses), baseline: scorer.baseline() })
    }

    pub fn skill(&self, data: &Dataset) -> Figure {
        let ratio = self.cost.over(&self.baseline);
        Figure { value: 100.0 * (1.0 - ratio.value), se: 100.0 * ratio.se(data.clusters()) }
    }
}

/// A refit beside the forest of the same bags that it is compared with.
pub struct Experiment {
    pub forest: Forest,
    pub skill: Figure,
    /// The skill that the change cost.
    pub lost: Figure,
}

/// One measure under one loss, in skill points.
pub struct Measured {
    /// For each predictor, then each group.
    pub figures: Vec<Figure>,
    /// Each with its Monte Carlo error, which pairing does not remove.
    estimates: Vec<(Estimate, f64)>,
}

impl Measured {
    pub fn new(entry: &Importance) -> Self {
        let scale = 100.0 / entry.baseline.unwrap_or(f64::NAN);
        let mut measured = Self { figures: Vec::new(), estimates: Vec::new() };
        for value in &entry.values {
            let [points, se] =
                [value.value, value.error()].map(|number| scale * number.unwrap_or(f64::NAN));
            measured.figures.push(Figure { value: points, se });
            let influences = value.influences.iter().map(|influence| scale * influence).collect();
            measured
                .estimates
                .push((Estimate { value: points, influences }, scale * value.mc_se.unwrap_or(0.0)));
        }
        measured
    }

    /// The values at `indices`.
    pub fn select(&self, indices: &[usize]) -> Self {
        let (figures, estimates) = indices
            .iter()
            .map(|&index| (self.figures[index], self.estimates[index].clone()))
            .unzip();
        Self { figures, estimates }
    }

    pub fn append(&mut self, mut other: Self) {
        self.figures.append(&mut other.figures);
        self.estimates.append(&mut other.estimates);
    }

    /// The value at `index` less those of `others`. Paired, where the influences were kept.
    pub fn less(&self, index: usize, others: &[usize], data: &Dataset) -> Figure {
        let subtract = |rest: Estimate, &other: &usize| rest.minus(&self.estimates[other].0);
        let rest = others.iter().fold(self.estimates[index].0.clone(), subtract);
        let pooled = |error: &dyn Fn(usize) -> f64| {
            others.iter().chain([&index]).map(|&one| error(one).powi(2)).sum::<f64>().sqrt()
        };
        let se = match rest.influences.is_empty() {
            true => pooled(&|one| self.figures[one].se),
            false => rest.se(data.clusters()).max(pooled(&|one| self.estimates[one].1)),
        };
        Figure { value: rest.value, se }
    }
}

pub struct Lab<'a> {
    pub subject: &'a Subject<'a>,
    pub forest: &'a Forest,
    pub data: &'a Dataset,
    pub runtime: &'a Runtime,
    pub budget: Budget,
    pub score: Score,
    pub skill: Figure,
    /// The least difference that is worth a reader's attention.
    pub material: f64,
    /// The small forest that experiments are paired with.
    pub pilot: Forest,
    pub pilot_score: Score,
    pub relied_on: Measured,
    pub lost: Measured,
    /// Shares, by predictor.
    pub impurity: Vec<f64>,
    pub corrected: Vec<f64>,
    /// The predictors by permutation importance, strongest first.
    pub order: Vec<usize>,
}

impl<'a> Lab<'a> {
    /// `None` if the forest has no OOB loss to examine, or the target does not vary.
    pub fn new(
        subject: &'a Subject<'a>,
        [impurity, corrected, relied_on, lost]: [&Importance; 4],
        budget: Budget,
    ) -> Result<Option<Self>> {
        let (forest, runtime) = (&subject.forest, subject.runtime);
        let (data, pilot) = (forest.data(), forest.regrowable(budget.experiment_trees, runtime)?);
        let scores = Score::of(forest, 0).zip(Score::of(&pilot, forest.settings().trees));
        let Some((score, pilot_score)) =
            scores.filter(|(score, _)| score.skill(data).se.is_finite())
        else {
            return Ok(None);
        };
        let (skill, count) = (score.skill(data), data.predictors().len());
        let values = |entry: &Importance| {
            entry.values[..count].iter().map(|value| value.value.unwrap_or(0.0)).collect()
        };
        Ok(Some(Self {
            order: strongest_first(&values(relied_on) as &Vec<f64>),
            relied_on: Measured::new(relied_on),
            lost: Measured::new(lost),
            impurity: shares(values(impurity)),
            corrected: shares(values(corrected)),
            material: (skill.value * MATERIAL_SHARE).clamp(MATERIAL.0, MATERIAL.1),
            subject,
            forest,
            data,
            runtime,
            budget,
            score,
            skill,
            pilot,
            pilot_score,
        }))
    }

    pub fn predictor(&self, index: usize) -> &'a Predictor {
        &self.data.predictors()[index]
    }

    pub fn name(&self, index: usize) -> String {
        self.predictor(index).name.clone()
    }

    pub fn names(&self, indices: &[usize]) -> Vec<String> {
        indices.iter().map(|&index| self.name(index)).collect()
    }

    /// The leading predictors that the forest relies on beyond doubt.
    pub fn leaders(&self) -> Vec<usize> {
        let matters =
            |&index: &usize| self.relied_on.figures[index].clears(self.material / 2.0, 2.0);
        self.order.iter().copied().take(LEADERS).filter(matters).collect()
    }

    /// What is lost without a predictor, net of what the forest gains from losing a useless one. With
    /// a small mtry that gain is large, since the draws then fall on better predictors.
    pub fn net_lost(&self, index: usize) -> Figure {
        let is_useless = |other: &&usize| !self.relied_on.figures[**other].clears(0.0, 2.0);
        let useless: Vec<f64> = self
            .order
            .iter()
            .filter(is_useless)
            .map(|&other| self.lost.figures[other].value)
            .collect();
        let gain = -(useless.iter().sum::<f64>() / useless.len().max(1) as f64).min(0.0);
        Figure { value: self.lost.figures[index].value + gain, ..self.lost.figures[index] }
    }

    pub fn stream(&self, check: super::Check) -> Stream {
        Key::new(self.forest.settings().seed, Purpose::Experiment).child(check as u64).stream()
    }

    /// A rise in loss, in skill points.
    pub fn points(&self, rise: &Estimate, data: &Dataset) -> Figure {
        let scale = 100.0 / self.score.baseline.value;
        Figure { value: scale * rise.value, se: scale * rise.se(data.clusters()) }
    }

    /// A refit's score, as it would be with as many trees as the forest under diagnosis.
    pub fn score(&self, forest: &Forest) -> Option<Score> {
        Score::of(forest, self.forest.settings().trees)
    }

    /// Compares `forest` with the one that scored `before`.
    pub fn compare(&self, forest: Forest, before: &Score) -> Experiment {
        let unknown = Figure { value: f64::NAN, se: f64::NAN };
        let figures = |score: Score| {
            (
                score.skill(forest.data()),
                self.points(&score.cost.minus(&before.cost), forest.data()),
            )
        };
        let (skill, lost) = self.score(&forest).map_or((unknown, unknown), figures);
        Experiment { forest, skill, lost }
    }

    /// The pilot forest's settings on other `data`.
    pub fn grow(&self, data: Dataset, barred: &[usize]) -> Result<Forest> {
        let settings = self.pilot.settings();
        let mtry = settings.mtry.min(data.predictors().len());
        Forest::grow(data, Settings { mtry, ..settings.clone() }, barred, self.runtime)
    }

    pub fn refit_without(&self, barred: &[usize]) -> Result<Experiment> {
        Ok(self.compare(self.grow(self.data.clone(), barred)?, &self.pilot_score))
    }

    /// Refits with each predictor in place of the one at its index, or appended if that is past the end.
    pub fn refit_with(
        &self,
        changes: impl IntoIterator<Item = (usize, Predictor)>,
    ) -> Result<Experiment> {
        let mut predictors = self.data.predictors().to_vec();
        for (index, predictor) in changes {
            match predictors.get_mut(index) {
                Some(old) => *old = Arc::new(predictor),
                None => predictors.push(Arc::new(predictor)),
            }
        }
        Ok(self.compare(
            self.grow(self.data.with_predictors(predictors, self.runtime), &[])?,
            &self.pilot_score,
        ))
    }
}

/// Each positive value's share of the positive values. The others get none.
pub fn shares(values: Vec<f64>) -> Vec<f64> {
    let total: f64 = values.iter().map(|value| value.max(0.0)).sum();
    values.iter().map(|value| value.max(0.0) / total.max(f64::MIN_POSITIVE)).collect()
}

/// The indices of `values`, largest first. Equal values keep their order.
pub fn strongest_first(values: &[f64]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_by(|&a, &b| values[b].total_cmp(&values[a]));
    order
}
