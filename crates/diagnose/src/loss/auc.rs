//! The area under the ROC curve, with each row's influence (DeLong et al. 1988).

use silvics_forest::rank_numbers;

use super::ScoredRows;
use crate::{Estimate, Predictions};

/// The cost is 1 - AUC. With three or more classes it is the mean over each class against the rest.
pub fn cost(rows: &ScoredRows<'_>, predictions: &Predictions) -> Estimate {
    let ScoredRows { target, weights, class_weights, .. } = rows;
    let class_of = |output: usize| if predictions.outputs == 1 { 1 } else { output };
    let columns = columns_without_zeros(weights, predictions);
    let share = 1.0 / predictions.outputs as f64;
    let total: f64 = class_weights.iter().sum();
    let mut cost = Estimate { value: 1.0, influences: vec![0.0; weights.len()] };
    // A row whose every probability is zero has an influence that all share, plus one of its class.
    let mut common = 0.0;
    let mut by_class = vec![0.0; class_weights.len()];
    for (output, column) in columns.iter().enumerate() {
        let class = class_of(output);
        let side = |row: u32| usize::from(target.class(row as usize) == class);
        let (distinct, ranks) = rank_numbers(&column.scores);
        let totals = [total - class_weights[class], class_weights[class]];
        let mut ties = vec![[0.0; 2]; distinct.len() + 1];
        ties[0] = totals;
        for (&row, &rank) in column.rows.iter().zip(&ranks) {
            ties[rank as usize][side(row)] += weights[row as usize];
            ties[0][side(row)] -= weights[row as usize];
        }
        cost.value -= share * into_influences(&mut ties, totals);
        for (&row, &rank) in column.rows.iter().zip(&ranks) {
            cost.influences[row as usize] += ties[rank as usize][side(row)] - ties[0][side(row)];
        }
        common += ties[0][0];
        by_class[class] = ties[0][1] - ties[0][0];
    }
    for (row, influence) in cost.influences.iter_mut().enumerate() {
        *influence = -share * weights[row] * (*influence + common + by_class[target.class(row)]);
    }
    cost
}

/// The rows that give a class any probability.
#[derive(Clone, Default)]
struct Column {
    rows: Vec<u32>,
    scores: Vec<f64>,
}

/// With many classes most probabilities are zero, so only the others are listed and ranked.
fn columns_without_zeros(weights: &[f64], predictions: &Predictions) -> Vec<Column> {
    let mut columns = vec![Column::default(); predictions.outputs];
    for row in (0..weights.len()).filter(|&row| weights[row] > 0.0) {
        for (scores, columns) in predictions.row(row).chunks(64).zip(columns.chunks_mut(64)) {
            let add_bit =
                |bits: u64, (bit, &score): (u32, &f64)| bits | u64::from(score > 0.0) << bit;
            let mut positive = (0..).zip(scores).fold(0, add_bit);
            while positive != 0 {
                let output = positive.trailing_zeros() as usize;
                columns[output].rows.push(row as u32);
                columns[output].scores.push(scores[output]);
                positive &= positive - 1;
            }
        }
    }
    columns
}

/// Returns the area. `ties` comes with the weight of the other rows and of the events at each
/// score, in ascending order, and is left with the influence of one unit of weight of either kind
/// at that score.
fn into_influences(ties: &mut [[f64; 2]], totals: [f64; 2]) -> f64 {
    // A row's placement is the share of the other side that it is rightly ordered against.
    let mut below = [0.0; 2];
    let mut area = 0.0;
    for tie in ties.iter_mut() {
        let [others, events] = *tie;
        *tie = [1.0 - (below[1] + events / 2.0) / totals[1], (below[0] + others / 2.0) / totals[0]];
        area += events * tie[1];
        below = [below[0] + others, below[1] + events];
    }
    area /= totals[1];
    ties.iter_mut().for_each(|tie| *tie = [0, 1].map(|side| (tie[side] - area) / totals[side]));
    area
}
