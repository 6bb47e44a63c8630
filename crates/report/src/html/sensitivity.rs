//! The ranks of the leading predictors under other losses and other values of mtry.

use maud::{Markup, html};
use silvics_diagnose::{Ranking, Results, Sensitivity};

use super::table;
use crate::losses::loss_name;
use crate::prose::without_error;
use crate::safe::shortened;
use crate::tables::{LABEL_WIDTH, Table, row};

pub fn section(results: &Results) -> Markup {
    let Some(diagnosis) = &results.diagnosis else { return html! {} };
    html! {
        @if !diagnosis.sensitivity.rankings.is_empty() {
            h2 { "Ranks by loss and mtry" }
            p { "The leading predictors' ranks among themselves, with their permutation importance in % of a constant's loss. Neighbours often swap by chance; a swap beyond noise is a finding." }
            (table(&ranks(&diagnosis.sensitivity)))
        }
    }
}

/// Makes a table with a row for each predictor and a column for each ranking.
fn ranks(Sensitivity { predictors, rankings }: &Sensitivity) -> Table {
    let mut losses = row![""];
    let mut mtries = row![""];
    for ranking in rankings {
        losses.push(loss_name(ranking.loss).into());
        mtries.push(format!("mtry {}", ranking.mtry));
    }
    let rows = predictors.iter().enumerate().map(|(place, predictor)| {
        let mut cells = row![shortened(predictor, LABEL_WIDTH)];
        cells.extend(rankings.iter().map(|ranking| rank_and_value(ranking, place)));
        cells
    });
    Table { headings: vec![losses, mtries], rows: rows.collect() }
}

fn rank_and_value(ranking: &Ranking, place: usize) -> String {
    let Some(&figure) = ranking.values.get(place) else { return String::new() };
    format!("{} ({})", ranking.rank_of(figure), without_error(figure))
}
