//! A sheet of an xlsx workbook as CSV, so that one reader finds the header and the kinds for both.

use std::collections::BTreeSet;
use std::io::Cursor;

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};
use silvics_forest::NameIndex;

use crate::delimited::Delimited;
use crate::source::check_expansion;
use crate::{Decimal, Error, ReadOptions, Result};

/// After a cell of more than this many bytes, the size of the sheet so far is checked.
const LONG_CELL_BYTES: usize = 1000;

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::Format(format!("a zip archive, but no xlsx workbook that can be read ({cause})"))
}

/// Writes the sheet that `options` name, or else the only sheet that holds the table, as CSV.
///
/// Line `n` of the text is row `n` of the sheet, unless a cell has a line break.
pub fn to_csv(bytes: &[u8], options: &ReadOptions) -> Result<Vec<u8>> {
    let mut workbook = Workbook::open(bytes, options)?;
    match &options.sheet {
        Some(wanted) => workbook.sheet_as_csv(&workbook.find_sheet(wanted)?),
        None => workbook.only_table_as_csv(options),
    }
}

struct Workbook<'a> {
    xlsx: Xlsx<Cursor<&'a [u8]>>,
    file_bytes: u64,
    /// Numbers are written with the decimal mark that the cells of text will be read with.
    decimal_mark: &'static str,
}

/// A cell that holds something.
struct Cell {
    row: u32,
    column: u32,
    text: String,
}

impl<'a> Workbook<'a> {
    fn open(bytes: &'a [u8], options: &ReadOptions) -> Result<Self> {
        let file_bytes = bytes.len() as u64;
        let unpacked =
            zip::ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?.decompressed_size();
        check_expansion(
            unpacked.map_or(0, |size| size.try_into().unwrap_or(u64::MAX)),
            file_bytes,
        )?;
        let xlsx = Xlsx::new(Cursor::new(bytes)).map_err(damaged)?;
        let decimal_mark = if options.decimal == Some(Decimal::Comma) { "," } else { "." };
        Ok(Self { xlsx, file_bytes, decimal_mark })
    }

    /// Returns the name of the sheet that the user means by a name or by a number from 1.
    fn find_sheet(&self, wanted: &str) -> Result<String> {
        let names = self.xlsx.sheet_names();
        let by_name = NameIndex::new(names.iter().map(String::as_str)).get(wanted);
        let index = by_name.or_else(|| wanted.parse::<usize>().ok()?.checked_sub(1));
        match index.and_then(|index| names.get(index)) {
            Some(name) => Ok(name.clone()),
            None => Err(Error::Sheet(format!("no sheet is called {wanted:?}"), names)),
        }
    }

    /// Looks through the visible sheets for a table. One that has the expected column is preferred.
    fn only_table_as_csv(&mut self, options: &ReadOptions) -> Result<Vec<u8>> {
        let visible: Vec<String> = self
            .xlsx
            .sheets_metadata()
            .iter()
            .filter(|sheet| {
                sheet.visible == SheetVisible::Visible && sheet.typ == SheetType::WorkSheet
            })
            .map(|sheet| sheet.name.clone())
            .collect();
        let mut with_expected_column = Vec::new();
        let mut other_tables = Vec::new();
        for name in visible {
            let text = self.sheet_as_csv(&name)?;
            let Ok(table) = Delimited::open(&text, options) else { continue };
            if table.has_expected_column(options) {
                with_expected_column.push(text);
            } else {
                other_tables.push(text);
            }
        }
        let mut tables =
            if with_expected_column.is_empty() { other_tables } else { with_expected_column };
        if tables.len() > 1 {
            return Err(Error::Sheet(
                "more than one sheet holds a table".into(),
                self.xlsx.sheet_names(),
            ));
        }
        Ok(tables.pop().unwrap_or_default())
    }

    /// Writes a sheet as CSV, without the columns that hold nothing.
    fn sheet_as_csv(&mut self, name: &str) -> Result<Vec<u8>> {
        let cells = self.cells(name)?;
        let columns: BTreeSet<u32> = cells.iter().map(|cell| cell.column).collect();
        let rows = cells.last().map_or(0, |cell| u64::from(cell.row) + 1);
        let text_bytes: usize = cells.iter().map(|cell| cell.text.len()).sum();
        check_expansion(text_bytes as u64 + rows * columns.len() as u64, self.file_bytes)?;

        let mut writer = csv::Writer::from_writer(Vec::new());
        let mut cells = cells.into_iter().peekable();
        for row in 0..rows as u32 {
            let field = |&column: &u32| {
                // If the file gives a cell twice, the later one counts.
                let mut text = String::new();
                while let Some(cell) =
                    cells.next_if(|cell| cell.row == row && cell.column == column)
                {
                    text = cell.text;
                }
                text
            };
            writer.write_record(columns.iter().map(field)).map_err(damaged)?;
        }
        writer.into_inner().map_err(damaged)
    }

    /// Reads the cells of a sheet that hold something, row by row.
    fn cells(&mut self, name: &str) -> Result<Vec<Cell>> {
        let mut reader = self.xlsx.worksheet_cells_reader(name).map_err(damaged)?;
        let mut cells = Vec::new();
        let mut text_bytes = 0;
        while let Some(cell) = reader.next_cell().map_err(damaged)? {
            let Some(text) = cell_text(cell.get_value(), self.decimal_mark) else { continue };
            // Cells can share one long string, so the file's size does not bound theirs.
            text_bytes += text.len() as u64;
            if text.len() > LONG_CELL_BYTES {
                check_expansion(text_bytes, self.file_bytes)?;
            }
            let (row, column) = cell.get_position();
            cells.push(Cell { row, column, text });
        }
        cells.sort_by_key(|cell| (cell.row, cell.column));
        Ok(cells)
    }
}

/// Spells a cell's value as a CSV file would. An empty cell has none.
fn cell_text(value: &DataRef<'_>, decimal_mark: &str) -> Option<String> {
    Some(match value {
        DataRef::Empty => return None,
        DataRef::DateTime(moment) if moment.is_datetime() && moment.as_f64() >= 1.0 => {
            let (year, month, day, hour, minute, second, milli) = moment.to_ymd_hms_milli();
            format!("{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}.{milli:03}")
        }
        DataRef::DateTime(duration) => duration.as_f64().to_string().replace('.', decimal_mark),
        DataRef::Float(number) => number.to_string().replace('.', decimal_mark),
        other => calamine::Data::from(other.clone()).to_string(),
    })
}
