//! The words and chart for a few extreme targets that decide the skill.

use maud::Markup;
use silvics_diagnose::ExtremeRows;

use super::{CheckReport, Context, Wording, charts};
use crate::chart::Dot;
use crate::numbers::{count, whole_percent};
use crate::prose::{agree, joined, rough_percent, without_error};

pub struct Report;

impl CheckReport for Report {
    type Figures = ExtremeRows;

    const TOPIC: &str = "extreme targets";

    fn rule() -> String {
        let thresholds = ExtremeRows::THRESHOLDS;
        format!(
            "A target is extreme if it lies {} times as far from the median as {} of the others \
             do. Such rows are named if they hold {} of the squared distance from it. They \
             mislead if a refit without them has skill and gains {} points, and make the estimate \
             invalid if they also leave a skill under {}.",
            thresholds.times_as_far,
            whole_percent(thresholds.ordinary_share),
            whole_percent(thresholds.share),
            thresholds.gain,
            thresholds.invalid_below,
        )
    }

    fn wording(found: &ExtremeRows, context: &Context<'_>) -> Wording {
        let unnamed = found.count.saturating_sub(found.rows.len());
        let more = (unnamed > 0).then(|| format!("{} more", count(unnamed)));
        let numbers = joined(found.rows.iter().map(usize::to_string).chain(more));
        let either = |one, several| agree(&found.rows, one, several);
        Wording::new(
            format!(
                "{} {numbers} {} of {}, which {} {} of its variation.",
                either("Data row", "Data rows"),
                either("has an extreme value", "have extreme values"),
                context.target(),
                either("holds", "hold"),
                rough_percent(found.share),
            ),
            format!(
                "Without {}, skill goes from {} to {}.",
                either("that row", "those rows"),
                without_error(found.skill),
                without_error(found.skill_without)
            ),
            "Correct a value that is a mistake, or leave it blank. If it is real, consider a \
             logarithm of the target.",
        )
    }

    fn chart(found: &ExtremeRows, context: &Context<'_>) -> Markup {
        charts::skill_with_and_without(found.skill, found.skill_without, context)
    }

    fn corrected_skill(found: &ExtremeRows, _: &Context<'_>) -> Option<Dot> {
        Some(Dot::new("without extreme rows", found.skill_without))
    }
}
