//! The oracles for splits, shuffling and regrowing, on each side of the widths where the engine
//! changes its ways.
//!
//! | predictors | what changes |
//! |---|---|
//! | over 22 | A walk's tag has no more room to note partings. |
//! | over 64 | The bits for constant predictors, and for a row's partings, take a second word. |
//! | over 128 | Constant predictors are no longer noted, and small nodes read ranks by column. |

use crate::rerouting::{check_regrowing, check_shuffling};
use crate::splits::check_tree;
use crate::support::{Case, Columns, OUTCOMES};

const OVER_22: [usize; 3] = [22, 23, 40];
const OVER_64: [usize; 4] = [64, 65, 90, 128];
/// The pairs that are made of 147 predictors are exactly 64 sets.
const OVER_128: [usize; 3] = [129, 147, 200];

/// Makes tables of each width for every outcome. In half of them only a few predictors vary, so
/// that a path meets each of those several times and no other can stand in for it.
fn cases(widths: &[usize], rows: usize) -> Vec<Case> {
    let mut cases = Vec::new();
    for &predictors in widths {
        for (index, outcome) in OUTCOMES.into_iter().enumerate() {
            for columns in [Columns::Mixed, Columns::MostlyConstant] {
                let seed = cases.len() as u64;
                let weighted = (predictors + index) % 2 == 1;
                cases.push(Case {
                    seed,
                    outcome,
                    columns,
                    weighted,
                    ..Case::new(rows, predictors)
                });
            }
        }
    }
    cases
}

fn check_splits_at(widths: &[usize]) {
    // The oracle is slow where every predictor varies. The other tables have large nodes too.
    for case in cases(widths, 150) {
        let rows = if case.columns == Columns::Mixed { 40 } else { case.rows };
        check_tree(&Case { rows, ..case });
    }
}

fn check_shuffling_at(widths: &[usize]) {
    for case in cases(widths, 300) {
        check_shuffling(&case, false, false);
        check_shuffling(&case, true, case.weighted);
    }
}

fn check_regrowing_at(widths: &[usize]) {
    for case in cases(widths, 150) {
        check_regrowing(&case, case.weighted, case.predictors / 3);
    }
}

#[test]
fn splits_are_the_best_with_over_22_predictors() {
    check_splits_at(&OVER_22);
}

#[test]
fn shuffled_rows_land_rightly_with_over_22_predictors() {
    check_shuffling_at(&OVER_22);
}

#[test]
fn regrowing_equals_a_refit_with_over_22_predictors() {
    check_regrowing_at(&OVER_22);
}

#[test]
fn splits_are_the_best_with_over_64_predictors() {
    check_splits_at(&OVER_64);
}

#[test]
fn shuffled_rows_land_rightly_with_over_64_predictors() {
    check_shuffling_at(&OVER_64);
}

#[test]
fn regrowing_equals_a_refit_with_over_64_predictors() {
    check_regrowing_at(&OVER_64);
}

#[test]
fn splits_are_the_best_with_over_128_predictors() {
    check_splits_at(&OVER_128);
}

#[test]
fn shuffled_rows_land_rightly_with_over_128_predictors() {
    check_shuffling_at(&OVER_128);
}

#[test]
fn regrowing_equals_a_refit_with_over_128_predictors() {
    check_regrowing_at(&OVER_128);
}
