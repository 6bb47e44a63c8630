//! Converting a column of texts to numbers, unless they turn out to be codes or levels.

use foldhash::HashSet;
use silvics_forest::Values;

use super::{MAX_NUMBERS_AS_LEVELS, TextColumn};
use crate::typing::conventions::Readings;
use crate::typing::{Context, numbers};
use crate::{Decimal, Note, Result};

/// Words among a few numbers are levels, and not typing errors, if they have this share of the
/// numbers' rows.
const MIN_SHARE_OF_WORDS: f64 = 0.02;

impl TextColumn<'_> {
    /// Returns `None` if the column should be read as levels after all.
    pub(super) fn to_numbers(
        &self,
        readings: &Readings<Decimal>,
        context: &Context<'_>,
        notes: &mut Vec<Note>,
    ) -> Result<Option<Values>> {
        let mark = self.decimal_mark(readings, context, notes)?;
        let values = readings.under(mark);
        if let Some(entry) = values.iter().position(Option::is_none) {
            let may_be_levels =
                !self.is_lenient && !context.is_predicting() && !readings.is_value(entry);
            if !may_be_levels || !self.has_few_numbers_and_common_words(values) {
                return Err(self.stray(entry, "a number"));
            }
            notes.push(Note::NumbersAsLevels {
                column: self.name.into(),
                text: self.entries[entry].text.into(),
                place: self.place_of(entry),
            });
            return Ok(None);
        }

        let merges_texts = self.merges_distinct_texts(values);
        let is_code = |text: &&str| {
            numbers::may_be_code(text.as_bytes()) && (merges_texts || text.starts_with('0'))
        };
        if !context.is_predicting()
            && let Some(code) = self.entry_texts().find(is_code)
        {
            if !self.is_lenient {
                notes.push(Note::Codes { column: self.name.into(), text: code.into() });
            }
            return Ok(None);
        }
        if self.is_lenient && merges_texts {
            return Ok(None);
        }
        self.check_units(mark)?;
        Ok(Some(Values::Numbers(self.by_row(values))))
    }

    /// Chooses the decimal mark by the user's word, then by the column, then by the rest of the
    /// file, and last by the kind of file. It is an error if none of them decides and the mark
    /// matters.
    fn decimal_mark(
        &self,
        readings: &Readings<Decimal>,
        context: &Context<'_>,
        notes: &mut Vec<Note>,
    ) -> Result<Decimal> {
        if let Some(mark) = context.options.decimal.or(readings.better()).or(context.seen.decimal) {
            return Ok(mark);
        }
        let Some(ambiguous) = readings.first_difference() else { return Ok(Decimal::Point) };
        if context.usual_decimal != Some(Decimal::Point) {
            let problem = "can be read in two ways; give --decimal point or --decimal comma";
            return Err(self.fault(ambiguous, problem));
        }
        let text = self.entries[ambiguous].text;
        if text.contains(',') {
            notes.push(Note::Thousands { column: self.name.into(), text: text.into() });
        }
        Ok(Decimal::Point)
    }

    /// Tells whether the column looks like a factor with levels such as 1, 2 and 3+.
    fn has_few_numbers_and_common_words(&self, values: &[Option<f64>]) -> bool {
        let mut rows_of_words = 0;
        let mut rows_of_numbers = 0;
        for (entry, value) in self.entries.iter().zip(values) {
            if value.is_some() {
                rows_of_numbers += entry.rows;
            } else {
                rows_of_words += entry.rows;
            }
        }
        values.iter().flatten().count() <= MAX_NUMBERS_AS_LEVELS
            && rows_of_words > 1
            && rows_of_words as f64 >= MIN_SHARE_OF_WORDS * rows_of_numbers as f64
    }

    /// Tells whether two texts would become one number, as 7 and 007 would.
    fn merges_distinct_texts(&self, values: &[Option<f64>]) -> bool {
        let numbers: HashSet<u64> = values.iter().flatten().map(|value| value.to_bits()).collect();
        let texts: HashSet<&str> = self.entry_texts().collect();
        numbers.len() < texts.len()
    }

    /// Refuses a column that mixes units. A bare number may stand among amounts of one currency,
    /// but among percentages it could mean two things, unless it is zero.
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
}
