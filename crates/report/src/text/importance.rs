//! One measure's values, strongest first.

use silvics_diagnose::{Importance, Results, Value};

use super::page::Page;
use crate::names::{question, rank_range, short_label, unit};
use crate::numbers::{MISSING, counted, figure, percent, points, significant};
use crate::overview::strongest_first;
use crate::safe::shortened;
use crate::tables::{LABEL_WIDTH, Table, row};

const TOP_ROWS: usize = 25;
const MAX_CLASS_COLUMNS: usize = 4;

pub fn table(page: &mut Page, results: &Results, entry: &Importance, all: bool) {
    page.paragraph(&format!("{}. {}", entry.measure, question(entry.measure)));
    if entry.values.iter().all(|value| value.value.is_none()) {
        return page
            .paragraph(&format!("Unavailable: {}.", entry.reason.as_deref().unwrap_or_default()));
    }
    page.paragraph(&format!("{}.", unit(entry.measure, entry.loss)));

    let classes = results.oob.classes.iter().take(MAX_CLASS_COLUMNS);
    let mut rows = vec![row![
        "",
        "value",
        "s.e.",
        "MC s.e.",
        "z",
        "share",
        "% of constant",
        "rank",
        "could be"
    ]];
    rows[0].extend(classes.map(|class| format!("in {}", shortened(&class.label, 6))));
    let order = strongest_first(entry).into_iter().map(|index| &entry.values[index]).enumerate();
    rows.extend(
        order
            .filter(|(place, value)| all || *place < TOP_ROWS || value.is_group())
            .map(|(_, value)| line(entry, value)),
    );
    let table = Table::new(rows.remove(0), rows);
    page.table(&table);

    let hidden = entry.values.len() - table.rows.len();
    if hidden > 0 {
        page.paragraph(&format!(
            "{} not shown; --all lists them.",
            counted(hidden, "weaker predictor")
        ));
    }
    if entry.values[0].by_class.len() > MAX_CLASS_COLUMNS {
        page.paragraph("The other classes are in --csv and --json.");
    }
    if entry.values[0].z.is_some() {
        page.paragraph("z is the value over its Monte Carlo (MC) error. It grows with the trees, and is no test.");
    }
    let incomplete =
        entry.reason.iter().filter(|_| entry.values.iter().any(|value| value.value.is_none()));
    incomplete.chain(&entry.notes).for_each(|note| page.paragraph(&format!("Note: {note}.")));
}

fn line(entry: &Importance, value: &Value) -> Vec<String> {
    let error = |error: Option<f64>| error.map(|error| significant(error, 2)).unwrap_or_default();
    let of_constant = value.value.zip(entry.baseline.filter(|&baseline| baseline > 0.0));
    let mut cells = row![
        short_label(value, LABEL_WIDTH),
        figure(value.value),
        error(value.se),
        error(value.mc_se),
        value.z.map(|z| format!("{z:.1}")).unwrap_or_default(),
        value.share.map(percent).unwrap_or_default(),
        of_constant.map(|(value, baseline)| points(value / baseline)).unwrap_or_default(),
        value.rank.map_or(MISSING.into(), |rank| rank.to_string()),
        rank_range(value),
    ];
    cells.extend(value.by_class.iter().take(MAX_CLASS_COLUMNS).map(|&rise| figure(rise)));
    cells
}
