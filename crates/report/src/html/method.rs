//! What was checked, what the figures mean, and how to get them again.

use maud::{Markup, html};
use silvics_diagnose::{Measure, Results};

use super::classed_table;
use crate::checks;
use crate::names::question;
use crate::numbers::counted;
use crate::prose::verdict::economies;
use crate::prose::{command, heading};
use crate::tables::{Table, row};

fn definition(measure: Measure) -> &'static str {
    match measure {
        Measure::Impurity => {
            "The fall in impurity at its splits, per tree. It is randomForest's IncNodePurity or MeanDecreaseGini and ranger's impurity; its share is close to scikit-learn's feature_importances_."
        }
        Measure::ImpurityCorrected => {
            "The same splits, judged by the OOB rows (Zhou and Hooker 2021). A useless predictor scores about zero however many values it has."
        }
        Measure::Permutation => {
            "The rise in the loss of the pooled OOB prediction when it is shuffled afresh for each tree. It is about half of what randomForest and ranger print."
        }
        Measure::PermutationPerTree => {
            "The mean rise in each tree's own OOB loss. It is ranger's permutation importance, and randomForest's with scale = FALSE."
        }
        Measure::Conditional => {
            "As per tree, but shuffled only among rows alike in the related predictors (Debeer and Strobl 2020)."
        }
        Measure::DropColumn => {
            "The rise in OOB loss when the same trees are grown again without it. It has the scale of permutation."
        }
        Measure::LinearAic => "The rise in AIC, as R's drop1 gives it.",
        Measure::MinDepth => "The mean depth of its first split, with the root at 0.",
    }
}

pub fn section(results: &Results) -> Markup {
    let Some(diagnosis) = &results.diagnosis else { return html! {} };
    let checks = diagnosis.checks.iter().map(|result| {
        let outcome = match (&result.skipped, result.findings) {
            (Some(reason), _) => format!("skipped: {reason}"),
            (None, 0) => "passed".into(),
            (None, findings) => counted(findings, "finding"),
        };
        let check = checks::describe(result.check);
        row![check.topic, outcome, check.rule]
    });
    let mut measures: Vec<Measure> = results.importance.iter().map(|entry| entry.measure).collect();
    measures.dedup();
    html! {
        h2 { "Checks" }
        @if let Some(material) = diagnosis.material { p { "Here a difference is material from " (format!("{material:.2}")) " skill points. " (economies(results).unwrap_or_default()) } }
        (classed_table(&Table::new(row!["", "outcome", "fires when"], checks), "words checks"))
        h2 { "Definitions and settings" }
        dl {
            dt { "Out of bag (OOB)" }
            dd { "Each row is predicted only by the trees that did not see it." }
            dt { "Skill point" }
            dd { "One percent of the loss of the best constant prediction. Skill is 0 for a constant and 100 for perfect predictions." }
            dt { "Standard error" }
            dd { "From the paired differences of the rows' losses, or the Monte Carlo error where that is larger. It is about this forest, and is somewhat too small for claims about new data sets." }
            @for measure in measures { dt { (measure) } dd { (question(measure)) " " (definition(measure)) } }
            dt { "Settings" }
            dd { (heading::settings_line(results)) "." }
            dt { "Fingerprint of the target" }
            dd { code { (results.data.fingerprints.target.values) "-" (results.data.fingerprints.target.order) } }
            dt { "To repeat" }
            dd { code { (command::diagnose(results, &[])) } " Add " code { "--json FILE" } " or " code { "--csv FILE" } " for every figure." }
        }
    }
}
