//! From a path to bytes, and from bytes to text.

use std::borrow::Cow;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};
use silvics_forest::require_memory;

use crate::{Error, Result};

/// The most that is read at once, after decompression.
pub const MAX_BYTES: u64 = 16 << 30;
/// Past the first size, content may be at most this many times the size of its file.
const MAX_EXPANSION: (u64, u64) = (1 << 28, 500);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Text,
    Workbook,
    Parquet,
}

/// A file or standard input, decompressed.
pub struct Source {
    pub format: Format,
    reader: Box<dyn Read>,
    name: String,
    /// The size as stored, where it is known.
    size: u64,
    compressed: bool,
}

/// Refuses content of `bytes` bytes from a file of `size`.
pub fn check_expansion(bytes: u64, size: u64) -> Result<()> {
    let limit = if size == 0 {
        MAX_BYTES
    } else {
        (size * MAX_EXPANSION.1).clamp(MAX_EXPANSION.0, MAX_BYTES)
    };
    match bytes <= limit {
        true => require_memory(
            3.0 * bytes as f64,
            "reading the file",
            "keep fewer rows or columns in it",
        )
        .map_err(Error::from),
        false => Err(Error::Limit(format!(
            "the file holds over {limit} bytes; the limits are {MAX_BYTES} bytes, and {} times its compressed size",
            MAX_EXPANSION.1
        ))),
    }
}

impl Source {
    /// The format follows from the first bytes, not from the name. `-` is standard input.
    pub fn open(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        let unreadable = |cause| Error::Unreadable { path: name.clone(), cause };
        let (reader, size): (Box<dyn Read>, u64) = match path == Path::new("-") {
            true => (Box::new(std::io::stdin()), 0),
            false => (
                Box::new(std::fs::File::open(path).map_err(unreadable)?),
                path.metadata().map_or(0, |file| file.len()),
            ),
        };
        let mut reader = BufReader::new(reader);
        let compressed = reader.fill_buf().map_err(unreadable)?.starts_with(b"\x1f\x8b");
        if compressed {
            reader = BufReader::new(Box::new(flate2::bufread::MultiGzDecoder::new(reader)));
        }
        let format = match reader.fill_buf().map_err(unreadable)? {
            [b'P', b'K', 3, 4, ..] => Format::Workbook,
            [b'P', b'A', b'R', b'1', 0x15, ..] => Format::Parquet,
            [0xD0, 0xCF, 0x11, 0xE0, ..] => {
                return Err(Error::Format(
                    "an old or a password-protected workbook; save it as xlsx or CSV".into(),
                ));
            }
            _ => Format::Text,
        };
        Ok(Self { format, reader: Box::new(reader), name, size, compressed })
    }

    /// Appends at most `limit` bytes, and returns how many.
    pub fn append(&mut self, bytes: &mut Vec<u8>, limit: u64) -> Result<usize> {
        self.reader
            .by_ref()
            .take(limit)
            .read_to_end(bytes)
            .map_err(|cause| Error::Unreadable { path: self.name.clone(), cause })
    }

    pub fn whole(mut self) -> Result<Vec<u8>> {
        const STEP: u64 = 1 << 26;
        let known = if self.compressed { 0 } else { self.size };
        check_expansion(known, self.size)?;
        let mut bytes = Vec::with_capacity(known as usize + 1);
        while self.append(&mut bytes, STEP.max(known + 1))? > 0 {
            check_expansion(if known > 0 { 0 } else { bytes.len() as u64 }, self.size)?;
        }
        Ok(bytes)
    }
}

pub fn encoding(label: Option<&str>) -> Result<&'static Encoding> {
    label.map_or(Ok(UTF_8), |label| {
        Encoding::for_label(label.as_bytes()).ok_or_else(|| Error::UnknownEncoding(label.into()))
    })
}

pub fn decode<'a>(bytes: &'a [u8], label: Option<&str>) -> Result<Cow<'a, str>> {
    let (text, encoding, malformed) = encoding(label)?.decode(bytes);
    check_text(&text, malformed.then_some(encoding), 0).map(|()| text)
}

/// Names the first line that was `malformed` in an encoding, or that has a NUL.
pub fn check_text(
    text: &str,
    malformed: Option<&'static Encoding>,
    lines_before: usize,
) -> Result<()> {
    let line = |offset| lines_before + line_at(text.as_bytes(), offset);
    if let Some((encoding, at)) =
        malformed.and_then(|encoding| Some((encoding, text.find(char::REPLACEMENT_CHARACTER)?)))
    {
        return Err(Error::Undecodable { line: line(at), encoding: encoding.name() });
    }
    memchr::memchr(0, text.as_bytes()).map_or(Ok(()), |at| Err(Error::Nul(line(at))))
}

/// The line of the byte at `offset`, counted from 1.
pub fn line_at(text: &[u8], offset: usize) -> usize {
    let ends_line = |&at: &usize| text[at] == b'\n' || text.get(at + 1) != Some(&b'\n');
    1 + memchr::memchr2_iter(b'\n', b'\r', &text[..offset]).filter(ends_line).count()
}
