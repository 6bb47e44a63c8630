//! One tree's sample, and the random draws that schemes fill it with.

use crate::{Key, Purpose, Settings, Stream, Target};

/// The rows that one tree learns from, and those that judge it.
///
/// A row is in-bag if its count is positive, and out of bag (OOB) if it is listed in `oob`. It can
/// be neither: a row that was not drawn is unused when another row of its cluster was.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Bag {
    /// How many copies of each row the tree learns from.
    pub counts: Vec<u32>,
    /// The rows that the tree predicts, in ascending order.
    pub oob: Vec<u32>,
}

impl Bag {
    /// Empties the bag for a table of `rows` rows, keeping its memory.
    pub fn clear(&mut self, rows: usize) {
        self.counts.clear();
        self.counts.resize(rows, 0);
        self.oob.clear();
    }

    /// Lists every row that has no copy in the bag as out of bag.
    pub fn hold_out_the_rest(&mut self) {
        self.oob.resize(self.counts.len(), 0);
        let mut listed = 0;
        for (row, &count) in self.counts.iter().enumerate() {
            self.oob[listed] = row as u32;
            listed += usize::from(count == 0);
        }
        self.oob.truncate(listed);
    }
}

/// Says for which tree of which forest a bag is wanted.
#[derive(Clone, Copy)]
pub struct Draw<'a> {
    pub target: &'a Target,
    /// A scheme must not read their number of trees, which is smaller in a part of the forest.
    pub settings: &'a Settings,
    /// The tree's number in the whole forest.
    pub tree: usize,
}

impl Draw<'_> {
    /// The tree's own random stream.
    pub fn stream(self) -> Stream {
        Key::new(self.settings.seed, Purpose::Bag).child(self.tree as u64).stream()
    }

    /// How many draws the sample fraction allows from `size` items.
    pub fn share_of(self, size: usize) -> usize {
        ((size as f64 * self.settings.sample_fraction).round() as usize).max(1)
    }

    /// Calls `take` on each of `draws` draws from `0..size`, with replacement if the settings say
    /// so.
    #[inline]
    pub fn sample(
        self,
        size: usize,
        draws: usize,
        stream: &mut Stream,
        mut take: impl FnMut(usize),
    ) {
        if self.settings.replace {
            (0..draws).for_each(|_| take(stream.below(size)));
        } else {
            let mut items: Vec<u32> = (0..size as u32).collect();
            stream.choose(&mut items, draws).iter().for_each(|&item| take(item as usize));
        }
    }

    /// Adds to `counts` equally many draws from each class among the rows of `pool`. `draws_for`
    /// turns the size of the smallest class into that number, so that it too can keep rows out of
    /// bag.
    pub fn sample_balanced(
        self,
        pool: impl Iterator<Item = usize>,
        draws_for: impl Fn(usize) -> usize,
        stream: &mut Stream,
        counts: &mut [u32],
    ) {
        let mut classes = vec![Vec::new(); self.target.classes.len()];
        pool.for_each(|row| classes[self.target.class(row)].push(row));
        classes.retain(|rows| !rows.is_empty());
        let draws = draws_for(classes.iter().map(Vec::len).min().unwrap_or(1));
        for rows in classes {
            self.sample(rows.len(), draws, stream, |place| counts[rows[place]] += 1);
        }
    }
}
