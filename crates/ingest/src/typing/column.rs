//! What one column of texts holds: numbers, dates, truth values or levels.

use foldhash::{HashMap, HashSet};
use silvics_forest::{InputKind, Values, respellings};

use super::{Context, dates, numbers};
use crate::{DateOrder, Decimal, Error, Note, Place, Result};

/// Blanks in any column.
const BLANKS: [&str; 6] = ["NA", "N/A", "#N/A", "<NA>", "NULL", "NaN"];
/// Blanks among numbers or dates. Among words they may well be levels.
const BLANKS_AMONG_VALUES: [&str; 12] =
    ["None", "NaT", "n.a.", "missing", ".", "..", "?", "-", "--", "–", "—", "\\N"];
/// A few numbers beside a word that is not rare, such as 1, 2 and 3+, are the levels of a factor.
const MAX_NUMBERS_AS_LEVELS: usize = 12;
const MIN_SHARE_OF_WORDS: f64 = 0.02;

/// A distinct text that is no blank under any reading.
struct Entry<'a> {
    code: usize,
    text: &'a str,
    rows: usize,
}

pub struct TextColumn<'a> {
    pub name: &'a str,
    texts: &'a [String],
    codes: &'a [u32],
    entries: Vec<Entry<'a>>,
    listed_blanks: Option<&'a [String]>,
}

/// The entries' values under two conventions. Where both readings are whole, they may still differ.
pub struct Readings([Vec<Option<f64>>; 2]);

impl Readings {
    fn new(entries: &[Entry<'_>], read: impl Fn(&str, usize) -> Option<f64>) -> Self {
        Self([0, 1].map(|way| entries.iter().map(|entry| read(entry.text, way)).collect()))
    }

    /// The convention that reads more of the entries, if either does.
    pub fn better(&self) -> Option<usize> {
        let [first, second] = [0, 1].map(|way| self.0[way].iter().flatten().count());
        (first != second).then_some(usize::from(second > first))
    }

    fn first_difference(&self) -> Option<usize> {
        self.0[0].iter().zip(&self.0[1]).position(|(first, second)| first != second)
    }
}

pub enum Guess {
    Numbers(Readings),
    Dates(Readings),
    Levels,
}

impl<'a> TextColumn<'a> {
    pub fn new(
        name: &'a str,
        (texts, codes): (&'a [String], &'a [u32]),
        listed_blanks: Option<&'a [String]>,
    ) -> Self {
        let mut rows = vec![0; texts.len() + 1];
        codes.iter().for_each(|&code| rows[code as usize] += 1);
        let mut column = Self { name, texts, codes, entries: Vec::new(), listed_blanks };
        let entry =
            |(text, code): (&'a String, usize)| Entry { code, text: text.trim(), rows: rows[code] };
        let entries = texts.iter().zip(1..).map(entry);
        column.entries = entries.filter(|entry| !column.is_blank(entry.text, true)).collect();
        column
    }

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

    /// The column as levels of a model that has `levels`.
    pub fn among(&self, levels: &[String]) -> Values {
        let is_value =
            |level: &String| level.parse::<f64>().is_ok() || level == "TRUE" || level == "FALSE";
        let numeric = levels.iter().all(is_value);
        super::known::levels(self.texts, self.codes, levels, |text| self.is_blank(text, numeric))
    }

    pub fn guess(&self, known: Option<&InputKind>) -> Guess {
        let marks = [Decimal::Point, Decimal::Comma];
        let number = |text: &str, way: usize| Some(numbers::parse(text, marks[way])?.value);
        let date =
            |text: &str, way: usize| dates::parse(text, [DateOrder::Dmy, DateOrder::Mdy][way]);
        match known {
            Some(InputKind::Numbers) => {
                return Guess::Numbers(Readings::new(&self.entries, number));
            }
            Some(InputKind::Dates) => return Guess::Dates(Readings::new(&self.entries, date)),
            Some(InputKind::Levels(_)) => return Guess::Levels,
            None => {}
        }
        let readings = Readings::new(&self.entries, number);
        if self.is_mostly(&readings) {
            return Guess::Numbers(readings);
        }
        // Dates are slow to rule out, so a column of names or ids is judged by its first entries.
        if self
            .entries
            .iter()
            .take(20)
            .any(|entry| (0..2).any(|way| date(entry.text, way).is_some()))
        {
            let readings = Readings::new(&self.entries, date);
            if self.is_mostly(&readings) {
                return Guess::Dates(readings);
            }
        }
        Guess::Levels
    }

    /// Whether values fill most rows, or are many and outnumber the distinct words.
    fn is_mostly(&self, readings: &Readings) -> bool {
        let is_value = |place: usize| readings.0.iter().any(|way| way[place].is_some());
        let (mut values, mut value_rows, mut rows) = (0, 0, 0);
        for (place, entry) in self.entries.iter().enumerate() {
            values += usize::from(is_value(place));
            value_rows += if is_value(place) { entry.rows } else { 0 };
            rows += entry.rows;
        }
        let many = values > MAX_NUMBERS_AS_LEVELS && 2 * values > self.entries.len();
        // A column of blanks alone counts as numbers, unless they may be levels, such as "None".
        let all_blank = || self.texts.iter().all(|text| self.is_blank(text.trim(), false));
        2 * value_rows > rows || many || (rows == 0 && all_blank())
    }

    pub fn finish(
        &self,
        guess: &Guess,
        context: &Context<'_>,
        notes: &mut Vec<Note>,
    ) -> Result<Values> {
        let lenient = context.lenient.contains(self.name);
        let typed = match guess {
            Guess::Levels => Ok(None),
            Guess::Dates(_) if lenient => Ok(None),
            Guess::Numbers(readings) => self.numbers(readings, context, notes),
            Guess::Dates(readings) => self.dates(readings, context),
        };
        match typed {
            Ok(Some(values)) => Ok(values),
            Err(error) if !lenient && context.tolerant => {
                notes.push(Note::Fault(error.to_string()));
                Ok(self.levels(notes))
            }
            Err(error) if !lenient => Err(error),
            _ => Ok(self.levels(notes)),
        }
    }

    fn numbers(
        &self,
        readings: &Readings,
        context: &Context<'_>,
        notes: &mut Vec<Note>,
    ) -> Result<Option<Values>> {
        let (column, lenient) = (self.name.to_owned(), context.lenient.contains(self.name));
        let evidence = context.given_decimal.or(readings.better()).or(context.seen_decimal);
        let way = match (evidence, readings.first_difference()) {
            (Some(way), _) => way,
            (None, None) => 0,
            (None, Some(place)) if context.usual_decimal == Some(Decimal::Point) => {
                let text = self.entries[place].text;
                notes.extend(
                    text.contains(',')
                        .then(|| Note::Thousands { column: column.clone(), text: text.into() }),
                );
                0
            }
            (None, Some(place)) => {
                let problem = "can be read in two ways; give --decimal point or --decimal comma";
                return Err(self.fault(place, problem));
            }
        };
        let values = &readings.0[way];

        if let Some(place) = values.iter().position(Option::is_none) {
            let rows = |word: bool| -> usize {
                let entries = self.entries.iter().zip(values);
                entries
                    .filter(|(_, value)| value.is_none() == word)
                    .map(|(entry, _)| entry.rows)
                    .sum()
            };
            let few = values.iter().flatten().count() <= MAX_NUMBERS_AS_LEVELS;
            let common =
                rows(true) > 1 && rows(true) as f64 >= MIN_SHARE_OF_WORDS * rows(false) as f64;
            if few
                && common
                && readings.0[1 - way][place].is_none()
                && !lenient
                && !context.predicting
            {
                let (text, place) = (self.entries[place].text.into(), self.place_of(place));
                notes.push(Note::NumbersAsLevels { column, text, place });
                return Ok(None);
            }
            return Err(self.stray(place, "a number"));
        }

        let distinct: HashSet<u64> = values.iter().flatten().map(|value| value.to_bits()).collect();
        let texts: HashSet<&str> = self.entries.iter().map(|entry| entry.text).collect();
        let merges = distinct.len() < texts.len();
        let is_code = |text: &&str| {
            !context.predicting
                && numbers::may_be_code(text.as_bytes())
                && (merges || text.starts_with('0'))
        };
        if let Some(text) = self.entries.iter().map(|entry| entry.text).find(is_code) {
            notes.extend((!lenient).then(|| Note::Codes { column, text: text.into() }));
            return Ok(None);
        }
        if lenient && merges {
            return Ok(None);
        }
        self.check_units([Decimal::Point, Decimal::Comma][way])?;
        Ok(Some(Values::Numbers(self.expand(values))))
    }

    /// A bare number may stand among amounts of one currency, but among percentages it has two readings.
    fn check_units(&self, mark: Decimal) -> Result<()> {
        let amounts = self.entries.iter().filter_map(|entry| numbers::parse(entry.text, mark));
        let Some(unit) = amounts.clone().map(|amount| amount.unit).find(|unit| !unit.is_empty())
        else {
            return Ok(());
        };
        let fits = |amount: numbers::Amount<'_>| {
            amount.unit == unit || (amount.unit.is_empty() && (unit != "%" || amount.value == 0.0))
        };
        match amounts.clone().position(|amount| !fits(amount)) {
            Some(place) => {
                Err(self.fault(place, &format!("is not in {unit:?}, as other rows are")))
            }
            None => Ok(()),
        }
    }

    fn dates(&self, readings: &Readings, context: &Context<'_>) -> Result<Option<Values>> {
        let way = context.given_date_order.or(readings.better()).or(context.seen_date_order);
        if let (None, Some(place)) = (way, readings.first_difference()) {
            let problem = "can be read in two ways; give --date-order dmy or --date-order mdy";
            return Err(self.fault(place, problem));
        }
        let values = &readings.0[way.unwrap_or(0)];
        match values.iter().position(Option::is_none) {
            Some(place) => Err(self.stray(place, "a date")),
            None => Ok(Some(Values::Dates(self.expand(values)))),
        }
    }

    fn levels(&self, notes: &mut Vec<Note>) -> Values {
        let column = || self.name.to_owned();
        let words = || self.entries.iter().map(|entry| entry.text);
        let is_truth =
            |text: &str| ["true", "false"].iter().any(|truth| truth.eq_ignore_ascii_case(text));
        let truths = words().next().is_some() && words().all(is_truth);
        // Namibia, or North America.
        let is_region = |text: &str| {
            (2..=5).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_uppercase())
        };
        let pairs = words().filter(|text| text.len() == 2 && *text != "NO").count();
        let regions = words().all(is_region)
            && (pairs >= 2 || words().any(|text| ["EU", "EMEA", "APAC"].contains(&text)));
        let keeps_na = regions && self.listed_blanks.is_none();

        let (mut levels, mut code_of, mut known) = (Vec::new(), vec![0], HashMap::default());
        for text in self.texts.iter().map(|text| text.trim()) {
            if keeps_na && text == "NA" {
                notes.push(Note::NaKept(column()));
            } else if self.is_blank(text, truths) {
                let surprising = self.listed_blanks.is_none() && !["", "NA"].contains(&text);
                notes.extend(
                    surprising.then(|| Note::Blank { column: column(), text: text.into() }),
                );
                code_of.push(0);
                continue;
            }
            let level = if truths { text.to_uppercase() } else { text.to_owned() };
            if known.contains_key(&level)
                && !truths
                && !matches!(notes.last(), Some(Note::Padding { .. }))
            {
                notes.push(Note::Padding { column: column(), text: level.clone() });
            }
            code_of.push(*known.entry(level).or_insert_with_key(|level| {
                levels.push(level.clone());
                levels.len() as u32
            }));
        }
        if let [(first, second), more @ ..] = &respellings(&levels)[..] {
            let spellings = [first, second].map(|&text| text.into());
            notes.push(Note::Spellings { column: column(), spellings, more: more.len() });
        }
        Values::Levels {
            levels,
            codes: self.codes.iter().map(|&code| code_of[code as usize]).collect(),
        }
    }

    /// Each row's value, given each entry's.
    fn expand(&self, values: &[Option<f64>]) -> Vec<f64> {
        let mut by_code = vec![f64::NAN; self.texts.len() + 1];
        for (entry, value) in self.entries.iter().zip(values) {
            by_code[entry.code] = value.unwrap_or(f64::NAN);
        }
        self.codes.iter().map(|&code| by_code[code as usize]).collect()
    }

    fn stray(&self, entry: usize, kind: &str) -> Error {
        let problem = format!(
            "is not {kind} like the rest of the column; correct it, list it with --blank if it is \
             a blank, or name the column in --categorical or --drop"
        );
        self.fault(entry, &problem)
    }

    fn fault(&self, entry: usize, problem: &str) -> Error {
        let text: String = self.entries[entry].text.chars().take(60).collect();
        let (column, place) = (self.name.to_owned(), self.place_of(entry));
        Error::Cell { column, place, problem: format!("{text:?} {problem}") }
    }

    fn place_of(&self, entry: usize) -> Place {
        let code = self.entries[entry].code as u32;
        let row = self.codes.iter().position(|&other| other == code).unwrap_or(0);
        Place { row: row + 1, line: None }
    }
}
