//! The rise in loss when each set of predictors is shuffled or barred, with its errors.

use silvics_forest::{Forest, PredictorSets, Result, Runtime, Stage};

use super::measure::Disturbance;
use super::pass::{Pass, Treatment};
use super::pooled::{Change, Pooled};
use super::remote;
use super::row_sums::{Grid, RowSums};
use super::tree_changes::{Channels, LossChanges, PerTreeLoss};
use crate::estimate::mean_and_sd;
use crate::loss::Bound;
use crate::{Estimate, Evaluation, Loss, Reason, RowScorer};

/// The sums of one pass may take this much memory. Sets that do not fit wait for another pass.
const PASS_BYTES: usize = 1 << 30;
/// Regrown leaves may spread this many times as far as the forest's own.
const ROOM_FOR_NEW_LEAVES: f64 = 1024.0;
/// A row's influence counts what the row does as a judge, but the row also shapes the two forests
/// that drop-column compares. Over simulated tables, its values spread about this many times as far
/// as those influences say (`bench/error_bars.py`).
const REFIT_WIDENING: f64 = 1.2;

/// What is wanted of each rise, besides its value and its sampling error.
#[derive(Clone, Copy, Debug, Default)]
pub struct Detail {
    pub by_class: bool,
    pub by_row: bool,
    pub influences: bool,
    pub monte_carlo: bool,
}

/// The rise in one loss for one set of predictors.
#[derive(Clone, Debug, Default)]
pub struct Rise {
    pub estimate: Estimate,
    pub se: f64,
    pub mc_se: Option<f64>,
    pub by_class: Vec<Option<f64>>,
    pub by_row: Vec<f64>,
}

/// The rises in one loss for all the sets.
#[derive(Debug)]
pub struct Rises {
    /// The cost of a constant prediction.
    pub baseline: f64,
    pub of_set: Vec<Rise>,
}

/// The rises under one loss, or why there are none.
pub type Outcome = std::result::Result<Rises, Reason>;

/// One treatment of some sets of predictors, judged under some losses.
pub struct Trial<'a> {
    pub forest: &'a Forest,
    /// The parts of the forest that are disturbed in turn. If there are several, their spread gives
    /// the Monte Carlo error of a pooled value.
    pub sections: &'a [Forest],
    pub treatment: Treatment,
    /// The sets may overlap.
    pub sets: &'a [Vec<usize>],
    pub pooled: &'a [Loss],
    pub per_tree: &'a [Loss],
    pub detail: Detail,
}

/// What a pass over every section adds up to.
struct Totals {
    sums: RowSums,
    /// The moments of each set under the first per-tree loss, then under the second, and so on.
    moments: Vec<Moments>,
    /// For each set and each pooled loss, the rise in each section.
    by_section: Vec<Vec<Vec<f64>>>,
}

/// The sum over the trees of the change in their loss, and of its square.
#[derive(Clone, Copy, Default)]
struct Moments {
    sum: f64,
    squares: f64,
}

impl Trial<'_> {
    /// Gives an outcome for each pooled loss, and then for each per-tree loss.
    pub fn run(&self, runtime: &Runtime) -> Result<Vec<Outcome>> {
        let evaluation = Evaluation::of(self.forest);
        let unmeasured = |baseline: Estimate| Rises {
            baseline: baseline.value,
            of_set: vec![Rise::default(); self.sets.len()],
        };
        let mut outcomes = Vec::new();
        let mut pooled = Vec::new();
        for &loss in self.pooled {
            let scorer = evaluation.scorer(loss).inspect(|_| pooled.push(loss));
            outcomes.push(scorer.map(|scorer| unmeasured(scorer.baseline())));
        }
        let mut per_tree = Vec::new();
        for &loss in self.per_tree {
            outcomes.push(self.per_tree_loss(&evaluation, loss).map(|loss| {
                let rises = unmeasured(loss.scorer.baseline());
                per_tree.push(loss);
                rises
            }));
        }

        let channels = Channels {
            outputs: evaluation.target.outputs(),
            pooled: (!pooled.is_empty()).then(|| self.grid(self.largest_change(&evaluation))),
            per_tree: &per_tree,
            correction: &evaluation.correction,
        };
        if channels.count() == 0 {
            return Ok(outcomes);
        }
        for members in self.divide_into_passes(channels) {
            let sets = members.iter().map(|&set| self.sets[set].clone()).collect();
            let sets = PredictorSets::new(sets, self.forest.data().predictors().len());
            let pass = Pass { treatment: self.treatment, sets: &sets, channels };
            for (set, by_loss) in members.into_iter().zip(self.measure(&pass, &pooled, runtime)?) {
                for (rises, rise) in outcomes.iter_mut().flatten().zip(by_loss) {
                    rises.of_set[set] = rise;
                }
            }
        }
        Ok(outcomes)
    }

    /// A grid for the sum, over all trees and repeats, of terms no larger than `bound`.
    fn grid(&self, bound: f64) -> Grid {
        Grid::new(bound, self.forest.settings().trees * self.treatment.repeats)
    }

    /// The most by which one tree's prediction can change. The range of the target would do, but
    /// one row of almost no weight or exposure can stretch that until the grid loses every change.
    fn largest_change(&self, evaluation: &Evaluation<'_>) -> f64 {
        let of_target = evaluation.response().prediction_range(evaluation.target);
        if evaluation.target.task.has_classes() || !evaluation.target.has_masses() {
            return of_target;
        }
        let [least, greatest] = self.forest.leaf_extremes();
        of_target.min(ROOM_FOR_NEW_LEAVES * (greatest - least))
    }

    fn per_tree_loss<'a>(
        &self,
        evaluation: &Evaluation<'a>,
        loss: Loss,
    ) -> std::result::Result<PerTreeLoss<'a>, Reason> {
        if !loss.is_offered_per_tree() {
            return Err(Reason::NotDefinedPerTree { loss });
        }
        let scorer = evaluation.row_scorer(loss)?;
        let bound = match scorer.row_loss.bound_in_one_tree() {
            Some(Bound::One) => scorer.rows.weights.iter().copied().fold(0.0, f64::max),
            Some(Bound::AtAnExtremeLeaf) => {
                largest_loss(self.forest, &scorer).ok_or(Reason::ZeroPrediction)?
            }
            None => return Err(Reason::NotDefinedPerTree { loss }),
        };
        Ok(PerTreeLoss { scorer, grid: self.grid(bound) })
    }

    /// Lists the sets of each pass. Those of one pass do not overlap, and their sums fit in memory.
    fn divide_into_passes(&self, channels: Channels<'_>) -> Vec<Vec<usize>> {
        let data = self.forest.data();
        // With several sections, one section's sums are held beside the total.
        let copies = self.sections.len().min(2);
        let room =
            (PASS_BYTES / (copies * channels.count() * data.rows() * size_of::<f64>())).max(1);
        let mut passes: Vec<Vec<usize>> = Vec::new();
        let mut taken: Vec<Vec<bool>> = Vec::new();
        for (index, set) in self.sets.iter().enumerate() {
            let fits = |&pass: &usize| {
                passes[pass].len() < room && set.iter().all(|&member| !taken[pass][member])
            };
            let pass = (0..passes.len()).find(fits).unwrap_or(passes.len());
            if pass == passes.len() {
                passes.push(Vec::new());
                taken.push(vec![false; data.predictors().len()]);
            }
            passes[pass].push(index);
            set.iter().for_each(|&member| taken[pass][member] = true);
        }
        passes
    }

    /// For each set of the pass, its rise under each of the `pooled` losses and then each per-tree
    /// loss.
    fn measure(
        &self,
        pass: &Pass<'_>,
        pooled: &[Loss],
        runtime: &Runtime,
    ) -> Result<Vec<Vec<Rise>>> {
        let totals = self.disturb_sections(pass, pooled, runtime)?;
        let whole = Pooled::new(self.forest, pooled);
        runtime.map(Stage::Scoring, pass.sets.len(), |set| {
            let changes =
                whole.changes(&totals.sums, set, self.treatment.repeats).into_iter().flatten();
            let pooled = changes.zip(&totals.by_section[set]).map(|(change, values)| {
                let mc_se = (values.len() > 1)
                    .then(|| mean_and_sd(values).1 / (values.len() as f64).sqrt());
                self.rise(change, mc_se)
            });
            let per_tree = (0..pass.channels.per_tree.len())
                .map(|index| self.per_tree_rise(pass, &totals, index, set));
            pooled.chain(per_tree).collect()
        })
    }

    fn disturb_sections(
        &self,
        pass: &Pass<'_>,
        pooled: &[Loss],
        runtime: &Runtime,
    ) -> Result<Totals> {
        let sets = pass.sets.len();
        let mut moments = vec![Moments::default(); pass.channels.per_tree.len() * sets];
        let mut by_section = vec![vec![Vec::new(); pooled.len()]; sets];
        let mut disturb = |section: &Forest| -> Result<RowSums> {
            let sums = self.disturb(pass, section, &mut moments, runtime)?;
            if self.sections.len() > 1 {
                let undisturbed = Pooled::new(section, pooled);
                let rises_of = |set| -> Vec<Option<f64>> {
                    let changes = undisturbed.changes(&sums, set, self.treatment.repeats);
                    changes.into_iter().map(|change| Some(change?.estimate.value)).collect()
                };
                for (by_loss, rises) in
                    by_section.iter_mut().zip(runtime.map(Stage::Scoring, sets, rises_of)?)
                {
                    by_loss.iter_mut().zip(rises).for_each(|(so_far, rise)| so_far.extend(rise));
                }
            }
            Ok(sums)
        };
        let mut sums = disturb(&self.sections[0])?;
        for section in &self.sections[1..] {
            sums.add(disturb(section)?.values());
        }
        Ok(Totals { sums, moments, by_section })
    }

    /// Runs the pass over one section, on the workers if there are any and they can grow its trees.
    fn disturb(
        &self,
        pass: &Pass<'_>,
        section: &Forest,
        moments: &mut [Moments],
        runtime: &Runtime,
    ) -> Result<RowSums> {
        let add_tree = |changes: LossChanges| {
            for (place, total) in changes {
                let change = total / self.treatment.repeats as f64;
                moments[place].sum += change;
                moments[place].squares += change * change;
            }
        };
        match runtime.remote_for(section.data()).filter(|_| section.is_regrowable()) {
            Some(workers) => remote::run(pass, section, workers, add_tree),
            None => pass.run(section, runtime, add_tree),
        }
    }

    /// The value is the mean over trees. Its sampling error comes from each row's mean over its
    /// trees.
    fn per_tree_rise(&self, pass: &Pass<'_>, totals: &Totals, index: usize, set: usize) -> Rise {
        let scorer = &pass.channels.per_tree[index].scorer;
        let channel = pass.channels.of_loss(index);
        let mut rows = vec![0.0; self.forest.data().rows()];
        totals.sums.for_each_row(set, |row, sums| {
            let votes = f64::from(self.forest.oob().votes(row).max(1));
            let weight = scorer.weight(row).max(f64::MIN_POSITIVE);
            rows[row] = sums[channel] / weight / (votes * self.treatment.repeats as f64);
        });
        let trees = self.forest.settings().trees as f64;
        let Moments { sum, squares } = totals.moments[index * pass.sets.len() + set];
        let value = sum / trees;
        let mc_se = ((squares / trees - value * value).max(0.0) / trees).sqrt();
        let estimate = Estimate { value, ..scorer.average(rows.clone()) };
        self.rise(Change { estimate, rows: Some((scorer, rows)) }, (trees > 1.0).then_some(mc_se))
    }

    /// Keeps as much of `change` as the detail asks for.
    fn rise(&self, mut change: Change<'_>, mc_se: Option<f64>) -> Rise {
        if self.treatment.disturbance == Disturbance::Regrow {
            change
                .estimate
                .influences
                .iter_mut()
                .for_each(|influence| *influence *= REFIT_WIDENING);
        }
        let se = change.estimate.se(self.forest.data().clusters());
        let mut rise = Rise { estimate: change.estimate, se, mc_se, ..Rise::default() };
        if !self.detail.influences {
            rise.estimate.influences = Vec::new();
        }
        let Some((scorer, rows)) = change.rows else { return rise };
        if self.detail.by_class {
            rise.by_class = scorer.rows.class_means(&rows);
        }
        if self.detail.by_row {
            let scaled = |(row, rise): (usize, &f64)| {
                if scorer.weight(row) > 0.0 { rise * scorer.scale() } else { f64::NAN }
            };
            rise.by_row = rows.iter().enumerate().map(scaled).collect();
        }
        rise
    }
}

/// The most that any row can lose in any leaf, times its weight, or `None` if some leaf makes a
/// loss infinite.
fn largest_loss(forest: &Forest, scorer: &RowScorer<'_>) -> Option<f64> {
    let ends = forest.leaf_extremes();
    let of_row = |row| ends.map(|end| scorer.weight(row) * scorer.loss_of(row, &[end]));
    let mut losses = (0..forest.data().rows()).flat_map(of_row);
    losses.try_fold(0.0, |largest, loss| loss.is_finite().then(|| loss.max(largest)))
}
