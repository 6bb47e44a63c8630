//! The words and chart for impurity that rewards a predictor for its many cut points.

use maud::Markup;
use silvics_diagnose::{Measure, PredictorSummary, Results, SplitBias};

use super::{CheckReport, Context, Wording};
use crate::chart::{Drawing, Plot, Series, Style, figure};
use crate::names::name;
use crate::numbers::percent;
use crate::overview::strongest_first;
use crate::prose::some_names;

/// The chart shows at most this many predictors, those with the most impurity.
const MAX_PLOTTED: usize = 40;

pub struct Report;

impl CheckReport for Report {
    type Figures = SplitBias;

    const TOPIC: &str = "split bias";

    fn rule() -> String {
        let thresholds = SplitBias::THRESHOLDS;
        format!(
            "Impurity is biased if it puts a predictor with many cut points level with one that \
             matters {} times as much. When both are shuffled into pure noise, the first must \
             still take {} times the impurity of the second. It gets only a note unless the first \
             is among impurity's top {}, ahead of one that matters {} times as much.",
            thresholds.times,
            thresholds.noise_ratio,
            thresholds.major_among,
            thresholds.major_times,
        )
    }

    fn wording(found: &SplitBias, _: &Context<'_>) -> Wording {
        let first = |names: &[String]| names.first().map_or(String::new(), |first| name(first));
        let claim = format!(
            "Impurity overrates {} and underrates {}: more cut points give more chances.",
            some_names(&found.overrated, 3),
            some_names(&found.underrated, 3)
        );
        let evidence = format!(
            "Shuffled into pure noise, a copy of {} still took {} of impurity, and one of {} only {}.",
            first(&found.overrated),
            percent(found.noise_like_overrated),
            first(&found.underrated),
            percent(found.noise_like_underrated)
        );
        Wording::new(claim, evidence, "Do not quote impurity.")
    }

    fn chart(found: &SplitBias, context: &Context<'_>) -> Markup {
        figure(
            "Impurity against distinct values",
            "Noise with many values earns impurity that noise with few does not.",
            impurity_by_distinct_values(found, context.results),
        )
    }
}

/// Plots the leading predictors, and the two shuffled copies that the experiment added.
fn impurity_by_distinct_values(found: &SplitBias, results: &Results) -> Option<Drawing> {
    let impurity = results.leading(Measure::Impurity)?;
    let predictors = &results.data.predictors;
    let point = |predictor: &PredictorSummary, share: f64| {
        (predictor.distinct.max(1) as f64, 100.0 * share)
    };

    let mut overrated = Vec::new();
    let mut others = Vec::new();
    let single_predictors =
        strongest_first(impurity).into_iter().filter(|&index| index < predictors.len());
    for index in single_predictors.take(MAX_PLOTTED) {
        let predictor = &predictors[index];
        let series =
            if found.overrated.contains(&predictor.name) { &mut overrated } else { &mut others };
        series.push(point(predictor, impurity.values[index].share.unwrap_or(0.0)));
    }

    let copy_of_first = |names: &[String], share: f64| {
        let original =
            predictors.iter().find(|predictor| Some(&predictor.name) == names.first())?;
        Some(point(original, share))
    };
    let noise = [
        copy_of_first(&found.overrated, found.noise_like_overrated),
        copy_of_first(&found.underrated, found.noise_like_underrated),
    ];
    let series = [
        Series::new("other predictors", Style::Scatter, others),
        Series::new("overrated", Style::Scatter, overrated),
        Series::new("pure noise", Style::Scatter, noise.into_iter().flatten()),
    ];
    Plot::new("distinct values", "% of all impurity", series).logarithmic().draw()
}
