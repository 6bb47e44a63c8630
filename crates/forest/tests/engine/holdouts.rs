//! What the holdouts and the cluster options promise of every bag, against brute force.

use proptest::prelude::*;
use silvics_forest::{
    Bag, Column, Dataset, Forest, Options, Predictor, Roles, Runtime, Table, equal_rows, tied_rows,
};

/// A column of small whole numbers, in which 0 stands for a blank.
fn column(name: &str, values: impl Iterator<Item = u8>) -> Column {
    Column::numbers(name, values.map(|own| if own == 0 { f64::NAN } else { own.into() }).collect())
}

fn table(cells: &[(u8, u8)]) -> Table {
    let target = Column::numbers("y", (0..cells.len()).map(|row| row as f64).collect());
    let columns = [
        column("a", cells.iter().map(|own| own.0)),
        column("b", cells.iter().map(|own| own.1)),
        target,
    ];
    Table::new(columns.into()).unwrap()
}

/// The bags of the held-out forest, or none if the roles are refused for this table.
fn bags(cells: &[(u8, u8)], roles: &Roles) -> Vec<Bag> {
    let runtime = Runtime::new(Some(1)).unwrap();
    let Ok(data) = Dataset::new(&table(cells), roles, &runtime) else { return Vec::new() };
    let options = Options { trees: Some(10), min_leaf: Some(1), ..Options::default() };
    let forest = Forest::fit(data, &options, &runtime).unwrap().held_out(&runtime).unwrap();
    let bag = |tree| {
        let mut bag = Bag::default();
        forest.draw_bag(tree, &mut bag);
        bag
    };
    (0..10).map(bag).collect()
}

/// Every pair of a row that a tree learns from and a row that judges it.
fn learnt_and_judged(bag: &Bag) -> impl Iterator<Item = (usize, usize)> {
    let learnt = (0..bag.counts.len()).filter(|&row| bag.counts[row] > 0);
    learnt.flat_map(|learnt| bag.oob.iter().map(move |&judged| (learnt, judged as usize)))
}

fn cells() -> impl Strategy<Value = Vec<(u8, u8)>> {
    prop::collection::vec((0u8..14, 0u8..6), 3..60)
}

proptest! {
    #![proptest_config(crate::support::config(64))]

    #[test]
    fn a_tree_learns_only_from_before_the_gap_and_from_other_clusters(
        cells in cells(), gap in 0u8..3, by_cluster: bool
    ) {
        let cluster_on = if by_cluster { vec!["b".into()] } else { Vec::new() };
        let roles = Roles { time: Some("a".into()), gap: Some(gap.into()), cluster_on, ..Roles::target("y") };
        for bag in bags(&cells, &roles) {
            for (learnt, judged) in learnt_and_judged(&bag).map(|(a, b)| (cells[a], cells[b])) {
                prop_assert!(0 < learnt.0 && learnt.0 + gap < judged.0);
                prop_assert!(!by_cluster || learnt.1 == 0 || learnt.1 != judged.1);
            }
        }
    }

    #[test]
    fn no_place_is_both_learnt_and_judged(cells in cells()) {
        let roles = Roles { coords: vec!["a".into(), "b".into()], ..Roles::target("y") };
        for bag in bags(&cells, &roles) {
            for (learnt, judged) in learnt_and_judged(&bag).map(|(a, b)| (cells[a], cells[b])) {
                prop_assert!(learnt != judged && judged.0 > 0 && judged.1 > 0);
            }
        }
    }

    #[test]
    fn rows_share_a_cluster_exactly_if_they_are_equal(cells in cells()) {
        let rows: Vec<u32> = (0..cells.len() as u32).collect();
        let [a, b] = [0, 1].map(|place| Predictor::new(&table(&cells).columns()[place], &rows));
        let [equal, tied] = [equal_rows(&[&a, &b]).of_row, tied_rows(&[&a, &b]).of_row];
        for (first, second) in (0..cells.len()).flat_map(|second| (0..second).map(move |first| (first, second))) {
            let are_equal = cells[first] == cells[second];
            prop_assert_eq!(equal[first] == equal[second], are_equal);
            prop_assert_eq!(tied[first] == tied[second], are_equal && cells[first].0 * cells[first].1 > 0);
        }
    }
}
