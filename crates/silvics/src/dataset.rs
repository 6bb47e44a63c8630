//! A table whose columns have their roles.

use silvics_forest::respellings;
use silvics_report::text;

use crate::{Request, Result, Roles, Runtime, Table};

/// A target and its predictors, checked and prepared for fitting.
///
/// Any number of forests can be fitted to one data set, and its clones share their data.
#[derive(Clone, Debug)]
pub struct Dataset {
    pub(crate) prepared: silvics_forest::Dataset,
    /// The part of the request that is known so far: the roles, and how the file was read.
    pub(crate) request: Request,
    pub(crate) file: Option<SourceFile>,
}

/// What a data set remembers of the file that it was read from.
#[derive(Clone, Debug)]
pub(crate) struct SourceFile {
    pub name: String,
    pub notes: Vec<String>,
}

impl Dataset {
    /// Prepares `table`. Every column to which `roles` give no other role is a predictor, and rows
    /// with a blank target are left out.
    pub fn new(table: &Table, roles: &Roles, runtime: &Runtime) -> Result<Self> {
        Ok(Self::of(silvics_forest::Dataset::new(table, roles, &runtime.0)?, roles))
    }

    pub(crate) fn of(prepared: silvics_forest::Dataset, roles: &Roles) -> Self {
        Self {
            prepared,
            request: Request { roles: roles.clone(), ..Request::default() },
            file: None,
        }
    }

    /// Returns the same data, whose forests are scored and measured on the rows of `test`. That
    /// table needs the target, every predictor, and any weight, exposure or cluster.
    pub fn with_test(&self, test: &Table, runtime: &Runtime) -> Result<Self> {
        Ok(Self { prepared: self.prepared.with_test(test, &runtime.0)?, ..self.clone() })
    }

    /// Returns the number of rows that a forest is fitted to.
    pub fn rows(&self) -> usize {
        self.prepared.rows()
    }

    /// Returns a sentence for each thing in the data that the user should look at, such as two
    /// spellings of one level.
    pub fn warnings(&self) -> Vec<String> {
        // The reader's notes already cover the spellings.
        if let Some(file) = &self.file {
            return file.notes.clone();
        }
        let warning = |name: &str, levels: &[String]| {
            let &(first, second) = respellings(levels).first()?;
            Some(text::spellings(name, [first, second]))
        };
        let predictors =
            self.prepared.table_order().iter().map(|&index| &self.prepared.predictors()[index]);
        let of_predictors =
            predictors.filter_map(|predictor| warning(&predictor.name, predictor.levels()?));
        let target = self.prepared.target();
        warning(&target.name, &target.classes).into_iter().chain(of_predictors).collect()
    }
}
