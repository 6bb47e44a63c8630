//! The words and chart for trees that are too deep or too shallow.

use maud::Markup;
use silvics_diagnose::{Change, LeafSize};

use super::{CheckReport, Context, Wording, charts};
use crate::chart::Dot;
use crate::prose::{with_error, without_error};

pub struct Report;

impl CheckReport for Report {
    type Figures = LeafSize;

    const TOPIC: &str = "leaf size";

    fn rule() -> String {
        let thresholds = LeafSize::THRESHOLDS;
        format!(
            "The leaf size is wrong if a refit that chooses it by OOB loss gains {} times a \
             material difference.",
            thresholds.material_differences,
        )
    }

    fn wording(found: &LeafSize, context: &Context<'_>) -> Wording {
        let evidence = format!(
            "A refit with leaves of {} takes skill from {} to {} (gain {}).",
            found.better_leaf,
            without_error(found.skill),
            without_error(found.better_skill),
            with_error(found.gain)
        );
        let wording = if found.trees_are_too_deep(&context.results.settings.forest) {
            Wording::new(
                "The trees are too deep for this data.",
                evidence,
                "Overfitting also pushes importances below zero, so run it again.",
            )
        } else {
            Wording::new(
                "The trees are too shallow for this data.",
                evidence,
                "The importances may change too, so run it again.",
            )
        };
        wording.with_remedy(Change::MinLeaf(found.better_leaf))
    }

    fn chart(found: &LeafSize, context: &Context<'_>) -> Markup {
        let rows = [
            Dot::new("as fitted", found.skill),
            Dot::new("with the better size", found.better_skill),
        ];
        charts::skills("Skill by leaf size", rows, context)
    }

    fn corrected_skill(found: &LeafSize, _: &Context<'_>) -> Option<Dot> {
        Some(Dot::new(format!("with leaves of {}", found.better_leaf), found.better_skill))
    }
}
