//! The rise in loss when each set of predictors is shuffled or barred, with its errors.

use silvics_forest::{Forest, PredictorSets, Result, Runtime, Stage, Task};

use super::disturb::{Method, Pass};
use super::stripes::{Grid, Sums};
use crate::estimate::mean_and_sd;
use crate::performance::ZERO_PREDICTION;
use crate::{Estimate, Link, Loss, Predictions, Scorer};

/// The sums of one pass may take this much memory. Sets that do not fit wait for another pass.
const PASS_BYTES: usize = 1 << 30;

#[derive(Clone, Copy, Debug, Default)]
pub struct Detail {
    pub by_class: bool,
    pub by_row: bool,
    pub influences: bool,
    pub monte_carlo: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Effect {
    pub estimate: Estimate,
    pub se: f64,
    pub mc_se: Option<f64>,
    pub by_class: Vec<Option<f64>>,
    pub by_row: Vec<f64>,
}

#[derive(Debug)]
pub struct Effects {
    /// The cost of a constant prediction.
    pub baseline: f64,
    pub of_set: Vec<Effect>,
}

/// The effects under one loss, or why there are none.
pub type Outcome = std::result::Result<Effects, String>;

pub struct Trial<'a> {
    pub forest: &'a Forest,
    /// The parts of the forest that are disturbed in turn. If there are several, their spread gives
    /// the Monte Carlo error of a pooled value.
    pub sections: &'a [Forest],
    pub method: Method,
    /// They may overlap.
    pub sets: &'a [Vec<usize>],
    pub pooled: &'a [Loss],
    pub per_tree: &'a [Loss],
    pub detail: Detail,
}

impl Trial<'_> {
    /// An outcome for each pooled loss, and then for each per-tree loss.
    pub fn run(&self, runtime: &Runtime) -> Result<Vec<Outcome>> {
        if self.pooled.is_empty() && self.per_tree.is_empty() {
            return Ok(Vec::new());
        }
        let (forest, link) = (self.forest, Link::of(self.forest));
        let target = forest.data().target();
        let terms = forest.settings().trees * self.method.repeats();
        let predictions = Predictions::of(forest);
        let scorer = |&loss: &Loss| Scorer::new(loss, target, &link, &predictions);
        let pooled: Vec<_> = self.pooled.iter().map(scorer).collect();
        let with_grid = |loss: &Loss| {
            if !loss.is_offered_per_tree() {
                return Err(format!("{loss} is not defined for a single tree"));
            }
            let scorer = scorer(loss)?;
            let bound = largest_loss(forest, &scorer).ok_or(ZERO_PREDICTION)?;
            Ok((scorer, Grid::new(bound, terms)))
        };
        let per_tree: Vec<_> = self.per_tree.iter().map(with_grid).collect();

        let scorers = pooled.iter().map(|scorer| scorer.as_ref());
        let scorers = scorers.chain(per_tree.iter().map(|pair| pair.as_ref().map(|pair| &pair.0)));
        let empty = |scorer: &Scorer<'_>| Effects {
            baseline: scorer.baseline().value,
            of_set: vec![Effect::default(); self.sets.len()],
        };
        let mut outcomes: Vec<Outcome> =
            scorers.map(|scorer| scorer.map(empty).map_err(String::clone)).collect();

        let pooled: Vec<Loss> = pooled.iter().flatten().map(|scorer| scorer.loss).collect();
        let per_tree: Vec<_> =
            per_tree.iter().flatten().map(|(scorer, grid)| (scorer, *grid)).collect();
        let grid = (!pooled.is_empty()).then(|| Grid::new(response_range(forest), terms));
        let channels = grid.map_or(0, |_| target.outputs()) + per_tree.len();
        if channels == 0 {
            return Ok(outcomes);
        }
        let copies = if self.sections.len() > 1 { 2 } else { 1 };
        let room = PASS_BYTES / (copies * channels * forest.data().rows() * size_of::<f64>());
        for members in pack(self.sets, forest.data().predictors().len(), room.max(1)) {
            let sets = members.iter().map(|&set| self.sets[set].clone()).collect();
            let sets = PredictorSets::new(sets, forest.data().predictors().len());
            let pass = Pass {
                method: self.method,
                sets: &sets,
                link: &link,
                pooled: grid,
                per_tree: &per_tree,
            };
            for (set, effects) in members.into_iter().zip(self.measure(&pass, &pooled, runtime)?) {
                outcomes
                    .iter_mut()
                    .flatten()
                    .zip(effects)
                    .for_each(|(all, own)| all.of_set[set] = own);
            }
        }
        Ok(outcomes)
    }

    /// For each set of the pass, its effect under each loss.
    fn measure(
        &self,
        pass: &Pass<'_>,
        pooled: &[Loss],
        runtime: &Runtime,
    ) -> Result<Vec<Vec<Effect>>> {
        let (sets, sections) = (pass.sets.len(), self.sections);
        let mut moments = vec![[0.0; 2]; pass.per_tree.len() * sets];
        let mut by_section = vec![vec![Vec::new(); pooled.len()]; sets];
        let mut total: Option<Sums> = None;
        for section in sections {
            let sums = pass.run(section, &mut moments, runtime)?;
            if sections.len() > 1 {
                let base = PooledBase::new(section, pass, pooled);
                let values = |set| {
                    base.changes(&sums, set)
                        .map(|c| c.map(|(_, rise, _)| rise.value))
                        .collect::<Vec<_>>()
                };
                for (all, own) in
                    by_section.iter_mut().zip(runtime.map(Stage::Scoring, sets, values)?)
                {
                    all.iter_mut().zip(own).for_each(|(all, own)| all.extend(own));
                }
            }
            match &mut total {
                Some(total) => total.add(sums.values()),
                None => total = Some(sums),
            }
        }
        let Some(sums) = total else { return Ok(Vec::new()) };

        let base = PooledBase::new(self.forest, pass, pooled);
        runtime.map(Stage::Scoring, sets, |set| {
            let mut effects = Vec::new();
            for ((scorer, rise, rows), values) in
                base.changes(&sums, set).flatten().zip(&by_section[set])
            {
                let mc_se = (values.len() > 1)
                    .then(|| mean_and_sd(values).1 / (values.len() as f64).sqrt());
                effects.push(self.effect(scorer, rise, rows, mc_se));
            }
            for (index, &(scorer, _)) in pass.per_tree.iter().enumerate() {
                let channel = pass.pooled.map_or(0, |_| base.predictions.outputs) + index;
                effects.push(self.per_tree_effect(
                    scorer,
                    (&sums, set, channel),
                    moments[index * sets + set],
                ));
            }
            effects
        })
    }

    /// The value is the mean over trees. Its sampling error comes from each row's mean over its trees.
    fn per_tree_effect(
        &self,
        scorer: &Scorer<'_>,
        (sums, set, channel): (&Sums, usize, usize),
        [sum, squares]: [f64; 2],
    ) -> Effect {
        let (oob, trees) = (self.forest.oob(), self.forest.settings().trees as f64);
        let mut rows = vec![0.0; self.forest.data().rows()];
        sums.for_each_row(set, |row, sums| {
            rows[row] =
                sums[channel] / (f64::from(oob.votes(row).max(1)) * self.method.repeats() as f64);
        });
        let value = sum / trees;
        let mc_se = ((squares / trees - value * value).max(0.0) / trees).sqrt();
        let rise = Estimate { value, ..scorer.average(rows.clone()) };
        self.effect(scorer, rise, rows, (trees > 1.0).then_some(mc_se))
    }

    fn effect(
        &self,
        scorer: &Scorer<'_>,
        mut estimate: Estimate,
        rows: Vec<f64>,
        mc_se: Option<f64>,
    ) -> Effect {
        let se = estimate.se(self.forest.data().clusters());
        if !self.detail.influences {
            estimate.influences = Vec::new();
        }
        let mut effect = Effect { estimate, se, mc_se, ..Effect::default() };
        if self.detail.by_class && scorer.loss != Loss::Auc {
            effect.by_class = scorer.class_means(&rows);
        }
        if self.detail.by_row && scorer.loss != Loss::Auc {
            let scaled = |(row, rise): (usize, &f64)| {
                if scorer.weight(row) > 0.0 { rise * scorer.scale() } else { f64::NAN }
            };
            effect.by_row = rows.iter().enumerate().map(scaled).collect();
        }
        effect
    }
}

/// A forest's undisturbed OOB predictions, and their costs.
struct PooledBase<'a> {
    forest: &'a Forest,
    link: &'a Link,
    repeats: f64,
    predictions: Predictions,
    /// `None` where a section leaves a class without OOB rows.
    scorers: Vec<Option<(Scorer<'a>, Vec<f64>, Estimate)>>,
}

impl<'a> PooledBase<'a> {
    fn new(forest: &'a Forest, pass: &Pass<'a>, losses: &[Loss]) -> Self {
        let predictions = Predictions::of(forest);
        let scored = |&loss: &Loss| {
            let scorer = Scorer::new(loss, forest.data().target(), pass.link, &predictions).ok()?;
            let (rows, cost) = (scorer.row_losses(&predictions), scorer.cost(&predictions));
            Some((scorer, rows, cost))
        };
        let scorers = losses.iter().map(scored).collect();
        Self {
            forest,
            link: pass.link,
            repeats: pass.method.repeats() as f64,
            predictions,
            scorers,
        }
    }

    /// Under each loss, the rise in cost and in each row's loss.
    fn changes(
        &self,
        sums: &Sums,
        set: usize,
    ) -> impl Iterator<Item = Option<(&Scorer<'a>, Estimate, Vec<f64>)>> {
        let (oob, outputs) = (self.forest.oob(), self.predictions.outputs);
        let mut values =
            vec![0.0; if self.scorers.is_empty() { 0 } else { self.predictions.values.len() }];
        if !values.is_empty() {
            let per_repeat = 1.0 / self.repeats;
            sums.for_each_row(set, |row, shifts| {
                let (prediction, votes) =
                    (&mut values[row * outputs..][..outputs], f64::from(oob.votes(row)));
                for ((mean, sum), shift) in prediction.iter_mut().zip(oob.sum(row)).zip(shifts) {
                    *mean = (sum + shift * per_repeat) / votes;
                }
                self.link.apply(prediction);
            });
        }
        let disturbed = Predictions { outputs, values };
        self.scorers.iter().map(move |scored| {
            let (scorer, base_rows, base_cost) = scored.as_ref()?;
            if scorer.loss == Loss::Auc {
                return Some((scorer, scorer.cost(&disturbed).minus(base_cost), Vec::new()));
            }
            let mut rows = scorer.row_losses(&disturbed);
            rows.iter_mut().zip(base_rows).for_each(|(loss, base)| *loss -= base);
            Some((scorer, scorer.average(rows.clone()), rows))
        })
    }
}

/// Divides the sets into passes of at most `room` disjoint sets.
fn pack(sets: &[Vec<usize>], predictors: usize, room: usize) -> Vec<Vec<usize>> {
    let mut passes: Vec<(Vec<usize>, Vec<bool>)> = Vec::new();
    for (index, set) in sets.iter().enumerate() {
        let fits = |(members, taken): &(Vec<usize>, Vec<bool>)| {
            members.len() < room && set.iter().all(|&j| !taken[j])
        };
        let pass = passes.iter().position(fits).unwrap_or_else(|| {
            passes.push((Vec::new(), vec![false; predictors]));
            passes.len() - 1
        });
        passes[pass].0.push(index);
        set.iter().for_each(|&predictor| passes[pass].1[predictor] = true);
    }
    passes.into_iter().map(|(members, _)| members).collect()
}

fn extremes(values: impl Iterator<Item = f64>) -> (f64, f64) {
    values.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), value| {
        (low.min(value), high.max(value))
    })
}

/// No two leaves differ by more.
fn response_range(forest: &Forest) -> f64 {
    let target = forest.data().target();
    if target.task == Task::Classification {
        return 1.0;
    }
    let (low, high) = extremes((0..target.values.len()).map(|row| target.response(row)));
    high - low
}

/// No row loses more in any leaf. `None` if some leaf makes a loss infinite.
fn largest_loss(forest: &Forest, scorer: &Scorer<'_>) -> Option<f64> {
    if forest.data().target().task == Task::Classification {
        return Some(1.0);
    }
    let leaves = (0..forest.settings().trees).map(|tree| forest.tree(tree)).flat_map(|tree| {
        (0..tree.node_count())
            .filter(|&node| tree.split(node).is_none())
            .map(|leaf| tree.value(leaf as u32))
    });
    let (low, high) = extremes(leaves);
    let mut losses = (0..forest.data().rows())
        .flat_map(|row| [low, high].map(|end| scorer.row_loss(row, &[end])));
    losses.try_fold(0.0, |largest, loss| loss.is_finite().then(|| loss.max(largest)))
}
