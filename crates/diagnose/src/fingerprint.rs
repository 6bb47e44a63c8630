//! Hashes that tell whether two results rest on the same data, without holding any row of it.

use serde::{Deserialize, Serialize};
use silvics_forest::{Key, Predictor, Purpose, Scale};

use crate::structure::ranked;

/// A pattern is looked for in this many first rows of a predictor. A target gets more, since its
/// events may be rare.
const PREDICTOR_ROWS: usize = 200;
const TARGET_ROWS: usize = 20_000;
const LONGEST_CYCLE: usize = 12;

/// Two hashes of one column, in hexadecimal.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fingerprint {
    /// The hash of its values, which does not depend on their order.
    pub values: String,
    /// The hash of its ranks, in the rows' order.
    pub order: String,
    /// Whether the column is sorted, or comes in blocks or in a cycle. Another table may well have
    /// the same column then, so it says nothing of which rows these are.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_patterned: bool,
}

fn start() -> Key {
    Key::new(0, Purpose::Fingerprint)
}

/// A hash that is equal for two columns whose rows have the same ranks.
pub(crate) fn pattern(column: &Predictor) -> u64 {
    const MULTIPLIER: u64 = 0x2545_F491_4F6C_DD1D;
    let add =
        |hash: u64, rank: u32| (hash ^ u64::from(rank)).wrapping_mul(MULTIPLIER).rotate_left(29);
    column.ranks().into_iter().fold(start().bits(), add)
}

/// Tells whether a column's first values follow a pattern. They do if they count up one by one, or
/// if they change from some fixed number of rows before far less often than in a random order.
fn is_patterned(ranks: &[u32]) -> bool {
    let share_that_differ = |lag: usize, step: u32| {
        let pairs = ranks.iter().zip(&ranks[lag..]);
        pairs.filter(|&(&earlier, &later)| earlier + step != later).count() as f64
            / (ranks.len() - lag) as f64
    };
    let by_lag = (1..=LONGEST_CYCLE.min(ranks.len() / 2)).map(|lag| share_that_differ(lag, 0));
    // Rows that are half or a third of the way apart, or a little more, differ about as by chance.
    let far_lags = [ranks.len() / 2, ranks.len() / 3, ranks.len() / 3 + 1];
    let by_chance = far_lags.map(|lag| share_that_differ(lag, 0)).into_iter().fold(0.0, f64::max);
    by_lag.fold(1.0, f64::min) <= by_chance / 2.0 || share_that_differ(1, 1) == 0.0
}

impl Fingerprint {
    pub(crate) fn new(column: &Predictor) -> Self {
        let sizes = column.frequencies();
        let add = |hash: u64, (key, &size): (Key, &u32)| {
            hash.wrapping_add(key.bits().wrapping_mul(size.into()))
        };
        let rows = sizes.iter().sum::<u32>() as usize;
        let first_ranks: Vec<u32> =
            (0..rows.min(PREDICTOR_ROWS)).map(|row| column.rank(row)).collect();
        let blanks = u64::from(sizes[0]);
        let start = start();
        let values = match &column.scale {
            Scale::Numbers(values) | Scale::Dates(values) => values
                .iter()
                .map(|value| start.child(value.to_bits()))
                .zip(&sizes[1..])
                .fold(blanks, add),
            Scale::Levels(levels) => {
                let key =
                    |level: &String| level.bytes().fold(start, |key, byte| key.child(byte.into()));
                levels.iter().map(key).zip(&sizes[1..]).fold(blanks, add)
            }
        };
        Self {
            values: format!("{values:016x}"),
            order: format!("{:016x}", pattern(column)),
            is_patterned: is_patterned(&first_ranks),
        }
    }

    /// Hashes numbers that are not ranked. Their last 16 bits are rounded away, because sums in
    /// another order may change those.
    pub(crate) fn of_numbers(numbers: impl Iterator<Item = f64>) -> Self {
        let start = start();
        let add = |(values, order): (u64, Key), bits: u64| {
            (values.wrapping_add(start.child(bits).bits()), order.child(bits))
        };
        let (values, order) = numbers
            .map(|number| ((number + 0.0).to_bits() + (1 << 15)) >> 16)
            .fold((0, start), add);
        Self {
            values: format!("{values:016x}"),
            order: format!("{:016x}", order.bits()),
            is_patterned: false,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fingerprints {
    pub target: Fingerprint,
    pub weights: Option<Fingerprint>,
    pub exposure: Option<Fingerprint>,
    /// This one hashes the size of each row's cluster.
    pub clusters: Option<Fingerprint>,
}

impl Fingerprints {
    pub(crate) fn new(data: &silvics_forest::Dataset) -> Self {
        let target = data.target();
        let of = |numbers: &Vec<f64>| Fingerprint::of_numbers(numbers.iter().copied());
        let of_clusters = |clusters: &silvics_forest::Clusters| {
            let sizes = clusters.sizes();
            Fingerprint::of_numbers(
                clusters.of_row.iter().map(|&cluster| sizes[cluster as usize] as f64),
            )
        };
        let first_targets = &target.values[..target.rows().min(TARGET_ROWS)];
        Self {
            target: Fingerprint {
                is_patterned: is_patterned(&ranked(first_targets.to_vec()).ranks()),
                ..of(&target.values)
            },
            weights: target.weights.as_ref().map(of),
            exposure: target.exposure.as_ref().map(of),
            clusters: data.clusters().map(of_clusters),
        }
    }
}
