//! Simulations from the literature, with the orderings and limits that they are known to show.

use silvics_diagnose::{ImportanceOptions, Measure, Sweep, SweepOptions};
use silvics_forest::{Column, Options, Roles, Stream};

use crate::support::*;

/// The mean of each measure's values over simulated data sets.
fn averages(
    sets: u64,
    measures: &[Measure],
    forest: impl Fn(&mut Stream) -> silvics_forest::Forest,
) -> Vec<Vec<f64>> {
    let runs: Vec<Vec<Vec<f64>>> = (0..sets)
        .map(|seed| {
            measure(&forest(&mut stream(seed)), &measuring(measures)).iter().map(values).collect()
        })
        .collect();
    let mean = |entry: usize, place: usize| {
        runs.iter().map(|run| run[entry][place]).sum::<f64>() / sets as f64
    };
    (0..measures.len())
        .map(|entry| (0..runs[0][entry].len()).map(|place| mean(entry, place)).collect())
        .collect()
}

/// Strobl et al. (2007): a number and factors of 2, 4, 10 and 20 levels. Only the binary one can
/// matter.
fn strobl_2007(relevance: f64) -> Vec<Vec<f64>> {
    let measures = [Measure::Impurity, Measure::ImpurityCorrected, Measure::PermutationPerTree];
    averages(200, &measures, |random| {
        let mut x = normals(random, 120, 1);
        x.extend(
            [2, 4, 10, 20].map(|levels| (0..120).map(|_| random.below(levels) as f64).collect()),
        );
        let columns: Vec<Column> = table(&x, |row| {
            f64::from(random.uniform() < 0.5 + relevance * (2.0 * x[1][row] - 1.0))
        });
        let roles = Roles {
            categorical: ["x2", "x3", "x4", "x5"].map(String::from).into(),
            ..Roles::target("y")
        };
        fit_with(columns, &roles, &options(50, 2, 1))
    })
}

#[test]
fn impurity_rewards_levels_where_nothing_matters_and_the_other_measures_do_not() {
    let [impurity, corrected, shuffled] = &strobl_2007(0.0)[..] else { panic!() };
    assert!(impurity[1..].is_sorted() && impurity[0] > 3.0 * impurity[1], "{impurity:?}");
    assert!(corrected.iter().all(|value| value.abs() < 0.03 * impurity[4]), "{corrected:?}");
    assert!(shuffled.iter().all(|value| value.abs() < 0.004), "{shuffled:?}");
}

#[test]
fn impurity_buries_a_binary_cause_that_the_other_measures_find() {
    let [impurity, corrected, shuffled] = &strobl_2007(0.2)[..] else { panic!() };
    assert!(impurity[4] > impurity[1]);
    assert!(
        [0, 2, 3, 4]
            .iter()
            .all(|&other| corrected[1] > corrected[other] && shuffled[1] > shuffled[other])
    );
}

/// Strobl et al. (2008): x1 to x4 are correlated 0.9, and x4 has no effect.
#[test]
fn conditioning_takes_back_what_correlation_lent() {
    let means = averages(
        40,
        &[Measure::PermutationPerTree, Measure::Conditional, Measure::DropColumn],
        |random| {
            let mut x = normals(random, 100, 13);
            let shared = x.pop().unwrap();
            for column in &mut x[..4] {
                column
                    .iter_mut()
                    .zip(&shared)
                    .for_each(|(own, shared)| *own = 0.1f64.sqrt() * *own + 0.9f64.sqrt() * shared);
            }
            let beta = [5.0, 5.0, 2.0, 0.0, -5.0, -5.0, -2.0];
            let y = |row: usize| {
                x.iter().zip(beta).map(|(column, beta)| beta * column[row]).sum::<f64>()
                    + 0.5 * random.normal()
            };
            fit(table(&x, y), &options(100, 3, 3))
        },
    );
    let [marginal, conditional, dropped] = &means[..] else { panic!() };
    assert!(marginal[2].min(marginal[3]) > marginal[4].max(marginal[5]), "{marginal:?}");
    assert!((0..4).all(|block| conditional[block] < marginal[block] / 3.0), "{conditional:?}");
    assert!(
        0.0 < conditional[3]
            && conditional[3] < conditional[0].min(conditional[4]).min(conditional[5]),
        "{conditional:?}"
    );
    assert!(dropped[3] < dropped[0] && dropped[0] < dropped[4], "{dropped:?}");
}

#[test]
fn an_exact_copy_shares_its_credit_but_the_pair_keeps_it() {
    let mut random = stream(1);
    let mut x = normals(&mut random, 400, 2);
    x.push(x[0].clone());
    let forest =
        fit(table(&x, |row| x[0][row] + x[1][row] + 0.3 * random.normal()), &options(200, 1, 1));
    let entry = &measure(
        &forest,
        &ImportanceOptions {
            group: vec![group(&["x1", "x3"])],
            ..measuring(&[Measure::PermutationPerTree])
        },
    )[0];
    let [copy, other, twin, pair] = values(entry)[..] else { panic!() };
    assert!(copy.max(twin) < other && other < 1.1 * pair);
    assert_near(pair, 2.0, 0.4);
}

#[test]
fn the_sweep_approaches_its_closed_forms() {
    let design =
        SweepOptions { correlations: vec![0.0, 0.8], datasets: 3, ..SweepOptions::default() };
    let sweep =
        Sweep::run(&design, &Options { trees: Some(100), ..Options::default() }, &runtime())
            .unwrap();
    assert_eq!(sweep.rows.len(), 2 * 6 * 4);
    for row in &sweep.rows {
        let tolerance = match row.measure {
            // A forest on x3 alone overfits, so the pair loses more than its closed form.
            Measure::DropColumn if row.predictor != "x1+x2" => 0.8,
            Measure::LinearAic => 150.0,
            Measure::Permutation if row.correlation == 0.0 => 0.7,
            Measure::PermutationPerTree if row.correlation == 0.0 => 1.6,
            _ => continue,
        };
        assert_near(row.mean.unwrap(), row.limit.unwrap(), tolerance);
    }
    let lost = |row: &&silvics_diagnose::SweepRow| {
        (row.measure, row.correlation) == (Measure::DropColumn, 0.8)
    };
    assert_near(sweep.rows.iter().find(lost).unwrap().limit.unwrap(), 4.0 * (1.0 - 0.64), 1e-12);
}
