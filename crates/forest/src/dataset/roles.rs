//! What each column of a table is for.

// The library shows types of this module to its users.
#![deny(missing_docs)]

use std::collections::{BTreeMap, HashSet};

use serde::{Deserialize, Serialize};

use crate::{Column, Copies, Error, Result, Sampling, Table, Task, Values};

/// Names the columns that have a special role. Every other column is a predictor.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Roles {
    /// The column to predict.
    pub target: String,
    /// The kind of prediction. By default this is Poisson with an exposure, classification for text
    /// or two values, and regression otherwise.
    pub task: Option<Task>,
    /// The label of the event class. By default that is the one that says so, such as 1, "true" or
    /// "yes", and otherwise the rarest.
    pub positive: Option<String>,
    /// The columns to ignore.
    pub drop: Vec<String>,
    /// The columns of numbers that are to be treated as levels.
    pub categorical: Vec<String>,
    /// The column that weighs rows in splits, leaves and losses. It does not change which rows are
    /// drawn.
    pub weight: Option<String>,
    /// A factor for the weight of each row of a class, by the class's label.
    pub class_weight: BTreeMap<String, f64>,
    /// The column by which a count is divided to give its rate.
    pub exposure: Option<String>,
    /// The column that says which rows are sampled together.
    pub cluster: Option<String>,
    /// The rows that agree in all of these columns are sampled together. The columns stay
    /// predictors.
    pub cluster_on: Vec<String>,
    /// Runs of this many consecutive rows are sampled together.
    pub cluster_runs: Option<usize>,
    /// Each row is sampled together with its exact or its near copies.
    pub cluster_copies: Option<Copies>,
    /// The column of dates or numbers by which later rows are scored from earlier ones. It stays a
    /// predictor unless it is dropped.
    pub time: Option<String>,
    /// How long before the scored rows the training rows end, in the units of `time`, which are
    /// days for dates.
    pub gap: Option<f64>,
    /// The two columns by which blocks of a map are scored from the other blocks. They stay
    /// predictors unless they are dropped.
    pub coords: Vec<String>,
    /// Whether texts that differ only in letter case, accents, spacing or light punctuation are one
    /// level. By default a predictor keeps them apart, and a target that has such classes is
    /// refused.
    pub merge_spellings: Option<bool>,
}

impl Roles {
    /// Predicts the column called `name` from all the others.
    pub fn target(name: &str) -> Self {
        Self { target: name.to_owned(), ..Self::default() }
    }

    /// The columns with a role of their own, each beside the option that names it.
    fn special(&self) -> impl Iterator<Item = (&'static str, &String)> {
        let roles = [
            ("target", Some(&self.target)),
            ("weight", self.weight.as_ref()),
            ("exposure", self.exposure.as_ref()),
            ("cluster", self.cluster.as_ref()),
        ];
        roles.into_iter().filter_map(|(role, name)| Some((role, name?)))
    }

    /// The columns that say which rows are sampled or held out together.
    pub(super) fn structural(&self) -> impl Iterator<Item = &String> {
        self.cluster.iter().chain(&self.cluster_on).chain(&self.time).chain(&self.coords)
    }

    /// Refuses options for sampling and holding out that are incomplete, or that clash.
    pub(super) fn check_schemes(&self) -> Result<()> {
        let samplings: Vec<&str> = Sampling::all_asked_for(self).map(|own| own.option()).collect();
        let rival_of_coords = self.time.as_ref().map(|_| "time").or(samplings.first().copied());
        let refuse = |option, problem: &str| Err(Error::option(option, problem));
        match (&samplings[..], &self.coords[..]) {
            (&[first, second, ..], _) => refuse(second, &format!("cannot be used with {first}")),
            (_, [_] | [_, _, _, ..]) => refuse("coords", "must name two columns"),
            (_, [x, y]) if x == y => refuse("coords", "must name two different columns"),
            (_, [_, _]) => rival_of_coords
                .map_or(Ok(()), |rival| refuse("coords", &format!("cannot be used with {rival}"))),
            (_, []) => Ok(()),
        }?;
        match self.gap {
            Some(_) if self.time.is_none() => refuse("gap", "needs a column of times"),
            Some(gap) if !(gap >= 0.0 && gap.is_finite()) => {
                refuse("gap", &format!("must be zero or more, not {gap}"))
            }
            _ if self.time.as_ref() == Some(&self.target) => refuse("time", "names the target"),
            _ if self.coords.contains(&self.target) => refuse("coords", "names the target"),
            _ => Ok(()),
        }
    }

    /// Whether the column called `name` is dropped or has a special role.
    pub(super) fn sets_aside(&self, name: &str) -> bool {
        self.special().any(|(_, special)| special == name) || self.drop.iter().any(|n| n == name)
    }

    /// The same roles, with each name as `table` spells it.
    pub(super) fn spelt_as_in(&self, table: &Table) -> Result<Self> {
        let mut roles = self.clone();
        let names = table.names();
        let single = [&mut roles.weight, &mut roles.exposure, &mut roles.cluster, &mut roles.time];
        for name in [&mut roles.target]
            .into_iter()
            .chain(single.into_iter().flatten())
            .chain(&mut roles.cluster_on)
            .chain(&mut roles.coords)
            .chain(&mut roles.drop)
            .chain(&mut roles.categorical)
        {
            name.clone_from(&table.columns()[names.find(name)?].name);
        }
        Ok(roles)
    }

    /// The predictors, each with whether it was declared categorical.
    pub(super) fn predictor_columns<'a>(
        &self,
        table: &'a Table,
    ) -> Result<Vec<(&'a Column, bool)>> {
        if self.drop.contains(&self.target) {
            return Err(Error::option("drop", format!("names the target, {:?}", self.target)));
        }
        for (place, (role, name)) in self.special().enumerate() {
            if let Some((other, _)) = self.special().take(place).find(|(_, other)| *other == name) {
                return Err(Error::option(role, format!("names {name:?}, which is the {other}")));
            }
        }

        let aside: HashSet<_> = self.special().map(|(_, name)| name).chain(&self.drop).collect();
        let categorical: HashSet<_> = self.categorical.iter().collect();
        let columns: Vec<_> = (table.columns().iter())
            .filter(|column| !aside.contains(&column.name))
            .map(|column| (column, categorical.contains(&column.name)))
            .collect();
        if columns.is_empty() {
            return Err(Error::Table("no column is left to predict from".into()));
        }
        Ok(columns)
    }
}

pub(crate) fn refuse_infinite(column: &Column, mut rows: impl Iterator<Item = u32>) -> Result<()> {
    if let Values::Numbers(values) | Values::Dates(values) = &column.values
        && let Some(row) = rows.find(|&row| values[row as usize].is_infinite())
    {
        let advice = "the value is infinite; leave it blank, correct it or drop the column";
        return Err(Error::cell(&column.name, row, advice));
    }
    Ok(())
}
