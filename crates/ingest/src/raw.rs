//! Columns as a reader finds them, before their kind is decided.

use foldhash::HashMap;

use crate::{Decimal, Note};

/// Each distinct text, numbered from 1 in order of first appearance. An empty cell is 0.
#[derive(Debug, Default)]
pub struct Dictionary(HashMap<Box<[u8]>, u32>);

impl Dictionary {
    #[inline]
    pub fn code(&mut self, text: &[u8]) -> u32 {
        if text.is_empty() {
            return 0;
        }
        if let Some(&code) = self.0.get(text) {
            return code;
        }
        let code = self.0.len() as u32 + 1;
        self.0.insert(text.into(), code);
        code
    }

    /// The texts in the order of their codes.
    pub fn into_texts(self) -> Vec<String> {
        let mut texts = vec![String::new(); self.0.len()];
        for (text, code) in self.0 {
            texts[code as usize - 1] = String::from_utf8_lossy(&text).into_owned();
        }
        texts
    }
}

#[derive(Debug)]
pub enum Cells {
    Numbers(Vec<f64>),
    /// Code `c` is `texts[c - 1]`.
    Texts {
        texts: Vec<String>,
        codes: Vec<u32>,
    },
}

#[derive(Debug)]
pub struct RawTable {
    pub names: Vec<String>,
    pub columns: Vec<Cells>,
    /// The mark that files of this kind have, for numbers that could be read either way.
    pub usual_decimal: Option<Decimal>,
    pub notes: Vec<Note>,
}
