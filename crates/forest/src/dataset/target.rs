//! What is predicted, and how much each row counts.

use serde::{Deserialize, Serialize};

use super::roles::refuse_infinite;
use crate::names::nearest;
use crate::{Column, Error, Predictor, Result, Roles, Scale, Table, Values};

/// Squared losses are squared again for their standard errors, which must not overflow.
const MAX_MAGNITUDE: f64 = 1e60;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantNames,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Task {
    Classification,
    Regression,
    Poisson,
}

impl Task {
    pub fn default_mtry(self, predictors: usize) -> usize {
        if self == Self::Classification { predictors.isqrt() } else { (predictors / 3).max(1) }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Target {
    pub name: String,
    pub task: Task,
    /// Labels in canonical order; empty unless the task is classification.
    pub classes: Vec<String>,
    /// The event class.
    pub positive: usize,
    /// Each row's number, count or class index.
    pub values: Vec<f64>,
    /// Row weight times class weight, scaled to a mean of 1. `None` when all are equal.
    pub weights: Option<Vec<f64>>,
    pub exposure: Option<Vec<f64>>,
}

impl Target {
    pub(crate) const MAX_CLASSES: usize = 1000;

    /// The target, and the rows of `table` that have one and have weight.
    pub(super) fn new(table: &Table, roles: &Roles) -> Result<(Self, Vec<u32>)> {
        let column = table.column(&roles.target)?;
        let mut rows: Vec<u32> = (0..table.rows() as u32).collect();
        rows.retain(|&row| !column.is_blank(row as usize));
        let weights = roles.weight.as_ref().map(|name| amounts(table, name, &rows)).transpose()?;
        if let (Some(weights), Some(name)) = (weights, &roles.weight) {
            if !rows.is_empty() && rows.iter().all(|&row| weights[row as usize] == 0.0) {
                return Err(Error::column(name, "is zero in every row"));
            }
            rows.retain(|&row| weights[row as usize] > 0.0);
        }
        refuse_infinite(column, rows.iter().copied())?;
        let exposure =
            roles.exposure.as_ref().map(|name| amounts(table, name, &rows)).transpose()?;
        let task = choose_task(column, roles, &rows)?;
        if let (Some(exposure), Some(name), Values::Numbers(counts)) =
            (exposure, &roles.exposure, &column.values)
        {
            let unexposed = |row: u32| exposure[row as usize] == 0.0;
            if let Some(&row) = rows.iter().find(|&&r| unexposed(r) && counts[r as usize] != 0.0) {
                return Err(Error::cell(name, row, "the exposure is zero, but the count is not"));
            }
            rows.retain(|&row| !unexposed(row));
        }
        if rows.len() < 2 {
            let problem = format!("has {} usable rows; a forest needs at least 2", rows.len());
            return Err(Error::column(&column.name, problem));
        }

        let pick = |values: &[f64]| rows.iter().map(|&row| values[row as usize]).collect();
        let mut target = Self {
            name: column.name.clone(),
            task,
            classes: Vec::new(),
            positive: 0,
            values: Vec::new(),
            weights: weights.map(pick),
            exposure: exposure.map(pick),
        };
        match (&column.values, task) {
            (_, Task::Classification) => target.read_classes(column, roles, &rows)?,
            (Values::Numbers(values) | Values::Dates(values), _) => {
                target.values = pick(values);
                target.check_numbers(roles, &rows)?;
            }
            (Values::Levels { levels, codes }, _) => {
                let text = &levels[codes[rows[0] as usize] as usize - 1];
                let problem = format!("holds text such as {text:?}, but {task} needs numbers");
                return Err(Error::column(&column.name, problem));
            }
        }
        target.weights = target.weights.take().and_then(normalise);
        Ok((target, rows))
    }

    fn read_classes(&mut self, column: &Column, roles: &Roles, rows: &[u32]) -> Result<()> {
        let ranked = Predictor::new(column, rows).into_levels();
        let sizes = ranked.frequencies();
        self.values = ranked.ranks().iter().map(|&rank| f64::from(rank - 1)).collect();
        if let Scale::Levels(classes) = ranked.scale {
            self.classes = classes;
        }
        if let [only] = &self.classes[..] {
            let problem = format!("has one class only, {only:?}, so there is nothing to predict");
            return Err(Error::column(&self.name, problem));
        }
        if self.classes.len() > Self::MAX_CLASSES {
            let problem =
                format!("has {} classes; the limit is {}", self.classes.len(), Self::MAX_CLASSES);
            return Err(Error::column(&self.name, problem));
        }
        // Of equally rare classes the last wins, which makes "yes", "true" and 1 the event.
        let rarest = (0..self.classes.len()).rev().min_by_key(|&class| sizes[class + 1]);
        let chosen = roles.positive.as_ref().map(|label| self.find_class(label)).transpose()?;
        self.positive = chosen.or(rarest).unwrap_or(0);

        let mut factors = vec![1.0; self.classes.len()];
        for (label, &factor) in &roles.class_weight {
            if !(1.0 / MAX_MAGNITUDE..=MAX_MAGNITUDE).contains(&factor) {
                let problem = format!("must be a positive number, not {factor} for {label:?}");
                return Err(Error::option("class_weight", problem));
            }
            factors[self.find_class(label)?] = factor;
        }
        let weight = |row| self.weight(row) * factors[self.class(row)];
        self.weights = Some((0..rows.len()).map(weight).collect());
        Ok(())
    }

    fn find_class(&self, label: &str) -> Result<usize> {
        let labels = || self.classes.iter().map(String::as_str);
        // "1.0" names the class 1, however the file spelt it.
        let respelt = label.parse::<f64>().ok().map(|number| number.to_string());
        let position = |wanted: &str| labels().position(|known| known == wanted);
        let found = position(label).or_else(|| position(&respelt?));
        found.or_else(|| crate::NameIndex::new(labels()).get(label)).ok_or_else(|| {
            Error::UnknownClass {
                target: self.name.clone(),
                label: label.to_owned(),
                nearest: nearest(label, labels()),
            }
        })
    }

    fn check_numbers(&self, roles: &Roles, rows: &[u32]) -> Result<()> {
        let task = self.task;
        for (name, given) in [
            ("positive", roles.positive.is_some()),
            ("class_weight", !roles.class_weight.is_empty()),
        ] {
            if given {
                return Err(Error::option(name, format!("needs classes, but the task is {task}")));
            }
        }
        for (place, (&value, &row)) in self.values.iter().zip(rows).enumerate() {
            if self.response(place).abs().max(value.abs()) > MAX_MAGNITUDE {
                let problem = format!("{value:e} is too large; the limit is {MAX_MAGNITUDE:e}");
                return Err(Error::cell(&self.name, row, problem));
            }
            if task == Task::Poisson && value < 0.0 {
                return Err(Error::cell(&self.name, row, format!("a count cannot be {value}")));
            }
        }
        if task == Task::Poisson && self.values.iter().all(|&count| count == 0.0) {
            return Err(Error::column(&self.name, "is zero in every row, so there is no rate"));
        }
        Ok(())
    }

    /// The length of a prediction: a share for each of three or more classes, and otherwise one
    /// number. For two classes that number is the share of the second.
    #[inline(always)]
    pub fn outputs(&self) -> usize {
        if self.classes.len() > 2 { self.classes.len() } else { 1 }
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

    /// What a leaf averages: the value, or for counts the rate.
    #[inline(always)]
    pub fn response(&self, row: usize) -> f64 {
        self.exposure.as_ref().map_or(self.values[row], |exposure| self.values[row] / exposure[row])
    }

    pub(crate) fn has_masses(&self) -> bool {
        self.weights.is_some() || self.exposure.is_some()
    }

    /// The row's weight in that average.
    #[inline(always)]
    pub fn mass(&self, row: usize) -> f64 {
        self.weight(row) * self.exposure(row)
    }

    /// Rows in each class.
    pub fn class_sizes(&self) -> Vec<usize> {
        let mut sizes = vec![0; self.classes.len()];
        if self.task == Task::Classification {
            (0..self.values.len()).for_each(|row| sizes[self.class(row)] += 1);
        }
        sizes
    }
}

fn choose_task(column: &Column, roles: &Roles, rows: &[u32]) -> Result<Task> {
    match (roles.task, &roles.exposure) {
        (None | Some(Task::Poisson), Some(_)) => Ok(Task::Poisson),
        (Some(task), Some(_)) => {
            Err(Error::option("exposure", format!("needs the poisson task, not {task}")))
        }
        (Some(task), None) => Ok(task),
        (None, None) => {
            let classes = match &column.values {
                Values::Levels { .. } => true,
                _ if roles.categorical.contains(&column.name) => true,
                Values::Numbers(values) | Values::Dates(values) => {
                    let mut seen = Vec::new();
                    rows.iter().map(|&row| values[row as usize]).all(|value| {
                        seen.extend((!seen.contains(&value)).then_some(value));
                        seen.len() <= 2
                    })
                }
            };
            Ok(if classes { Task::Classification } else { Task::Regression })
        }
    }
}

/// A column of weights or exposures, checked in `rows`.
pub fn amounts<'a>(table: &'a Table, name: &str, rows: &[u32]) -> Result<&'a [f64]> {
    let Values::Numbers(values) = &table.column(name)?.values else {
        return Err(Error::column(name, "must hold numbers to serve as a weight or an exposure"));
    };
    for &row in rows {
        let value = values[row as usize];
        if value.is_nan() {
            return Err(Error::cell(name, row, "a weight or an exposure cannot be blank"));
        }
        if value != 0.0 && !(1.0 / MAX_MAGNITUDE..=MAX_MAGNITUDE).contains(&value) {
            let problem = format!("a weight or an exposure cannot be {value:?}");
            return Err(Error::cell(name, row, problem));
        }
    }
    Ok(values)
}

fn normalise(mut weights: Vec<f64>) -> Option<Vec<f64>> {
    if weights.iter().all(|&weight| weight == weights[0]) {
        return None;
    }
    let mean = weights.iter().sum::<f64>() / weights.len() as f64;
    weights.iter_mut().for_each(|weight| *weight /= mean);
    Some(weights)
}
