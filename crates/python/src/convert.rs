//! From NumPy arrays to tables and trees, and from errors to exceptions.

use numpy::{Element, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::exceptions::{PyKeyboardInterrupt, PyValueError};
use pyo3::prelude::*;
use rayon::prelude::*;
use silvics_forest::{Column, Error, Foreign, ForeignTree, Runtime, Table, Values};

pub fn raise(error: Error) -> PyErr {
    match error {
        Error::Cancelled => PyKeyboardInterrupt::new_err(()),
        error => PyValueError::new_err(error.to_string()),
    }
}

pub fn parse(options: &str) -> PyResult<serde_json::Value> {
    serde_json::from_str(options)
        .map_err(|cause| PyValueError::new_err(format!("the options cannot be read: {cause}")))
}

/// Some columns, as `_frames.py` describes them.
#[derive(FromPyObject)]
pub enum Part<'py> {
    Doubles(Vec<String>, PyReadonlyArray2<'py, f64>),
    Floats(Vec<String>, PyReadonlyArray2<'py, f32>),
    Dates(String, PyReadonlyArray1<'py, f64>),
    Levels(String, PyReadonlyArray1<'py, u32>, Vec<String>),
}

pub fn table(parts: Vec<Part<'_>>, runtime: &Runtime) -> PyResult<Table> {
    let mut columns = Vec::new();
    for part in parts {
        match part {
            Part::Doubles(names, matrix) => columns.extend(split(names, &matrix, runtime)),
            Part::Floats(names, matrix) => columns.extend(split(names, &matrix, runtime)),
            Part::Dates(name, days) => {
                columns.push(Column { name, values: Values::Dates(days.as_array().to_vec()) })
            }
            Part::Levels(name, codes, levels) => columns.push(Column {
                name,
                values: Values::Levels { levels, codes: codes.as_array().to_vec() },
            }),
        }
    }
    Table::new(columns).map_err(raise)
}

/// A few columns at a time, a tile of rows at a time, so that either memory order reads well.
fn split<T: Element + Copy + Sync + Into<f64>>(
    names: Vec<String>,
    matrix: &PyReadonlyArray2<'_, T>,
    runtime: &Runtime,
) -> Vec<Column> {
    const TILE: (usize, usize) = (512, 8);
    let matrix = matrix.as_array();
    let mut columns: Vec<Vec<f64>> =
        (0..matrix.ncols()).map(|_| Vec::with_capacity(matrix.nrows())).collect();
    let fill = |(group, columns): (usize, &mut [Vec<f64>])| {
        for rows in matrix.axis_chunks_iter(numpy::ndarray::Axis(0), TILE.0) {
            for (place, column) in (group * TILE.1..).zip(columns.iter_mut()) {
                rows.column(place).iter().for_each(|&value| column.push(value.into()));
            }
        }
    };
    runtime.install(|| columns.par_chunks_mut(TILE.1).enumerate().for_each(fill));
    names
        .into_iter()
        .zip(columns)
        .map(|(name, values)| Column { name, values: Values::Numbers(values) })
        .collect()
}

type Array<'py, T> = PyReadonlyArray1<'py, T>;

/// The fields of a [`ForeignTree`], in order.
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

/// A scikit-learn forest: its classes, its predictors' number, what its leaves hold, and its trees.
#[derive(FromPyObject)]
pub struct ForeignArrays<'py>(Vec<String>, usize, String, Vec<TreeArrays<'py>>);

pub fn foreign(
    ForeignArrays(classes, predictors, leaves, trees): ForeignArrays<'_>,
) -> PyResult<Foreign> {
    let tree = |own: &TreeArrays<'_>| ForeignTree {
        left: own.0.as_array().to_vec(),
        right: own.1.as_array().to_vec(),
        predictor: own.2.as_array().to_vec(),
        threshold: own.3.as_array().to_vec(),
        blank_left: own.4.as_array().to_vec(),
        values: own.5.as_array().to_vec(),
        counts: own.6.as_array().to_vec(),
    };
    let leaves = leaves.parse().map_err(|_| PyValueError::new_err(leaves))?;
    Ok(Foreign {
        package: "scikit-learn".into(),
        classes,
        factors: vec![None; predictors],
        leaves,
        trees: trees.iter().map(tree).collect(),
    })
}
