//! Clusters of rows that are equal, in some columns or in all predictors.

// The library shows types of this module to its users.
#![deny(missing_docs)]

use serde::{Deserialize, Serialize};

use super::{Clusters, Neighbourhood};
use crate::{Dataset, Error, Predictor, Result, Runtime};

/// How alike two rows must be to count as copies.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantNames,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Copies {
    /// They are equal in every predictor.
    Exact,
    /// They are far closer to each other than to the rest, in the finely measured predictors.
    Near,
}

impl Copies {
    pub(super) fn clusters(self, data: &Dataset, runtime: &Runtime) -> Result<Clusters> {
        let predictors: Vec<&Predictor> = data.predictors().iter().map(|own| &**own).collect();
        let too_coarse = || {
            let problem = "near needs three predictors with 20 or more different numbers each, \
                           and no number in most rows";
            Error::option("cluster_copies", problem)
        };
        match self {
            Self::Exact => Ok(equal_rows(&predictors)),
            Self::Near => Neighbourhood::new(&predictors).ok_or_else(too_coarse)?.clusters(runtime),
        }
    }
}

/// Makes a cluster of the rows that are equal in all of `columns`. Two blanks are equal.
pub fn equal_rows(columns: &[&Predictor]) -> Clusters {
    Clusters::new(&labels(columns))
}

/// Does the same, but a row with a blank stays alone, since blanks do not show that rows belong
/// together.
pub fn tied_rows(columns: &[&Predictor]) -> Clusters {
    let mut labels = labels(columns);
    let rows = labels.len() as u32;
    for column in columns.iter().filter(|column| column.missing > 0) {
        let blank = (0..rows).filter(|&row| column.rank(row as usize) == 0);
        blank.for_each(|row| labels[row as usize] = rows + 1 + row);
    }
    Clusters::new(&labels)
}

/// Gives each row a number, up to the number of rows, that only its equals share.
fn labels(columns: &[&Predictor]) -> Vec<u32> {
    let mut labels = columns[0].ranks();
    // A row that is alone stays so, and is not looked at again.
    let mut open: Vec<u32> = (0..labels.len() as u32).collect();
    for column in &columns[1..] {
        let key = |row: u32| {
            u64::from(labels[row as usize]) << u32::BITS | u64::from(column.rank(row as usize))
        };
        let mut keyed: Vec<(u64, u32)> = open.drain(..).map(|row| (key(row), row)).collect();
        radsort::sort_by_key(&mut keyed, |&(key, _)| key);
        for equals in keyed.chunk_by(|a, b| a.0 == b.0) {
            equals.iter().for_each(|&(_, row)| labels[row as usize] = equals[0].1);
            if equals.len() > 1 {
                open.extend(equals.iter().map(|&(_, row)| row));
            }
        }
    }
    labels
}
