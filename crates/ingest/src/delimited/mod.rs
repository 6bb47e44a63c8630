//! CSV and its relatives.

mod body;
mod header;

use csv::{ByteRecord, Reader, ReaderBuilder};
use silvics_forest::Runtime;

use crate::options::has_expected_name;
use crate::raw::RawTable;
use crate::source::line_at;
use crate::typing::{self, Conventions};
use crate::{Decimal, Note, ReadOptions, Reading, Result};

/// What the top of a file tells about its rows.
pub struct Layout {
    pub separator: u8,
    names: Vec<String>,
    header_line: usize,
}

/// A file, or a later part of one, whose layout is known.
pub struct Delimited<'a> {
    pub layout: Layout,
    text: &'a [u8],
    body_start: usize,
    lines_before: usize,
    /// Whether something stands above the header.
    has_title: bool,
}

impl<'a> Delimited<'a> {
    /// Takes `text` as a later part of a file, which has no header.
    pub fn continuing(text: &'a [u8], layout: Layout, lines_before: usize) -> Self {
        Self { layout, text, body_start: 0, lines_before, has_title: false }
    }

    pub fn has_expected_column(&self, options: &ReadOptions) -> bool {
        has_expected_name(&self.layout.names, options)
    }

    /// Reads the rows as a table. For a later part of a file, `rows_before` and `conventions` carry
    /// over what the earlier parts held.
    pub fn read(
        &self,
        rows_before: usize,
        conventions: &mut Conventions,
        options: &ReadOptions,
        runtime: &Runtime,
    ) -> Result<Reading> {
        let raw = RawTable {
            names: self.layout.names.clone(),
            columns: body::read(self, options, runtime)?,
            usual_decimal: (self.layout.separator == b',').then_some(Decimal::Point),
            notes: self.notes(options),
        };
        typing::interpret(raw, conventions, options, runtime)
            .map_err(|error| error.locate(rows_before, |row| self.line_of(row)))
    }

    /// Tells of the lines that were passed over.
    fn notes(&self, options: &ReadOptions) -> Vec<Note> {
        let mut notes = Vec::new();
        if self.has_title && options.header_line.is_none() {
            notes.push(Note::TitleSkipped(self.layout.header_line));
        }
        let empty_rows = if options.only.is_some() { self.rows_of_separators() } else { 0 };
        if empty_rows > 0 {
            notes.push(Note::EmptyRows(empty_rows));
        }
        notes
    }

    /// Counts the rows that hold only separators. A spreadsheet writes an empty row like this, so
    /// they are skipped. But pandas writes a row of blanks alike, and its user expects a prediction
    /// for it.
    fn rows_of_separators(&self) -> usize {
        let lines =
            self.text[self.body_start..].split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii_end);
        lines
            .filter(|line| {
                !line.is_empty() && line.iter().all(|&byte| byte == self.layout.separator)
            })
            .count()
    }

    /// Finds the line of a data row. It reads the text again, so it is meant for errors only.
    fn line_of(&self, row: usize) -> Option<usize> {
        let (offset, _) =
            records(&self.text[self.body_start..], self.layout.separator).nth(row - 1)?;
        Some(self.line(self.body_start + offset))
    }

    /// Returns the line in the whole file of the record at `offset`.
    fn line(&self, offset: usize) -> usize {
        self.lines_before + line_of_record(self.text, offset)
    }
}

/// Returns the line of the record at `offset`, which may point at line ends before that record.
fn line_of_record(text: &[u8], offset: usize) -> usize {
    let line_ends = text[offset..].iter().take_while(|byte| b"\r\n".contains(byte)).count();
    line_at(text, offset + line_ends)
}

fn reader(text: &[u8], separator: u8) -> Reader<&[u8]> {
    ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(text)
}

/// Finds where the last row starts. In a part of a file, that row may not be whole yet.
pub fn start_of_last_row(text: &[u8], separator: u8) -> usize {
    let mut reader = reader(text, separator);
    let mut record = ByteRecord::new();
    let mut start = 0;
    while reader.read_byte_record(&mut record).unwrap_or(false) {
        start = offset(&record);
    }
    start
}

/// Returns where a record starts in the text that it was read from.
#[inline]
fn offset(record: &ByteRecord) -> usize {
    record.position().map_or(0, |at| at.byte() as usize)
}

fn is_empty_row(record: &ByteRecord) -> bool {
    record.as_slice().trim_ascii_start().is_empty()
}

/// Returns the rows that hold something, each with its offset.
fn records(text: &[u8], separator: u8) -> impl Iterator<Item = (usize, ByteRecord)> {
    // A flexible reader of bytes in memory has no way to fail.
    let rows = reader(text, separator).into_byte_records().map_while(std::result::Result::ok);
    rows.filter(|record| !is_empty_row(record)).map(|record| (offset(&record), record))
}
