//! A few predictors that together reproduce a numeric one, as the areas of two floors do that of a
//! house, although none need be close to it alone. They are picked one by one, by least squares on
//! ranks.

use silvics_forest::Dataset;

use super::profile::Profile;
use crate::estimate::dot;

const MAX_TRIED: usize = 20;
const MAX_PICKED: usize = 6;
/// Each must add this share of the number's variance to what is explained.
const EACH_ADDS: f64 = 0.01;
/// All together must explain this share of it.
const ALL_EXPLAIN: f64 = 0.7;

/// Picks, among the `candidates`, those that reproduce predictor `index` on these `rows`.
pub fn find(
    data: &Dataset,
    rows: &[u32],
    index: usize,
    candidates: impl Iterator<Item = usize>,
) -> Vec<usize> {
    let regressor = |index: usize| {
        let mut scores = Profile::new(&data.predictors()[index], rows).scores?.centred;
        let mean = scores.iter().sum::<f64>() / scores.len() as f64;
        scores.iter_mut().for_each(|score| *score -= mean);
        Some(Regressor { index, scores })
    };
    let Some(own) = regressor(index) else { return Vec::new() };
    let candidates = candidates.filter_map(regressor).take(MAX_TRIED).collect();
    let first_pass = select(own.scores.clone(), candidates, Pick::Best);
    if first_pass.explained >= ALL_EXPLAIN {
        // Later picks can make earlier ones needless, which a pass in reverse order shows.
        let reversed = first_pass.picked.into_iter().rev().filter_map(regressor).collect();
        select(own.scores, reversed, Pick::First).picked
    } else {
        Vec::new()
    }
}

struct Regressor {
    index: usize,
    scores: Vec<f64>,
}

/// Which of the regressors that would add enough is taken next.
#[derive(Clone, Copy)]
enum Pick {
    Best,
    First,
}

struct Selection {
    picked: Vec<usize>,
    /// The share of the variance that they explain.
    explained: f64,
}

/// Forward selection. Each pick is projected out of the `residual` and out of the remaining
/// `candidates`.
fn select(mut residual: Vec<f64>, mut candidates: Vec<Regressor>, pick: Pick) -> Selection {
    let total = dot(&residual, &residual);
    let mut picked = Vec::new();
    while picked.len() < MAX_PICKED {
        // The small term keeps a candidate that earlier picks have used up from gaining by
        // rounding.
        let gain = |Regressor { scores, .. }: &Regressor| {
            dot(scores, &residual).powi(2) / (dot(scores, scores) + 1e-9 * total) / total
        };
        let mut useful =
            candidates.iter().map(gain).enumerate().filter(|&(_, gain)| gain >= EACH_ADDS);
        let next = match pick {
            Pick::Best => useful.max_by(|(_, a), (_, b)| a.total_cmp(b)),
            Pick::First => useful.next(),
        };
        let Some((place, _)) = next else { break };
        let Regressor { index, scores: axis } = candidates.remove(place);
        for vector in
            candidates.iter_mut().map(|candidate| &mut candidate.scores).chain([&mut residual])
        {
            let slope = dot(vector, &axis) / dot(&axis, &axis);
            vector.iter_mut().zip(&axis).for_each(|(own, along)| *own -= slope * along);
        }
        picked.push(index);
    }
    Selection { picked, explained: 1.0 - dot(&residual, &residual) / total }
}
