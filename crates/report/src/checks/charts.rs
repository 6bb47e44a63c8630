//! The kinds of chart that several checks use for their evidence.

use maud::Markup;
use silvics_diagnose::Figure;

use super::Context;
use crate::chart::{Dot, Dots, ERROR_BARS, figure};
use crate::names::skill_unit;

const SKILL_POINTS: &str = "skill points";

/// Draws the skill of several forests.
pub fn skills(title: &str, rows: impl IntoIterator<Item = Dot>, context: &Context<'_>) -> Markup {
    figure(title, ERROR_BARS, Dots::new(skill_unit(context.results), rows).draw())
}

/// Draws the skill of a forest with the finding's predictors, and of one without them.
pub fn skill_with_and_without(with: Figure, without: Figure, context: &Context<'_>) -> Markup {
    skills(
        "Skill with and without",
        [Dot::new("with", with), Dot::new("without", without)],
        context,
    )
}

/// Draws gains or losses in skill points.
pub fn points(title: &str, rows: impl IntoIterator<Item = Dot>) -> Markup {
    figure(title, ERROR_BARS, Dots::new(SKILL_POINTS, rows).draw())
}

/// Draws values that have no standard error.
pub fn exact_values(title: &str, unit: &str, rows: impl IntoIterator<Item = Dot>) -> Markup {
    figure(title, "", Dots::new(unit, rows).draw())
}

/// Draws, for each predictor, what shuffling it costs beside what dropping it costs.
pub fn shuffled_against_dropped(rows: impl IntoIterator<Item = Dot>) -> Markup {
    let series = vec!["shuffled".into(), "dropped".into()];
    figure(
        "Shuffled against dropped",
        ERROR_BARS,
        Dots { series, ..Dots::new(SKILL_POINTS, rows) }.draw(),
    )
}
