//! From a path to bytes, and from bytes to text.

use std::borrow::Cow;
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};

use crate::{Error, Result};

pub fn read(path: &Path) -> Result<Vec<u8>> {
    let unreadable = |cause| Error::Unreadable { path: path.display().to_string(), cause };
    std::fs::read(path).map_err(unreadable)
}

pub fn decode<'a>(bytes: &'a [u8], label: Option<&str>) -> Result<Cow<'a, str>> {
    let named = |label: &str| {
        Encoding::for_label(label.as_bytes()).ok_or_else(|| Error::UnknownEncoding(label.into()))
    };
    let (text, encoding, malformed) = label.map_or(Ok(UTF_8), named)?.decode(bytes);
    let line = |offset| line_at(text.as_bytes(), offset);
    if let Some(at) = malformed.then(|| text.find(char::REPLACEMENT_CHARACTER)).flatten() {
        return Err(Error::Undecodable { line: line(at), encoding: encoding.name() });
    }
    match memchr::memchr(0, text.as_bytes()) {
        Some(at) => Err(Error::Nul(line(at))),
        None => Ok(text),
    }
}

/// The line of the byte at `offset`, counted from 1.
pub fn line_at(text: &[u8], offset: usize) -> usize {
    let ends_line = |&at: &usize| text[at] == b'\n' || text.get(at + 1) != Some(&b'\n');
    1 + memchr::memchr2_iter(b'\n', b'\r', &text[..offset]).filter(ends_line).count()
}
