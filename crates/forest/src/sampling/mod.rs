//! Which rows each tree learns from, and which rows judge it, with a file for each scheme.
//!
//! Nothing else in silvics decides this. Predictions, losses, importances and checks all follow
//! from the [`Bag`] that a [`Scheme`] fills.

mod bag;
mod given_bags;
mod single_rows;
mod whole_clusters;

use std::sync::Arc;

pub use self::bag::{Bag, Draw};
pub(crate) use self::given_bags::GivenBags;
use self::single_rows::SingleRows;
pub use self::whole_clusters::{Clusters, WholeClusters};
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

/// The table of schemes: the one that `roles` ask for, over these `rows` of `table`.
pub(crate) fn scheme_for(table: &Table, roles: &Roles, rows: &[u32]) -> Result<Arc<dyn Scheme>> {
    Ok(match &roles.cluster {
        None => Arc::new(SingleRows),
        Some(name) => Arc::new(WholeClusters::read(table, name, rows)?),
    })
}
