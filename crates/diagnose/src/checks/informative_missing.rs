//! Blanks that carry a signal of their own.

use silvics_forest::{Predictor, Result, Stage, Task};

use super::Outcome;
use crate::diagnosis::{Lab, z_for};
use crate::{Cause, Check, Estimate, Finding, Predictions, Severity};

const MIN_ROWS: usize = 10;
const MAX_PATTERNS: usize = 3;
/// Columns whose blanks overlap this much are filled together, or one would stand in for the other.
const SAME_PATTERN: f64 = 0.7;

/// A one-sided error in the blank rows must account for this share of what filling the blanks costs.
const BIAS_SHARE: f64 = 0.2;

/// The mean of some quantity in blank and in filled rows.
struct Contrast {
    blank: f64,
    filled: f64,
    z: f64,
}

fn contrast(lab: &Lab<'_>, column: &Predictor, quantity: impl Fn(usize) -> f64) -> Contrast {
    let (target, values): (_, Vec<f64>) =
        (lab.data.target(), (0..lab.data.rows()).map(quantity).collect());
    let [blank, filled] = [true, false].map(|side| {
        let weight = |row: usize| {
            if (column.rank(row) == 0) == side && !values[row].is_nan() {
                target.mass(row)
            } else {
                0.0
            }
        };
        let rows = (0..values.len())
            .map(|row| (weight(row), if values[row].is_nan() { 0.0 } else { values[row] }));
        let total: f64 = rows.clone().map(|(weight, _)| weight).sum();
        let mean = rows.clone().map(|(weight, value)| weight * value).sum::<f64>() / total;
        Estimate {
            value: mean,
            influences: rows.map(|(weight, value)| weight * (value - mean) / total).collect(),
        }
    });
    let gap = blank.minus(&filled);
    let z = gap.value.abs() / gap.se(lab.data.clusters());
    Contrast { blank: blank.value, filled: filled.value, z: if z.is_nan() { 0.0 } else { z } }
}

/// `excluded` predictors already have a finding of their own.
pub fn check(lab: &Lab<'_>, excluded: &[usize]) -> Result<Outcome> {
    let (target, rows) = (lab.data.target(), lab.data.rows());
    let has_blanks = |&index: &usize| {
        (MIN_ROWS..=rows.saturating_sub(MIN_ROWS)).contains(&lab.predictor(index).missing)
    };
    let columns: Vec<usize> = lab
        .order
        .iter()
        .copied()
        .filter(has_blanks)
        .filter(|index| !excluded.contains(index))
        .collect();
    let observed = |row: usize, class: Option<usize>| {
        class.map_or(target.response(row), |class| f64::from(target.class(row) == class))
    };
    let sizes = target.class_sizes();
    // The class whose share among the blanks is furthest from its share overall.
    let telling_class = |column: &Predictor| {
        let mut blanks = vec![0.0; sizes.len()];
        (0..rows)
            .filter(|&row| column.rank(row) == 0)
            .for_each(|row| blanks[target.class(row)] += 1.0);
        let expected = |class: usize| (sizes[class] * column.missing) as f64 / rows as f64;
        let surprise = |&class: &usize| (blanks[class] - expected(class)).powi(2) / expected(class);
        (0..sizes.len())
            .max_by(|a, b| surprise(a).total_cmp(&surprise(b)))
            .filter(|_| sizes.len() > 2)
            .unwrap_or(target.positive)
    };
    let mut nominees = lab.runtime.map(Stage::Checking, columns.len(), |place| {
        let column = lab.predictor(columns[place]);
        let class = (target.task == Task::Classification).then(|| telling_class(column));
        (columns[place], class, contrast(lab, column, |row| observed(row, class)))
    })?;
    nominees.retain(|(_, _, contrast)| contrast.z > z_for(2 * columns.len() * target.outputs()));
    // The skill points that a shift of this size in the blank rows costs. A deviance weighs it by the rate.
    let totals = (0..rows).fold((0.0, 0.0), |sum, row| {
        (sum.0 + target.mass(row), sum.1 + target.mass(row) * target.response(row))
    });
    let scale = if target.task == Task::Poisson {
        totals.0 * totals.0 / totals.1 / rows as f64
    } else {
        1.0
    };
    let worth = |column: &Predictor, contrast: &Contrast| {
        let share = column.missing as f64 / rows as f64;
        100.0 * scale * share * (1.0 - share) * (contrast.blank - contrast.filled).powi(2)
            / lab.score.baseline.value
    };
    let explained =
        |(index, _, contrast): &(usize, _, Contrast)| worth(lab.predictor(*index), contrast);
    nominees.sort_by(|a, b| explained(b).total_cmp(&explained(a)));

    let (mut findings, mut done, mut random) =
        (Vec::new(), Vec::new(), lab.stream(Check::InformativeMissing));
    let mut tried = 0;
    for (index, class, outcome) in nominees {
        let column = lab.predictor(index);
        if done.contains(&index)
            || tried == MAX_PATTERNS
            || worth(column, &outcome) < lab.material / 2.0
        {
            continue;
        }
        let mut pattern: Vec<usize> = columns
            .iter()
            .copied()
            .filter(|&other| {
                other != index && overlap(column, lab.predictor(other), rows) >= SAME_PATTERN
            })
            .collect();
        pattern.insert(0, index);
        let refit = lab.refit_with(
            pattern.iter().map(|&index| (index, filled(lab.predictor(index), &mut random))),
        )?;
        // Filling a useful column costs skill whatever its blanks mean. They matter only if the refit
        // then misjudges those rows in one direction.
        let predictions = Predictions::of(&refit.forest);
        let predicted = |row| {
            class.map_or(predictions.row(row)[0], |class| predictions.probability(row, class))
        };
        let bias = contrast(lab, column, |row| observed(row, class) - predicted(row));
        let threshold = lab.material / 2.0;
        if refit.lost.clears(threshold, 2.0)
            && bias.z > 3.0
            && worth(column, &bias) >= BIAS_SHARE * refit.lost.value
        {
            let class = class.map(|class| target.classes[class].clone());
            let (when_blank, when_filled) = (outcome.blank, outcome.filled);
            let cause = Cause::InformativeMissing(crate::InformativeMissing {
                rows: column.missing,
                class,
                when_blank,
                when_filled,
                lost: refit.lost,
                threshold,
            });
            findings.push(Finding {
                cause,
                severity: Severity::Misleading,
                predictors: lab.names(&pattern),
            });
        }
        done.extend(pattern);
        tried += 1;
    }
    Ok(Outcome::Found(findings))
}

/// The rows blank in both, as a share of those blank in either.
fn overlap(first: &Predictor, second: &Predictor, rows: usize) -> f64 {
    let both = (0..rows).filter(|&row| first.rank(row) == 0 && second.rank(row) == 0).count();
    both as f64 / (first.missing + second.missing - both) as f64
}

/// Each blank takes the value of a random filled row.
fn filled(column: &Predictor, random: &mut silvics_forest::Stream) -> Predictor {
    let mut ranks = column.ranks();
    let known: Vec<u32> = ranks.iter().copied().filter(|&rank| rank > 0).collect();
    ranks
        .iter_mut()
        .filter(|rank| **rank == 0)
        .for_each(|rank| *rank = known[random.below(known.len())]);
    Predictor::from_ranks(&column.name, column.scale.clone(), &ranks)
}
