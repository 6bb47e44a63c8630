//! A data set, a fitted forest and a saved one, as Python objects.

use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;
use silvics_diagnose::{Link, Loss, Metric, Predictions, Request, RowPredictions};
use silvics_forest::{Dataset, Forest, Model};

use crate::convert::{self, ForeignArrays, Part, parse, raise};
use crate::session::Session;

/// The predictions, and the class probabilities row after row.
type Arrays<'py> = (Bound<'py, PyArray1<f64>>, Bound<'py, PyArray1<f64>>);

fn arrays(py: Python<'_>, rows: RowPredictions) -> Arrays<'_> {
    (rows.predictions.into_pyarray(py), rows.probabilities.into_pyarray(py))
}

#[pyclass(frozen, module = "silvics._native")]
pub struct Data {
    data: Dataset,
    request: Request,
}

#[pymethods]
impl Data {
    #[new]
    fn new(
        py: Python<'_>,
        parts: Vec<Part<'_>>,
        options: &str,
        threads: Option<usize>,
    ) -> PyResult<Self> {
        let (request, session) =
            (silvics_host::request(parse(options)?).map_err(raise)?, Session::new(threads)?);
        let table = convert::table(parts, &session.runtime)?;
        Ok(Self {
            data: session.run(py, |runtime| Dataset::new(&table, &request.roles, runtime))?,
            request,
        })
    }

    fn fit(
        &self,
        py: Python<'_>,
        foreign: Option<ForeignArrays<'_>>,
        for_diagnosis: bool,
        threads: Option<usize>,
        dispatch: Option<Py<PyAny>>,
    ) -> PyResult<Fitted> {
        let (foreign, session) = (
            foreign.map(convert::foreign).transpose()?,
            Session::new(threads)?.sharing(&self.data, dispatch),
        );
        session
            .run(py, |runtime| {
                silvics_host::fit(
                    self.data.clone(),
                    &self.request.forest,
                    foreign.as_ref(),
                    for_diagnosis,
                    runtime,
                )
            })
            .map(|forest| Fitted(forest, self.request.clone()))
    }

    fn warnings(&self) -> Vec<String> {
        silvics_host::spelling_warnings(&self.data)
    }

    /// A worker's part in a shared fit or measure.
    fn serve(&self, py: Python<'_>, job: &[u8], threads: Option<usize>) -> PyResult<Vec<u8>> {
        Session::new(threads)?.run(py, |runtime| silvics_diagnose::serve(job, &self.data, runtime))
    }
}

#[pyclass(frozen, module = "silvics._native")]
pub struct Fitted(Forest, Request);

#[pymethods]
impl Fitted {
    fn examine(
        &self,
        py: Python<'_>,
        command: &str,
        options: &str,
        threads: Option<usize>,
        dispatch: Option<Py<PyAny>>,
    ) -> PyResult<String> {
        let request = silvics_host::later_request(&self.1, parse(options)?).map_err(raise)?;
        Session::new(threads)?
            .sharing(self.0.data(), dispatch)
            .run(py, |runtime| silvics_host::examine(&self.0, command, &request, runtime))
    }

    fn oob<'py>(&self, py: Python<'py>) -> Arrays<'py> {
        arrays(py, RowPredictions::out_of_bag(&self.0))
    }

    /// OOB accuracy, or R^2.
    fn score(&self) -> Option<f64> {
        let data = self.0.data();
        let value = |loss| {
            Metric::new(loss, (data.target(), None), &Link::of(&self.0), &Predictions::of(&self.0))
                .value
        };
        if data.target().classes.is_empty() {
            value(Loss::R2)
        } else {
            value(Loss::Error).map(|error| 1.0 - error)
        }
    }

    fn impurity(&self) -> Vec<f64> {
        silvics_diagnose::impurity(&self.0)
    }

    fn min_leaf(&self) -> usize {
        self.0.settings().min_leaf
    }

    fn saved(&self) -> Saved {
        Saved(Model::from(&self.0))
    }
}

#[pyclass(frozen, module = "silvics._native")]
pub struct Saved(Model);

#[pymethods]
impl Saved {
    #[new]
    fn new(py: Python<'_>, bytes: &[u8]) -> PyResult<Self> {
        py.detach(|| Model::from_bytes(bytes)).map(Self).map_err(raise)
    }

    fn to_bytes(&self, py: Python<'_>) -> Vec<u8> {
        py.detach(|| self.0.to_bytes())
    }

    fn save(&self, py: Python<'_>, path: std::path::PathBuf) -> PyResult<()> {
        Ok(py.detach(|| silvics_host::save(&self.0, &path))?)
    }

    fn __getnewargs__(&self, py: Python<'_>) -> (Vec<u8>,) {
        (self.to_bytes(py),)
    }

    fn inputs(&self) -> Vec<String> {
        self.0.inputs.iter().map(|input| input.name.clone()).collect()
    }

    fn exposure(&self) -> Option<String> {
        self.0.exposure.clone()
    }

    fn classes(&self) -> Vec<String> {
        self.0.classes.clone()
    }

    /// Also returns warnings.
    fn predict<'py>(
        &self,
        py: Python<'py>,
        parts: Vec<Part<'_>>,
        threads: Option<usize>,
    ) -> PyResult<(Arrays<'py>, Vec<String>)> {
        let session = Session::new(threads)?;
        let table = convert::table(parts, &session.runtime)?;
        let (rows, unseen) =
            session.run(py, |runtime| RowPredictions::new(&self.0, &table, runtime))?;
        Ok((arrays(py, rows), silvics_host::level_warnings(&self.0, &unseen)))
    }
}
