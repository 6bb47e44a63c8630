//! Bags that another package drew for its own trees.

use super::{Bag, Clusters, Draw, Scheme};

/// A bag for each tree.
#[derive(Debug)]
pub struct GivenBags(pub Vec<Bag>);

impl Scheme for GivenBags {
    fn fill(&self, bag: &mut Bag, draw: Draw<'_>) {
        bag.clone_from(&self.0[draw.tree]);
    }

    fn clusters(&self) -> Option<&Clusters> {
        None
    }
}
