//! A fast random forest that explains its own results.
//!
//! silvics tells you whether a forest's out-of-bag (OOB) performance can be trusted, where the
//! importance measures disagree, and why. The `silvics` command and the Python and R packages are
//! built on this library, and give the same results as it does.
//!
//! # How the types fit together
//!
//! 1. A [`Table`] holds named [`Column`]s of numbers, dates or labels.
//! 2. [`Roles`] say which column is the target. With them a table or a file becomes a [`Dataset`].
//! 3. A [`Forest`] is fitted to a data set, as [`ForestOptions`] ask. It keeps that data set, so
//!    that it can measure its own performance and the importance of each predictor.
//! 4. [`Results`] hold those figures, and after a diagnosis each [`Finding`]. They can be shown as
//!    text, JSON or HTML, saved, and set side by side in a [`Comparison`].
//! 5. A [`Model`] is a forest without its data set. It is what you save, and it makes
//!    [`Predictions`] for new rows.
//!
//! All long work runs on the threads of a [`Runtime`]. The same table, options and seed give the
//! same results on any number of threads.
//!
//! # Example
//!
//! ```
//! use silvics::{
//!     Column, Dataset, Forest, ForestOptions, ImportanceOptions, Loss, Roles, Runtime, Table,
//! };
//!
//! // The effect follows the dose, and has nothing to do with the ward.
//! let dose: Vec<f64> = (0..300).map(|row| f64::from(row * 37 % 100)).collect();
//! let ward = (0..300).map(|row| Some(["north", "south", "east"][row % 3]));
//! let table = Table::new(vec![
//!     Column::numbers("effect", dose.iter().map(|dose| dose.sqrt()).collect()),
//!     Column::numbers("dose", dose),
//!     Column::labels("ward", ward),
//! ])?;
//!
//! let runtime = Runtime::all_cores()?;
//! let data = Dataset::new(&table, &Roles::target("effect"), &runtime)?;
//! let options = ForestOptions { trees: Some(100), ..ForestOptions::default() };
//! let forest = Forest::fit(&data, &options, &runtime)?;
//!
//! let results = forest.diagnose(&ImportanceOptions::default(), &runtime)?;
//! println!("{results}");
//! assert!(results.metric(Loss::Mse).and_then(|mse| mse.skill) > Some(0.9));
//!
//! let patient = Table::new(vec![
//!     Column::numbers("dose", vec![49.0]),
//!     Column::labels("ward", [Some("south")]),
//! ])?;
//! let predictions = forest.model().predict(&patient, &runtime)?;
//! assert!((predictions.values()[0] - 7.0).abs() < 0.5);
//! # Ok::<(), silvics::Error>(())
//! ```
//!
//! `examples/credit.rs` does the same with a CSV file, and saves the model and the HTML report.
//!
//! # Errors
//!
//! Bad input is always an [`Error`] whose message names the column, row or option at fault. A panic
//! or an [`Error::Bug`] is a fault in silvics itself.
//!
//! # Features
//!
//! | feature | gives | default |
//! | --- | --- | --- |
//! | `files` | `Dataset::read`, `TableFile` and `Model::predict_file`, for CSV and xlsx | on |
//! | `parquet` | the same for Parquet; it needs a C compiler | on |

#![deny(missing_docs)]

pub mod bindings;
mod comparison;
mod dataset;
mod forest;
mod model;
mod predictions;
#[cfg(feature = "files")]
mod reading;
mod results;
mod runtime;
mod storage;
mod sweep;

pub use silvics_diagnose::{
    Better, Group, Importance, ImportanceOptions, Loss, Measure, Metric, ReadingOptions, Reason,
    Request, Scale, Severity, SweepOptions, SweepRow, Value as ImportanceValue,
};
pub use silvics_forest::{
    Column, Copies, Error, Like, Options as ForestOptions, Result, Roles, Settings, Table, Task,
    Values,
};

pub use self::comparison::Comparison;
pub use self::dataset::Dataset;
pub use self::forest::{Forest, diagnose};
pub use self::model::Model;
pub use self::predictions::Predictions;
#[cfg(feature = "files")]
pub use self::reading::TableFile;
pub use self::results::{Finding, Results};
pub use self::runtime::Runtime;
pub use self::sweep::Sweep;

/// Compiles the example on the manual's page for this library.
#[cfg(all(doctest, feature = "files"))]
#[doc = include_str!("../../../docs/rust.md")]
struct Manual;
