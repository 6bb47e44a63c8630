//! One measure's values, strongest first.

use silvics_diagnose::{Importance, Results, Value};

use super::page::Page;
use crate::measures;
use crate::names::{rank_range, short_label};
use crate::numbers::{MISSING, counted, figure, percent, points, significant};
use crate::overview::strongest_first;
use crate::prose::reasons::clause;
use crate::safe::shortened;
use crate::tables::{LABEL_WIDTH, Table, row};

const TOP_ROWS: usize = 25;
const MAX_CLASS_COLUMNS: usize = 4;

/// Adds one measure to `page`: its question, its unit, its values and any notes.
pub fn table(page: &mut Page, results: &Results, entry: &Importance, all: bool) {
    let words = measures::words(entry.measure);
    page.paragraph(&format!("{}. {}", entry.measure, words.question));
    if entry.values.iter().all(|value| value.value.is_none()) {
        page.paragraph(&format!(
            "Unavailable: {}.",
            entry.reason.as_ref().map(clause).unwrap_or_default()
        ));
        return;
    }
    page.paragraph(&format!("{}.", words.unit(entry.loss)));
    let table = values(results, entry, all);
    page.table(&table);
    notes(page, entry, entry.values.len() - table.rows.len());
}

/// Makes a row for each group, and for the strongest predictors or `all` of them.
fn values(results: &Results, entry: &Importance, all: bool) -> Table {
    let mut heading =
        row!["", "value", "s.e.", "MC s.e.", "z", "share", "% of constant", "rank", "could be"];
    let classes = results.oob.classes.iter().take(MAX_CLASS_COLUMNS);
    heading.extend(classes.map(|class| format!("in {}", shortened(&class.label, 6))));
    let rows = strongest_first(entry)
        .into_iter()
        .map(|index| &entry.values[index])
        .enumerate()
        .filter(|(place, value)| all || *place < TOP_ROWS || value.is_group())
        .map(|(_, value)| line(entry, value));
    Table::new(heading, rows)
}

fn notes(page: &mut Page, entry: &Importance, rows_left_out: usize) {
    if rows_left_out > 0 {
        let predictors = counted(rows_left_out, "weaker predictor");
        page.paragraph(&format!("{predictors} not shown; --all lists them."));
    }
    if entry.values[0].by_class.len() > MAX_CLASS_COLUMNS {
        page.paragraph("The other classes are in --csv and --json.");
    }
    if entry.values[0].z.is_some() {
        page.paragraph("z is the value over its Monte Carlo (MC) error. It grows with the trees, and is no test.");
    }
    let lacks_a_value = entry.values.iter().any(|value| value.value.is_none());
    let reason = entry.reason.iter().filter(|_| lacks_a_value);
    for note in reason.chain(&entry.notes).map(clause) {
        page.paragraph(&format!("Note: {note}."));
    }
}

fn line(entry: &Importance, value: &Value) -> Vec<String> {
    let error = |error: Option<f64>| error.map(|error| significant(error, 2)).unwrap_or_default();

    let mut cells = row![
        short_label(value, LABEL_WIDTH),
        figure(value.value),
        error(value.se),
        error(value.mc_se),
        value.z.map(|z| format!("{z:.1}")).unwrap_or_default(),
        value.share.map(percent).unwrap_or_default(),
        entry.share_of_baseline(value).map(points).unwrap_or_default(),
        value.rank.map_or(MISSING.into(), |rank| rank.to_string()),
        rank_range(value),
    ];
    cells.extend(value.by_class.iter().take(MAX_CLASS_COLUMNS).map(|&rise| figure(rise)));
    cells
}
