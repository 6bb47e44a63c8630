//! Predicting new rows, and the model file.

use std::path::Path;

use silvics_diagnose::RowPredictions;
use silvics_report::text;

use crate::{Error, Predictions, Result, Runtime, Table, storage};

/// A forest without its training data, which predicts and can be saved.
///
/// Every interface of silvics opens the same model file, and every later release will.
#[derive(Clone, Debug, PartialEq)]
pub struct Model(pub(crate) silvics_forest::Model);

impl Model {
    /// Predicts each row of `table`.
    ///
    /// Columns and levels are matched by name, and columns that the model does not use are ignored.
    /// A level that the forest never saw is no error, but gives a [warning](Predictions::warnings).
    pub fn predict(&self, table: &Table, runtime: &Runtime) -> Result<Predictions> {
        let (rows, unseen) = RowPredictions::new(&self.0, table, &runtime.0)?;
        Ok(Predictions { rows, warnings: self.unseen_level_warnings(&unseen) })
    }

    /// Words a warning for each predictor with new levels. `unseen` holds, for each predictor, the
    /// number of rows with a level that is new to the forest.
    pub(crate) fn unseen_level_warnings(&self, unseen: &[usize]) -> Vec<String> {
        let affected = self.predictors().zip(unseen).filter(|&(_, &rows)| rows > 0);
        affected.map(|(name, &rows)| text::unseen_levels(name, rows)).collect()
    }

    /// Turns a model of counts into one that predicts the rate per unit of exposure, and so needs
    /// no exposure column.
    pub fn into_rates(mut self) -> Result<Self> {
        if self.0.exposure.take().is_none() {
            return Err(Error::option("rate", "needs a model that was fitted with an exposure"));
        }
        Ok(self)
    }

    /// Returns the name of the column that the model predicts.
    pub fn target(&self) -> &str {
        &self.0.target
    }

    /// Returns the names of the predictors, in the order of the training table.
    pub fn predictors(&self) -> impl Iterator<Item = &str> {
        self.0.inputs.iter().map(|input| input.name.as_str())
    }

    /// Returns the name of the exposure column, if the model needs one.
    pub fn exposure(&self) -> Option<&str> {
        self.0.exposure.as_deref()
    }

    /// Returns the labels of the classes. A model of numbers has none.
    pub fn classes(&self) -> &[String] {
        &self.0.classes
    }

    /// Returns the number of trees.
    pub fn tree_count(&self) -> usize {
        self.0.tree_count()
    }

    /// Writes the model file. If the write fails, an older file of that name stays whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        storage::write_file(path.as_ref(), &self.to_bytes())
    }

    /// Opens a model file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::from_bytes(&storage::read_file(path)?)
            .map_err(|cause| Error::Model(format!("cannot use {path:?}: {cause}")))
    }

    /// Returns the contents of the model file.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.0.to_bytes()
    }

    /// Reads the contents of a model file. Bytes that are cut short or altered give an error.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        silvics_forest::Model::from_bytes(bytes).map(Self)
    }
}
