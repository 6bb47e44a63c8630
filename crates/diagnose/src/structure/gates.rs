//! Gates: one value of a predictor that goes with one value of the target, as when only the
//! accepted applicants have any spending.

use serde::{Deserialize, Serialize};
use silvics_forest::Predictor;

use super::spelt;
use crate::figure::z_for;

/// A value can be one side of a gate if it covers this share of the rows, and leaves out as many.
const MIN_COVER: f64 = 0.02;
const MIN_ROWS: usize = 5;
/// A gate must be this many times less likely by chance than the usual level of a test allows.
const CAUTION: usize = 20;

/// One value of a predictor that goes with one value of the target.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gate {
    /// `None` is a blank.
    pub value: Option<String>,
    pub outcome: String,
    pub rows_with_value: usize,
    pub rows_with_outcome: usize,
    pub rows_with_both: usize,
    /// 100 times the squared correlation of the two.
    pub strength: f64,
}

pub struct GateFinder<'a> {
    target: &'a Predictor,
    outcomes: CommonValues,
    /// The number of predictors that are searched, of which some would show a gate by chance.
    looks: usize,
}

impl<'a> GateFinder<'a> {
    pub fn new(target: &'a Predictor, looks: usize) -> Self {
        Self { target, outcomes: CommonValues::new(target), looks }
    }

    /// The strongest of the gates in `column` that are beyond chance and for which `is_wanted`
    /// holds.
    pub fn strongest(&self, column: &Predictor, is_wanted: impl Fn(&Gate) -> bool) -> Option<Gate> {
        let outcomes = &self.outcomes;
        if outcomes.values.is_empty() {
            return None;
        }
        let own = CommonValues::new(column);
        let rows = own.places.len() as f64;
        let width = outcomes.values.len() + 1;
        let mut both = vec![0; (own.values.len() + 1) * width];
        for (&value, &outcome) in own.places.iter().zip(&outcomes.places) {
            both[usize::from(value) * width + usize::from(outcome)] += 1;
        }
        let correlation = |(value, outcome): (usize, usize)| {
            let sizes = [
                own.values[value].rows,
                outcomes.values[outcome].rows,
                both[value * width + outcome],
            ];
            let [a, b, ab] = sizes.map(|size| size as f64 / rows);
            (ab - a * b) / (a * (1.0 - a) * b * (1.0 - b)).sqrt()
        };
        let least_correlation = z_for(CAUTION * self.looks * both.len()) / rows.sqrt();
        let gate = |(value, outcome): (usize, usize)| Gate {
            value: spelt(column, own.values[value].rank),
            outcome: spelt(self.target, outcomes.values[outcome].rank).unwrap_or_default(),
            rows_with_value: own.values[value].rows,
            rows_with_outcome: outcomes.values[outcome].rows,
            rows_with_both: both[value * width + outcome],
            strength: 100.0 * correlation((value, outcome)).powi(2),
        };
        let mut cells: Vec<(usize, usize)> = (0..own.values.len())
            .flat_map(|value| (0..width - 1).map(move |outcome| (value, outcome)))
            .filter(|&cell| correlation(cell).abs() > least_correlation)
            .collect();
        // Of a gate and its mirror image, the one where value and outcome go together is preferred.
        let size = |cell: (usize, usize)| correlation(cell).abs() + 1e-9 * correlation(cell);
        cells.sort_by(|&a, &b| size(b).total_cmp(&size(a)));
        cells.into_iter().map(gate).find(is_wanted)
    }
}

/// The values of a column that cover enough rows to be one side of a gate.
struct CommonValues {
    values: Vec<CommonValue>,
    /// Each row's place among them, which is past the end for any other value.
    places: Vec<u8>,
}

struct CommonValue {
    rank: u32,
    rows: usize,
}

impl CommonValues {
    fn new(column: &Predictor) -> Self {
        let sizes = column.frequencies();
        let rows = f64::from(sizes.iter().sum::<u32>());
        let covers = |value: &CommonValue| {
            value.rows >= MIN_ROWS
                && (MIN_COVER..=1.0 - MIN_COVER).contains(&(value.rows as f64 / rows))
        };
        let all = (0..).zip(&sizes).map(|(rank, &size)| CommonValue { rank, rows: size as usize });
        let values: Vec<CommonValue> = all.filter(covers).collect();
        let mut place_of = vec![values.len() as u8; sizes.len()];
        values.iter().zip(0..).for_each(|(value, place)| place_of[value.rank as usize] = place);
        let ranks = if values.is_empty() { Vec::new() } else { column.ranks() };
        Self { values, places: ranks.iter().map(|&rank| place_of[rank as usize]).collect() }
    }
}
