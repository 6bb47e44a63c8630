//! The words and chart for held-out rows that differ from the training rows.

use maud::Markup;
use silvics_diagnose::{Drift, Figure, LostEffect};

use super::miscalibration::means;
use super::{CheckReport, Context, Wording, charts};
use crate::chart::Dot;
use crate::names::name;
use crate::numbers::whole_percent;
use crate::prose::{agree, cost, some_names, without_error};
use crate::sampling::{holdout_words, ranked_for};

/// The message says how many rows lie outside a predictor's training range from this share on.
const MANY_OUTSIDE: f64 = 0.1;

pub struct Report;

impl CheckReport for Report {
    type Figures = Drift;

    const TOPIC: &str = "drift";

    fn rule() -> String {
        let thresholds = Drift::THRESHOLDS;
        format!(
            "With a test table or time, held-out and OOB skill differ from {} points. A predictor has \
             shifted if {} of the rows lie elsewhere, and has lost its effect if under {} of its \
             permutation importance is left. Shifts alone get a note.",
            thresholds.gap,
            whole_percent(thresholds.distance),
            whole_percent(thresholds.effect_left),
        )
    }

    fn wording(found: &Drift, context: &Context<'_>) -> Wording {
        let results = context.results;
        let asked_for = results.held_out.as_ref().map(|own| holdout_words(&own.holdout).uses.new);
        let held_out = asked_for.or_else(|| ranked_for(results)).unwrap_or_default();
        let evidence =
            [shifts(found), lost_effects(&found.lost_effects), calibration(found)].join(" ");
        if !found.skill_differs {
            return Wording::new(
                format!(
                    "Some predictors are spread otherwise {held_out}, though the skill is much the same."
                ),
                evidence,
                "",
            );
        }
        let claim = format!(
            "The held-out rows differ from the training rows: skill is {} {held_out}, against {} out of bag.",
            without_error(found.skill),
            without_error(exactly(found.skill_out_of_bag))
        );
        Wording::new(claim, evidence, "Quote the held-out figure.")
    }

    fn chart(found: &Drift, _: &Context<'_>) -> Markup {
        let shifted =
            found.shifted.iter().map(|shift| Dot::percent(&shift.predictor, shift.distance));
        charts::exact_values(
            "How far each predictor shifted",
            "% of the rows that lie elsewhere",
            shifted,
        )
    }
}

fn exactly(value: f64) -> Figure {
    Figure { value, se: 0.0 }
}

fn shifts(found: &Drift) -> String {
    let names: Vec<String> = found.shifted.iter().map(|shift| shift.predictor.clone()).collect();
    let farthest = found.shifted.iter().find(|shift| shift.outside >= MANY_OUTSIDE);
    let outside = farthest.map_or(String::new(), |shift| {
        format!(
            ", and {} of the rows have a value of {} that their trees never saw",
            whole_percent(shift.outside),
            name(&shift.predictor)
        )
    });
    if names.is_empty() {
        "No leading predictor has shifted.".into()
    } else {
        format!("{} {} shifted{outside}.", some_names(&names, 3), agree(&names, "has", "have"))
    }
}

fn lost_effects(lost: &[LostEffect]) -> String {
    let Some(first) = lost.first() else { return "None has lost its effect.".into() };
    let names: Vec<String> = lost.iter().map(|own| own.predictor.clone()).collect();
    format!(
        "{} {}: shuffling {} costs {} out of bag, but {} here.",
        some_names(&names, 3),
        agree(&names, "has lost its effect", "have lost their effect"),
        name(&first.predictor),
        cost(exactly(first.relied_on_out_of_bag)),
        cost(exactly(first.relied_on))
    )
}

fn calibration(found: &Drift) -> String {
    let gain = found
        .recalibration_gain
        .map_or(String::new(), |gain| format!("; recalibrating gains {}", without_error(gain)));
    format!(
        "Here {}, and the calibration slope goes from {:.2} to {:.2}{gain}.",
        means(&found.calibration),
        found.calibration_out_of_bag.slope,
        found.calibration.slope
    )
}
