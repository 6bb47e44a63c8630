//! Reading the rows below the header, a piece of the file on each thread.

use std::ops::Range;

use csv::ByteRecord;
use silvics_forest::{InputKind, Runtime, Stage, Table};

use super::{Delimited, is_empty_row, offset, reader, records};
use crate::options::mark_listed;
use crate::raw::{Cells, CellsBuilder, Dictionary};
use crate::typing::{parse_plain, suggests_decimal_comma};
use crate::{Decimal, Error, ReadOptions, Result};

const PIECE_BYTES: usize = 1 << 18;
/// A wide table gets larger pieces, so that its columns are not copied a few cells at a time.
const PIECE_BYTES_PER_COLUMN: usize = 512;
const MAX_CELL_BYTES: usize = 1 << 20;
/// The first rows, this many, decide how each column is read.
const TRIAL_ROWS: usize = 20;

/// How a column is read. A column of numbers in which a text turns up is read again as text.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    /// Numbers in which a point is the decimal mark.
    Decimals,
    /// Numbers without a point, which in this file could be a thousands separator.
    Integers,
    Text,
}

/// The rows of one piece of the file.
struct Piece {
    rows: usize,
    /// The cells, column after column. A cell of text holds its code in this piece's own
    /// dictionary.
    cells: Vec<f64>,
    /// The texts behind those codes, for each column that is read as text.
    texts: Vec<Vec<String>>,
    /// The columns that were read as numbers, but hold something else.
    not_numeric: Vec<usize>,
}

/// Reads every column. If a column turns out not to be numeric, the body is read again.
pub fn read(file: &Delimited<'_>, options: &ReadOptions, runtime: &Runtime) -> Result<Vec<Cells>> {
    let mut modes = choose_modes(file, options);
    let mut pieces = divide(file);
    loop {
        match read_pieces(file, &pieces, &mut modes, options, runtime) {
            Ok(Some(columns)) => return Ok(columns),
            Ok(None) => {}
            // A stray quote can put the boundary between two pieces inside a cell. The error is
            // therefore believed only once the body has been read as a single piece.
            Err(Error::Ragged { .. } | Error::OpenQuote { .. })
                if pieces.len() > 1 && file.text.contains(&b'"') =>
            {
                pieces = std::iter::once(file.body_start..file.text.len()).collect();
            }
            Err(error) => return Err(error),
        }
    }
}

/// Reads a column as numbers if its first cells are plain numbers, and nothing asks for its text.
fn choose_modes(file: &Delimited<'_>, options: &ReadOptions) -> Vec<Mode> {
    let body = records(&file.text[file.body_start..], file.layout.separator);
    let trial: Vec<ByteRecord> = body.take(TRIAL_ROWS).map(|(_, record)| record).collect();
    let has_decimal_points = match options.decimal {
        Some(mark) => mark == Decimal::Point,
        None => {
            file.layout.separator != b';' && !trial.iter().flatten().any(suggests_decimal_comma)
        }
    };
    let numbers = if has_decimal_points { Mode::Decimals } else { Mode::Integers };
    let known_as_text = options
        .known
        .iter()
        .filter(|input| input.kind != InputKind::Numbers)
        .map(|input| &input.name);
    let needed_as_text = options.categorical.iter().chain(&options.keep).chain(known_as_text);
    let is_needed_as_text = mark_listed(&file.layout.names, needed_as_text);
    let mode = |index: usize| {
        let mut cells = trial.iter().filter_map(|record| record.get(index));
        let plain = cells.all(|cell| read_number(cell, numbers, options).is_some());
        if plain && !is_needed_as_text[index] { numbers } else { Mode::Text }
    };
    (0..file.layout.names.len()).map(mode).collect()
}

/// Reads a plain number, or a blank as NaN. It returns `None` for any other cell.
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
    let mut pieces = Vec::new();
    let mut start = file.body_start;
    while start < text.len() {
        let mut end = start;
        let mut quotes = 0;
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

/// Reads the pieces in parallel and joins them. If a column of numbers holds a text, it changes
/// that column's mode and returns `None`, so that the caller reads again.
fn read_pieces(
    file: &Delimited<'_>,
    pieces: &[Range<usize>],
    modes: &mut [Mode],
    options: &ReadOptions,
    runtime: &Runtime,
) -> Result<Option<Vec<Cells>>> {
    let mut joined = JoinedPieces::new(&file.text[file.body_start..], modes);
    let mut outcome = Ok(());
    let read = |by_row: &mut Vec<f64>, index: usize| {
        read_piece(file, pieces[index].clone(), modes, options, by_row)
    };
    runtime.fold(Stage::Reading, pieces.len(), Vec::new, read, |piece: Result<Piece>| {
        if outcome.is_ok() {
            outcome = piece.and_then(|piece| joined.append(piece));
        }
    })?;
    outcome?;
    if joined.not_numeric.is_empty() {
        return Ok(Some(joined.columns.into_iter().map(CellsBuilder::finish).collect()));
    }
    for column in joined.not_numeric {
        modes[column] = Mode::Text;
    }
    Ok(None)
}

/// The pieces that have been read so far, joined in the order of the file.
struct JoinedPieces {
    columns: Vec<CellsBuilder>,
    rows: usize,
    not_numeric: Vec<usize>,
}

impl JoinedPieces {
    /// Starts empty columns, with room for as many rows as `body` can hold.
    fn new(body: &[u8], modes: &[Mode]) -> Self {
        let lines = memchr::memchr_iter(b'\n', body).count() + 1;
        let capacity = lines.min(body.len() / modes.len());
        let empty_column = |mode: &Mode| match mode {
            Mode::Text => CellsBuilder::Texts {
                dictionary: Dictionary::default(),
                codes: Vec::with_capacity(capacity),
            },
            Mode::Decimals | Mode::Integers => CellsBuilder::Numbers(Vec::with_capacity(capacity)),
        };
        Self { columns: modes.iter().map(empty_column).collect(), rows: 0, not_numeric: Vec::new() }
    }

    /// Adds the rows of `piece`, and translates its codes into those of the whole column.
    fn append(&mut self, piece: Piece) -> Result<()> {
        self.rows += piece.rows;
        if self.rows > Table::MAX_ROWS {
            return Err(Error::Limit(format!("the file has more than {} rows", Table::MAX_ROWS)));
        }
        let mut texts = piece.texts.iter();
        for (column, cells) in self.columns.iter_mut().zip(piece.cells.chunks(piece.rows.max(1))) {
            match column {
                CellsBuilder::Numbers(numbers) => numbers.extend_from_slice(cells),
                CellsBuilder::Texts { dictionary, codes } => {
                    let own_texts = texts.next().into_iter().flatten();
                    let mut translated = vec![0];
                    translated.extend(own_texts.map(|text| dictionary.code(text.as_bytes())));
                    codes.extend(cells.iter().map(|&code| translated[code as usize]));
                }
            }
        }
        self.not_numeric.extend(piece.not_numeric);
        Ok(())
    }
}

/// Reads the rows in `range`. `by_row` is working memory, which one thread uses for all its pieces.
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
    let mut has_text = vec![false; width];
    let mut reader = reader(&file.text[range.clone()], file.layout.separator);
    let mut record = ByteRecord::new();
    let mut last_start = range.start;
    by_row.clear();
    while reader.read_byte_record(&mut record).unwrap_or(false) {
        // In a file of one column, a quoted empty cell is the only way to write a blank.
        if is_empty_row(&record) && (width > 1 || !record.as_slice().is_empty()) {
            continue;
        }
        last_start = range.start + offset(&record);
        check_row(file, &record, last_start)?;
        let mut dictionaries = dictionaries.iter_mut();
        by_row.extend(record.iter().zip(modes).zip(&mut has_text).map(
            |((cell, &mode), has_text)| match mode {
                Mode::Text => {
                    dictionaries.next().map_or(0.0, |dictionary| f64::from(dictionary.code(cell)))
                }
                Mode::Decimals | Mode::Integers => {
                    read_number(cell, mode, options).unwrap_or_else(|| {
                        *has_text = true;
                        f64::NAN
                    })
                }
            },
        ));
        by_row.resize(by_row.len().next_multiple_of(width), f64::NAN);
    }
    check_quotes_are_closed(file, last_start..range.end)?;
    Ok(Piece {
        rows: by_row.len() / width,
        cells: transposed(by_row, width),
        texts: dictionaries.into_iter().map(Dictionary::into_texts).collect(),
        not_numeric: (0..width).filter(|&column| has_text[column]).collect(),
    })
}

/// Refuses a last row with an open quote. Such a quote swallows the rest of the file into one cell,
/// which may well be the row's last, so that the row still has the right number of cells.
fn check_quotes_are_closed(file: &Delimited<'_>, last_row: Range<usize>) -> Result<()> {
    let text = file.text[last_row.clone()].trim_ascii();
    if text.contains(&b'\n') && memchr::memchr_iter(b'"', text).count() % 2 == 1 {
        return Err(Error::OpenQuote { line: file.line(last_row.start) });
    }
    Ok(())
}

/// Turns cells that lie row after row into cells that lie column after column.
fn transposed(by_row: &[f64], width: usize) -> Vec<f64> {
    let rows = by_row.len() / width;
    let mut by_column = Vec::with_capacity(by_row.len());
    for column in 0..width {
        by_column.extend((0..rows).map(|row| by_row[row * width + column]));
    }
    by_column
}

/// Refuses a row that has too many or too few cells, or a huge cell. A separator at the end of the
/// header or of a row adds no column.
#[inline]
fn check_row(file: &Delimited<'_>, record: &ByteRecord, offset: usize) -> Result<()> {
    let found = record.len();
    let expected = file.layout.names.len();
    let fits = found == expected
        || (found > expected
            && record.iter().skip(expected).all(|cell| cell.trim_ascii().is_empty()))
        || (found < expected && file.layout.names[found..].iter().all(String::is_empty));
    if !fits {
        return Err(Error::Ragged {
            line: file.line(offset),
            found,
            expected,
            header_line: file.layout.header_line,
            separator: char::from(file.layout.separator),
        });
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
