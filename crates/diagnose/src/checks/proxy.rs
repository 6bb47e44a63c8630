//! A predictor that the forest relies on, although nothing is lost without it.

use serde::{Deserialize, Serialize};
use silvics_forest::Result;

use super::outcome::{Conclusion, Earlier, Outcome, Severity, SoleSource};
use crate::evidence::{Evidence, Refitter};
use crate::{Figure, Reason};

/// The finding that the forest relies on some predictors whose work others can do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Proxies {
    pub proxies: Vec<Proxy>,
    pub threshold: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Proxy {
    pub predictor: String,
    pub relied_on: Figure,
    pub lost: Figure,
    /// The predictors that do its work when it is dropped.
    pub stand_ins: Vec<String>,
}

pub struct Thresholds {
    /// A predictor is replaceable if less than this share of the reliance on it is lost without it.
    /// For a predictor with information of its own the two are about equal.
    pub replaceable: f64,
    /// The reliance on a proxy must be material, and this many standard errors.
    pub errors: f64,
    /// A stand-in shares at least this much of its variation with the proxy.
    pub stand_in_related: f64,
    /// In a refit without the proxy, it takes over this share of the proxy's impurity importance.
    pub stand_in_takes: f64,
    /// A proxy misleads if the reliance on it is this share of that on the leading predictor, and
    /// less than this share of it is lost. Otherwise it gets a note.
    pub major_reliance: f64,
    pub major_if_lost_below: f64,
}

const THRESHOLDS: Thresholds = Thresholds {
    replaceable: 0.35,
    errors: 3.0,
    stand_in_related: 0.15,
    stand_in_takes: 0.04,
    major_reliance: 0.2,
    major_if_lost_below: 0.1,
};

impl Proxies {
    pub const THRESHOLDS: Thresholds = THRESHOLDS;
}

const MAX_REFITS: usize = 3;
const MAX_STAND_INS: usize = 3;

/// Whether little is lost without a predictor, for how much the forest relies on it.
pub(super) fn is_replaceable(evidence: &Evidence<'_>, index: usize) -> bool {
    let relied_on = evidence.relied_on(index).figure.value;
    let lost = evidence.net_lost(index).value;
    lost < THRESHOLDS.replaceable * relied_on && relied_on - lost.max(0.0) >= evidence.material()
}

/// Whether the forest surely relies on a predictor, and yet loses nothing that matters without it.
pub(super) fn is_proxy(evidence: &Evidence<'_>, index: usize) -> bool {
    is_replaceable(evidence, index)
        && evidence.relied_on(index).figure.clears(evidence.material(), THRESHOLDS.errors)
        && !evidence.net_lost(index).surely_reaches(evidence.material() / 2.0)
}

/// Names what stands in for each proxy: the sole source of its group, or else whatever takes over
/// its splits in a refit without it.
pub(super) fn check(
    evidence: &Evidence<'_>,
    refitter: &Refitter<'_>,
    earlier: &Earlier,
) -> Result<Outcome<Proxies>> {
    let relied_on = |index: usize| evidence.relied_on(index).figure;
    if !relied_on(evidence.order()[0]).is_above_noise() {
        return Ok(Outcome::skipped(Reason::NoPredictorStandsOut));
    }
    let mut found = Vec::new();
    let mut accounted_for =
        [earlier.suspects.clone(), earlier.redundant_groups.concat(), evidence.grouped()].concat();
    for SoleSource { source, members } in &earlier.sole_sources {
        let proxies = members.iter().filter(|&&member| is_proxy(evidence, member));
        found.extend(proxies.map(|&proxy| Replaced { proxy, stand_ins: vec![*source] }));
        accounted_for.extend(members);
    }
    let is_open = |&index: &usize| is_proxy(evidence, index) && !accounted_for.contains(&index);
    for proxy in evidence.leaders().into_iter().filter(is_open).take(MAX_REFITS) {
        let stand_ins = stand_ins(evidence, refitter, proxy)?;
        if !stand_ins.is_empty() {
            found.push(Replaced { proxy, stand_ins });
        }
    }
    found.sort_by(|a, b| relied_on(b.proxy).value.total_cmp(&relied_on(a.proxy).value));
    Ok(if found.is_empty() { Outcome::passed() } else { finding(evidence, &found) })
}

struct Replaced {
    proxy: usize,
    stand_ins: Vec<usize>,
}

/// The related predictors that take over the splits of `proxy` in a refit without it.
fn stand_ins(evidence: &Evidence<'_>, refitter: &Refitter<'_>, proxy: usize) -> Result<Vec<usize>> {
    let associations = evidence.associations();
    let mut related: Vec<usize> =
        associations.related(proxy, THRESHOLDS.stand_in_related).collect();
    if related.is_empty() {
        return Ok(related);
    }
    let before = refitter.pilot_impurity();
    let after = refitter.without(&[proxy])?.impurity();
    let taken_by = |other: usize| (after[other] - before[other]) / before[proxy];
    related.retain(|&other| taken_by(other) >= THRESHOLDS.stand_in_takes);
    // Any strong predictor gains when a rival leaves, so the closely related come first.
    let claim = |other: usize| taken_by(other) * associations.strength(proxy, other);
    related.sort_by(|&a, &b| claim(b).total_cmp(&claim(a)));
    related.truncate(MAX_STAND_INS);
    Ok(related)
}

/// One finding, about the proxies and then about their stand-ins.
fn finding(evidence: &Evidence<'_>, found: &[Replaced]) -> Outcome<Proxies> {
    let mut predictors: Vec<usize> = found.iter().map(|replaced| replaced.proxy).collect();
    for &stand_in in found.iter().flat_map(|replaced| &replaced.stand_ins) {
        if !predictors.contains(&stand_in) {
            predictors.push(stand_in);
        }
    }
    let figures = |replaced: &Replaced| Proxy {
        predictor: evidence.name(replaced.proxy),
        relied_on: evidence.relied_on(replaced.proxy).figure,
        lost: evidence.lost(replaced.proxy).figure,
        stand_ins: evidence.names(&replaced.stand_ins),
    };
    let figures =
        Proxies { proxies: found.iter().map(figures).collect(), threshold: evidence.material() };
    let relied_on = |index: usize| evidence.relied_on(index).figure.value;
    let is_major = |&Replaced { proxy, .. }: &Replaced| {
        relied_on(proxy) >= THRESHOLDS.major_reliance * relied_on(evidence.order()[0])
            && evidence.net_lost(proxy).value < THRESHOLDS.major_if_lost_below * relied_on(proxy)
    };
    Outcome::one(figures, Severity::of_disagreement(found.iter().any(is_major)), predictors.clone())
        .concluding([Conclusion::Explained(predictors)])
}

#[cfg(test)]
mod tests {
    use super::super::testing::Simulation;
    use super::*;
    use crate::Measure;

    /// The target depends on `source` alone, and `proxy` is correlated with that.
    fn with_proxy() -> Simulation {
        let mut table = Simulation::new(3000);
        table.options.min_leaf = Some(80);
        let source = table.normal();
        let proxy = table.correlated(&source, 0.9);
        let y = table.correlated(&source, 0.8);
        table.add("proxy", |row| proxy[row]);
        table.add("source", |row| source[row]);
        table.add("y", |row| y[row]);
        table
    }

    #[test]
    fn a_proxy_is_found_with_its_stand_in() {
        let proxy = with_proxy().run(check).found.remove(0).figures.proxies.remove(0);
        assert_eq!((&*proxy.predictor, proxy.stand_ins), ("proxy", vec!["source".to_owned()]));
    }

    #[test]
    fn less_than_35_percent_of_the_reliance_may_be_lost_and_nothing_for_sure() {
        let with_loss = |lost: f64, se: f64| {
            let mut table = with_proxy();
            table.pretend(Measure::Permutation, 0, 10.0, 0.5);
            table.pretend(Measure::DropColumn, 0, lost, se);
            table.run(check).severity().is_some()
        };
        assert_eq!([with_loss(3.4, 2.0), with_loss(3.6, 2.0)], [true, false]);
        assert_eq!([with_loss(0.45, 0.1), with_loss(0.55, 0.1)], [true, false]);
    }
}
