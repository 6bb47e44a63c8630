//! Close contests between a weak factor and a weak number, judged by the level penalty's formula.
//!
//! The oracle for splits works out each side's net gain. A penalty that is too small lets the
//! factor win some contests that it should lose, and one that is too large does the reverse.

use silvics_forest::{Forest, Options};

use crate::splits::check_first_tree;
use crate::support::{Case, OUTCOMES, Outcome, labels, numbers, runtime, stream};

const CONTESTS: u64 = 60;

/// Grows one split, on a factor with `levels` levels (predictor 0) or on a number (predictor 1).
fn contest(case: &Case, levels: usize) -> Forest {
    let mut random = stream(case.seed);
    // Both effects are scaled so that the number gains about as much as the factor keeps.
    let rows = case.rows as f64;
    let number_effect = 10.0 * random.uniform() / rows.sqrt();
    let level_spread = (2.0 * random.uniform() * levels as f64 / rows).sqrt();
    let level_effects: Vec<f64> = (0..levels).map(|_| level_spread * random.normal()).collect();
    let level_of: Vec<usize> = (0..case.rows).map(|_| random.below(levels)).collect();
    let side = |row: usize| (row % 2) as f64;
    let mut target = Vec::new();
    for (row, &level) in level_of.iter().enumerate() {
        let signal = number_effect * side(row) + level_effects[level] + random.normal();
        target.push(match case.outcome {
            Outcome::Number => signal,
            Outcome::Count => (signal + 2.0).floor().max(0.0),
            Outcome::Classes(count) => {
                (signal + count as f64 / 2.0).floor().clamp(0.0, count as f64 - 1.0)
            }
        });
    }
    let columns = vec![labels("factor", level_of), numbers("number", (0..case.rows).map(side))];
    let data = case.dataset_of(columns, target, &mut random);
    let options = Options { max_depth: Some(1), level_penalty: Some(true), ..case.options(1, 2) };
    Forest::fit(data, &options, &runtime()).unwrap()
}

fn check_contests(rows: usize, levels: usize) {
    for outcome in OUTCOMES {
        let mut wins = [0; 2];
        for seed in 0..CONTESTS {
            let case = Case { seed, outcome, weighted: seed % 3 == 0, ..Case::new(rows, 2) };
            let forest = contest(&case, levels);
            check_first_tree(&forest);
            wins[forest.tree(0).split(0).unwrap().0] += 1;
        }
        assert!(
            wins.iter().all(|&wins| wins >= 5),
            "the contests are one-sided: {wins:?} for {outcome:?}"
        );
    }
}

#[test]
fn a_small_node_takes_the_best_gain_after_the_penalty() {
    check_contests(80, 20);
}

#[test]
fn a_large_node_with_a_bucket_for_each_level_does_too() {
    check_contests(400, 30);
}

#[test]
fn a_large_node_that_sorts_its_levels_does_too() {
    check_contests(600, 140);
}
