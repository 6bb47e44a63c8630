//! The words and chart for related predictors that cover for each other.

use maud::Markup;
use silvics_diagnose::RedundantGroup;

use super::{CheckReport, Context, Wording, charts};
use crate::chart::Dot;
use crate::numbers::whole_percent;
use crate::prose::{with_error, without_error};

pub struct Report;

impl CheckReport for Report {
    type Figures = RedundantGroup;

    const TOPIC: &str = "redundant groups";
    const IS_ABOUT_A_GROUP: bool = true;

    fn rule() -> String {
        let thresholds = RedundantGroup::THRESHOLDS;
        format!(
            "Predictors that share {} of their variation are dropped singly and together. They \
             are redundant if together they cost {} times the sum of what each costs, and \
             materially more than any one.",
            whole_percent(thresholds.related),
            thresholds.together,
        )
    }

    fn wording(found: &RedundantGroup, context: &Context<'_>) -> Wording {
        let members = found.lost_alone.len();
        let alone = if let [first, second] = found.lost_alone[..] {
            format!("{} or {}", without_error(first), without_error(second))
        } else {
            let most = found.lost_alone.iter().copied().max_by(|a, b| a.value.total_cmp(&b.value));
            format!("at most {}", without_error(most.unwrap_or_default()))
        };
        let all = if members == 2 { "both".into() } else { format!("all {members}") };
        Wording::new(
            format!("{} cover for each other.", context.named_predictors()),
            format!(
                "Dropping one costs {alone}, but dropping {all} costs {}.",
                with_error(found.lost_together)
            ),
            "Report them as one group, and keep at least one.",
        )
    }

    fn chart(found: &RedundantGroup, context: &Context<'_>) -> Markup {
        let together = Dot { hollow: true, ..Dot::new("all together", found.lost_together) };
        let members = context.predictors().iter().zip(&found.lost_alone);
        let alone = members.map(|(member, &lost)| Dot::new(member, lost));
        charts::points("Lost without each, and without all", [together].into_iter().chain(alone))
    }
}
