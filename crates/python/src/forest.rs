//! A data set, a fitted forest and a model, as Python objects.

use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;
use silvics::{Dataset, Forest, ForestOptions, Model, Predictions, bindings};

use crate::convert::{self, ForestArrays, Part};
use crate::errors::guarded;
use crate::session::Session;

/// The predictions, and the class probabilities row after row.
type Arrays<'py> = (Bound<'py, PyArray1<f64>>, Bound<'py, PyArray1<f64>>);

fn arrays(py: Python<'_>, predictions: Predictions) -> Arrays<'_> {
    let (values, probabilities) = predictions.into_vectors();
    (values.into_pyarray(py), probabilities.into_pyarray(py))
}

/// A data set, and the options of the forest that will be fitted to it.
#[pyclass(frozen, module = "silvics._native")]
pub struct Data {
    data: Dataset,
    options: ForestOptions,
}

#[pymethods]
impl Data {
    #[new]
    fn new(
        py: Python<'_>,
        parts: Vec<Part<'_>>,
        options: &str,
        threads: Option<usize>,
        verbatim: bool,
    ) -> PyResult<Self> {
        let request = guarded(|| bindings::fit_request(convert::options(options)?))?;
        let session = Session::new(threads)?;
        let table = guarded(|| convert::table(parts, &session.runtime))?;
        let prepare = if verbatim { bindings::verbatim_dataset } else { Dataset::new };
        let data = session.run(py, |runtime| prepare(&table, &request.roles, runtime))?;
        Ok(Self { data, options: request.forest })
    }

    fn fit(
        &self,
        py: Python<'_>,
        for_diagnosis: bool,
        threads: Option<usize>,
        dispatch: Option<Py<PyAny>>,
    ) -> PyResult<Fitted> {
        let fit = if for_diagnosis { Forest::fit_for_diagnosis } else { Forest::fit };
        let session = Session::new(threads)?.with_workers(&self.data, dispatch);
        session.run(py, |runtime| fit(&self.data, &self.options, runtime)).map(Fitted)
    }

    /// Takes over the trees and bags of a scikit-learn forest that was fitted to this data.
    fn adopt(
        &self,
        py: Python<'_>,
        forest: ForestArrays<'_>,
        threads: Option<usize>,
    ) -> PyResult<Fitted> {
        let foreign = guarded(|| convert::foreign_forest(forest))?;
        Session::new(threads)?
            .run(py, |runtime| bindings::adopt(&self.data, &self.options, &foreign, runtime))
            .map(Fitted)
    }

    /// Puts together again the forest that was fitted to this data and then pickled.
    fn restore(
        &self,
        py: Python<'_>,
        model: &Saved,
        record: Option<&[u8]>,
        threads: Option<usize>,
    ) -> PyResult<Fitted> {
        Session::new(threads)?
            .run(py, |runtime| {
                bindings::restore(&self.data, &self.options, &model.0, record, runtime)
            })
            .map(Fitted)
    }

    fn warnings(&self) -> PyResult<Vec<String>> {
        guarded(|| Ok(self.data.warnings()))
    }

    /// Answers one job of a shared fit or measure, on a worker.
    fn serve(&self, py: Python<'_>, job: &[u8], threads: Option<usize>) -> PyResult<Vec<u8>> {
        Session::new(threads)?.run(py, |runtime| bindings::serve(job, &self.data, runtime))
    }
}

/// A forest with its data.
#[pyclass(frozen, module = "silvics._native")]
pub struct Fitted(Forest);

#[pymethods]
impl Fitted {
    /// Returns the JSON of the command `fit`, `importance` or `diagnose`.
    fn examine(
        &self,
        py: Python<'_>,
        command: &str,
        options: &str,
        threads: Option<usize>,
        dispatch: Option<Py<PyAny>>,
    ) -> PyResult<String> {
        let session = Session::new(threads)?.with_workers(self.0.data(), dispatch);
        session.run(py, |runtime| {
            bindings::examine(&self.0, command, convert::options(options)?, runtime)
        })
    }

    /// Returns the same forest, to be scored on the table of `parts`.
    fn with_test(
        &self,
        py: Python<'_>,
        parts: Vec<Part<'_>>,
        threads: Option<usize>,
    ) -> PyResult<Self> {
        let session = Session::new(threads)?;
        let table = guarded(|| convert::table(parts, &session.runtime))?;
        session.run(py, |runtime| self.0.with_test(&table, runtime)).map(Self)
    }

    fn oob_predictions<'py>(&self, py: Python<'py>) -> PyResult<Arrays<'py>> {
        guarded(|| Ok(arrays(py, self.0.oob_predictions())))
    }

    fn held_out_predictions<'py>(
        &self,
        py: Python<'py>,
        threads: Option<usize>,
    ) -> PyResult<Arrays<'py>> {
        let predictions =
            Session::new(threads)?.run(py, |runtime| self.0.held_out_predictions(runtime))?;
        Ok(arrays(py, predictions))
    }

    fn oob_score(&self) -> PyResult<Option<f64>> {
        guarded(|| Ok(bindings::oob_score(&self.0)))
    }

    fn impurity(&self) -> PyResult<Vec<f64>> {
        guarded(|| Ok(bindings::impurity(&self.0)))
    }

    fn min_leaf(&self) -> usize {
        self.0.settings().min_leaf
    }

    fn record(&self) -> PyResult<Vec<u8>> {
        guarded(|| Ok(bindings::record(&self.0)))
    }

    fn model(&self) -> PyResult<Saved> {
        guarded(|| Ok(Saved(self.0.model())))
    }
}

/// A model. Pickles refer to this class by its name, which therefore cannot change.
#[pyclass(frozen, module = "silvics._native")]
pub struct Saved(Model);

#[pymethods]
impl Saved {
    #[new]
    fn new(py: Python<'_>, bytes: &[u8]) -> PyResult<Self> {
        py.detach(|| guarded(|| Model::from_bytes(bytes))).map(Self)
    }

    fn __getnewargs__(&self, py: Python<'_>) -> PyResult<(Vec<u8>,)> {
        py.detach(|| guarded(|| Ok((self.0.to_bytes(),))))
    }

    fn save(&self, py: Python<'_>, path: std::path::PathBuf) -> PyResult<()> {
        py.detach(|| guarded(|| self.0.save(path)))
    }

    fn predictors(&self) -> Vec<&str> {
        self.0.predictors().collect()
    }

    fn exposure(&self) -> Option<&str> {
        self.0.exposure()
    }

    fn classes(&self) -> Vec<String> {
        self.0.classes().to_vec()
    }

    /// Returns the predictions for the table of `parts`, and any warnings about it.
    fn predict<'py>(
        &self,
        py: Python<'py>,
        parts: Vec<Part<'_>>,
        threads: Option<usize>,
    ) -> PyResult<(Arrays<'py>, Vec<String>)> {
        let session = Session::new(threads)?;
        let table = guarded(|| convert::table(parts, &session.runtime))?;
        let predictions = session.run(py, |runtime| self.0.predict(&table, runtime))?;
        let warnings = predictions.warnings().to_vec();
        Ok((arrays(py, predictions), warnings))
    }
}
