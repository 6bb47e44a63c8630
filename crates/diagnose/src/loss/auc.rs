//! The area under the ROC curve, with each row's influence (DeLong et al. 1988).

use silvics_forest::{Target, rank_numbers};

use crate::{Estimate, Predictions};

/// 1 - AUC. With three or more classes, the mean over each class against the rest.
pub fn cost(target: &Target, weights: &[f64], predictions: &Predictions) -> Estimate {
    let outputs = predictions.outputs;
    let class_of = |output: usize| if outputs == 1 { 1 } else { output };
    // With many classes most probabilities are zero, and those rows are taken all at once.
    let mut columns = vec![Column::default(); outputs];
    let mut class_weights = vec![0.0; target.classes.len()];
    for row in (0..weights.len()).filter(|&row| weights[row] > 0.0) {
        class_weights[target.class(row)] += weights[row];
        for (outputs, columns) in predictions.row(row).chunks(64).zip(columns.chunks_mut(64)) {
            let mut listed = (0..)
                .zip(outputs)
                .fold(0u64, |bits, (bit, &score)| bits | u64::from(score > 0.0) << bit);
            while listed != 0 {
                let output = listed.trailing_zeros() as usize;
                columns[output].rows.push(row as u32);
                columns[output].scores.push(outputs[output]);
                listed &= listed - 1;
            }
        }
    }

    let (share, total) = (1.0 / outputs as f64, class_weights.iter().sum::<f64>());
    let mut cost = Estimate { value: 1.0, influences: vec![0.0; weights.len()] };
    // The influence of a row whose every probability is zero: in common, and by its class.
    let (mut common, mut by_class) = (0.0, vec![0.0; class_weights.len()]);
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

/// Takes the weight of the others and of the events at each score, ascending, and leaves the influence
/// of a unit of each. Returns the area.
fn into_influences(ties: &mut [[f64; 2]], totals: [f64; 2]) -> f64 {
    // A row's placement is the share of the other side that it is rightly ordered against.
    let (mut below, mut area) = ([0.0; 2], 0.0);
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
