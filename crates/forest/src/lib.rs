//! The random forest engine of silvics: data, settings, sampling, growing and out-of-bag scoring.
//!
//! A [`Table`] holds named columns. [`Roles`] say which is the target, and turn it into a
//! [`Dataset`] of ranked predictors. [`Options`] resolve into [`Settings`], with which a
//! [`Forest`] grows on the threads of a [`Runtime`].
//!
//! Every random draw is keyed by the seed and by what it is for, so results do not depend on the
//! number of threads or on the processor's vector instructions.
//!
//! ```
//! use silvics_forest::{Column, Dataset, Forest, Options, Roles, Runtime, Table};
//!
//! let dose: Vec<f64> = (0..100).map(f64::from).collect();
//! let effect = dose.iter().map(|dose| dose.sqrt()).collect();
//! let table = Table::new(vec![Column::numbers("dose", dose), Column::numbers("effect", effect)])?;
//!
//! let runtime = Runtime::new(None)?;
//! let data = Dataset::new(&table, &Roles::target("effect"), &runtime)?;
//! let forest = Forest::fit(data, &Options::default(), &runtime)?;
//! assert!((forest.oob().mean(49).unwrap()[0] - 7.0).abs() < 0.2);
//! # Ok::<(), silvics_forest::Error>(())
//! ```

mod dataset;
mod error;
mod foreign;
mod forest;
mod grow;
mod holdout;
mod lanes;
mod memory;
mod model;
mod names;
mod oob;
mod prior_correction;
mod random;
mod remote;
mod reroute;
mod response;
mod runtime;
mod sampling;
mod settings;
mod spec;
mod spellings;
mod stored;
mod table;
mod tree;
mod tune;
mod walk;

pub use dataset::{Dataset, Predictor, Roles, Scale, Target, amounts, rank_numbers};
pub use error::{Error, Result};
pub use foreign::{Coding, Foreign, ForeignTree, Leaves};
pub use forest::Forest;
pub use holdout::{Blocks, Fold, Forward, Holdout};
pub use memory::require_memory;
pub use model::{Input, InputKind, Means, Model};
pub use names::NameIndex;
pub use oob::Oob;
pub use prior_correction::{PriorCorrection, probability};
pub use random::{Key, Purpose, Stream};
pub use remote::{Remote, pack, unpack};
pub use reroute::{Block, Donors, PredictorSets, Rerouter, Shuffle};
pub use response::{Criterion, Task, poisson_deviance, shrunk_rate};
pub use runtime::{Monitor, Runtime, Stage};
pub use sampling::{
    Bag, Clusters, Copies, Draw, Neighbourhood, Sampling, Scheme, WholeClusters, equal_rows,
    tied_rows,
};
pub use settings::{Like, Options, Settings};
pub use spec::ForestSpec;
pub use spellings::respellings;
pub use table::{Column, Table, Values};
pub use tree::Tree;
pub use tune::{LeafTrial, MtryTrial, Tuning};
pub use walk::{BLOCK_ROWS, Walk, Walks};
