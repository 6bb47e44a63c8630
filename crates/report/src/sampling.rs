//! All that a report says about each way to sample rows or to hold them out. A new one needs an
//! entry in [`words`] or in [`holdout_words`].

use silvics_diagnose::{Change, Copies, DataSummary, Holdout, Results, Sampling};

use crate::names::name;
use crate::numbers::counted;
use crate::prose::{joined, some_names};

/// The two uses of a forest that a scheme tells apart, each as it follows "skill is 90".
pub struct Uses {
    /// The use that plain OOB rows stand for.
    pub familiar: String,
    /// The use that the scheme stands for.
    pub new: String,
}

impl Uses {
    fn new(familiar: impl Into<String>, new: impl Into<String>) -> Self {
        Self { familiar: familiar.into(), new: new.into() }
    }
}

pub struct SamplingWords {
    /// What is drawn, as in "0.5 of the rows".
    pub drawn: String,
    /// What the scheme assumes of the rows, as it stands in a heading.
    pub assumption: String,
    pub uses: Uses,
}

/// Words a scheme. The heading's words need the `data` that it sampled.
pub fn words(sampling: &Sampling, data: Option<&DataSummary>) -> SamplingWords {
    let count = data.and_then(|data| data.clusters);
    let clusters = count.map_or("clusters".into(), |count| counted(count, "cluster"));
    let (drawn, assumption, uses) = match sampling {
        Sampling::Rows => (
            "rows".into(),
            "rows taken as independent".into(),
            Uses::new("out of bag", "out of bag"),
        ),
        Sampling::Clusters { column } => (
            format!("clusters of {column}"),
            format!("{clusters} sampled by {}", name(column)),
            Uses::new(
                format!("for further rows of a known {}", name(column)),
                format!("for a new {}", name(column)),
            ),
        ),
        Sampling::Ties { columns } => (
            format!("clusters that agree in {}", columns.join(", ")),
            format!("{clusters} sampled, whose rows agree in {}", some_names(columns, 3)),
            Uses::new("for further rows of known units", "for new units"),
        ),
        Sampling::Runs { rows } => (
            format!("runs of {rows} rows"),
            format!("runs of {} sampled whole", counted(*rows, "row")),
            Uses::new("for rows amid known ones", "for new stretches of the file"),
        ),
        Sampling::Copies { likeness } => (
            format!("sets of {likeness} copies"),
            format!("{clusters} of {likeness} copies sampled"),
            match likeness {
                Copies::Exact => Uses::new("for rows whose copies are known", "for new rows"),
                Copies::Near => Uses::new("for rows whose near copies are known", "for new units"),
            },
        ),
    };
    SamplingWords { drawn, assumption, uses }
}

pub struct HoldoutWords {
    /// The heading of a table of metrics.
    pub title: &'static str,
    /// How the rows are scored, as it follows "scored".
    pub manner: String,
    /// Why a row may be left out of the scoring.
    pub lack: &'static str,
    pub uses: Uses,
}

pub fn holdout_words(holdout: &Holdout) -> HoldoutWords {
    match holdout {
        Holdout::Time { column, gap } => {
            let after_gap =
                if *gap > 0.0 { format!(", after a gap of {gap}") } else { String::new() };
            HoldoutWords {
                title: "Forward in time",
                manner: format!(
                    "forward in {}{after_gap}, each period from its own past",
                    name(column)
                ),
                lack: "no time",
                uses: Uses::new("for times amid those of the table", "for the future"),
            }
        }
        Holdout::Space { columns: [x, y] } => HoldoutWords {
            title: "In new areas",
            manner: format!("in blocks of {} and {}, each from the other blocks", name(x), name(y)),
            lack: "no place",
            uses: Uses::new("near the places in the table", "for new areas"),
        },
        Holdout::Test => HoldoutWords {
            title: "On the test table",
            manner: "in the test table".into(),
            lack: "no target or no weight",
            uses: Uses::new("out of bag", "on the test table"),
        },
    }
}

/// Returns the uses that `change` tells apart, if it is a scheme.
pub fn uses(change: &Change) -> Option<Uses> {
    match change {
        Change::Sample(sampling) => Some(words(sampling, None).uses),
        Change::HoldOut(holdout) => Some(holdout_words(holdout).uses),
        Change::Drop(_)
        | Change::Categorical(_)
        | Change::Trees(_)
        | Change::MinLeaf(_)
        | Change::Loss(_) => None,
    }
}

/// Says what all the schemes among `changes` stand for, as in "for a new site and for the future".
pub fn new_use(changes: &[Change]) -> String {
    joined(changes.iter().filter_map(uses).map(|uses| uses.new))
}

/// Says what the importances hold for, if a diagnosis confirmed a scheme and ranked under it.
pub fn ranked_for(results: &Results) -> Option<String> {
    results.ranked_under().map(|ranked| new_use(&ranked.changes))
}

/// Says which rows were scored, as in "out-of-bag Brier score".
pub fn scored_rows(results: &Results) -> &'static str {
    if results.held_out.is_some() { "held-out" } else { "out-of-bag" }
}
