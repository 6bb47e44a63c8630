//! Rows that belong to one person, policy or site, found without being told an id.
//!
//! Rows that tie in a few key columns form a candidate unit. It is taken seriously if other columns
//! are carried along: much closer within a unit than between neighbouring values of the key, which
//! a mere recoding of the key is not.

use silvics_forest::{Clusters, Predictor, Result, Sampling, Stage};

use super::{Kind, Proposal, Survey, names_of};
use crate::Change;

/// A key is grown from each of this many columns.
const STARTS: usize = 6;
const MAX_KEY_COLUMNS: usize = 4;
/// Only this many columns are examined, those with the most distinct values.
const MAX_COLUMNS: usize = 200;
const MAX_PAIRS: usize = 4000;
const MAX_PROPOSED: usize = 2;

/// When the rows that tie in a key are taken for units.
struct Thresholds {
    /// Fewer groups than this are more likely the levels of an honest factor.
    min_units: usize,
    /// They must be this many by their effective number, so that a common zero is no unit.
    min_effective_units: f64,
    /// Groups are also taken for levels if their median size is above this.
    max_median_size: usize,
    /// Units that hold a smaller share of the rows than this cannot move the estimate much.
    min_share_of_rows: f64,
    /// The units must carry this many other columns along.
    min_carried: usize,
    /// A carried column's distance within units is at most this share of that between neighbouring
    /// units.
    carried: f64,
    /// The distance between neighbours must be this share of that between any two rows, or the
    /// column is just a recoding of the key.
    no_recoding: f64,
    /// That distance must rest on this many pairs of rows that differ.
    min_differing: f64,
    /// A further column joins the key if it ties within the units beyond chance, by this many
    /// errors.
    joining_errors: f64,
}

const THRESHOLDS: Thresholds = Thresholds {
    min_units: 10,
    min_effective_units: 8.0,
    max_median_size: 50,
    min_share_of_rows: 0.2,
    min_carried: 1,
    carried: 0.1,
    no_recoding: 0.25,
    min_differing: 8.0,
    joining_errors: 4.0,
};

/// A division of the rows into what may be units.
struct Candidate {
    /// The columns whose values name a unit.
    key: Vec<usize>,
    /// The other columns that are nearly constant within a unit.
    carried: Vec<usize>,
    units: usize,
}

fn repeated_sizes(clusters: &Clusters) -> Vec<usize> {
    clusters.sizes().into_iter().filter(|&size| size > 1).collect()
}

/// Rows sorted by the key, in random order within a unit.
struct Partition {
    rows: Vec<u32>,
    /// Whether each place starts a unit.
    starts: Vec<bool>,
}

impl Partition {
    /// Divides each unit by the values of one more key `column`.
    fn refine(&mut self, column: &Predictor) {
        let mut unit = 0;
        let label = |(&row, &starts): (&u32, &bool)| {
            unit += u64::from(starts);
            (unit << 32 | u64::from(column.rank(row as usize)), row)
        };
        let mut labelled: Vec<(u64, u32)> = self.rows.iter().zip(&self.starts).map(label).collect();
        labelled.sort_by_key(|&(label, _)| label);
        for (place, &(label, row)) in labelled.iter().enumerate() {
            // Blanks are no evidence of belonging together.
            self.starts[place] = place == 0 || label != labelled[place - 1].0 || label as u32 == 0;
            self.rows[place] = row;
        }
    }

    fn clusters(&self) -> Clusters {
        let mut ids = vec![0; self.rows.len()];
        let mut unit = 0;
        for (&row, &starts) in self.rows.iter().zip(&self.starts) {
            unit += u32::from(starts);
            ids[row as usize] = unit;
        }
        Clusters::new(&ids)
    }

    fn pairs_within_units(&self) -> Vec<[u32; 2]> {
        self.adjacent_pairs(|place| !self.starts[place])
    }

    fn pairs_between_neighbours(&self) -> Vec<[u32; 2]> {
        self.adjacent_pairs(|place| self.starts[place])
    }

    /// An evenly spread sample of the `wanted` places, each as its row and the row before.
    fn adjacent_pairs(&self, wanted: impl Fn(usize) -> bool) -> Vec<[u32; 2]> {
        let places: Vec<usize> = (1..self.rows.len()).filter(|&place| wanted(place)).collect();
        let step = places.len().div_ceil(MAX_PAIRS).max(1);
        let pair = |place: usize| [self.rows[place - 1], self.rows[place]];
        places.into_iter().step_by(step).map(pair).collect()
    }
}

/// How a column differs within some pairs of rows.
struct Differences {
    /// The share of the pairs that differ.
    share: f64,
    /// Their mean distance in ranks. Two different levels are 1 apart.
    distance: f64,
}

impl Differences {
    fn new(column: &Predictor, pairs: &[[u32; 2]]) -> Self {
        let (mut differing, mut distance) = (0.0, 0.0);
        for [first, second] in pairs.iter().map(|pair| pair.map(|row| column.rank(row as usize))) {
            let apart = first.abs_diff(second);
            differing += f64::from(apart > 0);
            distance += f64::from(if column.is_categorical() { apart.min(1) } else { apart });
        }
        Self { share: differing / pairs.len() as f64, distance: distance / pairs.len() as f64 }
    }
}

/// Proposes the keys whose units carry the most columns.
pub fn find(survey: &Survey<'_>) -> Result<Vec<Proposal>> {
    let mut predictors = survey.predictors.clone();
    predictors.sort_by_key(|column| (std::cmp::Reverse(column.distinct()), &column.name));
    let rows = survey.data.rows();
    let has_ties = |&index: &usize| {
        let tied: u32 = predictors[index].frequencies()[1..].iter().filter(|&&size| size > 1).sum();
        f64::from(tied) >= THRESHOLDS.min_share_of_rows * rows as f64
    };
    let starts: Vec<usize> = (0..predictors.len()).filter(has_ties).take(STARTS).collect();
    let mut shuffled: Vec<u32> = (0..rows as u32).collect();
    survey.random.clone().shuffle(&mut shuffled);

    let search = Search { predictors: &predictors, shuffled };
    let found = survey
        .runtime
        .map(Stage::Checking, starts.len(), |place| search.grow_key(starts[place]))?;
    let mut found: Vec<Candidate> = found.into_iter().flatten().collect();
    found.sort_by_key(|candidate| {
        (std::cmp::Reverse(candidate.carried.len() + candidate.key.len()), candidate.key.len())
    });
    // Candidates whose numbers of units are within a tenth of each other are taken for the same.
    found.dedup_by(|a, b| a.units.abs_diff(b.units) * 10 < b.units);
    let proposal = |Candidate { key, carried, .. }: &Candidate| {
        let telltales: Vec<&Predictor> =
            key.iter().chain(carried).map(|&at| predictors[at]).collect();
        let together = Sampling::Ties { columns: names_of(&telltales[..key.len()]) };
        Proposal::new(Change::Sample(together), &telltales, Kind::Inferred)
    };
    Ok(found.iter().take(MAX_PROPOSED).map(proposal).collect())
}

struct Search<'a> {
    predictors: &'a [&'a Predictor],
    /// All the rows, in random order.
    shuffled: Vec<u32>,
}

/// How the other columns behave within the units of a key.
struct Behaviour {
    carried: Vec<usize>,
    /// The column that is likeliest to part the units which share the key so far.
    next_key_column: Option<usize>,
}

impl Search<'_> {
    /// Adds columns to a key that begins with `start`, until its units carry other columns or fall
    /// apart.
    fn grow_key(&self, start: usize) -> Option<Candidate> {
        let rows = self.shuffled.len();
        let mut partition = Partition { rows: self.shuffled.clone(), starts: vec![false; rows] };
        let random_pairs = partition.pairs_within_units();
        let mut key = vec![start];
        loop {
            partition.refine(self.predictors[key[key.len() - 1]]);
            let clusters = partition.clusters();
            let mut sizes = repeated_sizes(&clusters);
            let rows_in_units = sizes.iter().sum::<usize>() as f64;
            if rows_in_units < THRESHOLDS.min_share_of_rows * rows as f64 || clusters.count < 2 {
                return None;
            }
            let Behaviour { carried, next_key_column } =
                self.behaviour(&partition, &key, &random_pairs);
            let units = sizes.len();
            let (_, &mut median_size, _) = sizes.select_nth_unstable(units / 2);
            if carried.len() >= THRESHOLDS.min_carried
                && units >= THRESHOLDS.min_units
                && clusters.effective_count >= THRESHOLDS.min_effective_units
                && median_size <= THRESHOLDS.max_median_size
            {
                return Some(Candidate { key, carried, units: clusters.count });
            }
            key.push(next_key_column.filter(|_| key.len() < MAX_KEY_COLUMNS)?);
        }
    }

    fn behaviour(
        &self,
        partition: &Partition,
        key: &[usize],
        random_pairs: &[[u32; 2]],
    ) -> Behaviour {
        let within = partition.pairs_within_units();
        let between = partition.pairs_between_neighbours();
        let mut carried = Vec::new();
        let mut best: Option<(f64, usize)> = None;
        for index in (0..self.predictors.len().min(MAX_COLUMNS)).filter(|at| !key.contains(at)) {
            let column = self.predictors[index];
            let [inside, beside, anywhere] =
                [&within, &between, random_pairs].map(|pairs| Differences::new(column, pairs));
            if beside.share * between.len().min(within.len()) as f64 >= THRESHOLDS.min_differing
                && beside.distance >= THRESHOLDS.no_recoding * anywhere.distance
                && inside.distance <= THRESHOLDS.carried * beside.distance
            {
                carried.push(index);
            } else if inside.share > 0.0
                && inside.distance >= THRESHOLDS.no_recoding / 2.0 * anywhere.distance
            {
                // This is how much more often the column ties within units than by chance, for one
                // pair.
                let variance = anywhere.share * (1.0 - anywhere.share) + 1.0 / within.len() as f64;
                let surprise = (anywhere.share - inside.share) / variance.sqrt();
                best = best.filter(|&(most, _)| most >= surprise).or(Some((surprise, index)));
            }
        }
        let is_beyond_chance = |&(surprise, _): &(f64, usize)| {
            surprise * (within.len() as f64).sqrt() > THRESHOLDS.joining_errors
        };
        Behaviour {
            carried,
            next_key_column: best.filter(is_beyond_chance).map(|(_, index)| index),
        }
    }
}
