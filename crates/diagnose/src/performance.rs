//! How well the OOB predictions do, beside a constant prediction.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use silvics_forest::{Clusters, Forest, Result, Runtime, Stage, Target, Task};
use strum::VariantArray;

use crate::estimate::finite;
use crate::{Better, Link, Loss, Predictions, Scorer};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Metric {
    pub value: Option<f64>,
    pub se: Option<f64>,
    /// The value for the best constant prediction.
    pub baseline: Option<f64>,
    pub better: Better,
    /// The share of the way from the baseline to perfection.
    pub skill: Option<f64>,
    pub skill_se: Option<f64>,
    /// Why there is no value.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

pub type Performance = BTreeMap<Loss, Metric>;

impl Metric {
    pub fn new(
        loss: Loss,
        (target, clusters): (&Target, Option<&Clusters>),
        link: &Link,
        predictions: &Predictions,
    ) -> Self {
        let better = loss.better();
        let (value, se, baseline, skill, skill_se) = Default::default();
        let empty = Self { value, se, baseline, better, skill, skill_se, reason: None };
        let scorer = match Scorer::new(loss, target, link, predictions) {
            Ok(scorer) => scorer,
            Err(reason) => return Self { reason: Some(reason), ..empty },
        };
        let (cost, constant) = (scorer.cost(predictions), scorer.baseline());
        let baseline = finite(loss.from_cost(constant.value));
        if !cost.value.is_finite() {
            return Self { baseline, reason: Some(ZERO_PREDICTION.into()), ..empty };
        }
        let ratio = cost.over(&constant);
        Self {
            value: Some(loss.from_cost(cost.value)),
            se: finite(cost.se(clusters)),
            baseline,
            skill: finite(1.0 - ratio.value),
            skill_se: finite(ratio.se(clusters)),
            ..empty
        }
    }
}

pub(crate) const ZERO_PREDICTION: &str =
    "a prediction of zero makes the deviance infinite; the poisson task never predicts zero";

/// Every metric that the target allows.
pub(crate) fn performance(forest: &Forest, runtime: &Runtime) -> Result<Performance> {
    let data = forest.data();
    let (link, predictions) = (Link::of(forest), Predictions::of(forest));
    let mut losses = Loss::VARIANTS.to_vec();
    losses.retain(|loss| loss.unmet_need(data.target()).is_none());
    let metric = |index: usize| {
        let rows = (data.target(), data.clusters());
        (losses[index], Metric::new(losses[index], rows, &link, &predictions))
    };
    Ok(runtime.map(Stage::Scoring, losses.len(), metric)?.into_iter().collect())
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClassResult {
    pub label: String,
    pub rows: usize,
    pub rows_scored: usize,
    /// Weighted, like the metrics.
    pub recall: Option<f64>,
    /// This class's row of the confusion table: its scored rows, by the class predicted.
    pub predicted: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CurvePoint {
    pub trees: usize,
    pub rows_scored: usize,
    pub value: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OobSummary {
    pub rows_scored: usize,
    /// They have no prediction, and no metric counts them.
    pub rows_never_oob: usize,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub classes: Vec<ClassResult>,
    /// The task's default loss against the number of trees.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub by_trees: Vec<CurvePoint>,
}

impl OobSummary {
    pub(crate) fn new(target: &Target, link: &Link, predictions: &Predictions) -> Self {
        let class = |(label, rows): (&String, usize)| ClassResult {
            label: label.clone(),
            rows,
            rows_scored: 0,
            recall: None,
            predicted: vec![0; target.classes.len()],
        };
        let mut classes: Vec<_> =
            target.classes.iter().zip(target.class_sizes()).map(class).collect();
        let scored = (0..predictions.rows()).filter(|&row| predictions.has(row));
        if target.task == Task::Classification {
            for row in scored.clone() {
                let class = &mut classes[target.class(row)];
                class.rows_scored += 1;
                class.predicted[link.class(predictions.row(row))] += 1;
            }
            if let Ok(scorer) = Scorer::new(Loss::Error, target, link, predictions) {
                let misses = scorer.class_means(&scorer.row_losses(predictions));
                for (class, missed) in classes.iter_mut().zip(misses) {
                    class.recall = missed.map(|missed| 1.0 - missed);
                }
            }
        }
        let rows_scored = scored.count();
        Self {
            rows_scored,
            rows_never_oob: predictions.rows() - rows_scored,
            classes,
            by_trees: Vec::new(),
        }
    }
}

/// The default loss of the first 1, 2, 3, 5, 7, 10, 15, ... trees.
pub(crate) fn loss_by_trees(forest: &Forest, runtime: &Runtime) -> Result<Vec<CurvePoint>> {
    let (target, link, all) = (forest.data().target(), Link::of(forest), forest.settings().trees);
    let decade = |power| [10, 15, 20, 30, 50, 70].map(|step| step * 10usize.pow(power) / 10);
    let mut sizes: Vec<usize> =
        (0..7).flat_map(decade).filter(|&size| size < all).chain([all]).collect();
    sizes.dedup();
    let mut points = Vec::new();
    forest.oob_by_size(&sizes, runtime, |oob| {
        let predictions = Predictions::from_oob(oob, target, &link);
        let scorer = Scorer::new(Loss::default_for(target.task), target, &link, &predictions);
        points.push(CurvePoint {
            trees: sizes[points.len()],
            rows_scored: (0..predictions.rows()).filter(|&row| predictions.has(row)).count(),
            value: scorer.ok().and_then(|scorer| finite(scorer.cost(&predictions).value)),
        });
    })?;
    Ok(points)
}
