//! What is predicted, and how much each row counts.

use crate::{Bag, Task};

/// The column that is predicted, for the rows that are used.
#[derive(Clone, Debug, PartialEq)]
pub struct Target {
    pub name: String,
    pub task: Task,
    /// The labels in canonical order. It is empty unless the task has classes.
    pub classes: Vec<String>,
    /// The index of the event class.
    pub positive: usize,
    /// Each row's number, count or class index.
    pub values: Vec<f64>,
    /// Each row's weight times its class's weight, scaled to a mean of 1. It is `None` when all are
    /// equal.
    pub weights: Option<Vec<f64>>,
    /// Each row's exposure, if the target is a count that has one.
    pub exposure: Option<Vec<f64>>,
}

/// How many numbers a prediction has: a share for each of three or more classes, and otherwise one.
/// For two classes that number is the share of the second.
#[inline(always)]
pub(crate) fn outputs_for(classes: usize) -> usize {
    if classes > 2 { classes } else { 1 }
}

impl Target {
    pub(crate) const MAX_CLASSES: usize = 1000;

    #[inline(always)]
    pub fn rows(&self) -> usize {
        self.values.len()
    }

    /// How many numbers a prediction has. Two classes need one, the share of the second.
    #[inline(always)]
    pub fn outputs(&self) -> usize {
        outputs_for(self.classes.len())
    }

    #[inline(always)]
    pub fn class(&self, row: usize) -> usize {
        self.values[row] as u32 as usize
    }

    #[inline(always)]
    pub fn weight(&self, row: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[row])
    }

    #[inline(always)]
    pub fn exposure(&self, row: usize) -> f64 {
        self.exposure.as_ref().map_or(1.0, |exposure| exposure[row])
    }

    /// What a leaf averages: the row's value, or its rate if there is an exposure.
    #[inline(always)]
    pub fn response(&self, row: usize) -> f64 {
        self.exposure.as_ref().map_or(self.values[row], |exposure| self.values[row] / exposure[row])
    }

    /// How much the row counts in a leaf's average: its weight times its exposure.
    #[inline(always)]
    pub fn mass(&self, row: usize) -> f64 {
        self.weight(row) * self.exposure(row)
    }

    /// The weight that a tree of counts gives to a parent's rate. It is half of one event, and an
    /// event is the least positive count in the `bag`, so that the unit of the counts does not
    /// matter.
    pub fn prior_count(&self, bag: &Bag) -> f64 {
        let in_bag = self.values.iter().zip(&bag.counts);
        let counts = in_bag.map(
            |(&count, &copies)| if (count > 0.0) & (copies > 0) { count } else { f64::INFINITY },
        );
        let least = counts.fold(f64::INFINITY, f64::min);
        if least.is_finite() { least / 2.0 } else { 0.5 }
    }

    /// Whether any row's mass may differ from 1.
    pub fn has_masses(&self) -> bool {
        self.weights.is_some() || self.exposure.is_some()
    }

    /// The number of rows in each class.
    pub fn class_sizes(&self) -> Vec<usize> {
        let mut sizes = vec![0; self.classes.len()];
        if self.task.has_classes() {
            (0..self.rows()).for_each(|row| sizes[self.class(row)] += 1);
        }
        sizes
    }

    /// The target of these `rows` alone, in the order given.
    #[must_use]
    pub fn of_rows(&self, rows: &[u32]) -> Self {
        let pick = |values: &Vec<f64>| rows.iter().map(|&row| values[row as usize]).collect();
        Self {
            values: pick(&self.values),
            weights: self.weights.as_ref().map(pick),
            exposure: self.exposure.as_ref().map(pick),
            ..self.clone()
        }
    }

    /// Appends the rows of `other`, which has the same task and classes.
    pub(crate) fn followed_by(&self, other: &Self) -> Self {
        let join = |of_row: fn(&Self, usize) -> f64| -> Vec<f64> {
            let rows = |part| (0..Self::rows(part)).map(move |row| of_row(part, row));
            rows(self).chain(rows(other)).collect()
        };
        let has_weights = self.weights.is_some() || other.weights.is_some();
        Self {
            values: join(|part, row| part.values[row]),
            weights: has_weights.then(|| join(Self::weight)),
            exposure: self.exposure.is_some().then(|| join(Self::exposure)),
            ..self.clone()
        }
    }

    /// The class with the fewest rows. Of equally rare classes it is the last.
    pub(crate) fn rarest_class(&self) -> usize {
        let sizes = self.class_sizes();
        (0..sizes.len()).rev().min_by_key(|&class| sizes[class]).unwrap_or(0)
    }
}
