//! Every importance measure, from one forest, which none of them changes.

mod conditional;
mod corrected;
mod depth;
mod disturb;
mod effects;
mod linear;
mod measure;
mod options;
mod remote;
mod stripes;
mod subject;

use silvics_forest::{Forest, Result, Runtime};

use self::disturb::Method;
pub(crate) use self::effects::Detail;
use self::effects::{Effect, Trial};
pub use self::measure::{Importance, Measure, Scale, Value};
pub(crate) use self::options::Plan;
pub use self::options::{Group, ImportanceOptions};
pub use self::remote::serve;
pub(crate) use self::subject::Subject;
use crate::Loss;
use crate::estimate::finite;

const NO_ROW_LOSSES: &str = "this measure has no row losses, so it has no standard error";

/// One entry for each measure and loss, in the order asked for.
pub fn importance(
    forest: &Forest,
    options: &ImportanceOptions,
    runtime: &Runtime,
) -> Result<Vec<Importance>> {
    let plan = options.plan(forest.data(), forest.settings().balance)?;
    measure(&Subject::new(forest.clone(), runtime), &plan, options.detail())
}

/// One measure of some sets, with all that a check needs to pair their differences.
pub(crate) fn measure_paired(
    subject: &Subject<'_>,
    wanted: Measure,
    losses: Vec<Loss>,
    sets: Vec<Vec<usize>>,
) -> Result<Vec<Importance>> {
    let detail = Detail { influences: true, monte_carlo: true, ..Detail::default() };
    measure(subject, &Plan::new(&[wanted], losses, sets), detail)
}

pub(crate) fn measure(
    subject: &Subject<'_>,
    plan: &Plan,
    detail: Detail,
) -> Result<Vec<Importance>> {
    let (forest, runtime) = (&subject.forest, subject.runtime);
    let (sets, repeats) = (&plan.sets[..], plan.repeats);
    let losses_if = |measure| if plan.measures.contains(&measure) { &plan.losses[..] } else { &[] };
    let run = |subject: &Subject<'_>,
               method: Method,
               pooled: Option<Measure>,
               per_tree: Option<Measure>|
     -> Result<Vec<Importance>> {
        let (pooled_losses, per_tree_losses) =
            (pooled.map_or(&[][..], losses_if), per_tree.map_or(&[][..], losses_if));
        let forest = &subject.forest;
        let trial = Trial {
            forest,
            sections: subject.sections(detail.monte_carlo && !pooled_losses.is_empty())?,
            method,
            sets,
            pooled: pooled_losses,
            per_tree: per_tree_losses,
            detail,
        };
        let measures = pooled_losses.iter().zip(pooled.into_iter().cycle());
        let measures = measures.chain(per_tree_losses.iter().zip(per_tree.into_iter().cycle()));
        let entry = |((&loss, measure), outcome)| Importance {
            repeats: (measure != Measure::DropColumn).then_some(repeats),
            threshold: (measure == Measure::Conditional).then_some(plan.threshold),
            ..from_effects(forest, sets, (measure, loss), outcome)
        };
        Ok(measures.zip(trial.run(runtime)?).map(entry).collect())
    };
    // Both kinds of permutation come from one pass.
    let mut entries = run(
        subject,
        Method::Shuffle { repeats },
        Some(Measure::Permutation),
        Some(Measure::PermutationPerTree),
    )?;
    entries.extend(run(
        subject,
        Method::Conditional { repeats, threshold: plan.threshold },
        None,
        Some(Measure::Conditional),
    )?);
    if plan.measures.contains(&Measure::DropColumn) {
        let regrowable =
            subject.regrowable(plan.drop_column_trees.unwrap_or(forest.settings().trees))?;
        entries.extend(run(regrowable, Method::Regrow, Some(Measure::DropColumn), None)?);
    }

    for &measure in &plan.measures {
        let summed = |singles: &[f64]| {
            sets.iter().map(|set| set.iter().map(|&j| singles[j]).sum()).collect()
        };
        entries.push(match measure {
            Measure::Impurity => {
                let singles = impurity(forest);
                with_shares(
                    singles.iter().sum(),
                    from_numbers(forest, sets, measure, summed(&singles)),
                )
            }
            Measure::ImpurityCorrected => {
                from_numbers(forest, sets, measure, summed(subject.corrected_impurity()?))
            }
            Measure::MinDepth => {
                from_numbers(forest, sets, measure, depth::min_depth(forest, sets, runtime)?)
            }
            Measure::LinearAic => {
                let entry = match linear::aic_rises(forest.data(), sets, runtime)? {
                    Ok((rises, notes)) => {
                        Importance { notes, ..from_numbers(forest, sets, measure, rises) }
                    }
                    Err(reason) => {
                        Importance { reason: Some(reason), ..blank(forest, sets, measure, None) }
                    }
                };
                Importance { trees: None, ..entry }
            }
            _ => continue,
        });
    }
    entries.sort_by_key(|entry| plan.measures.iter().position(|&measure| measure == entry.measure));
    for entry in &mut entries {
        let groups = entry.values.iter_mut().rev().zip(plan.group_names.iter().rev());
        groups.for_each(|(value, name)| value.group = Some(name.clone()));
        entry.rank();
    }
    Ok(entries)
}

/// The mean over trees of each predictor's fall in impurity, on randomForest's scale.
pub fn impurity(forest: &Forest) -> Vec<f64> {
    let (mut totals, trees) =
        (vec![0.0; forest.data().predictors().len()], forest.settings().trees);
    (0..trees)
        .flat_map(|tree| forest.gains(tree))
        .for_each(|(predictor, gain)| totals[predictor] += gain);
    // A split that gains nothing can come out a rounding error below zero.
    totals.iter().map(|total| total.max(0.0) / trees as f64).collect()
}

fn blank(forest: &Forest, sets: &[Vec<usize>], measure: Measure, loss: Option<Loss>) -> Importance {
    let name = |&index: &usize| forest.data().predictors()[index].name.clone();
    let value =
        |set: &Vec<usize>| Value { predictors: set.iter().map(name).collect(), ..Value::default() };
    Importance {
        measure,
        loss,
        scale: measure.scale(),
        trees: Some(forest.settings().trees),
        repeats: None,
        threshold: None,
        baseline: None,
        reason: None,
        notes: Vec::new(),
        values: sets.iter().map(value).collect(),
    }
}

fn from_numbers(
    forest: &Forest,
    sets: &[Vec<usize>],
    measure: Measure,
    numbers: Vec<f64>,
) -> Importance {
    let mut entry =
        Importance { reason: Some(NO_ROW_LOSSES.into()), ..blank(forest, sets, measure, None) };
    entry.values.iter_mut().zip(numbers).for_each(|(value, number)| value.value = finite(number));
    entry
}

fn with_shares(total: f64, mut entry: Importance) -> Importance {
    if total == 0.0 {
        entry.notes.push("no tree has a split that gains anything, so every value is zero".into());
    }
    for value in &mut entry.values {
        value.share = value.value.map(|own| if total > 0.0 { own / total } else { 0.0 });
    }
    entry
}

fn from_effects(
    forest: &Forest,
    sets: &[Vec<usize>],
    (measure, loss): (Measure, Loss),
    outcome: effects::Outcome,
) -> Importance {
    let mut entry = blank(forest, sets, measure, Some(loss));
    match outcome {
        Err(reason) => entry.reason = Some(reason),
        Ok(effects) => {
            entry.baseline = finite(effects.baseline);
            for (value, effect) in entry.values.iter_mut().zip(effects.of_set) {
                let Effect { estimate, se, mc_se, by_class, by_row } = effect;
                (value.value, value.se, value.mc_se) =
                    (finite(estimate.value), finite(se), mc_se.and_then(finite));
                (value.by_class, value.by_row, value.influences) =
                    (by_class, by_row, estimate.influences);
                if entry.scale == Scale::PerTreeLoss {
                    value.z = value
                        .mc_se
                        .map(|error| if error > 0.0 { estimate.value / error } else { 0.0 });
                }
            }
            let incomplete = entry.values.iter().any(|value| value.value.is_none());
            entry.reason = incomplete.then(|| crate::performance::ZERO_PREDICTION.into());
        }
    }
    entry
}
