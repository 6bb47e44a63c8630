//! The words and chart for two predictors whose order depends on mtry.

use maud::Markup;
use silvics_diagnose::Flip;

use super::{CheckReport, Context, Wording, flip};

pub struct Report;

impl CheckReport for Report {
    type Figures = Flip;

    const TOPIC: &str = "ranks by mtry";

    fn rule() -> String {
        let thresholds = Flip::THRESHOLDS;
        format!(
            "The forest is refitted with the usual mtry divided by {0} and multiplied by {0}. The \
             order depends on mtry if each of two predictors leads the other in some forest, \
             materially and by {1} standard errors.",
            thresholds.mtry_step, thresholds.errors,
        )
    }

    fn wording(found: &Flip, context: &Context<'_>) -> Wording {
        Wording::new(
            format!("The order of {} depends on mtry.", context.named_predictors()),
            flip::evidence(found, context, |ranking| format!("at mtry {}", ranking.mtry)),
            "It belongs to this forest's settings, so do not report it.",
        )
    }

    fn chart(found: &Flip, context: &Context<'_>) -> Markup {
        flip::chart(found, context, |ranking| format!("mtry {}", ranking.mtry))
    }
}
