//! Which rows each tree learns from, and which rows judge it, with a file for each scheme.
//!
//! Nothing else in silvics decides this. Predictions, losses, importances and checks all follow
//! from the [`Bag`] that a [`Scheme`] fills.

mod bag;
mod copies;
mod given_bags;
mod near_copies;
mod single_rows;
mod whole_clusters;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use self::bag::{Bag, Draw};
pub use self::copies::{Copies, equal_rows, tied_rows};
pub(crate) use self::given_bags::GivenBags;
pub use self::near_copies::Neighbourhood;
pub(crate) use self::single_rows::SingleRows;
pub use self::whole_clusters::{Clusters, WholeClusters};
use crate::{Dataset, Error, Fold, Result, Roles, Runtime};

/// A rule for which rows are held out together.
pub trait Scheme: std::fmt::Debug + Send + Sync {
    /// Makes `bag` the sample of one tree. The same `draw` must always give the same bag, because
    /// bags are not kept but filled again whenever they are needed, also for a stored forest. It
    /// must not depend on `draw.settings.trees`, which is smaller in a section, a pilot or a
    /// worker's block.
    fn fill(&self, bag: &mut Bag, draw: Draw<'_>);

    /// The sets of rows that are not independent of each other, which standard errors must respect.
    fn clusters(&self) -> Option<&Clusters>;

    /// The rows that are judged, part by part, if they differ in kind from the rows that are
    /// learnt from. It is empty if every row may play either role.
    fn folds(&self) -> &[Fold] {
        &[]
    }
}

/// The ways to draw a tree's rows that a user can ask for. Whatever depends on the choice matches
/// on this.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Sampling {
    /// Each row is drawn on its own.
    #[default]
    Rows,
    /// The rows that share a value of `column` are drawn together.
    Clusters { column: String },
    /// The rows that agree in all of `columns` are drawn together. A row with a blank there is
    /// alone.
    Ties { columns: Vec<String> },
    /// Runs of this many consecutive `rows` are drawn together.
    Runs { rows: usize },
    /// A row is drawn together with its copies.
    Copies { likeness: Copies },
}

impl Sampling {
    /// The scheme that `roles` ask for.
    pub fn of(roles: &Roles) -> Self {
        Self::all_asked_for(roles).next().unwrap_or_default()
    }

    /// Every scheme that `roles` name, of which they may name only one.
    pub(crate) fn all_asked_for(roles: &Roles) -> impl Iterator<Item = Self> {
        let ties = Some(roles.cluster_on.clone()).filter(|columns| !columns.is_empty());
        let asked = [
            roles.cluster.clone().map(|column| Self::Clusters { column }),
            ties.map(|columns| Self::Ties { columns }),
            roles.cluster_runs.map(|rows| Self::Runs { rows }),
            roles.cluster_copies.map(|likeness| Self::Copies { likeness }),
        ];
        asked.into_iter().flatten()
    }

    /// Makes `roles` ask for this scheme and no other.
    pub fn write_into(&self, roles: &mut Roles) {
        roles.cluster = None;
        roles.cluster_on = Vec::new();
        roles.cluster_runs = None;
        roles.cluster_copies = None;
        match self.clone() {
            Self::Rows => {}
            Self::Clusters { column } => roles.cluster = Some(column),
            Self::Ties { columns } => roles.cluster_on = columns,
            Self::Runs { rows } => roles.cluster_runs = Some(rows),
            Self::Copies { likeness } => roles.cluster_copies = Some(likeness),
        }
    }

    /// The option that asks for this scheme.
    pub(crate) fn option(&self) -> &'static str {
        match self {
            Self::Rows | Self::Clusters { .. } => "cluster",
            Self::Ties { .. } => "cluster_on",
            Self::Runs { .. } => "cluster_runs",
            Self::Copies { .. } => "cluster_copies",
        }
    }

    /// The table of schemes. It makes this one for the rows of `data`.
    pub(crate) fn scheme(&self, data: &Dataset, runtime: &Runtime) -> Result<Arc<dyn Scheme>> {
        let clusters = match self {
            Self::Rows => return Ok(Arc::new(SingleRows)),
            Self::Clusters { column } => {
                let clusters = Clusters::named_by(data.column(column)?, data.source_rows())?;
                if clusters.count < 2 {
                    let problem = "names one cluster only, so no row could be out of bag";
                    return Err(Error::column(column, problem));
                }
                clusters
            }
            Self::Ties { columns } => {
                let columns = columns.iter().map(|name| data.column(name));
                tied_rows(&columns.collect::<Result<Vec<_>>>()?)
            }
            Self::Runs { rows: 0 } => {
                return Err(Error::option(self.option(), "must be at least 1"));
            }
            Self::Runs { rows } => Clusters::runs(data.rows(), *rows),
            Self::Copies { likeness } => likeness.clusters(data, runtime)?,
        };
        if clusters.count < 2 {
            let problem = "puts all the rows into one cluster, so no row could be out of bag";
            return Err(Error::option(self.option(), problem));
        }
        Ok(Arc::new(WholeClusters(clusters)))
    }
}
