//! From raw columns to a table.

mod column;
mod dates;
mod known;
mod numbers;
mod totals;

use foldhash::{HashMap, HashSet};
use silvics_forest::{Column, InputKind, NameIndex, Runtime, Stage, Table, Values};

use self::column::{Guess, TextColumn};
pub use self::numbers::{parse_plain, suggests_decimal_comma};
use crate::options::mark_listed;
use crate::raw::{Cells, RawTable};
use crate::{Decimal, Note, ReadOptions, Reading, Result};

/// What the user and the rest of the file say about a column. A convention is 0 for the decimal
/// point or the day first, and 1 for the decimal comma or the month first.
pub struct Context<'a> {
    given_decimal: Option<usize>,
    seen_decimal: Option<usize>,
    usual_decimal: Option<Decimal>,
    given_date_order: Option<usize>,
    seen_date_order: Option<usize>,
    /// Columns that become levels where others would be at fault.
    lenient: HashSet<&'a str>,
    tolerant: bool,
    /// A model has fixed the columns' kinds, so numbers are never taken for levels.
    predicting: bool,
}

/// What the parts of a file have shown so far, which settles a later part that shows nothing.
#[derive(Default)]
pub struct Conventions {
    decimal: Option<usize>,
    date_order: Option<usize>,
}

pub fn interpret(
    raw: RawTable,
    earlier: &mut Conventions,
    options: &ReadOptions,
    runtime: &Runtime,
) -> Result<Reading> {
    let RawTable { mut names, mut columns, usual_decimal, mut notes } = raw;
    let labelled_totals = options.only.is_none() && totals::remove_labelled(&mut columns);
    let unnamed: Vec<bool> = names.iter().map(String::is_empty).collect();
    for (index, name) in names.iter_mut().enumerate().filter(|(_, name)| name.is_empty()) {
        *name = format!("column_{}", index + 1);
    }
    let index = NameIndex::new(names.iter().map(String::as_str));
    let written = |name: &String| {
        index.find(name).map(|place| Column {
            name: names[place].clone(),
            values: known::as_written(&columns[place]),
        })
    };
    let passed_on = options.keep.iter().map(written).collect::<silvics_forest::Result<_>>()?;
    let known = options
        .known
        .iter()
        .filter_map(|input| Some((names[index.get(&input.name)?].clone(), &input.kind)));
    let known: HashMap<String, &InputKind> = known.collect();
    let wanted = options
        .only
        .as_ref()
        .map(|only| {
            only.iter()
                .map(|name| index.find(name))
                .collect::<silvics_forest::Result<HashSet<usize>>>()
        })
        .transpose()?;
    let listed = |list: &[String]| -> HashSet<String> {
        names
            .iter()
            .zip(mark_listed(&names, list))
            .filter(|(_, listed)| *listed)
            .map(|(name, _)| name.clone())
            .collect()
    };
    let (declared, unused) = (listed(&options.categorical), listed(&options.unused));
    let mut kept = Vec::new();
    for (index, cells) in columns.into_iter().enumerate() {
        if wanted.as_ref().is_some_and(|wanted| !wanted.contains(&index)) {
            continue;
        } else if unnamed[index] && wanted.is_none() {
            if is_all_blank(&cells) {
                continue;
            } else if index == 0 && has_no_repeats(&cells) {
                notes.push(Note::RowNames);
                continue;
            }
            notes.push(Note::Unnamed(index + 1));
        }
        kept.push((std::mem::take(&mut names[index]), cells));
    }

    let guesses = runtime.map(Stage::Reading, kept.len(), |index| {
        let (name, Cells::Texts { texts, codes }) = &kept[index] else { return None };
        let column = TextColumn::new(name, (texts, codes), options.blanks.as_deref());
        let guess = column.guess(known.get(name).copied());
        Some((column, guess))
    })?;
    let seen = |dates: bool| {
        let mut ways = guesses.iter().flatten().filter_map(|(_, guess)| match (guess, dates) {
            (Guess::Numbers(readings), false) | (Guess::Dates(readings), true) => readings.better(),
            _ => None,
        });
        ways.next().filter(|&first| ways.all(|way| way == first))
    };
    let has_fraction = |(_, cells): &(String, Cells)| matches!(cells, Cells::Numbers(numbers) if numbers.iter().any(|number| number.fract().abs() > 0.0));
    let needs_evidence =
        guesses.iter().flatten().any(|(_, guess)| matches!(guess, Guess::Numbers(_)));
    let plain_points = (needs_evidence && kept.iter().any(has_fraction)).then_some(0);
    earlier.decimal = seen(false).or(plain_points).or(earlier.decimal);
    earlier.date_order = seen(true).or(earlier.date_order);
    let context = Context {
        given_decimal: options.decimal.map(|mark| mark as usize),
        seen_decimal: earlier.decimal,
        usual_decimal,
        tolerant: options.tolerant,
        given_date_order: options.date_order.map(|order| order as usize),
        seen_date_order: earlier.date_order,
        predicting: options.only.is_some(),
        lenient: declared.iter().chain(&unused).map(String::as_str).collect(),
    };
    let typed = runtime.map(Stage::Reading, kept.len(), |index| {
        let (column, guess) = guesses[index].as_ref()?;
        let mut notes = Vec::new();
        let values = match known.get(column.name) {
            Some(InputKind::Levels(levels)) => Ok(column.among(levels)),
            _ => column.finish(guess, &context, &mut notes),
        };
        Some(values.map(|values| (values, notes)))
    })?;

    let mut columns = Vec::new();
    for ((name, cells), typed) in kept.into_iter().zip(typed) {
        let values = match (cells, typed.transpose()?) {
            (_, Some((values, own_notes))) => {
                notes.extend(own_notes.into_iter().filter(|_| !unused.contains(&name)));
                values
            }
            (Cells::Numbers(numbers), None) => Values::Numbers(numbers),
            (Cells::Texts { texts, codes }, None) => Values::Levels { levels: texts, codes },
        };
        columns.push(Column { name, values });
    }
    if labelled_totals || (options.only.is_none() && totals::remove_unlabelled(&mut columns)) {
        notes.insert(0, Note::Totals);
    }
    Ok(Reading { table: Table::new(columns)?, kept: passed_on, notes })
}

fn is_all_blank(cells: &Cells) -> bool {
    match cells {
        Cells::Numbers(numbers) => numbers.iter().all(|number| number.is_nan()),
        Cells::Texts { texts, .. } => texts.iter().all(|text| text.trim().is_empty()),
    }
}

fn has_no_repeats(cells: &Cells) -> bool {
    match cells {
        Cells::Numbers(numbers) => {
            let whole = numbers.iter().filter(|number| number.fract() == 0.0);
            whole.map(|number| number.to_bits()).collect::<HashSet<_>>().len() == numbers.len()
        }
        Cells::Texts { texts, codes } => texts.len() == codes.len(),
    }
}
