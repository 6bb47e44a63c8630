//! Simulated tables for the checks' tests, and a way to run one check alone.

use silvics_forest::{
    Column, Dataset, Forest, Key, Options, Purpose, Result, Roles, Runtime, Stream, Table,
};

use super::outcome::{Earlier, Outcome, Severity};
use crate::evidence::{Evidence, Measurements, Refitter};
use crate::{Figure, ImportanceOptions, Measure};

/// The one signature of a check.
type CheckFunction<Figures> =
    fn(&Evidence<'_>, &Refitter<'_>, &Earlier) -> Result<Outcome<Figures>>;

/// A table under construction. Its predictors are added in alphabetical order, and the target is
/// `y`.
pub struct Simulation {
    pub rows: usize,
    pub options: Options,
    pub earlier: Earlier,
    random: Stream,
    columns: Vec<Column>,
    /// Figures in skill points that replace the measured ones, each after its measure and
    /// predictor.
    pretences: Vec<(Measure, usize, Figure)>,
}

impl Simulation {
    pub fn new(rows: usize) -> Self {
        Self {
            rows,
            options: Options { trees: Some(120), min_leaf: Some(10), ..Options::default() },
            earlier: Earlier::default(),
            random: Key::new(1, Purpose::Simulation).stream(),
            columns: Vec::new(),
            pretences: Vec::new(),
        }
    }

    /// Draws a standard normal value for each row.
    pub fn normal(&mut self) -> Vec<f64> {
        (0..self.rows).map(|_| self.random.normal()).collect()
    }

    /// Draws standard normal values that have this `correlation` with the standard normal `values`.
    pub fn correlated(&mut self, values: &[f64], correlation: f64) -> Vec<f64> {
        let own = (1.0 - correlation * correlation).sqrt();
        values.iter().map(|value| correlation * value + own * self.random.normal()).collect()
    }

    /// Adds a column of standard normal values, and returns them.
    pub fn add_normal(&mut self, name: &str) -> Vec<f64> {
        let values = self.normal();
        self.add(name, |row| values[row]);
        values
    }

    pub fn add(&mut self, name: &str, value: impl Fn(usize) -> f64) {
        self.columns.push(Column::numbers(name, (0..self.rows).map(value).collect()));
    }

    pub fn add_factor(&mut self, name: &str, level: impl Fn(usize) -> String) {
        let levels: Vec<String> = (0..self.rows).map(level).collect();
        self.columns.push(Column::labels(name, levels.iter().map(|level| Some(level.as_str()))));
    }

    /// Makes the check see this value and this Monte Carlo error, in skill points, for one
    /// predictor.
    pub fn pretend(&mut self, measure: Measure, predictor: usize, value: f64, se: f64) {
        self.pretences.push((measure, predictor, Figure { value, se }));
    }

    pub fn run<Figures>(&self, check: CheckFunction<Figures>) -> Outcome<Figures> {
        let runtime = Runtime::new(Some(2)).unwrap();
        let table = Table::new(self.columns.clone()).unwrap();
        let data = Dataset::new(&table, &Roles::target("y"), &runtime).unwrap();
        let forest = Forest::fit(data, &self.options, &runtime).unwrap();
        let mut measurements =
            Measurements::begin(&forest, &forest, &ImportanceOptions::default(), &runtime)
                .unwrap()
                .complete()
                .unwrap();
        for &(measure, predictor, figure) in &self.pretences {
            let entry =
                measurements.entries.iter_mut().find(|entry| entry.measure == measure).unwrap();
            let point = entry.baseline.unwrap() / 100.0;
            let value = &mut entry.values[predictor];
            value.value = Some(figure.value * point);
            value.se = Some(0.0);
            value.mc_se = Some(figure.se * point);
            value.influences.clear();
        }
        let evidence = Evidence::new(&measurements).unwrap();
        check(&evidence, &Refitter::new(&evidence).unwrap().unwrap(), &self.earlier).unwrap()
    }
}

impl<Figures> Outcome<Figures> {
    /// The severity of the first finding of a check that ran.
    pub fn severity(&self) -> Option<Severity> {
        assert_eq!(self.skipped, None);
        self.found.first().map(|found| found.severity)
    }
}
