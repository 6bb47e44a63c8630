//! From raw columns to a table.
//!
//! Each column of texts is first guessed on its own. The guesses together show the file's decimal
//! mark and order of day and month, with which each column is then converted.

mod column;
mod conventions;
mod dates;
mod known;
mod numbers;
mod selection;
mod totals;

use silvics_forest::{Column, Runtime, Stage, Table, Values};

use self::column::{Guess, TextColumn};
pub use self::conventions::Conventions;
pub use self::numbers::{parse_plain, suggests_decimal_comma};
use self::selection::{SelectedColumn, Selection};
use crate::raw::{Cells, RawTable};
use crate::{Decimal, Note, ReadOptions, Reading, Result};

/// What the user and the rest of the file say about how any column is written.
struct Context<'a> {
    options: &'a ReadOptions,
    seen: Conventions,
    /// The decimal mark that files of this kind have.
    usual_decimal: Option<Decimal>,
}

impl Context<'_> {
    /// Tells whether a model has fixed the columns' kinds, so that numbers are never taken for
    /// levels.
    fn is_predicting(&self) -> bool {
        self.options.only.is_some()
    }
}

/// A column of texts, with what it seems to hold.
struct Guessed<'a> {
    column: TextColumn<'a>,
    guess: Guess<'a>,
}

/// Decides what each column holds. `seen` has the conventions of the file's earlier parts, and is
/// updated with those of this part.
pub fn interpret(
    raw: RawTable,
    seen: &mut Conventions,
    options: &ReadOptions,
    runtime: &Runtime,
) -> Result<Reading> {
    let RawTable { names, mut columns, usual_decimal, mut notes } = raw;
    let may_have_totals = options.only.is_none();
    let had_labelled_totals = may_have_totals && totals::remove_labelled(&mut columns);
    let Selection { columns, kept } = selection::select(&names, columns, options, &mut notes)?;

    let guesses = runtime.map(Stage::Reading, columns.len(), |index| {
        let column = TextColumn::new(&columns[index], options.blanks.as_deref())?;
        Some(Guessed { guess: column.guess(columns[index].known_kind), column })
    })?;
    *seen = conventions_shown(&guesses, &columns, *seen);
    let context = Context { options, seen: *seen, usual_decimal };
    let converted = runtime.map(Stage::Reading, columns.len(), |index| {
        guesses[index].as_ref().map(|Guessed { column, guess }| column.convert(guess, &context))
    })?;

    let mut table = Vec::new();
    for (column, converted) in columns.into_iter().zip(converted) {
        table.push(finish(column, converted.transpose()?, &mut notes));
    }
    if had_labelled_totals || (may_have_totals && totals::remove_unlabelled(&mut table)) {
        notes.insert(0, Note::Totals);
    }
    Ok(Reading { table: Table::new(table)?, kept, notes })
}

/// Returns the conventions that the columns agree on. Where they show none, the `earlier` ones
/// stand.
fn conventions_shown(
    guesses: &[Option<Guessed<'_>>],
    columns: &[SelectedColumn<'_>],
    earlier: Conventions,
) -> Conventions {
    let mut numbers = Vec::new();
    let mut dates = Vec::new();
    for Guessed { guess, .. } in guesses.iter().flatten() {
        match guess {
            Guess::Numbers(readings) => numbers.push(readings),
            Guess::Dates(readings) => dates.push(readings),
            Guess::Levels | Guess::KnownLevels(_) => {}
        }
    }
    // A column that was read as plain numbers has used a point if it has any fraction. That takes a
    // pass over the data, so it is looked for only if a column of texts may need it.
    let has_fraction = |column: &SelectedColumn<'_>| match &column.cells {
        Cells::Numbers(values) => values.iter().any(|value| value.fract().abs() > 0.0),
        Cells::Texts { .. } => false,
    };
    let plain_points = !numbers.is_empty() && columns.iter().any(has_fraction);
    Conventions {
        decimal: conventions::agreed(numbers.into_iter())
            .or(plain_points.then_some(Decimal::Point))
            .or(earlier.decimal),
        date_order: conventions::agreed(dates.into_iter()).or(earlier.date_order),
    }
}

/// The values that a column of texts was converted to, and the notes on that.
struct Converted {
    values: Values,
    notes: Vec<Note>,
}

/// Makes a column of the table from its `converted` texts, or from its cells if they were numbers.
fn finish(
    column: SelectedColumn<'_>,
    converted: Option<Converted>,
    notes: &mut Vec<Note>,
) -> Column {
    let Some(converted) = converted else {
        return Column { name: column.name, values: column.cells.into() };
    };
    if !column.is_unused {
        notes.extend(converted.notes);
    }
    Column { name: column.name, values: converted.values }
}
