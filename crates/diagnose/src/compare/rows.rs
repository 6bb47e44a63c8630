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

/// Tells whether a column's being equal in both results would show that their rows are.
fn is_witness(column: &Sides<&Fingerprint>) -> bool {
    !(column.a.is_patterned && column.b.is_patterned)
}

impl<'a> RowMatch<'a> {
    /// Takes the rows to be the same if their target is, or if most of the shared predictors are.
    /// A patterned column, such as 100 cases and then 100 controls, does not count.
    pub fn new(a: &'a DataSummary, b: &'a DataSummary) -> Self {
        let in_b: HashMap<&str, &PredictorSummary> =
            b.predictors.iter().map(|predictor| (predictor.name.as_str(), predictor)).collect();
        let shared_predictors: Vec<_> = a
            .predictors
            .iter()
            .filter_map(|a| Some(Sides { a, b: *in_b.get(a.name.as_str())? }))
            .collect();
        let targets = Sides { a: &a.fingerprints.target, b: &b.fingerprints.target };
        let columns = shared_predictors.iter().map(|pair| pair.map(|side| &side.fingerprint));
        let mut witnesses: Vec<_> = columns.clone().filter(is_witness).collect();
        let most_agree_in = |witnesses: &[Sides<&Fingerprint>], hash: fn(&Fingerprint) -> &str| {
            2 * witnesses.iter().filter(|pair| hash(pair.a) == hash(pair.b)).count()
                > witnesses.len()
        };
        // Results of version 0.1 do not say which columns are patterned, and classes often are.
        let is_contradicted = a.task.has_classes()
            && !witnesses.is_empty()
            && witnesses
                .iter()
                .all(|pair| pair.a.order != pair.b.order && pair.a.values != pair.b.values);
        let by_target =
            is_witness(&targets) && !is_contradicted && targets.a.order == targets.b.order;
        // In a table that is patterned throughout, nothing better is to be had.
        if witnesses.is_empty() {
            witnesses.extend(columns);
        }
        let same_order = by_target || most_agree_in(&witnesses, |hashes| &hashes.order);
        let same_rows = a.rows_used == b.rows_used
            && (same_order || most_agree_in(&witnesses, |hashes| &hashes.values));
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
