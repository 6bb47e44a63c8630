//! The tables that the screen and the HTML report share.

use std::collections::BTreeMap;

use silvics_diagnose::{
    ClassResult, Comparison, ImportanceChange, Measure, Part, PartName, Results, Sweep, SweepRow,
};

use crate::losses::{cost_name, loss_name};
use crate::names::{name, rank_range, short_label};
use crate::numbers::{
    MISSING, count, day, figure, percent, points, points_with_error, significant,
};
use crate::overview::Line;
use crate::prose::comparison::{judgement, value_with_error};
use crate::prose::reasons::clause;
use crate::prose::with_error;
use crate::safe::shortened;
use crate::sampling::{holdout_words, ranked_for};

/// A table's first column is at most this wide.
pub const LABEL_WIDTH: usize = 30;
/// More classes than this do not fit across a screen, so each shows only its commonest mistake.
const MAX_CONFUSION_CLASSES: usize = 6;
const MAX_CHANGED_VALUES: usize = 15;
/// A line of the overview refers to at most this many findings.
const MAX_REFERENCES: usize = 3;
/// What a sweep measures at each correlation, in the order of its rows.
pub const SWEEP_PREDICTORS: [&str; 4] = ["x1", "x2", "x3", "x1+x2"];

/// Makes a table's row from any values that can be displayed.
macro_rules! row {
    ($($cell:expr),* $(,)?) => { vec![$($cell.to_string()),*] };
}
pub(crate) use row;

/// A table of text. Its first column names the rows, and the others hold figures.
pub struct Table {
    pub headings: Vec<Vec<String>>,
    pub rows: Vec<Vec<String>>,
}

impl Table {
    pub fn new(heading: Vec<String>, rows: impl IntoIterator<Item = Vec<String>>) -> Self {
        Self { headings: vec![heading], rows: rows.into_iter().collect() }
    }

    /// Returns the columns that hold something besides a heading.
    pub fn filled_columns(&self) -> Vec<usize> {
        let is_filled = |&column: &usize| {
            self.rows.iter().any(|row| row.get(column).is_some_and(|cell| !cell.is_empty()))
        };
        (0..self.headings[0].len()).filter(is_filled).collect()
    }
}

/// Shows each metric of the forest beside that of a constant prediction.
pub fn metrics(results: &Results) -> Table {
    let rounded = |number: Option<f64>, digits| {
        number.map_or(MISSING.into(), |number| significant(number, digits))
    };
    let rows = results.performance.iter().map(|(&loss, metric)| {
        let skill =
            metric.skill.map_or(MISSING.into(), |skill| points_with_error(skill, metric.skill_se));
        row![
            loss_name(loss),
            rounded(metric.value, 4),
            rounded(metric.se, 2),
            rounded(metric.baseline, 4),
            metric.better,
            skill
        ]
    });
    let title =
        results.held_out.as_ref().map_or("Out of bag", |own| holdout_words(&own.holdout).title);
    Table::new(row![title, "forest", "s.e.", "constant", "better", "skill, %"], rows)
}

/// Returns the notes under the metrics, which say what skill is and why any metric is missing.
pub fn metric_notes(results: &Results) -> Vec<String> {
    let mut missing_by_reason: BTreeMap<String, Vec<&str>> = BTreeMap::new();
    for (&loss, metric) in &results.performance {
        if let Some(reason) = &metric.reason {
            missing_by_reason.entry(clause(reason)).or_default().push(loss_name(loss));
        }
    }
    let skill = "Skill is the share of the way from the best constant prediction to a perfect one.";
    let missing = missing_by_reason
        .iter()
        .map(|(reason, losses)| format!("Unavailable ({}): {reason}.", losses.join(", ")));
    let of_training =
        results.held_out.as_ref().map(|_| " That constant is fitted to the training rows.");
    let out_of_bag = results.held_out.as_ref().and_then(|_| results.validation.first()?.points());
    let out_of_bag = out_of_bag.map(|skill| {
        format!(
            "Out of bag, the skill by {} is {}.",
            loss_name(results.main_loss()),
            with_error(skill)
        )
    });
    [format!("{skill}{}", of_training.unwrap_or_default())]
        .into_iter()
        .chain(out_of_bag)
        .chain(missing)
        .collect()
}

/// Shows the performance in each period, or on each of a few clusters.
pub fn parts(results: &Results) -> Table {
    let cells = |part: &Part| {
        let (name, training_ends) = match part.name {
            PartName::Cluster { ref cluster } => (shortened(cluster, LABEL_WIDTH), String::new()),
            PartName::Period { from, to, training_ends, are_dates } => {
                let time = |time: f64| if are_dates { day(time) } else { as_typed(time) };
                let name =
                    if from == to { time(from) } else { format!("{} to {}", time(from), time(to)) };
                (name, time(training_ends))
            }
        };
        row![
            name,
            training_ends,
            count(part.rows),
            significant(part.value, 3),
            part.skill.map_or(MISSING.into(), points),
            significant(part.observed, 3),
            significant(part.predicted, 3)
        ]
    };
    let title = if results.held_out.is_some() { "Period" } else { "Cluster" };
    let [observed, predicted] = if results.oob.classes.len() > 2 {
        ["accuracy", "expected"]
    } else {
        ["observed", "predicted"]
    };
    let heading = row![
        title,
        "trained to",
        "rows",
        loss_name(results.main_loss()),
        "skill, %",
        observed,
        predicted
    ];
    Table::new(heading, results.parts.iter().map(cells))
}

/// Shows for each class what its rows were predicted as.
pub fn confusion(results: &Results) -> Table {
    let classes = &results.oob.classes;
    if classes.len() <= MAX_CONFUSION_CLASSES {
        whole_confusion(classes)
    } else {
        commonest_mistakes(classes)
    }
}

fn whole_confusion(classes: &[ClassResult]) -> Table {
    let mut heading = row!["Class", "rows", "recall"];
    heading.extend(classes.iter().map(|class| format!("as {}", shortened(&class.label, 8))));
    let rows = classes.iter().map(|class| {
        let mut cells = class_cells(class, 12);
        cells.extend(class.predicted.iter().map(|&rows| count(rows)));
        cells
    });
    Table::new(heading, rows)
}

fn commonest_mistakes(classes: &[ClassResult]) -> Table {
    let rows = classes.iter().map(|class| {
        let mut cells = class_cells(class, LABEL_WIDTH);
        let mistakes = classes
            .iter()
            .zip(&class.predicted)
            .filter(|&(other, &rows)| other.label != class.label && rows > 0);
        if let Some((other, &rows)) = mistakes.max_by_key(|&(_, rows)| rows) {
            cells.extend(row![name(&other.label), count(rows)]);
        }
        cells
    });
    Table::new(row!["Class", "rows", "recall", "most often taken for", "rows"], rows)
}

/// Returns the cells that start a class's row: its label, its rows and its recall.
fn class_cells(class: &ClassResult, label_width: usize) -> Vec<String> {
    let recall = class.recall.map_or(MISSING.into(), percent);
    row![shortened(&class.label, label_width), count(class.rows_scored), recall]
}

/// Shows the OOB loss against the number of trees.
pub fn loss_by_trees(results: &Results) -> Table {
    let loss = results.main_loss();
    let rows = results
        .oob
        .by_trees
        .iter()
        .map(|point| row![count(point.trees), figure(point.value), count(point.rows_scored)]);
    Table::new(row!["Trees", loss_name(loss), "rows scored"], rows)
}

/// Sets the measures side by side. The last column refers only to the findings that are shown.
pub fn overview(results: &Results, lines: &[Line<'_>], findings_shown: usize) -> Table {
    let line = |line: &Line<'_>| {
        let share = line.impurity.and_then(|value| value.share).map_or(MISSING.into(), percent);
        let rank = line
            .impurity
            .and_then(|value| value.rank)
            .map_or(MISSING.into(), |rank| rank.to_string());
        let [relied_on, lost] =
            [line.relied_on, line.lost].map(|figure| figure.map_or(MISSING.into(), with_error));
        let see: Vec<String> = line
            .findings
            .iter()
            .filter(|&&number| number <= findings_shown)
            .take(MAX_REFERENCES)
            .map(usize::to_string)
            .collect();
        row![
            short_label(line.value, LABEL_WIDTH),
            share,
            rank,
            relied_on,
            rank_range(line.value),
            lost,
            see.join(",")
        ]
    };
    let corner = if results.importance_is_provisional() { "PROVISIONAL" } else { "" };
    let headings = vec![
        row![corner, "splits on it", "", "relies on it", "its rank", "lost without it", "see"],
        row!["", "impurity", "rank", "permutation", "could be", "drop_column", ""],
    ];
    Table { headings, rows: lines.iter().map(line).collect() }
}

/// Says what unit the overview has, and what unit the findings have if that is another.
pub fn overview_unit(results: &Results) -> String {
    let table_loss = results.leading(Measure::Permutation).and_then(|entry| entry.loss);
    let findings_loss = results.diagnosis.as_ref().map(|diagnosis| diagnosis.loss);
    let [table_unit, findings_unit] = [table_loss, findings_loss]
        .map(|loss| format!("% of a constant's {}", loss.map_or("loss", cost_name)));
    let exception = if findings_unit == table_unit {
        String::new()
    } else {
        format!("; the findings are in {findings_unit}")
    };
    let bars = if results.lacks_error_bars() { "" } else { ", +-1 standard error" };
    let ranked = ranked_for(results)
        .map_or(String::new(), |new_use| format!(" They are measured {new_use}."));
    format!("Figures are skill points, {table_unit}{bars}{exception}.{ranked}")
}

/// Shows each metric in both results of a comparison.
pub fn metric_changes(comparison: &Comparison) -> Table {
    let rows = comparison.performance.iter().map(|change| {
        row![
            loss_name(change.metric),
            value_with_error(change.a),
            value_with_error(change.b),
            judgement(change)
        ]
    });
    Table::new(row!["Out of bag", "A", "B", ""], rows)
}

/// Shows the leading importances in both results of a comparison.
pub fn value_changes(change: &ImportanceChange) -> Table {
    let rows = change.values.iter().take(MAX_CHANGED_VALUES).map(|value| {
        row![
            shortened(&value.predictors.join(" + "), LABEL_WIDTH - 2),
            value_with_error(value.a),
            value_with_error(value.b),
            value.ranks.map_or(String::new(), |(a, b)| format!("{a}, {b}")),
            if value.is_beyond_noise() { "changed" } else { "" }
        ]
    });
    Table::new(row!["", "A", "B", "ranks", ""], rows)
}

/// Shows the means of one measure, with a row for each correlation.
pub fn sweep(sweep: &Sweep, measure: Measure) -> Table {
    let cells = |at_one_correlation: &[SweepRow]| {
        let x1 = &at_one_correlation[0];
        let mut cells = row![x1.correlation];
        cells.extend(at_one_correlation.iter().map(|row| figure(row.mean)));
        cells.extend(x1.limit.map(|limit| figure(Some(limit))));
        cells
    };
    let mut heading = row!["correlation"];
    heading.extend(SWEEP_PREDICTORS.map(String::from));
    heading.push("x1 in the true model".into());
    let chunks = sweep.rows.chunks(SWEEP_PREDICTORS.len());
    Table::new(heading, chunks.filter(|rows| rows[0].measure == measure).map(cells))
}

/// Writes a whole number with every digit, and any other with about seven.
fn as_typed(time: f64) -> String {
    if time.fract() == 0.0 { format!("{time}") } else { format!("{}", time as f32) }
}
