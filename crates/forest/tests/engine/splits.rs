//! Every node of a tree against a search of all cuts, with losses computed from their definitions.

use proptest::prelude::*;
use silvics_forest::{Bag, Forest, Predictor, Task};

use crate::support::{Case, cases, config, descend, outputs};

/// The share of a node's loss that the search's rounding may miss.
const SEARCH_PRECISION: f64 = 1e-4;

struct Oracle<'a> {
    forest: &'a Forest,
    bag: Bag,
}

impl Oracle<'_> {
    fn count(&self, rows: &[usize]) -> usize {
        rows.iter().map(|&row| self.bag.counts[row] as usize).sum()
    }

    fn mass(&self, row: usize) -> f64 {
        f64::from(self.bag.counts[row]) * self.forest.data().target().mass(row)
    }

    /// The row's number or rate, or whether it is of class `output`.
    fn response(&self, row: usize, output: usize) -> f64 {
        let target = self.forest.data().target();
        match target.task {
            Task::Classification => f64::from(target.class(row) == output),
            _ => target.response(row),
        }
    }

    fn mean(&self, rows: &[usize], output: usize) -> f64 {
        let (origin, mass) =
            (self.response(rows[0], output), rows.iter().map(|&row| self.mass(row)).sum::<f64>());
        origin
            + rows
                .iter()
                .map(|&row| self.mass(row) * (self.response(row, output) - origin))
                .sum::<f64>()
                / mass
    }

    fn loss(&self, rows: &[usize]) -> f64 {
        let target = self.forest.data().target();
        let of_output = |output: usize| {
            let mean = self.mean(rows, output);
            let of_row = |&row: &usize| match (target.task, self.response(row, output)) {
                (Task::Poisson, 0.0) => self.mass(row) * 2.0 * mean,
                (Task::Poisson, rate) => {
                    self.mass(row) * 2.0 * (rate * (rate / mean).ln() - rate + mean)
                }
                (_, response) => self.mass(row) * (response - mean).powi(2),
            };
            rows.iter().map(of_row).sum::<f64>()
        };
        (0..target.classes.len().max(1)).map(of_output).sum()
    }

    /// `None` if the split is not allowed.
    fn gain(&self, rows: &[usize], goes_left: impl Fn(usize) -> bool) -> Option<f64> {
        let (left, right): (Vec<usize>, Vec<usize>) = rows.iter().partition(|&&row| goes_left(row));
        let allowed = |side: &[usize]| {
            self.count(side) >= self.forest.settings().min_leaf
                && (self.forest.data().target().task != Task::Poisson || self.mean(side, 0) > 0.0)
        };
        (allowed(&left) && allowed(&right))
            .then(|| self.loss(rows) - self.loss(&left) - self.loss(&right))
    }

    /// The best gain among the cuts that the manual promises are tried, with levels ordered by
    /// `output`. If `every_cut`, among all cuts.
    fn best(
        &self,
        rows: &[usize],
        predictor: &Predictor,
        output: usize,
        every_cut: bool,
    ) -> Option<f64> {
        let mut ranks: Vec<u32> = rows.iter().map(|&row| predictor.rank(row)).collect();
        ranks.sort_unstable();
        ranks.dedup();
        if predictor.is_categorical() {
            let mut mean_of = vec![f64::NAN; predictor.distinct() + 1];
            for &level in &ranks {
                let own: Vec<usize> =
                    rows.iter().copied().filter(|&row| predictor.rank(row) == level).collect();
                mean_of[level as usize] = self.mean(&own, output);
            }
            // Means that differ by rounding alone may be taken as equal.
            let cut = |&cut: &f64| {
                self.gain(rows, |row| mean_of[predictor.rank(row) as usize] <= cut * (1.0 + 1e-14))
            };
            return mean_of.iter().filter_map(cut).reduce(f64::max);
        }
        let filled = &ranks[usize::from(ranks[0] == 0)..];
        let mut cuts = ranks.clone();
        if let (false, true, Some(&low), Some(&high)) =
            (every_cut, rows.len() > 64, filled.first(), filled.last())
        {
            let buckets = (rows.len().next_power_of_two() as u32 / 4).clamp(32, 256);
            let filled_buckets = buckets - u32::from(ranks[0] == 0);
            let mut widths = (0..).map(|power| 1 << power);
            let width = widths.find(|width| (high - low) / width < filled_buckets).unwrap();
            cuts = (0..=buckets).map(|bucket| low + bucket * width - 1).collect();
        }
        let with_blanks = |cut: u32, blanks_left: bool| {
            self.gain(rows, |row| {
                if predictor.rank(row) == 0 { blanks_left } else { predictor.rank(row) <= cut }
            })
        };
        cuts.iter()
            .flat_map(|&cut| [with_blanks(cut, true), with_blanks(cut, false)])
            .flatten()
            .reduce(f64::max)
    }

    /// The best gain that is certain, whichever class orders the levels.
    fn promised(&self, rows: &[usize], every_cut: bool) -> Option<f64> {
        let data = self.forest.data();
        let present = |&output: &usize| {
            output == 0 && data.target().classes.is_empty() || self.mean(rows, output) > 0.0
        };
        let best = |output| {
            data.predictors()
                .iter()
                .filter_map(|x| self.best(rows, x, output, every_cut))
                .reduce(f64::max)
        };
        let orders = (0..data.target().classes.len().max(1)).filter(present).map(best);
        orders.reduce(|a, b| a.zip(b).map(|(a, b)| a.min(b))).flatten()
    }

    /// Checks the subtree, and adds its gains to `gains`.
    fn check(&self, node: usize, rows: &[usize], depth: usize, gains: &mut [f64]) {
        let (tree, data, loss) = (self.forest.tree(0), self.forest.data(), self.loss(rows));
        let Some((index, left)) = tree.split(node) else {
            let target = data.target();
            for (output, value) in
                outputs(tree, node as u32, target.outputs()).into_iter().enumerate()
            {
                let mean = self.mean(rows, output + usize::from(target.classes.len() == 2));
                assert!(
                    (value - mean).abs() <= 1e-12 * mean.abs()
                        || (mean == 0.0 && target.task == Task::Poisson)
                );
            }
            let stopped = loss <= 1e-12 || self.forest.settings().max_depth == Some(depth);
            return assert!(
                stopped || self.promised(rows, true).is_none(),
                "node {node} could be split"
            );
        };
        assert!(self.forest.settings().max_depth.is_none_or(|limit| depth < limit));
        let predictor = &data.predictors()[index];
        let goes_left = |row: usize| !tree.sends_right(node, predictor.rank(row));
        let gain = self.gain(rows, goes_left).expect("the split is allowed");
        let promised = self.promised(rows, false).unwrap_or(0.0);
        assert!(
            gain >= promised - SEARCH_PRECISION * loss,
            "node {node}: {gain} against {promised}"
        );
        gains[index] += gain;

        let (lefts, rights): (Vec<usize>, Vec<usize>) =
            rows.iter().partition(|&&row| goes_left(row));
        self.check_rule(node, predictor, [&lefts, &rights]);
        self.check(left, &lefts, depth + 1, gains);
        self.check(left + 1, &rights, depth + 1, gains);
    }

    /// Cuts lie midway, ranks go as their values do, and what the node never saw follows its larger child.
    fn check_rule(&self, node: usize, predictor: &Predictor, sides: [&[usize]; 2]) {
        let tree = self.forest.tree(0);
        let [left, right] =
            sides.map(|side| side.iter().map(|&row| predictor.rank(row)).collect::<Vec<_>>());
        let may_be_unseen =
            if predictor.is_categorical() { predictor.distinct() as u32 + 1 } else { 0 };
        for rank in (0..=may_be_unseen).filter(|rank| !left.contains(rank) && !right.contains(rank))
        {
            let side = usize::from(tree.sends_right(node, rank));
            assert!(self.count(sides[side]) >= self.count(sides[1 - side]));
        }
        let (Some(values), Some((_, threshold))) = (predictor.values(), tree.threshold(node))
        else {
            return;
        };
        let value = |&rank: &u32| rank.checked_sub(1).map(|at| values[at as usize]);
        let (below, above) = (
            left.iter().filter_map(value).reduce(f64::max),
            right.iter().filter_map(value).reduce(f64::min),
        );
        if let Some((below, above)) = below.zip(above) {
            assert_eq!(threshold, (below + above) / 2.0);
        }
        assert!(
            (1..)
                .zip(values)
                .all(|(rank, &value)| tree.sends_right(node, rank) == (value > threshold))
        );
    }
}

fn check_tree(case: &Case) {
    let forest = Case { level_penalty: false, ..case.clone() }.forest(1, case.predictors);
    let mut oracle = Oracle { forest: &forest, bag: Bag::default() };
    forest.draw_bag(0, &mut oracle.bag);
    let rows: Vec<usize> = (0..case.rows).filter(|&row| oracle.bag.counts[row] > 0).collect();
    let mut gains = vec![0.0; case.predictors];
    oracle.check(0, &rows, 0, &mut gains);
    forest.gains(0).for_each(|(predictor, gain)| gains[predictor] -= gain);
    assert!(gains.iter().all(|miss| miss.abs() <= 1e-8 * oracle.loss(&rows) + 1e-9), "{gains:?}");
}

proptest! {
    #![proptest_config(config(300))]

    #[test]
    fn small_trees_take_the_best_cut_at_every_node(case in cases(2..100)) {
        check_tree(&case);
    }
}

proptest! {
    #![proptest_config(config(40))]

    #[test]
    fn large_nodes_do_at_least_as_well_as_every_bucket_edge(case in cases(110..700)) {
        check_tree(&case);
    }
}

#[test]
fn the_leaves_of_a_table_too_large_for_the_cache_hold_their_rows_means() {
    let case = Case {
        seed: 5,
        rows: 90_000,
        predictors: 10,
        classes: 0,
        weighted: true,
        level_penalty: false,
        min_leaf: 3,
        max_depth: None,
    };
    let (forest, mut bag) = (case.forest(1, 3), Bag::default());
    forest.draw_bag(0, &mut bag);
    let (data, tree) = (forest.data(), forest.tree(0));
    let mut totals = vec![(0.0, 0.0); tree.node_count()];
    for row in 0..data.rows() {
        let leaf = descend(tree, |predictor| data.predictors()[predictor].rank(row));
        let weight = f64::from(bag.counts[row]) * data.target().mass(row);
        totals[leaf as usize].0 += weight;
        totals[leaf as usize].1 += weight * data.target().response(row);
    }
    for leaf in (0..tree.node_count()).filter(|&node| tree.split(node).is_none()) {
        let mean = totals[leaf].1 / totals[leaf].0;
        assert!((tree.value(leaf as u32) - mean).abs() <= 1e-12 * mean, "leaf {leaf}");
    }
}
