//! A linear model's predictions for rows that it was not fitted to, under a forest's own scheme.

use silvics_forest::{Dataset, Predictor, Result, Runtime, Stage, Stream, Target};

use super::{Design, Model};
use crate::{Predictions, response};

/// Rows or clusters are dealt into this many folds, or into twice as many in a small table, where a
/// fifth of the rows would be missed.
const FOLDS: usize = 5;
const SMALL_TABLE: usize = 500;

/// Which of the sampled rows one model is fitted to, and which it predicts.
struct Split {
    is_training: Vec<bool>,
    is_judged: Vec<bool>,
}

/// Predicts the sampled `rows` of `data` from `predictors`. The other rows get no prediction.
pub fn cross_validate(
    data: &Dataset,
    predictors: &[&Predictor],
    rows: &[u32],
    random: Stream,
    runtime: &Runtime,
) -> Result<Predictions> {
    let target = data.target().of_rows(rows);
    let design = Design::new(predictors, rows, &target);
    let columns = design.independent_columns(&[]);
    let family = response::of(target.task).family();
    let splits = splits(data, rows, random);
    // The fit to all the rows is only a place to start from, which saves most steps.
    let start = Model::for_prediction(&design, &target, &columns).fit(None);
    let fits = runtime.map(Stage::Checking, splits.len(), |place| {
        let is_training = &splits[place].is_training;
        let weight = |row: usize| target.weight(row) * f64::from(is_training[row]);
        let weighted =
            Target { weights: Some((0..rows.len()).map(weight).collect()), ..target.clone() };
        Model::for_prediction(&design, &weighted, &columns).fit(Some(&start))
    })?;

    let outputs = target.outputs();
    let mut values = vec![f64::NAN; data.rows() * outputs];
    for (split, fit) in splits.iter().zip(fits) {
        for (at, &row) in rows.iter().enumerate().filter(|&(at, _)| split.is_judged[at]) {
            let means: Vec<f64> = fit.means.row(at).iter().copied().collect();
            let prediction = &mut values[row as usize * outputs..][..outputs];
            family.write_prediction(&means, target.exposure(at), prediction);
        }
    }
    Ok(Predictions { outputs, values })
}

/// The scheme's own folds if it has any, and otherwise folds of whole clusters or of single rows.
fn splits(data: &Dataset, rows: &[u32], mut random: Stream) -> Vec<Split> {
    let folds = data.scheme().folds();
    let among = |listed: &[u32]| rows.iter().map(|row| listed.binary_search(row).is_ok()).collect();
    let mut splits: Vec<Split> = folds
        .iter()
        .map(|fold| Split { is_training: among(&fold.training), is_judged: among(&fold.judged) })
        .collect();
    if folds.is_empty() {
        let count = if rows.len() < SMALL_TABLE { 2 * FOLDS } else { FOLDS };
        let units = data.clusters().map_or(data.rows(), |clusters| clusters.count);
        let mut fold_of: Vec<usize> = (0..units).map(|unit| unit % count).collect();
        random.shuffle(&mut fold_of);
        let unit = |row: u32| data.clusters().map_or(row, |clusters| clusters.of_row[row as usize]);
        splits.extend((0..count).map(|fold| {
            let is_judged: Vec<bool> =
                rows.iter().map(|&row| fold_of[unit(row) as usize] == fold).collect();
            Split { is_training: is_judged.iter().map(|own| !own).collect(), is_judged }
        }));
    }
    splits.retain(|split| split.is_training.contains(&true) && split.is_judged.contains(&true));
    splits
}
