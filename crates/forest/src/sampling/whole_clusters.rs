//! Sampling whole people, policies or sites, so that no tree is judged on a cluster that it saw.

use super::{Bag, Draw, Scheme};
use crate::spellings::Spellings;
use crate::{Error, Predictor, Result, Table};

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
        let clusters = Self { of_row, count, effective_count: 0.0 };
        let squares: f64 = clusters.sizes().into_iter().map(|size| (size as f64).powi(2)).sum();
        Self { effective_count: (ids.len() as f64).powi(2) / squares, ..clusters }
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

impl WholeClusters {
    /// Takes the clusters of `rows` from the column called `name`.
    pub(super) fn read(
        table: &Table,
        name: &str,
        rows: &[u32],
        spellings: Spellings,
    ) -> Result<Self> {
        let ids = Predictor::with_spellings(table.column(name)?, rows, spellings).ranks();
        if let Some(place) = ids.iter().position(|&id| id == 0) {
            return Err(Error::cell(name, rows[place], "the cluster is blank"));
        }
        let clusters = Clusters::new(&ids);
        if clusters.count < 2 {
            return Err(Error::column(
                name,
                "names one cluster only, so no row could be out of bag",
            ));
        }
        Ok(Self(clusters))
    }
}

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
