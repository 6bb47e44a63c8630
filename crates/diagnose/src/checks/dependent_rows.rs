//! Copies or repeated units, which put a row's twin in the bag and so flatter the OOB estimate.

use silvics_forest::{Clusters, Result, Task};

use super::Outcome;
use crate::diagnosis::Lab;
use crate::structure::copies::Copies;
use crate::structure::ranked_target;
use crate::structure::units::{self, Candidate, repeated};
use crate::{Cause, Check, Finding, Severity};

/// The gap that misleads; and the gap, and its share of the skill, that invalidate.
const MISLEADING: f64 = 2.0;
const INVALID: (f64, f64) = (5.0, 0.08);
/// A small gap invalidates too if it multiplies the loss by this.
const LOSS_RATIO: f64 = 3.0;
const MIN_COPIED: (usize, f64) = (10, 0.01);
const UNITS_TRIED: usize = 2;

/// The `suspects` are identifiers and leaks, which would hide the gap. Also returns the columns
/// that the forest recognises the units by, if that invalidates it.
pub fn check(lab: &Lab<'_>, keys: &[usize], suspects: &[usize]) -> Result<(Outcome, Vec<usize>)> {
    if lab.data.clusters().is_some() {
        return Ok((Outcome::Skipped("whole clusters are sampled already"), Vec::new()));
    }
    let (copies, on_grid) = copies(lab, keys);
    let mut candidates =
        units::find(lab.data, suspects, lab.stream(Check::DependentRows), lab.runtime)?;
    // Units that hardly differ from the copies are better explained as copies.
    let are_copies = |units: &Candidate| {
        copies.iter().any(|copies| {
            10 * units.clusters.count >= 9 * copies.clusters.count
                && copies.clusters.count < lab.data.rows() * 9 / 10
        })
    };
    candidates.retain(|units| !are_copies(units));
    candidates.truncate(UNITS_TRIED);

    let mut best: Option<(f64, Finding, Vec<usize>)> = None;
    for candidate in copies.into_iter().chain(candidates) {
        // The simpler account stands unless a later one is clearly stronger.
        let stronger =
            |(gap, _): &(f64, Finding)| best.as_ref().is_none_or(|best| *gap > 1.2 * best.0);
        if let Some((gap, finding)) = confirm(lab, &candidate, suspects)?.filter(stronger) {
            best = Some((gap, finding, [candidate.key, candidate.carried].concat()));
        }
    }
    Ok(match best {
        Some((_, _, shared)) if on_grid && shared.is_empty() => (
            Outcome::Skipped("on so coarse a grid of values, copies cannot be told from chance"),
            shared,
        ),
        Some((_, finding, shared)) if finding.severity == Severity::Invalid => {
            (finding.into(), shared)
        }
        best => (best.map(|(_, finding, _)| finding).into(), Vec::new()),
    })
}

/// The exact copies, if there are enough, and whether chance could explain them.
fn copies(lab: &Lab<'_>, keys: &[usize]) -> (Option<Candidate>, bool) {
    let (data, outcome) = (lab.data, ranked_target(lab.data.target()));
    let columns = (0..data.predictors().len())
        .filter(|index| !keys.contains(index))
        .map(|index| lab.predictor(index));
    let enough = |copies: &Copies<'_>| {
        let extra = data.rows() - copies.clusters.count;
        extra >= MIN_COPIED.0
            && extra as f64 >= MIN_COPIED.1 * data.rows() as f64
            && copies.clusters.count > 1
    };
    let candidate = |copies: Copies<'_>| Candidate {
        key: Vec::new(),
        carried: Vec::new(),
        clusters: copies.clusters,
    };
    let plain = Copies::new(data, columns.clone().collect());
    if !enough(&plain) || !plain.lie_on_a_grid() {
        return (Some(plain).filter(enough).map(candidate), false);
    }
    // A finely measured target settles it, since only true copies share that too.
    let whole = Copies::new(data, columns.chain([&outcome]).collect());
    let fine = 4 * outcome.distinct() >= 3 * whole.clusters.count;
    (Some(if fine { whole } else { plain }).filter(enough).map(candidate), !fine)
}

/// Samples the real units against random ones of the same sizes.
fn confirm(
    lab: &Lab<'_>,
    candidate: &Candidate,
    suspects: &[usize],
) -> Result<Option<(f64, Finding)>> {
    let mut scrambled = candidate.clusters.of_row.clone();
    lab.stream(Check::DependentRows).shuffle(&mut scrambled);
    let grow = |clusters: Clusters| {
        lab.grow(lab.data.with_scheme(silvics_forest::WholeClusters(clusters)), suspects)
    };
    let Some(seen) = lab.score(&grow(Clusters::new(&scrambled))?) else { return Ok(None) };
    let new = lab.compare(grow(candidate.clusters.clone())?, &seen);
    let (skill_seen, gap) = (seen.skill(new.forest.data()), new.lost);
    if !gap.clears(MISLEADING, 3.0) {
        return Ok(None);
    }
    let large = gap.value >= INVALID.0.max(INVALID.1 * skill_seen.value);
    let multiplied = 100.0 - new.skill.value >= LOSS_RATIO * (100.0 - skill_seen.value);
    let (units, rows) = repeated(&candidate.clusters);
    let cause = Cause::DependentRows(crate::DependentRows {
        key: lab.names(&candidate.key),
        units,
        rows,
        oversampled: oversampled(lab, &candidate.clusters).filter(|_| candidate.key.is_empty()),
        without: lab.names(suspects),
        skill_seen,
        skill_new: new.skill,
        gap,
        threshold: MISLEADING,
    });
    let severity = if large || multiplied { Severity::Invalid } else { Severity::Misleading };
    Ok(Some((
        gap.value,
        Finding {
            cause,
            severity,
            predictors: lab.names(&[&candidate.key[..], &candidate.carried].concat()),
        },
    )))
}

/// A class whose rows are copied at least three times as often as the others'.
fn oversampled(lab: &Lab<'_>, clusters: &Clusters) -> Option<String> {
    let target = Some(lab.data.target()).filter(|target| target.task == Task::Classification)?;
    let (sizes, rows) = (clusters.sizes(), target.class_sizes());
    let mut copied = vec![0; rows.len()];
    clusters.of_row.iter().enumerate().for_each(|(row, &unit)| {
        copied[target.class(row)] += usize::from(sizes[unit as usize] > 1)
    });
    let class = (0..rows.len()).max_by_key(|&class| copied[class] * 1000 / rows[class])?;
    let others = (copied.iter().sum::<usize>() - copied[class], lab.data.rows() - rows[class]);
    (copied[class] * others.1 >= 3 * others.0 * rows[class]).then(|| target.classes[class].clone())
}
