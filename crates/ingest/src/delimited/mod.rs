//! CSV and its relatives.

mod body;
mod header;

use csv::{ByteRecord, Reader, ReaderBuilder};

use crate::raw::RawTable;
use crate::source::line_at;
use crate::{Decimal, Note, ReadOptions, Result};

/// A file whose separator and header are known.
pub struct Delimited<'a> {
    text: &'a [u8],
    separator: u8,
    names: Vec<String>,
    header_start: usize,
    body_start: usize,
}

impl<'a> Delimited<'a> {
    pub fn read(
        &self,
        options: &ReadOptions,
        runtime: &silvics_forest::Runtime,
    ) -> Result<RawTable> {
        let titled = !self.text[..self.header_start].trim_ascii().is_empty();
        let skipped = titled && options.header_line.is_none();
        Ok(RawTable {
            names: self.names.clone(),
            columns: body::read(self, options, runtime)?,
            usual_decimal: (self.separator == b',').then_some(Decimal::Point),
            notes: skipped
                .then(|| Note::TitleSkipped(self.line(self.header_start)))
                .into_iter()
                .collect(),
        })
    }

    /// The line of a data row. It reads the file again, so it is for errors only.
    pub fn line_of(&self, row: usize) -> Option<usize> {
        let (offset, _) = records(&self.text[self.body_start..], self.separator).nth(row - 1)?;
        Some(self.line(self.body_start + offset))
    }

    /// The line of the record at `offset`, which may point at line ends before it.
    fn line(&self, offset: usize) -> usize {
        let gap = self.text[offset..].iter().take_while(|byte| b"\r\n".contains(byte)).count();
        line_at(self.text, offset + gap)
    }
}

fn reader(text: &[u8], separator: u8) -> Reader<&[u8]> {
    ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(text)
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
