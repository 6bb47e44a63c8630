//! Rows that repeat another's predictors exactly.

use std::collections::HashMap;

use silvics_forest::{Clusters, Dataset, Key, Predictor, Purpose};

/// Past this many predictors, rows do not coincide by chance.
const MAX_GRID_PREDICTORS: usize = 40;

/// Each row's part in a hash that sums over columns, so that one column can be taken out again.
fn terms(predictor: &Predictor, place: usize) -> impl Iterator<Item = u64> {
    let key = Key::new(place as u64, Purpose::Experiment);
    predictor.ranks().into_iter().map(move |rank| key.child(rank.into()).bits())
}

/// Puts the rows with equal hashes into one cluster.
fn clusters_of(hashes: &[u64]) -> Clusters {
    let mut order: Vec<(u64, u32)> = hashes.iter().copied().zip(0..).collect();
    order.sort_unstable();
    let mut ids = vec![0; hashes.len()];
    for same in order.chunk_by(|a, b| a.0 == b.0) {
        same.iter().for_each(|&(_, row)| ids[row as usize] = same[0].1);
    }
    Clusters::new(&ids)
}

/// The rows that are equal in some columns.
pub struct Copies<'a> {
    columns: Vec<&'a Predictor>,
    hashes: Vec<u64>,
    pub clusters: Clusters,
}

impl<'a> Copies<'a> {
    pub fn new(data: &Dataset, columns: Vec<&'a Predictor>) -> Self {
        let mut hashes = vec![0u64; data.rows()];
        for (place, column) in columns.iter().enumerate() {
            hashes
                .iter_mut()
                .zip(terms(column, place))
                .for_each(|(hash, term)| *hash = hash.wrapping_add(term));
        }
        Self { columns, clusters: clusters_of(&hashes), hashes }
    }

    /// Whether most copied patterns have a neighbour that differs in one column. On such a grid of
    /// coarse values, rows coincide by chance.
    pub fn lie_on_a_grid(&self) -> bool {
        if self.columns.len() > MAX_GRID_PREDICTORS {
            return false;
        }
        let sizes = self.clusters.sizes();
        let copied = sizes.iter().filter(|&&size| size > 1).count();
        let mut has_neighbour = vec![false; sizes.len()];
        for (place, column) in self.columns.iter().enumerate() {
            let mut first_with = HashMap::new();
            for ((hash, term), &own) in
                self.hashes.iter().zip(terms(column, place)).zip(&self.clusters.of_row)
            {
                let first = *first_with.entry(hash.wrapping_sub(term)).or_insert(own);
                if first != own {
                    (has_neighbour[first as usize], has_neighbour[own as usize]) = (true, true);
                }
            }
        }
        2 * sizes.iter().zip(has_neighbour).filter(|&(&size, near)| size > 1 && near).count()
            > copied
    }
}
