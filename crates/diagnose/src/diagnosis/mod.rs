//! The diagnosis: measure the forest, look at the predictors' structure, and run every check.

mod budget;
mod calibration;
mod finding;
mod lab;
mod shapes;

use serde::{Deserialize, Serialize};
use silvics_forest::{Forest, Result, Runtime};

pub use self::budget::Budget;
pub use self::calibration::{Band, Calibration, Cutoff};
pub use self::finding::*;
pub(crate) use self::lab::{LEADERS, Lab, Measured, shares, strongest_first, z_for};
pub use self::shapes::{Shape, ShapePoint};
use crate::checks::{self, Outcome};
use crate::importance::{Detail, Plan, Subject, measure};
use crate::structure::association::Associations;
use crate::{Importance, ImportanceOptions, Loss, Measure, Results};

/// Up to this many (row, predictor) pairs, the influences are kept so that differences can be paired.
const MAX_INFLUENCES: usize = 2_000_000;
const NO_SIGNAL: &str = "the forest shows no signal, so its rankings mean nothing";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CheckResult {
    pub check: Check,
    pub findings: usize,
    /// Why it was not run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub skipped: Option<String>,
}

/// Predictors that were measured jointly because they are related.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RelatedGroup {
    pub predictors: Vec<String>,
    /// Each member's association with the first.
    pub association: Vec<f64>,
}

/// The leading predictors under other losses and other values of mtry.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sensitivity {
    pub predictors: Vec<String>,
    pub rankings: Vec<Ranking>,
}

/// What a diagnosis holds besides its findings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Diagnosis {
    /// The loss of the findings' skill points.
    pub loss: Loss,
    /// The least difference that counts, in skill points. `None` if nothing could be checked.
    pub material: Option<f64>,
    pub budget: Budget,
    pub checks: Vec<CheckResult>,
    /// False on a wide table, where only the leading predictors are compared with all others.
    pub all_pairs_compared: bool,
    pub groups: Vec<RelatedGroup>,
    pub sensitivity: Sensitivity,
    pub calibration: Option<Calibration>,
    pub partial_dependence: Vec<Shape>,
}

/// The diagnosis while its checks run.
struct Record {
    diagnosis: Diagnosis,
    findings: Vec<Finding>,
}

impl Record {
    fn note(&mut self, check: Check, outcome: Outcome) {
        let (findings, skipped) = match outcome {
            Outcome::Found(findings) => (findings, None),
            Outcome::Skipped(reason) => (Vec::new(), Some(reason.into())),
        };
        self.diagnosis.checks.push(CheckResult { check, findings: findings.len(), skipped });
        self.findings.extend(findings);
    }

    /// Marks every check that has not run.
    fn skip_the_rest(&mut self, reason: &'static str) {
        for &check in <Check as strum::VariantArray>::VARIANTS {
            if self.diagnosis.checks.iter().all(|result| result.check != check) {
                self.note(check, Outcome::Skipped(reason));
            }
        }
    }
}

pub(crate) fn diagnose(
    forest: &Forest,
    options: &ImportanceOptions,
    runtime: &Runtime,
) -> Result<Results> {
    let data = forest.data();
    let (loss, budget) =
        (Loss::default_for(data.target().task), Budget::new(data, forest.settings().trees));
    let options = ImportanceOptions {
        measure: [&Measure::DIAGNOSED[..], &options.measure].concat(),
        ..options.clone()
    };
    let mut plan = options.plan(data, forest.settings().balance)?;
    let asked = plan.losses.clone();
    plan.losses.extend((!asked.contains(&loss)).then_some(loss));
    plan.drop_column_trees = Some(budget.drop_column_trees);
    let influences = data.rows() * data.predictors().len() <= MAX_INFLUENCES;
    let detail = Detail { influences, monte_carlo: true, ..options.detail() };
    let subject = Subject::new(forest.clone(), runtime);
    let mut results =
        Results { importance: measure(&subject, &plan, detail)?, ..Results::fit(forest, runtime)? }
            .with_loss_by_trees(forest, runtime)?;

    let mut record = Record {
        findings: Vec::new(),
        diagnosis: Diagnosis {
            loss,
            material: None,
            budget,
            checks: Vec::new(),
            all_pairs_compared: true,
            groups: Vec::new(),
            sensitivity: Sensitivity::default(),
            calibration: Calibration::new(forest),
            partial_dependence: Vec::new(),
        },
    };
    if let Some(mut lab) = Lab::new(
        &subject,
        Measure::DIAGNOSED.map(|measure| entry(&results.importance, measure, loss)),
        budget,
    )? {
        let associations =
            Associations::new(data, &lab.order, lab.stream(Check::NearDuplicate), runtime)?;
        (record.diagnosis.material, record.diagnosis.all_pairs_compared) =
            (Some(lab.material), associations.complete);
        let groundwork = check_forest(&lab, &associations, &results, &mut record)?;
        if groundwork.has_signal {
            let nominees = checks::covering::nominate(&lab, &associations, &groundwork.suspects);
            add_groups(&mut lab, &nominees, (&plan, detail), &mut results.importance)?;
            let [groups, proxies] = checks::covering::check(
                &lab,
                &associations,
                &nominees,
                plan.sets.len(),
                &groundwork.suspects,
            )?;
            record.note(Check::RedundantGroup, groups);
            record.note(Check::Proxy, proxies);
            check_rankings(&lab, &groundwork, &asked, &mut record)?;
            let related = |members: &Vec<usize>| RelatedGroup {
                predictors: lab.names(members),
                association: members
                    .iter()
                    .map(|&other| {
                        if other == members[0] {
                            1.0
                        } else {
                            associations.strength(members[0], other)
                        }
                    })
                    .collect(),
            };
            record.diagnosis.groups = nominees.iter().map(related).collect();
            record.diagnosis.partial_dependence = shapes::leading(&lab, &associations)?;
            debug_assert_eq!(
                record.diagnosis.checks.len(),
                <Check as strum::VariantArray>::VARIANTS.len(),
                "a check is never run"
            );
        }
        record.skip_the_rest(NO_SIGNAL);
    }
    record.skip_the_rest("there is no OOB loss to examine, or the target does not vary");

    record.diagnosis.checks.sort_by_key(|result| result.check);
    record.findings.sort_by_key(|finding| (finding.severity, Check::from(&finding.cause)));
    results.importance.retain(|entry| entry.loss.is_none_or(|loss| asked.contains(&loss)));
    results
        .importance
        .iter_mut()
        .flat_map(|entry| &mut entry.values)
        .for_each(|value| value.influences = Vec::new());
    Ok(Results { findings: Some(record.findings), diagnosis: Some(record.diagnosis), ..results })
}

fn entry(entries: &[Importance], measure: Measure, loss: Loss) -> &Importance {
    let is_it =
        |entry: &&Importance| entry.measure == measure && entry.loss.is_none_or(|own| own == loss);
    entries.iter().find(is_it).expect("the plan has the diagnosis's own measures")
}

/// What the checks of the forest leave for the checks of its rankings.
struct Groundwork {
    has_signal: bool,
    /// Identifiers, leaks, and what an invalid forest recognises units by.
    suspects: Vec<usize>,
    /// A factor whose rare levels explain its impurity.
    rare_driver: Option<usize>,
}

/// Identifiers come first, then leaks, then units without either, since each would mask the next.
fn check_forest(
    lab: &Lab<'_>,
    associations: &Associations,
    results: &Results,
    record: &mut Record,
) -> Result<Groundwork> {
    let (outcome, keys) = checks::identifier::check(lab)?;
    record.note(Check::Identifier, outcome);
    let (outcome, leaks) = checks::leakage::check(lab, associations, &keys)?;
    record.note(Check::Leakage, outcome);
    let mut suspects = [&keys[..], &leaks].concat();
    let (outcome, fingerprints) = checks::dependent_rows::check(lab, &keys, &suspects)?;
    record.note(Check::DependentRows, outcome);
    suspects.extend(fingerprints);
    let (outcome, has_signal) = checks::no_skill::check(lab, &results.performance);
    record.note(Check::NoSkill, outcome);

    record.note(Check::LeafSize, checks::leaf_size::check(lab)?);
    let permutation = entry(&results.importance, Measure::Permutation, record.diagnosis.loss);
    record.note(Check::TooFewTrees, checks::too_few_trees::check(lab, permutation)?);
    record.note(Check::Imbalance, checks::imbalance::check(lab));
    let (outcome, rare_driver) = checks::rare_levels::check(lab, &keys)?;
    record.note(Check::RareLevels, outcome);
    record.note(Check::Coding, checks::coding::check(lab)?);
    record.note(Check::NearDuplicate, checks::near_duplicate::check(lab, associations)?);
    Ok(Groundwork { has_signal, suspects, rare_driver })
}

fn check_rankings(
    lab: &Lab<'_>,
    groundwork: &Groundwork,
    asked: &[Loss],
    record: &mut Record,
) -> Result<()> {
    let explained: Vec<usize> =
        groundwork.suspects.iter().copied().chain(groundwork.rare_driver).collect();
    record.note(Check::SplitBias, checks::split_bias::check(lab, &explained)?);
    record.note(
        Check::InformativeMissing,
        checks::informative_missing::check(lab, &groundwork.suspects)?,
    );
    let ([by_loss, by_mtry], sensitivity) =
        checks::rankings::check(lab, asked, &groundwork.suspects, &record.findings)?;
    record.note(Check::LossDependentRanking, by_loss);
    record.note(Check::SettingDependentRanking, by_mtry);
    record.diagnosis.sensitivity = sensitivity;
    let outcome = match record.findings.iter().any(|finding| finding.severity == Severity::Invalid)
    {
        true => {
            Outcome::Skipped("the OOB estimate is invalid, which may account for any disagreement")
        }
        false => checks::unexplained::check(lab, &record.findings),
    };
    record.note(Check::Unexplained, outcome);
    Ok(())
}

/// Measures the groups that were found, for the checks and, unless the user gave them, for the results.
fn add_groups(
    lab: &mut Lab<'_>,
    groups: &[Vec<usize>],
    (plan, detail): (&Plan, Detail),
    entries: &mut [Importance],
) -> Result<()> {
    if groups.is_empty() {
        return Ok(());
    }
    let loss = Loss::default_for(lab.data.target().task);
    let found = measure(
        lab.subject,
        &Plan { sets: groups.to_vec(), group_names: Vec::new(), ..plan.clone() },
        detail,
    )?;
    lab.relied_on.append(Measured::new(entry(&found, Measure::Permutation, loss)));
    lab.lost.append(Measured::new(entry(&found, Measure::DropColumn, loss)));
    let is_given = |group: &Vec<usize>| {
        plan.sets
            .iter()
            .any(|set| set.len() == group.len() && set.iter().all(|member| group.contains(member)))
    };
    for (entry, found) in entries.iter_mut().zip(found) {
        entry.values.extend(
            found
                .values
                .into_iter()
                .zip(groups)
                .filter(|(_, group)| !is_given(group))
                .map(|(value, _)| value),
        );
    }
    Ok(())
}
