//! Reading the rows below the header, a piece of the file on each thread.

use std::ops::Range;

use csv::ByteRecord;
use silvics_forest::{InputKind, Runtime, Stage, Table};

use super::{Delimited, is_empty_row, reader, records};
use crate::options::mark_listed;
use crate::raw::{Cells, Dictionary};
use crate::typing::{parse_plain, suggests_decimal_comma};
use crate::{Decimal, Error, ReadOptions, Result};

const PIECE_BYTES: usize = 1 << 18;
/// Enough rows in a piece that a wide table's columns are not copied a few cells at a time.
const PIECE_BYTES_PER_COLUMN: usize = 512;
const MAX_CELL_BYTES: usize = 1 << 20;
const TRIAL_ROWS: usize = 20;

/// How a column is read. One that breaks its promise is read again as text.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    /// Numbers in which a point is the decimal mark.
    Decimals,
    /// Numbers without a point, which in this file could be a thousands separator.
    Integers,
    Text,
}

/// A piece's cells, column after column. A text's code is in its piece's own dictionary.
struct Piece {
    rows: usize,
    cells: Vec<f64>,
    texts: Vec<Vec<String>>,
    broken: Vec<usize>,
}

enum Growing {
    Numbers(Vec<f64>),
    Texts(Dictionary, Vec<u32>),
}

pub fn read(file: &Delimited<'_>, options: &ReadOptions, runtime: &Runtime) -> Result<Vec<Cells>> {
    let mut modes = choose_modes(file, options);
    let mut pieces = divide(file);
    loop {
        match read_pieces(file, &pieces, &mut modes, options, runtime) {
            Ok(Some(columns)) => return Ok(columns),
            Ok(None) => {}
            // A stray quote can put a boundary inside a cell, so only one piece gives a sure verdict.
            Err(Error::Ragged { .. } | Error::OpenQuote { .. })
                if pieces.len() > 1 && file.text.contains(&b'"') =>
            {
                pieces = std::iter::once(file.body_start..file.text.len()).collect();
            }
            Err(error) => return Err(error),
        }
    }
}

fn choose_modes(file: &Delimited<'_>, options: &ReadOptions) -> Vec<Mode> {
    let body = records(&file.text[file.body_start..], file.layout.separator);
    let trial: Vec<ByteRecord> = body.take(TRIAL_ROWS).map(|(_, record)| record).collect();
    let points = match options.decimal {
        Some(mark) => mark == Decimal::Point,
        None => {
            file.layout.separator != b';' && !trial.iter().flatten().any(suggests_decimal_comma)
        }
    };
    let numbers = if points { Mode::Decimals } else { Mode::Integers };
    let declared = mark_listed(
        &file.layout.names,
        options.categorical.iter().chain(&options.keep).chain(
            options
                .known
                .iter()
                .filter(|input| input.kind != InputKind::Numbers)
                .map(|input| &input.name),
        ),
    );
    let mode = |index: usize| {
        let mut cells = trial.iter().filter_map(|record| record.get(index));
        let plain = cells.all(|cell| read_number(cell, numbers, options).is_some());
        if plain && !declared[index] { numbers } else { Mode::Text }
    };
    (0..file.layout.names.len()).map(mode).collect()
}

#[inline]
fn read_number(cell: &[u8], mode: Mode, options: &ReadOptions) -> Option<f64> {
    if options.blanks.as_ref().is_some_and(|all| all.iter().any(|blank| blank.as_bytes() == cell)) {
        return Some(f64::NAN);
    }
    match parse_plain(cell) {
        Some(_) if mode == Mode::Integers && cell.contains(&b'.') => None,
        None if cell.is_empty() || (cell == b"NA" && options.blanks.is_none()) => Some(f64::NAN),
        number => number,
    }
}

/// Cuts the body at line ends that have an even number of quotes before them.
fn divide(file: &Delimited<'_>) -> Vec<Range<usize>> {
    let text = file.text;
    let size = PIECE_BYTES.max(PIECE_BYTES_PER_COLUMN * file.layout.names.len());
    let (mut pieces, mut start) = (Vec::new(), file.body_start);
    while start < text.len() {
        let (mut end, mut quotes) = (start, 0);
        while end < text.len() && (end == start || quotes % 2 == 1) {
            let from = end.max(start + size).min(text.len());
            let next = memchr::memchr(b'\n', &text[from..]).map_or(text.len(), |at| from + at + 1);
            quotes += memchr::memchr_iter(b'"', &text[end..next]).count();
            end = next;
        }
        pieces.push(start..end);
        start = end;
    }
    pieces
}

/// `None` if some column had to become text, which `modes` then says.
fn read_pieces(
    file: &Delimited<'_>,
    pieces: &[Range<usize>],
    modes: &mut [Mode],
    options: &ReadOptions,
    runtime: &Runtime,
) -> Result<Option<Vec<Cells>>> {
    let body = &file.text[file.body_start..];
    let expected_rows =
        (memchr::memchr_iter(b'\n', body).count() + 1).min(body.len() / modes.len());
    let start = |mode: &Mode| match mode {
        Mode::Text => Growing::Texts(Dictionary::default(), Vec::with_capacity(expected_rows)),
        _ => Growing::Numbers(Vec::with_capacity(expected_rows)),
    };
    let mut columns: Vec<Growing> = modes.iter().map(start).collect();
    let (mut rows, mut broken, mut fault) = (0, Vec::new(), None);

    let read = |by_row: &mut Vec<f64>, index: usize| {
        read_piece(file, pieces[index].clone(), modes, options, by_row)
    };
    runtime.fold(Stage::Reading, pieces.len(), Vec::new, read, |piece| match piece {
        _ if fault.is_some() => {}
        Ok(piece) if rows + piece.rows > Table::MAX_ROWS => {
            fault = Some(Error::Limit(format!("the file has more than {} rows", Table::MAX_ROWS)));
        }
        Ok(piece) => {
            rows += piece.rows;
            append(&mut columns, &piece);
            broken.extend(piece.broken);
        }
        Err(error) => fault = Some(error),
    })?;
    if let Some(error) = fault {
        return Err(error);
    }
    broken.iter().for_each(|&column| modes[column] = Mode::Text);
    let finish = |column| match column {
        Growing::Numbers(numbers) => Cells::Numbers(numbers),
        Growing::Texts(dictionary, codes) => Cells::Texts { texts: dictionary.into_texts(), codes },
    };
    Ok(broken.is_empty().then(|| columns.into_iter().map(finish).collect()))
}

fn append(columns: &mut [Growing], piece: &Piece) {
    let mut texts = piece.texts.iter();
    for (column, cells) in columns.iter_mut().zip(piece.cells.chunks(piece.rows.max(1))) {
        match column {
            Growing::Numbers(numbers) => numbers.extend_from_slice(cells),
            Growing::Texts(dictionary, codes) => {
                let known = texts.next().into_iter().flatten();
                let mut code_of = vec![0];
                code_of.extend(known.map(|text| dictionary.code(text.as_bytes())));
                codes.extend(cells.iter().map(|&code| code_of[code as usize]));
            }
        }
    }
}

fn read_piece(
    file: &Delimited<'_>,
    range: Range<usize>,
    modes: &[Mode],
    options: &ReadOptions,
    by_row: &mut Vec<f64>,
) -> Result<Piece> {
    let width = modes.len();
    let text_columns = modes.iter().filter(|&&mode| mode == Mode::Text).count();
    let mut dictionaries: Vec<Dictionary> =
        (0..text_columns).map(|_| Dictionary::default()).collect();
    let mut is_broken = vec![false; width];
    let mut reader = reader(&file.text[range.clone()], file.layout.separator);
    let (mut record, mut last_start) = (ByteRecord::new(), range.start);
    by_row.clear();
    while reader.read_byte_record(&mut record).unwrap_or(false) {
        // In a file of one column, a quoted empty cell is the only way to write a blank.
        if is_empty_row(&record) && (width > 1 || !record.as_slice().is_empty()) {
            continue;
        }
        last_start = range.start + record.position().map_or(0, |at| at.byte() as usize);
        check_row(file, &record, last_start)?;
        let mut dictionaries = dictionaries.iter_mut();
        by_row.extend(record.iter().zip(modes).zip(&mut is_broken).map(
            |((cell, &mode), broken)| match mode {
                Mode::Text => dictionaries.next().map_or(0.0, |known| f64::from(known.code(cell))),
                _ => read_number(cell, mode, options).unwrap_or_else(|| {
                    *broken = true;
                    f64::NAN
                }),
            },
        ));
        by_row.resize(by_row.len().next_multiple_of(width), f64::NAN);
    }
    // An open quote swallows the rest of the file into one cell, which may well be the row's last.
    let last = file.text[last_start..range.end].trim_ascii();
    if last.contains(&b'\n') && memchr::memchr_iter(b'"', last).count() % 2 == 1 {
        return Err(Error::OpenQuote { line: file.line(last_start) });
    }

    let rows = by_row.len() / width;
    let mut cells = Vec::with_capacity(by_row.len());
    for column in 0..width {
        cells.extend((0..rows).map(|row| by_row[row * width + column]));
    }
    Ok(Piece {
        rows,
        cells,
        texts: dictionaries.into_iter().map(Dictionary::into_texts).collect(),
        broken: (0..width).filter(|&column| is_broken[column]).collect(),
    })
}

/// A separator at the end of the header or of a row adds no column.
#[inline]
fn check_row(file: &Delimited<'_>, record: &ByteRecord, offset: usize) -> Result<()> {
    let (found, expected) = (record.len(), file.layout.names.len());
    let fits = found == expected
        || (found > expected
            && record.iter().skip(expected).all(|cell| cell.trim_ascii().is_empty()))
        || (found < expected && file.layout.names[found..].iter().all(String::is_empty));
    if !fits {
        let (line, header_line) = (file.line(offset), file.layout.header_line);
        let separator = char::from(file.layout.separator);
        return Err(Error::Ragged { line, found, expected, header_line, separator });
    }
    if record.as_slice().len() > MAX_CELL_BYTES
        && record.iter().any(|cell| cell.len() > MAX_CELL_BYTES)
    {
        let line = file.line(offset);
        return Err(Error::Limit(format!(
            "line {line} has a cell of over {MAX_CELL_BYTES} bytes; look for a stray quote there"
        )));
    }
    Ok(())
}
