//! The commands and their options.

use std::path::{Path, PathBuf};

use clap::{Args, Parser};
use silvics::bindings::files::{DateOrder, Decimal};
use silvics::{
    Copies, Error, ForestOptions, Group, ImportanceOptions, Like, Loss, Measure, ReadingOptions,
    Roles, SweepOptions, Task,
};

use crate::output::Output;
use crate::values::{self, ClassWeights, Names, flatten, one_of};

const HELD_OUT: &str = "Which rows are held out";

/// A fast random forest that explains its own results.
///
/// An output FILE of - means standard output, which then holds nothing else. The exit status is 0
/// whatever the findings, 2 for bad input or options, and 70 for a bug in silvics.
#[derive(Debug, Parser)]
#[command(name = "silvics", bin_name = "silvics", version, max_term_width = 100)]
pub enum Command {
    /// Tell whether OOB performance can be trusted, where the importance measures disagree, and why
    Diagnose(Diagnose),
    /// Fit a forest and show its out-of-bag (OOB) performance
    Fit(Fit),
    /// Show importance measures, without checks
    Importance(Importance),
    /// Predict the rows of a table with a saved forest, as CSV on standard output
    Predict(Predict),
    /// Show how each column of a table is read
    Inspect(Inspect),
    /// Tell whether two saved results are comparable, and what differs beyond noise
    Compare(Compare),
    /// Simulate how each measure responds to correlation between two predictors
    Sweep(Sweep),
}

#[derive(Debug, Args)]
pub struct Diagnose {
    /// Write the report as one self-contained page
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    pub html: Option<PathBuf>,
    #[command(flatten)]
    pub job: Job,
    #[command(flatten)]
    pub measures: Measures,
}

#[derive(Debug, Args)]
pub struct Fit {
    #[command(flatten)]
    pub job: Job,
    /// Save the forest, for predict
    #[arg(long, value_name = "MODEL", help_heading = "Output")]
    pub out: Option<PathBuf>,
    /// Also show the OOB loss against the number of trees
    #[arg(long, help_heading = "Output")]
    pub by_trees: bool,
}

#[derive(Debug, Args)]
pub struct Importance {
    #[command(flatten)]
    pub job: Job,
    #[command(flatten)]
    pub measures: Measures,
    /// Also estimate the Monte Carlo error of permutation and drop_column
    #[arg(long, help_heading = "Importance")]
    pub monte_carlo: bool,
}

#[derive(Debug, Args)]
pub struct Predict {
    /// A forest saved with fit --out
    pub model: PathBuf,
    /// The table, or - for standard input
    pub data: PathBuf,
    /// Columns to copy to the output
    #[arg(long, value_name = "COLS", value_parser = values::names)]
    pub keep: Vec<Names>,
    /// Predict the rate per unit of exposure, which needs no exposure column
    #[arg(long)]
    pub rate: bool,
    /// Leave text as it is, even where a spreadsheet would run it as a formula
    #[arg(long)]
    pub raw: bool,
    /// [default: all cores]
    #[arg(long, value_name = "N")]
    pub threads: Option<usize>,
    #[command(flatten)]
    pub file: FileArguments,
}

#[derive(Debug, Args)]
pub struct Inspect {
    /// The table, or - for standard input
    pub data: PathBuf,
    /// Columns whose numbers are codes for levels
    #[arg(long, value_name = "COLS", value_parser = values::names)]
    pub categorical: Vec<Names>,
    #[command(flatten)]
    pub file: FileArguments,
}

#[derive(Debug, Args)]
pub struct Compare {
    /// A result saved with --json
    pub a: PathBuf,
    /// The result to compare it with
    pub b: PathBuf,
    /// Write the report as one self-contained page
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    pub html: Option<PathBuf>,
    /// Write the comparison as JSON
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    pub json: Option<PathBuf>,
}

/// What every command that fits a forest to a file takes.
#[derive(Debug, Args)]
pub struct Job {
    /// The table: CSV or the like, which may be gzipped, xlsx or Parquet; - is standard input
    pub data: PathBuf,
    #[command(flatten)]
    pub columns: Columns,
    /// Score and measure on this table, in place of the OOB rows
    #[arg(long, value_name = "FILE", help_heading = HELD_OUT)]
    pub test: Option<PathBuf>,
    #[command(flatten)]
    pub forest: ForestArguments,
    /// Draw equally from each class, so that rare ones are predicted more often; the probabilities
    /// stay calibrated
    #[arg(long, help_heading = "Forest")]
    pub balance: bool,
    #[command(flatten)]
    pub file: FileArguments,
    /// Write the results as JSON
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    pub json: Option<PathBuf>,
    /// Write each row's OOB or held-out prediction as CSV
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    pub oob: Option<PathBuf>,
    /// Leave text in CSV output as it is, even where a spreadsheet would run it as a formula
    #[arg(long, help_heading = "Output")]
    pub raw: bool,
}

impl Job {
    pub fn forest_options(&self) -> ForestOptions {
        ForestOptions { balance: self.balance, ..self.forest.options() }
    }

    pub fn inputs(&self) -> Vec<&Path> {
        [self.data.as_path()].into_iter().chain(self.test.as_deref()).collect()
    }

    pub fn outputs(&self) -> [Output<'_>; 2] {
        [("--json", &self.json), ("--oob", &self.oob)]
    }
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Columns")]
pub struct Columns {
    /// The column to predict
    #[arg(long, value_name = "COL")]
    target: String,
    /// [default: classification for text or two values, else regression]
    #[arg(long, value_parser = one_of::<Task>(), ignore_case = true)]
    task: Option<Task>,
    /// The event class [default: 1, true, yes, case or the like, else the rarer]
    #[arg(long, value_name = "LABEL", allow_hyphen_values = true)]
    positive: Option<String>,
    /// Columns to leave out
    #[arg(long, value_name = "COLS", value_parser = values::names)]
    drop: Vec<Names>,
    /// Columns whose numbers are codes for levels
    #[arg(long, value_name = "COLS", value_parser = values::names)]
    categorical: Vec<Names>,
    /// Row weights, in splits and losses
    #[arg(long, value_name = "COL")]
    weight: Option<String>,
    /// Class weights, in splits and losses
    #[arg(long, value_name = "LABEL=W,...", value_parser = values::class_weights, allow_hyphen_values = true)]
    class_weight: Vec<ClassWeights>,
    /// The time or amount at risk behind each count; implies --task poisson
    #[arg(long, value_name = "COL")]
    exposure: Option<String>,
    /// Sample whole people, policies or sites
    #[arg(long, value_name = "COL", help_heading = HELD_OUT)]
    cluster: Option<String>,
    /// Sample together the rows that agree in these columns, which stay predictors
    #[arg(long, value_name = "COLS", value_parser = values::names, help_heading = HELD_OUT)]
    cluster_on: Vec<Names>,
    /// Sample runs of this many consecutive rows
    #[arg(long, value_name = "N", allow_negative_numbers = true, help_heading = HELD_OUT)]
    cluster_runs: Option<usize>,
    /// Sample each row together with its copies
    #[arg(long, value_name = "HOW", value_parser = one_of::<Copies>(), ignore_case = true, help_heading = HELD_OUT)]
    cluster_copies: Option<Copies>,
    /// Score and measure forward in time: the later half of the rows, each period from its past
    #[arg(long, value_name = "COL", help_heading = HELD_OUT)]
    time: Option<String>,
    /// End each past this long before its period, in the units of --time, or days for dates
    #[arg(long, value_name = "SPAN", allow_negative_numbers = true, help_heading = HELD_OUT)]
    gap: Option<f64>,
    /// Score and measure in blocks of a map, each from the others
    #[arg(long, value_name = "X,Y", value_parser = values::names, help_heading = HELD_OUT)]
    coords: Vec<Names>,
    /// Take texts that differ only in letter case, accents or spacing for one level [default: a
    /// predictor keeps them apart, and a target is refused]
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    merge_spellings: Option<bool>,
}

impl Columns {
    pub fn roles(&self) -> Result<Roles, Error> {
        let mut class_weight = std::collections::BTreeMap::new();
        for (label, weight) in self.class_weight.iter().flat_map(|weights| &weights.0) {
            if class_weight.insert(label.clone(), *weight).is_some() {
                return Err(Error::option("class_weight", format!("names {label:?} twice")));
            }
        }
        Ok(Roles {
            target: self.target.clone(),
            task: self.task,
            positive: self.positive.clone(),
            drop: flatten(&self.drop),
            categorical: flatten(&self.categorical),
            weight: self.weight.clone(),
            class_weight,
            exposure: self.exposure.clone(),
            cluster: self.cluster.clone(),
            cluster_on: flatten(&self.cluster_on),
            cluster_runs: self.cluster_runs,
            cluster_copies: self.cluster_copies,
            time: self.time.clone(),
            gap: self.gap,
            coords: flatten(&self.coords),
            merge_spellings: self.merge_spellings,
        })
    }
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Forest")]
pub struct ForestArguments {
    /// [default: 500]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    trees: Option<usize>,
    /// Predictors drawn at each node [default: the square root of their number for classes, else a third;
    /// up to four times that if the leaf size is chosen and the OOB loss falls]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    mtry: Option<usize>,
    /// The smallest leaf, counting bootstrap copies [default: chosen by OOB loss]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    min_leaf: Option<usize>,
    /// The smallest node that is split, counting bootstrap copies
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    min_split: Option<usize>,
    /// The most splits on a path
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    max_depth: Option<usize>,
    /// Discount the splits of factors with many levels [default: if the leaf size is chosen and the OOB loss falls]
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    level_penalty: Option<bool>,
    /// Draws per tree, as a share of the rows [default: 1, or 0.632 with --no-replace]
    #[arg(long, value_name = "SHARE", allow_negative_numbers = true)]
    sample_fraction: Option<f64>,
    /// Draw without replacement
    #[arg(long)]
    no_replace: bool,
    /// Take another package's defaults
    #[arg(long, value_name = "PEER", value_parser = one_of::<Like>(), ignore_case = true)]
    like: Option<Like>,
    /// [default: 1]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    seed: Option<u64>,
    /// The results are the same for any number [default: all cores]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub threads: Option<usize>,
}

impl ForestArguments {
    pub fn options(&self) -> ForestOptions {
        ForestOptions {
            trees: self.trees,
            mtry: self.mtry,
            min_leaf: self.min_leaf,
            min_split: self.min_split,
            max_depth: self.max_depth,
            level_penalty: self.level_penalty,
            sample_fraction: self.sample_fraction,
            no_replace: self.no_replace,
            like: self.like,
            seed: self.seed,
            balance: false,
        }
    }
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Reading the file")]
pub struct FileArguments {
    /// [default: comma, semicolon, tab or pipe, as found]
    #[arg(long, value_name = "CHAR", value_parser = values::separator)]
    separator: Option<u8>,
    /// Such as windows-1252 [default: UTF-8, or what a byte-order mark says]
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// The decimal mark, point or comma [default: as found]
    #[arg(long, value_name = "MARK")]
    decimal: Option<Decimal>,
    /// How to read 01/02/2024 [default: as found]
    #[arg(long, value_name = "ORDER", value_parser = one_of::<DateOrder>(), ignore_case = true)]
    date_order: Option<DateOrder>,
    /// The line that names the columns [default: as found]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    header_line: Option<u32>,
    /// The sheet of a workbook, by name or number [default: the one with the table]
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// Every spelling of a blank, besides an empty cell [default: NA, N/A, NULL, NaN and the like]
    #[arg(long, value_name = "TEXTS", value_parser = values::names, allow_hyphen_values = true)]
    blank: Vec<Names>,
}

impl FileArguments {
    pub fn options(&self) -> ReadingOptions {
        ReadingOptions {
            separator: self.separator.map(char::from),
            encoding: self.encoding.clone(),
            decimal: self.decimal.map(|mark| mark.to_string()),
            date_order: self.date_order.map(|order| order.to_string()),
            header_line: self.header_line.map(|line| line as usize),
            sheet: self.sheet.clone(),
            blank: (!self.blank.is_empty()).then(|| flatten(&self.blank)),
        }
    }
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Importance")]
pub struct Measures {
    /// The measures to compute; diagnose adds them to its own [default: permutation]
    #[arg(long, value_name = "M,...", value_delimiter = ',', value_parser = one_of::<Measure>(), ignore_case = true)]
    measure: Vec<Measure>,
    /// The losses to measure in; the first leads [default: brier, mse or poisson_deviance]
    #[arg(long, value_name = "L,...", value_delimiter = ',', value_parser = one_of::<Loss>(), ignore_case = true)]
    loss: Vec<Loss>,
    /// Predictors to measure jointly; may be repeated
    #[arg(long, value_name = "NAME=A,B", value_parser = values::group)]
    group: Vec<Group>,
    /// Shuffles per tree [default: 1]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    repeats: Option<usize>,
    /// For conditional: condition on the predictors whose 1 - p exceeds this [default: 0.95]
    #[arg(
        long,
        value_name = "P",
        visible_alias = "conditional-threshold",
        allow_negative_numbers = true
    )]
    threshold: Option<f64>,
    /// Also give the rise in loss within each class
    #[arg(long)]
    per_class: bool,
    /// Write the rise in each row's loss as CSV
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    pub per_row: Option<PathBuf>,
    /// Write the importances as CSV
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    pub csv: Option<PathBuf>,
    /// Show everything, not only what matters most
    #[arg(long, help_heading = "Output")]
    pub all: bool,
}

impl Measures {
    pub fn outputs(&self) -> [Output<'_>; 2] {
        [("--csv", &self.csv), ("--per-row", &self.per_row)]
    }

    pub fn options(&self) -> ImportanceOptions {
        ImportanceOptions {
            measure: self.measure.clone(),
            loss: self.loss.clone(),
            group: self.group.clone(),
            repeats: self.repeats,
            threshold: self.threshold,
            per_class: self.per_class,
            per_row: self.per_row.is_some(),
            monte_carlo: false,
        }
    }
}

/// The model is y = 1 + b1 x1 + b2 x2 + b3 x3 + noise, where x2 is correlated with x1. The forests
/// take randomForest's defaults.
#[derive(Debug, Args)]
pub struct Sweep {
    /// [default: 2,0,-2]
    #[arg(long, value_name = "B1,B2,B3", value_delimiter = ',', allow_hyphen_values = true)]
    coefficients: Vec<f64>,
    /// The standard deviation of the noise [default: 1]
    #[arg(long, value_name = "SD", allow_negative_numbers = true)]
    noise: Option<f64>,
    /// [default: 15 values from 0 to 0.999]
    #[arg(long, value_name = "R,...", value_delimiter = ',', allow_hyphen_values = true)]
    correlations: Vec<f64>,
    /// Rows in each data set [default: 1000]
    #[arg(long, value_name = "N", visible_alias = "n")]
    rows: Option<usize>,
    /// Data sets at each correlation [default: 10]
    #[arg(long, value_name = "N")]
    datasets: Option<usize>,
    /// [default: all but impurity_corrected and min_depth]
    #[arg(long, value_name = "M,...", value_delimiter = ',', value_parser = one_of::<Measure>(), ignore_case = true)]
    measure: Vec<Measure>,
    /// Write the report as one self-contained page
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    pub html: Option<PathBuf>,
    /// Write each mean and standard deviation as CSV
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    pub csv: Option<PathBuf>,
    #[command(flatten)]
    pub forest: ForestArguments,
}

impl Sweep {
    pub fn design(&self) -> Result<SweepOptions, Error> {
        fn given_or<T: Clone>(given: &[T], default: Vec<T>) -> Vec<T> {
            if given.is_empty() { default } else { given.to_vec() }
        }
        let default = SweepOptions::default();
        let coefficients = given_or(&self.coefficients, default.coefficients.to_vec()).try_into();
        Ok(SweepOptions {
            coefficients: coefficients
                .map_err(|_| Error::option("coefficients", "must be three numbers"))?,
            noise: self.noise.unwrap_or(default.noise),
            correlations: given_or(&self.correlations, default.correlations),
            rows: self.rows.unwrap_or(default.rows),
            datasets: self.datasets.unwrap_or(default.datasets),
            measure: given_or(&self.measure, default.measure),
        })
    }
}
