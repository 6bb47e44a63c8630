//! The words and chart for measures that disagree when no other finding says why.

use maud::Markup;
use silvics_diagnose::{Disagreement, Unexplained};

use super::{CheckReport, Context, Wording, charts};
use crate::chart::Dot;
use crate::names::name;
use crate::numbers::percent;
use crate::prose::loses_or_gains;

pub struct Report;

impl CheckReport for Report {
    type Figures = Unexplained;

    const TOPIC: &str = "other disagreements";
    const IS_LISTED_WHEN_PASSED: bool = false;

    fn rule() -> String {
        let thresholds = Unexplained::THRESHOLDS;
        format!(
            "Two measures disagree if one gives a leading predictor {} times what the other does, \
             and they lie {} material differences apart. That is reported if no other finding \
             accounts for it. It gets only a note if impurity is one of the two.",
            thresholds.times, thresholds.material_differences,
        )
    }

    fn wording(found: &Unexplained, context: &Context<'_>) -> Wording {
        let sentence = |disagreement: &Disagreement| {
            format!(
                "{} has {} of impurity; the forest {} when it is shuffled, and {} when it is dropped.",
                name(&disagreement.predictor),
                percent(disagreement.impurity),
                loses_or_gains(disagreement.relied_on),
                loses_or_gains(disagreement.lost)
            )
        };
        let evidence: Vec<String> = found.disagreements.iter().take(2).map(sentence).collect();
        Wording::new(
            format!(
                "The measures disagree on {}, and no experiment confirmed why.",
                context.named_predictors()
            ),
            evidence.join(" "),
            "Name the measure whenever you quote a rank.",
        )
    }

    fn chart(found: &Unexplained, _: &Context<'_>) -> Markup {
        let row = |disagreement: &Disagreement| {
            Dot::pair(&disagreement.predictor, disagreement.relied_on, disagreement.lost)
        };
        charts::shuffled_against_dropped(found.disagreements.iter().map(row))
    }
}
