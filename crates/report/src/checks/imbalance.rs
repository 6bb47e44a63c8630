//! The words and chart for a rare class that the forest seldom predicts.

use maud::Markup;
use silvics_diagnose::Imbalance;

use super::{CheckReport, Context, Wording, charts};
use crate::chart::Dot;
use crate::names::name;
use crate::numbers::{percent, significant, whole_percent};
use crate::prose::rough_percent;

pub struct Report;

impl CheckReport for Report {
    type Figures = Imbalance;

    const TOPIC: &str = "imbalance";

    fn rule() -> String {
        let thresholds = Imbalance::THRESHOLDS;
        format!(
            "A class is hidden if it has under {} of an equal share of the rows, and the forest \
             finds under {} of it. Judging each class against its base rate must also add {} to \
             the sum of the classes' recalls, unless the forest finds under {} of the class.",
            whole_percent(thresholds.rare),
            whole_percent(thresholds.missed),
            thresholds.gain,
            whole_percent(thresholds.never_predicted),
        )
    }

    fn wording(found: &Imbalance, context: &Context<'_>) -> Wording {
        let claim = format!(
            "The error of {} hides a missed class: the forest finds {} of {} ({} of the rows).",
            percent(found.error),
            rough_percent(found.recall),
            name(&found.class),
            percent(found.share)
        );
        let better_rule = if context.results.oob.classes.len() == 2 {
            format!("A cut at {}", significant(found.share, 2))
        } else {
            "Judging each class against its base rate".into()
        };
        let evidence = format!(
            "{better_rule} finds {}, and takes balanced accuracy from {:.2} to {:.2}.",
            rough_percent(found.recall_at_base_rate),
            found.balanced_accuracy,
            found.balanced_accuracy_at_base_rate
        );
        let advice = if found.no_cut_helps {
            "No cut surely helps, so the class needs other predictors. Do not quote accuracy."
        } else {
            "Choose the cut from what each mistake costs, and do not quote accuracy."
        };
        Wording::new(claim, evidence, advice)
    }

    fn chart(found: &Imbalance, _: &Context<'_>) -> Markup {
        let unit = format!("% of {} found", name(&found.class));
        let rows = [
            Dot::percent("most probable class", found.recall),
            Dot::percent("against base rates", found.recall_at_base_rate),
        ];
        charts::exact_values("Recall of the missed class", &unit, rows)
    }
}
