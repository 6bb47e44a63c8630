//! The words and chart for a forest that does not beat a constant prediction.

use maud::Markup;
use silvics_diagnose::{Figure, NoSkill, Ordering};

use super::{CheckReport, Context, Wording, charts};
use crate::chart::Dot;
use crate::prose::with_error;

pub struct Report;

impl CheckReport for Report {
    type Figures = NoSkill;

    const TOPIC: &str = "skill";

    fn rule() -> String {
        let thresholds = NoSkill::THRESHOLDS;
        format!(
            "Skill must lie more than {} standard errors above zero, or the forest is not shown \
             to beat a constant.",
            thresholds.errors,
        )
    }

    fn wording(found: &NoSkill, context: &Context<'_>) -> Wording {
        let statistic = match NoSkill::ordering_of(context.results.data.task) {
            Ordering::Auc => "AUC",
            Ordering::RankCorrelation => "The rank correlation of prediction and target",
        };
        let figures = format!(
            "Skill is {}. {statistic} is {:.2} +-{:.2}",
            with_error(found.skill),
            found.ordering.value,
            found.ordering.se
        );
        if found.orders_rows {
            Wording::new(
                "The forest does not beat a constant, though it does order the rows.",
                format!(
                    "{figures}, so there is a signal, but the predictions are poorly calibrated."
                ),
                "Use it to rank at most; larger leaves or more rows may help.",
            )
        } else {
            Wording::new(
                "The forest does not beat a constant.",
                format!("{figures}, so no signal is shown."),
                "Do not interpret its importances.",
            )
        }
    }

    fn chart(found: &NoSkill, context: &Context<'_>) -> Markup {
        let rows = [Dot::new("forest", found.skill), Dot::new("constant", Figure::default())];
        charts::skills("Skill against a constant", rows, context)
    }
}
