//! The words and chart for levels, or combinations of levels, that have very few rows.

use maud::{Markup, html};
use silvics_diagnose::{RareDriver, RareLevels};

use super::{CheckReport, Context, Wording, charts};
use crate::chart::Dot;
use crate::names::name;
use crate::numbers::{counted, percent, whole_percent};
use crate::prose::{rough_percent, some_names};

pub struct Report;

impl CheckReport for Report {
    type Figures = RareLevels;

    const TOPIC: &str = "rare levels";

    fn rule() -> String {
        let thresholds = RareLevels::THRESHOLDS;
        format!(
            "A level with under {} rows is rare. There is a note from {} rare levels, or if {} of \
             the rows are in rare combinations of two factors. Rare levels mislead if pooling \
             them lowers their factor's impurity by {}.",
            thresholds.rare_below,
            thresholds.min_levels,
            whole_percent(thresholds.sparse_together),
            whole_percent(thresholds.pooling_takes),
        )
    }

    fn wording(found: &RareLevels, context: &Context<'_>) -> Wording {
        match &found.driver {
            Some(driver) => levels_that_draw_splits(driver, found.threshold),
            None => levels_that_are_only_rare(found, context.predictors()),
        }
    }

    fn chart(found: &RareLevels, _: &Context<'_>) -> Markup {
        let Some(driver) = &found.driver else { return html! {} };
        let rows = [
            Dot::percent("as it is", driver.impurity),
            Dot::percent("rare levels pooled", driver.impurity_pooled),
        ];
        charts::exact_values("The factor's share of impurity", "% of all impurity", rows)
    }
}

fn levels_that_draw_splits(driver: &RareDriver, threshold: f64) -> Wording {
    Wording::new(
        format!(
            "Rare levels of {} draw splits: {} of its rows are in levels with under {threshold} rows.",
            name(&driver.predictor),
            rough_percent(driver.rows)
        ),
        format!(
            "Pooling them takes its share of impurity from {} to {}.",
            percent(driver.impurity),
            percent(driver.impurity_pooled)
        ),
        "Merge them into broader levels, and do not quote impurity.",
    )
}

fn levels_that_are_only_rare(found: &RareLevels, predictors: &[String]) -> Wording {
    let threshold = found.threshold;
    let mut claims = Vec::new();
    if found.levels > 0 {
        let factors = &predictors[..predictors.len().min(found.factors)];
        claims.push(format!(
            "{} of {} {} under {threshold} rows.",
            counted(found.levels, "level"),
            some_names(factors, 3),
            if found.levels == 1 { "has" } else { "have" }
        ));
    }
    if let Some((first, second, share)) = &found.sparse_pair {
        claims.push(format!(
            "{} of the rows are in combinations of {} and {} with under {threshold} rows.",
            rough_percent(*share),
            name(first),
            name(second)
        ));
    }
    Wording::new(claims.join(" "), "Predictions for such rows rest on little.", "")
}
