//! Which predictors are related to which, among all those of a table.

use silvics_forest::{Dataset, Result, Runtime, Stage, Stream};

use super::profile::{Association, Profile};
use super::reproducers;

/// Up to this many predictors, every pair is compared.
const MAX_ALL_PAIRS: usize = 150;
/// Past that, only this many leading predictors, called the anchors, are compared with all others,
/// so that the work grows in step with the predictors.
const ANCHORS: usize = 12;
/// The rows are sampled so that the pairs times the rows stay near this.
const PAIRS_TIMES_ROWS: usize = 20_000_000;
const MIN_SAMPLE_ROWS: usize = 500;
const MAX_SAMPLE_ROWS: usize = 20_000;
/// Weaker associations are not kept.
const WEAKEST: f64 = 0.1;

pub struct Associations {
    /// For each predictor, those that are related to it beyond chance, strongest first.
    relatives: Vec<Vec<(usize, Association)>>,
    /// The sample of rows that was compared.
    pub rows: Vec<u32>,
    /// Whether every pair was compared.
    pub complete: bool,
}

impl Associations {
    /// Compares the predictors in pairs, on a sample of the rows. `order` has the most important
    /// first.
    pub fn new(
        data: &Dataset,
        order: &[usize],
        mut random: Stream,
        runtime: &Runtime,
    ) -> Result<Self> {
        let count = data.predictors().len();
        let complete = count <= MAX_ALL_PAIRS;
        let anchors = &order[..if complete { count } else { ANCHORS }];
        let pairs = if complete { count * count / 2 } else { ANCHORS * count }.max(1);
        let mut rows: Vec<u32> = (0..data.rows() as u32).collect();
        let size =
            (PAIRS_TIMES_ROWS / pairs).clamp(MIN_SAMPLE_ROWS, MAX_SAMPLE_ROWS).min(rows.len());
        random.choose(&mut rows, size).sort_unstable();
        rows.truncate(size);

        // Nineteen times in twenty, no pair of unrelated numbers has a squared correlation this
        // large.
        let by_chance = 1.0 - libm::exp(-2.0 * libm::log(20.0 * pairs as f64) / size as f64);
        let profile = |index: usize| Profile::new(&data.predictors()[index], &rows);
        let profiles =
            runtime.map(Stage::Checking, anchors.len(), |place| profile(anchors[place]))?;
        // Each predictor is compared with the anchors that come before it.
        let found = runtime.map(Stage::Checking, count, |place| {
            let built = (place >= anchors.len()).then(|| profile(order[place]));
            let own = built.as_ref().unwrap_or_else(|| &profiles[place]);
            let earlier = anchors.iter().zip(&profiles).take(place);
            let all = earlier.map(|(&anchor, other)| (anchor, own.association(other)));
            all.filter(|(_, association)| association.strength >= by_chance.max(WEAKEST))
                .collect::<Vec<_>>()
        })?;
        let mut relatives = vec![Vec::new(); count];
        for (&own, found) in order.iter().zip(found) {
            found
                .iter()
                .for_each(|&(anchor, association)| relatives[anchor].push((own, association)));
            relatives[own].extend(found);
        }
        for relatives in &mut relatives {
            relatives.sort_by(|(_, a), (_, b)| b.strength.total_cmp(&a.strength));
        }
        Ok(Self { relatives, rows, complete })
    }

    /// The predictors that are related to `index` at least this strongly, strongest first.
    pub fn related(&self, index: usize, least: f64) -> impl Iterator<Item = usize> {
        let strong =
            self.relatives[index].iter().take_while(move |(_, found)| found.strength >= least);
        strong.map(|&(other, _)| other)
    }

    /// The near-copies of predictor `index`: those whose [`Association::copy`] is at least `least`.
    pub fn copies(&self, index: usize, least: f64) -> impl Iterator<Item = usize> {
        let close = self.relatives[index].iter().filter(move |(_, found)| found.copy >= least);
        close.map(|&(other, _)| other)
    }

    /// How strongly two predictors are related. It is zero unless that is beyond chance.
    pub fn strength(&self, first: usize, second: usize) -> f64 {
        let found = self.relatives[first].iter().find(|&&(other, _)| other == second);
        found.map_or(0.0, |(_, association)| association.strength)
    }

    /// The few predictors that together reproduce the numeric predictor `index`, if there are any.
    pub fn reproducers(&self, data: &Dataset, index: usize) -> Vec<usize> {
        reproducers::find(data, &self.rows, index, self.related(index, WEAKEST))
    }
}
