//! The search for the leaf size.
//!
//! Neighbouring sizes lose nearly the same, so noise would decide between their pilots. Pilots are
//! therefore grown for every second size only, and a parabola gives the loss of the sizes between.

use std::collections::VecDeque;

use super::LeafTrial;
use super::pilot::Pilot;
use crate::{Dataset, Result, Runtime, Settings};

const SIZES: [usize; 13] = [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000];
/// The search starts from this size, or from the largest that the table allows.
const FIRST_SIZE: usize = 20;
/// This size is taken, if the table allows it, when no pilot can be judged.
const SIZE_WITHOUT_PILOTS: usize = 5;
/// A leaf may hold at most this share of a bag, which leaves room for a few splits.
const MAX_SHARE: f64 = 0.1;
/// A leaf of more rows than this may hold only half of that share. It has so little noise left that
/// doubling it gains almost nothing, and a pilot that says otherwise is nearly always wrong.
const AMPLE_SIZE: f64 = 100.0;
/// The search goes on to larger leaves until the largest is worse by this many standard errors.
const ERRORS_TO_STOP: f64 = 1.0;

/// The pilots of one set of settings, by leaf size.
pub struct LeafSearch<'a> {
    data: &'a Dataset,
    runtime: &'a Runtime,
    settings: Settings,
    /// The sizes that can get a pilot, in ascending order.
    steps: Vec<usize>,
    /// The pilots so far, which are those of consecutive steps from `first_step` on.
    pilots: VecDeque<Pilot>,
    first_step: usize,
}

impl<'a> LeafSearch<'a> {
    /// Grows the first pilot.
    pub fn new(data: &'a Dataset, settings: Settings, runtime: &'a Runtime) -> Result<Self> {
        let sizes = allowed_sizes(data, &settings);
        let mut steps: Vec<usize> = sizes.iter().step_by(2).chain(sizes.last()).copied().collect();
        steps.dedup();
        let first_step = steps.partition_point(|&size| size < FIRST_SIZE).min(steps.len() - 1);
        Self { data, runtime, settings, steps, pilots: VecDeque::new(), first_step }.begin()
    }

    /// Begins a search with changed settings, at the size that is best in this one.
    pub fn retry(&self, change: impl FnOnce(&mut Settings)) -> Result<Self> {
        let mut settings = self.settings.clone();
        change(&mut settings);
        let first_step = self.first_step + self.best();
        Self { settings, steps: self.steps.clone(), pilots: VecDeque::new(), first_step, ..*self }
            .begin()
    }

    fn begin(mut self) -> Result<Self> {
        self.pilots.push_back(self.grow(self.first_step)?);
        Ok(self)
    }

    /// Tries larger leaves until they are surely worse than the best, so that noise cannot stop the
    /// search, and then smaller ones for as long as the smallest is the best.
    pub fn widen(&mut self) -> Result<()> {
        loop {
            let next_step = self.first_step + self.pilots.len();
            let largest = &self.pilots[self.pilots.len() - 1];
            if next_step < self.steps.len() && !self.pilot().beats(largest, ERRORS_TO_STOP) {
                self.pilots.push_back(self.grow(next_step)?);
            } else if self.first_step > 0 && self.best() == 0 {
                self.first_step -= 1;
                self.pilots.push_front(self.grow(self.first_step)?);
            } else {
                return Ok(());
            }
        }
    }

    /// The settings of the pilots, but for their leaf size.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The best pilot so far.
    pub fn pilot(&self) -> &Pilot {
        &self.pilots[self.best()]
    }

    pub fn trials(&self) -> Vec<LeafTrial> {
        let tried = self.steps[self.first_step..].iter().zip(&self.pilots);
        tried.map(|(&min_leaf, pilot)| LeafTrial { min_leaf, loss: pilot.loss }).collect()
    }

    pub fn size_without_pilots(&self) -> usize {
        SIZE_WITHOUT_PILOTS.min(self.steps[self.steps.len() - 1])
    }

    /// Returns the size with the least loss on the parabola through the best pilot and its two
    /// nearest neighbours. With only two pilots that is a line, whose best size is the best
    /// pilot's.
    pub fn chosen_size(&self) -> usize {
        let start = self.best().saturating_sub(1).min(self.pilots.len().saturating_sub(3));
        let sizes = self.steps[self.first_step..].iter().copied();
        let losses = self.pilots.iter().map(Pilot::cautious_loss);
        let points: Vec<(usize, f64)> = sizes.zip(losses).skip(start).take(3).collect();
        let range = points[0].0..=points[points.len() - 1].0;
        let sizes = SIZES.into_iter().filter(|size| range.contains(size));
        last_of_the_least(sizes.map(|size| (size, interpolate(&points, size))))
    }

    /// The place of the best pilot in `pilots`.
    fn best(&self) -> usize {
        last_of_the_least(self.pilots.iter().map(Pilot::cautious_loss).enumerate())
    }

    fn grow(&self, step: usize) -> Result<Pilot> {
        let settings = Settings { min_leaf: self.steps[step], ..self.settings.clone() };
        Pilot::grow(self.data, &settings, self.runtime)
    }
}

/// Returns the item with the least loss. A tie goes to the last, which has the largest leaves.
fn last_of_the_least(items: impl DoubleEndedIterator<Item = (usize, f64)>) -> usize {
    items.rev().min_by(|a, b| a.1.total_cmp(&b.1)).expect("a search has a pilot").0
}

/// Gives the loss at `size` on the polynomial through `points`, by Lagrange's formula. Sizes lie on
/// a logarithmic scale, which is shifted by one because a bag's copies make leaves of 1 and 2 so
/// alike.
fn interpolate(points: &[(usize, f64)], size: usize) -> f64 {
    let position = |size: usize| libm::log(size as f64 + 1.0);
    // Measuring from the first loss keeps equal losses exactly equal.
    let origin = points[0].1;
    let term = |&(own, loss): &(usize, f64)| {
        let others = points.iter().filter(|other| other.0 != own).map(|other| position(other.0));
        let factors = others.map(|other| (position(size) - other) / (position(own) - other));
        (loss - origin) * factors.product::<f64>()
    };
    origin + points.iter().map(term).sum::<f64>()
}

/// Returns the leaf sizes that suit the size of a bag. There is always at least one.
fn allowed_sizes(data: &Dataset, settings: &Settings) -> &'static [usize] {
    let class_sizes = data.target().class_sizes();
    let rows = match class_sizes.iter().min() {
        Some(smallest) if settings.balance => smallest * class_sizes.len(),
        _ => data.rows(),
    };
    let largest = MAX_SHARE * settings.sample_fraction * rows as f64;
    let largest = largest.min(AMPLE_SIZE).max(largest / 2.0);
    &SIZES[..SIZES.partition_point(|&size| size as f64 <= largest).max(1)]
}
