//! From a path to bytes, and from bytes to text.

use std::borrow::Cow;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};
use silvics_forest::require_memory;

use crate::{Error, Result};

/// At most this many bytes are read at once, counted after decompression.
pub const MAX_BYTES: u64 = 16 << 30;
/// Content may be at most this many times the size of its file, which stops a compression bomb.
const MAX_EXPANSION: u64 = 500;
/// Content of up to this size is accepted however small its file is.
const ALWAYS_ACCEPTED_BYTES: u64 = 1 << 28;
const GZIP_SIGNATURE: &[u8] = b"\x1f\x8b";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Text,
    Workbook,
    Parquet,
}

impl Format {
    /// Recognises a format by the bytes that a file starts with.
    fn of(start: &[u8]) -> Result<Self> {
        Ok(match start {
            [b'P', b'K', 3, 4, ..] => Self::Workbook,
            [b'P', b'A', b'R', b'1', 0x15, ..] => Self::Parquet,
            [0xD0, 0xCF, 0x11, 0xE0, ..] => {
                return Err(Error::Format(
                    "an old or a password-protected workbook; save it as xlsx or CSV".into(),
                ));
            }
            _ => Self::Text,
        })
    }
}

/// A file or standard input, decompressed.
pub struct Source {
    pub format: Format,
    reader: Box<dyn Read>,
    name: String,
    /// The size as stored, or 0 if that is unknown.
    size: u64,
    compressed: bool,
}

/// Refuses content that is too large for memory, or for the file that holds it. A `file_bytes` of 0
/// means that the file's size is unknown.
pub fn check_expansion(content_bytes: u64, file_bytes: u64) -> Result<()> {
    let limit = if file_bytes == 0 {
        MAX_BYTES
    } else {
        (file_bytes * MAX_EXPANSION).clamp(ALWAYS_ACCEPTED_BYTES, MAX_BYTES)
    };
    if content_bytes > limit {
        return Err(Error::Limit(format!(
            "the file holds over {limit} bytes; the limits are {MAX_BYTES} bytes, and {MAX_EXPANSION} times its compressed size"
        )));
    }
    Ok(require_memory(
        3.0 * content_bytes as f64,
        "reading the file",
        "keep fewer rows or columns in it",
    )?)
}

impl Source {
    /// Opens a file, or standard input if the path is `-`. The format follows from the first bytes,
    /// not from the name.
    pub fn open(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        let unreadable = |cause| Error::Unreadable { path: name.clone(), cause };
        let (reader, size): (Box<dyn Read>, u64) = if path == Path::new("-") {
            (Box::new(std::io::stdin()), 0)
        } else {
            let file = std::fs::File::open(path).map_err(unreadable)?;
            (Box::new(file), path.metadata().map_or(0, |metadata| metadata.len()))
        };
        let mut reader = BufReader::new(reader);
        let compressed = reader.fill_buf().map_err(unreadable)?.starts_with(GZIP_SIGNATURE);
        if compressed {
            reader = BufReader::new(Box::new(flate2::bufread::MultiGzDecoder::new(reader)));
        }
        let format = Format::of(reader.fill_buf().map_err(unreadable)?)?;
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

    /// Reads all the content. If its size was not known beforehand, it is checked as it grows.
    pub fn whole(mut self) -> Result<Vec<u8>> {
        const STEP: u64 = 1 << 26;
        let expected = if self.compressed { 0 } else { self.size };
        check_expansion(expected, self.size)?;
        let mut bytes = Vec::with_capacity(expected as usize + 1);
        while self.append(&mut bytes, STEP.max(expected + 1))? > 0 {
            if expected == 0 {
                check_expansion(bytes.len() as u64, self.size)?;
            }
        }
        Ok(bytes)
    }
}

/// Looks up an encoding by its WHATWG label. The default is UTF-8.
pub fn encoding(label: Option<&str>) -> Result<&'static Encoding> {
    label.map_or(Ok(UTF_8), |label| {
        Encoding::for_label(label.as_bytes()).ok_or_else(|| Error::UnknownEncoding(label.into()))
    })
}

/// Decodes a whole file, and refuses one that is not text in this encoding.
pub fn decode<'a>(bytes: &'a [u8], label: Option<&str>) -> Result<Cow<'a, str>> {
    let (text, encoding, malformed) = encoding(label)?.decode(bytes);
    check_text(&text, malformed.then_some(encoding), 0).map(|()| text)
}

/// Refuses text that has a NUL, or that was `malformed` in an encoding. The error names the line.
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

/// Returns the line of the byte at `offset`, counted from 1.
pub fn line_at(text: &[u8], offset: usize) -> usize {
    let ends_line = |&at: &usize| text[at] == b'\n' || text.get(at + 1) != Some(&b'\n');
    1 + memchr::memchr2_iter(b'\n', b'\r', &text[..offset]).filter(ends_line).count()
}
