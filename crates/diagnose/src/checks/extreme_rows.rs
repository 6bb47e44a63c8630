//! A few targets that lie so far from the rest that they decide the skill.

use serde::{Deserialize, Serialize};
use silvics_forest::{Bag, Clusters, Dataset, Draw, Fold, Result, Scheme, Target};

use super::outcome::{Conclusion, Earlier, Outcome, Severity};
use crate::evidence::{Evidence, Refitter};
use crate::{Figure, Reason};

/// The finding that a few rows hold most of the variation of the target.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ExtremeRows {
    pub count: usize,
    /// The most extreme of them, counted from 1 and without the header. Their values are not kept.
    pub rows: Vec<usize>,
    /// Their share of the target's squared distance from its median.
    pub share: f64,
    pub skill: Figure,
    pub skill_without: Figure,
    pub threshold: f64,
}

pub struct Thresholds {
    /// The ordinary rows reach as far from the median as this share of those that are not at it.
    pub ordinary_share: f64,
    /// An extreme row lies this many times as far out. Even a long tail seldom gets there.
    pub times_as_far: f64,
    /// The extreme rows must hold this share of the squared distance from the median.
    pub share: f64,
    /// They mislead if a refit without them has skill, and gains this many points.
    pub gain: f64,
    /// The estimate is then invalid if they leave the forest fewer points than this.
    pub invalid_below: f64,
}

const THRESHOLDS: Thresholds = Thresholds {
    ordinary_share: 0.95,
    times_as_far: 8.0,
    share: 0.5,
    gain: 5.0,
    invalid_below: 5.0,
};
/// A finding names at most this many rows.
const MAX_NAMED: usize = 10;

impl ExtremeRows {
    pub const THRESHOLDS: Thresholds = THRESHOLDS;
}

/// Looks for extreme targets, and fits again without their rows.
pub(super) fn check(
    evidence: &Evidence<'_>,
    refitter: &Refitter<'_>,
    _: &Earlier,
) -> Result<Outcome<ExtremeRows>> {
    let data = evidence.data();
    if data.target().task.has_classes() {
        return Ok(Outcome::skipped(Reason::HasClasses));
    }
    let Some((rows, share)) = nominate(data.target()) else { return Ok(Outcome::passed()) };
    let refit = refitter.fit_as_asked(data.with_scheme(LeavingOut::new(data, &rows)))?;
    let Some(score) = refitter.score(&refit) else { return Ok(Outcome::passed()) };
    let (skill, skill_without) = (evidence.skill(), score.skill(data));
    let figures = ExtremeRows {
        count: rows.len(),
        rows: rows
            .iter()
            .take(MAX_NAMED)
            .map(|&row| data.source_rows()[row] as usize + 1)
            .collect(),
        share,
        skill,
        skill_without,
        threshold: THRESHOLDS.gain,
    };
    Ok(if skill_without.value < (skill.value + THRESHOLDS.gain).max(0.0) {
        Outcome::one(figures, Severity::Note, Vec::new())
    } else if skill.value < THRESHOLDS.invalid_below {
        Outcome::one(figures, Severity::Invalid, Vec::new())
            .concluding([Conclusion::ExtremeRowsDecide, Conclusion::NoSignal])
    } else {
        Outcome::one(figures, Severity::Misleading, Vec::new())
    })
}

/// Returns the extreme rows, the farthest first, and their share of the squared distance from the
/// median.
fn nominate(target: &Target) -> Option<(Vec<usize>, f64)> {
    let mut values = target.values.clone();
    let median = *values.select_nth_unstable_by(target.rows() / 2, f64::total_cmp).1;
    let squares: Vec<f64> = target.values.iter().map(|value| (value - median).powi(2)).collect();
    // Most amounts of claims are zero, and those say nothing of how large a claim ordinarily is.
    let mut off_median: Vec<f64> = squares.iter().copied().filter(|&square| square > 0.0).collect();
    let place = (THRESHOLDS.ordinary_share * off_median.len().checked_sub(1)? as f64) as usize;
    let ordinary = *off_median.select_nth_unstable_by(place, f64::total_cmp).1;
    let is_extreme = |&row: &usize| squares[row] >= THRESHOLDS.times_as_far.powi(2) * ordinary;
    let mut order: Vec<usize> = (0..target.rows()).filter(is_extreme).collect();
    order.sort_by(|&a, &b| squares[b].total_cmp(&squares[a]));
    let weighted = |row: usize| target.weight(row) * squares[row];
    let share = order.iter().map(|&row| weighted(row)).sum::<f64>()
        / (0..target.rows()).map(weighted).sum::<f64>();
    (share >= THRESHOLDS.share).then_some((order, share))
}

/// The data's own scheme, but with some rows that no tree learns from or is judged on.
#[derive(Debug)]
struct LeavingOut {
    data: Dataset,
    is_left_out: Vec<bool>,
}

impl LeavingOut {
    fn new(data: &Dataset, rows: &[usize]) -> Self {
        let mut is_left_out = vec![false; data.rows()];
        rows.iter().for_each(|&row| is_left_out[row] = true);
        Self { data: data.clone(), is_left_out }
    }
}

impl Scheme for LeavingOut {
    fn fill(&self, bag: &mut Bag, draw: Draw<'_>) {
        self.data.scheme().fill(bag, draw);
        bag.oob.retain(|&row| !self.is_left_out[row as usize]);
        // A tree needs some row, so a bag that holds no other stays as it is.
        if bag.counts.iter().zip(&self.is_left_out).any(|(&count, &is_out)| count > 0 && !is_out) {
            bag.counts
                .iter_mut()
                .zip(&self.is_left_out)
                .for_each(|(count, &is_out)| *count *= u32::from(!is_out));
        }
    }

    fn clusters(&self) -> Option<&Clusters> {
        self.data.clusters()
    }

    fn folds(&self) -> &[Fold] {
        self.data.scheme().folds()
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::Simulation;
    use super::*;

    /// The target lies between -1 and 1, but for the `extreme` value in the eighth row.
    fn with_extreme(extreme: f64, rows: usize, has_signal: bool) -> Outcome<ExtremeRows> {
        let mut table = Simulation::new(rows);
        let x = table.add_normal("x");
        let source = if has_signal { x } else { table.normal() };
        table.add("y", |row| if row == 7 { extreme } else { libm::tanh(source[row]) });
        table.run(check)
    }

    #[test]
    fn an_extreme_row_must_hold_half_of_the_squared_distance() {
        // The other 399 rows hold about 157.
        let severity = |extreme| with_extreme(extreme, 400, true).severity();
        assert_eq!(
            [11.0, 14.0, 1e9].map(severity),
            [None, Some(Severity::Misleading), Some(Severity::Invalid)]
        );
        assert_eq!(with_extreme(-1e9, 400, true).found[0].figures.rows, [8]);
    }

    #[test]
    fn it_gets_only_a_note_where_the_other_rows_have_no_signal_either() {
        assert_eq!(with_extreme(1e9, 400, false).severity(), Some(Severity::Note));
    }
}
