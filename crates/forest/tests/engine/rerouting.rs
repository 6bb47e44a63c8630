//! Shuffling against walks from the root, and regrowing against whole refits.

use std::collections::HashMap;

use proptest::prelude::*;
use silvics_forest::{BLOCK_ROWS, Bag, Block, Donors, Forest, PredictorSets, Rerouter, Shuffle};

use crate::support::{Case, cases, config, descend, outputs, runtime, stream};

/// Each predictor alone, or random groups that leave some predictors out.
fn sets(case: &Case, grouped: bool) -> PredictorSets {
    let mut order: Vec<usize> = (0..case.predictors).collect();
    if grouped {
        stream(case.seed).shuffle(&mut order);
        order.truncate(case.predictors.min(5));
    }
    PredictorSets::new(
        order.chunks(if grouped { 2 } else { 1 }).map(<[usize]>::to_vec).collect(),
        case.predictors,
    )
}

fn bag(forest: &Forest, tree: usize) -> Bag {
    let mut bag = Bag::default();
    forest.draw_bag(tree, &mut bag);
    bag
}

/// The prediction for each (row, set).
type Landings = HashMap<(usize, usize), Vec<f64>>;

fn record(landings: &mut Landings, block: &Block<'_>, sets: usize, count: usize) {
    for &row in block.rows {
        let own = outputs(block.tree, block.own[row as usize % BLOCK_ROWS], count);
        landings.extend((0..sets).map(|set| ((row as usize, set), own.clone())));
    }
    let mut seen = std::collections::HashSet::new();
    for walk in block.moved.iter() {
        let pair = (block.index * BLOCK_ROWS + walk.slot(), walk.set() as usize);
        assert!(seen.insert(pair), "a pair moved twice");
        landings.insert(pair, outputs(block.tree, walk.node(), count));
    }
}

proptest! {
    #![proptest_config(config(120))]

    #[test]
    fn shuffled_rows_land_where_a_walk_from_the_root_does(
        case in prop_oneof![4 => cases(2..700), 1 => cases(1000..2200)],
        grouped in any::<bool>(),
        by_unit in any::<bool>(),
    ) {
        let (forest, sets, runtime) = (case.forest(1, 1), sets(&case, grouped), runtime());
        let (data, tree) = (forest.data(), forest.tree(0));
        let mut rerouter = Rerouter::new(&forest, &runtime);
        let oob = bag(&forest, 0).oob;
        let mut lists = oob.repeat(2);
        lists.chunks_mut(oob.len().max(1)).zip(0..).for_each(|(list, seed)| stream(seed).shuffle(list));
        let list_of: Vec<u32> = (0..=sets.len() as u32).map(|set| set % 2 * u32::from(by_unit)).collect();
        let donors = if by_unit { Donors::BySet { lists: &lists, list_of: &list_of } } else { Donors::Shared(&lists) };

        let (mut landings, count) = (Landings::new(), data.target().outputs());
        let shuffle = Shuffle { tree: 0, oob: &oob, donors };
        rerouter.substitute(&sets, &[shuffle], |_, block| record(&mut landings, &block, sets.len(), count));
        prop_assert_eq!(landings.len(), oob.len() * sets.len());
        for (place, &row) in oob.iter().enumerate() {
            for set in 0..sets.len() {
                let donor = lists[list_of[set] as usize * oob.len() + place];
                let source = |predictor| if sets.members(set).contains(&predictor) { donor } else { row };
                let leaf = descend(tree, |predictor| data.predictors()[predictor].rank(source(predictor) as usize));
                prop_assert_eq!(&landings[&(row as usize, set)], &outputs(tree, leaf, count));
            }
        }
    }

    #[test]
    fn regrowing_equals_a_whole_refit_with_the_unit_barred(
        case in prop_oneof![9 => cases(2..900), 1 => cases(1000..1500)],
        grouped in any::<bool>(),
        mtry in prop_oneof![Just(1), 1..12usize],
    ) {
        let (forest, sets, runtime) = (case.forest(2, mtry.min(case.predictors)), sets(&case, grouped), runtime());
        let count = forest.data().target().outputs();
        let refit = |set| Forest::grow(forest.data().clone(), forest.settings().clone(), sets.members(set), &runtime);
        let refits: Vec<Forest> = (0..sets.len()).map(|set| refit(set).unwrap()).collect();
        let mut rerouter = Rerouter::new(&forest, &runtime);
        for tree in 0..2 {
            let (bag, mut landings) = (bag(&forest, tree), Landings::new());
            let oob = &bag.oob;
            rerouter.regrow(&sets, (tree, &bag), |block| record(&mut landings, &block, sets.len(), count));
            for (set, refit) in refits.iter().enumerate() {
                prop_assert!(refit.gains(tree).all(|(predictor, _)| sets.set_of(predictor) != Some(set)));
                for (&row, leaf) in oob.iter().zip(refit.leaves(tree, oob)) {
                    prop_assert_eq!(&landings[&(row as usize, set)], &outputs(refit.tree(tree), leaf, count));
                }
            }
        }
    }

    #[test]
    fn oob_predictions_average_the_trees_that_left_a_row_out(case in cases(2..300)) {
        let forest = case.forest(3, 1);
        let (data, count) = (forest.data(), forest.data().target().outputs());
        let bags = [0, 1, 2].map(|tree| bag(&forest, tree));
        for row in 0..data.rows() {
            let predict = |tree| outputs(tree, descend(tree, |predictor| data.predictors()[predictor].rank(row)), count);
            let votes: Vec<_> = (0..3).filter(|&tree| bags[tree].counts[row] == 0).map(|tree| predict(forest.tree(tree))).collect();
            let mean = |output: usize| votes.iter().map(|vote| vote[output]).sum::<f64>() / votes.len() as f64;
            prop_assert_eq!(forest.oob().mean(row), (!votes.is_empty()).then(|| (0..count).map(mean).collect()));
        }
    }
}
