//! Bags that another package drew for its own trees.

use super::{Bag, Clusters, Draw, Scheme};

/// A bag for each tree.
#[derive(Debug)]
pub struct GivenBags(pub Vec<Bag>);

impl GivenBags {
    /// The same bags for data that goes on with the `test_rows`, on which every tree is judged.
    pub fn judged_on(&self, test_rows: &[u32]) -> Self {
        let longer = |bag: &Bag| Bag {
            counts: bag.counts.iter().copied().chain(test_rows.iter().map(|_| 0)).collect(),
            oob: test_rows.to_vec(),
        };
        Self(self.0.iter().map(longer).collect())
    }
}

impl Scheme for GivenBags {
    fn fill(&self, bag: &mut Bag, draw: Draw<'_>) {
        bag.clone_from(&self.0[draw.tree]);
    }

    fn clusters(&self) -> Option<&Clusters> {
        None
    }
}
