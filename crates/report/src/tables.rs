//! The tables that the screen and the HTML report share.

use silvics_diagnose::{ClassResult, Comparison, ImportanceChange, Measure, Results, Sweep};

use crate::names::{cost_name, loss_name, name, rank_range, short_label};
use crate::numbers::{MISSING, count, figure, percent, points_with_error, significant};
use crate::overview::Line;
use crate::prose::comparison::{judgement, shown};
use crate::prose::verdict::Standing;
use crate::prose::with_error;
use crate::safe::shortened;

/// The widest that a table's first column gets.
pub const LABEL_WIDTH: usize = 30;
/// More classes than this do not fit across a screen, so each shows only its commonest mistake.
const MAX_CONFUSION_CLASSES: usize = 6;
const CHANGED_ROWS: usize = 15;

/// A table's row from anything that can be shown.
macro_rules! row {
    ($($cell:expr),* $(,)?) => { vec![$($cell.to_string()),*] };
}
pub(crate) use row;

/// The first column names the rows, and the others hold figures.
pub struct Table {
    pub headings: Vec<Vec<String>>,
    pub rows: Vec<Vec<String>>,
}

impl Table {
    pub fn new(heading: Vec<String>, rows: impl IntoIterator<Item = Vec<String>>) -> Self {
        Self { headings: vec![heading], rows: rows.into_iter().collect() }
    }

    /// The columns that hold something besides a heading.
    pub fn filled_columns(&self) -> Vec<usize> {
        let is_filled = |&column: &usize| {
            self.rows.iter().any(|row| row.get(column).is_some_and(|cell| !cell.is_empty()))
        };
        (0..self.headings[0].len()).filter(is_filled).collect()
    }
}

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
    Table::new(row!["Out of bag", "forest", "s.e.", "constant", "better", "skill, %"], rows)
}

/// What skill is, and why any metric is missing.
pub fn metric_notes(results: &Results) -> Vec<String> {
    let mut reasons: Vec<&String> =
        results.performance.values().filter_map(|metric| metric.reason.as_ref()).collect();
    reasons.sort();
    reasons.dedup();
    let note = |reason: &String| {
        let lacking =
            results.performance.iter().filter(|(_, metric)| metric.reason.as_ref() == Some(reason));
        format!(
            "Unavailable ({}): {reason}.",
            lacking.map(|(&loss, _)| loss_name(loss)).collect::<Vec<_>>().join(", ")
        )
    };
    let skill = "Skill is the share of the way from the best constant prediction to a perfect one.";
    [skill.into()].into_iter().chain(reasons.into_iter().map(note)).collect()
}

pub fn confusion(results: &Results) -> Table {
    let classes = &results.oob.classes;
    let whole = classes.len() <= MAX_CONFUSION_CLASSES;
    let mut heading = row!["Class", "rows", "recall"];
    match whole {
        true => {
            heading.extend(classes.iter().map(|class| format!("as {}", shortened(&class.label, 8))))
        }
        false => heading.extend(row!["most often taken for", "rows"]),
    }
    let line = |(own, class): (usize, &ClassResult)| {
        let label = shortened(&class.label, if whole { 12 } else { LABEL_WIDTH });
        let mut cells =
            row![label, count(class.rows_scored), class.recall.map_or(MISSING.into(), percent)];
        let mistakes = classes
            .iter()
            .zip(&class.predicted)
            .enumerate()
            .filter(|&(other, (_, &rows))| other != own && rows > 0);
        match mistakes.max_by_key(|&(_, (_, rows))| rows) {
            _ if whole => cells.extend(class.predicted.iter().map(|&rows| count(rows))),
            Some((_, (other, &rows))) => cells.extend(row![name(&other.label), count(rows)]),
            None => {}
        }
        cells
    };
    Table::new(heading, classes.iter().enumerate().map(line))
}

pub fn loss_by_trees(results: &Results) -> Table {
    let loss = results.main_loss();
    let rows = results
        .oob
        .by_trees
        .iter()
        .map(|point| row![count(point.trees), figure(point.value), count(point.rows_scored)]);
    Table::new(row!["Trees", loss_name(loss), "rows scored"], rows)
}

/// It refers to the first `findings` findings only.
pub fn overview(results: &Results, lines: &[Line<'_>], findings: usize) -> Table {
    let line = |line: &Line<'_>| {
        let share = line.impurity.and_then(|value| value.share).map_or(MISSING.into(), percent);
        let rank = line
            .impurity
            .and_then(|value| value.rank)
            .map_or(MISSING.into(), |rank| rank.to_string());
        let [relied_on, lost] =
            [line.relied_on, line.lost].map(|figure| figure.map_or(MISSING.into(), with_error));
        let see: Vec<String> = line
            .see
            .iter()
            .filter(|&&number| number <= findings)
            .take(3)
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
    let corner = if Standing::of(results).is_provisional() { "PROVISIONAL" } else { "" };
    let headings = vec![
        row![corner, "splits on it", "", "relies on it", "its rank", "lost without it", "see"],
        row!["", "impurity", "rank", "permutation", "could be", "drop_column", ""],
    ];
    Table { headings, rows: lines.iter().map(line).collect() }
}

pub fn overview_unit(results: &Results) -> String {
    let own = results.diagnosis.as_ref().map(|diagnosis| diagnosis.loss);
    let leading = results.leading(Measure::Permutation).and_then(|entry| entry.loss);
    let [own_unit, unit] =
        [own, leading].map(|loss| format!("% of a constant's {}", loss.map_or("loss", cost_name)));
    let findings =
        if own_unit == unit { String::new() } else { format!("; the findings are in {own_unit}") };
    format!("Figures are skill points, {unit}, +-1 standard error{findings}.")
}

pub fn metric_changes(comparison: &Comparison) -> Table {
    let rows = comparison.performance.iter().map(|change| {
        row![loss_name(change.metric), shown(change.a), shown(change.b), judgement(change)]
    });
    Table::new(row!["Out of bag", "A", "B", ""], rows)
}

pub fn value_changes(change: &ImportanceChange) -> Table {
    let rows = change.values.iter().take(CHANGED_ROWS).map(|own| {
        let ranks = own.ranks.map_or(String::new(), |(a, b)| format!("{a}, {b}"));
        let mark = if own.rank_beyond_noise || own.value_beyond_noise { "changed" } else { "" };
        row![
            shortened(&own.predictors.join(" + "), LABEL_WIDTH - 2),
            shown(own.a),
            shown(own.b),
            ranks,
            mark
        ]
    });
    Table::new(row!["", "A", "B", "ranks", ""], rows)
}

pub fn sweep(sweep: &Sweep, measure: Measure) -> Table {
    let lines = sweep.rows.chunks(4).filter(|line| line[0].measure == measure).map(|line| {
        let (means, limit) = (
            line.iter().map(|row| figure(row.mean)),
            line[0].limit.map(|limit| figure(Some(limit))),
        );
        [line[0].correlation.to_string()].into_iter().chain(means).chain(limit).collect()
    });
    Table::new(row!["correlation", "x1", "x2", "x3", "x1+x2", "x1 in the true model"], lines)
}
