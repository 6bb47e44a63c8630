//! The columns of the linear model.

use nalgebra::DMatrix;
use silvics_forest::{Predictor, Target};

use crate::estimate::{dot, mean_and_sd};

/// A column is aliased when earlier ones leave less than this share of its variance unexplained.
const ALIASED: f64 = 1e-11;

/// An intercept, then standardised columns for each predictor: its values and an indicator of its
/// blanks, or an indicator of each level but the first.
pub struct Design {
    pub matrix: DMatrix<f64>,
    /// Weighted cross-products of the columns.
    pub gram: DMatrix<f64>,
    predictor_of: Vec<Option<usize>>,
}

fn column_count(predictor: &Predictor) -> usize {
    let blanks = usize::from(predictor.missing > 0);
    if predictor.is_categorical() {
        (predictor.distinct() + blanks).saturating_sub(1)
    } else {
        1 + blanks
    }
}

impl Design {
    pub fn width<'a>(predictors: impl Iterator<Item = &'a Predictor>) -> usize {
        1 + predictors.map(column_count).sum::<usize>()
    }

    /// Takes these `rows` of the `predictors`. The `target` has those rows alone.
    pub fn new(predictors: &[&Predictor], rows: &[u32], target: &Target) -> Self {
        let mut cells = vec![1.0; rows.len()];
        let mut predictor_of = vec![None];
        for (index, predictor) in predictors.iter().enumerate() {
            let ranks: Vec<u32> = rows.iter().map(|&row| predictor.rank(row as usize)).collect();
            for column in 0..column_count(predictor) {
                let start = cells.len();
                append_column(predictor, &ranks, column, &mut cells);
                standardise(&mut cells[start..]);
                predictor_of.push(Some(index));
            }
        }
        let matrix = DMatrix::from_vec(rows.len(), predictor_of.len(), cells);
        let all: Vec<usize> = (0..predictor_of.len()).collect();
        let gram = cross_products(&matrix, &all, |row| target.weight(row));
        Self { matrix, gram, predictor_of }
    }

    /// The columns that remain without the `dropped` predictors, less those that earlier ones span.
    pub fn independent_columns(&self, dropped: &[usize]) -> Vec<usize> {
        let mut kept: Vec<usize> = Vec::new();
        // The rows of the Cholesky factor of the kept columns' cross-products.
        let mut factor: Vec<Vec<f64>> = Vec::new();
        for (column, predictor) in self.predictor_of.iter().enumerate() {
            if predictor.is_some_and(|predictor| dropped.contains(&predictor)) {
                continue;
            }

            let mut row: Vec<f64> = Vec::with_capacity(kept.len() + 1);
            for (place, (&earlier, above)) in kept.iter().zip(&factor).enumerate() {
                row.push(
                    (self.gram[(earlier, column)] - dot(&row, &above[..place])) / above[place],
                );
            }
            let unexplained = self.gram[(column, column)] - dot(&row, &row);
            if unexplained > ALIASED * self.gram[(column, column)] {
                row.push(unexplained.sqrt());
                factor.push(row);
                kept.push(column);
            }
        }
        kept
    }
}

/// Appends to `cells` one of the columns that stand for `predictor`, whose rows have these `ranks`.
fn append_column(predictor: &Predictor, ranks: &[u32], column: usize, cells: &mut Vec<f64>) {
    match predictor.values() {
        Some(values) if column == 0 => {
            // The indicator of blanks absorbs whatever they are filled with.
            let filler = values.get(values.len() / 2).copied().unwrap_or(0.0);
            // Dividing by the largest size keeps the squares of huge values finite.
            let size = values.iter().fold(f64::MIN_POSITIVE, |size, value| value.abs().max(size));
            let value = |rank: u32| rank.checked_sub(1).map_or(filler, |at| values[at as usize]);
            cells.extend(ranks.iter().map(|&rank| value(rank) / size - filler / size));
        }
        Some(_) => cells.extend(ranks.iter().map(|&rank| f64::from(rank == 0))),
        None => {
            let level = (predictor.distinct() - column) as u32;
            cells.extend(ranks.iter().map(|&rank| f64::from(rank == level)));
        }
    }
}

/// Computes X'WX over `columns`, a block of rows at a time so that the block stays in cache.
pub fn cross_products(
    matrix: &DMatrix<f64>,
    columns: &[usize],
    weight: impl Fn(usize) -> f64,
) -> DMatrix<f64> {
    const BLOCK: usize = 512;
    let mut total = DMatrix::zeros(columns.len(), columns.len());
    for start in (0..matrix.nrows()).step_by(BLOCK) {
        let len = BLOCK.min(matrix.nrows() - start);
        let weights: Vec<f64> = (start..start + len).map(&weight).collect();
        let block = |column: usize| &matrix.as_slice()[column * matrix.nrows() + start..][..len];
        for (place, &column) in columns.iter().enumerate() {
            let weighted: Vec<f64> =
                block(column).iter().zip(&weights).map(|(x, w)| x * w).collect();
            for (other_place, &other) in columns.iter().enumerate().skip(place) {
                total[(other_place, place)] += dot(&weighted, block(other));
            }
        }
    }
    total.fill_upper_triangle_with_lower_triangle();
    total
}

fn standardise(column: &mut [f64]) {
    let (mean, sd) = mean_and_sd(column);
    let constant = column.iter().all(|&value| value == column[0]);
    column.iter_mut().for_each(|value| *value = if constant { 0.0 } else { (*value - mean) / sd });
}
