//! Rows that belong to one person, policy or site, found without being told an id.
//!
//! Rows that tie in a few key columns form a candidate unit. It is taken seriously if other columns
//! are carried along: much closer within a unit than between neighbouring values of the key, which a
//! mere recoding of the key is not.

use silvics_forest::{Clusters, Dataset, Predictor, Result, Runtime, Stage, Stream};

const STARTS: usize = 6;
const MAX_KEY_COLUMNS: usize = 4;
/// The columns with the most distinct values are the ones examined.
const MAX_COLUMNS: usize = 200;
const MAX_PAIRS: usize = 4000;

const MIN_UNITS: usize = 30;
const MIN_SHARE_OF_ROWS: f64 = 0.2;
const MAX_MEDIAN_SIZE: usize = 50;
const MIN_CARRIED: usize = 2;
/// A carried column's distance within units is at most this share of that between neighbours,
const CARRIED: f64 = 0.1;
/// which in turn is at least this share of the distance between any two rows,
const NO_RECODING: f64 = 0.25;
/// and rests on at least this many pairs that differ.
const MIN_DIFFERING: f64 = 15.0;

pub struct Candidate {
    pub key: Vec<usize>,
    pub carried: Vec<usize>,
    pub clusters: Clusters,
}

/// Rows sorted by the key, in random order within a unit.
struct Partition {
    rows: Vec<u32>,
    /// Whether each place starts a unit.
    starts: Vec<bool>,
}

impl Partition {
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
        let (mut ids, mut unit) = (vec![0; self.rows.len()], 0);
        for (&row, &starts) in self.rows.iter().zip(&self.starts) {
            unit += u32::from(starts);
            ids[row as usize] = unit;
        }
        Clusters::new(&ids)
    }

    /// Evenly spread pairs of adjacent rows: of neighbouring units, or else of one unit.
    fn pairs(&self, between: bool) -> Vec<[u32; 2]> {
        let places: Vec<usize> =
            (1..self.rows.len()).filter(|&place| self.starts[place] == between).collect();
        let step = places.len().div_ceil(MAX_PAIRS).max(1);
        places
            .into_iter()
            .step_by(step)
            .map(|place| [self.rows[place - 1], self.rows[place]])
            .collect()
    }
}

/// Over `pairs`, the share that differ and their mean distance.
fn differences(column: &Predictor, pairs: &[[u32; 2]]) -> (f64, f64) {
    let (mut differing, mut distance) = (0.0, 0.0);
    for [first, second] in pairs.iter().map(|pair| pair.map(|row| column.rank(row as usize))) {
        differing += f64::from(first != second);
        distance += f64::from(if column.is_categorical() {
            u32::from(first != second)
        } else {
            first.abs_diff(second)
        });
    }
    (differing / pairs.len() as f64, distance / pairs.len() as f64)
}

/// The units of two rows or more, and the rows in them.
pub fn repeated(clusters: &Clusters) -> (usize, usize) {
    let sizes = clusters.sizes().into_iter().filter(|&size| size > 1);
    (sizes.clone().count(), sizes.sum())
}

/// The candidates, with the most carried columns first.
pub fn find(
    data: &Dataset,
    excluded: &[usize],
    mut random: Stream,
    runtime: &Runtime,
) -> Result<Vec<Candidate>> {
    let (predictors, rows) = (data.predictors(), data.rows());
    let mut columns: Vec<usize> =
        (0..predictors.len()).filter(|index| !excluded.contains(index)).collect();
    columns.sort_by_key(|&index| std::cmp::Reverse(predictors[index].distinct()));
    let has_ties = |&index: &usize| {
        let tied: u32 = predictors[index].frequencies()[1..].iter().filter(|&&size| size > 1).sum();
        f64::from(tied) >= MIN_SHARE_OF_ROWS * rows as f64
    };
    let starts: Vec<usize> = columns.iter().copied().filter(has_ties).take(STARTS).collect();
    columns.truncate(MAX_COLUMNS);
    let mut shuffled: Vec<u32> = (0..rows as u32).collect();
    random.shuffle(&mut shuffled);

    let follow = |start: usize| {
        let mut partition = Partition { rows: shuffled.clone(), starts: vec![false; rows] };
        let (strangers, mut key) = (partition.pairs(false), vec![starts[start]]);
        loop {
            partition.refine(&predictors[key[key.len() - 1]]);
            let clusters = partition.clusters();
            let (units, rows_in_units) = repeated(&clusters);
            if (rows_in_units as f64) < MIN_SHARE_OF_ROWS * rows as f64 || clusters.count < 2 {
                return None;
            }
            let (within, between) = (partition.pairs(false), partition.pairs(true));
            let (mut carried, mut next) = (Vec::new(), None);
            for &index in columns.iter().filter(|index| !key.contains(index)) {
                let [inside, beside, apart] = [&within, &between, &strangers]
                    .map(|pairs| differences(&predictors[index], pairs));
                let evidence = beside.0 * between.len().min(within.len()) as f64;
                if evidence >= MIN_DIFFERING
                    && beside.1 >= NO_RECODING * apart.1
                    && inside.1 <= CARRIED * beside.1
                {
                    carried.push(index);
                } else if inside.0 > 0.0 && inside.1 >= NO_RECODING / 2.0 * apart.1 {
                    // The column that ties most beyond chance is likeliest to part the units that share a key.
                    let surprise = (apart.0 - inside.0)
                        / (apart.0 * (1.0 - apart.0) + 1.0 / within.len() as f64).sqrt();
                    next = next.filter(|&(best, _)| best >= surprise).or(Some((surprise, index)));
                }
            }
            let mut sizes: Vec<usize> =
                clusters.sizes().into_iter().filter(|&size| size > 1).collect();
            let small = *sizes.select_nth_unstable(units / 2).1 <= MAX_MEDIAN_SIZE;
            if carried.len() >= MIN_CARRIED && units >= MIN_UNITS && small {
                return Some(Candidate { key, carried, clusters });
            }
            let beyond_chance =
                |&(surprise, _): &(f64, usize)| surprise * (within.len() as f64).sqrt() > 4.0;
            key.push(next.filter(beyond_chance).filter(|_| key.len() < MAX_KEY_COLUMNS)?.1);
        }
    };
    let mut found: Vec<Candidate> =
        runtime.map(Stage::Checking, starts.len(), follow)?.into_iter().flatten().collect();
    found.sort_by_key(|candidate| {
        (std::cmp::Reverse(candidate.carried.len() + candidate.key.len()), candidate.key.len())
    });
    found.dedup_by(|a, b| a.clusters.count.abs_diff(b.clusters.count) * 10 < b.clusters.count);
    Ok(found)
}
