//! The request with which a diagnosis gives a result again, or gives it with a remedy applied.

use serde::{Deserialize, Serialize};
use silvics_forest::{Holdout, NameIndex, Options, Roles, Sampling};

use super::{Request, migration};
use crate::{Loss, Measure, Results};

/// A change to the options of a diagnosis that follows the advice of a finding.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    /// Leaves these predictors out as well.
    Drop(Vec<String>),
    /// Reads these predictors as levels as well.
    Categorical(Vec<String>),
    /// Samples these rows together.
    Sample(Sampling),
    /// Scores these rows in place of the OOB rows.
    HoldOut(Holdout),
    /// Grows this many trees.
    Trees(usize),
    /// Replaces every limit on the size of the trees by this leaf size.
    MinLeaf(usize),
    /// Measures importance in these losses.
    Loss(Vec<Loss>),
}

impl Change {
    /// Returns a request that holds this change and nothing else.
    pub fn alone(&self) -> Request {
        let mut request = Request::default();
        self.write_into(&mut request);
        request
    }

    /// Returns `roles` after all the `changes`.
    pub(crate) fn applied_to(roles: &Roles, changes: &[Self]) -> Roles {
        let mut request = Request { roles: roles.clone(), ..Request::default() };
        changes.iter().for_each(|change| change.write_into(&mut request));
        request.roles
    }

    /// Returns the columns that the change names.
    pub fn columns(&self) -> &[String] {
        match self {
            Self::Drop(columns) | Self::Categorical(columns) => columns,
            Self::Sample(Sampling::Ties { columns }) => columns,
            Self::HoldOut(Holdout::Space { columns }) => columns,
            Self::Sample(Sampling::Clusters { column })
            | Self::HoldOut(Holdout::Time { column, .. }) => std::slice::from_ref(column),
            Self::Sample(Sampling::Rows | Sampling::Runs { .. } | Sampling::Copies { .. })
            | Self::HoldOut(Holdout::Test)
            | Self::Trees(_)
            | Self::MinLeaf(_)
            | Self::Loss(_) => &[],
        }
    }

    /// Sets the one option that the change is about.
    fn write_into(&self, request: &mut Request) {
        match self.clone() {
            Self::Drop(names) => request.roles.drop.extend(names),
            Self::Categorical(names) => request.roles.categorical.extend(names),
            Self::Sample(sampling) => sampling.write_into(&mut request.roles),
            Self::HoldOut(holdout) => holdout.write_into(&mut request.roles),
            Self::Trees(trees) => request.forest.trees = Some(trees),
            Self::MinLeaf(size) => request.forest.min_leaf = Some(size),
            Self::Loss(losses) => request.importance.loss = losses,
        }
    }
}

impl Request {
    /// Returns the request with which a diagnosis of the same table gives `results` again, but for
    /// the `changes`.
    #[doc(hidden)]
    pub fn to_repeat(results: &Results, changes: &[Change]) -> Self {
        let mut request = Self::of(results);
        if results.settings.adopted_from.is_some() {
            // The forest was grown by another package, so only its settings tell how.
            request.forest = migration::forest_options(results);
        }
        fix_the_size(&mut request.forest, results);
        for change in changes {
            change.write_into(&mut request);
            request.make_way_for(change, results);
            if matches!(change, Change::Sample(_) | Change::HoldOut(_)) {
                request.importance.measure.retain(|&measure| measure != Measure::LinearAic);
            }
        }
        request
    }

    /// Mends the other options where they would undo `change`, or be refused after it.
    fn make_way_for(&mut self, change: &Change, results: &Results) {
        match change {
            Change::Drop(names) => self.do_without(names, results),
            Change::Sample(Sampling::Clusters { column }) => {
                self.do_without(std::slice::from_ref(column), results)
            }
            Change::Trees(trees) => {
                if self.forest.like.is_none() && Some(*trees) == default_trees(results) {
                    self.forest.trees = None;
                }
            }
            Change::MinLeaf(_) => change_only_the_leaf_size(&mut self.forest, results),
            Change::Sample(_) | Change::HoldOut(_) | Change::Categorical(_) | Change::Loss(_) => {}
        }
    }

    /// Caps mtry at the predictors that remain, and forgets each group that loses a member.
    fn do_without(&mut self, removed: &[String], results: &Results) {
        let predictors = results.data.predictors.iter().map(|predictor| &predictor.name);
        let remaining = predictors
            .filter(|&name| {
                !self.roles.drop.contains(name) && self.roles.cluster.as_ref() != Some(name)
            })
            .count();
        self.forest.mtry = self.forest.mtry.map(|mtry| mtry.min(remaining));

        // A group has its members as the user typed them, which may be in another letter case.
        let names =
            NameIndex::new(results.data.predictors.iter().map(|predictor| predictor.name.as_str()));
        let is_removed = |member: &String| {
            names
                .get(member)
                .is_some_and(|index| removed.contains(&results.data.predictors[index].name))
        };
        self.importance.group.retain(|group| !group.predictors.iter().any(is_removed));
    }
}

/// Returns the number of trees that a diagnosis of this table grows unless it is told otherwise.
fn default_trees(results: &Results) -> Option<usize> {
    results.diagnosis.as_ref().map(|diagnosis| diagnosis.budget.forest_trees)
}

/// States the forest's size where a diagnosis might choose another. A forest that was fitted first
/// and diagnosed later was not held to the budget of a diagnosis.
fn fix_the_size(options: &mut Options, results: &Results) {
    if options.like.is_some() {
        return;
    }
    let settings = &results.settings.forest;
    if Some(settings.trees) != default_trees(results) {
        options.trees = Some(settings.trees);
    }
    if options.limit_on_sample_fraction(results.data.rows_used).is_some() {
        options.sample_fraction = Some(settings.sample_fraction);
    }
}

/// Lifts the other limits on the size of the trees, and keeps what was tuned, since a leaf size
/// that is given turns all tuning off.
fn change_only_the_leaf_size(options: &mut Options, results: &Results) {
    let settings = &results.settings.forest;
    options.max_depth = None;
    // Another package's defaults may include a limit, which only an option of its own overrides.
    options.min_split = options.like.map(|_| 2);
    if results.settings.tuning_changed_mtry() {
        options.mtry = Some(settings.mtry);
    }
    if settings.level_penalty {
        options.level_penalty = Some(true);
    }
}
