//! An order of predictors that flips under another loss, or another mtry.

use silvics_forest::{Forest, Result, Settings, Task};

use super::Outcome;
use crate::diagnosis::{Lab, Measured, Sensitivity};
use crate::importance::{Subject, measure_paired};
use crate::{Cause, Finding, Flip, Loss, Measure, Ranking, Severity};

const COMPARED: usize = 8;
/// mtry is divided and multiplied by this.
const MTRY_STEP: usize = 3;
/// Each lead must be this many standard errors, this share of the leader's value, and this
/// share of the strongest predictor's.
const LEAD: (f64, f64, f64) = (2.5, 0.15, 0.05);

struct Run {
    loss: Loss,
    mtry: usize,
    measured: Measured,
}

/// The outcomes for the loss and for mtry, and the rankings behind them. `asked` are the user's losses.
/// Members of one redundant group in `findings` swap places for that reason, so they are not compared.
pub fn check(
    lab: &Lab<'_>,
    asked: &[Loss],
    excluded: &[usize],
    findings: &[Finding],
) -> Result<([Outcome; 2], Sensitivity)> {
    let leaders: Vec<usize> = lab
        .order
        .iter()
        .copied()
        .filter(|index| !excluded.contains(index))
        .take(COMPARED)
        .collect();
    if leaders.len() < 2 {
        return Ok((
            [const { Outcome::Skipped("there is only one predictor to rank") }; 2],
            Sensitivity::default(),
        ));
    }
    let (task, settings) = (lab.data.target().task, lab.pilot.settings());
    let rank = |subject: &Subject<'_>, losses: Vec<Loss>| -> Result<Vec<Run>> {
        let sets = leaders.iter().map(|&leader| vec![leader]).collect();
        let entries = measure_paired(subject, Measure::Permutation, losses, sets)?;
        let run = |entry: &crate::Importance| {
            Some(Run {
                loss: entry.loss?,
                mtry: subject.forest.settings().mtry,
                measured: Measured::new(entry),
            })
        };
        let usable = |run: &Run| {
            run.measured
                .figures
                .iter()
                .all(|figure| figure.value.is_finite() && figure.se.is_finite())
        };
        Ok(entries.iter().filter_map(run).filter(usable).collect())
    };

    let own = Run {
        loss: Loss::default_for(task),
        mtry: settings.mtry,
        measured: lab.relied_on.select(&leaders),
    };
    let mut losses = match task {
        Task::Classification => vec![Loss::Error, Loss::BalancedAccuracy],
        Task::Regression => vec![Loss::Mae],
        Task::Poisson => vec![Loss::Mse],
    };
    losses.extend(
        asked
            .iter()
            .filter(|&loss| !losses.contains(loss) && *loss != own.loss)
            .collect::<Vec<_>>(),
    );
    let mut by_loss = vec![own];
    let trees = lab.budget.drop_column_trees;
    by_loss.extend(match lab.forest.adopted_from() {
        None => rank(lab.subject.regrowable(trees)?, losses)?,
        Some(_) => {
            rank(&Subject::new(lab.forest.section(0..trees, lab.runtime)?, lab.runtime), losses)?
        }
    });

    // Tuning may have doubled mtry, but other packages and readers start from the usual one.
    let usual = lab.forest.tuning().mtry_trials.first().map_or(settings.mtry, |trial| trial.mtry);
    let mut mtrys = vec![usual.div_ceil(MTRY_STEP), (usual * MTRY_STEP).min(lab.impurity.len())];
    mtrys.retain(|&mtry| mtry != settings.mtry);
    let mut by_mtry = Vec::new();
    for mtry in mtrys {
        // A small mtry makes trees cheap and noisy, and a large one dear and alike.
        let trees =
            if mtry < settings.mtry { 2 * settings.trees } else { (settings.trees / 3).max(20) };
        let settings = Settings { mtry, trees, ..settings.clone() };
        by_mtry.extend(rank(
            &Subject::new(Forest::grow(lab.data.clone(), settings, &[], lab.runtime)?, lab.runtime),
            vec![Loss::default_for(task)],
        )?);
    }

    let with_own: Vec<&Run> = by_loss.first().into_iter().chain(&by_mtry).collect();
    let outcomes = [
        find_flip(
            lab,
            (&leaders, findings),
            &by_loss.iter().collect::<Vec<_>>(),
            Cause::LossDependentRanking,
        ),
        find_flip(lab, (&leaders, findings), &with_own, Cause::SettingDependentRanking),
    ];
    let ranking = |run: &Run| Ranking {
        loss: run.loss,
        mtry: run.mtry,
        values: run.measured.figures.clone(),
    };
    Ok((
        outcomes,
        Sensitivity {
            predictors: lab.names(&leaders),
            rankings: by_loss.iter().chain(&by_mtry).map(ranking).collect(),
        },
    ))
}

/// The flip that is highest in the ranking, and that involves the first run if any does.
fn find_flip(
    lab: &Lab<'_>,
    (leaders, findings): (&[usize], &[Finding]),
    runs: &[&Run],
    cause: fn(Flip) -> Cause,
) -> Outcome {
    let leads = |run: &Run, first: usize, second: usize| {
        let top = run.measured.figures.iter().map(|figure| figure.value).fold(0.0, f64::max);
        let least = lab.material.max(LEAD.1 * run.measured.figures[first].value).max(LEAD.2 * top);
        run.measured.less(first, &[second], lab.data).clears(least, LEAD.0)
    };
    let pairs =
        |count: usize| (1..count).flat_map(|second| (0..second).map(move |first| (first, second)));
    let groups =
        findings.iter().filter(|finding| matches!(finding.cause, Cause::RedundantGroup(_)));
    let grouped = |(a, b): (usize, usize)| {
        groups.clone().any(|group| {
            [a, b].iter().all(|&own| group.predictors.contains(&lab.name(leaders[own])))
        })
    };
    for (a, b) in pairs(leaders.len()).filter(|&pair| !grouped(pair)) {
        for (one, other) in pairs(runs.len()).map(|(one, other)| (runs[one], runs[other])) {
            let Some((a, b)) =
                [(a, b), (b, a)].into_iter().find(|&(a, b)| leads(one, a, b) && leads(other, b, a))
            else {
                continue;
            };
            let ranking = |run: &Run| Ranking {
                loss: run.loss,
                mtry: run.mtry,
                values: vec![run.measured.figures[a], run.measured.figures[b]],
            };
            let cause =
                cause(Flip { rankings: [ranking(one), ranking(other)], threshold: lab.material });
            return Finding {
                cause,
                severity: Severity::Misleading,
                predictors: lab.names(&[leaders[a], leaders[b]]),
            }
            .into();
        }
    }
    Outcome::PASSED
}
