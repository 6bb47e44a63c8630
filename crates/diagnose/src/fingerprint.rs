//! Hashes that tell whether two results rest on the same data, without holding any row of it.

use serde::{Deserialize, Serialize};
use silvics_forest::{Key, Predictor, Purpose, Scale};

/// Two hashes of one column, in hexadecimal.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fingerprint {
    /// The hash of its values, which does not depend on their order.
    pub values: String,
    /// The hash of its ranks, in the rows' order.
    pub order: String,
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

impl Fingerprint {
    pub(crate) fn new(column: &Predictor) -> Self {
        let sizes = column.frequencies();
        let add = |hash: u64, (key, &size): (Key, &u32)| {
            hash.wrapping_add(key.bits().wrapping_mul(size.into()))
        };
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
        Self { values: format!("{values:016x}"), order: format!("{:016x}", pattern(column)) }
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
        Self { values: format!("{values:016x}"), order: format!("{:016x}", order.bits()) }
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
        Self {
            target: of(&target.values),
            weights: target.weights.as_ref().map(of),
            exposure: target.exposure.as_ref().map(of),
            clusters: data.clusters().map(of_clusters),
        }
    }
}
