//! All that a report says about each sampling scheme. A new scheme needs one entry in [`words`].

use silvics_diagnose::{DataSummary, Sampling};

use crate::names::name;
use crate::numbers::counted;

pub struct SamplingWords {
    /// What is drawn, as in "0.5 of the rows".
    pub drawn: String,
    /// What the scheme assumes of the rows, as it stands in a heading.
    pub assumption: String,
}

/// Words a scheme. The heading's words need the `data` that it sampled.
pub fn words(sampling: &Sampling, data: Option<&DataSummary>) -> SamplingWords {
    match sampling {
        Sampling::Rows => {
            SamplingWords { drawn: "rows".into(), assumption: "rows taken as independent".into() }
        }
        Sampling::Clusters { column } => {
            let count = data.and_then(|data| data.clusters);
            let clusters = count.map_or("clusters".into(), |count| counted(count, "cluster"));
            SamplingWords {
                drawn: format!("clusters of {column}"),
                assumption: format!("{clusters} sampled by {}", name(column)),
            }
        }
    }
}
