//! The words and chart for a predictor that may carry the target itself.

use maud::Markup;
use silvics_diagnose::{Gate, Leakage, Severity};

use super::{CheckReport, Context, Wording, charts};
use crate::chart::Dot;
use crate::names::name;
use crate::numbers::{count, counted};
use crate::prose::{some_names, without_error};

pub struct Report;

impl CheckReport for Report {
    type Figures = Leakage;

    const TOPIC: &str = "leakage";
    const CASTS_DOUBT_ON_SKILL: bool = true;

    fn rule() -> String {
        let thresholds = Leakage::THRESHOLDS;
        format!(
            "silvics asks about a predictor that alone reaches a skill of {}, with at most 1/{} \
             of the loss of all the others. From a skill of {} and 1/{} of their loss, the \
             estimate is invalid. It also asks if one of a predictor's values nearly fixes the \
             outcome, and a refit without the predictor loses {} points.",
            thresholds.question.skill,
            thresholds.question.loss_ratio,
            thresholds.invalid.skill,
            thresholds.invalid.loss_ratio,
            thresholds.gate_cost,
        )
    }

    fn wording(found: &Leakage, context: &Context<'_>) -> Wording {
        let target = context.target();
        let suspect = context.named_predictor(0);
        let claim = if context.finding.severity == Severity::Invalid {
            format!("{suspect} is nearly a copy of {target}.")
        } else {
            format!("{suspect} may carry {target} itself.")
        };
        let symptom = match &found.gate {
            Some(gate) => gate_sentence(gate, &target),
            None => format!("Alone it reaches skill {:.1}.", found.alone),
        };
        let relatives = match context.predictors() {
            [] | [_] => String::new(),
            [_, relatives @ ..] => format!(" and its relatives ({})", some_names(relatives, 4)),
        };
        let evidence = format!(
            "{symptom} Without it{relatives} skill falls from {} to {}.",
            without_error(found.skill_with),
            without_error(found.skill_without)
        );
        Wording::new(claim, evidence, "Is it known before the outcome? If not, leave it out.")
            .with_predictors_dropped(context)
    }

    fn chart(found: &Leakage, context: &Context<'_>) -> Markup {
        charts::skill_with_and_without(found.skill_with, found.skill_without, context)
    }

    fn corrected_skill(found: &Leakage, context: &Context<'_>) -> Option<Dot> {
        Some(Dot::new(format!("without {}", context.predictors().join(", ")), found.skill_without))
    }
}

/// Says which value of the suspect nearly fixes the outcome, and in how many rows.
fn gate_sentence(gate: &Gate, target: &str) -> String {
    let value = gate.value.as_deref().map_or("blank".into(), name);
    format!(
        "Where it is {value}, {target} is {} in {} of {}.",
        name(&gate.outcome),
        count(gate.rows_with_both),
        counted(gate.rows_with_value, "row")
    )
}
