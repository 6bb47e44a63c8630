//! Fitting a forest, and asking it about itself.

use silvics_diagnose::{Budget, Results as Figures, RowPredictions};

use crate::{
    Dataset, ForestOptions, ImportanceOptions, Model, Predictions, Request, Result, Results,
    Runtime, Settings, Table,
};

/// Fits a forest to `data` and diagnoses it, as the command `silvics diagnose` does.
///
/// This is [`Forest::fit_for_diagnosis`] followed by [`Forest::diagnose`].
pub fn diagnose(
    data: &Dataset,
    forest: &ForestOptions,
    importance: &ImportanceOptions,
    runtime: &Runtime,
) -> Result<Results> {
    Forest::fit_for_diagnosis(data, forest, runtime)?.diagnose(importance, runtime)
}

/// A fitted forest, together with the data that it was fitted to.
///
/// Its figures come from OOB predictions, in which each row is predicted only by the trees that did
/// not draw it, unless its data has a test table, a time or coordinates to hold rows out by. To
/// predict new rows or to save the forest, take its [`model`](Self::model). Clones share their
/// trees.
#[derive(Clone, Debug)]
pub struct Forest {
    pub(crate) fitted: silvics_forest::Forest,
    data: Dataset,
    /// The options as they were given, before any budget or tuning.
    options: ForestOptions,
}

impl Forest {
    pub(crate) fn new(
        fitted: silvics_forest::Forest,
        data: &Dataset,
        options: &ForestOptions,
    ) -> Self {
        Self { fitted, data: data.clone(), options: options.clone() }
    }

    /// Fits a forest. Unless `options` fix the size of the leaves, it is chosen by OOB loss.
    pub fn fit(data: &Dataset, options: &ForestOptions, runtime: &Runtime) -> Result<Self> {
        let fitted = silvics_forest::Forest::fit(data.prepared.clone(), options, &runtime.0)?;
        Ok(Self::new(fitted, data, options))
    }

    /// Fits a forest that is no larger than a diagnosis needs.
    ///
    /// It differs from [`fit`](Self::fit) only on a large table, where it grows fewer trees, and on
    /// a very large one draws fewer rows for each, unless `options` set those numbers.
    pub fn fit_for_diagnosis(
        data: &Dataset,
        options: &ForestOptions,
        runtime: &Runtime,
    ) -> Result<Self> {
        let within_budget = Budget::apply(options, &data.prepared);
        Ok(Self { options: options.clone(), ..Self::fit(data, &within_budget, runtime)? })
    }

    /// Returns the data set that the forest was fitted to.
    pub fn data(&self) -> &Dataset {
        &self.data
    }

    /// Returns the settings that the trees were grown with, after defaults and tuning.
    pub fn settings(&self) -> &Settings {
        self.fitted.settings()
    }

    /// Returns the forest without its training data. The two share their trees.
    pub fn model(&self) -> Model {
        Model(silvics_forest::Model::from(&self.fitted))
    }

    /// Returns the OOB prediction for each row of the training table. A row that was left out, or
    /// that every tree drew, has NaN.
    pub fn oob_predictions(&self) -> Predictions {
        Predictions { rows: RowPredictions::out_of_bag(&self.fitted), warnings: Vec::new() }
    }

    /// Returns the predictions that are scored: one for each row of the test table if there is one,
    /// and otherwise for each row of the training table, with NaN where it is not held out.
    pub fn held_out_predictions(&self, runtime: &Runtime) -> Result<Predictions> {
        let judged = self.fitted.held_out(&runtime.0)?;
        Ok(Predictions { rows: RowPredictions::out_of_bag(&judged), warnings: Vec::new() })
    }

    /// Returns the same forest, to be scored and measured on the rows of `test`.
    pub fn with_test(&self, test: &Table, runtime: &Runtime) -> Result<Self> {
        Ok(Self { fitted: self.fitted.with_test(test, &runtime.0)?, ..self.clone() })
    }

    /// Measures the OOB performance by every loss that suits the target.
    pub fn performance(&self, runtime: &Runtime) -> Result<Results> {
        let figures = Figures::fit(&self.fitted, &runtime.0)?;
        Ok(self.results(figures, &ImportanceOptions::default()))
    }

    /// Measures the OOB performance, and also how the loss falls as trees are added.
    pub fn performance_by_trees(&self, runtime: &Runtime) -> Result<Results> {
        let figures = Figures::fit_by_trees(&self.fitted, &runtime.0)?;
        Ok(self.results(figures, &ImportanceOptions::default()))
    }

    /// Measures the performance and the importance of each predictor, by default by permutation.
    pub fn importance(&self, options: &ImportanceOptions, runtime: &Runtime) -> Result<Results> {
        Ok(self.results(Figures::importance(&self.fitted, options, &runtime.0)?, options))
    }

    /// Measures the performance and four kinds of importance: impurity, corrected impurity,
    /// permutation and drop-column, besides any that `options` name. It then checks whether they
    /// can be trusted, mostly by refitting with one thing changed.
    pub fn diagnose(&self, options: &ImportanceOptions, runtime: &Runtime) -> Result<Results> {
        Ok(self.results(Figures::diagnose(&self.fitted, options, &runtime.0)?, options))
    }

    /// Adds to the figures what the engine does not know: how they were asked for.
    fn results(&self, mut figures: Figures, importance: &ImportanceOptions) -> Results {
        let request = Request {
            forest: self.options.clone(),
            importance: importance.clone(),
            ..self.data.request.clone()
        };
        figures.settings.blank.clone_from(&request.reading.blank);
        figures.request = Some(request);
        Results { figures, file_name: self.data.file.as_ref().map(|file| file.name.clone()) }
    }
}
