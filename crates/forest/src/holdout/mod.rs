//! Judging a fitted forest on the future, on new areas or on another table, with a file for each.
//!
//! A holdout never changes the forest that predicts. That is fitted and tuned on all its rows as
//! usual, and [`Forest::held_out`] then makes a second forest whose OOB rows are the held-out ones.
//! Every loss, measure and check works on that second forest as on any other.

mod blocks;
mod forward;
mod test_rows;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use self::blocks::Blocks;
pub use self::forward::Forward;
pub(crate) use self::test_rows::TestRows;
use crate::{Dataset, Error, Forest, Predictor, Result, Roles, Runtime, Scheme};

/// The rows that a user can ask to be scored in place of the OOB rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Holdout {
    /// Later rows are predicted from those that are over `gap` earlier in `column`.
    Time { column: String, gap: f64 },
    /// Each block of the map is predicted from the others.
    Space { columns: [String; 2] },
    /// The rows of another table are predicted.
    Test,
}

/// Some held-out rows, with the rows that they are predicted from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fold {
    /// Both lists are in ascending order.
    pub training: Vec<u32>,
    pub judged: Vec<u32>,
}

impl Holdout {
    /// The holdout that `roles` ask for, once they have been checked. A test table is no role.
    pub fn of(roles: &Roles) -> Option<Self> {
        match (&roles.time, &roles.coords[..]) {
            (Some(column), _) => {
                Some(Self::Time { column: column.clone(), gap: roles.gap.unwrap_or(0.0) })
            }
            (None, [x, y]) => Some(Self::Space { columns: [x.clone(), y.clone()] }),
            (None, _) => None,
        }
    }

    /// Makes `roles` ask for this holdout.
    pub fn write_into(&self, roles: &mut Roles) {
        match self.clone() {
            Self::Time { column, gap } => {
                roles.time = Some(column);
                roles.gap = (gap != 0.0).then_some(gap);
            }
            Self::Space { columns } => roles.coords = columns.into(),
            Self::Test => {}
        }
    }

    /// Makes the scheme that holds out rows of `data` itself, unless they come from another table.
    pub(crate) fn scheme(&self, data: &Dataset) -> Result<Option<Arc<dyn Scheme>>> {
        Ok(match self {
            Self::Time { column, gap } => {
                let time = measured_column(data, column, "the time")?;
                Some(Arc::new(Forward::new(data, time, *gap)?))
            }
            Self::Space { columns: [x, y] } => {
                let [x, y] = [x, y].map(|name| measured_column(data, name, "a coordinate"));
                Some(Arc::new(Blocks::new([x?, y?])?))
            }
            Self::Test => None,
        })
    }
}

/// Finds the column called `name`, which must hold finite numbers or dates to serve in its `role`.
fn measured_column<'a>(data: &'a Dataset, name: &str, role: &str) -> Result<&'a Predictor> {
    let column = data.column(name)?;
    match column.values() {
        Some(values) if values.iter().all(|value| value.is_finite()) => Ok(column),
        Some(_) => Err(Error::column(name, format!("has an infinite value, and cannot be {role}"))),
        None => {
            let example = column.levels().and_then(<[String]>::first).cloned().unwrap_or_default();
            let problem = format!(
                "holds levels such as {example:?}, but must hold numbers or dates to be {role}"
            );
            Err(Error::column(name, problem))
        }
    }
}

impl Forest {
    /// Returns the forest whose OOB rows are those that the data's holdout asks to be scored. That
    /// is this forest itself if there is no holdout.
    pub fn held_out(&self, runtime: &Runtime) -> Result<Self> {
        let Some(judged) = self.data().held_out(runtime) else { return Ok(self.clone()) };
        let forest = if self.data().holdout() == Some(Holdout::Test) {
            self.carried_over_to(judged, runtime)?
        } else {
            Self::grow(judged, self.settings().clone(), &[], runtime)?
        };
        Ok(forest.standing_for(self))
    }
}
