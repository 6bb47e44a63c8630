//! Saved forests: what they predict, and what a damaged file does.

use proptest::prelude::*;
use silvics_forest::{Model, Options, Table};

use crate::support::*;

fn reloaded(forest: &silvics_forest::Forest) -> Model {
    Model::from_bytes(&Model::from(forest).to_bytes()).unwrap()
}

proptest! {
    #![proptest_config(config(100))]

    #[test]
    fn a_reloaded_model_predicts_by_value_what_the_trees_do_by_rank(
        case in cases(2..600),
        columns in prop_oneof![Just(Columns::Mixed), Just(Columns::PlainNumbers)],
    ) {
        let forest = Case { columns, ..case }.forest(3, 1);
        let data = forest.data();
        let predict = |row| predict_by_rank(&forest, &[0, 1, 2], row);
        let expected: Vec<f64> = (0..data.rows()).flat_map(predict).collect();
        for model in [Model::from(&forest), reloaded(&forest)] {
            prop_assert_eq!(&model.means(&table_of(data), &runtime()).unwrap().values, &expected);
        }
    }

    #[test]
    fn any_change_is_refused_and_a_forged_checksum_does_no_harm(
        case in cases(2..40),
        place in any::<prop::sample::Index>(),
        flip in 1..=255u8,
    ) {
        let forest = case.forest(2, 1);
        let mut bytes = Model::from(&forest).to_bytes();
        prop_assert!(Model::from_bytes(&bytes[..place.index(bytes.len())]).is_err());
        *place.get_mut(&mut bytes) ^= flip;
        prop_assert!(Model::from_bytes(&bytes).is_err());
        if let Ok(forged) = Model::from_bytes(&Model::frame(1, &bytes[20..bytes.len() - 4])) {
            let means = forged.means(&table_of(forest.data()), &runtime());
            prop_assert!(means.map_or(true, |means| means.values.iter().all(|mean| mean.is_finite())));
        }
    }
}

#[test]
fn cuts_between_neighbouring_or_huge_doubles_survive_saving() {
    for pair in [[1.0 + f64::EPSILON, 1.0 + 2.0 * f64::EPSILON], [1e308, 1.7e308]] {
        let forest =
            fit(vec![numbers("x", pair), numbers("y", [1, 2])], &regression(), &single_tree());
        assert_eq!(
            reloaded(&forest).means(&table_of(forest.data()), &runtime()).unwrap().values,
            [1.0, 2.0]
        );
    }
}

#[test]
fn unseen_levels_follow_the_larger_child_however_they_are_spelt() {
    for [common, rare] in [["a", "b"], ["b", "a"]] {
        let columns = vec![
            labels("f", [[common; 30].to_vec(), [rare; 10].to_vec()].concat()),
            numbers("y", (0..40).map(|row| 10 * (row / 30))),
        ];
        let model = reloaded(&fit(columns, &regression(), &single_tree()));
        let means = model
            .means(&Table::new(vec![labels("f", ["0new", "zzz", rare])]).unwrap(), &runtime())
            .unwrap();
        assert_eq!((means.values, means.unseen), (vec![0.0, 0.0, 10.0], vec![2]));
    }
}

#[test]
fn a_forest_that_cannot_fit_in_memory_is_refused_with_advice() {
    let mut random = stream(1);
    let data = dataset(
        vec![numbers("x", 0..400_000), numbers("y", (0..400_000).map(|_| random.normal()))],
        &regression(),
    )
    .unwrap();
    let options = Options { trees: Some(1_000_000), min_leaf: Some(1), ..Options::default() };
    assert!(
        silvics_forest::Forest::fit(data, &options, &runtime())
            .unwrap_err()
            .to_string()
            .contains("fewer trees")
    );
}
