//! A sheet of an xlsx workbook as CSV, so that one reader finds the header and the kinds for both.

use std::io::Cursor;

use calamine::{DataRef, Reader, SheetVisible, Xlsx};

use crate::delimited::Delimited;
use crate::source::check_expansion;
use crate::{Decimal, Error, ReadOptions, Result};

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::Format(format!("a zip archive, but no xlsx workbook that can be read ({cause})"))
}

/// Line `n` of the text is row `n` of the sheet, unless a cell has a line break.
pub fn to_csv(bytes: &[u8], options: &ReadOptions) -> Result<Vec<u8>> {
    let unpacked = zip::ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?.decompressed_size();
    check_expansion(
        unpacked.map_or(0, |size| size.try_into().unwrap_or(u64::MAX)),
        bytes.len() as u64,
    )?;
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(damaged)?;
    let all = workbook.sheet_names();
    if let Some(wanted) = &options.sheet {
        let by_number = || all.get(wanted.parse::<usize>().ok()?.checked_sub(1)?);
        let name = silvics_forest::NameIndex::new(all.iter().map(String::as_str))
            .get(wanted)
            .map(|index| &all[index])
            .or_else(by_number);
        return sheet(
            &mut workbook,
            name.ok_or_else(|| {
                Error::Sheet(format!("no sheet is called {wanted:?}"), all.clone())
            })?,
            (bytes.len(), options.decimal),
        );
    }

    let visible = workbook.sheets_metadata().iter().filter(|own| {
        own.visible == SheetVisible::Visible && own.typ == calamine::SheetType::WorkSheet
    });
    let mut tables = Vec::new();
    for name in visible.map(|own| own.name.clone()).collect::<Vec<_>>() {
        let text = sheet(&mut workbook, &name, (bytes.len(), options.decimal))?;
        let fits = Delimited::open(&text, options).map(|table| table.has_expected(options));
        tables.extend(fits.ok().map(|fits| (fits, text)));
    }
    if tables.iter().any(|(fits, _)| *fits) {
        tables.retain(|(fits, _)| *fits);
    }
    match tables.len() {
        0 | 1 => Ok(tables.pop().map(|(_, text)| text).unwrap_or_default()),
        _ => Err(Error::Sheet("more than one sheet holds a table".into(), all)),
    }
}

/// Numbers get the decimal mark that the cells of text are read with.
fn sheet(
    workbook: &mut Xlsx<Cursor<&[u8]>>,
    name: &str,
    (size, decimal): (usize, Option<Decimal>),
) -> Result<Vec<u8>> {
    let mark = if decimal == Some(Decimal::Comma) { "," } else { "." };
    let (mut reader, mut cells, mut bytes) =
        (workbook.worksheet_cells_reader(name).map_err(damaged)?, Vec::new(), 0);
    while let Some(cell) = reader.next_cell().map_err(damaged)? {
        let text = match cell.get_value() {
            DataRef::Empty => continue,
            DataRef::DateTime(moment) if moment.is_datetime() && moment.as_f64() >= 1.0 => {
                let (year, month, day, hour, minute, second, milli) = moment.to_ymd_hms_milli();
                format!(
                    "{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}.{milli:03}"
                )
            }
            DataRef::DateTime(duration) => duration.as_f64().to_string().replace('.', mark),
            DataRef::Float(number) => number.to_string().replace('.', mark),
            value => calamine::Data::from(value.clone()).to_string(),
        };
        // Cells can share one long string, so the file's size does not bound theirs.
        bytes += text.len();
        if text.len() > 1000 {
            check_expansion(bytes as u64, size as u64)?;
        }
        cells.push((cell.get_position(), text));
    }
    cells.sort_by_key(|&(position, _)| position);
    let mut columns: Vec<u32> = cells.iter().map(|((_, column), _)| *column).collect();
    columns.sort_unstable();
    columns.dedup();
    let rows = cells.last().map_or(0, |((row, _), _)| u64::from(*row) + 1);
    check_expansion(bytes as u64 + rows * columns.len() as u64, size as u64)?;

    let (mut writer, mut cells) =
        (csv::Writer::from_writer(Vec::new()), cells.into_iter().peekable());
    for row in 0..rows as u32 {
        let field = |&column: &u32| {
            std::iter::from_fn(|| cells.next_if(|(at, _)| *at == (row, column)))
                .last()
                .map(|(_, text)| text)
                .unwrap_or_default()
        };
        writer.write_record(columns.iter().map(field)).map_err(damaged)?;
    }
    writer.into_inner().map_err(damaged)
}
