//! Sampling whole people, policies or sites, so that no tree is judged on a cluster that it saw.

use super::{Bag, Draw, Scheme};
use crate::{Error, Predictor, Result};

/// Units, such as people or policies, whose rows are sampled together.
#[derive(Clone, Debug, PartialEq)]
pub struct Clusters {
    /// Each row's cluster, numbered in order of first appearance.
    pub of_row: Vec<u32>,
    pub count: usize,
    /// The number of equal clusters that would give as precise a mean (Kish 1965).
    pub effective_count: f64,
}

impl Clusters {
    /// Rows with equal `ids` form a cluster.
    pub fn new(ids: &[u32]) -> Self {
        let mut number_of = vec![u32::MAX; ids.iter().max().map_or(0, |&id| id as usize + 1)];
        let mut count = 0;
        let number = |&id: &u32| {
            let number = &mut number_of[id as usize];
            if *number == u32::MAX {
                *number = count as u32;
                count += 1;
            }
            *number
        };
        let of_row = ids.iter().map(number).collect();
        Self { of_row, count, effective_count: 0.0 }.judged_on(0..ids.len() as u32)
    }

    /// Makes a cluster of each value of `column`, whose rows are the `source_rows` of their table.
    pub(crate) fn named_by(column: &Predictor, source_rows: &[u32]) -> Result<Self> {
        let ids = column.ranks();
        match ids.iter().position(|&id| id == 0) {
            Some(place) => {
                Err(Error::cell(&column.name, source_rows[place], "the cluster is blank"))
            }
            None => Ok(Self::new(&ids)),
        }
    }

    /// Divides `rows` rows into runs of this `length`.
    pub fn runs(rows: usize, length: usize) -> Self {
        Self::new(&(0..rows).map(|row| (row / length) as u32).collect::<Vec<_>>())
    }

    /// The same clusters, with the effective count that they have among these `rows` alone.
    pub(crate) fn judged_on(self, rows: impl Iterator<Item = u32>) -> Self {
        let mut sizes = vec![0.0; self.count];
        rows.for_each(|row| sizes[self.of_row[row as usize] as usize] += 1.0);
        let total: f64 = sizes.iter().sum();
        let squares: f64 = sizes.iter().map(|size| size * size).sum();
        Self { effective_count: total * total / squares, ..self }
    }

    /// The number of rows in each cluster.
    pub fn sizes(&self) -> Vec<usize> {
        let mut sizes = vec![0; self.count];
        self.of_row.iter().for_each(|&cluster| sizes[cluster as usize] += 1);
        sizes
    }
}

#[derive(Debug)]
pub struct WholeClusters(pub Clusters);

impl Scheme for WholeClusters {
    fn fill(&self, bag: &mut Bag, draw: Draw<'_>) {
        let Clusters { of_row, count, .. } = &self.0;
        let mut stream = draw.stream();
        let mut copies = vec![0; *count];
        draw.sample(*count, draw.share_of(*count), &mut stream, |cluster| copies[cluster] += 1);
        let copies_of = |row: usize| copies[of_row[row] as usize];

        bag.counts.clear();
        bag.counts.extend((0..of_row.len()).map(copies_of));
        bag.hold_out_the_rest();
        if draw.settings.balance {
            // The classes are evened out within the drawn clusters, whose other rows stay unused.
            let drawn =
                (0..of_row.len()).flat_map(|row| std::iter::repeat_n(row, copies_of(row) as usize));
            bag.counts.fill(0);
            draw.sample_balanced(drawn, |size| size, &mut stream, &mut bag.counts);
        }
    }

    fn clusters(&self) -> Option<&Clusters> {
        Some(&self.0)
    }
}
