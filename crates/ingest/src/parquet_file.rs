//! Parquet files. Text columns get their kinds as those of a CSV file do, so that both give one
//! result.

use parquet::basic::{LogicalType, TimeUnit};
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;

use crate::raw::{CellsBuilder, Dictionary, RawTable};
use crate::source::check_expansion;
use crate::{Decimal, Error, Result};

/// A double holds every integer up to this one exactly.
const MAX_EXACT_INTEGER: u64 = 1 << 53;
const MICROSECONDS_PER_DAY: i64 = 86_400_000_000;
/// pandas stores row names as a column of this name.
const PANDAS_INDEX: &str = "__index_level_0__";

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::Format(format!("a Parquet file that cannot be read ({cause})"))
}

pub fn read(bytes: Vec<u8>) -> Result<RawTable> {
    let reader = SerializedFileReader::new(bytes::Bytes::from(bytes)).map_err(damaged)?;
    let metadata = reader.metadata().file_metadata();
    let fields = metadata.schema().get_fields();
    if let Some(nested) = fields.iter().find(|field| field.is_group()) {
        return Err(damaged(format!("column {:?} holds lists or structures", nested.name())));
    }
    check_expansion(metadata.num_rows().unsigned_abs().saturating_mul(8 * fields.len() as u64), 0)?;
    let in_nanoseconds: Vec<bool> = fields.iter().map(|field| counts_nanoseconds(field)).collect();
    let mut columns: Vec<_> = fields.iter().map(|_| CellsBuilder::Numbers(Vec::new())).collect();
    for row in reader.get_row_iter(None).map_err(damaged)? {
        for (index, (_, field)) in row.map_err(damaged)?.get_column_iter().enumerate() {
            push(&mut columns[index], Cell::new(field, in_nanoseconds[index]));
        }
    }
    let named = fields.iter().zip(columns).filter(|(field, _)| field.name() != PANDAS_INDEX);
    let (names, columns) =
        named.map(|(field, column)| (field.name().to_owned(), column.finish())).unzip();
    Ok(RawTable { names, columns, usual_decimal: Some(Decimal::Point), notes: Vec::new() })
}

/// Tells whether a column holds timestamps in nanoseconds, which the library gives as bare
/// integers.
fn counts_nanoseconds(field: &parquet::schema::types::Type) -> bool {
    matches!(field.get_basic_info().logical_type_ref(), Some(LogicalType::Timestamp(stamp)) if stamp.unit == TimeUnit::NANOS)
}

/// A value as a number where a double holds it exactly, and otherwise as a CSV file would spell it.
enum Cell {
    Number(f64),
    Text(String),
}

impl Cell {
    fn new(field: &Field, in_nanoseconds: bool) -> Self {
        match *field {
            Field::Null => Self::Number(f64::NAN),
            Field::Double(number) => Self::Number(number),
            Field::Int(number) => Self::Number(number.into()),
            Field::Long(nanos) if in_nanoseconds => Self::moment(nanos / 1000),
            Field::Long(number) if number.unsigned_abs() <= MAX_EXACT_INTEGER => {
                Self::Number(number as f64)
            }
            Field::Str(ref text) => Self::Text(text.clone()),
            Field::Date(days) => Self::moment(i64::from(days).saturating_mul(MICROSECONDS_PER_DAY)),
            Field::TimestampMillis(millis) => Self::moment(millis.saturating_mul(1000)),
            Field::TimestampMicros(micros) => Self::moment(micros),
            Field::Long(_) | Field::ULong(_) | Field::Bool(_) => Self::Text(field.to_string()),
            _ => {
                let text = field.to_string();
                text.parse().map_or(Self::Text(text), Self::Number)
            }
        }
    }

    fn moment(microseconds: i64) -> Self {
        let moment = jiff::Timestamp::from_microsecond(microseconds);
        Self::Text(moment.map_or(microseconds.to_string(), |moment| moment.to_string()))
    }

    fn into_text(self) -> String {
        match self {
            Self::Number(number) if number.is_nan() => String::new(),
            Self::Number(number) => number.to_string(),
            Self::Text(text) => text,
        }
    }
}

/// Adds a cell to a column. The column holds numbers until a cell comes that only text can hold.
fn push(column: &mut CellsBuilder, cell: Cell) {
    match (&mut *column, cell) {
        (CellsBuilder::Numbers(numbers), Cell::Number(number)) => numbers.push(number),
        (CellsBuilder::Numbers(numbers), text) => {
            let mut dictionary = Dictionary::default();
            let cells = numbers.iter().map(|&number| Cell::Number(number)).chain([text]);
            let codes = cells.map(|cell| dictionary.code(cell.into_text().as_bytes())).collect();
            *column = CellsBuilder::Texts { dictionary, codes };
        }
        (CellsBuilder::Texts { dictionary, codes }, cell) => {
            codes.push(dictionary.code(cell.into_text().as_bytes()))
        }
    }
}
