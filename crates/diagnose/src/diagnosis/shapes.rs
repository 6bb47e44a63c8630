//! Partial dependence (Friedman 2001): the mean prediction when every row is given one value of a predictor.

use serde::{Deserialize, Serialize};
use silvics_forest::{Predictor, Result, Stage};

use super::{Check, Lab};
use crate::predictions::probability;
use crate::structure::association::Associations;
use crate::structure::{midranks, spelt};
use crate::{Kind, Link, PredictorSummary};

const PREDICTORS: usize = 6;
const POINTS: usize = 20;
const LEVELS: usize = 12;
const ROWS: usize = 200;
const TREES: usize = 50;
/// Predictors this related may make a combination unknown to the data.
const RELATED: f64 = 0.3;
/// A point is an extrapolation if more than this share of the rows would need such a combination.
const UNKNOWN: f64 = 0.5;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ShapePoint {
    /// A number, or a date in days since 1970. Both this and `level` are `None` for a blank.
    pub value: Option<f64>,
    pub level: Option<String>,
    /// The rows that this point stands for.
    pub rows: usize,
    /// The mean prediction, rate or probability.
    pub prediction: f64,
    pub extrapolated: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shape {
    pub predictor: String,
    pub kind: Kind,
    /// The class whose probability is shown: the event, or of many the one that moves most.
    pub class: Option<String>,
    /// The predictors that make some points extrapolations.
    pub tied_to: Vec<String>,
    pub points: Vec<ShapePoint>,
}

/// Each point's rank, and each rank's point. A factor shows its commonest levels.
fn grid(column: &Predictor) -> (Vec<u32>, Vec<Option<usize>>) {
    let sizes = column.frequencies();
    let mut point_of = vec![None; sizes.len()];
    let mut groups: Vec<Vec<u32>> = Vec::new();
    let ranks: Vec<u32> = (1..sizes.len() as u32).collect();
    if column.is_categorical() {
        groups.extend(ranks.iter().map(|&rank| vec![rank]));
        groups.sort_by_key(|group| std::cmp::Reverse(sizes[group[0] as usize]));
        groups.truncate(LEVELS);
    } else {
        let midranks = midranks(column);
        let bin = |rank: u32| {
            if ranks.len() <= POINTS {
                rank as usize
            } else {
                (midranks[rank as usize] * POINTS as f64) as usize
            }
        };
        groups.extend(ranks.chunk_by(|&a, &b| bin(a) == bin(b)).map(<[u32]>::to_vec));
    }
    groups.extend((column.missing > 0).then(|| vec![0]));
    let middle = |(point, group): (usize, &Vec<u32>)| {
        group.iter().for_each(|&rank| point_of[rank as usize] = Some(point));
        let mut rest = i64::from(group.iter().map(|&rank| sizes[rank as usize]).sum::<u32>() / 2);
        let passes = |rank: &&u32| {
            rest -= i64::from(sizes[**rank as usize]);
            rest < 0
        };
        *group.iter().find(passes).unwrap_or(&group[0])
    };
    (groups.iter().enumerate().map(middle).collect(), point_of)
}

/// For each point, the share of all rows whose value of `other` the point's own rows hardly ever have.
fn unknown_shares(point_of_row: &[Option<usize>], points: usize, other: &Predictor) -> Vec<f64> {
    let midranks = midranks(other);
    let coarse = !other.is_categorical() && other.distinct() > 10;
    let bin = |rank: u32| {
        if coarse && rank > 0 {
            1 + (midranks[rank as usize] * 10.0) as usize
        } else {
            rank as usize
        }
    };
    let width = bin(other.distinct() as u32) + 1;
    let (mut cells, mut totals, mut sizes) =
        (vec![0.0; points * width], vec![0.0; width], vec![0.0; points]);
    for (row, point) in point_of_row.iter().enumerate() {
        totals[bin(other.rank(row))] += 1.0 / point_of_row.len() as f64;
        if let Some(point) = *point {
            cells[point * width + bin(other.rank(row))] += 1.0;
            sizes[point] += 1.0;
        }
    }
    let unknown = |(cells, size): (&[f64], f64)| {
        cells
            .iter()
            .zip(&totals)
            .filter(|&(&seen, share)| seen < 0.1 * share * size)
            .map(|(_, share)| share)
            .sum()
    };
    cells.chunks(width).zip(sizes).map(unknown).collect()
}

pub fn leading(lab: &Lab<'_>, associations: &Associations) -> Result<Vec<Shape>> {
    let (target, link) = (lab.data.target(), Link::of(lab.forest));
    let mut rows: Vec<u32> = (0..lab.data.rows() as u32).collect();
    let rows = &*lab.stream(Check::Unexplained).choose(&mut rows, ROWS.min(lab.data.rows()));
    let (trees, mass) = (
        TREES.min(lab.forest.settings().trees),
        rows.iter().map(|&row| target.mass(row as usize)).sum::<f64>(),
    );

    // The mean prediction when every row takes the predictor's value from row `donor`.
    let predict = |index: usize, donor: usize| {
        let outputs = target.outputs();
        let mut sums = vec![0.0; rows.len() * outputs];
        for tree in 0..trees {
            for (sums, leaf) in
                sums.chunks_mut(outputs).zip(lab.forest.leaves_borrowing(tree, rows, index, donor))
            {
                lab.forest
                    .tree(tree)
                    .for_each_output(leaf, |output, value| sums[output] += value / trees as f64);
            }
        }
        let mut mean = vec![0.0; outputs];
        for (prediction, &row) in sums.chunks_mut(outputs).zip(rows) {
            link.apply(prediction);
            mean.iter_mut()
                .zip(prediction)
                .for_each(|(mean, own)| *mean += *own * target.mass(row as usize) / mass);
        }
        mean
    };
    let shape = |index: usize| {
        let column = lab.predictor(index);
        let ((grid, point_of), ranks) = (grid(column), column.ranks());
        let point_of_row: Vec<Option<usize>> =
            ranks.iter().map(|&rank| point_of[rank as usize]).collect();
        let means: Vec<Vec<f64>> = grid
            .iter()
            .map(|rank| predict(index, ranks.iter().position(|own| own == rank).unwrap_or(0)))
            .collect();
        let movement = |&class: &usize| {
            crate::estimate::mean_and_sd(&means.iter().map(|mean| mean[class]).collect::<Vec<_>>())
                .1
        };
        let class = match target.classes.len() {
            2 => Some(target.positive),
            classes => (0..classes).max_by(|a, b| movement(a).total_cmp(&movement(b))),
        };
        let (mut tied_to, mut extrapolated) = (Vec::new(), vec![false; grid.len()]);
        for other in associations.related(index, RELATED).take(3) {
            let unknown = unknown_shares(&point_of_row, grid.len(), lab.predictor(other));
            extrapolated
                .iter_mut()
                .zip(&unknown)
                .for_each(|(mark, &share)| *mark |= share > UNKNOWN);
            tied_to.extend(unknown.iter().any(|&share| share > UNKNOWN).then(|| lab.name(other)));
        }
        let point = |(point, &rank): (usize, &u32)| ShapePoint {
            value: column.values().filter(|_| rank > 0).map(|values| values[rank as usize - 1]),
            level: spelt(column, rank).filter(|_| column.is_categorical()),
            rows: point_of_row.iter().filter(|&&own| own == Some(point)).count(),
            prediction: class.map_or(means[point][0], |class| probability(&means[point], class)),
            extrapolated: extrapolated[point],
        };
        let (kind, points) =
            (PredictorSummary::kind_of(column), grid.iter().enumerate().map(point).collect());
        Shape {
            predictor: lab.name(index),
            kind,
            class: class.map(|class| target.classes[class].clone()),
            tied_to,
            points,
        }
    };
    let leaders = lab.leaders();
    lab.runtime.map(Stage::Checking, leaders.len().min(PREDICTORS), |place| shape(leaders[place]))
}
