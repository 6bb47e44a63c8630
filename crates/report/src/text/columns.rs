//! How each column of a file was read.

use silvics_diagnose::{ColumnSummary, Kind};

use super::page::Page;
use crate::names::name;
use crate::numbers::{count, counted, day};
use crate::safe::shortened;
use crate::tables::{LABEL_WIDTH, Table, row};

pub fn columns(columns: &[ColumnSummary], rows: usize, title: &str) -> String {
    let line = |column: &ColumnSummary| {
        let end = |value: f64| {
            if column.kind == Kind::Date {
                day(value)
            } else {
                shortened(&format!("{value:?}"), 19).trim_end_matches(".0").into()
            }
        };
        let levels = || shortened(&column.commonest.join(", "), 40);
        let values = column
            .range
            .map_or_else(levels, |(low, high)| format!("{} to {}", end(low), end(high)));
        row![
            shortened(&column.name, LABEL_WIDTH - 4),
            column.kind,
            count(column.distinct),
            count(column.missing),
            values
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

pub fn unseen_levels(column: &str, rows: usize) -> String {
    format!(
        "column \"{}\" has a level that the forest never saw in {}; at each split on it they follow the larger side",
        name(column),
        counted(rows, "row")
    )
}

pub fn spellings(column: &str, [first, second]: [&str; 2]) -> String {
    format!(
        "column {column:?} has both {first:?} and {second:?}; they were kept apart, so correct the \
         data if they are one level"
    )
}
