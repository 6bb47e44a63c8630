//! How the OOB predictions compare with what happened, from the lowest prediction to the highest.

use serde::{Deserialize, Serialize};
use silvics_forest::{Forest, Task};

use crate::{Link, Loss, Predictions, Scorer};

const BANDS: usize = 10;
/// A band has at least this many rows, so that it gives away no row.
const MIN_BAND_ROWS: usize = 10;

/// About a tenth of the rows. Its means are weighted, and for counts they are rates.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Band {
    pub rows: usize,
    /// Its share of the weight or exposure.
    pub share: f64,
    pub predicted: f64,
    pub observed: f64,
    pub observed_se: f64,
}

/// Calling a row an event when its probability exceeds `cut`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cutoff {
    pub cut: f64,
    pub sensitivity: f64,
    pub specificity: f64,
}

/// For two classes it is about the event. For more, about the class predicted being right.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Calibration {
    pub bands: Vec<Band>,
    /// For two classes.
    pub cutoffs: Vec<Cutoff>,
    /// At a cut equal to the event's share of the rows.
    pub base_rate_cutoff: Option<Cutoff>,
    /// The share of the loss that the worst 1% of the rows hold.
    pub worst_rows_share: Option<f64>,
}

struct Row {
    predicted: f64,
    observed: f64,
    mass: f64,
}

impl Calibration {
    pub(crate) fn new(forest: &Forest) -> Option<Self> {
        let (target, link, predictions) =
            (forest.data().target(), Link::of(forest), Predictions::of(forest));
        let scorer =
            Scorer::new(Loss::default_for(target.task), target, &link, &predictions).ok()?;
        let read = |row: usize| {
            let class = if target.classes.len() == 2 {
                target.positive
            } else {
                link.class(predictions.row(row))
            };
            let (predicted, observed) = match target.task {
                Task::Classification => {
                    (predictions.probability(row, class), f64::from(target.class(row) == class))
                }
                _ => (predictions.row(row)[0], target.response(row)),
            };
            Row { predicted, observed, mass: target.mass(row) }
        };
        let mut rows: Vec<Row> =
            (0..predictions.rows()).filter(|&row| predictions.has(row)).map(read).collect();
        rows.sort_by(|a, b| a.predicted.total_cmp(&b.predicted));

        let (total, count) =
            (rows.iter().map(|row| row.mass).sum::<f64>(), (rows.len() / MIN_BAND_ROWS).min(BANDS));
        // Equal predictions stay in one band, since the file's order must not part them.
        let edge = |band: usize| {
            rows.get(band * rows.len() / count)
                .map_or(rows.len(), |at| rows.partition_point(|row| row.predicted < at.predicted))
        };
        let mut edges: Vec<usize> = (0..=count).filter(|_| count > 0).map(edge).collect();
        edges.dedup_by(|next, start| *next - *start < MIN_BAND_ROWS && *next < rows.len());
        let bands = edges
            .windows(2)
            .filter(|ends| ends[1] > ends[0])
            .map(|ends| band(&rows[ends[0]..ends[1]], total))
            .collect();

        let events: f64 = rows.iter().map(|row| row.mass * row.observed).sum();
        let cutoff = |cut: f64| {
            let (below, above) = rows.split_at(rows.partition_point(|row| row.predicted <= cut));
            let sensitivity = above.iter().map(|row| row.mass * row.observed).sum::<f64>() / events;
            let specificity = below.iter().map(|row| row.mass * (1.0 - row.observed)).sum::<f64>()
                / (total - events);
            (target.classes.len() == 2 && (sensitivity + specificity).is_finite())
                .then_some(Cutoff { cut, sensitivity, specificity })
        };
        let steps = (0..10)
            .map(|step| f64::from(step) / 100.0)
            .chain((2..=20).map(|step| f64::from(step) / 20.0));

        let mut losses: Vec<f64> = scorer
            .row_losses(&predictions)
            .iter()
            .enumerate()
            .map(|(row, loss)| loss * target.weight(row))
            .collect();
        let (all, worst) = (losses.iter().sum::<f64>(), losses.len() / 100);
        let worst_loss: f64 =
            losses.select_nth_unstable_by(worst, |a, b| b.total_cmp(a)).0.iter().sum();
        Some(Self {
            bands,
            cutoffs: steps.filter(|_| target.classes.len() == 2).filter_map(cutoff).collect(),
            base_rate_cutoff: cutoff(events / total),
            worst_rows_share: (target.task != Task::Classification && worst > 1 && all > 0.0)
                .then(|| worst_loss / all),
        })
    }
}

fn band(rows: &[Row], total: f64) -> Band {
    let mass: f64 = rows.iter().map(|row| row.mass).sum();
    let mean =
        |value: fn(&Row) -> f64| rows.iter().map(|row| row.mass / mass * value(row)).sum::<f64>();
    let observed = mean(|row| row.observed);
    let variance: f64 =
        rows.iter().map(|row| (row.mass / mass * (row.observed - observed)).powi(2)).sum();
    Band {
        rows: rows.len(),
        share: mass / total,
        predicted: mean(|row| row.predicted),
        observed,
        observed_se: variance.sqrt(),
    }
}
