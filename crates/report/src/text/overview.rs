//! The measures side by side, in one unit.

use silvics_diagnose::{Importance, Measure, Results};

use super::importance::strongest_first;
use super::page::{LABEL_WIDTH, Page, row};
use crate::names::{label, loss_name};
use crate::numbers::{MISSING, counted, percent, points_with_error};
use crate::safe::shortened;

const TOP_ROWS: usize = 15;

pub fn table(page: &mut Page, results: &Results, all: bool) {
    let find = |measure| results.importance.iter().find(|entry| entry.measure == measure);
    let (Some(impurity), Some(relied), Some(lost)) =
        (find(Measure::Impurity), find(Measure::Permutation), find(Measure::DropColumn))
    else {
        return;
    };
    let in_points =
        |entry: &Importance, index: usize| match (entry.values[index].value, entry.baseline) {
            (Some(value), Some(baseline)) if baseline > 0.0 => {
                points_with_error(value / baseline, entry.values[index].se.map(|se| se / baseline))
            }
            _ => MISSING.into(),
        };
    let mut rows = vec![
        row!["", "splits on it", "relies on it", "lost without it"],
        row!["", "impurity", "permutation", "drop_column"],
    ];
    for index in strongest_first(relied).into_iter().take(if all { usize::MAX } else { TOP_ROWS }) {
        let share = impurity.values[index].share.map_or(MISSING.into(), percent);
        let name = shortened(&label(&relied.values[index]), LABEL_WIDTH);
        rows.push(row![name, share, in_points(relied, index), in_points(lost, index)]);
    }
    page.table(2, &rows);
    let hidden = relied.values.len() + 2 - rows.len();
    if hidden > 0 {
        page.paragraph(&format!(
            "{} not shown; --all lists them.",
            counted(hidden, "weaker predictor")
        ));
    }
    let loss = relied.loss.map_or("loss", loss_name);
    page.paragraph(&format!("The last two are in % of a constant's {loss}, +-1 s.e."));
}
