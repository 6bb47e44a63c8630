//! Impurity importance without its bias towards many cut points: UFI (Zhou and Hooker 2021).
//!
//! The OOB rows judge each split that the in-bag rows chose, with the in-bag rows' node weights.
//! A split that chance alone favoured then adds zero on average.

use silvics_forest::{Bag, Forest, Result, Runtime, Stage, Task};

#[derive(Clone, Copy, Default)]
struct Totals {
    weight: f64,
    sum: f64,
    oob_weight: f64,
    oob_sum: f64,
    /// The part of the OOB loss that does not depend on the prediction.
    oob_constant: f64,
}

impl Totals {
    fn plus(self, other: Self) -> Self {
        Self {
            weight: self.weight + other.weight,
            sum: self.sum + other.sum,
            oob_weight: self.oob_weight + other.oob_weight,
            oob_sum: self.oob_sum + other.oob_sum,
            oob_constant: self.oob_constant + other.oob_constant,
        }
    }

    /// The node's weight times its impurity, up to terms that cancel between parent and children.
    fn impurity(self, task: Task) -> f64 {
        let (mean, oob_mean) = (self.sum / self.weight, self.oob_sum / self.oob_weight);
        let constant = self.oob_constant / self.oob_weight;
        self.weight
            * match task {
                Task::Classification => -mean * oob_mean,
                // For numbers, the in-bag loss plus the OOB loss about the in-bag mean.
                Task::Regression => constant - 2.0 * mean * oob_mean,
                Task::Poisson => 2.0 * (constant + mean - (mean + oob_mean) * mean.ln()),
            }
    }
}

pub fn corrected_impurity(forest: &Forest, runtime: &Runtime) -> Result<Vec<f64>> {
    let (data, trees) = (forest.data(), forest.settings().trees);
    let target = data.target();
    let everyone: Vec<u32> = (0..data.rows() as u32).collect();
    // Centring keeps a large offset from swamping the squares.
    let mean = target.values.iter().sum::<f64>() / data.rows() as f64;
    let centre = if target.task == Task::Regression { mean } else { 0.0 };
    // Classes are taken one at a time, so that memory does not grow with their number.
    let mut rows_of = vec![Vec::new(); target.classes.len()];
    if target.task == Task::Classification {
        everyone.iter().for_each(|&row| rows_of[target.class(row as usize)].push(row));
    }

    let judge = |bag: &mut Bag, index: usize| {
        let tree = forest.tree(index);
        forest.draw_bag(index, bag);
        let leaves = forest.leaves(index, &everyone);
        let mut is_oob = vec![false; data.rows()];
        bag.oob.iter().for_each(|&row| is_oob[row as usize] = true);
        let totals_of = |row: usize, response: f64| {
            let weight = target.mass(row) * f64::from(bag.counts[row]);
            let oob_weight = target.mass(row) * f64::from(is_oob[row]);
            let constant = match target.task {
                Task::Poisson if response > 0.0 => response * (response.ln() - 1.0),
                Task::Regression => response * response,
                _ => 0.0,
            };
            let (sum, oob_sum) = (weight * response, oob_weight * response);
            Totals { weight, sum, oob_weight, oob_sum, oob_constant: oob_weight * constant }
        };
        let mut nodes = vec![Totals::default(); tree.node_count()];
        for (row, &leaf) in leaves.iter().enumerate() {
            nodes[leaf as usize] =
                nodes[leaf as usize].plus(totals_of(row, target.response(row) - centre));
        }

        let splits: Vec<_> =
            (0..nodes.len()).rev().filter_map(|node| Some((node, tree.split(node)?))).collect();
        let mut gains: Vec<(usize, f64)> =
            splits.iter().map(|&(_, (predictor, _))| (predictor, 0.0)).collect();
        let mut add_gains = |nodes: &mut [Totals]| {
            for (&(node, (_, left)), (_, gain)) in splits.iter().zip(&mut gains) {
                let (left, right) = (nodes[left], nodes[left + 1]);
                nodes[node] = left.plus(right);
                let occupied = target.task != Task::Classification || nodes[node].sum > 0.0;
                let judged = |side: Totals| side.weight > 0.0 && side.oob_weight > 0.0;
                if occupied && judged(left) && judged(right) {
                    let [whole, left, right] =
                        [nodes[node], left, right].map(|part| part.impurity(target.task));
                    *gain += whole - left - right;
                }
            }
        };
        if target.task != Task::Classification {
            add_gains(&mut nodes);
        }
        for rows in &rows_of {
            nodes.iter_mut().for_each(|node| (node.sum, node.oob_sum) = (0.0, 0.0));
            for &row in rows {
                let (leaf, own) =
                    (&mut nodes[leaves[row as usize] as usize], totals_of(row as usize, 1.0));
                (leaf.sum, leaf.oob_sum) = (leaf.sum + own.sum, leaf.oob_sum + own.oob_sum);
            }
            add_gains(&mut nodes);
        }
        gains
    };
    let mut totals = vec![0.0; data.predictors().len()];
    runtime.fold(Stage::Scoring, trees, Bag::default, judge, |gains| {
        gains.into_iter().for_each(|(predictor, gain)| totals[predictor] += gain / trees as f64);
    })?;
    Ok(totals)
}
