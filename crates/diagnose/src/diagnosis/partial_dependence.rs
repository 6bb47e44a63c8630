//! Partial dependence (Friedman 2001): the mean prediction when every row is given one value of a
//! predictor.

use serde::{Deserialize, Serialize};
use silvics_forest::{Predictor, Result, Runtime, Stage};

use crate::estimate::mean_and_sd;
use crate::evidence::Evidence;
use crate::streams::StreamFor;
use crate::structure::spelt;
use crate::{Kind, PredictorSummary};

const MAX_PREDICTORS: usize = 6;
const MAX_POINTS: usize = 20;
const MAX_LEVELS: usize = 12;
/// A curve is a mean over this many rows and trees, which is enough to draw it.
const SAMPLED_ROWS: usize = 200;
const SAMPLED_TREES: usize = 50;

/// Up to this many predictors, each related at least this strongly, are searched for combinations
/// that the data does not have.
const MAX_RELATIVES: usize = 3;
const RELATED: f64 = 0.3;
/// A relative's numbers are taken in this many bins.
const RELATIVE_BINS: usize = 10;
/// A combination is unknown if it has less than this share of the rows that independence would give
/// it.
const UNKNOWN_BELOW: f64 = 0.1;
/// A point is an extrapolation if more than this share of the rows would need an unknown
/// combination.
const EXTRAPOLATED_FROM: f64 = 0.5;

/// The mean prediction at one value of a predictor.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DependencePoint {
    /// A number, or a date in days since 1970. Both this and `level` are `None` for a blank.
    pub value: Option<f64>,
    pub level: Option<String>,
    /// The number of rows that this point stands for.
    pub rows: usize,
    /// The mean prediction, rate or probability.
    pub prediction: f64,
    pub extrapolated: bool,
}

/// How the mean prediction changes with one predictor.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PartialDependence {
    pub predictor: String,
    pub kind: Kind,
    /// The class whose probability is shown: the event, or of many the one that moves most.
    pub class: Option<String>,
    /// The predictors that make some points extrapolations.
    pub tied_to: Vec<String>,
    pub points: Vec<DependencePoint>,
}

/// The curves of the leading predictors.
pub fn of_leaders(evidence: &Evidence<'_>, runtime: &Runtime) -> Result<Vec<PartialDependence>> {
    let mut all_rows: Vec<u32> = (0..evidence.data().rows() as u32).collect();
    let count = SAMPLED_ROWS.min(all_rows.len());
    let rows = &*evidence.stream(StreamFor::PartialDependence).choose(&mut all_rows, count);
    let leaders = evidence.leaders();
    let curves = leaders.len().min(MAX_PREDICTORS);
    runtime.map(Stage::Checking, curves, |place| curve(evidence, leaders[place], rows))
}

fn curve(evidence: &Evidence<'_>, index: usize, rows: &[u32]) -> PartialDependence {
    let column = evidence.predictor(index);
    let grid = Grid::new(column);
    let means: Vec<Vec<f64>> = grid
        .points
        .iter()
        .map(|point| mean_prediction(evidence, rows, index, point.donor))
        .collect();

    let target = evidence.data().target();
    let response = evidence.evaluation().response();
    let class = response.class_in_question(target, &|| output_that_moves_most(&means));

    let mut tied_to = Vec::new();
    let mut extrapolated = vec![false; grid.points.len()];
    for other in evidence.associations().related(index, RELATED).take(MAX_RELATIVES) {
        let because_of_other = grid.extrapolations(evidence.predictor(other));
        if because_of_other.contains(&true) {
            tied_to.push(evidence.name(other));
        }
        extrapolated.iter_mut().zip(because_of_other).for_each(|(so_far, own)| *so_far |= own);
    }

    let point = |(place, point): (usize, &GridPoint)| DependencePoint {
        value: column
            .values()
            .filter(|_| point.rank > 0)
            .map(|values| values[point.rank as usize - 1]),
        level: spelt(column, point.rank).filter(|_| column.is_categorical()),
        rows: point.rows,
        prediction: response.expected(&means[place], class),
        extrapolated: extrapolated[place],
    };
    PartialDependence {
        predictor: evidence.name(index),
        kind: PredictorSummary::kind_of(column),
        class: class.map(|class| target.classes[class].clone()),
        tied_to,
        points: grid.points.iter().enumerate().map(point).collect(),
    }
}

/// The mean prediction for `rows` when each takes its value of `predictor` from the row `donor`.
fn mean_prediction(
    evidence: &Evidence<'_>,
    rows: &[u32],
    predictor: usize,
    donor: usize,
) -> Vec<f64> {
    let forest = evidence.forest();
    let target = forest.data().target();
    let outputs = target.outputs();
    let trees = SAMPLED_TREES.min(forest.settings().trees);
    let mut predictions = vec![0.0; rows.len() * outputs];
    for tree in 0..trees {
        let leaves = forest.leaves_borrowing(tree, rows, predictor, donor);
        for (prediction, leaf) in predictions.chunks_mut(outputs).zip(leaves) {
            forest
                .tree(tree)
                .for_each_output(leaf, |output, value| prediction[output] += value / trees as f64);
        }
    }
    let mass: f64 = rows.iter().map(|&row| target.mass(row as usize)).sum();
    let mut mean = vec![0.0; outputs];
    for (prediction, &row) in predictions.chunks_mut(outputs).zip(rows) {
        evidence.evaluation().correction.apply(prediction);
        for (mean, own) in mean.iter_mut().zip(prediction) {
            *mean += *own * target.mass(row as usize) / mass;
        }
    }
    mean
}

/// The output that varies most among the predictions at the points.
fn output_that_moves_most(means: &[Vec<f64>]) -> usize {
    let movement =
        |&output: &usize| mean_and_sd(&means.iter().map(|mean| mean[output]).collect::<Vec<_>>()).1;
    let outputs = means.first().map_or(0, Vec::len);
    (0..outputs).max_by(|a, b| movement(a).total_cmp(&movement(b))).unwrap_or(0)
}

/// The values of a predictor at which its curve is taken.
struct Grid {
    points: Vec<GridPoint>,
    /// The point that stands for each row. The rows of a factor's rarer levels have none.
    point_of_row: Vec<Option<usize>>,
}

struct GridPoint {
    /// The median rank of the rows that it stands for.
    rank: u32,
    /// A row that has this rank.
    donor: usize,
    rows: usize,
}

impl Grid {
    fn new(column: &Predictor) -> Self {
        let sizes = column.frequencies();
        let ranks = column.ranks();
        let mut point_of_rank = vec![None; sizes.len()];
        let mut points = Vec::new();
        for group in ranks_of_each_point(column, &sizes) {
            group.iter().for_each(|&rank| point_of_rank[rank as usize] = Some(points.len()));
            let rows: u32 = group.iter().map(|&rank| sizes[rank as usize]).sum();
            let mut rows_so_far = 0;
            let passes_middle = |&&rank: &&u32| {
                rows_so_far += sizes[rank as usize];
                rows_so_far > rows / 2
            };
            let rank = *group.iter().find(passes_middle).unwrap_or(&group[0]);
            let donor = ranks.iter().position(|&own| own == rank).unwrap_or(0);
            points.push(GridPoint { rank, donor, rows: rows as usize });
        }
        Self {
            points,
            point_of_row: ranks.iter().map(|&rank| point_of_rank[rank as usize]).collect(),
        }
    }

    /// For each point, whether most rows have a value of `other` that the point's own rows hardly
    /// ever have.
    fn extrapolations(&self, other: &Predictor) -> Vec<bool> {
        let midranks = other.midranks();
        let is_binned = !other.is_categorical() && other.distinct() > RELATIVE_BINS;
        let bin = |rank: u32| {
            if is_binned && rank > 0 {
                1 + (midranks[rank as usize] * RELATIVE_BINS as f64) as usize
            } else {
                rank as usize
            }
        };
        let bins = bin(other.distinct() as u32) + 1;
        let mut cells = vec![0.0; self.points.len() * bins];
        let mut bin_shares = vec![0.0; bins];
        for (row, point) in self.point_of_row.iter().enumerate() {
            bin_shares[bin(other.rank(row))] += 1.0 / self.point_of_row.len() as f64;
            if let Some(point) = point {
                cells[point * bins + bin(other.rank(row))] += 1.0;
            }
        }
        let is_extrapolated = |(cells, point): (&[f64], &GridPoint)| {
            let is_unknown =
                |&(&seen, share): &(&f64, &f64)| seen < UNKNOWN_BELOW * share * point.rows as f64;
            let unknown = cells.iter().zip(&bin_shares).filter(is_unknown);
            unknown.map(|(_, share)| share).sum::<f64>() > EXTRAPOLATED_FROM
        };
        cells.chunks(bins).zip(&self.points).map(is_extrapolated).collect()
    }
}

/// A factor has a point for each of its commonest levels, and a number one for each quantile.
/// Blanks have a point of their own.
fn ranks_of_each_point(column: &Predictor, sizes: &[u32]) -> Vec<Vec<u32>> {
    let ranks: Vec<u32> = (1..sizes.len() as u32).collect();
    let mut groups: Vec<Vec<u32>> = if column.is_categorical() || ranks.len() <= MAX_POINTS {
        ranks.iter().map(|&rank| vec![rank]).collect()
    } else {
        let midranks = column.midranks();
        let quantile = |rank: u32| (midranks[rank as usize] * MAX_POINTS as f64) as usize;
        ranks.chunk_by(|&a, &b| quantile(a) == quantile(b)).map(<[u32]>::to_vec).collect()
    };
    if column.is_categorical() {
        groups.sort_by_key(|group| std::cmp::Reverse(sizes[group[0] as usize]));
        groups.truncate(MAX_LEVELS);
    }
    if column.missing > 0 {
        groups.push(vec![0]);
    }
    groups
}
