//! The words and chart for two predictors whose order depends on the loss.

use maud::Markup;
use silvics_diagnose::{Change, Flip};

use super::{CheckReport, Context, Wording, flip};
use crate::losses::loss_name;
use crate::numbers::whole_percent;

pub struct Report;

impl CheckReport for Report {
    type Figures = Flip;

    const TOPIC: &str = "ranks by loss";

    fn rule() -> String {
        let thresholds = Flip::THRESHOLDS;
        format!(
            "The order depends on the loss if, among the {} leading predictors, each of two leads \
             the other under some loss. Each lead must be material, {} standard errors, and {} of \
             the leader's value.",
            thresholds.compared,
            thresholds.errors,
            whole_percent(thresholds.share_of_own),
        )
    }

    fn wording(found: &Flip, context: &Context<'_>) -> Wording {
        let losses = found.rankings.iter().map(|ranking| ranking.loss).collect();
        Wording::new(
            format!("The order of {} depends on the loss.", context.named_predictors()),
            flip::evidence(found, context, |ranking| format!("by {}", loss_name(ranking.loss))),
            "Rank by the loss that matches the objective.",
        )
        .with_remedy(Change::Loss(losses))
    }

    fn chart(found: &Flip, context: &Context<'_>) -> Markup {
        flip::chart(found, context, |ranking| loss_name(ranking.loss).into())
    }
}
