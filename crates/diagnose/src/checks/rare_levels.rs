//! Levels, or combinations of levels, with too few rows to learn from.

use silvics_forest::{Predictor, Result};

use super::Outcome;
use crate::diagnosis::{LEADERS, Lab, shares, strongest_first};
use crate::importance::impurity;
use crate::{Cause, Finding, RareDriver, Severity};

/// A level with fewer rows is rare.
const RARE: u32 = 5;
/// Fewer rare levels than this are not worth a note.
const MIN_LEVELS: usize = 3;
/// Rare levels may drive splits from this share of the rows, in a factor with this share of the impurity.
const DRIVER: (f64, f64) = (0.05, 0.05);
/// Pooling them must take away this share of the factor's impurity.
const POOLING_TAKES: f64 = 0.25;
/// Two leading factors are sparse together if this share of the rows is in rare combinations.
const SPARSE: f64 = 0.5;

/// The rare ones among `sizes`, and the rows in them.
fn rare(sizes: impl Iterator<Item = u32>) -> (usize, u32) {
    sizes
        .filter(|size| (1..RARE).contains(size))
        .fold((0, 0), |(count, rows), size| (count + 1, rows + size))
}

/// Also returns the factor that they drive splits on, if any.
pub fn check(lab: &Lab<'_>, keys: &[usize]) -> Result<(Outcome, Option<usize>)> {
    let rows = lab.data.rows() as f64;
    let by_impurity = strongest_first(&lab.impurity);
    let is_factor =
        |&index: &usize| lab.predictor(index).is_categorical() && !keys.contains(&index);
    let rare_in = |index: usize| rare(lab.predictor(index).frequencies().into_iter().skip(1));
    let share_in = |index: usize| f64::from(rare_in(index).1) / rows;
    let mut factors: Vec<usize> = by_impurity
        .iter()
        .copied()
        .filter(is_factor)
        .filter(|&index| rare_in(index).0 > 0)
        .collect();
    let (levels, count) = (factors.iter().map(|&index| rare_in(index).0).sum(), factors.len());

    let may_drive = |&index: &usize| {
        share_in(index) >= DRIVER.0
            && lab.impurity[index] >= DRIVER.1.max(2.0 * lab.corrected[index])
    };
    let mut driver = None;
    if let Some(index) = factors.iter().copied().find(may_drive) {
        let impurity_pooled =
            shares(impurity(&lab.refit_with([(index, pooled(lab.predictor(index)))])?.forest))
                [index];
        let before = shares(impurity(&lab.pilot))[index];
        let found = RareDriver {
            predictor: lab.name(index),
            rows: share_in(index),
            impurity: before,
            impurity_pooled,
        };
        driver = (impurity_pooled <= (1.0 - POOLING_TAKES) * before).then_some((index, found));
    }

    let leading: Vec<usize> = by_impurity
        .iter()
        .copied()
        .take(LEADERS)
        .filter(is_factor)
        .filter(|&index| share_in(index) < SPARSE / 5.0)
        .collect();
    let pairs = (0..leading.len()).flat_map(|second| (0..second).map(move |first| (first, second)));
    let sparse = pairs.map(|(first, second)| (leading[first], leading[second])).find_map(
        |(first, second)| {
            let cell = |row| (lab.predictor(first).rank(row), lab.predictor(second).rank(row));
            let most_cells =
                (lab.predictor(first).distinct() + 1) * (lab.predictor(second).distinct() + 1);
            let mut cells: Vec<_> = (most_cells as f64 * f64::from(RARE) >= SPARSE * rows)
                .then(|| (0..lab.data.rows()).map(cell).collect())?;
            cells.sort_unstable();
            let share =
                f64::from(rare(cells.chunk_by(|a, b| a == b).map(|same| same.len() as u32)).1)
                    / rows;
            (share >= SPARSE).then_some((first, second, share))
        },
    );
    if levels < MIN_LEVELS && sparse.is_none() {
        return Ok((Outcome::PASSED, None));
    }
    for index in sparse.iter().flat_map(|&(first, second, _)| [first, second]) {
        factors.extend((!factors.contains(&index)).then_some(index));
    }
    let (index, driver) = driver.unzip();
    let severity = if driver.is_some() { Severity::Misleading } else { Severity::Note };
    let sparse_pair =
        sparse.map(|(first, second, share)| (lab.name(first), lab.name(second), share));
    let cause = Cause::RareLevels(crate::RareLevels {
        levels,
        factors: count,
        driver,
        sparse_pair,
        threshold: RARE.into(),
    });
    Ok((Finding { cause, severity, predictors: lab.names(&factors) }.into(), index))
}

/// The rare levels join the blanks.
fn pooled(factor: &Predictor) -> Predictor {
    let sizes = factor.frequencies();
    let ranks: Vec<u32> = factor
        .ranks()
        .into_iter()
        .map(|rank| if sizes[rank as usize] < RARE { 0 } else { rank })
        .collect();
    Predictor::from_ranks(&factor.name, factor.scale.clone(), &ranks)
}
