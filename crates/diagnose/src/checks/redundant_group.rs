//! Related predictors that cover for each other, so that dropping all costs more than dropping
//! each.

use serde::{Deserialize, Serialize};
use silvics_forest::{Dataset, Result};

use super::outcome::{Conclusion, Earlier, Found, Outcome, RelatedGroups, Severity, SoleSource};
use super::proxy::{is_proxy, is_replaceable};
use crate::estimate::strongest_first;
use crate::evidence::{Evidence, LEADERS, MeasuredGroups, Points, Refitter};
use crate::{Figure, Reason};

/// The finding that dropping a group costs more than dropping its members one at a time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RedundantGroup {
    /// What is lost without each member alone.
    pub lost_alone: Vec<Figure>,
    pub lost_together: Figure,
    pub relied_on_together: Figure,
    /// What is lost together, minus the sum of the positive losses alone.
    pub excess: Figure,
    pub threshold: f64,
    /// How many of the first members a refit needs in order to lose nothing material.
    #[serde(default)]
    pub enough: Option<usize>,
}

pub struct Thresholds {
    /// A group holds the predictors that share this much of their variation with its leader.
    pub related: f64,
    /// A member is left out if another predictor is this much closer to it, and not as close to the
    /// leader.
    pub closer: f64,
    /// A predictor that helps to reproduce the leader brings along its own relatives of this
    /// strength.
    pub near_relative: f64,
    /// Together the members must cost this many times the sum of what each costs alone. The costs
    /// of unrelated predictors just add up.
    pub together: f64,
    /// That excess must be this many standard errors, which is a one-sided test at 5%.
    pub errors: f64,
    /// A member is a source of information if it alone costs this share of what the group does.
    pub source: f64,
    /// If a group has only one source, and that has this share of the summed costs of dropping each
    /// member alone, then the other members are its proxies and the group is not redundant.
    pub sole_source: f64,
    /// For that, the forest must rely on one of them by this share of its reliance on the source.
    pub proxy_reliance: f64,
    /// A group misleads if it costs this share of the skill, and this many standard errors.
    /// Otherwise it gets a note.
    pub major_share: f64,
    pub major_errors: f64,
}

const THRESHOLDS: Thresholds = Thresholds {
    related: 0.4,
    closer: 0.2,
    near_relative: 0.7,
    together: 1.4,
    errors: 1.645,
    source: 0.1,
    sole_source: 0.8,
    proxy_reliance: 0.15,
    major_share: 0.03,
    major_errors: 3.0,
};

impl RedundantGroup {
    pub const THRESHOLDS: Thresholds = THRESHOLDS;
}

const MAX_GROUPS: usize = 6;
const MAX_MEMBERS: usize = 150;
/// In an overfitted forest, this many leaders by corrected impurity start groups too.
const OVERFITTED_LEADERS: usize = 2;
/// A larger group is not measured again to settle a close call.
const MAX_MEMBERS_MEASURED_AGAIN: usize = 4;

/// Forms groups of related predictors, and compares dropping each whole with dropping its members.
pub(super) fn check(
    evidence: &Evidence<'_>,
    refitter: &Refitter<'_>,
    earlier: &Earlier,
) -> Result<Outcome<RedundantGroup>> {
    let groups = nominate(evidence, earlier);
    let measured = refitter.measure_groups(&groups)?;
    let outcome =
        if evidence.relied_on(evidence.order()[0]).figure.is_above_noise() || !groups.is_empty() {
            judge(evidence, refitter, &groups, &measured)?
        } else {
            Outcome::skipped(Reason::NoPredictorStandsOut)
        };
    let related = RelatedGroups { members: groups, entries: measured.entries };
    Ok(outcome.concluding([Conclusion::RelatedGroups(related)]))
}

/// The groups to measure, each with its leader first. No predictor is in two, and no suspect in
/// any.
fn nominate(evidence: &Evidence<'_>, earlier: &Earlier) -> Vec<Vec<usize>> {
    let relied_on = |index: usize| evidence.relied_on(index).figure;
    let mut groups = Vec::new();
    let mut taken = [&earlier.suspects[..], &evidence.grouped()].concat();
    // Many copies of one signal can each be too weak to be material, so weak predictors start
    // groups too.
    let mut leaders: Vec<usize> = evidence.order().iter().copied().take(LEADERS).collect();
    leaders.retain(|&leader| relied_on(leader).is_above_noise());
    if earlier.is_overfitted {
        leaders.extend(
            strongest_first(evidence.corrected_impurity()).into_iter().take(OVERFITTED_LEADERS),
        );
    }
    for leader in leaders {
        if taken.contains(&leader) || groups.len() == MAX_GROUPS {
            continue;
        }
        let mut members = possible_members(evidence, leader);
        members.retain(|member| *member != leader && !taken.contains(member));
        members.sort_by(|&a, &b| relied_on(b).value.total_cmp(&relied_on(a).value).then(a.cmp(&b)));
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

/// The predictors that are related to `leader`, and those that together reproduce it. Some may
/// repeat.
fn possible_members(evidence: &Evidence<'_>, leader: usize) -> Vec<usize> {
    let associations = evidence.associations();
    let belongs_elsewhere = |member: usize| {
        let mut closer =
            associations.related(member, associations.strength(leader, member) + THRESHOLDS.closer);
        closer.any(|other| {
            associations.strength(leader, other) < THRESHOLDS.related + THRESHOLDS.closer
        })
    };
    let related = associations.related(leader, THRESHOLDS.related);
    let mut members: Vec<usize> = related.filter(|&member| !belongs_elsewhere(member)).collect();
    if is_replaceable(evidence, leader) {
        let matters =
            |&other: &usize| evidence.relied_on(other).figure.surely_reaches(evidence.material());
        for part in associations.reproducers(evidence.data(), leader) {
            // A part's own near relatives would cover for it in turn.
            members.extend(associations.related(part, THRESHOLDS.near_relative).filter(matters));
            members.push(part);
        }
    }
    members
}

/// Decides for each group whether it has a sole source, is redundant, or is neither.
fn judge(
    evidence: &Evidence<'_>,
    refitter: &Refitter<'_>,
    groups: &[Vec<usize>],
    measured: &MeasuredGroups,
) -> Result<Outcome<RedundantGroup>> {
    let mut outcome = Outcome::passed();
    for (group, members) in groups.iter().enumerate() {
        let alone: Vec<&Points> = members.iter().map(|&member| evidence.lost(member)).collect();
        let costs = Costs::new(&alone, &measured.lost[group], evidence.data());
        if let Some(source) = sole_source(evidence, members, &costs) {
            outcome
                .conclusions
                .push(Conclusion::SoleSource(SoleSource { source, members: members.clone() }));
            continue;
        }
        // A second look may settle the matter, but the finding gives the figures of the table.
        if costs.are_redundant(evidence.material())
            || is_redundant_on_more_trees(evidence, refitter, members, &costs)?
        {
            let least = THRESHOLDS.major_share * evidence.skill().value;
            let severity =
                Severity::of_disagreement(costs.together.clears(least, THRESHOLDS.major_errors));
            let figures = RedundantGroup {
                lost_alone: costs.alone,
                lost_together: costs.together,
                relied_on_together: measured.relied_on[group].figure,
                excess: costs.excess,
                threshold: evidence.material(),
                enough: Some(enough_members(evidence, refitter, members)?),
            };
            outcome.found.push(Found { figures, severity, predictors: members.clone() });
            outcome.conclusions.push(Conclusion::RedundantGroup(members.clone()));
            outcome.conclusions.push(Conclusion::Explained(members.clone()));
        }
    }
    Ok(outcome)
}

/// The one member that holds the group's information, if there is one and another is its proxy.
fn sole_source(evidence: &Evidence<'_>, members: &[usize], costs: &Costs) -> Option<usize> {
    let least = evidence.material().max(THRESHOLDS.source * costs.together.value);
    let is_source = |&member: &usize| evidence.lost(member).figure.surely_reaches(least);
    let sources: Vec<usize> = members.iter().copied().filter(is_source).collect();
    let [source] = sources[..] else { return None };
    let dominates =
        evidence.lost(source).figure.value >= THRESHOLDS.sole_source * costs.sum_alone();
    let relied_on = |index: usize| evidence.relied_on(index).figure.value;
    let stands_in = |&member: &usize| {
        is_proxy(evidence, member)
            && relied_on(member) >= THRESHOLDS.proxy_reliance * relied_on(source)
    };
    (dominates && members.iter().any(stands_in)).then_some(source)
}

/// Measures the costs again on twice the trees, if the trees' own noise could have hidden a
/// redundancy.
fn is_redundant_on_more_trees(
    evidence: &Evidence<'_>,
    refitter: &Refitter<'_>,
    members: &[usize],
    costs: &Costs,
) -> Result<bool> {
    let at_best = Costs { excess: costs.excess.plus_one_error(), ..costs.clone() };
    let is_close = at_best.are_redundant(evidence.material());
    let used_trees = refitter.budget().drop_column_trees;
    let trees = (2 * used_trees).min(evidence.forest().settings().trees);
    if !is_close || members.len() > MAX_MEMBERS_MEASURED_AGAIN || trees == used_trees {
        return Ok(false);
    }
    let sets = members.iter().map(|&member| vec![member]).chain([members.to_vec()]).collect();
    let lost = refitter.lost_without(sets, trees)?;
    let alone: Vec<&Points> = lost[..members.len()].iter().collect();
    Ok(Costs::new(&alone, &lost[members.len()], evidence.data()).are_redundant(evidence.material()))
}

/// Keeps the first 1, 2, 4, 8 and so on of the `members`, until a refit without the others loses
/// nothing that is material and sure.
fn enough_members(
    evidence: &Evidence<'_>,
    refitter: &Refitter<'_>,
    members: &[usize],
) -> Result<usize> {
    let mut kept = 1;
    while kept < members.len() {
        let lost = match members[kept..] {
            [last] => evidence.lost(last).figure,
            _ => refitter.without(&members[kept..])?.lost,
        };
        if !lost.clears(evidence.material(), 1.0) {
            return Ok(kept);
        }
        kept *= 2;
    }
    Ok(members.len())
}

/// What dropping a group's members costs, each alone and all together.
#[derive(Clone)]
struct Costs {
    alone: Vec<Figure>,
    together: Figure,
    /// The cost together, less the costs alone that are positive.
    excess: Figure,
}

impl Costs {
    fn new(alone: &[&Points], together: &Points, data: &Dataset) -> Self {
        let costly: Vec<&Points> =
            alone.iter().copied().filter(|own| own.figure.value > 0.0).collect();
        Self {
            alone: alone.iter().map(|own| own.figure).collect(),
            together: together.figure,
            excess: together.less(&costly, data),
        }
    }

    fn sum_alone(&self) -> f64 {
        self.together.value - self.excess.value
    }

    fn are_redundant(&self, material: f64) -> bool {
        let most_alone = self.alone.iter().map(|own| own.value).fold(0.0, f64::max);
        self.together.value - most_alone >= material
            && self.excess.clears(material / 2.0, THRESHOLDS.errors)
            && self.together.value >= THRESHOLDS.together * self.sum_alone()
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::Simulation;
    use super::*;
    use crate::Measure;

    /// The target is the sum of two predictors with this correlation, and of some noise.
    fn pair(correlation: f64) -> Simulation {
        let mut table = Simulation::new(3000);
        let a = table.add_normal("a");
        let b = table.correlated(&a, correlation);
        let noise = table.normal();
        table.add("b", |row| b[row]);
        table.add("y", |row| a[row] + b[row] + 0.5 * noise[row]);
        table
    }

    #[test]
    fn predictors_form_a_group_from_four_tenths_of_shared_variation() {
        let severities = [0.6, 0.7].map(|correlation| pair(correlation).run(check).severity());
        assert_eq!(severities, [None, Some(Severity::Misleading)]);
    }

    #[test]
    fn a_group_must_cost_more_than_its_members_by_four_tenths() {
        let together = pair(0.8).run(check).found[0].figures.lost_together.value;
        let with_ratio = |ratio: f64| {
            let mut table = pair(0.8);
            table.pretend(Measure::DropColumn, 0, together / ratio / 2.0, 0.1);
            table.pretend(Measure::DropColumn, 1, together / ratio / 2.0, 0.1);
            table.run(check).severity()
        };
        assert_eq!([1.39, 1.41].map(with_ratio), [None, Some(Severity::Misleading)]);
    }
}
