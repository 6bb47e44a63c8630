//! From NumPy arrays to tables and trees, and from JSON to options.

use numpy::{Element, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use rayon::prelude::*;
use silvics::bindings::{self, Foreign, ForeignTree};
use silvics::{Column, Error, Result, Runtime, Table, Values};

/// A matrix is copied in tiles of this many rows and columns, which read well in either memory
/// order.
const TILE_ROWS: usize = 512;
const TILE_COLUMNS: usize = 8;

pub fn options(json: &str) -> Result<serde_json::Value> {
    serde_json::from_str(json)
        .map_err(|cause| Error::Request(format!("the options cannot be read: {cause}")))
}

/// One or more columns of a table, as `_frames.py` describes them.
#[derive(FromPyObject)]
pub enum Part<'py> {
    Doubles(Vec<String>, PyReadonlyArray2<'py, f64>),
    Floats(Vec<String>, PyReadonlyArray2<'py, f32>),
    Dates(String, PyReadonlyArray1<'py, f64>),
    Levels(String, PyReadonlyArray1<'py, u32>, Vec<String>),
}

pub fn table(parts: Vec<Part<'_>>, runtime: &Runtime) -> Result<Table> {
    let mut columns = Vec::new();
    for part in parts {
        match part {
            Part::Doubles(names, matrix) => columns.extend(columns_of(names, &matrix, runtime)),
            Part::Floats(names, matrix) => columns.extend(columns_of(names, &matrix, runtime)),
            Part::Dates(name, days) => {
                columns.push(Column { name, values: Values::Dates(days.as_array().to_vec()) })
            }
            Part::Levels(name, codes, levels) => columns.push(Column {
                name,
                values: Values::Levels { levels, codes: codes.as_array().to_vec() },
            }),
        }
    }
    Table::new(columns)
}

/// Copies each column of `matrix`, in parallel.
fn columns_of<T: Element + Copy + Sync + Into<f64>>(
    names: Vec<String>,
    matrix: &PyReadonlyArray2<'_, T>,
    runtime: &Runtime,
) -> Vec<Column> {
    let matrix = matrix.as_array();
    let mut columns: Vec<Vec<f64>> =
        (0..matrix.ncols()).map(|_| Vec::with_capacity(matrix.nrows())).collect();
    let fill = |(group, columns): (usize, &mut [Vec<f64>])| {
        for rows in matrix.axis_chunks_iter(numpy::ndarray::Axis(0), TILE_ROWS) {
            for (place, column) in (group * TILE_COLUMNS..).zip(columns.iter_mut()) {
                rows.column(place).iter().for_each(|&value| column.push(value.into()));
            }
        }
    };
    bindings::in_thread_pool(runtime, || {
        columns.par_chunks_mut(TILE_COLUMNS).enumerate().for_each(fill);
    });
    names
        .into_iter()
        .zip(columns)
        .map(|(name, values)| Column { name, values: Values::Numbers(values) })
        .collect()
}

type Array<'py, T> = PyReadonlyArray1<'py, T>;

/// The fields of a [`ForeignTree`], in order. Pickles hold this tuple, so its shape is fixed.
#[derive(FromPyObject)]
pub struct TreeArrays<'py>(
    Array<'py, i32>,
    Array<'py, i32>,
    Array<'py, i32>,
    Array<'py, f64>,
    Array<'py, bool>,
    Array<'py, f64>,
    Array<'py, i32>,
);

/// A scikit-learn forest: its classes, its number of predictors, what its leaves hold, and its
/// trees.
#[derive(FromPyObject)]
pub struct ForestArrays<'py>(Vec<String>, usize, String, Vec<TreeArrays<'py>>);

pub fn foreign_forest(arrays: ForestArrays<'_>) -> Result<Foreign> {
    let ForestArrays(classes, predictors, leaves, trees) = arrays;
    Ok(Foreign {
        package: "scikit-learn".into(),
        classes,
        factors: vec![None; predictors],
        leaves: bindings::parse_internal_name(&leaves)?,
        trees: trees.iter().map(foreign_tree).collect(),
    })
}

fn foreign_tree(arrays: &TreeArrays<'_>) -> ForeignTree {
    let TreeArrays(left, right, predictor, threshold, blank_left, values, counts) = arrays;
    ForeignTree {
        left: left.as_array().to_vec(),
        right: right.as_array().to_vec(),
        predictor: predictor.as_array().to_vec(),
        threshold: threshold.as_array().to_vec(),
        blank_left: blank_left.as_array().to_vec(),
        values: values.as_array().to_vec(),
        counts: counts.as_array().to_vec(),
    }
}
