//! Finding a file's separator and its header.

use csv_nose::{Quote, Sniffer};
use silvics_forest::Table;

use super::{Delimited, Layout, reader, records};
use crate::options::mark_listed;
use crate::source::line_at;
use crate::{Error, ReadOptions, Result};

const SEPARATORS: [u8; 4] = *b",;\t|";
/// The rows that are looked at. A header further down needs `--header-line`.
const SAMPLE_ROWS: usize = 60;
const SAMPLE_BYTES: usize = 1 << 17;

impl<'a> Delimited<'a> {
    pub fn open(text: &'a [u8], options: &ReadOptions) -> Result<Self> {
        let mut start = match options.header_line {
            Some(line) if line > 1 => start_of_line(text, line),
            _ => 0,
        };
        // Excel writes and reads this first line to name the separator.
        let declared = match text[start..] {
            [b's', b'e', b'p', b'=', separator, b'\r' | b'\n', ..] => {
                start += "sep=,".len();
                Some(separator)
            }
            _ => None,
        };
        let separator =
            options.separator.or(declared).unwrap_or_else(|| sniff(&text[start..], options));

        let mut rows = Vec::new();
        for (offset, record) in records(&text[start..], separator).take(SAMPLE_ROWS) {
            if record.len() > Table::MAX_COLUMNS {
                let limit = Table::MAX_COLUMNS;
                return Err(Error::Limit(format!("the file has more than {limit} columns")));
            }
            rows.push((start + offset, cells(&record)));
            if offset > SAMPLE_BYTES && rows.len() > 4 {
                break;
            }
        }
        let (offsets, mut rows): (Vec<usize>, Vec<_>) = rows.into_iter().unzip();
        let header = if options.header_line.is_some() { 0 } else { find_header(&rows, options) };
        if rows.len() <= header + 1 {
            return Err(Error::Empty(if rows.is_empty() {
                "table"
            } else {
                "rows below its header"
            }));
        }
        let mut names = std::mem::take(&mut rows[header]);
        if lacks_name_for_row_names(names.len(), &rows[header + 1..]) {
            names.insert(0, String::new());
        }
        let layout = Layout { separator, names, header_line: 0 };
        let mut file = Self {
            // With one column, even an empty row below the header may be a blank.
            body_start: match layout.names.len() {
                1 => offsets[header] + end_of_first_row(&text[offsets[header]..], separator),
                _ => offsets[header + 1],
            },
            titled: header > 0,
            ..Self::continuing(text, layout, 0)
        };
        file.layout.header_line = file.line(offsets[header]);
        Ok(file)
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

fn start_of_line(text: &[u8], line: usize) -> usize {
    let starts = memchr::memchr2_iter(b'\n', b'\r', text).map(|end| end + 1);
    let starts: Vec<usize> = starts.take(2 * line.min(text.len())).collect();
    let index = starts.partition_point(|&start| line_at(text, start) < line);
    starts.get(index).copied().unwrap_or(text.len())
}

fn sniff(text: &[u8], options: &ReadOptions) -> u8 {
    let ends = memchr::memchr2_iter(b'\n', b'\r', text).take(2 * SAMPLE_ROWS).enumerate();
    let within = ends.take_while(|&(line, end)| line < 8 || end < SAMPLE_BYTES).last();
    let sample =
        if text.len() < SAMPLE_BYTES { text } else { &text[..within.map_or(0, |end| end.1)] };
    let mut present: Vec<u8> =
        SEPARATORS.into_iter().filter(|byte| sample.contains(byte)).collect();
    // A separator that frees the name of an expected column is the right one.
    let frees_name = |&separator: &u8| {
        records(sample, separator)
            .any(|(_, row)| mark_listed(&cells(&row), &options.expected).contains(&true))
    };
    if present.len() > 1 && present.iter().any(frees_name) {
        present.retain(frees_name);
    }
    // Starting the sniffer takes longer than reading a small file, so it is asked only to choose.
    let choose = || Sniffer::new().quote(Quote::Some(b'"')).sniff_bytes(sample).ok();
    let chosen = (present.len() > 1).then(choose).flatten().map(|found| found.dialect.delimiter);
    chosen.filter(|byte| present.contains(byte)).or(present.first().copied()).unwrap_or(b',')
}

/// The index of the header among a table's first rows. A title fills few of the table's columns.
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
    let names_expected = |row: &Vec<String>| mark_listed(row, &options.expected).contains(&true);
    let position = |test: &dyn Fn(&Vec<String>) -> bool| rows.iter().position(test);
    position(&|row| is_wide(row) && names_expected(row)).or_else(|| position(&is_wide)).unwrap_or(0)
}

/// R's `write.table` gives its column of row names no place in the header.
fn lacks_name_for_row_names(names: usize, rows: &[Vec<String>]) -> bool {
    let numbers: Option<Vec<u64>> = rows.iter().map(|row| row[0].parse().ok()).collect();
    rows.len() > 1
        && rows.iter().all(|row| row.len() == names + 1)
        && rows.iter().any(|row| !row[names].is_empty())
        && numbers.is_some_and(|numbers| numbers.is_sorted_by(|a, b| a < b))
}
