//! The words and chart for a predictor that is a key or a row number.

use maud::Markup;
use silvics_diagnose::{Identifier, Severity};

use super::{CheckReport, Context, Wording, charts};
use crate::chart::Dot;
use crate::numbers::whole_percent;
use crate::prose::{agree, loses_or_gains, with_error, without_error};

pub struct Report;

impl CheckReport for Report {
    type Figures = Identifier;

    const TOPIC: &str = "identifiers";

    fn rule() -> String {
        let thresholds = Identifier::THRESHOLDS;
        format!(
            "A column looks like a key if it has a new name or serial number in {} of the rows. \
             It makes the estimate invalid if a refit without it loses {} points, and gets a note \
             otherwise.",
            whole_percent(thresholds.distinct_share),
            thresholds.invalid_from,
        )
    }

    fn wording(found: &Identifier, context: &Context<'_>) -> Wording {
        let names = context.named_predictors();
        let looks = agree(
            context.predictors(),
            "looks like a key or a row number",
            "look like keys or row numbers",
        );
        let it = agree(context.predictors(), "it", "them");
        let wording = if context.finding.severity == Severity::Invalid {
            Wording::new(
                format!("{names} {looks}, yet the forest predicts from {it}."),
                format!(
                    "Without {it} skill falls from {} to {}. Was the file sorted by the target, or in time?",
                    without_error(found.skill_with),
                    without_error(found.skill_without)
                ),
                format!("Unless new rows will follow the same pattern, leave {it} out."),
            )
            .with_verdict(format!(
                "Skill is {} with the {} {names}, and {} without {it}.",
                without_error(found.skill_with),
                agree(context.predictors(), "key", "keys"),
                with_error(found.skill_without)
            ))
        } else {
            Wording::new(
                format!("{names} {looks}."),
                format!("A refit without {it} {}.", loses_or_gains(found.lost)),
                format!("Leave {it} out."),
            )
        };
        wording.with_predictors_dropped(context)
    }

    fn chart(found: &Identifier, context: &Context<'_>) -> Markup {
        charts::skill_with_and_without(found.skill_with, found.skill_without, context)
    }

    fn corrected_skill(found: &Identifier, _: &Context<'_>) -> Option<Dot> {
        Some(Dot::new("without identifiers", found.skill_without))
    }
}
