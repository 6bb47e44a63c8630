//! Two predictors that change places between two rankings. The checks of the loss and of mtry share
//! this.

use serde::{Deserialize, Serialize};

use super::outcome::{Conclusion, Earlier, Found, Ranking, Sensitivity, Severity};
use crate::evidence::{Evidence, Points};
use crate::{Importance, Loss};

/// The finding's two predictors in two rankings. The first predictor leads in the first ranking.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Flip {
    pub rankings: [Ranking; 2],
    pub threshold: f64,
}

pub struct Thresholds {
    /// The order of this many leading predictors is examined.
    pub compared: usize,
    /// A flip misleads if both are among this many, and gets a note otherwise.
    pub major_among: usize,
    /// Each predictor's lead must be material and this many standard errors, so that ties do not
    /// count.
    pub errors: f64,
    /// It must also be this share of that predictor's value.
    pub share_of_own: f64,
    /// It must also be this share of the strongest predictor's value, so that minor places do not
    /// count.
    pub share_of_strongest: f64,
    /// The usual mtry is divided and multiplied by this, which spans the defaults of other
    /// packages.
    pub mtry_step: usize,
}

pub(super) const THRESHOLDS: Thresholds = Thresholds {
    compared: 8,
    major_among: 3,
    errors: 2.5,
    share_of_own: 0.15,
    share_of_strongest: 0.05,
    mtry_step: 3,
};

impl Flip {
    pub const THRESHOLDS: Thresholds = THRESHOLDS;
}

/// The permutation importance of the contenders under one loss and one mtry.
pub(super) struct Run {
    loss: Loss,
    mtry: usize,
    points: Vec<Points>,
}

impl Run {
    /// Gives `None` unless every value of `entry` is known, with its error.
    pub fn of_entry(entry: &Importance, mtry: usize) -> Option<Self> {
        let points = Points::of_entry(entry);
        let is_known = |own: &Points| own.figure.value.is_finite() && own.figure.se.is_finite();
        points.iter().all(is_known).then_some(Self { loss: entry.loss?, mtry, points })
    }

    /// The values of the contenders at these `places`.
    fn ranking(&self, places: impl IntoIterator<Item = usize>) -> Ranking {
        let values = places.into_iter().map(|place| self.points[place].figure).collect();
        Ranking { loss: self.loss, mtry: self.mtry, values }
    }
}

/// The leading predictors whose order is in question.
pub(super) struct Contenders<'a> {
    pub predictors: Vec<usize>,
    evidence: &'a Evidence<'a>,
    earlier: &'a Earlier,
}

impl<'a> Contenders<'a> {
    /// Takes the leading predictors that are not suspects. Gives `None` if there are fewer than
    /// two.
    pub fn new(evidence: &'a Evidence<'a>, earlier: &'a Earlier) -> Option<Self> {
        let honest =
            evidence.order().iter().copied().filter(|index| !earlier.suspects.contains(index));
        let predictors: Vec<usize> = honest.take(THRESHOLDS.compared).collect();
        (predictors.len() >= 2).then_some(Self { predictors, evidence, earlier })
    }

    /// Their values in the forest under diagnosis, under the task's own loss.
    pub fn own_run(&self) -> Run {
        Run {
            loss: self.evidence.evaluation().response().losses().main,
            mtry: self.evidence.forest().settings().mtry,
            points: self
                .predictors
                .iter()
                .map(|&index| self.evidence.relied_on(index).clone())
                .collect(),
        }
    }

    /// Turns `runs` into the rankings that the results keep, whether or not any flip is found.
    pub fn sensitivity(&self, runs: &[Run]) -> Conclusion {
        Conclusion::Sensitivity(Sensitivity {
            predictors: self.evidence.names(&self.predictors),
            rankings: runs.iter().map(|run| run.ranking(0..self.predictors.len())).collect(),
        })
    }

    /// The flip that is highest in the ranking, and that involves the first run if any does.
    pub fn find_flip(&self, runs: &[Run]) -> Option<Found<Flip>> {
        for [a, b] in pairs(self.predictors.len()).filter(|&pair| !self.are_redundant(pair)) {
            for [one, other] in pairs(runs.len()).map(|pair| pair.map(|run| &runs[run])) {
                let flips = |&[first, second]: &[usize; 2]| {
                    self.leads(one, first, second) && self.leads(other, second, first)
                };
                if let Some(places) = [[a, b], [b, a]].into_iter().find(flips) {
                    let rankings = [one.ranking(places), other.ranking(places)];
                    return Some(Found {
                        figures: Flip { rankings, threshold: self.evidence.material() },
                        severity: Severity::of_disagreement(b < THRESHOLDS.major_among),
                        predictors: places.map(|place| self.predictors[place]).into(),
                    });
                }
            }
        }
        None
    }

    /// Whether both are in one redundant group. Its members change places for that reason, which
    /// has its own finding.
    fn are_redundant(&self, places: [usize; 2]) -> bool {
        let holds_both = |group: &Vec<usize>| {
            places.iter().all(|&place| group.contains(&self.predictors[place]))
        };
        self.earlier.redundant_groups.iter().any(holds_both)
    }

    /// Whether, in `run`, the contender at `first` is clearly ahead of the one at `second`.
    fn leads(&self, run: &Run, first: usize, second: usize) -> bool {
        let strongest = run.points.iter().map(|own| own.figure.value).fold(0.0, f64::max);
        let least = (self.evidence.material())
            .max(THRESHOLDS.share_of_own * run.points[first].figure.value)
            .max(THRESHOLDS.share_of_strongest * strongest);
        let lead = run.points[first].less(&[&run.points[second]], self.evidence.data());
        lead.clears(least, THRESHOLDS.errors)
    }
}

/// Every pair from `0..count`, with the pairs of the earliest items first.
fn pairs(count: usize) -> impl Iterator<Item = [usize; 2]> {
    (1..count).flat_map(|second| (0..second).map(move |first| [first, second]))
}
