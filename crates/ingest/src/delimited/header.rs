//! Finding a file's separator and its header.

use csv_nose::{Quote, Sniffer};
use silvics_forest::Table;

use super::{Delimited, Layout, line_of_record, reader, records};
use crate::options::has_expected_name;
use crate::source::line_at;
use crate::{Error, ReadOptions, Result};

const SEPARATORS: [u8; 4] = *b",;\t|";
/// This many rows are looked at. A header further down needs `--header-line`.
const SAMPLE_ROWS: usize = 60;
/// Fewer rows are looked at if they pass this size, but never fewer than the two minimums below.
const SAMPLE_BYTES: usize = 1 << 17;
const MIN_SAMPLE_ROWS: usize = 5;
const MIN_SNIFFED_LINE_ENDS: usize = 8;

impl<'a> Delimited<'a> {
    /// Finds the separator and the header of a file that starts with `text`.
    pub fn open(text: &'a [u8], options: &ReadOptions) -> Result<Self> {
        let mut start = match options.header_line {
            Some(line) if line > 1 => start_of_line(text, line),
            _ => 0,
        };
        let declared = declared_separator(&text[start..]);
        if declared.is_some() {
            start += "sep=,".len();
        }
        let separator =
            options.separator.or(declared).unwrap_or_else(|| sniff(&text[start..], options));

        let Sample { rows, offsets } = Sample::new(text, start, separator)?;
        let header = if options.header_line.is_some() { 0 } else { find_header(&rows, options) };
        if rows.len() <= header + 1 {
            return Err(Error::Empty(if rows.is_empty() {
                "table"
            } else {
                "rows below its header"
            }));
        }
        let mut names = rows[header].clone();
        if lacks_name_for_row_names(names.len(), &rows[header + 1..]) {
            names.insert(0, String::new());
        }
        // With one column, even an empty row below the header may be a blank.
        let body_start = if names.len() == 1 {
            offsets[header] + end_of_first_row(&text[offsets[header]..], separator)
        } else {
            offsets[header + 1]
        };
        let layout =
            Layout { separator, names, header_line: line_of_record(text, offsets[header]) };
        Ok(Self { layout, text, body_start, lines_before: 0, has_title: header > 0 })
    }
}

/// The first rows of a file that hold something.
struct Sample {
    rows: Vec<Vec<String>>,
    /// Where each of them starts in the text.
    offsets: Vec<usize>,
}

impl Sample {
    fn new(text: &[u8], start: usize, separator: u8) -> Result<Self> {
        let mut sample = Self { rows: Vec::new(), offsets: Vec::new() };
        for (offset, record) in records(&text[start..], separator).take(SAMPLE_ROWS) {
            if record.len() > Table::MAX_COLUMNS {
                let limit = Table::MAX_COLUMNS;
                return Err(Error::Limit(format!("the file has more than {limit} columns")));
            }
            sample.rows.push(cells(&record));
            sample.offsets.push(start + offset);
            if offset > SAMPLE_BYTES && sample.rows.len() >= MIN_SAMPLE_ROWS {
                break;
            }
        }
        Ok(sample)
    }
}

/// Reads a first line such as `sep=;`, with which Excel names the separator.
fn declared_separator(text: &[u8]) -> Option<u8> {
    match *text {
        [b's', b'e', b'p', b'=', separator, b'\r' | b'\n', ..] => Some(separator),
        _ => None,
    }
}

fn end_of_first_row(text: &[u8], separator: u8) -> usize {
    let mut reader = reader(text, separator);
    reader.byte_records().next();
    reader.position().byte() as usize
}

fn cells(record: &csv::ByteRecord) -> Vec<String> {
    record.iter().map(|cell| String::from_utf8_lossy(cell).trim().to_owned()).collect()
}

/// Returns the offset at which a line starts, with the lines counted from 1.
fn start_of_line(text: &[u8], line: usize) -> usize {
    let starts = memchr::memchr2_iter(b'\n', b'\r', text).map(|end| end + 1);
    let starts: Vec<usize> = starts.take(2 * line.min(text.len())).collect();
    let index = starts.partition_point(|&start| line_at(text, start) < line);
    starts.get(index).copied().unwrap_or(text.len())
}

/// Returns the first lines of `text`, or all of it if it is short.
fn first_lines(text: &[u8]) -> &[u8] {
    if text.len() < SAMPLE_BYTES {
        return text;
    }
    let line_ends = memchr::memchr2_iter(b'\n', b'\r', text).take(2 * SAMPLE_ROWS).enumerate();
    let last = line_ends
        .take_while(|&(line, end)| line < MIN_SNIFFED_LINE_ENDS || end < SAMPLE_BYTES)
        .last();
    &text[..last.map_or(0, |(_, end)| end)]
}

/// Chooses the separator from the evidence of the first lines.
fn sniff(text: &[u8], options: &ReadOptions) -> u8 {
    let sample = first_lines(text);
    let mut present: Vec<u8> =
        SEPARATORS.into_iter().filter(|byte| sample.contains(byte)).collect();
    // The right separator leaves the name of the expected column in a cell of its own.
    let isolates_name = |&separator: &u8| {
        records(sample, separator).any(|(_, row)| has_expected_name(&cells(&row), options))
    };
    if present.len() > 1 && present.iter().any(isolates_name) {
        present.retain(isolates_name);
    }
    // Starting the sniffer takes longer than reading a small file, so it is asked only to choose.
    let choose = || Sniffer::new().quote(Quote::Some(b'"')).sniff_bytes(sample).ok();
    let chosen = (present.len() > 1).then(choose).flatten().map(|found| found.dialect.delimiter);
    chosen.filter(|byte| present.contains(byte)).or(present.first().copied()).unwrap_or(b',')
}

/// Returns the index of the header among a table's first rows. It is the first row that fills more
/// than half of the table's usual width, as a title does not, and by preference one with the
/// expected name.
fn find_header(rows: &[Vec<String>], options: &ReadOptions) -> usize {
    let filled = |row: &Vec<String>| row.iter().filter(|cell| !cell.is_empty()).count();
    let mut widths: Vec<usize> = rows.iter().map(filled).collect();
    widths.sort_unstable();
    let width = widths.get(widths.len() * 3 / 4).copied().unwrap_or(0);
    let fields = rows.last().map_or(0, Vec::len);
    let is_comment = |row: &Vec<String>| {
        row[0].starts_with('#') && filled(row) != width && filled(row) != fields
    };
    let is_wide = |row: &Vec<String>| {
        let unnamed_first = row.len() > 1 && row[0].is_empty();
        2 * (filled(row) + usize::from(unnamed_first)) > width && !is_comment(row)
    };
    let with_expected_name =
        rows.iter().position(|row| is_wide(row) && has_expected_name(row, options));
    with_expected_name.or_else(|| rows.iter().position(is_wide)).unwrap_or(0)
}

/// Tells whether the rows start with row numbers for which the header has no cell, as R's
/// `write.table` writes them.
fn lacks_name_for_row_names(names: usize, rows: &[Vec<String>]) -> bool {
    let numbers: Option<Vec<u64>> = rows.iter().map(|row| row[0].parse().ok()).collect();
    rows.len() > 1
        && rows.iter().all(|row| row.len() == names + 1)
        && rows.iter().any(|row| !row[names].is_empty())
        && numbers.is_some_and(|numbers| numbers.is_sorted_by(|a, b| a < b))
}
