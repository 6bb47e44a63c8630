//! How well the OOB predictions do, beside a constant prediction.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use silvics_forest::{Forest, Result, Runtime, Stage, Target};

use crate::estimate::finite;
use crate::{Better, Evaluation, Loss, Reason};

/// How well the predictions do under one loss.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[deny(missing_docs)]
pub struct Metric {
    /// The value, unless it could not be computed.
    pub value: Option<f64>,
    /// Its standard error, unless the independent rows or clusters are too few for one.
    pub se: Option<f64>,
    /// The value for the best constant prediction.
    pub baseline: Option<f64>,
    /// The direction in which the value improves.
    pub better: Better,
    /// The share of the baseline's loss that the forest removes: 0 for a constant prediction and 1
    /// for a perfect one. Reports show it times 100, as points.
    pub skill: Option<f64>,
    /// The standard error of the skill.
    pub skill_se: Option<f64>,
    /// Why there is no value.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<Reason>,
}

pub type Performance = BTreeMap<Loss, Metric>;

impl Metric {
    #[doc(hidden)]
    pub fn new(loss: Loss, evaluation: &Evaluation<'_>) -> Self {
        let scorer = match evaluation.scorer(loss) {
            Ok(scorer) => scorer,
            Err(reason) => return Self::missing(loss, reason),
        };
        let cost = scorer.cost(&evaluation.predictions);
        let constant = scorer.baseline();
        let baseline = finite(loss.value_of_cost(constant.value));
        if !cost.value.is_finite() {
            return Self { baseline, ..Self::missing(loss, Reason::ZeroPrediction) };
        }
        let ratio = cost.over(&constant);
        Self {
            value: Some(loss.value_of_cost(cost.value)),
            se: evaluation.error_bar(&cost),
            baseline,
            better: loss.better(),
            skill: finite(1.0 - ratio.value),
            skill_se: evaluation.error_bar(&ratio),
            reason: None,
        }
    }

    fn missing(loss: Loss, reason: Reason) -> Self {
        Self {
            value: None,
            se: None,
            baseline: None,
            better: loss.better(),
            skill: None,
            skill_se: None,
            reason: Some(reason),
        }
    }
}

/// Computes every metric that the target allows.
pub(crate) fn performance(evaluation: &Evaluation<'_>, runtime: &Runtime) -> Result<Performance> {
    let mut losses = evaluation.response().losses().offered.to_vec();
    losses.retain(|loss| loss.unmet_need(evaluation.target).is_none());
    let metric = |index: usize| (losses[index], Metric::new(losses[index], evaluation));
    Ok(runtime.map(Stage::Scoring, losses.len(), metric)?.into_iter().collect())
}

/// How the rows of one class were predicted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClassResult {
    pub label: String,
    pub rows: usize,
    pub rows_scored: usize,
    /// The share of the class that was predicted rightly. It is weighted, like the metrics.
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
    /// These rows have no prediction, and no metric counts them.
    pub rows_never_oob: usize,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub classes: Vec<ClassResult>,
    /// The task's default loss against the number of trees.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub by_trees: Vec<CurvePoint>,
}

impl OobSummary {
    /// The classes' sizes are those of the `trained` target.
    pub(crate) fn new(evaluation: &Evaluation<'_>, trained: &Target) -> Self {
        let rows_scored = evaluation.scored_rows().count();
        let has_classes = evaluation.target.task.has_classes();
        Self {
            rows_scored,
            rows_never_oob: evaluation.judged_rows - rows_scored,
            classes: if has_classes { class_results(evaluation, trained) } else { Vec::new() },
            by_trees: Vec::new(),
        }
    }
}

fn class_results(evaluation: &Evaluation<'_>, trained: &Target) -> Vec<ClassResult> {
    let Evaluation { target, correction, predictions, .. } = evaluation;
    let unscored = |(label, rows): (&String, usize)| ClassResult {
        label: label.clone(),
        rows,
        rows_scored: 0,
        recall: None,
        predicted: vec![0; target.classes.len()],
    };
    let mut classes: Vec<_> =
        target.classes.iter().zip(trained.class_sizes()).map(unscored).collect();
    for row in evaluation.scored_rows() {
        let class = &mut classes[target.class(row)];
        class.rows_scored += 1;
        class.predicted[correction.class(predictions.row(row))] += 1;
    }
    if let Ok(scorer) = evaluation.row_scorer(Loss::Error) {
        for (class, recall) in classes.iter_mut().zip(scorer.recalls(predictions)) {
            class.recall = recall;
        }
    }
    classes
}

/// The task's own loss for the first 1, 2, 3, 5, 7, 10, 15, 20 and so on of the trees, and for all.
pub(crate) fn loss_by_trees(forest: &Forest, runtime: &Runtime) -> Result<Vec<CurvePoint>> {
    let all = forest.settings().trees;
    let decade = |power| [10, 15, 20, 30, 50, 70].map(|step| step * 10usize.pow(power) / 10);
    let mut sizes: Vec<usize> =
        (0..7).flat_map(decade).filter(|&size| size < all).chain([all]).collect();
    sizes.dedup();
    let mut points = Vec::new();
    forest.oob_by_size(&sizes, runtime, |oob| {
        let evaluation = Evaluation::of_some_trees(forest, oob);
        let cost = evaluation.main_scorer().map(|scorer| scorer.cost(&evaluation.predictions));
        points.push(CurvePoint {
            trees: sizes[points.len()],
            rows_scored: evaluation.scored_rows().count(),
            value: cost.ok().and_then(|cost| finite(cost.value)),
        });
    })?;
    Ok(points)
}
