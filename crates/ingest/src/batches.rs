//! Reading a text file a part at a time, so that its size does not matter.

use silvics_forest::Runtime;

use crate::delimited::{Delimited, Layout, start_of_last_row};
use crate::source::{Source, check_text, encoding, line_at};
use crate::typing::Conventions;
use crate::{Error, ReadOptions, Reading, Result};

const BATCH_BYTES: u64 = 1 << 24;
/// A row that fills this many batches is taken to have a quote that is never closed.
const MAX_ROW_BATCHES: usize = 8;

/// Calls `visit` with each part of the file in turn, until it returns false.
pub fn read<E: From<Error>>(
    source: Source,
    options: &ReadOptions,
    runtime: &Runtime,
    mut visit: impl FnMut(Reading) -> std::result::Result<bool, E>,
) -> std::result::Result<(), E> {
    let mut batches = Batches::new(source, options)?;
    loop {
        batches.decode_more()?;
        if !visit(batches.take_whole_rows(runtime)?)? || batches.is_at_end {
            return Ok(());
        }
    }
}

/// A file that is partly read, with what its earlier parts have shown.
struct Batches<'a> {
    source: Source,
    options: &'a ReadOptions,
    decoder: encoding_rs::Decoder,
    /// The bytes of the latest batch. They are kept only so that their memory is used again.
    bytes: Vec<u8>,
    /// The text that has been decoded, but not yet read as rows.
    text: String,
    is_at_end: bool,
    /// This is known once the first part has been read.
    layout: Option<Layout>,
    conventions: Conventions,
    lines_before: usize,
    rows_before: usize,
}

impl<'a> Batches<'a> {
    fn new(source: Source, options: &'a ReadOptions) -> Result<Self> {
        Ok(Self {
            source,
            options,
            decoder: encoding(options.encoding.as_deref())?.new_decoder(),
            bytes: Vec::new(),
            text: String::new(),
            is_at_end: false,
            layout: None,
            conventions: Conventions::default(),
            lines_before: 0,
            rows_before: 0,
        })
    }

    /// Adds the next batch of the file to the text.
    fn decode_more(&mut self) -> Result<()> {
        self.bytes.clear();
        self.is_at_end = (self.source.append(&mut self.bytes, BATCH_BYTES)? as u64) < BATCH_BYTES;
        self.text.reserve(self.decoder.max_utf8_buffer_length(self.bytes.len()).unwrap_or(0));
        let (_, _, malformed) =
            self.decoder.decode_to_string(&self.bytes, &mut self.text, self.is_at_end);
        check_text(&self.text, malformed.then_some(self.decoder.encoding()), self.lines_before)
    }

    /// Reads the rows that are known to be whole, and leaves the rest of the text for the next
    /// part.
    fn take_whole_rows(&mut self, runtime: &Runtime) -> Result<Reading> {
        let end = self.end_of_whole_rows()?;
        let part = &self.text.as_bytes()[..end];
        let file = match self.layout.take() {
            Some(layout) => Delimited::continuing(part, layout, self.lines_before),
            None => Delimited::open(part, self.options)?,
        };
        let reading = file.read(self.rows_before, &mut self.conventions, self.options, runtime)?;
        self.layout = Some(file.layout);
        self.lines_before += line_at(self.text.as_bytes(), end) - 1;
        self.rows_before += reading.table.rows();
        self.text.drain(..end);
        Ok(reading)
    }

    fn end_of_whole_rows(&self) -> Result<usize> {
        let text = self.text.as_bytes();
        if self.is_at_end {
            return Ok(text.len());
        }
        let separator = match &self.layout {
            Some(layout) => layout.separator,
            None => Delimited::open(text, self.options)?.layout.separator,
        };
        let end = start_of_last_row(text, separator);
        if text.len() - end > MAX_ROW_BATCHES * BATCH_BYTES as usize {
            return Err(Error::OpenQuote { line: self.lines_before + line_at(text, end) });
        }
        Ok(end)
    }
}
