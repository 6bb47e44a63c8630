//! A row of totals below the data, which a forest would take for one more case.

use silvics_forest::{Column, Values};

use crate::raw::Cells;

const LABELS: [&str; 7] = ["total", "totals", "grand total", "sum", "summe", "gesamt", "totaal"];
/// With fewer rows or columns, a last row could equal the sums by chance.
const MIN_ROWS: usize = 8;
const MIN_SUMMED_COLUMNS: usize = 2;

/// Removes the last row if its first filled cell calls it a total, as no other row's does. It tells
/// whether it removed the row.
pub fn remove_labelled(columns: &mut [Cells]) -> bool {
    if !last_row_is_labelled_total(columns) {
        return false;
    }
    for cells in columns {
        match cells {
            Cells::Numbers(numbers) => numbers.truncate(numbers.len() - 1),
            Cells::Texts { texts, codes } => {
                // Texts are numbered as they appear, so one that only this row has is the last.
                if codes.pop().is_some_and(|code| code > 0 && !codes.contains(&code)) {
                    texts.pop();
                }
            }
        }
    }
    true
}

fn last_row_is_labelled_total(columns: &[Cells]) -> bool {
    let is_filled = |cells: &&Cells| match cells {
        Cells::Numbers(numbers) => numbers.last().is_some_and(|number| !number.is_nan()),
        Cells::Texts { codes, .. } => codes.last().is_some_and(|&code| code > 0),
    };
    let Some(Cells::Texts { texts, codes }) = columns.iter().find(is_filled) else { return false };
    let Some((&last, rest)) = codes.split_last() else { return false };
    let label = texts[last as usize - 1].trim().trim_end_matches(':').to_lowercase();
    LABELS.contains(&label.as_str()) && !rest.contains(&last)
}

/// Removes the last row if each of its numbers is the sum of those above, and tells whether it did.
pub fn remove_unlabelled(columns: &mut [Column]) -> bool {
    let mut sums = 0;
    for is_sum in columns.iter().filter_map(ends_with_its_sum) {
        if !is_sum {
            return false;
        }
        sums += 1;
    }
    if sums < MIN_SUMMED_COLUMNS {
        return false;
    }
    for column in columns {
        match &mut column.values {
            Values::Numbers(values) | Values::Dates(values) => values.truncate(values.len() - 1),
            Values::Levels { codes, .. } => codes.truncate(codes.len() - 1),
        }
    }
    true
}

/// Tells whether a column's last number is the sum of the others. It returns `None` if the column
/// does not hold numbers, or ends with a zero or a blank, since that is no evidence either way.
fn ends_with_its_sum(column: &Column) -> Option<bool> {
    let Values::Numbers(numbers) = &column.values else { return None };
    let (&last, rest) = numbers.split_last().filter(|(last, _)| last.abs() > 0.0)?;
    let parts = || rest.iter().filter(|number| number.abs() > 0.0);
    let has_enough_parts = parts().nth(MIN_ROWS - 1).is_some();
    Some(has_enough_parts && (parts().sum::<f64>() / last - 1.0).abs() < 1e-6)
}
