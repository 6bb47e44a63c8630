//! Reading the target, its weights and its exposure from a table, and choosing the rows to learn
//! from.

use super::roles::refuse_infinite;
use crate::spellings::Spellings;
use crate::{Column, Error, Result, Roles, Table, Target, Task, Values};

/// Squared losses are squared again for their standard errors, which must not overflow.
pub(crate) const MAX_MAGNITUDE: f64 = 1e60;

/// The target's column, as a task is given it to read.
pub(crate) struct TargetColumn<'a> {
    pub column: &'a Column,
    pub roles: &'a Roles,
    /// The rows of the table that are used.
    pub rows: &'a [u32],
    pub spellings: Spellings,
}

impl TargetColumn<'_> {
    /// Whether it holds text, was declared categorical, or has no more than two values.
    pub fn looks_like_classes(&self) -> bool {
        let (Values::Numbers(values) | Values::Dates(values)) = &self.column.values else {
            return true;
        };
        let mut seen = Vec::new();
        let is_among_first_two = |value: f64| {
            if !seen.contains(&value) {
                seen.push(value);
            }
            seen.len() <= 2
        };
        self.roles.categorical.contains(&self.column.name)
            || self.rows.iter().map(|&row| values[row as usize]).all(is_among_first_two)
    }

    /// Fills in the values of a target that must be a number.
    pub fn read_numbers(&self, target: &mut Target) -> Result<()> {
        let task = target.task;
        target.values = match &self.column.values {
            Values::Numbers(values) | Values::Dates(values) => pick(values, self.rows),
            Values::Levels { levels, codes } => {
                let text = &levels[codes[self.rows[0] as usize] as usize - 1];
                let problem = format!("holds text such as {text:?}, but {task} needs numbers");
                return Err(Error::column(&target.name, problem));
            }
        };
        for (name, given) in [
            ("positive", self.roles.positive.is_some()),
            ("class_weight", !self.roles.class_weight.is_empty()),
        ] {
            if given {
                return Err(Error::option(name, format!("needs classes, but the task is {task}")));
            }
        }
        for (place, (&value, &row)) in target.values.iter().zip(self.rows).enumerate() {
            if target.response(place).abs().max(value.abs()) > MAX_MAGNITUDE {
                let problem = format!("{value:e} is too large; the limit is {MAX_MAGNITUDE:e}");
                return Err(Error::cell(&target.name, row, problem));
            }
        }
        Ok(())
    }
}

/// Reads the target, and returns it with the rows of `table` that have a target, weight and
/// exposure.
pub(super) fn read_target(
    table: &Table,
    roles: &Roles,
    spellings: Spellings,
) -> Result<(Target, Vec<u32>)> {
    read(table, roles, None, spellings)
}

/// Does the same for a test table, whose task and classes are those of the `trained` target.
pub(crate) fn read_test_target(
    table: &Table,
    roles: &Roles,
    trained: &Target,
    spellings: Spellings,
) -> Result<(Target, Vec<u32>)> {
    read(table, &Roles { task: Some(trained.task), ..roles.clone() }, Some(trained), spellings)
}

fn read(
    table: &Table,
    roles: &Roles,
    trained: Option<&Target>,
    spellings: Spellings,
) -> Result<(Target, Vec<u32>)> {
    let column = table.column(&roles.target)?;
    let mut rows: Vec<u32> = (0..table.rows() as u32).collect();
    rows.retain(|&row| !column.is_blank(row as usize));
    let weights = roles.weight.as_ref().map(|name| keep_weighted(table, name, &mut rows));
    let weights = weights.transpose()?;
    refuse_infinite(column, rows.iter().copied())?;

    let task = roles
        .task
        .unwrap_or_else(|| Task::inferred(&TargetColumn { column, roles, rows: &rows, spellings }));
    if roles.exposure.is_some() && !task.response().takes_exposure() {
        return Err(Error::option("exposure", format!("needs the poisson task, not {task}")));
    }
    let exposure = roles.exposure.as_ref().map(|name| keep_exposed(table, name, column, &mut rows));
    let exposure = exposure.transpose()?;
    if rows.len() < 2 {
        let problem = if trained.is_some() {
            "needs at least 2 usable rows to be scored".to_owned()
        } else {
            format!("has {} usable rows; a forest needs at least 2", rows.len())
        };
        return Err(Error::column(&column.name, problem));
    }

    let mut target = Target {
        name: column.name.clone(),
        task,
        classes: trained.map(|trained| trained.classes.clone()).unwrap_or_default(),
        positive: trained.map_or(0, |trained| trained.positive),
        values: Vec::new(),
        weights: weights.map(|weights| pick(weights, &rows)),
        exposure: exposure.map(|exposure| pick(exposure, &rows)),
    };
    task.response().read(&TargetColumn { column, roles, rows: &rows, spellings }, &mut target)?;
    target.weights = target.weights.take().and_then(normalise);
    Ok((target, rows))
}

/// Returns the column of weights, and removes from `rows` those that have none.
fn keep_weighted<'a>(table: &'a Table, name: &str, rows: &mut Vec<u32>) -> Result<&'a [f64]> {
    let weights = amounts(table, name, rows)?;
    if !rows.is_empty() && rows.iter().all(|&row| weights[row as usize] == 0.0) {
        return Err(Error::column(name, "is zero in every row"));
    }
    rows.retain(|&row| weights[row as usize] > 0.0);
    Ok(weights)
}

/// Returns the column of exposures, and removes from `rows` those that have none.
fn keep_exposed<'a>(
    table: &'a Table,
    name: &str,
    target: &Column,
    rows: &mut Vec<u32>,
) -> Result<&'a [f64]> {
    let exposure = amounts(table, name, rows)?;
    // A target of any other kind is refused when it is read.
    if let Values::Numbers(counts) = &target.values {
        let unexposed = |row: u32| exposure[row as usize] == 0.0;
        if let Some(&row) = rows.iter().find(|&&row| unexposed(row) && counts[row as usize] != 0.0)
        {
            return Err(Error::cell(name, row, "the exposure is zero, but the count is not"));
        }
        rows.retain(|&row| !unexposed(row));
    }
    Ok(exposure)
}

/// Returns a column of weights or exposures, after checking its values in `rows`.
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

fn pick(values: &[f64], rows: &[u32]) -> Vec<f64> {
    rows.iter().map(|&row| values[row as usize]).collect()
}

/// Scales the weights to a mean of 1. Equal weights are the same as none.
fn normalise(mut weights: Vec<f64>) -> Option<Vec<f64>> {
    if weights.iter().all(|&weight| weight == weights[0]) {
        return None;
    }
    let mean = weights.iter().sum::<f64>() / weights.len() as f64;
    weights.iter_mut().for_each(|weight| *weight /= mean);
    Some(weights)
}
