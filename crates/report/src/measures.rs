//! All that a report says about each measure of importance. A new measure needs one entry in
//! [`words`].

use silvics_diagnose::{Loss, Measure};

use crate::losses::{change_in, cost_name, loss_name};

pub struct MeasureWords {
    /// The question that the measure answers.
    pub question: &'static str,
    /// How it is computed, and what other packages call it.
    pub definition: &'static str,
    unit: Unit,
}

/// What the values of a measure are.
enum Unit {
    /// They are changes in the loss `of` something.
    Loss { of: &'static str },
    /// They have a unit of their own, which is worded to fit each place where it stands.
    Own { above_table: &'static str, on_axis: &'static str, on_sweep_axis: &'static str },
}

const POOLED_LOSS: Unit = Unit::Loss { of: "the pooled OOB prediction" };
const PER_TREE_LOSS: Unit = Unit::Loss { of: "a single tree, on average" };

pub fn words(measure: Measure) -> MeasureWords {
    match measure {
        Measure::Impurity => MeasureWords {
            question: "What do the trees split on?",
            definition: "The fall in impurity at its splits, per tree. It is randomForest's IncNodePurity or MeanDecreaseGini and ranger's impurity; its share is close to scikit-learn's feature_importances_.",
            unit: Unit::Own {
                above_table: "Fall in impurity per tree",
                on_axis: "% of all impurity",
                on_sweep_axis: "fall in impurity per tree",
            },
        },
        Measure::ImpurityCorrected => MeasureWords {
            question: "What do they split on, without the reward for many cut points?",
            definition: "The same splits, judged by the OOB rows (Zhou and Hooker 2021). A useless predictor scores about zero however many values it has.",
            unit: Unit::Own {
                above_table: "Fall in impurity per tree, as the OOB rows judge it",
                on_axis: "corrected fall in impurity per tree",
                on_sweep_axis: "fall in impurity per tree",
            },
        },
        Measure::Permutation => MeasureWords {
            question: "What does this forest rely on?",
            definition: "The rise in the loss of the pooled OOB prediction when it is shuffled afresh for each tree. It is about half of what randomForest and ranger print.",
            unit: POOLED_LOSS,
        },
        Measure::PermutationPerTree => MeasureWords {
            question: "What does each tree rely on, as randomForest and ranger print it?",
            definition: "The mean rise in each tree's own OOB loss. It is ranger's permutation importance, and randomForest's with scale = FALSE.",
            unit: PER_TREE_LOSS,
        },
        Measure::Conditional => MeasureWords {
            question: "What does each tree rely on, given the related predictors?",
            definition: "As per tree, but shuffled only among rows alike in the related predictors (Debeer and Strobl 2020).",
            unit: PER_TREE_LOSS,
        },
        Measure::DropColumn => MeasureWords {
            question: "What is lost if the forest is grown without it?",
            definition: "The rise in OOB loss when the same trees are grown again without it. It has the scale of permutation.",
            unit: POOLED_LOSS,
        },
        Measure::LinearAic => MeasureWords {
            question: "What is lost if a linear model is fitted without it?",
            definition: "The rise in AIC, as R's drop1 gives it.",
            unit: Unit::Own {
                above_table: "Rise in AIC",
                on_axis: "Rise in AIC",
                on_sweep_axis: "rise in AIC on dropping",
            },
        },
        Measure::MinDepth => MeasureWords {
            question: "How near the root is it first used?",
            definition: "The mean depth of its first split, with the root at 0.",
            unit: Unit::Own {
                above_table: "Mean depth of its first split; smaller is stronger",
                on_axis: "mean depth; smaller is stronger",
                on_sweep_axis: "mean depth of the first split",
            },
        },
    }
}

impl MeasureWords {
    /// Says what the values in a table are, as a sentence without its full stop.
    pub fn unit(&self, loss: Option<Loss>) -> String {
        match self.unit {
            Unit::Loss { of } => format!("{} of {of}", loss.map(change_in).unwrap_or_default()),
            Unit::Own { above_table, .. } => above_table.into(),
        }
    }

    /// Labels the axis of a diagnosis's chart, where a change in loss is drawn in skill points.
    pub fn axis_label(&self, loss: Option<Loss>) -> String {
        match self.unit {
            Unit::Loss { .. } => format!("% of a constant's {}", loss.map_or("loss", cost_name)),
            Unit::Own { on_axis, .. } => on_axis.into(),
        }
    }

    /// Labels the axis of a sweep's chart, where the values are drawn as they are.
    pub fn sweep_axis_label(&self, loss: Loss) -> String {
        match self.unit {
            Unit::Loss { .. } => format!("rise in {}", loss_name(loss)),
            Unit::Own { on_sweep_axis, .. } => on_sweep_axis.into(),
        }
    }
}
