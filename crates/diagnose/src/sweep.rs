//! Importance against correlation, by simulation.
//!
//! The model is y = 1 + b1 x1 + b2 x2 + b3 x3 + noise, with standard normal predictors of which
//! x1 and x2 are correlated.

// The library shows types of this module to its users.
#![deny(missing_docs)]

use serde::{Deserialize, Serialize};
use silvics_forest::{
    Column, Dataset, Error, Forest, Key, Like, Options, Purpose, Result, Roles, Runtime, Settings,
    Table,
};

use crate::estimate::{finite, mean_and_sd};
use crate::{Group, Importance, ImportanceOptions, Measure, importance};

const NAMES: [&str; 3] = ["x1", "x2", "x3"];
const PAIR: &str = "x1+x2";
const ROWS: std::ops::RangeInclusive<usize> = 10..=1_000_000;
const DATASETS: std::ops::RangeInclusive<usize> = 1..=10_000;

/// The design of the simulation, in which y = 1 + b1 x1 + b2 x2 + b3 x3 + noise.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SweepOptions {
    /// The coefficients b1, b2 and b3.
    pub coefficients: [f64; 3],
    /// The standard deviation of the noise.
    pub noise: f64,
    /// The correlations of x1 and x2 to simulate.
    pub correlations: Vec<f64>,
    /// The number of rows in each data set.
    pub rows: usize,
    /// The number of data sets at each correlation.
    pub datasets: usize,
    /// The measures to compute.
    pub measure: Vec<Measure>,
}

impl Default for SweepOptions {
    fn default() -> Self {
        use Measure::{
            Conditional, DropColumn, Impurity, LinearAic, Permutation, PermutationPerTree,
        };
        Self {
            coefficients: [2.0, 0.0, -2.0],
            noise: 1.0,
            correlations: vec![
                0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.65, 0.7, 0.75, 0.8, 0.85, 0.9, 0.99, 0.999,
            ],
            rows: 1000,
            datasets: 10,
            measure: vec![
                Impurity,
                Permutation,
                PermutationPerTree,
                Conditional,
                DropColumn,
                LinearAic,
            ],
        }
    }
}

/// One measure's value for one predictor at one correlation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SweepRow {
    /// The correlation of x1 and x2.
    pub correlation: f64,
    /// The measure that was computed.
    pub measure: Measure,
    /// `x1`, `x2`, `x3` or `x1+x2`.
    pub predictor: String,
    /// The mean over the data sets.
    pub mean: Option<f64>,
    /// The standard deviation across the data sets.
    pub sd: Option<f64>,
    /// The number of data sets that gave a value.
    pub datasets: usize,
    /// The value for the true model, where it has a closed form.
    pub limit: Option<f64>,
}

/// A finished simulation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sweep {
    /// What was simulated.
    pub design: SweepOptions,
    /// The settings of the forests.
    pub settings: Settings,
    /// A row for each correlation, measure and predictor.
    pub rows: Vec<SweepRow>,
}

impl Sweep {
    /// The measures that have rows, in their order.
    pub fn measures(&self) -> Vec<Measure> {
        let first = &self.rows[..self.rows.len() / self.design.correlations.len().max(1)];
        first.chunk_by(|a, b| a.measure == b.measure).map(|rows| rows[0].measure).collect()
    }

    /// Runs the simulation. The forests take randomForest's defaults, unless `forest` says
    /// otherwise.
    pub fn run(design: &SweepOptions, forest: &Options, runtime: &Runtime) -> Result<Self> {
        design.check()?;
        let options = Options { like: forest.like.or(Some(Like::RandomForest)), ..forest.clone() };
        let seed = Key::new(options.seed.unwrap_or(1), Purpose::Simulation);
        let settings = options.resolve(&design.simulate(0.0, seed, runtime)?)?;
        let pair = Group { name: PAIR.into(), predictors: vec![NAMES[0].into(), NAMES[1].into()] };
        let measures = ImportanceOptions {
            measure: design.measure.clone(),
            group: vec![pair],
            ..Default::default()
        };

        let mut rows = Vec::new();
        for &correlation in &design.correlations {
            let measure_one = |dataset: usize| {
                let key = seed.child(correlation.to_bits()).child(dataset as u64);
                let data = design.simulate(correlation, key, runtime)?;
                let settings = Settings { seed: key.bits(), ..settings.clone() };
                importance(&Forest::grow(data, settings, &[], runtime)?, &measures, runtime)
            };
            let runs = (0..design.datasets).map(measure_one).collect::<Result<Vec<_>>>()?;
            rows.extend(design.summarise(correlation, &runs));
        }
        Ok(Self { design: design.clone(), settings, rows })
    }
}

impl SweepOptions {
    fn check(&self) -> Result<()> {
        let within = |name, range: std::ops::RangeInclusive<usize>, given: usize| {
            let problem = format!("must be from {} to {}, not {given}", range.start(), range.end());
            if range.contains(&given) { Ok(()) } else { Err(Error::option(name, problem)) }
        };
        within("rows", ROWS, self.rows)?;
        within("datasets", DATASETS, self.datasets)?;
        if self.correlations.is_empty() || !self.correlations.iter().all(|value| value.abs() <= 1.0)
        {
            return Err(Error::option("correlations", "must be one or more numbers from -1 to 1"));
        }
        if !(0.0..=1e30).contains(&self.noise) {
            return Err(Error::option("noise", "must be a standard deviation, from 0 to 1e30"));
        }
        if !self.coefficients.iter().all(|value| value.abs() <= 1e30) {
            return Err(Error::option("coefficients", "must be from -1e30 to 1e30"));
        }
        Ok(())
    }

    fn simulate(&self, correlation: f64, key: Key, runtime: &Runtime) -> Result<Dataset> {
        let mut stream = key.stream();
        let mut columns = [const { Vec::new() }; 4];
        for _ in 0..self.rows {
            let [first, other, third, noise] = std::array::from_fn(|_| stream.normal());
            let x =
                [first, correlation * first + (1.0 - correlation.powi(2)).sqrt() * other, third];
            let signal: f64 = x.iter().zip(self.coefficients).map(|(x, b)| x * b).sum();
            let row = x.into_iter().chain([1.0 + signal + self.noise * noise]);
            columns.iter_mut().zip(row).for_each(|(column, value)| column.push(value));
        }
        let named = NAMES
            .into_iter()
            .chain(["y"])
            .zip(columns)
            .map(|(name, values)| Column::numbers(name, values));
        let roles = Roles { task: Some(silvics_forest::Task::Regression), ..Roles::target("y") };
        Dataset::new(&Table::new(named.collect())?, &roles, runtime)
    }

    /// A row for each measure and predictor, from the `runs` on all the data sets of one
    /// correlation.
    fn summarise(&self, correlation: f64, runs: &[Vec<Importance>]) -> Vec<SweepRow> {
        let mut rows = Vec::new();
        for (entry, measure) in runs[0].iter().map(|entry| entry.measure).enumerate() {
            for (set, name) in NAMES.into_iter().chain([PAIR]).enumerate() {
                let values: Vec<f64> =
                    runs.iter().filter_map(|run| run[entry].values[set].value).collect();
                let (mean, sd) = mean_and_sd(&values);
                rows.push(SweepRow {
                    correlation,
                    measure,
                    predictor: name.into(),
                    mean: finite(mean),
                    sd: finite(sd),
                    datasets: values.len(),
                    limit: self.limit(measure, set, correlation).and_then(finite),
                });
            }
        }
        rows
    }

    /// The population value of `measure` for predictor `set`, or for the pair after the three.
    fn limit(&self, measure: Measure, set: usize, correlation: f64) -> Option<f64> {
        let [first, second, third] = self.coefficients;
        let own = [first.powi(2), second.powi(2), third.powi(2)];
        let variance =
            own.get(set).copied().unwrap_or(own[0] + own[1] + 2.0 * first * second * correlation);
        let unique = if set < 2 { variance * (1.0 - correlation.powi(2)) } else { variance };
        match measure {
            Measure::Permutation => Some(variance),
            Measure::PermutationPerTree => Some(2.0 * variance),
            Measure::DropColumn => Some(unique),
            Measure::Conditional => Some(2.0 * unique),
            Measure::LinearAic => {
                // Each coefficient dropped saves 2 in penalty, and cost about 1 by chance.
                let dropped = if set < 3 { 1.0 } else { 2.0 };
                Some(self.rows as f64 * libm::log1p(unique / self.noise.powi(2)) - dropped)
            }
            Measure::Impurity | Measure::ImpurityCorrected | Measure::MinDepth => None,
        }
    }
}
