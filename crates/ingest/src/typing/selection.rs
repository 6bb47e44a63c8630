//! Which columns of a file make up the table, and what the options say about each.

use foldhash::{HashMap, HashSet};
use silvics_forest::{Column, InputKind, NameIndex};

use crate::raw::Cells;
use crate::{Note, ReadOptions, Result};

/// A column of the table, before its kind is decided.
pub struct SelectedColumn<'a> {
    pub name: String,
    pub cells: Cells,
    /// The kind that a model has fixed for it.
    pub known_kind: Option<&'a InputKind>,
    pub is_declared_categorical: bool,
    pub is_unused: bool,
}

pub struct Selection<'a> {
    pub columns: Vec<SelectedColumn<'a>>,
    /// Copies of the columns that the user wants back as they were written.
    pub kept: Vec<Column>,
}

/// Names the columns that have no name, and leaves out those that are not wanted or hold no data.
pub fn select<'a>(
    header: &[String],
    columns: Vec<Cells>,
    options: &'a ReadOptions,
    notes: &mut Vec<Note>,
) -> Result<Selection<'a>> {
    let names = with_default_names(header);
    let index = NameIndex::new(names.iter().map(String::as_str));
    let mut kept = Vec::new();
    for name in &options.keep {
        let place = index.find(name)?;
        kept.push(Column { name: names[place].clone(), values: columns[place].clone().into() });
    }
    let wanted = options.only.as_ref().map(|only| places_of(only, &index)).transpose()?;
    let name_in_file = |name: &str| Some(&names[index.get(name)?]);
    let known_kinds: HashMap<&String, &InputKind> = options
        .known
        .iter()
        .filter_map(|input| Some((name_in_file(&input.name)?, &input.kind)))
        .collect();
    let categorical: HashSet<&String> =
        options.categorical.iter().filter_map(|name| name_in_file(name)).collect();
    let unused: HashSet<&String> =
        options.unused.iter().filter_map(|name| name_in_file(name)).collect();

    let mut selected = Vec::new();
    for (place, cells) in columns.into_iter().enumerate() {
        let is_selected = match &wanted {
            Some(wanted) => wanted.contains(&place),
            None => !header[place].is_empty() || unnamed_column_is_data(place, &cells, notes),
        };
        if is_selected {
            selected.push(SelectedColumn {
                name: names[place].clone(),
                cells,
                known_kind: known_kinds.get(&names[place]).copied(),
                is_declared_categorical: categorical.contains(&names[place]),
                is_unused: unused.contains(&names[place]),
            });
        }
    }
    Ok(Selection { columns: selected, kept })
}

fn with_default_names(header: &[String]) -> Vec<String> {
    let name = |(number, name): (usize, &String)| {
        if name.is_empty() { format!("column_{number}") } else { name.clone() }
    };
    (1..).zip(header).map(name).collect()
}

fn places_of(names: &[String], index: &NameIndex<'_>) -> Result<HashSet<usize>> {
    names.iter().map(|name| Ok(index.find(name)?)).collect()
}

/// Tells whether a column without a name holds data, and not only blanks or row names.
fn unnamed_column_is_data(place: usize, cells: &Cells, notes: &mut Vec<Note>) -> bool {
    if is_all_blank(cells) {
        return false;
    }
    let holds_row_names = place == 0 && has_no_repeats(cells);
    notes.push(if holds_row_names { Note::RowNames } else { Note::Unnamed(place + 1) });
    !holds_row_names
}

fn is_all_blank(cells: &Cells) -> bool {
    match cells {
        Cells::Numbers(numbers) => numbers.iter().all(|number| number.is_nan()),
        Cells::Texts { texts, .. } => texts.iter().all(|text| text.trim().is_empty()),
    }
}

/// Tells whether every row has a text or a whole number that no other row has.
fn has_no_repeats(cells: &Cells) -> bool {
    match cells {
        Cells::Numbers(numbers) => {
            let whole = numbers.iter().filter(|number| number.fract() == 0.0);
            whole.map(|number| number.to_bits()).collect::<HashSet<_>>().len() == numbers.len()
        }
        Cells::Texts { texts, codes } => texts.len() == codes.len(),
    }
}
