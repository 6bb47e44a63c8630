//! Columns as a reader finds them, before their kind is decided.

use foldhash::HashMap;
use silvics_forest::Values;

use crate::{Decimal, Note};

/// Numbers each distinct text from 1, in the order of first appearance. An empty cell has code 0.
#[derive(Debug, Default)]
pub struct Dictionary(HashMap<Box<[u8]>, u32>);

impl Dictionary {
    /// Returns the code of `text`, and gives it the next one if it is new.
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

    /// Returns the texts in the order of their codes.
    pub fn into_texts(self) -> Vec<String> {
        let mut texts = vec![String::new(); self.0.len()];
        for (text, code) in self.0 {
            texts[code as usize - 1] = String::from_utf8_lossy(&text).into_owned();
        }
        texts
    }
}

/// The cells of one column.
#[derive(Clone, Debug)]
pub enum Cells {
    Numbers(Vec<f64>),
    /// A row with code `c` holds `texts[c - 1]`, and one with code 0 is empty.
    Texts {
        texts: Vec<String>,
        codes: Vec<u32>,
    },
}

/// Takes the cells as they were written, so that every distinct text is a level.
impl From<Cells> for Values {
    fn from(cells: Cells) -> Self {
        match cells {
            Cells::Numbers(numbers) => Self::Numbers(numbers),
            Cells::Texts { texts, codes } => Self::Levels { levels: texts, codes },
        }
    }
}

/// The cells of a column that is still being read.
pub enum CellsBuilder {
    Numbers(Vec<f64>),
    Texts { dictionary: Dictionary, codes: Vec<u32> },
}

impl CellsBuilder {
    pub fn finish(self) -> Cells {
        match self {
            Self::Numbers(numbers) => Cells::Numbers(numbers),
            Self::Texts { dictionary, codes } => {
                Cells::Texts { texts: dictionary.into_texts(), codes }
            }
        }
    }
}

#[derive(Debug)]
pub struct RawTable {
    pub names: Vec<String>,
    pub columns: Vec<Cells>,
    /// The decimal mark that files of this kind have. It decides numbers that could be read either
    /// way.
    pub usual_decimal: Option<Decimal>,
    pub notes: Vec<Note>,
}
