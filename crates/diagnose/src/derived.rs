//! Figures that follow from those in a result by arithmetic alone, and so are not stored in it.

use crate::{
    Calibration, Figure, Importance, Metric, Ranking, Results, SettingsSummary, SweepRow, Value,
};

impl Results {
    /// Tells whether the independent rows or clusters were too few for any error bar.
    pub fn lacks_error_bars(&self) -> bool {
        self.main_metric().is_some_and(|metric| metric.skill.is_some() && metric.skill_se.is_none())
    }
}

impl Metric {
    /// Returns the skill and its standard error in points, that is in percent. The error is zero if
    /// there is none to show.
    pub fn skill_points(&self) -> Option<Figure> {
        Some(Figure { value: 100.0 * self.skill?, se: 100.0 * self.skill_se.unwrap_or(0.0) })
    }
}

impl Value {
    /// Returns the value with its error bar, if it has both.
    pub fn figure(&self) -> Option<Figure> {
        Some(Figure { value: self.value?, se: self.error()? })
    }
}

impl Importance {
    /// Returns the value at `index` in skill points, that is in percent of a constant's loss. Its
    /// error is zero if there is none to show.
    pub fn in_points(&self, index: usize) -> Option<Figure> {
        let value = self.values.get(index)?;
        let scale = 100.0 / self.positive_baseline()?;
        Some(Figure { value: scale * value.value?, se: scale * value.error().unwrap_or(0.0) })
    }

    /// Returns `value` as a share of a constant's loss, whether or not it has a standard error.
    pub fn share_of_baseline(&self, value: &Value) -> Option<f64> {
        Some(value.value? / self.positive_baseline()?)
    }

    fn positive_baseline(&self) -> Option<f64> {
        self.baseline.filter(|&baseline| baseline > 0.0)
    }
}

impl Ranking {
    /// Returns the rank that `figure` has among this ranking's values. The largest has rank 1.
    pub fn rank_of(&self, figure: Figure) -> usize {
        1 + self.values.iter().filter(|other| other.value > figure.value).count()
    }
}

/// A point of the gains curve, for which rows are taken from the highest prediction down.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Gain {
    pub percent_of_rows: f64,
    pub percent_of_events: f64,
}

impl Calibration {
    /// Returns the gains curve, which starts at zero and has a further point for each band.
    pub fn gains(&self) -> Vec<Gain> {
        let events: f64 = self.bands.iter().map(|band| band.share * band.observed).sum();
        let mut taken = Gain::default();
        let mut curve = vec![taken];
        for band in self.bands.iter().rev() {
            taken.percent_of_rows += 100.0 * band.share;
            taken.percent_of_events += 100.0 * band.share * band.observed / events;
            curve.push(taken);
        }
        curve
    }
}

impl SettingsSummary {
    /// Tells whether tuning moved mtry away from its usual value, which is the first that is tried.
    pub fn tuning_changed_mtry(&self) -> bool {
        self.tuning.mtry_trials.first().is_some_and(|usual| usual.mtry != self.forest.mtry)
    }
}

impl SweepRow {
    /// Returns the standard error of the mean, or zero if there is only one data set.
    pub fn standard_error(&self) -> f64 {
        self.sd.unwrap_or(0.0) / (self.datasets as f64).sqrt()
    }
}
