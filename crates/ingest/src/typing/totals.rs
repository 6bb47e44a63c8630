//! A row of totals below the data, which a forest would take for one more case.

use silvics_forest::{Column, Values};

use crate::raw::Cells;

const LABELS: [&str; 7] = ["total", "totals", "grand total", "sum", "summe", "gesamt", "totaal"];
/// With fewer rows or columns, a last row could equal the sums by chance.
const MIN_ROWS: usize = 8;
const MIN_SUMMED_COLUMNS: usize = 2;

/// Removes the last row if its first cell calls it a total, as no other row's does.
pub fn remove_labelled(columns: &mut [Cells]) -> bool {
    let is_filled = |cells: &&Cells| match cells {
        Cells::Numbers(numbers) => numbers.last().is_some_and(|number| !number.is_nan()),
        Cells::Texts { codes, .. } => codes.last().is_some_and(|&code| code > 0),
    };
    let Some(Cells::Texts { texts, codes }) = columns.iter().find(is_filled) else { return false };
    let Some((&last, rest)) = codes.split_last() else { return false };
    let label = texts[last as usize - 1].trim().trim_end_matches(':').to_lowercase();
    if !LABELS.contains(&label.as_str()) || rest.contains(&last) {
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

/// Removes the last row if each of its numbers is the sum of those above.
pub fn remove_unlabelled(columns: &mut [Column]) -> bool {
    let is_sum = |column: &Column| {
        let Values::Numbers(numbers) = &column.values else { return None };
        let (&last, rest) = numbers.split_last().filter(|(last, _)| last.abs() > 0.0)?;
        let parts = rest.iter().filter(|number| number.abs() > 0.0);
        Some(
            parts.clone().nth(MIN_ROWS - 1).is_some()
                && (parts.sum::<f64>() / last - 1.0).abs() < 1e-6,
        )
    };
    let mut verdicts = columns.iter().filter_map(is_sum);
    if verdicts.try_fold(0, |count, is_sum| is_sum.then_some(count + 1)) < Some(MIN_SUMMED_COLUMNS)
    {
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
