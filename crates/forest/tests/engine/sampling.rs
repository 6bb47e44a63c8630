//! Bags, and what is out of them.

use silvics_forest::{Bag, Clusters, Column, Draw, Forest, Model, Options, Roles, Scheme};

use crate::support::{
    Case, OUTCOMES, bag, fit, labels, numbers, regression, runtime, stream, table_of,
};

fn bags(forest: &Forest) -> Vec<Bag> {
    (0..forest.settings().trees).map(|tree| bag(forest, tree)).collect()
}

fn stumps(trees: usize) -> Options {
    Options { trees: Some(trees), min_leaf: Some(1), max_depth: Some(1), ..Options::default() }
}

#[test]
fn bags_of_different_trees_and_seeds_are_unrelated() {
    let grow = |seed| {
        fit(
            vec![numbers("x", 0..200), numbers("y", 0..200)],
            &regression(),
            &Options { seed: Some(seed), ..stumps(100) },
        )
    };
    let all: Vec<Bag> = (0..5).flat_map(|seed| bags(&grow(seed))).collect();
    let mut correlations = Vec::new();
    for (place, first) in all.iter().enumerate() {
        let product = |other: &Bag| {
            first
                .counts
                .iter()
                .zip(&other.counts)
                .map(|(&a, &b)| f64::from(a * b) - 1.0)
                .sum::<f64>()
        };
        correlations.extend(all[..place].iter().map(|other| product(other) / 200.0));
    }
    assert!(correlations.iter().all(|correlation| correlation.abs() < 0.5));
    assert!((correlations.iter().sum::<f64>() / correlations.len() as f64).abs() < 0.01);
    let oob_share = all.iter().map(|bag| bag.oob.len()).sum::<usize>() as f64 / (500.0 * 200.0);
    assert!((oob_share - 0.367).abs() < 0.005, "{oob_share}");
}

#[test]
fn subsamples_have_their_size_and_no_repeats() {
    let options = Options { no_replace: true, ..stumps(20) };
    for bag in
        bags(&fit(vec![numbers("x", 0..1000), numbers("y", 0..1000)], &regression(), &options))
    {
        assert!(bag.counts.iter().all(|&count| count <= 1));
        assert_eq!(bag.oob.len(), 368);
    }
}

fn clustered_columns() -> Vec<Column> {
    let classes = (0..240).map(|row| ["a", "b", "b", "c", "c", "c"][row % 6]);
    vec![numbers("x", 0..240), labels("y", classes), numbers("site", (0..240).map(|row| row / 6))]
}

#[test]
fn no_cluster_is_on_both_sides_of_a_tree() {
    let roles = Roles { cluster: Some("site".into()), ..Roles::target("y") };
    for balance in [false, true] {
        let mut unused = 0;
        for bag in bags(&fit(clustered_columns(), &roles, &Options { balance, ..stumps(50) })) {
            for site in bag.oob.chunk_by(|a, b| a / 6 == b / 6) {
                assert_eq!(site.len(), 6);
                assert!(site.iter().all(|&row| bag.counts[row as usize] == 0));
            }
            unused += bag.counts.iter().filter(|&&count| count == 0).count() - bag.oob.len();
        }
        assert_eq!(unused > 0, balance);
    }
}

#[test]
fn balanced_bags_draw_each_class_as_often_as_the_rarest_has_rows() {
    let forest =
        fit(clustered_columns(), &Roles::target("y"), &Options { balance: true, ..stumps(20) });
    for bag in bags(&forest) {
        let mut draws = [0; 3];
        (0..240).for_each(|row| draws[forest.data().target().class(row)] += bag.counts[row]);
        assert_eq!(draws, [40; 3]);
    }
}

#[test]
fn a_rows_own_response_does_not_reach_its_oob_prediction() {
    let grow = |first_response: f64| {
        let mut random = stream(2);
        let mut y: Vec<f64> = (0..150).map(|_| random.normal()).collect();
        y[0] = first_response;
        let columns = vec![
            numbers("x", (0..150).map(|_| random.normal())),
            labels("f", (0..150).map(|row| row % 40)),
            numbers("y", y),
        ];
        fit(
            columns,
            &regression(),
            &Options { trees: Some(60), min_leaf: Some(2), ..Options::default() },
        )
    };
    let (first, second) = (grow(0.0), grow(1e9));
    assert_eq!(first.oob().mean(0), second.oob().mean(0));
    assert_ne!(first.oob().mean(1), second.oob().mean(1));
}

#[test]
fn the_leaf_size_follows_the_noise() {
    let chosen = |noise: f64| {
        let mut random = stream(3);
        let x: Vec<f64> = (0..2000).map(|_| random.normal()).collect();
        let y: Vec<f64> = x.iter().map(|x| libm::sin(3.0 * x) + noise * random.normal()).collect();
        fit(vec![numbers("x", x), numbers("y", y)], &regression(), &Options::default())
            .settings()
            .min_leaf
    };
    assert!(chosen(0.0) <= 2);
    assert!(chosen(3.0) >= 50);
}

/// Writes the bags of the first two trees, with a dot for each OOB row and the count of any other.
fn drawn(roles: &Roles, options: &Options) -> Vec<String> {
    let columns = vec![
        numbers("x", 0..15),
        labels("y", "abbabccbabcbacb".chars()),
        numbers("site", (0..15).map(|row| row / 3)),
    ];
    let written = |bag: &Bag| {
        let mut rows: Vec<String> = bag.counts.iter().map(u32::to_string).collect();
        bag.oob.iter().for_each(|&row| rows[row as usize] = rows[row as usize].replace('0', "."));
        rows.concat()
    };
    bags(&fit(columns, roles, options)).iter().map(written).collect()
}

/// A stored forest draws its bags again from its seed. If this test fails, then forests that users
/// have stored no longer open, so it is the code that must be put right and never these strings.
#[test]
fn the_bags_of_a_seed_never_change() {
    let rows = Roles::target("y");
    let clusters = Roles { cluster: Some("site".into()), ..rows.clone() };
    let bootstrap = Options { seed: Some(7), ..stumps(2) };
    let subsample = Options { no_replace: true, ..bootstrap.clone() };
    let balanced = Options { balance: true, ..bootstrap.clone() };
    let balanced_subsample = Options { balance: true, ..subsample.clone() };
    assert_eq!(drawn(&rows, &bootstrap), ["4.3.1.112...111", "321111..131...1"]);
    assert_eq!(drawn(&rows, &subsample), ["111.1.1.111..1.", "11.1..1..1111.1"]);
    assert_eq!(drawn(&rows, &balanced), ["311..3.11....11", "211..11.122.1.."]);
    assert_eq!(drawn(&rows, &balanced_subsample), ["1..111111.1...1", ".111.11.11..11."]);
    assert_eq!(drawn(&clusters, &bootstrap), ["333111111......", "222......222111"]);
    assert_eq!(drawn(&clusters, &subsample), ["111111111......", "...111...111111"]);
    assert_eq!(drawn(&clusters, &balanced), ["111001101......", "311......031000"]);
    assert_eq!(drawn(&clusters, &balanced_subsample), ["101101110......", "...101...101110"]);
}

/// Draws from the first two thirds of the rows, and always holds out the rest.
#[derive(Debug)]
struct LastThird;

impl LastThird {
    fn first_held_out(rows: usize) -> usize {
        rows - rows / 3
    }
}

impl Scheme for LastThird {
    fn fill(&self, bag: &mut Bag, draw: Draw<'_>) {
        let rows = draw.target.rows();
        let training = Self::first_held_out(rows);
        bag.clear(rows);
        draw.sample(training, draw.share_of(training), &mut draw.stream(), |row| {
            bag.counts[row] += 1
        });
        bag.oob.extend(training as u32..rows as u32);
    }

    fn clusters(&self) -> Option<&Clusters> {
        None
    }
}

#[test]
fn rows_that_a_scheme_always_holds_out_are_predicted_as_new_rows_are() {
    for (seed, outcome) in (0..).zip(OUTCOMES) {
        let case = Case { seed, outcome, ..Case::new(300, 6) };
        // Up to 32 trees are added in the same order in both ways, so the means agree to the last
        // bit.
        let forest =
            Forest::fit(case.data().with_scheme(LastThird), &case.options(30, 2), &runtime())
                .unwrap();
        let model = Model::from(&forest);
        let means = model.means(&table_of(forest.data()), &runtime()).unwrap().values;
        for (row, mean) in means.chunks(model.outputs()).enumerate() {
            let held_out = row >= LastThird::first_held_out(case.rows);
            assert_eq!(forest.oob().mean(row).as_deref(), held_out.then_some(mean), "row {row}");
        }
    }
}
