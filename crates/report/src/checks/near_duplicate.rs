//! The words for predictors that are nearly one thing. The finding is a list, so it has no chart.

use maud::{Markup, html};
use silvics_diagnose::NearDuplicate;

use super::{CheckReport, Context, Wording};
use crate::names::name;
use crate::numbers::{counted, whole_percent};
use crate::prose::some_of;

/// The message names this many sets, and this many members of each.
const MAX_NAMED: usize = 3;

pub struct Report;

impl CheckReport for Report {
    type Figures = NearDuplicate;

    const TOPIC: &str = "near-duplicates";

    fn rule() -> String {
        let thresholds = NearDuplicate::THRESHOLDS;
        format!(
            "Two predictors are near-duplicates if each explains {} of the other's variation.",
            whole_percent(thresholds.shared_variation),
        )
    }

    fn wording(found: &NearDuplicate, _: &Context<'_>) -> Wording {
        let sets = found.sets.iter().map(|set| set_name(set));
        Wording::new(
            format!("{} of near-duplicates:", counted(found.pairs, "pair")),
            format!("{}.", some_of(sets, MAX_NAMED)),
            "Each shares its importance with its twin.",
        )
    }

    fn chart(_: &NearDuplicate, _: &Context<'_>) -> Markup {
        html! {}
    }
}

/// Joins the members of a set with tildes, as in "a ~ b ~ c (and 2 others like them)".
fn set_name(set: &[String]) -> String {
    let shown = if set.len() <= MAX_NAMED + 1 { set.len() } else { MAX_NAMED };
    let members: Vec<String> = set[..shown].iter().map(|member| name(member)).collect();
    match set.len() - shown {
        0 => members.join(" ~ "),
        more => format!("{} (and {more} others like them)", members.join(" ~ ")),
    }
}
