//! The words and chart for two predictors whose order depends on mtry.

use maud::Markup;
use silvics_diagnose::Flip;

use super::{CheckReport, Context, Wording, flip};

pub struct Report;

impl CheckReport for Report {
    type Figures = Flip;

    const TOPIC: &str = "ranks by mtry";

    fn rule() -> String {
        "The same, at a third and at three times the usual mtry.".into()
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
