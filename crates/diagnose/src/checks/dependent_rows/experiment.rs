//! The one experiment that judges every proposed scheme.
//!
//! A small forest is grown under the scheme, and another under a scrambled one whose trees learn
//! from just as many rows, taken at random. Both are scored on the same rows. So what they differ
//! by is owed to which rows were held out together, and not to how many.

use silvics_forest::{
    Bag, Clusters, Dataset, Draw, Error, Fold, Forest, Result, Sampling, Scheme, Settings,
};

use super::{THRESHOLDS, severity_of};
use crate::evidence::{Refitter, Score};
use crate::finders::Proposal;
use crate::{Change, Evaluation, Figure, Predictions};

/// A scheme under which the forest does worse than under a scrambled one.
pub struct Confirmed {
    pub proposal: Proposal,
    /// The data under the scheme.
    pub data: Dataset,
    /// The skill points that it costs.
    pub gap: Figure,
    pub skill_scrambled: f64,
}

pub struct Experiment<'a> {
    pub refitter: &'a Refitter<'a>,
    /// The forest whose OOB skill is in question.
    pub forest: &'a Forest,
}

impl Experiment<'_> {
    /// Returns the data under the proposed scheme, or `None` if the table does not allow that.
    pub fn arrange(&self, proposal: &Proposal) -> Result<Option<Dataset>> {
        let runtime = self.refitter.runtime();
        let data = self.forest.data();
        // A column of clusters stays a predictor here, or the gap would include what it tells of
        // the target as a measurement.
        let keeping_predictors = |change: &Change| match change {
            Change::Sample(Sampling::Clusters { column }) => {
                Change::Sample(Sampling::Ties { columns: vec![column.clone()] })
            }
            other => other.clone(),
        };
        let changes: Vec<Change> = proposal.changes.iter().map(keeping_predictors).collect();
        match data.with_roles(Change::applied_to(data.roles(), &changes), runtime) {
            Ok(data) => Ok(Some(data.held_out(runtime).unwrap_or(data))),
            Err(Error::Option { .. } | Error::Column { .. } | Error::Table(_)) => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// Judges the `proposal`, whose arrangement of the rows is `data`.
    pub fn judge(&self, proposal: Proposal, data: Dataset) -> Result<Option<Confirmed>> {
        let held_out = self.grow(data.clone())?;
        // The forest's own OOB rows give nearly the same as a scrambled scheme, and cost nothing.
        if self.gap(&proposal, &held_out, self.forest).is_none() {
            return Ok(None);
        }
        let scrambled = self.grow(self.forest.data().with_scheme(Scrambled::new(&data)))?;
        let found = self.gap(&proposal, &held_out, &scrambled);
        Ok(found.map(|(gap, skill_scrambled)| Confirmed { proposal, data, gap, skill_scrambled }))
    }

    fn grow(&self, data: Dataset) -> Result<Forest> {
        let own = self.forest.settings();
        let trees = self.refitter.pilot_settings().trees;
        let settings =
            Settings { trees, mtry: own.mtry.min(data.predictors().len()), ..own.clone() };
        Forest::grow(data, settings, &[], self.refitter.runtime())
    }

    /// Returns the points by which `held_out` falls short of `control`, and the skill of `control`,
    /// if that gap matters and is sure.
    fn gap(
        &self,
        proposal: &Proposal,
        held_out: &Forest,
        control: &Forest,
    ) -> Option<(Figure, f64)> {
        let under_scheme = Evaluation::of(held_out);
        let evaluations = [Evaluation::of(control), under_scheme];
        let in_both = |row: usize| evaluations.iter().all(|own| own.predictions.has(row));
        let score = |evaluation: &Evaluation<'_>, forest| {
            let beside_one_baseline =
                evaluations[1].with_predictions(evaluation.predictions.clone());
            Score::on_rows_of(
                &beside_one_baseline.only(in_both),
                forest,
                self.forest.settings().trees,
            )
        };
        let seen = score(&evaluations[0], control)?;
        let new = score(&evaluations[1], held_out)?;
        // Under a scheme that changes nothing the rows are independent. The error between a few
        // units would hide a gap that is certain for those units.
        let scale = 100.0 / new.baseline.value;
        let gap = new.cost.minus(&seen.cost).figure(None).times(scale);
        let skill_seen = 100.0 - scale * seen.cost.value;
        severity_of(proposal.kind, skill_seen, skill_seen - gap.value)?;
        let is_sure = gap.clears(0.0, THRESHOLDS.errors)
            || (gap.clears(0.0, 1.0)
                && most_rows_lose(&evaluations[1].only(in_both), &evaluations[0].predictions));
        is_sure.then_some((gap, skill_seen))
    }
}

/// Whether the rows are surely predicted worse when `held_out` than by the `control`, if each
/// counts alike. One unit with extreme targets can hold most of a gap, which then has a wide error.
fn most_rows_lose(held_out: &Evaluation<'_>, control: &Predictions) -> bool {
    let Ok(scorer) = held_out.main_scorer() else { return false };
    let [new, seen] = [&held_out.predictions, control].map(|own| scorer.row_losses(own));
    let rise = |row: usize| (new[row] - seen[row]) / (new[row] + seen[row]).max(f64::MIN_POSITIVE);
    Figure::mean_of(&held_out.scored_rows().map(rise).collect::<Vec<_>>())
        .clears(0.0, THRESHOLDS.errors_by_row)
}

/// Deals out each bag of another scheme again among all the rows, anew for every tree.
#[derive(Debug)]
struct Scrambled {
    data: Dataset,
    /// The rows that the other scheme ever judges.
    judged: Vec<u32>,
}

impl Scrambled {
    fn new(data: &Dataset) -> Self {
        let mut judged: Vec<u32> = match data.scheme().folds() {
            [] => (0..data.rows() as u32).collect(),
            folds => folds.iter().flat_map(|Fold { judged, .. }| judged).copied().collect(),
        };
        judged.sort_unstable();
        Self { data: data.clone(), judged }
    }
}

impl Scheme for Scrambled {
    fn fill(&self, bag: &mut Bag, draw: Draw<'_>) {
        self.data.scheme().fill(bag, draw);
        // Bags that have equally many of each class must stay so.
        let mut strata = vec![Vec::new(); draw.target.classes.len().max(1)];
        for row in 0..bag.counts.len() {
            strata[if draw.settings.balance { draw.target.class(row) } else { 0 }].push(row);
        }
        let mut random = draw.stream();
        for rows in strata {
            let mut counts: Vec<u32> = rows.iter().map(|&row| bag.counts[row]).collect();
            random.shuffle(&mut counts);
            rows.iter().zip(counts).for_each(|(&row, count)| bag.counts[row] = count);
        }
        bag.oob =
            self.judged.iter().copied().filter(|&row| bag.counts[row as usize] == 0).collect();
    }

    fn clusters(&self) -> Option<&Clusters> {
        None
    }
}
