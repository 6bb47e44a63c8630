//! Values that do not mean what their form says: sentinels, second spellings, and codes read as numbers.

use silvics_forest::{Predictor, Result, Scale, Stage, respellings};

use super::Outcome;
use crate::diagnosis::{Lab, z_for};
use crate::{Cause, CodingFault, Figure, Finding, Severity};

const MIN_SENTINEL_ROWS: u32 = 3;
/// How far a sentinel lies from the other values, as a multiple of their range: one of the customary
/// ones, and any other.
const SENTINEL_GAP: (f64, f64) = (0.25, 3.0);
/// Zero is a sentinel this many standard deviations below the other values' mean.
const ZERO_DISTANCE: f64 = 5.0;

const CODE_VALUES: std::ops::RangeInclusive<usize> = 6..=200;
/// Neighbouring codes' mean targets differ by this share of what those of any two codes do.
const JAGGED: f64 = 0.7;
const MAX_REFITS: usize = 2;

pub fn check(lab: &Lab<'_>) -> Result<Outcome> {
    let spellings = |column: &str, levels: &[String]| -> Vec<CodingFault> {
        let fault = |(first, second): (&str, &str)| CodingFault::Spellings {
            column: column.into(),
            first: first.into(),
            second: second.into(),
        };
        // A column of names could have thousands.
        respellings(levels).into_iter().take(10).map(fault).collect()
    };
    let target = lab.data.target();
    let mut faults = spellings(&target.name, &target.classes);
    let mut involved = Vec::new();
    let found = lab.runtime.map(Stage::Checking, lab.order.len(), |place| {
        let column = lab.predictor(lab.order[place]);
        column.levels().map_or_else(
            || sentinel(column).into_iter().collect(),
            |levels| spellings(&column.name, levels),
        )
    })?;
    for (&index, found) in lab.order.iter().zip(found).filter(|(_, found)| !found.is_empty()) {
        involved.push(index);
        faults.extend(found);
    }

    let leading = lab.order.iter().copied().take(crate::diagnosis::LEADERS);
    for index in
        leading.filter(|&index| looks_like_codes(lab, lab.predictor(index))).take(MAX_REFITS)
    {
        let lost = lab.refit_with([(index, lab.predictor(index).clone().into_levels())])?.lost;
        let gain = Figure { value: -lost.value, ..lost };
        if gain.clears(lab.material / 2.0, 2.0) {
            faults.push(CodingFault::Codes { column: lab.name(index), gain });
            involved.extend((!involved.contains(&index)).then_some(index));
        }
    }
    let found = !faults.is_empty();
    Ok(found
        .then(|| Finding {
            cause: Cause::Coding(crate::Coding { faults }),
            severity: Severity::Note,
            predictors: lab.names(&involved),
        })
        .into())
}

/// Such as 99, -999, 9998, 999.9 and 888.
fn is_customary(value: f64) -> bool {
    let digits = value.abs().to_string().replace('.', "");
    let (head, last) = digits.as_bytes().split_at(digits.len() - 1);
    match head.first() {
        Some(b'9') => head.iter().all(|&digit| digit == b'9') && last[0] >= b'7',
        Some(&first) => first >= b'7' && digits.bytes().all(|digit| digit == first),
        None => value == -9.0,
    }
}

fn sentinel(column: &Predictor) -> Option<CodingFault> {
    let Scale::Numbers(values) = &column.scale else { return None };
    let (sizes, last) =
        (&column.frequencies()[1..], values.len().checked_sub(1).filter(|&last| last >= 2)?);
    let check = |place: usize| {
        let (value, rows) = (values[place], sizes[place]);
        // Several sentinels may stand together, as 998 and 999 do.
        let is_other = |other: &usize| {
            *other != place
                && !(is_customary(value)
                    && (values[*other] - value).abs() <= 2.0
                    && is_customary(values[*other]))
        };
        let others = Some(0..=last).filter(|_| rows >= MIN_SENTINEL_ROWS)?.filter(is_other);
        let (low, high) = (values[others.clone().next()?], values[others.clone().next_back()?]);
        let (gap, varied) = ((low - value).max(value - high), last >= 10);
        let total: f64 = others.clone().map(|other| f64::from(sizes[other])).sum();
        let moment = |power: i32| {
            others
                .clone()
                .map(|other| f64::from(sizes[other]) * (values[other] - value).powi(power))
                .sum::<f64>()
                / total
        };
        let far_below = value == 0.0
            && low > 0.0
            && moment(1) >= ZERO_DISTANCE * (moment(2) - moment(1).powi(2)).sqrt();
        let lone_negative = value < 0.0
            && low >= 0.0
            && (is_customary(value) || value == -1.0 && (low > 1.0 || rows > 3 * sizes[1]));
        let suspect = (is_customary(value) && gap >= SENTINEL_GAP.0 * (high - low))
            || (varied
                && (gap >= SENTINEL_GAP.1 * (high - low) && value != 1.0
                    || far_below
                    || lone_negative));
        suspect.then(|| CodingFault::Sentinel {
            column: column.name.clone(),
            value,
            rows: rows as usize,
            low,
            high,
        })
    };
    check(0).or_else(|| check(last))
}

/// Whole numbers that matter to the target, but whose order does not.
fn looks_like_codes(lab: &Lab<'_>, column: &Predictor) -> bool {
    let Scale::Numbers(values) = &column.scale else { return false };
    if !CODE_VALUES.contains(&values.len()) || values.iter().any(|value| value.fract() != 0.0) {
        return false;
    }
    let (target, rows) = (lab.data.target(), lab.data.rows());
    let response = |row| {
        if target.classes.is_empty() {
            target.response(row)
        } else {
            f64::from(target.class(row) == target.positive)
        }
    };
    let (mean, sd) = crate::estimate::mean_and_sd(&(0..rows).map(response).collect::<Vec<_>>());
    let (sizes, mut sums) = (column.frequencies(), vec![0.0; values.len() + 1]);
    (0..rows).for_each(|row| sums[column.rank(row) as usize] += (response(row) - mean) / sd);
    let levels: Vec<(f64, f64)> = sums
        .iter()
        .zip(sizes)
        .skip(1)
        .map(|(sum, size)| (sum / f64::from(size), f64::from(size)))
        .collect();
    // Each sum has a term that is about 1 by chance for each code but the first.
    let chance = levels.len() as f64 - 1.0;
    let spread: f64 = levels.iter().map(|(mean, size)| size * mean * mean).sum::<f64>() - chance;
    let steps = levels
        .windows(2)
        .map(|pair| (pair[1].0 - pair[0].0).powi(2) / (1.0 / pair[0].1 + 1.0 / pair[1].1))
        .sum::<f64>()
        - chance;
    steps > z_for(100) * (3.0 * chance).sqrt() && steps >= JAGGED * spread
}
