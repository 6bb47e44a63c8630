//! The usual bootstrap or subsample, in which each row is drawn on its own.

use super::{Bag, Clusters, Draw, Scheme};

#[derive(Debug)]
pub struct SingleRows;

impl Scheme for SingleRows {
    fn fill(&self, bag: &mut Bag, draw: Draw<'_>) {
        let rows = draw.target.rows();
        let mut stream = draw.stream();
        bag.clear(rows);
        if draw.settings.balance {
            draw.sample_balanced(0..rows, |size| draw.share_of(size), &mut stream, &mut bag.counts);
        } else {
            draw.sample(rows, draw.share_of(rows), &mut stream, |row| bag.counts[row] += 1);
        }
        bag.hold_out_the_rest();
    }

    fn clusters(&self) -> Option<&Clusters> {
        None
    }
}
