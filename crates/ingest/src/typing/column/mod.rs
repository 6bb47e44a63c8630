//! What one column of texts holds: numbers, dates, truth values or levels.

mod as_levels;
mod as_numbers;

use silvics_forest::{InputKind, Values};

use super::conventions::{Convention, Readings};
use super::selection::SelectedColumn;
use super::{Context, Converted, dates, numbers};
use crate::raw::Cells;
use crate::{DateOrder, Decimal, Error, Note, Place, Result};

/// These spell a blank in any column.
const BLANKS: [&str; 6] = ["NA", "N/A", "#N/A", "<NA>", "NULL", "NaN"];
/// These spell a blank among numbers or dates. Among words they may well be levels.
const BLANKS_AMONG_VALUES: [&str; 12] =
    ["None", "NaT", "n.a.", "missing", ".", "..", "?", "-", "--", "–", "—", "\\N"];
/// Up to this many distinct numbers beside a word, as in 1, 2 and 3+, may be the levels of a
/// factor.
const MAX_NUMBERS_AS_LEVELS: usize = 12;
/// Dates are slow to rule out, so a column holds none unless one of its first entries is a date.
const ENTRIES_TRIED_AS_DATES: usize = 20;
/// An error quotes at most this many characters of a cell.
const MAX_QUOTED_CHARS: usize = 60;

/// One of a column's distinct texts that is not a blank under any reading.
struct Entry<'a> {
    code: usize,
    /// The text, without the spaces around it.
    text: &'a str,
    /// How many rows hold it.
    rows: usize,
}

pub(super) struct TextColumn<'a> {
    name: &'a str,
    texts: &'a [String],
    codes: &'a [u32],
    entries: Vec<Entry<'a>>,
    /// The spellings of a blank that the user gave in place of the usual ones.
    listed_blanks: Option<&'a [String]>,
    /// Whether the column is read as levels where another would be refused. That holds for one that
    /// the user declared categorical or does not use.
    is_lenient: bool,
}

/// What a column seems to hold. The readings have a value for each of its entries.
pub(super) enum Guess<'a> {
    Numbers(Readings<Decimal>),
    Dates(Readings<DateOrder>),
    Levels,
    /// A model has fixed these levels.
    KnownLevels(&'a [String]),
}

impl<'a> TextColumn<'a> {
    /// Returns `None` for a column that was already read as numbers.
    pub(super) fn new(
        selected: &'a SelectedColumn<'_>,
        listed_blanks: Option<&'a [String]>,
    ) -> Option<Self> {
        let Cells::Texts { texts, codes } = &selected.cells else { return None };
        let is_lenient = selected.is_declared_categorical || selected.is_unused;
        let mut column = Self {
            name: &selected.name,
            texts,
            codes,
            entries: Vec::new(),
            listed_blanks,
            is_lenient,
        };
        let mut rows_by_code = vec![0; texts.len() + 1];
        for &code in codes {
            rows_by_code[code as usize] += 1;
        }
        column.entries = (1..)
            .zip(texts)
            .map(|(code, text)| Entry { code, text: text.trim(), rows: rows_by_code[code] })
            .filter(|entry| !column.is_blank(entry.text, true))
            .collect();
        Some(column)
    }

    fn entry_texts(&self) -> impl Iterator<Item = &'a str> + Clone {
        self.entries.iter().map(|entry| entry.text)
    }

    /// Tells whether `text` spells a blank. More texts do so `among_values` than among words.
    fn is_blank(&self, text: &str, among_values: bool) -> bool {
        let usual = |blanks: &[&str]| blanks.iter().any(|blank| blank.eq_ignore_ascii_case(text));
        text.is_empty()
            || match self.listed_blanks {
                Some(listed) => listed.iter().any(|blank| blank == text),
                None if among_values => usual(&BLANKS) || usual(&BLANKS_AMONG_VALUES),
                // "Na" is an element and "Nan" a name.
                None => usual(&BLANKS) && !["Na", "Nan"].contains(&text),
            }
    }

    /// Guesses what the column holds from its own texts, unless a model has fixed its kind.
    pub(super) fn guess(&self, known_kind: Option<&'a InputKind>) -> Guess<'a> {
        match known_kind {
            Some(InputKind::Numbers) => Guess::Numbers(self.read_as_numbers()),
            Some(InputKind::Dates) => Guess::Dates(self.read_as_dates()),
            Some(InputKind::Levels(levels)) => Guess::KnownLevels(levels),
            None => self.guess_from_texts(),
        }
    }

    fn guess_from_texts(&self) -> Guess<'a> {
        let numbers = self.read_as_numbers();
        if self.is_mostly_values(&numbers) {
            return Guess::Numbers(numbers);
        }
        let is_date =
            |text: &str| DateOrder::BOTH.iter().any(|&order| dates::parse(text, order).is_some());
        if self.entry_texts().take(ENTRIES_TRIED_AS_DATES).any(is_date) {
            let dates = self.read_as_dates();
            if self.is_mostly_values(&dates) {
                return Guess::Dates(dates);
            }
        }
        Guess::Levels
    }

    fn read_as_numbers(&self) -> Readings<Decimal> {
        Readings::new(self.entry_texts(), |text, mark| Some(numbers::parse(text, mark)?.value))
    }

    fn read_as_dates(&self) -> Readings<DateOrder> {
        Readings::new(self.entry_texts(), dates::parse)
    }

    /// Tells whether values fill most rows, or are many and outnumber the distinct words.
    fn is_mostly_values(&self, readings: &Readings<impl Convention>) -> bool {
        if self.entries.is_empty() {
            // A column of blanks alone counts as numbers, unless they may be levels, such as
            // "None".
            return self.texts.iter().all(|text| self.is_blank(text.trim(), false));
        }
        let values = || (0..self.entries.len()).filter(|&place| readings.is_value(place));
        let rows_with_a_value: usize = values().map(|place| self.entries[place].rows).sum();
        let rows: usize = self.entries.iter().map(|entry| entry.rows).sum();
        let distinct = values().count();
        2 * rows_with_a_value > rows
            || (distinct > MAX_NUMBERS_AS_LEVELS && 2 * distinct > self.entries.len())
    }

    /// Converts the column to what it was guessed to hold, or to levels if that guess does not
    /// stand.
    pub(super) fn convert(&self, guess: &Guess<'_>, context: &Context<'_>) -> Result<Converted> {
        let mut notes = Vec::new();
        let as_guessed = match guess {
            Guess::Levels => Ok(None),
            Guess::KnownLevels(levels) => Ok(Some(self.to_known_levels(levels))),
            Guess::Numbers(readings) => self.to_numbers(readings, context, &mut notes),
            Guess::Dates(_) if self.is_lenient => Ok(None),
            Guess::Dates(readings) => self.to_dates(readings, context).map(Some),
        };
        let values = match as_guessed {
            Ok(values) => values,
            Err(_) if self.is_lenient => None,
            Err(error) if context.options.tolerant => {
                notes.push(Note::Fault(error.to_string()));
                None
            }
            Err(error) => return Err(error),
        };
        Ok(Converted { values: values.unwrap_or_else(|| self.to_levels(&mut notes)), notes })
    }

    fn to_dates(&self, readings: &Readings<DateOrder>, context: &Context<'_>) -> Result<Values> {
        let order = context.options.date_order.or(readings.better()).or(context.seen.date_order);
        if let (None, Some(place)) = (order, readings.first_difference()) {
            let problem = "can be read in two ways; give --date-order dmy or --date-order mdy";
            return Err(self.fault(place, problem));
        }
        let values = readings.under(order.unwrap_or(DateOrder::Dmy));
        match values.iter().position(Option::is_none) {
            Some(place) => Err(self.stray(place, "a date")),
            None => Ok(Values::Dates(self.by_row(values))),
        }
    }

    /// Returns each row's value, given the value of each entry.
    fn by_row(&self, values: &[Option<f64>]) -> Vec<f64> {
        let mut by_code = vec![f64::NAN; self.texts.len() + 1];
        for (entry, value) in self.entries.iter().zip(values) {
            by_code[entry.code] = value.unwrap_or(f64::NAN);
        }
        self.codes.iter().map(|&code| by_code[code as usize]).collect()
    }

    /// Makes the error for an entry that is not of the same `kind` as the rest of its column.
    fn stray(&self, entry: usize, kind: &str) -> Error {
        let problem = format!(
            "is not {kind} like the rest of the column; correct it, list it with --blank if it is \
             a blank, or name the column in --categorical or --drop"
        );
        self.fault(entry, &problem)
    }

    /// Makes an error that quotes an entry and names its first row.
    fn fault(&self, entry: usize, problem: &str) -> Error {
        let text: String = self.entries[entry].text.chars().take(MAX_QUOTED_CHARS).collect();
        Error::Cell {
            column: self.name.into(),
            place: self.place_of(entry),
            problem: format!("{text:?} {problem}"),
        }
    }

    /// Finds the first row that holds an entry.
    fn place_of(&self, entry: usize) -> Place {
        let code = self.entries[entry].code as u32;
        let row = self.codes.iter().position(|&other| other == code).unwrap_or(0);
        Place { row: row + 1, line: None }
    }
}
