//! Which rows each tree learns from, and which rows judge it, with a file for each scheme.
//!
//! Nothing else in silvics decides this. Predictions, losses, importances and checks all follow
//! from the [`Bag`] that a [`Scheme`] fills.

mod bag;
mod given_bags;
mod single_rows;
mod whole_clusters;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use self::bag::{Bag, Draw};
pub(crate) use self::given_bags::GivenBags;
use self::single_rows::SingleRows;
pub use self::whole_clusters::{Clusters, WholeClusters};
use crate::spellings::Spellings;
use crate::{Result, Roles, Table};

/// A rule for which rows are held out together.
pub trait Scheme: std::fmt::Debug + Send + Sync {
    /// Makes `bag` the sample of one tree. The same `draw` must always give the same bag, because
    /// bags are not kept but filled again whenever they are needed, also for a stored forest. It
    /// must not depend on `draw.settings.trees`, which is smaller in a section, a pilot or a
    /// worker's block.
    fn fill(&self, bag: &mut Bag, draw: Draw<'_>);

    /// The sets of rows that are not independent of each other, which standard errors must respect.
    fn clusters(&self) -> Option<&Clusters>;
}

/// The schemes that a user can ask for. Whatever depends on the choice matches on this.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Sampling {
    /// Each row is drawn on its own.
    #[default]
    Rows,
    /// The rows that share a value of `column` are drawn together.
    Clusters { column: String },
}

impl Sampling {
    /// The scheme that `roles` ask for.
    pub fn of(roles: &Roles) -> Self {
        roles.cluster.clone().map_or(Self::Rows, |column| Self::Clusters { column })
    }

    /// The table of schemes. It makes this one for the given `rows` of `table`.
    pub(crate) fn scheme(
        &self,
        table: &Table,
        rows: &[u32],
        spellings: Spellings,
    ) -> Result<Arc<dyn Scheme>> {
        Ok(match self {
            Self::Rows => Arc::new(SingleRows),
            Self::Clusters { column } => {
                Arc::new(WholeClusters::read(table, column, rows, spellings)?)
            }
        })
    }
}
