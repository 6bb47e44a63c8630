//! The rows that a loss is taken over, with their weights.

use silvics_forest::Target;

use crate::{Predictions, Reason};

pub(crate) struct ScoredRows<'a> {
    pub target: &'a Target,
    /// Each row's weight, which is zero for a row without a prediction.
    pub weights: Vec<f64>,
    /// The summed weight of each class's rows.
    pub class_weights: Vec<f64>,
    pub total_weight: f64,
}

impl<'a> ScoredRows<'a> {
    /// Takes the rows that have a prediction, of which there must be one.
    pub fn new(target: &'a Target, predictions: &Predictions) -> Result<Self, Reason> {
        let weight = |row| if predictions.has(row) { target.weight(row) } else { 0.0 };
        let rows = Self::weighted(target, (0..target.rows()).map(weight).collect());
        if rows.total_weight == 0.0 { Err(Reason::NoRowOutOfBag) } else { Ok(rows) }
    }

    /// Takes these `rows`, of which there must be one.
    pub fn listed(target: &'a Target, rows: &[u32]) -> Self {
        let mut weights = vec![0.0; target.rows()];
        rows.iter().for_each(|&row| weights[row as usize] = target.weight(row as usize));
        Self::weighted(target, weights)
    }

    fn weighted(target: &'a Target, weights: Vec<f64>) -> Self {
        let total_weight: f64 = weights.iter().sum();
        let mut class_weights = vec![0.0; target.classes.len()];
        if target.task.has_classes() {
            for (row, weight) in weights.iter().enumerate() {
                class_weights[target.class(row)] += weight;
            }
        }
        Self { target, weights, class_weights, total_weight }
    }

    /// Refuses to go on unless each of `classes` has a row.
    pub fn require_classes(&self, mut classes: impl Iterator<Item = usize>) -> Result<(), Reason> {
        match classes.find(|&class| self.class_weights[class] == 0.0) {
            Some(class) => {
                Err(Reason::ClassNeverOutOfBag { class: self.target.classes[class].clone() })
            }
            None => Ok(()),
        }
    }

    /// Each class's share of the weight.
    pub fn class_shares(&self) -> Vec<f64> {
        self.class_weights.iter().map(|weight| weight / self.total_weight).collect()
    }

    /// The weighted mean of `losses` in each class that has a row.
    pub fn class_means(&self, losses: &[f64]) -> Vec<Option<f64>> {
        let mut sums = vec![0.0; self.class_weights.len()];
        for (row, (loss, weight)) in losses.iter().zip(&self.weights).enumerate() {
            sums[self.target.class(row)] += loss * weight;
        }
        let mean = |(sum, &total): (&f64, &f64)| (total > 0.0).then(|| sum / total);
        sums.iter().zip(&self.class_weights).map(mean).collect()
    }

    pub fn mean_response(&self) -> f64 {
        // Measuring from a row's own value makes the mean of a constant target exact.
        let origin = self.responses().next().map_or(0.0, |first| first.value);
        let (mut sum, mut total) = (0.0, 0.0);
        for Weighted { value, mass } in self.responses() {
            sum += mass * (value - origin);
            total += mass;
        }
        origin + sum / total
    }

    /// The weighted median is found by selection, which takes linear time.
    pub fn median_response(&self) -> f64 {
        let mass_of = |rows: &[Weighted]| rows.iter().map(|row| row.mass).sum::<f64>();
        let mut rows: Vec<Weighted> = self.responses().collect();
        let mut wanted = mass_of(&rows) / 2.0;
        let mut rest = &mut rows[..];
        while rest.len() > 1 {
            let middle = rest.len() / 2;
            rest.select_nth_unstable_by(middle, |a, b| a.value.total_cmp(&b.value));
            let (below, above) = rest.split_at_mut(middle);
            let mass_below = mass_of(below);
            if mass_below >= wanted {
                rest = below;
            } else {
                rest = above;
                wanted -= mass_below;
            }
        }
        rest[0].value
    }

    fn responses(&self) -> impl Iterator<Item = Weighted> {
        let rows = (0..self.weights.len()).filter(|&row| self.weights[row] > 0.0);
        rows.map(|row| Weighted { value: self.target.response(row), mass: self.target.mass(row) })
    }
}

struct Weighted {
    value: f64,
    mass: f64,
}
