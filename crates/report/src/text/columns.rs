//! How each column of a file was read.

use silvics_diagnose::{ColumnSummary, Kind};

use super::page::Page;
use crate::names::name;
use crate::numbers::{count, counted, day};
use crate::safe::shortened;
use crate::tables::{LABEL_WIDTH, Table, row};

/// Lays out a table with a row for each column of a file.
pub fn columns(columns: &[ColumnSummary], rows: usize, title: &str) -> String {
    let line = |column: &ColumnSummary| {
        row![
            shortened(&column.name, LABEL_WIDTH - 4),
            column.kind,
            count(column.distinct),
            count(column.missing),
            values(column)
        ]
    };
    let mut page = Page::default();
    page.paragraph(&format!(
        "silvics {}: {} and {}",
        name(title),
        counted(rows, "row"),
        counted(columns.len(), "column")
    ));
    page.gap();
    page.table(&Table::new(
        row!["", "read as", "distinct", "blank", "range, or commonest levels"],
        columns.iter().map(line),
    ));
    page.finish()
}

/// Gives a column's range, or its commonest levels if it has no range.
fn values(column: &ColumnSummary) -> String {
    let Some((low, high)) = column.range else {
        return shortened(&column.commonest.join(", "), 40);
    };
    let written = |value: f64| {
        if column.kind == Kind::Date {
            day(value)
        } else {
            shortened(&format!("{value:?}"), 19).trim_end_matches(".0").into()
        }
    };
    format!("{} to {}", written(low), written(high))
}

/// Warns that `rows` rows to be predicted have a level that the training data lacked.
pub fn unseen_levels(column: &str, rows: usize) -> String {
    format!(
        "column \"{}\" has a level that the forest never saw in {}; at each split on it they follow the larger side",
        name(column),
        counted(rows, "row")
    )
}

/// Warns that two levels of a column look like spellings of one.
pub fn spellings(column: &str, [first, second]: [&str; 2]) -> String {
    format!(
        "column {column:?} has both {first:?} and {second:?}; they were kept apart, so correct the \
         data or set merge_spellings if they are one level"
    )
}
