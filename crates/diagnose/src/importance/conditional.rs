//! The cells of conditional permutation, after Debeer and Strobl (2020).
//!
//! A tree's cuts divide each predictor into bins. A set of predictors is conditioned on every other
//! predictor whose bins a chi-square test finds related to its own, and is shuffled only among the
//! OOB rows that share all of those bins. Blanks form a bin of their own.

use silvics_forest::{Dataset, Donors, Key, PredictorSets, Purpose, Tree};
use statrs::distribution::{ChiSquared, ContinuousCDF};

/// A division of a tree's OOB rows, which are named by their places.
#[derive(Clone, Default)]
struct Bins {
    of_row: Vec<u32>,
    sizes: Vec<u32>,
    /// The rows, bin after bin.
    sorted: Vec<u32>,
}

impl Bins {
    fn new(labels: &[u64]) -> Self {
        let mut sorted: Vec<u32> = (0..labels.len() as u32).collect();
        sorted.sort_by_key(|&row| labels[row as usize]);
        let mut of_row = vec![0; labels.len()];
        let mut sizes = Vec::new();
        for bin in sorted.chunk_by(|&a, &b| labels[a as usize] == labels[b as usize]) {
            bin.iter().for_each(|&row| of_row[row as usize] = sizes.len() as u32);
            sizes.push(bin.len() as u32);
        }
        Self { of_row, sizes, sorted }
    }

    fn rows(&self) -> impl Iterator<Item = &[u32]> {
        self.sizes.iter().scan(&self.sorted[..], |rest, &size| rest.split_off(..size as usize))
    }

    /// Returns 1 - p of Pearson's test of independence. Of a large table, only the occupied cells
    /// are visited.
    fn relation(&self, other: &Self, counts: &mut Vec<u32>) -> f64 {
        let freedom = (self.sizes.len() as f64 - 1.0) * (other.sizes.len() as f64 - 1.0);
        let Ok(distribution) = ChiSquared::new(freedom) else { return 0.0 };
        let width = other.sizes.len();
        let cells = self.sizes.len() * width;
        let dense = cells <= self.of_row.len();
        counts.resize(counts.len().max(if dense { cells } else { width }), 0);
        let take =
            |count: &mut u32, size: u32| f64::from(std::mem::take(count)).powi(2) / f64::from(size);
        let mut total = 0.0;
        if dense {
            for (&own, &bin) in self.of_row.iter().zip(&other.of_row) {
                counts[own as usize * width + bin as usize] += 1;
            }
            for (line, &size) in counts.chunks_exact_mut(width).zip(&self.sizes) {
                let terms =
                    line.iter_mut().zip(&other.sizes).map(|(count, &size)| take(count, size));
                total += terms.sum::<f64>() / f64::from(size);
            }
        } else {
            for rows in self.rows() {
                let bins = rows.iter().map(|&row| other.of_row[row as usize] as usize);
                bins.clone().for_each(|bin| counts[bin] += 1);
                total += bins.map(|bin| take(&mut counts[bin], other.sizes[bin])).sum::<f64>()
                    / rows.len() as f64;
            }
        }
        distribution.cdf((self.of_row.len() as f64 * (total - 1.0)).max(0.0))
    }

    /// Divides each bin by the bins of `other`.
    fn refine(&mut self, other: &Self) {
        let mut next = Vec::with_capacity(self.sizes.len());
        self.sizes.iter().fold(0, |start, &size| {
            next.push(start as usize);
            start + size
        });
        for &row in &other.sorted {
            let slot = &mut next[self.of_row[row as usize] as usize];
            self.sorted[*slot] = row;
            *slot += 1;
        }
        let before = self.of_row.clone();
        let mut previous = None;
        self.sizes.clear();
        for &row in &self.sorted {
            let cell = Some((before[row as usize], other.of_row[row as usize]));
            if std::mem::replace(&mut previous, cell) != cell {
                self.sizes.push(0);
            }
            let bin = self.sizes.len() - 1;
            self.sizes[bin] += 1;
            self.of_row[row as usize] = bin as u32;
        }
    }
}

/// One thread's memory for conditional shuffles.
#[derive(Default)]
pub struct Conditioner {
    /// The cells of each set that the tree uses. Slot 0 stands for all other predictors.
    cells: Vec<Bins>,
    slot_of: Vec<u32>,
    /// Slot after slot, each row's donor.
    donors: Vec<u32>,
    rows: usize,
}

impl Conditioner {
    /// For each set that `tree` uses, divides its OOB rows into the cells to shuffle within.
    pub fn find_cells(
        &mut self,
        data: &Dataset,
        tree: &Tree,
        oob: &[u32],
        sets: &PredictorSets,
        threshold: f64,
    ) {
        let used = bins_of_used_predictors(data, tree, oob);
        let whole = Bins::new(&vec![0; oob.len()]);
        self.rows = oob.len();
        self.cells = vec![whole.clone()];
        self.slot_of.clear();
        self.slot_of.resize(sets.len() + 1, 0);
        let mut counts = Vec::new();
        // Each pair of predictors is tested once at most.
        let mut related = vec![None; used.len() * used.len()];
        for (own, (predictor, bins)) in used.iter().enumerate() {
            let Some(set) = sets.set_of(*predictor) else { continue };
            if self.slot_of[set] == 0 {
                self.slot_of[set] = self.cells.len() as u32;
                self.cells.push(whole.clone());
            }
            let cells = &mut self.cells[self.slot_of[set] as usize];
            for (place, (other, other_bins)) in used.iter().enumerate() {
                if sets.set_of(*other) == Some(set) || cells.sizes.len() == oob.len() {
                    continue;
                }
                let pair = &mut related[own.min(place) * used.len() + own.max(place)];
                if *pair.get_or_insert_with(|| bins.relation(other_bins, &mut counts) > threshold) {
                    cells.refine(other_bins);
                }
            }
        }
    }

    /// Draws each row a donor from its own cell. With one cell this is the plain shuffle of the
    /// same key.
    pub fn shuffle(&mut self, oob: &[u32], key: Key) {
        self.donors.resize(self.cells.len() * self.rows, 0);
        let mut order = Vec::new();
        for (cells, donors) in self.cells.iter().zip(self.donors.chunks_mut(self.rows.max(1))) {
            let mut stream = key.stream();
            for rows in cells.rows() {
                order.clear();
                order.extend_from_slice(rows);
                stream.shuffle(&mut order);
                rows.iter()
                    .zip(&order)
                    .for_each(|(&row, &donor)| donors[row as usize] = oob[donor as usize]);
            }
        }
    }

    pub fn donors(&self) -> Donors<'_> {
        Donors::BySet { lists: &self.donors, list_of: &self.slot_of }
    }
}

/// Each predictor that `tree` splits on, with the bins into which its splits divide the `oob` rows.
fn bins_of_used_predictors(data: &Dataset, tree: &Tree, oob: &[u32]) -> Vec<(usize, Bins)> {
    let predictor_and_node = |node: usize| Some((tree.split(node)?.0, node));
    let mut splits: Vec<(usize, usize)> =
        (0..tree.node_count()).filter_map(predictor_and_node).collect();
    splits.sort_unstable();
    let bin =
        |splits: &[(usize, usize)]| (splits[0].0, Bins::new(&labels(data, tree, oob, splits)));
    splits.chunk_by(|a, b| a.0 == b.0).map(bin).collect()
}

/// For each OOB row, a label that two rows share if all of one predictor's `splits` treat them
/// alike.
fn labels(data: &Dataset, tree: &Tree, oob: &[u32], splits: &[(usize, usize)]) -> Vec<u64> {
    let predictor = &data.predictors()[splits[0].0];
    let ranks = oob.iter().map(|&row| predictor.rank(row as usize));
    if predictor.is_categorical() {
        let step = |level| {
            move |key: Key, &(_, node): &(usize, usize)| {
                key.child(tree.sends_right(node, level).into())
            }
        };
        let mut known = vec![None; predictor.distinct() + 1];
        let start = Key::new(0, Purpose::Shuffle);
        let label = |level: u32| {
            *known[level as usize]
                .get_or_insert_with(|| splits.iter().fold(start, step(level)).bits())
        };
        return ranks.map(label).collect();
    }
    let mut cuts: Vec<u32> =
        splits.iter().filter_map(|&(_, node)| Some(tree.threshold(node)?.0)).collect();
    cuts.push(0);
    cuts.sort_unstable();
    ranks.map(|rank| cuts.partition_point(|&cut| cut < rank) as u64).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_test_of_independence_matches_a_worked_table() {
        // The table (20, 10; 10, 20) has a chi-square of 20/3 on one degree of freedom: p =
        // 0.009823.
        let first: Vec<u64> = (0..60).map(|row| row / 30).collect();
        let second: Vec<u64> =
            (0..60).map(|row| u64::from((20..30).contains(&row) || row >= 40)).collect();
        let relation = Bins::new(&first).relation(&Bins::new(&second), &mut Vec::new());
        assert!((relation - (1.0 - 0.009_823)).abs() < 1e-6, "{relation}");
    }

    #[test]
    fn a_sparse_table_is_tested_too() {
        // Three bins that agree on four rows have a chi-square of 8 on four degrees of freedom.
        let bins = Bins::new(&[0, 1, 2, 2]);
        assert!(
            (bins.relation(&bins, &mut Vec::new()) - (1.0 - 5.0 * libm::exp(-4.0f64))).abs() < 1e-9
        );
    }

    #[test]
    fn cells_are_pairs_of_bins_and_never_collide() {
        let mut cells = Bins::new(&[1, 11, 1, 11, 1]);
        cells.refine(&Bins::new(&[11, 1, 11, 11, 1]));
        assert_eq!(cells.rows().collect::<Vec<_>>(), [&[4][..], &[0, 2], &[1], &[3]]);
    }
}
