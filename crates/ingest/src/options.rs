//! What a user can say about a file, where the file itself leaves doubt.

use silvics_forest::{Input, NameIndex};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantNames,
)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Decimal {
    /// 1,234.5
    #[strum(to_string = "point", serialize = ".")]
    Point,
    /// 1.234,5
    #[strum(to_string = "comma", serialize = ",")]
    Comma,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantNames,
)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum DateOrder {
    Dmy,
    Mdy,
}

/// How to read a file. `None` and empty lists leave the matter to the evidence in the file.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    pub separator: Option<u8>,
    /// A WHATWG label, such as `windows-1252`. A byte-order mark overrides it.
    pub encoding: Option<String>,
    pub decimal: Option<Decimal>,
    pub date_order: Option<DateOrder>,
    /// The line that names the columns, counted from 1.
    pub header_line: Option<usize>,
    /// These replace the usual spellings of a blank. An empty cell is always a blank.
    pub blanks: Option<Vec<String>>,
    /// A column that the header is known to hold, which tells the header from a title.
    pub expected: Option<String>,
    /// Columns that hold levels, however much they look like numbers or dates.
    pub categorical: Vec<String>,
    /// Columns that will not be used, so that what they hold is no fault.
    pub unused: Vec<String>,
    /// Whether a column with a fault is read as levels, with a note, so that the whole table can be
    /// looked at.
    pub tolerant: bool,
    /// The sheet of a workbook, by name or number.
    pub sheet: Option<String>,
    /// The only columns that will be used, when the table is read for prediction. No row is then
    /// taken for a row of totals.
    pub only: Option<Vec<String>>,
    /// Columns whose kind a model has fixed.
    pub known: Vec<Input>,
    /// Columns that are also returned as they were written, beside the table.
    pub keep: Vec<String>,
}

/// Tells for each of a file's column `names` whether the user `listed` it.
pub(crate) fn mark_listed<'a>(
    names: &[String],
    listed: impl IntoIterator<Item = &'a String>,
) -> Vec<bool> {
    let index = std::cell::LazyCell::new(|| NameIndex::new(names.iter().map(String::as_str)));
    let mut marks = vec![false; names.len()];
    listed.into_iter().filter_map(|name| index.get(name)).for_each(|column| marks[column] = true);
    marks
}

/// Tells whether one of `names` is the column that the header is expected to hold.
pub(crate) fn has_expected_name(names: &[String], options: &ReadOptions) -> bool {
    mark_listed(names, &options.expected).contains(&true)
}
