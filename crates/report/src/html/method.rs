//! What was checked, what the figures mean, and how to get them again.

use maud::{Markup, html};
use silvics_diagnose::{Check, Measure, Results};

use super::classed_table;
use crate::names::question;
use crate::numbers::counted;
use crate::prose::findings::topic;
use crate::prose::verdict::economies;
use crate::prose::{command, heading};
use crate::tables::{Table, row};

/// What makes a check fire.
fn rule(check: Check) -> &'static str {
    match check {
        Check::Identifier => {
            "A column with a new name or serial number in nearly every row; invalid if a refit without it loses 2 points."
        }
        Check::Leakage => {
            "Skill of 95 from one column alone, or one of its values that goes with one outcome, confirmed by a refit without it."
        }
        Check::DependentRows => {
            "Skill is 2 points lower when whole units are sampled than when random sets of rows are."
        }
        Check::NoSkill => "Skill is not above zero by a one-sided test at 5%.",
        Check::LeafSize => "A refit with the leaf size chosen by OOB loss gains materially.",
        Check::TooFewTrees => {
            "More trees gain materially, or Monte Carlo error exceeds a quarter of the leading values."
        }
        Check::Imbalance => {
            "Under half of a rare class is found, and a cut at its base rate does better."
        }
        Check::SplitBias => {
            "Impurity misranks two predictors, and shuffled copies of them show the same bias."
        }
        Check::RedundantGroup => {
            "Dropping related predictors together costs 1.4 times the sum of dropping each."
        }
        Check::Proxy => {
            "Shuffling a predictor costs materially, dropping it does not, and related ones take over."
        }
        Check::InformativeMissing => {
            "Filling the blanks at random costs skill, and biases the predictions for those rows."
        }
        Check::LossDependentRanking => {
            "Each of two predictors leads the other by 2.5 standard errors under some loss."
        }
        Check::SettingDependentRanking => "The same, at a third and at three times the usual mtry.",
        Check::Unexplained => "Two measures differ threefold, and no finding accounts for it.",
        Check::RareLevels => {
            "Levels or combinations with under 5 rows; misleading if pooling them lowers a factor's impurity by a quarter."
        }
        Check::Coding => {
            "A repeated value far from the rest, two spellings of a level, or numbers that gain when read as levels."
        }
        Check::NearDuplicate => "Two predictors share 90% of their variation.",
    }
}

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
        row![topic(result.check), outcome, rule(result.check)]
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
