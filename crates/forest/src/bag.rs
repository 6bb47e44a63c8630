//! Which rows a tree learns from, and which may score it.

use crate::{Dataset, Key, Purpose, Settings, Stream};

/// One tree's sample. It is rebuilt from its key whenever it is needed.
///
/// A row is in-bag if its count is positive, and OOB if it is listed in `oob`. It can be neither:
/// a row that was not drawn is unused when another row of its cluster was.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Bag {
    /// Copies of each row.
    pub counts: Vec<u32>,
    /// Ascending.
    pub oob: Vec<u32>,
}

impl Bag {
    /// Becomes the bag of tree `index`, reusing its memory.
    pub(crate) fn draw(&mut self, data: &Dataset, settings: &Settings, index: usize) {
        let mut stream = Key::new(settings.seed, Purpose::Bag).child(index as u64).stream();
        let share =
            |size: usize| ((size as f64 * settings.sample_fraction).round() as usize).max(1);
        let rows = data.rows();
        self.counts.clear();
        self.counts.resize(rows, 0);

        let Some(clusters) = data.clusters() else {
            if settings.balance {
                let everyone = (0..rows as u32).collect();
                self.draw_balanced(everyone, data, settings, share, &mut stream);
            } else {
                draw(rows, share(rows), settings, &mut stream, |row| self.counts[row] += 1);
            }
            return self.list_oob();
        };

        let mut copies = vec![0; clusters.count];
        let draws = share(clusters.count);
        draw(clusters.count, draws, settings, &mut stream, |cluster| copies[cluster] += 1);
        for (count, &cluster) in self.counts.iter_mut().zip(&clusters.of_row) {
            *count = copies[cluster as usize];
        }
        self.list_oob();
        if settings.balance {
            let copies = |row: u32| std::iter::repeat_n(row, self.counts[row as usize] as usize);
            let drawn = (0..rows as u32).flat_map(copies).collect();
            self.counts.fill(0);
            self.draw_balanced(drawn, data, settings, |size| size, &mut stream);
        }
    }

    /// Draws equally from each class of `pool`. The smallest class sets the number, so that it too
    /// keeps OOB rows.
    fn draw_balanced(
        &mut self,
        pool: Vec<u32>,
        data: &Dataset,
        settings: &Settings,
        share: impl Fn(usize) -> usize,
        stream: &mut Stream,
    ) {
        let target = data.target();
        let mut classes = vec![Vec::new(); target.classes.len()];
        for row in pool {
            classes[target.class(row as usize)].push(row as usize);
        }
        classes.retain(|rows| !rows.is_empty());
        let draws = share(classes.iter().map(Vec::len).min().unwrap_or(1));
        for rows in classes {
            draw(rows.len(), draws, settings, stream, |place| self.counts[rows[place]] += 1);
        }
    }

    fn list_oob(&mut self) {
        self.oob.resize(self.counts.len(), 0);
        let mut listed = 0;
        for (row, &count) in self.counts.iter().enumerate() {
            self.oob[listed] = row as u32;
            listed += usize::from(count == 0);
        }
        self.oob.truncate(listed);
    }
}

/// Calls `take` on each of `draws` draws from `0..size`.
#[inline]
fn draw(
    size: usize,
    draws: usize,
    settings: &Settings,
    stream: &mut Stream,
    mut take: impl FnMut(usize),
) {
    if settings.replace {
        (0..draws).for_each(|_| take(stream.below(size)));
    } else {
        let mut items: Vec<u32> = (0..size as u32).collect();
        stream.choose(&mut items, draws).iter().for_each(|&item| take(item as usize));
    }
}
