//! From the plain standard errors, on which the checks decide, to the bars that results show.
//!
//! A check asks what is so in this table. A bar says how far a figure may be from its value on new
//! rows or clusters, which a few clusters say little about.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use silvics_forest::{Clusters, Dataset};

/// An error from G clusters is multiplied by 1 + `WIDENING` / G. A t quantile would fall short,
/// because the clusters' losses are skewed and each is predicted from the others. With this number,
/// 1.96 errors cover about 95%, and at worst 88%, in `bench/error_bars.py`.
const WIDENING: f64 = 14.0;
/// With fewer independent rows or clusters than this, no multiple of the error is reliable.
const LEAST_UNITS: f64 = 8.0;

/// The number of independent rows, or the effective number of clusters.
pub(crate) fn independent_units(rows: usize, clusters: Option<&Clusters>) -> f64 {
    clusters.map_or(rows as f64, |clusters| clusters.effective_count)
}

/// What turns a plain standard error into an honest bar, or `None` if nothing does.
pub(crate) fn widening(rows: usize, clusters: Option<&Clusters>) -> Option<f64> {
    let units = independent_units(rows, clusters);
    (units >= LEAST_UNITS).then_some(if clusters.is_some() { 1.0 + WIDENING / units } else { 1.0 })
}

/// The same for a figure of all the rows that the scheme of `data` can hold out.
pub(crate) fn widening_for(data: &Dataset) -> Option<f64> {
    widening(data.judged_rows(), data.clusters())
}

/// Widens the error of each [`Figure`](crate::Figure) inside `figures`, or makes it zero if there
/// is no bar to show. It goes through their JSON, so that no check needs code of its own for this.
pub(crate) fn widen_all<T: Serialize + DeserializeOwned>(figures: T, widening: Option<f64>) -> T {
    fn widen(value: &mut Value, factor: f64) {
        if let Some(se) = value.get_mut("se") {
            *se = (factor * se.as_f64().unwrap_or(0.0)).into();
        }
        match value {
            Value::Array(items) => items.iter_mut().for_each(|item| widen(item, factor)),
            Value::Object(fields) => fields.values_mut().for_each(|field| widen(field, factor)),
            Value::Null | Value::Bool(_) | Value::Number(_) | Value::String(_) => {}
        }
    }
    if widening == Some(1.0) {
        return figures;
    }
    let mut value = serde_json::json!(figures);
    widen(&mut value, widening.unwrap_or(0.0));
    // A figure that is not a number does not come back from JSON.
    serde_json::from_value(value).unwrap_or(figures)
}
