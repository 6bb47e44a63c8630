//! Related predictors that cover for each other: redundant groups, and proxies.

use silvics_forest::Result;

use super::Outcome;
use super::redundancy::Costs;
use crate::diagnosis::{LEADERS, Lab, shares};
use crate::importance::impurity;
use crate::structure::association::Associations;
use crate::{Cause, Finding, Proxy, Severity};

/// A group holds the predictors this strongly related to its leader, and those that reproduce it.
pub const RELATED: f64 = 0.4;
/// A member leaves for a predictor that is this much closer to it, and not that close to the leader.
const CLOSER: f64 = 0.2;
const RELATIVE: f64 = 0.7;
const MAX_GROUPS: usize = 6;
const MAX_MEMBERS: usize = 50;

/// A predictor is replaceable if less than this share of the reliance on it is lost without it.
const REPLACEABLE: f64 = 0.35;
const MAX_REFITS: usize = 3;
/// A stand-in is related at least this much, and takes this share of the impurity set free.
const STAND_IN: (f64, f64) = (0.15, 0.04);
const MAX_STAND_INS: usize = 3;
/// A member that alone costs this share of its group's cost is the source, and the rest are its proxies.
const SOURCE: f64 = 0.1;
/// It must also have this share of all that the members cost alone.
const SOLE_SOURCE: f64 = 0.8;

fn is_replaceable(lab: &Lab<'_>, index: usize) -> bool {
    let (relied_on, lost) = (lab.relied_on.figures[index], lab.net_lost(index));
    lost.value < REPLACEABLE * relied_on.value
        && relied_on.value - lost.value.max(0.0) >= lab.material
}

/// Relied on, yet nothing is lost without it.
fn is_proxy(lab: &Lab<'_>, index: usize) -> bool {
    is_replaceable(lab, index)
        && lab.relied_on.figures[index].clears(lab.material, 3.0)
        && !lab.net_lost(index).clears(lab.material / 2.0, 2.0)
}

/// The related predictors that take over the splits of `index` in a refit without it.
fn stand_ins(lab: &Lab<'_>, associations: &Associations, index: usize) -> Result<Vec<usize>> {
    if associations.related(index, STAND_IN.0).next().is_none() {
        return Ok(Vec::new());
    }
    let [before, after] =
        [&lab.pilot, &lab.refit_without(&[index])?.forest].map(|forest| shares(impurity(forest)));
    let rise = |other: usize| (after[other] - before[other]) / before[index];
    let mut found: Vec<usize> = associations
        .related(index, STAND_IN.0)
        .filter(|&other| rise(other) >= STAND_IN.1)
        .collect();
    // Any strong predictor gains when a rival leaves, so the closely related come first.
    let claim = |other: usize| rise(other) * associations.strength(index, other);
    found.sort_by(|&a, &b| claim(b).total_cmp(&claim(a)));
    found.truncate(MAX_STAND_INS);
    Ok(found)
}

/// The groups to measure, each with its leader first. `excluded` predictors have a finding of their own.
pub fn nominate(lab: &Lab<'_>, associations: &Associations, excluded: &[usize]) -> Vec<Vec<usize>> {
    let (mut groups, mut taken, relied_on) =
        (Vec::new(), excluded.to_vec(), &lab.relied_on.figures);
    // Many copies of one signal can each be too weak to lead, so weak predictors start groups too.
    for &leader in
        lab.order.iter().take(LEADERS).filter(|&&index| relied_on[index].clears(0.0, 2.0))
    {
        if taken.contains(&leader) || groups.len() == MAX_GROUPS {
            continue;
        }
        let belongs_elsewhere = |member: usize| {
            let mut closer =
                associations.related(member, associations.strength(leader, member) + CLOSER);
            closer.any(|other| associations.strength(leader, other) < RELATED + CLOSER)
        };
        let mut members: Vec<usize> = associations
            .related(leader, RELATED)
            .filter(|&member| !belongs_elsewhere(member))
            .collect();
        if is_replaceable(lab, leader) {
            // A reproducer's own near relatives would cover for it in turn.
            for part in associations.reproducers(lab.data, leader) {
                let relatives = associations
                    .related(part, RELATIVE)
                    .filter(|&other| relied_on[other].clears(lab.material, 2.0));
                members.extend(relatives.chain([part]));
            }
        }
        members.retain(|member| *member != leader && !taken.contains(member));
        members.sort_by(|&a, &b| relied_on[b].value.total_cmp(&relied_on[a].value).then(a.cmp(&b)));
        members.dedup();
        members.truncate(MAX_MEMBERS - 1);
        if !members.is_empty() {
            members.insert(0, leader);
            taken.extend(&members);
            groups.push(members);
        }
    }
    groups
}

/// The outcomes for redundant groups and for proxies. The groups' figures start at index `first`.
pub fn check(
    lab: &Lab<'_>,
    associations: &Associations,
    nominees: &[Vec<usize>],
    first: usize,
    excluded: &[usize],
) -> Result<[Outcome; 2]> {
    if !lab.relied_on.figures[lab.order[0]].clears(0.0, 2.0) {
        return Ok([const { Outcome::Skipped("no predictor stands out from the noise") }; 2]);
    }
    let (lost, threshold) = (&lab.lost.figures, lab.material);
    let proxy = |index: usize, stand_ins: &[usize]| Proxy {
        predictor: lab.name(index),
        relied_on: lab.relied_on.figures[index],
        lost: lost[index],
        stand_ins: lab.names(stand_ins),
    };
    let (mut groups, mut proxies, mut covered) = (Vec::new(), Vec::new(), excluded.to_vec());
    for (members, index) in nominees.iter().zip(first..) {
        let costs = Costs::new(lab, &lab.lost, members, index);
        let mut sources = members.clone();
        sources.retain(|&member| {
            lost[member].clears(threshold.max(SOURCE * costs.together.value), 2.0)
        });
        let idle: Vec<usize> =
            members.iter().copied().filter(|&member| is_proxy(lab, member)).collect();
        if sources.len() == 1
            && !idle.is_empty()
            && lost[sources[0]].value >= SOLE_SOURCE * costs.sum_alone()
        {
            proxies.extend(idle.iter().map(|&member| proxy(member, &sources)));
        } else if let costs = costs.settled(lab, members)?
            && costs.are_redundant(threshold)
        {
            let cause = Cause::RedundantGroup(crate::RedundantGroup {
                lost_alone: costs.alone,
                lost_together: costs.together,
                relied_on_together: lab.relied_on.figures[index],
                excess: costs.excess,
                threshold,
            });
            groups.push(Finding {
                cause,
                severity: Severity::Misleading,
                predictors: lab.names(members),
            });
        } else {
            continue;
        }
        covered.extend(members);
    }
    let open = lab
        .leaders()
        .into_iter()
        .filter(|&index| is_proxy(lab, index) && !covered.contains(&index));
    for index in open.take(MAX_REFITS) {
        let found = stand_ins(lab, associations, index)?;
        proxies.extend((!found.is_empty()).then(|| proxy(index, &found)));
    }
    proxies.sort_by(|a, b| b.relied_on.value.total_cmp(&a.relied_on.value));

    let mut predictors: Vec<String> = proxies.iter().map(|proxy| proxy.predictor.clone()).collect();
    for name in proxies.iter().flat_map(|proxy| &proxy.stand_ins) {
        predictors.extend((!predictors.contains(name)).then(|| name.clone()));
    }
    let found = !proxies.is_empty();
    let finding = Finding {
        cause: Cause::Proxy(crate::Proxies { proxies, threshold }),
        severity: Severity::Misleading,
        predictors,
    };
    Ok([Outcome::Found(groups), found.then_some(finding).into()])
}
