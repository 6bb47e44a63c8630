//! The words and chart for rows that are copies, or that repeat a unit such as a patient.

use maud::Markup;
use silvics_diagnose::{Change, DependentRows};

use super::{CheckReport, Context, Wording, charts};
use crate::chart::Dot;
use crate::names::name;
use crate::numbers::{count, counted, whole_percent};
use crate::prose::{some_names, with_error, without_error};

pub struct Report;

impl CheckReport for Report {
    type Figures = DependentRows;

    const TOPIC: &str = "repeated units";
    const CASTS_DOUBT_ON_SKILL: bool = true;

    fn rule() -> String {
        let thresholds = DependentRows::THRESHOLDS;
        format!(
            "The estimate misleads if skill is {} points lower when whole units are sampled than \
             when random sets of rows are. It is invalid if that gap is {} points and {} of the \
             skill, or if it multiplies the loss by {}.",
            thresholds.misleading_gap,
            thresholds.invalid_gap,
            whole_percent(thresholds.invalid_share),
            thresholds.invalid_loss_ratio,
        )
    }

    fn wording(found: &DependentRows, context: &Context<'_>) -> Wording {
        let wording =
            if found.key.is_empty() { copies(found) } else { repeated_units(found, context) };
        wording.concluded_as(format!(
            "The rows are not independent: skill was {} on units already seen, but {} on new units.",
            without_error(found.skill_seen),
            without_error(found.skill_new)
        ))
    }

    fn chart(found: &DependentRows, context: &Context<'_>) -> Markup {
        let rows = [
            Dot::new("units already seen", found.skill_seen),
            Dot::new("new units", found.skill_new),
        ];
        charts::skills("Skill by what is sampled", rows, context)
    }

    fn corrected_skill(found: &DependentRows, _: &Context<'_>) -> Option<Dot> {
        let label = if found.without.is_empty() { "on new units" } else { "and on new units" };
        Some(Dot::new(label, found.skill_new))
    }
}

/// Words the case in which rows are exact copies of each other.
fn copies(found: &DependentRows) -> Wording {
    let rows = counted(found.rows, "row");
    let units = count(found.units);
    match &found.oversampled {
        Some(class) => Wording::new(
            format!("Class {} looks oversampled: {rows} are copies of {units} units.", name(class)),
            evidence(found),
            "Remove the copies, and use --balance or --class-weight instead.",
        ),
        None => Wording::new(
            format!("{rows} are exact copies of {units} units."),
            evidence(found),
            "Remove the copies, or number the units in a column and give it to --cluster.",
        ),
    }
}

/// Words the case in which the values of some predictors tell which unit a row belongs to.
fn repeated_units(found: &DependentRows, context: &Context<'_>) -> Wording {
    let claim = format!(
        "Rows come in units: {} fall into {} groups that share {}, by which the forest can recognise them.",
        counted(found.rows, "row"),
        count(found.units),
        some_names(context.predictors(), 3)
    );
    if let [column] = &found.key[..] {
        let advice = "To judge it on new units, sample whole ones, best by their id.";
        Wording::new(claim, evidence(found), advice).with_remedy(Change::Cluster(column.clone()))
    } else {
        let advice = "To judge it on new units, add their id as a column and give it to --cluster.";
        Wording::new(claim, evidence(found), advice)
    }
}

fn evidence(found: &DependentRows) -> String {
    let skill = if found.without.is_empty() {
        "Skill".into()
    } else {
        format!("Without {}, skill", some_names(&found.without, 1))
    };
    format!(
        "{skill} is {} on rows of units already seen, but {} on new units (gap {}).",
        without_error(found.skill_seen),
        without_error(found.skill_new),
        with_error(found.gap)
    )
}
