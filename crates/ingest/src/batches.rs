//! Reading a text file a part at a time, so that its size does not matter.

use silvics_forest::Runtime;

use crate::delimited::{Delimited, Layout};
use crate::source::{Source, check_text, encoding, line_at};
use crate::typing::Conventions;
use crate::{Error, ReadOptions, Reading, Result};

const BATCH_BYTES: u64 = 1 << 24;
/// A row that fills this many batches has an open quote.
const MAX_ROW_BATCHES: usize = 8;

pub fn read<E: From<Error>>(
    mut source: Source,
    options: &ReadOptions,
    runtime: &Runtime,
    mut visit: impl FnMut(Reading) -> std::result::Result<bool, E>,
) -> std::result::Result<(), E> {
    let mut decoder = encoding(options.encoding.as_deref())?.new_decoder();
    let (mut bytes, mut text, mut layout) = (Vec::new(), String::new(), None::<Layout>);
    let (mut lines_before, mut rows_before, mut conventions) = (0, 0, Conventions::default());
    loop {
        bytes.clear();
        let last = (source.append(&mut bytes, BATCH_BYTES)? as u64) < BATCH_BYTES;
        text.reserve(decoder.max_utf8_buffer_length(bytes.len()).unwrap_or(0));
        let (_, _, malformed) = decoder.decode_to_string(&bytes, &mut text, last);
        check_text(&text, malformed.then_some(decoder.encoding()), lines_before)?;

        let separator = layout.as_ref().map_or_else(
            || Delimited::open(text.as_bytes(), options).map(|file| file.layout.separator),
            |known| Ok(known.separator),
        )?;
        let end = if last {
            text.len()
        } else {
            crate::delimited::start_of_last_row(text.as_bytes(), separator)
        };
        if text.len() - end > MAX_ROW_BATCHES * BATCH_BYTES as usize {
            return Err(
                Error::OpenQuote { line: lines_before + line_at(text.as_bytes(), end) }.into()
            );
        }
        let part = &text.as_bytes()[..end];
        let file = match layout.take() {
            Some(layout) => Delimited::continuing(part, layout, lines_before),
            None => Delimited::open(part, options)?,
        };
        let reading = interpret(&file, (rows_before, &mut conventions), options, runtime)?;
        (lines_before, rows_before) =
            (lines_before + line_at(text.as_bytes(), end) - 1, rows_before + reading.table.rows());
        layout = Some(file.layout);
        if !visit(reading)? || last {
            return Ok(());
        }
        text.drain(..end);
    }
}

/// The table of a whole file, or of a part that follows `rows_before` rows.
pub fn interpret(
    file: &Delimited<'_>,
    (rows_before, conventions): (usize, &mut Conventions),
    options: &ReadOptions,
    runtime: &Runtime,
) -> Result<Reading> {
    let raw = file.read(options, runtime)?;
    crate::typing::interpret(raw, conventions, options, runtime)
        .map_err(|error| error.locate(rows_before, |row| file.line_of(row)))
}
