//! The random streams of a diagnosis.

use silvics_forest::{Key, Purpose, Stream};

/// What a stream is used for. The numbers are part of the results, so they never change, and a new
/// use takes any number that is still free.
#[derive(Clone, Copy)]
pub enum StreamFor {
    Units = 2,
    NoiseColumns = 7,
    FillingBlanks = 10,
    PartialDependence = 13,
    Associations = 16,
    ShuffledTargets = 17,
    Recodings = 18,
    LinearFolds = 19,
}

impl StreamFor {
    pub fn with_seed(self, seed: u64) -> Stream {
        Key::new(seed, Purpose::Experiment).child(self as u64).stream()
    }
}
