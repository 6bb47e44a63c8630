//! Runs of the file, where neighbouring rows are alike: a series without its dates, or a panel
//! without its ids.

use silvics_forest::{Predictor, Sampling};

use super::{Kind, Proposal, Survey, rises_and_falls, runs_with_the_file};
use crate::Change;
use crate::structure::contrast::Contrast;
use crate::structure::grids;

/// The file is held out in at least this many runs, so that there is an error bar, and in at most
/// this many, so that few units are cut in two.
const MIN_RUNS: usize = 8;
const MAX_RUNS: usize = 30;
/// A shorter run than this says nothing.
const MIN_RUN_ROWS: usize = 6;
/// A run is this many times as long as the distance over which the likeness of rows halves.
const HALVINGS_IN_A_RUN: usize = 8;
/// The target must differ less between neighbours than between rows one run apart, by this much of
/// what any two rows differ, and by this many standard errors.
const MIN_LIKENESS: f64 = 0.1;
const ERRORS: f64 = 3.0;
/// If the file is sorted by a predictor, rows one run apart must also differ this many times as
/// much as neighbours, since a smooth effect of that predictor makes neighbours alike too.
const TIMES_IF_SORTED: f64 = 4.0;
/// The forest does not see the order, so it must recognise a neighbour by some predictor. That has
/// this many values, and differs this many times as much one run apart as between neighbours.
const TELLTALE_VALUES: usize = 5;
const TELLTALE_TIMES: f64 = 3.0;
const MAX_TELLTALES_TRIED: usize = 30;
/// The file is sorted by the target, at least within groups, if under one step in this many goes
/// the other way.
const ONE_REVERSAL_IN: usize = 8;
/// A long file may be sorted in many pieces, if they average this many rows.
const ROWS_OF_A_SORTED_PIECE: usize = 200;
/// It is sorted by class if each class comes in fewer stretches than this.
const STRETCHES_OF_A_CLASS: usize = 3;
const MAX_PAIRS: usize = 20_000;

/// Proposes runs of the file. It does not for a file that is sorted by the target or fills a grid,
/// where holding out a run takes away a kind of row that new data would have.
pub fn find(survey: &Survey<'_>) -> Option<Proposal> {
    let rows = survey.data.rows();
    let longest = rows / MIN_RUNS;
    if longest < MIN_RUN_ROWS {
        return None;
    }
    let pairs_at = |lag: usize| {
        (0..rows - lag).step_by(rows.div_ceil(MAX_PAIRS)).map(move |row| [row, row + lag])
    };
    let at_lag = |lag: usize| survey.outcomes.within(pairs_at(lag));
    let neighbours = at_lag(1);
    let halfway = neighbours.value.midpoint(1.0);
    let lags = (1..).map(|doublings| 1 << doublings).take_while(|&lag| lag < longest);
    let halving = lags.into_iter().find(|&lag| at_lag(lag).value >= halfway).unwrap_or(longest);
    let length = (HALVINGS_IN_A_RUN * halving).max(rows / MAX_RUNS).min(longest);

    // A season may bring rows together again at one distance, so two are tried.
    let [one, other] = [length, length / 2 + 1].map(at_lag);
    let apart = if one.value > other.value { one } else { other };
    let is_sorted = || survey.predictors.iter().any(|column| runs_with_the_file(column));
    let is_telltale = |column: &&Predictor| {
        let contrast = Contrast::new(column);
        column.distinct() >= TELLTALE_VALUES
            && contrast.within(pairs_at(length)).value
                >= TELLTALE_TIMES * contrast.within(pairs_at(1)).value
    };
    let has_runs = apart.less_independent(neighbours).clears(MIN_LIKENESS, ERRORS)
        && (apart.value >= TIMES_IF_SORTED * neighbours.value || !is_sorted())
        && !is_sorted_by_target(survey)
        && survey.predictors.iter().take(MAX_TELLTALES_TRIED).any(is_telltale)
        && !grids::is_filled(&survey.predictors);
    let together = Change::Sample(Sampling::Runs { rows: length });
    has_runs.then(|| Proposal::new(together, &[], Kind::Inferred))
}

fn is_sorted_by_target(survey: &Survey<'_>) -> bool {
    let ranks = survey.target.ranks();
    let (rises, falls) = rises_and_falls(&ranks);
    if survey.target.is_categorical() {
        rises + falls < STRETCHES_OF_A_CLASS * survey.target.distinct()
    } else {
        // The rows of a panel may rise within every unit too, but they start again far more often.
        let most_pieces = MIN_RUNS.max(ranks.len() / ROWS_OF_A_SORTED_PIECE);
        (ONE_REVERSAL_IN * rises.min(falls) < rises + falls && rises.min(falls) < most_pieces)
            || is_sorted_by_least_value(&ranks)
    }
}

/// Whether a common least value, such as no pain or no claim, was put apart from the other rows.
fn is_sorted_by_least_value(ranks: &[u32]) -> bool {
    let stretches = || ranks.chunk_by(|a, b| a == b).filter(|stretch| stretch[0] == 1);
    4 * stretches().map(<[u32]>::len).sum::<usize>() >= ranks.len()
        && stretches().count() < STRETCHES_OF_A_CLASS
}
