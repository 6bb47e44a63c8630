//! Any text must give a table or an error, through the header, number and date parsing.
#![no_main]

use std::sync::LazyLock;

use silvics_forest::Runtime;
use silvics_ingest::{ReadOptions, read_text};

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new(Some(1)).unwrap());

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let options = ReadOptions { tolerant: text.len().is_multiple_of(2), ..ReadOptions::default() };
    let _ = read_text(text, &options, &RUNTIME).map_err(|error| error.to_string());
});
