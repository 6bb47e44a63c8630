//! The area under the ROC curve, with each row's influence (DeLong et al. 1988).

use silvics_forest::Target;

use crate::{Estimate, Predictions};

/// 1 - AUC. With three or more classes, the mean over each class against the rest.
pub fn cost(target: &Target, weights: &[f64], predictions: &Predictions) -> Estimate {
    let classes = if target.outputs() == 1 { 1..2 } else { 0..target.outputs() };
    let share = 1.0 / classes.len() as f64;
    let mut cost = Estimate { value: 1.0, influences: vec![0.0; weights.len()] };
    for class in classes {
        let (area, influences) = one_against_rest(target, weights, predictions, class);
        cost.value -= share * area;
        cost.influences.iter_mut().zip(influences).for_each(|(total, own)| *total -= share * own);
    }
    cost
}

/// Only the events are sorted, since with many classes they are few.
fn one_against_rest(
    target: &Target,
    weights: &[f64],
    predictions: &Predictions,
    class: usize,
) -> (f64, Vec<f64>) {
    // Probabilities are not negative, so their bits sort as they do.
    let score = |row: usize| predictions.probability(row, class).max(0.0).abs().to_bits();
    let is_event = |row: usize| target.class(row) == class;
    let scored = (0..weights.len()).filter(|&row| weights[row] > 0.0);
    let mut steps: Vec<u64> = scored.clone().filter(|&row| is_event(row)).map(score).collect();
    steps.sort_unstable();
    steps.dedup();

    // Odd slots hold the rows that tie with a step, and even slots those between steps.
    let slot = |score: u64| {
        let step = if score == 0 { 0 } else { steps.partition_point(|&step| step < score) };
        2 * step + usize::from(steps.get(step) == Some(&score))
    };
    let mut slot_of = vec![0; weights.len()];
    let mut slots = vec![[0.0; 2]; 2 * steps.len() + 1];
    for row in scored {
        slot_of[row] = slot(score(row));
        slots[slot_of[row]][usize::from(is_event(row))] += weights[row];
    }
    let totals = slots.iter().fold([0.0; 2], |sum, slot| [sum[0] + slot[0], sum[1] + slot[1]]);

    // A row's placement is the share of the other side that it is rightly ordered against.
    let (mut below, mut area) = ([0.0; 2], 0.0);
    for slot in &mut slots {
        let [others, events] = *slot;
        *slot =
            [1.0 - (below[1] + events / 2.0) / totals[1], (below[0] + others / 2.0) / totals[0]];
        area += events * slot[1];
        below = [below[0] + others, below[1] + events];
    }
    area /= totals[1];
    let influence = |row: usize| {
        let side = usize::from(is_event(row));
        weights[row] * (slots[slot_of[row]][side] - area) / totals[side]
    };
    (area, (0..weights.len()).map(influence).collect())
}
