//! Blanks that carry a signal of their own.

use serde::{Deserialize, Serialize};
use silvics_forest::{Predictor, Result, Stage, Stream, Target};

use super::outcome::{Earlier, Found, Outcome, Severity};
use crate::evaluation::Observation;
use crate::evidence::{Evidence, Refitter};
use crate::figure::z_for;
use crate::streams::StreamFor;
use crate::{Estimate, Evaluation, Figure};

/// The finding that the forest loses skill when a column's blanks are filled at random.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct InformativeMissing {
    /// The number of blank rows in the first predictor.
    pub rows: usize,
    /// The class whose share the next two figures are. Without one they are means.
    pub class: Option<String>,
    pub when_blank: f64,
    pub when_filled: f64,
    pub lost: Figure,
    pub threshold: f64,
}

pub struct Thresholds {
    /// A column needs this many blank rows, and as many filled ones, for the two to be compared.
    pub min_rows: usize,
    /// Columns whose blanks overlap this much are filled together, or one would stand in for the
    /// other.
    pub same_pattern: f64,
    /// Filling the blanks at random must cost this many material differences.
    pub material_differences: f64,
    /// Filling a useful column costs skill whatever its blanks mean. So the refit must also
    /// misjudge the blank rows in one direction, by this many standard errors.
    pub bias_errors: f64,
    /// That bias must account for this share of what the filling costs.
    pub bias_share: f64,
}

const THRESHOLDS: Thresholds = Thresholds {
    min_rows: 10,
    same_pattern: 0.7,
    material_differences: 0.5,
    bias_errors: 3.0,
    bias_share: 0.2,
};

impl InformativeMissing {
    pub const THRESHOLDS: Thresholds = THRESHOLDS;
}

const MAX_REFITS: usize = 3;
/// A close call is repeated with this many times the trees, which halves the noise that they add.
const CLOSE_CALL_TREES: usize = 4;

/// Looks for columns whose blank rows have another outcome than the rest, and refits with those
/// blanks filled at random.
pub(super) fn check(
    evidence: &Evidence<'_>,
    refitter: &Refitter<'_>,
    earlier: &Earlier,
) -> Result<Outcome<InformativeMissing>> {
    let rows = evidence.data().rows();
    let comparable = THRESHOLDS.min_rows..=rows.saturating_sub(THRESHOLDS.min_rows);
    let mut columns = evidence.order().to_vec();
    columns.retain(|index| {
        comparable.contains(&evidence.predictor(*index).missing)
            && !earlier.suspects.contains(index)
    });

    let mut random = evidence.stream(StreamFor::FillingBlanks);
    let mut found = Vec::new();
    let mut tried: Vec<Vec<usize>> = Vec::new();
    for nominee in nominate(evidence, refitter, &columns)? {
        if tried.len() == MAX_REFITS || tried.iter().any(|pattern| pattern.contains(&nominee.index))
        {
            continue;
        }
        let is_alike = |&&other: &&usize| {
            other != nominee.index
                && overlap(evidence.predictor(nominee.index), evidence.predictor(other), rows)
                    >= THRESHOLDS.same_pattern
        };
        let pattern: Vec<usize> =
            [&nominee.index].into_iter().chain(columns.iter().filter(is_alike)).copied().collect();
        if let Some(figures) = confirm(evidence, refitter, &nominee, &pattern, &mut random)? {
            found.push(Found {
                figures,
                severity: Severity::Misleading,
                predictors: pattern.clone(),
            });
        }
        tried.push(pattern);
    }
    Ok(Outcome::of(found))
}

/// A column whose blank rows have another outcome than its filled rows.
struct Nominee {
    index: usize,
    class: Option<usize>,
    outcome: Contrast,
}

/// Those of `columns` whose blanks go with another outcome, beyond chance and by enough to matter.
/// The one that could explain most comes first.
fn nominate(
    evidence: &Evidence<'_>,
    refitter: &Refitter<'_>,
    columns: &[usize],
) -> Result<Vec<Nominee>> {
    let evaluation = evidence.evaluation();
    let target = evaluation.target;
    let mut nominees = refitter.runtime().map(Stage::Checking, columns.len(), |place| {
        let column = evidence.predictor(columns[place]);
        let class = evaluation
            .response()
            .class_in_question(target, &|| most_surprising_class(target, column));
        let outcome = Contrast::new(evidence, column, evaluation, class, |row| row.observed);
        Nominee { index: columns[place], class, outcome }
    })?;
    let by_chance = z_for(2 * columns.len() * target.outputs());
    let least_points = THRESHOLDS.material_differences * evidence.material();
    nominees
        .retain(|nominee| nominee.outcome.z > by_chance && nominee.outcome.points >= least_points);
    nominees.sort_by(|a, b| b.outcome.points.total_cmp(&a.outcome.points));
    Ok(nominees)
}

/// Refits with the blanks of every column in `pattern` filled.
fn confirm(
    evidence: &Evidence<'_>,
    refitter: &Refitter<'_>,
    nominee: &Nominee,
    pattern: &[usize],
    random: &mut Stream,
) -> Result<Option<InformativeMissing>> {
    let fill = |&index: &usize| (index, filled(evidence.predictor(index), random));
    let changes: Vec<(usize, Predictor)> = pattern.iter().map(fill).collect();
    let threshold = THRESHOLDS.material_differences * evidence.material();
    let mut refit = refitter.with(changes.clone())?;
    if !refit.lost.surely_reaches(threshold)
        && refit.lost.plus_one_error().surely_reaches(threshold)
        && let Some(larger) = refitter.with_more_trees(CLOSE_CALL_TREES)?
    {
        refit = larger.with(changes)?;
    }

    let column = evidence.predictor(nominee.index);
    let residual = |row: Observation| row.observed - row.expected;
    let bias =
        Contrast::new(evidence, column, &Evaluation::of(&refit.forest), nominee.class, residual);
    let is_confirmed = refit.lost.surely_reaches(threshold)
        && bias.z > THRESHOLDS.bias_errors
        && bias.points >= THRESHOLDS.bias_share * refit.lost.value;
    Ok(is_confirmed.then(|| InformativeMissing {
        rows: column.missing,
        class: nominee.class.map(|class| evidence.data().target().classes[class].clone()),
        when_blank: nominee.outcome.when_blank,
        when_filled: nominee.outcome.when_filled,
        lost: refit.lost,
        threshold,
    }))
}

/// The mean of some quantity in a column's blank rows, and in its filled rows.
struct Contrast {
    when_blank: f64,
    when_filled: f64,
    /// Their difference, in standard errors.
    z: f64,
    /// The skill points that it would cost to ignore their difference.
    points: f64,
}

impl Contrast {
    /// Rows whose `quantity` is NaN are left out.
    fn new(
        evidence: &Evidence<'_>,
        column: &Predictor,
        evaluation: &Evaluation<'_>,
        class: Option<usize>,
        quantity: impl Fn(Observation) -> f64,
    ) -> Self {
        let rows = evaluation.target.rows();
        let observations: Vec<Observation> =
            (0..rows).map(|row| evaluation.observation(row, class)).collect();
        let [blank, filled] = [true, false].map(|side_is_blank| {
            Estimate::weighted_mean(observations.iter().enumerate().map(|(row, &observation)| {
                let value = quantity(observation);
                let counts = (column.rank(row) == 0) == side_is_blank && !value.is_nan();
                if counts { (value, observation.mass) } else { (0.0, 0.0) }
            }))
        });
        let gap = blank.minus(&filled).figure(evaluation.clusters);
        let z = gap.value.abs() / gap.se;
        let share = column.missing as f64 / rows as f64;
        let cost = evaluation.response().cost_of_a_shift(evaluation.target);
        Self {
            when_blank: blank.value,
            when_filled: filled.value,
            z: if z.is_nan() { 0.0 } else { z },
            points: 100.0 * cost * share * (1.0 - share) * gap.value.powi(2)
                / evidence.score().baseline.value,
        }
    }
}

/// The class whose share among the blank rows of `column` is furthest from its share of all rows.
fn most_surprising_class(target: &Target, column: &Predictor) -> usize {
    let sizes = target.class_sizes();
    let mut blanks = vec![0.0; sizes.len()];
    for row in (0..target.rows()).filter(|&row| column.rank(row) == 0) {
        blanks[target.class(row)] += 1.0;
    }
    let expected = |class: usize| (sizes[class] * column.missing) as f64 / target.rows() as f64;
    let surprise = |&class: &usize| (blanks[class] - expected(class)).powi(2) / expected(class);
    (0..sizes.len()).max_by(|a, b| surprise(a).total_cmp(&surprise(b))).unwrap_or(0)
}

/// The rows that are blank in both columns, as a share of those that are blank in either.
fn overlap(first: &Predictor, second: &Predictor, rows: usize) -> f64 {
    let both = (0..rows).filter(|&row| first.rank(row) == 0 && second.rank(row) == 0).count();
    both as f64 / (first.missing + second.missing - both) as f64
}

/// Gives each blank the value of a random filled row.
fn filled(column: &Predictor, random: &mut Stream) -> Predictor {
    let mut ranks = column.ranks();
    let known: Vec<u32> = ranks.iter().copied().filter(|&rank| rank > 0).collect();
    for rank in ranks.iter_mut().filter(|rank| **rank == 0) {
        *rank = known[random.below(known.len())];
    }
    Predictor::from_ranks(&column.name, column.scale.clone(), &ranks)
}

#[cfg(test)]
mod tests {
    use super::super::testing::Simulation;
    use super::*;

    #[test]
    fn blanks_that_are_worth_half_a_point_are_found() {
        // A fifth of the rows are blank, so a shift of s in them explains 16 s^2 points.
        let with_blanks_worth = |points: f64| {
            let mut table = Simulation::new(20_000);
            table.options.mtry = Some(2);
            let gappy = table.normal();
            table.add("gappy", |row| if row % 5 == 0 { f64::NAN } else { gappy[row] });
            // Each block of five rows shares its x, so the blank rows differ by nothing but the
            // shift.
            let x = table.normal();
            let noise = table.normal();
            table.add("x", |row| x[row / 5]);
            let shift =
                |row: usize| if row.is_multiple_of(5) { (points / 16.0).sqrt() } else { 0.0 };
            table.add("y", |row| x[row / 5] + 0.1 * noise[row] + shift(row));
            table.run(check).severity()
        };
        assert_eq!([0.4, 0.7].map(with_blanks_worth), [None, Some(Severity::Misleading)]);
    }
}
