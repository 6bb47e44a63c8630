//! CSV and its relatives.

mod body;
mod header;

use csv::{ByteRecord, Reader, ReaderBuilder};

use crate::raw::RawTable;
use crate::source::line_at;
use crate::{Decimal, Note, ReadOptions, Result};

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
    titled: bool,
}

impl<'a> Delimited<'a> {
    pub fn continuing(text: &'a [u8], layout: Layout, lines_before: usize) -> Self {
        Self { layout, text, body_start: 0, lines_before, titled: false }
    }

    pub fn has_expected(&self, options: &ReadOptions) -> bool {
        crate::options::mark_listed(&self.layout.names, &options.expected).contains(&true)
    }

    pub fn read(
        &self,
        options: &ReadOptions,
        runtime: &silvics_forest::Runtime,
    ) -> Result<RawTable> {
        let skipped = self.titled && options.header_line.is_none();
        let empty_rows =
            options.only.as_ref().map(|_| self.rows_of_separators()).filter(|&rows| rows > 0);
        Ok(RawTable {
            names: self.layout.names.clone(),
            columns: body::read(self, options, runtime)?,
            usual_decimal: (self.layout.separator == b',').then_some(Decimal::Point),
            notes: skipped
                .then_some(Note::TitleSkipped(self.layout.header_line))
                .into_iter()
                .chain(empty_rows.map(Note::EmptyRows))
                .collect(),
        })
    }

    /// A spreadsheet writes an empty row like this, but pandas a row of blanks, which wants a prediction.
    fn rows_of_separators(&self) -> usize {
        let lines =
            self.text[self.body_start..].split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii_end);
        lines
            .filter(|line| {
                !line.is_empty() && line.iter().all(|&byte| byte == self.layout.separator)
            })
            .count()
    }

    /// The line of a data row. It reads the file again, so it is for errors only.
    pub fn line_of(&self, row: usize) -> Option<usize> {
        let (offset, _) =
            records(&self.text[self.body_start..], self.layout.separator).nth(row - 1)?;
        Some(self.line(self.body_start + offset))
    }

    /// The line of the record at `offset`, which may point at line ends before it.
    fn line(&self, offset: usize) -> usize {
        let gap = self.text[offset..].iter().take_while(|byte| b"\r\n".contains(byte)).count();
        self.lines_before + line_at(self.text, offset + gap)
    }
}

fn reader(text: &[u8], separator: u8) -> Reader<&[u8]> {
    ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(text)
}

/// Where the last row starts, which may not be whole yet.
pub fn start_of_last_row(text: &[u8], separator: u8) -> usize {
    let (mut reader, mut record, mut start) = (reader(text, separator), ByteRecord::new(), 0);
    while reader.read_byte_record(&mut record).unwrap_or(false) {
        start = record.position().map_or(0, |at| at.byte() as usize);
    }
    start
}

fn is_empty_row(record: &ByteRecord) -> bool {
    record.as_slice().trim_ascii_start().is_empty()
}

/// The rows that hold something, each with its offset.
fn records(text: &[u8], separator: u8) -> impl Iterator<Item = (usize, ByteRecord)> {
    let offset = |record: &ByteRecord| record.position().map_or(0, |at| at.byte() as usize);
    // A flexible reader of bytes in memory has no way to fail.
    let rows = reader(text, separator).into_byte_records().map_while(std::result::Result::ok);
    rows.filter(|record| !is_empty_row(record)).map(move |record| (offset(&record), record))
}
