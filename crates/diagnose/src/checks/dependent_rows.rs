//! Copies or repeated units, which put a row's twin in the bag and so flatter the OOB estimate.

use serde::{Deserialize, Serialize};
use silvics_forest::{Clusters, Result, Sampling, Target, WholeClusters};

use super::outcome::{Conclusion, Earlier, Found, Outcome, Severity};
use crate::evidence::{Evidence, Refitter};
use crate::streams::StreamFor;
use crate::structure::copies::Copies;
use crate::structure::units::{self, Candidate, Repeats};
use crate::{Figure, Reason};

/// The finding that the forest does worse on new units, such as people, than OOB rows suggest.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DependentRows {
    /// The predictors whose values name a unit. It is empty if the units are exact copies.
    pub key: Vec<String>,
    /// The number of units with two rows or more.
    pub units: usize,
    /// The number of rows in those units.
    pub rows: usize,
    /// A class that is copied far more than the others.
    pub oversampled: Option<String>,
    /// The keys and leaks that both forests were grown without.
    pub without: Vec<String>,
    /// The skill when random sets of rows are sampled, so that a row's unit is usually in the bag.
    pub skill_seen: Figure,
    /// The skill when whole units are sampled.
    pub skill_new: Figure,
    pub gap: Figure,
    pub threshold: f64,
}

pub struct Thresholds {
    /// Fewer extra copies of rows than this cannot move the estimate.
    pub min_copies: usize,
    /// Nor can copies that are a smaller share of the rows than this.
    pub min_copied_share: f64,
    /// The estimate misleads if skill on new units is this many points lower.
    pub misleading_gap: f64,
    /// That gap must be this many standard errors.
    pub errors: f64,
    /// The estimate is invalid from this gap. Honest tables whose rows share some traits stay below
    /// it.
    pub invalid_gap: f64,
    /// That gap must also be this share of the skill.
    pub invalid_share: f64,
    /// A smaller gap is invalid too if it multiplies the loss by this, as it can near a skill
    /// of 100.
    pub invalid_loss_ratio: f64,
    /// Exact copies are tried first, as the simplest explanation. A later candidate replaces an
    /// earlier one only if its gap is this many times as large.
    pub stronger_account: f64,
    /// A class is oversampled if its rows are copied this many times as often as the others.
    pub oversampled_times: usize,
}

const THRESHOLDS: Thresholds = Thresholds {
    min_copies: 10,
    min_copied_share: 0.01,
    misleading_gap: 2.0,
    errors: 3.0,
    invalid_gap: 5.0,
    invalid_share: 0.08,
    invalid_loss_ratio: 3.0,
    stronger_account: 1.2,
    oversampled_times: 3,
};

impl DependentRows {
    pub const THRESHOLDS: Thresholds = THRESHOLDS;
}

/// This many kinds of unit are tried, besides exact copies.
const UNITS_TRIED: usize = 2;

/// Looks for rows that belong together, and compares sampling them whole with sampling random sets
/// of rows of the same sizes.
pub(super) fn check(
    evidence: &Evidence<'_>,
    refitter: &Refitter<'_>,
    earlier: &Earlier,
) -> Result<Outcome<DependentRows>> {
    let data = evidence.data();
    // The experiment puts a scheme of its own in place of the forest's.
    match Sampling::of(data.roles()) {
        Sampling::Rows => {}
        Sampling::Clusters { .. } => return Ok(Outcome::skipped(Reason::ClustersAlreadySampled)),
    }
    let ExactCopies { candidate: copies, may_be_chance } = exact_copies(evidence, &earlier.keys);
    let mut others = units::find(
        data,
        &earlier.suspects,
        evidence.stream(StreamFor::Units),
        refitter.runtime(),
    )?;
    others.retain(|units| !copies.as_ref().is_some_and(|copies| are_just_copies(units, copies)));
    others.truncate(UNITS_TRIED);

    let mut best: Option<Found<DependentRows>> = None;
    for candidate in copies.into_iter().chain(others) {
        let to_beat =
            best.as_ref().map_or(0.0, |best| THRESHOLDS.stronger_account * best.figures.gap.value);
        let found = confirm(evidence, refitter, &candidate, &earlier.suspects)?;
        best = found.filter(|found| found.figures.gap.value > to_beat).or(best);
    }
    let Some(best) = best else { return Ok(Outcome::passed()) };
    if may_be_chance && best.predictors.is_empty() {
        return Ok(Outcome::skipped(Reason::CoarseGrid));
    }
    let suspects =
        (best.severity == Severity::Invalid).then(|| Conclusion::Suspects(best.predictors.clone()));
    Ok(Outcome::of([best]).concluding(suspects))
}

/// Whether `units` merely restate the exact copies. That is so if over a tenth of the rows are
/// copies, and there are at least nine tenths as many units as distinct rows.
fn are_just_copies(units: &Candidate, copies: &Candidate) -> bool {
    let rows = copies.clusters.of_row.len();
    10 * units.clusters.count >= 9 * copies.clusters.count && copies.clusters.count < rows * 9 / 10
}

struct ExactCopies {
    /// It is `None` if there are too few copies to matter.
    candidate: Option<Candidate>,
    /// Whether the values are so coarse that rows would coincide by chance.
    may_be_chance: bool,
}

/// Finds the rows that are equal in all predictors but the `keys`.
fn exact_copies(evidence: &Evidence<'_>, keys: &[usize]) -> ExactCopies {
    let data = evidence.data();
    let columns = (0..data.predictors().len()).filter(|index| !keys.contains(index));
    let columns = columns.map(|index| evidence.predictor(index));
    let are_enough = |copies: &Copies<'_>| {
        let extra = data.rows() - copies.clusters.count;
        extra >= THRESHOLDS.min_copies
            && extra as f64 >= THRESHOLDS.min_copied_share * data.rows() as f64
            && copies.clusters.count > 1
    };
    let found = |copies: Copies<'_>, may_be_chance| ExactCopies {
        candidate: are_enough(&copies).then(|| Candidate {
            key: Vec::new(),
            carried: Vec::new(),
            clusters: copies.clusters,
        }),
        may_be_chance,
    };
    let of_predictors = Copies::new(data, columns.clone().collect());
    if !are_enough(&of_predictors) || !of_predictors.lie_on_a_grid() {
        return found(of_predictors, false);
    }
    // A finely measured target settles the matter, since only true copies share that too.
    let target = evidence.evaluation().response().as_column(data.target());
    let with_target = Copies::new(data, columns.chain([&target]).collect());
    let target_is_fine = 4 * target.distinct() >= 3 * with_target.clusters.count;
    if target_is_fine { found(with_target, false) } else { found(of_predictors, true) }
}

/// Grows one forest that samples the candidate's units whole and one that samples random sets of
/// rows, and reports a large gap in skill. Both are grown without the `suspects`, which would hide
/// the gap.
fn confirm(
    evidence: &Evidence<'_>,
    refitter: &Refitter<'_>,
    candidate: &Candidate,
    suspects: &[usize],
) -> Result<Option<Found<DependentRows>>> {
    let data = evidence.data();
    let mut scrambled = candidate.clusters.of_row.clone();
    evidence.stream(StreamFor::Units).shuffle(&mut scrambled);
    let grow =
        |clusters: Clusters| refitter.grow(data.with_scheme(WholeClusters(clusters)), suspects);
    let Some(seen) = refitter.score(&grow(Clusters::new(&scrambled))?) else { return Ok(None) };
    let new = refitter.compare(grow(candidate.clusters.clone())?, &seen);
    if !new.lost.clears(THRESHOLDS.misleading_gap, THRESHOLDS.errors) {
        return Ok(None);
    }

    let skill_seen = seen.skill(new.forest.data());
    let is_large =
        new.lost.value >= THRESHOLDS.invalid_gap.max(THRESHOLDS.invalid_share * skill_seen.value);
    let multiplies_loss =
        100.0 - new.skill.value >= THRESHOLDS.invalid_loss_ratio * (100.0 - skill_seen.value);
    let Repeats { units, rows } = Repeats::of(&candidate.clusters);
    let figures = DependentRows {
        key: evidence.names(&candidate.key),
        units,
        rows,
        oversampled: oversampled(data.target(), &candidate.clusters)
            .filter(|_| candidate.key.is_empty()),
        without: evidence.names(suspects),
        skill_seen,
        skill_new: new.skill,
        gap: new.lost,
        threshold: THRESHOLDS.misleading_gap,
    };
    let severity =
        if is_large || multiplies_loss { Severity::Invalid } else { Severity::Misleading };
    Ok(Some(Found {
        figures,
        severity,
        predictors: [&candidate.key[..], &candidate.carried].concat(),
    }))
}

/// The class whose rows are copied far more often than the others, if there is one.
fn oversampled(target: &Target, copies: &Clusters) -> Option<String> {
    if !target.task.has_classes() {
        return None;
    }
    let unit_sizes = copies.sizes();
    let rows = target.class_sizes();
    let mut copied = vec![0; rows.len()];
    for (row, &unit) in copies.of_row.iter().enumerate() {
        copied[target.class(row)] += usize::from(unit_sizes[unit as usize] > 1);
    }
    let class = (0..rows.len()).max_by_key(|&class| copied[class] * 1000 / rows[class])?;
    let others_copied = copied.iter().sum::<usize>() - copied[class];
    let other_rows = target.rows() - rows[class];
    let stands_out =
        copied[class] * other_rows >= THRESHOLDS.oversampled_times * others_copied * rows[class];
    stands_out.then(|| target.classes[class].clone())
}

#[cfg(test)]
mod tests {
    use super::super::testing::Simulation;
    use super::*;

    /// The first `pairs` pairs of rows are equal, in a table where half of the target is noise.
    fn with_pairs(pairs: usize) -> Outcome<DependentRows> {
        let mut table = Simulation::new(6000);
        table.options.min_leaf = Some(1);
        let source = |row: usize| if row < 2 * pairs { row / 2 * 2 } else { row };
        let [a, b, noise] = [(); 3].map(|()| table.normal());
        table.add("a", |row| a[source(row)]);
        table.add("b", |row| b[source(row)]);
        table.add("y", |row| a[source(row)] + noise[source(row)]);
        table.run(check)
    }

    #[test]
    fn copies_mislead_from_a_gap_of_two_points_and_invalidate_from_five() {
        // A row whose twin can be in the bag loses about 48 points less, so the gaps are near 1.3,
        // 3.4 and 6.7.
        let severities = [80, 210, 420].map(|pairs| with_pairs(pairs).severity());
        assert_eq!(severities, [None, Some(Severity::Misleading), Some(Severity::Invalid)]);
    }
}
