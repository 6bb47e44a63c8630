//! The evidence for two predictors that change places between two rankings.

use maud::Markup;
use silvics_diagnose::{Flip, Ranking};

use super::Context;
use crate::chart::{Dot, Dots, ERROR_BARS, figure};
use crate::prose::without_error;

/// Says which predictor leads in each ranking. `condition` tells the rankings apart, as in "by
/// AUC".
pub fn evidence(
    flip: &Flip,
    context: &Context<'_>,
    condition: impl Fn(&Ranking) -> String,
) -> String {
    // The first predictor leads in the first ranking, and the second in the second.
    let [first, second] = [0, 1].map(|leader| {
        let ranking = &flip.rankings[leader];
        let value =
            |place: usize| ranking.values.get(place).copied().map_or(String::new(), without_error);
        format!(
            "{} leads {} ({} to {})",
            context.named_predictor(leader),
            condition(ranking),
            value(leader),
            value(1 - leader)
        )
    });
    format!("In permutation importance, {first} and {second}.")
}

/// Draws both predictors in both rankings. `label` names a ranking in the legend.
pub fn chart(flip: &Flip, context: &Context<'_>, label: impl Fn(&Ranking) -> String) -> Markup {
    let [first, second] = &flip.rankings;
    let values = first.values.iter().zip(&second.values);
    let rows = context
        .predictors()
        .iter()
        .zip(values)
        .map(|(predictor, (&a, &b))| Dot::pair(predictor, a, b));
    let series = vec![label(first), label(second)];
    let dots = Dots { series, ..Dots::new("% of a constant's loss", rows) };
    figure("Permutation importance", ERROR_BARS, dots.draw())
}
