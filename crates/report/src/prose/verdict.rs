//! The verdict, what was checked, and a conclusion to paste into a report.

use silvics_diagnose::{Cause, CheckResult, Finding, Loss, Measure, Results, Severity, Value};

use super::{agree, capitalised, joined, rough_percent, some_of};
use crate::checks::{describe, describe_check_of, wording};
use crate::names::{label, loss_name, name};
use crate::numbers::{count, counted, figure, percent, points, points_with_error, significant};

/// The skill points under which a forest is weak.
const WEAK: f64 = 10.0;
/// The worst 1% of rows are worth a mention from this share of the loss.
const CONCENTRATED: f64 = 0.25;
const MAX_NAMED: usize = 6;

pub const LIMIT: &str = "This describes one forest's predictions, not causes.";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    NoEstimate,
    Invalid,
    NoSkill,
    Weak,
    Useful,
}

impl Standing {
    pub fn of(results: &Results) -> Self {
        let mut invalid =
            results.findings().iter().filter(|finding| finding.severity == Severity::Invalid);
        match (
            results.performance.get(&results.main_loss()).and_then(|metric| metric.skill),
            invalid.next(),
        ) {
            (None, _) => Self::NoEstimate,
            (_, Some(Finding { cause: Cause::NoSkill(_), .. })) => Self::NoSkill,
            (_, Some(_)) => Self::Invalid,
            (Some(skill), None) if 100.0 * skill < WEAK => Self::Weak,
            _ => Self::Useful,
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::NoEstimate => "No OOB estimate",
            Self::Invalid => "Do not trust the OOB estimate",
            Self::NoSkill => "No skill shown",
            Self::Weak => "Weak forest",
            Self::Useful => "Useful forest",
        }
    }

    /// Whether the importances must wait for a fault to be mended.
    pub fn is_provisional(self) -> bool {
        !matches!(self, Self::Weak | Self::Useful)
    }
}

/// "Brier score 0.140 against 0.202 for a constant: skill 30.8 +-1.2".
fn loss_phrase(results: &Results) -> String {
    let loss = results.main_loss();
    let Some((metric, skill)) =
        results.performance.get(&loss).and_then(|metric| Some((metric, metric.skill?)))
    else {
        return String::new();
    };
    let (value, baseline) = (figure(metric.value), figure(metric.baseline));
    format!(
        "{} {value} against {baseline} for a constant: skill {}",
        loss_name(loss),
        points_with_error(skill, metric.skill_se)
    )
}

/// The sentences that follow the verdict's title.
pub fn summary(results: &Results) -> Vec<String> {
    let numbered = || results.findings().iter().zip(1..);
    match Standing::of(results) {
        Standing::NoEstimate => {
            let reason = results.performance.values().find_map(|metric| metric.reason.as_deref());
            vec![format!("{}.", capitalised(reason.unwrap_or("the target does not vary")))]
        }
        Standing::Invalid => {
            let culprits = numbered()
                .filter(|(finding, _)| finding.severity == Severity::Invalid)
                .map(|(_, number)| number.to_string());
            let culprits: Vec<String> = culprits.collect();
            let verb = agree(&culprits, "finding", "findings");
            vec![format!(
                "It shows {}, but {verb} {} may inflate that.",
                loss_phrase(results),
                joined(culprits.clone())
            )]
        }
        standing => {
            let mut sentences = vec![format!("Out-of-bag {}.", loss_phrase(results))];
            sentences.extend(other_metrics(results));
            let doubts =
                numbered().filter(|(finding, _)| describe_check_of(finding).casts_doubt_on_skill);
            sentences.extend(
                doubts
                    .take(1)
                    .map(|(_, number)| format!("It may be too good: see finding {number}.")),
            );
            sentences.extend(reliance(results).filter(|_| standing != Standing::NoSkill));
            sentences
        }
    }
}

fn other_metrics(results: &Results) -> Vec<String> {
    let of =
        |loss| results.performance.get(&loss).and_then(|metric| metric.value.zip(metric.baseline));
    let calibration =
        results.diagnosis.as_ref().and_then(|diagnosis| diagnosis.calibration.as_ref());
    let mut sentences = Vec::new();
    sentences.extend(
        of(Loss::Auc).map(|(auc, _)| format!("AUC {auc:.*}.", if auc < 0.99 { 2 } else { 4 })),
    );
    sentences.extend(of(Loss::Error).map(|(error, baseline)| {
        format!("Error {} against {}.", percent(error), percent(baseline))
    }));
    sentences.extend(of(Loss::Mae).map(|(mae, baseline)| {
        format!("MAE {} against {}.", significant(mae, 3), significant(baseline, 3))
    }));
    if let (Some(cutoff), Some((recall, _)), Some(event)) = (
        calibration.and_then(|own| own.base_rate_cutoff),
        of(Loss::Sensitivity),
        &results.data.positive,
    ) {
        let lower = (cutoff.cut < 0.4).then(|| {
            format!(
                ", and {} at cut {}",
                rough_percent(cutoff.sensitivity),
                significant(cutoff.cut, 2)
            )
        });
        sentences.push(format!(
            "It finds {} of {} at cut 0.5{}.",
            rough_percent(recall),
            name(event),
            lower.unwrap_or_default()
        ));
    }
    let worst =
        calibration.and_then(|own| own.worst_rows_share).filter(|&share| share >= CONCENTRATED);
    sentences.extend(
        worst.map(|share| {
            format!("The worst 1% of rows hold {} of the loss.", rough_percent(share))
        }),
    );
    sentences
}

/// The predictors that the forest relies on, in tiers whose members cannot be told apart.
fn tiers(results: &Results) -> Vec<Vec<&Value>> {
    let (Some(entry), Some(material)) = (
        results.leading(Measure::Permutation),
        results.diagnosis.as_ref().and_then(|own| own.material),
    ) else {
        return Vec::new();
    };
    let least = material / 100.0 * entry.baseline.unwrap_or(0.0);
    let figure = |value: &Value| (value.value.unwrap_or(0.0), value.error().unwrap_or(0.0));
    let matters =
        |value: &&Value| !value.is_group() && figure(value).0 > least.max(2.0 * figure(value).1);
    let mut values: Vec<&Value> = entry.values.iter().filter(matters).collect();
    values.sort_by_key(|value| value.rank);
    let mut tiers: Vec<Vec<&Value>> = Vec::new();
    for value in values {
        let ties = |tier: &&mut Vec<&Value>| {
            figure(tier[0]).0 - figure(value).0 <= 2.0 * figure(tier[0]).1.hypot(figure(value).1)
        };
        match tiers.last_mut().filter(ties) {
            Some(tier) => tier.push(value),
            None => tiers.push(vec![value]),
        }
    }
    tiers
}

fn reliance(results: &Results) -> Option<String> {
    let tiers = tiers(results);
    let named =
        |tier: &Vec<&Value>| some_of(tier.iter().map(|value| name(&label(value))), MAX_NAMED - 2);
    let Some(first) = tiers.first() else {
        return results
            .leading(Measure::Permutation)
            .map(|_| "No single predictor stands out from the noise.".into());
    };
    let tied = if first.len() > 1 { " (tied)" } else { "" };
    let next = tiers
        .get(1)
        .filter(|_| first.len() < MAX_NAMED - 1)
        .map(|tier| format!(", then on {}", named(tier)));
    Some(format!("It relies most on {}{tied}{}.", named(first), next.unwrap_or_default()))
}

fn checks(results: &Results) -> &[CheckResult] {
    results.diagnosis.as_ref().map_or(&[], |diagnosis| &diagnosis.checks)
}

/// The checks that found nothing, and those that did not run with their reasons.
pub fn checked(results: &Results) -> Vec<String> {
    let topics = |keep: &dyn Fn(&CheckResult) -> bool| {
        checks(results)
            .iter()
            .filter(|check| keep(check))
            .map(|check| describe(check.check).topic)
            .collect::<Vec<_>>()
            .join(", ")
    };
    let passed = topics(&|check| {
        check.findings == 0
            && check.skipped.is_none()
            && describe(check.check).is_listed_when_passed
    });
    let mut sentences: Vec<String> = (!passed.is_empty())
        .then(|| format!("Checked, nothing material: {passed}."))
        .into_iter()
        .collect();
    let mut reasons: Vec<&String> =
        checks(results).iter().filter_map(|check| check.skipped.as_ref()).collect();
    reasons.sort();
    reasons.dedup();
    let skipped = reasons.iter().map(|&reason| {
        format!("{} ({reason})", topics(&|check| check.skipped.as_ref() == Some(reason)))
    });
    sentences.extend(
        (!reasons.is_empty())
            .then(|| format!("Skipped: {}.", skipped.collect::<Vec<_>>().join("; "))),
    );
    sentences
}

/// What the budget left out.
pub fn economies(results: &Results) -> Option<String> {
    let diagnosis = results.diagnosis.as_ref().filter(|diagnosis| diagnosis.material.is_some())?;
    let pairs = if diagnosis.all_pairs_compared {
        ""
    } else {
        " Only the leading predictors were compared with all others."
    };
    let (dropped, experiments) =
        (count(diagnosis.budget.drop_column_trees), count(diagnosis.budget.experiment_trees));
    Some(format!("Drop-column used {dropped} trees, and each experiment {experiments}.{pairs}"))
}

/// One paragraph that claims no more than the results show.
pub fn conclusion(results: &Results) -> String {
    let (data, standing, loss) = (&results.data, Standing::of(results), results.main_loss());
    let mut sentences = vec![format!(
        "A random forest of {} was fitted to {} to predict {} from {}.",
        counted(results.settings.forest.trees, "tree"),
        counted(data.rows_used, "row"),
        name(&data.target),
        counted(data.predictors.len(), "predictor")
    )];
    let Some((metric, skill)) =
        results.performance.get(&loss).and_then(|metric| Some((metric, metric.skill?)))
    else {
        return format!("{} Its performance could not be estimated out of bag.", sentences[0]);
    };
    sentences.push(format!(
        "Its out-of-bag {} was {}, against {} for a constant prediction: {}% {} (standard error {} points).",
        loss_name(loss),
        figure(metric.value),
        figure(metric.baseline),
        points(skill.abs()),
        if skill < 0.0 { "higher" } else { "lower" },
        points(metric.skill_se.unwrap_or(0.0))
    ));
    let claim = |finding: &Finding| wording(finding, results).conclusion;
    let with = |severity| {
        results.findings().iter().filter(move |finding| finding.severity == severity).map(claim)
    };
    if standing == Standing::Invalid {
        sentences.push("This figure should not be taken as the performance on new data.".into());
    }
    sentences.extend(with(Severity::Invalid));
    match (
        standing.is_provisional(),
        results.leading(Measure::Permutation).and_then(|entry| entry.loss),
        reliance(results),
    ) {
        (false, Some(loss), Some(reliance)) => {
            sentences.push(format!(
                "By out-of-bag permutation importance under {}, {}",
                loss_name(loss),
                reliance.replacen("It relies", "it relied", 1).replacen(
                    "No single",
                    "no single",
                    1
                )
            ));
        }
        _ => sentences.push("Its importances are therefore not interpreted.".into()),
    }
    sentences.extend(with(Severity::Misleading).take(5).filter(|_| !standing.is_provisional()));
    sentences.push("These results describe this forest's predictions; they do not show that any predictor causes the outcome.".into());
    sentences.join(" ")
}
