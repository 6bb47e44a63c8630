//! Parquet files. Text columns get their kinds as those of a CSV file do, so that both give one result.

use parquet::basic::{LogicalType, TimeUnit};
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;

use crate::raw::{Cells, Dictionary, RawTable};
use crate::source::check_expansion;
use crate::{Decimal, Error, Result};

/// Larger integers are not all doubles of their own.
const EXACT: u64 = 1 << 53;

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
    let mut columns: Vec<Growing> = fields
        .iter()
        .map(|field| Growing { nanoseconds: counts_nanoseconds(field), ..Growing::default() })
        .collect();
    for row in reader.get_row_iter(None).map_err(damaged)? {
        for ((_, field), column) in row.map_err(damaged)?.get_column_iter().zip(&mut columns) {
            column.push(field);
        }
    }
    // pandas stores row names as a column of this name.
    let named = fields.iter().zip(columns).filter(|(field, _)| field.name() != "__index_level_0__");
    let (names, columns) =
        named.map(|(field, column)| (field.name().to_owned(), column.finish())).unzip();
    Ok(RawTable { names, columns, usual_decimal: Some(Decimal::Point), notes: Vec::new() })
}

/// The library gives such timestamps as bare integers.
fn counts_nanoseconds(field: &parquet::schema::types::Type) -> bool {
    matches!(field.get_basic_info().logical_type_ref(), Some(LogicalType::Timestamp(stamp)) if stamp.unit == TimeUnit::NANOS)
}

/// Numbers, until a value comes that only text can hold.
#[derive(Default)]
struct Growing {
    nanoseconds: bool,
    numbers: Vec<f64>,
    texts: Option<(Dictionary, Vec<u32>)>,
}

fn as_text(number: f64) -> String {
    if number.is_nan() { String::new() } else { number.to_string() }
}

impl Growing {
    fn push(&mut self, field: &Field) {
        let moment = |micros: i64| {
            jiff::Timestamp::from_microsecond(micros)
                .map_or(micros.to_string(), |moment| moment.to_string())
        };
        let value = match *field {
            Field::Null => Ok(f64::NAN),
            Field::Double(number) => Ok(number),
            Field::Int(number) => Ok(number.into()),
            Field::Long(nanos) if self.nanoseconds => Err(moment(nanos / 1000)),
            Field::Long(number) if number.unsigned_abs() <= EXACT => Ok(number as f64),
            Field::Str(ref text) => Err(text.clone()),
            Field::Date(days) => Err(moment(i64::from(days).saturating_mul(86_400_000_000))),
            Field::TimestampMillis(millis) => Err(moment(millis.saturating_mul(1000))),
            Field::TimestampMicros(micros) => Err(moment(micros)),
            Field::Long(_) | Field::ULong(_) | Field::Bool(_) => Err(field.to_string()),
            _ => field.to_string().parse().map_err(|_| field.to_string()),
        };
        match (value, &self.texts) {
            (Ok(number), None) => self.numbers.push(number),
            (value, _) => {
                let (known, codes) = self.texts.get_or_insert_default();
                codes.extend(
                    self.numbers.drain(..).map(|number| known.code(as_text(number).as_bytes())),
                );
                codes.push(known.code(value.map_or_else(|text| text, as_text).as_bytes()));
            }
        }
    }

    fn finish(self) -> Cells {
        self.texts.map_or(Cells::Numbers(self.numbers), |(known, codes)| Cells::Texts {
            texts: known.into_texts(),
            codes,
        })
    }
}
