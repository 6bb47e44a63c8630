//! The rows that a forest learns from: ranked predictors, a target, weights and a sampling scheme.

mod held_out;
mod predictor;
mod ranking;
mod ranks;
mod roles;
mod target;
mod target_column;

use std::collections::BTreeSet;
use std::sync::Arc;

pub use predictor::{Predictor, Scale};
pub use ranking::rank_numbers;
pub(crate) use ranks::{Rank, Ranks, with_ranks};
pub use roles::Roles;
pub(crate) use roles::refuse_infinite;
pub use target::Target;
pub(crate) use target::outputs_for;
pub use target_column::amounts;
pub(crate) use target_column::{MAX_MAGNITUDE, TargetColumn, read_test_target};

use self::held_out::Judging;
use crate::names::without_case;
use crate::sampling::SingleRows;
use crate::spellings::Spellings;
use crate::{
    Clusters, Column, Error, Holdout, NameIndex, Result, Runtime, Sampling, Scheme, Stage, Table,
};

/// The rows of a table with more bytes than this are seldom in cache when they are wanted.
const CACHED_BYTES: usize = 4 << 20;
/// A walk reads most cache lines of a row no longer than this.
const SHORT_ROW_BYTES: usize = 512;
const LINE_BYTES: usize = 64;
/// This many of the dropped columns are kept for a diagnosis, which may find an id or a date there.
const MAX_DROPPED_KEPT: usize = 20;

/// The data that a forest is grown on. It is cheap to clone, because the columns are shared.
///
/// The predictors are held in the order of their names. Every draw, tie and sum follows that order,
/// so the order of the table's columns changes no result. It only says how results are listed.
#[derive(Clone, Debug)]
pub struct Dataset {
    roles: Arc<Roles>,
    predictors: Arc<[Arc<Predictor>]>,
    /// The index of each predictor, in the order of the table's columns.
    table_order: Arc<[usize]>,
    /// The predictors' ranks again, row after row.
    by_row: Arc<Ranks>,
    /// Whether there are no blanks and no levels to order, so that every predictor's keys are its
    /// ranks.
    plain: bool,
    target: Arc<Target>,
    scheme: Arc<dyn Scheme>,
    source: Arc<Source>,
    /// The columns that the roles name for a scheme, and some of the dropped ones.
    aside: Arc<[Arc<Predictor>]>,
    judging: Judging,
}

/// How the rows relate to the table that they came from.
#[derive(Debug)]
struct Source {
    rows: Vec<u32>,
    table_rows: usize,
    blank_target: usize,
    zero_weight: usize,
}

impl Dataset {
    /// Reads the target and ranks the predictors. Rows with a blank target or no weight are left
    /// out.
    pub fn new(table: &Table, roles: &Roles, runtime: &Runtime) -> Result<Self> {
        Self::read(table, roles, Spellings::merged_if(roles.merge_spellings == Some(true)), runtime)
    }

    /// Does the same, but takes every distinct text for a level of its own. Trees of another
    /// package or of version 0.1 need that.
    pub fn verbatim(table: &Table, roles: &Roles, runtime: &Runtime) -> Result<Self> {
        let roles = Roles { merge_spellings: Some(false), ..roles.clone() };
        Self::read(table, &roles, Spellings::Exact, runtime)
    }

    fn read(table: &Table, roles: &Roles, spellings: Spellings, runtime: &Runtime) -> Result<Self> {
        let roles = &roles.spelt_as_in(table)?;
        roles.check_schemes()?;
        let columns = roles.predictor_columns(table)?;
        let (target, rows) = target_column::read_target(table, roles, spellings)?;
        let predictors = runtime.try_map(Stage::Ranking, columns.len(), |index| {
            let (column, categorical) = columns[index];
            refuse_infinite(column, rows.iter().copied())?;
            let predictor = Predictor::with_spellings(column, &rows, spellings);
            Ok(Arc::new(if categorical { predictor.into_levels() } else { predictor }))
        })?;

        let dropped = roles.drop.iter().take(MAX_DROPPED_KEPT);
        let names: BTreeSet<&String> = roles.structural().chain(dropped).collect();
        let names = Vec::from_iter(names);
        let aside = runtime.try_map(Stage::Ranking, names.len(), |index| {
            Ok(Arc::new(Predictor::with_spellings(table.column(names[index])?, &rows, spellings)))
        })?;

        let target_column = table.column(&roles.target)?;
        let blank_target = (0..table.rows()).filter(|&row| target_column.is_blank(row)).count();
        let zero_weight = table.rows() - blank_target - rows.len();
        let bare = Self {
            roles: Arc::new(roles.clone()),
            predictors: Arc::default(),
            table_order: Arc::default(),
            by_row: Arc::new(Ranks::U8(Vec::new())),
            plain: true,
            target: Arc::new(target),
            scheme: Arc::new(SingleRows),
            aside: aside.into(),
            judging: Judging::OutOfBag,
            source: Arc::new(Source { rows, table_rows: table.rows(), blank_target, zero_weight }),
        };
        bare.with_predictors_by_name(&predictors, runtime).with_schemes_of_its_roles(runtime)
    }

    fn with_schemes_of_its_roles(mut self, runtime: &Runtime) -> Result<Self> {
        self.scheme = Sampling::of(&self.roles).scheme(&self, runtime)?;
        if let Some(holdout) = Holdout::of(&self.roles) {
            self.judging = Judging::OutOfBag;
            self.judging = holdout.scheme(&self)?.map_or(Judging::OutOfBag, Judging::OwnRows);
        }
        Ok(self)
    }

    /// Returns the data that the same table gives under other `roles`. They may only drop more
    /// predictors, and choose other schemes by the columns that [`Self::column`] knows.
    pub fn with_roles(&self, roles: Roles, runtime: &Runtime) -> Result<Self> {
        roles.check_schemes()?;
        let (removed, kept): (Vec<_>, Vec<_>) = (self.in_table_order(self.predictors.to_vec()))
            .into_iter()
            .partition(|predictor| roles.sets_aside(&predictor.name));
        if kept.is_empty() {
            return Err(Error::Table("no column is left to predict from".into()));
        }
        let data = if removed.is_empty() {
            self.clone()
        } else {
            self.with_predictors_by_name(&kept, runtime)
        };
        let target = roles.cluster_on.contains(&roles.target).then(|| {
            let column = Column::numbers(&roles.target, self.target.values.clone());
            Arc::new(Predictor::new(&column, &Vec::from_iter(0..self.rows() as u32)))
        });
        let mut aside = self.aside.to_vec();
        aside.extend(
            removed
                .into_iter()
                .chain(target)
                .filter(|new| !self.aside.iter().any(|old| old.name == new.name)),
        );
        Self { roles: Arc::new(roles), aside: aside.into(), ..data }
            .with_schemes_of_its_roles(runtime)
    }

    /// Finds a column by its exact name, among the predictors and the columns that were set aside.
    pub fn column(&self, name: &str) -> Result<&Predictor> {
        let found = self.aside.iter().chain(&*self.predictors).find(|column| column.name == name);
        found.map(|column| &**column).ok_or_else(|| Error::column(name, "was not kept"))
    }

    /// The dropped columns that were kept.
    pub fn dropped(&self) -> impl Iterator<Item = &Predictor> {
        self.aside.iter().filter(|column| self.roles.drop.contains(&column.name)).map(|own| &**own)
    }

    /// Sorts the `predictors`, which come in the table's order, and remembers that order.
    fn with_predictors_by_name(&self, predictors: &[Arc<Predictor>], runtime: &Runtime) -> Self {
        let mut by_name: Vec<usize> = (0..predictors.len()).collect();
        // A header in another letter case must give the same order, so case only breaks ties.
        // Capitals come first because some letters, such as ß, do not return from them unchanged.
        by_name.sort_by_cached_key(|&place| {
            let name = &predictors[place].name;
            (without_case(&name.to_uppercase()), name)
        });
        let mut table_order = vec![0; predictors.len()];
        by_name.iter().enumerate().for_each(|(index, &place)| table_order[place] = index);
        let sorted = by_name.iter().map(|&place| Arc::clone(&predictors[place])).collect();
        Self { table_order: table_order.into(), ..self.with_predictors(sorted, runtime) }
    }

    /// The same data with its predictors held in the table's order, as version 0.1 held them.
    pub(crate) fn unsorted(&self, runtime: &Runtime) -> Self {
        self.with_predictors(self.in_table_order(self.predictors.to_vec()), runtime)
    }

    /// The same rows and target with other predictors, of which there must be at least one. They
    /// are held and listed in the order given.
    #[must_use]
    pub fn with_predictors(&self, predictors: Vec<Arc<Predictor>>, runtime: &Runtime) -> Self {
        Self {
            by_row: Arc::new(runtime.install(|| Ranks::by_row(&predictors, self.rows()))),
            plain: predictors.iter().all(|column| column.missing == 0 && !column.needs_ordering()),
            table_order: (0..predictors.len()).collect(),
            predictors: predictors.into(),
            ..self.clone()
        }
    }

    /// The same rows and predictors with another target, which must have a value for each row.
    #[must_use]
    pub fn with_target(&self, target: Target) -> Self {
        Self { target: Arc::new(target), ..self.clone() }
    }

    /// The same data, with its rows sampled by another scheme.
    #[must_use]
    pub fn with_scheme(&self, scheme: impl Scheme + 'static) -> Self {
        Self { scheme: Arc::new(scheme), ..self.clone() }
    }

    #[inline(always)]
    pub fn rows(&self) -> usize {
        self.source.rows.len()
    }

    /// The predictors, in the order of their names.
    #[inline(always)]
    pub fn predictors(&self) -> &[Arc<Predictor>] {
        &self.predictors
    }

    /// The index of each predictor, in the order of the table's columns.
    pub fn table_order(&self) -> &[usize] {
        &self.table_order
    }

    /// Takes an item for each predictor, and lists them in the order of the table's columns. Any
    /// further items, such as those of groups, stay at the end.
    pub fn in_table_order<T>(&self, items: Vec<T>) -> Vec<T> {
        let places = self.table_order.iter().copied().chain(self.predictors.len()..items.len());
        let mut items: Vec<Option<T>> = items.into_iter().map(Some).collect();
        places.filter_map(|index| items[index].take()).collect()
    }

    /// The index of the predictor called `name`.
    pub fn find(&self, name: &str) -> Result<usize> {
        if self.roles.sets_aside(name) {
            return Err(Error::column(name, "is not a predictor"));
        }
        let exact = self.predictors.iter().position(|predictor| predictor.name == name);
        let names =
            || NameIndex::new(self.predictors.iter().map(|predictor| predictor.name.as_str()));
        exact.map_or_else(|| names().find(name), Ok)
    }

    #[inline(always)]
    pub fn target(&self) -> &Target {
        &self.target
    }

    pub fn scheme(&self) -> &dyn Scheme {
        &*self.scheme
    }

    /// The clusters of the scheme, if it has any.
    pub fn clusters(&self) -> Option<&Clusters> {
        self.scheme.clusters()
    }

    pub fn roles(&self) -> &Roles {
        &self.roles
    }

    /// Each row's index in the table.
    pub fn source_rows(&self) -> &[u32] {
        &self.source.rows
    }

    /// The number of rows in the table, whether they are used or not.
    pub fn table_rows(&self) -> usize {
        self.source.table_rows
    }

    /// The number of rows that were left out for a blank target.
    pub fn blank_target_rows(&self) -> usize {
        self.source.blank_target
    }

    /// The number of rows that were left out for having no weight or no exposure.
    pub fn zero_weight_rows(&self) -> usize {
        self.source.zero_weight
    }

    /// Whether both are clones of one data set.
    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.by_row, &other.by_row)
            && Arc::ptr_eq(&self.target, &other.target)
            && Arc::ptr_eq(&self.scheme, &other.scheme)
    }

    #[inline(always)]
    pub(crate) fn by_row(&self) -> &Ranks {
        &self.by_row
    }

    pub(crate) fn row_bytes(&self) -> usize {
        self.by_row.as_bytes().len() / self.rows()
    }

    /// Brings `rows` into the processor's cache before they are used. In this tight loop far more
    /// cache misses overlap than would in the work itself.
    pub(crate) fn warm(&self, rows: &[u32]) {
        let table = self.by_row.as_bytes();
        let bytes = self.row_bytes();
        if table.len() <= CACHED_BYTES || bytes > SHORT_ROW_BYTES {
            return;
        }
        let mut seen = 0;
        for offset in (0..bytes).step_by(LINE_BYTES).chain([bytes - 1]) {
            rows.iter().for_each(|&row| seen ^= table[row as usize * bytes + offset]);
        }
        std::hint::black_box(seen);
    }

    #[inline(always)]
    pub(crate) fn is_plain(&self) -> bool {
        self.plain
    }
}
