//! Telling from fingerprints alone whether two results rest on the same rows.

use std::collections::HashMap;

use super::Sides;
use crate::{DataSummary, Fingerprint, PredictorSummary};

/// How the rows and columns of two data sets match.
pub struct RowMatch<'a> {
    /// The predictors that have the same name in both.
    pub shared_predictors: Vec<Sides<&'a PredictorSummary>>,
    pub same_rows: bool,
    pub same_order: bool,
}

impl<'a> RowMatch<'a> {
    /// Takes the rows to be the same if their target is, or if most of the shared predictors are.
    pub fn new(a: &'a DataSummary, b: &'a DataSummary) -> Self {
        let in_b: HashMap<&str, &PredictorSummary> =
            b.predictors.iter().map(|predictor| (predictor.name.as_str(), predictor)).collect();
        let shared_predictors: Vec<_> = a
            .predictors
            .iter()
            .filter_map(|a| Some(Sides { a, b: *in_b.get(a.name.as_str())? }))
            .collect();
        let most_agree_in = |hash: fn(&Fingerprint) -> &str| {
            let agreeing = shared_predictors
                .iter()
                .filter(|pair| hash(&pair.a.fingerprint) == hash(&pair.b.fingerprint));
            2 * agreeing.count() > shared_predictors.len()
        };
        let same_order =
            a.fingerprints.target == b.fingerprints.target || most_agree_in(|hashes| &hashes.order);
        let same_rows =
            a.rows_used == b.rows_used && (same_order || most_agree_in(|hashes| &hashes.values));
        Self { shared_predictors, same_rows, same_order }
    }

    /// Tells whether a column has other values for the same rows. If the rows differ, every column
    /// does, so none is reported.
    pub fn column_changed(&self, a: &Fingerprint, b: &Fingerprint) -> bool {
        self.same_rows && (a.values != b.values || (self.same_order && a.order != b.order))
    }

    /// Does the same for a column such as the weights, which counts only if both results have it.
    pub fn optional_column_changed(&self, columns: Sides<Option<Fingerprint>>) -> bool {
        columns.a.zip(columns.b).is_some_and(|(a, b)| self.column_changed(&a, &b))
    }
}
