//! Growing one tree.
//!
//! Each node goes through three stages, with a file for each. It is measured (`measure`). Its
//! candidates are drawn and searched for the best cut (`choose`), by `pairwise` in a small node and
//! by `bucketed` in a large one. Then its rows are divided between two children (`split`).
//!
//! What happens at a node depends only on its rows and its random key. Any subtree can therefore be
//! grown again on its own (`regrow`).
//!
//! # Glossary
//!
//! | word | meaning |
//! |---|---|
//! | rank | A value's place among its predictor's distinct values, from 1. A blank has rank 0. |
//! | key | The integer by which a search orders a node's rows: a rank, or a level's place. |
//! | random key | The name of a node's random stream, a [`Key`]. It is unrelated to the keys above. |
//! | cut | A way to divide a node, given by the largest key that goes left. |
//! | candidate | A predictor that was drawn for a node. |
//! | count | The number of copies that the bag has of a row, or of all the rows of a node. |
//! | mass | How much rows weigh: count times weight times exposure. Searches round it to integers. |
//! | sum | Mass times response, added over some rows. Searches round it to integers too. |
//! | score | A number that orders the cuts of one node as their gains do. |
//! | gain | The fall in impurity that a split brings. |
//! | span | The stretch of the sample's arrays that holds one node's rows. |
//! | small node | A node with at most 64 distinct rows and 255 copies. Any other is large. |
//! | run | The rows of one class in a node. With three or more classes they lie side by side. |
//! | bucket | A range of keys that the search of a large node treats as one. |
//! | padding | The places after a node's last row that fill its last vector. They have no mass. |

mod bucketed;
mod buckets;
mod candidates;
mod choose;
mod cut_totals;
mod histogram;
mod keys;
mod levels;
mod measure;
mod node_response;
mod pair_totals;
mod pairwise;
mod query;
mod regrow;
mod retrace;
mod row_cache;
mod sample;
mod score;
mod split;
mod streams;
mod thresholds;
mod window;

use std::sync::Arc;

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;

use self::bucketed::Bucketed;
use self::candidates::{Candidates, Constants};
use self::node_response::NodeResponse;
use self::pairwise::Pairwise;
pub(crate) use self::retrace::LeafRows;
use self::row_cache::RowCache;
use self::sample::{Sample, Span};
pub(crate) use self::score::FREE_LEVELS;
use self::thresholds::{Gap, close_gaps};
use crate::forest::TreeWithGains;
use crate::response::LeafRule;
use crate::{Bag, Dataset, Key, Settings, Tree};

/// A node that waits to be split or made a leaf.
#[derive(Clone, Copy)]
struct Pending {
    node: u32,
    span: Span,
    depth: usize,
    random_key: Key,
    constants: Constants,
    /// Whether the span holds places in the [`RowCache`] instead of row numbers.
    cached: bool,
    parent: Option<Parent>,
    /// What the parent would predict as a leaf. Rates are shrunk towards it.
    parent_value: Option<f64>,
}

/// The split that made a node, which is credited with its gain once the node is measured.
#[derive(Clone, Copy)]
struct Parent {
    predictor: u32,
    /// The mean before the split.
    mean: f64,
}

/// One thread's memory for growing trees. It is reused from tree to tree.
pub(crate) struct Grower<'a> {
    data: &'a Dataset,
    settings: &'a Settings,
    leaf_rule: LeafRule,
    /// The vector instructions to use.
    level: Level,
    sample: Sample,
    row_cache: RowCache<'a>,
    response: NodeResponse,
    candidates: Candidates,
    pairwise: Pairwise,
    bucketed: Bucketed,
    pending: Vec<Pending>,
    /// The splits on numbers whose thresholds are still to be set.
    gaps: Vec<Gap>,
    /// Room for the levels that go left at a split on a factor.
    left_levels: Vec<u32>,
    /// The tree that is being grown, or was grown last.
    pub tree: Tree,
    /// That tree's fall in impurity, by predictor.
    gains: Vec<f64>,
    /// The weight that a rate gives to its parent's, as a count.
    prior_count: f64,
}

impl<'a> Grower<'a> {
    pub fn new(data: &'a Dataset, settings: &'a Settings, level: Level) -> Self {
        Self {
            data,
            settings,
            leaf_rule: data.target().task.response().leaf(),
            level,
            sample: Sample::new(data),
            row_cache: RowCache::new(data),
            response: NodeResponse::new(data.target(), settings.min_leaf),
            candidates: Candidates::new(data.predictors().len()),
            pairwise: Pairwise::default(),
            bucketed: Bucketed::default(),
            pending: Vec::new(),
            gaps: Vec::new(),
            left_levels: Vec::new(),
            tree: Tree::for_target(data.target()),
            gains: vec![0.0; data.predictors().len()],
            prior_count: 0.0,
        }
    }

    /// Forbids splits on these predictors, or allows them again.
    pub fn set_barred(&mut self, predictors: &[usize], barred: bool) {
        predictors.iter().for_each(|&predictor| self.candidates.barred[predictor] = barred);
    }

    /// Grows the tree with this `number` in the whole forest, and leaves it in `self.tree`.
    pub fn grow(&mut self, number: usize, bag: &Bag) {
        let span = self.begin_tree(bag);
        self.grow_subtree(span, 0, streams::root_key(self.settings.seed, number), None);
        close_gaps(&mut self.tree.topology, &mut self.gaps, self.data);
        self.tree.topology.mark_leaves(0);
    }

    /// Copies the last tree and its gains into memory of their own.
    pub fn copy_of_tree(&self) -> TreeWithGains {
        let gains = (0..).zip(self.gains.iter().copied()).filter(|&(_, gain)| gain != 0.0);
        TreeWithGains { tree: Arc::new(self.tree.clone()), gains: gains.collect() }
    }

    /// Forgets the last tree, and returns the rows of the new root.
    fn begin_tree(&mut self, bag: &Bag) -> Span {
        self.tree.clear(self.data.target().outputs());
        self.gains.fill(0.0);
        self.load(bag)
    }

    /// Takes in the rows of `bag`, and returns them as the span of a root.
    fn load(&mut self, bag: &Bag) -> Span {
        if self.leaf_rule == LeafRule::ShrunkRate {
            self.prior_count = self.data.target().prior_count(bag);
        }
        self.sample.load(self.data, bag)
    }

    /// Appends a subtree for the rows of `span`, and returns its root. The span is overwritten.
    fn grow_subtree(
        &mut self,
        span: Span,
        depth: usize,
        random_key: Key,
        parent_value: Option<f64>,
    ) -> u32 {
        let node = self.tree.push_root();
        self.pending.push(Pending {
            node,
            span,
            depth,
            random_key,
            constants: Constants::default(),
            cached: false,
            parent: None,
            parent_value,
        });
        dispatch!(self.level, simd => grow_pending(simd, self));
        node
    }

    /// Whether the settings allow a node of this size and depth to be split.
    #[inline(always)]
    fn may_split(&self, at: &Pending) -> bool {
        let settings = self.settings;
        at.span.count as usize >= settings.min_split.max(2 * settings.min_leaf)
            && settings.max_depth.is_none_or(|limit| at.depth < limit)
    }
}

/// Grows every pending node. From each it follows the smaller children down to a leaf, while the
/// larger children join the pending nodes.
#[simd]
fn grow_pending<S: Simd>(simd: S, grower: &mut Grower<'_>) {
    while let Some(mut at) = grower.pending.pop() {
        let leaf = loop {
            // The size is tested before measuring, so that a wrong guess of this branch does not
            // have to wait for the sums.
            if !grower.may_split(&at) {
                break grower.measure(simd, at.node, at.span, at.parent);
            }
            let summary = grower.measure(simd, at.node, at.span, at.parent);
            if !summary.pure
                && grower.response.prepare(simd, &grower.sample, at.span, summary, at.random_key)
                && let Some(choice) = grower.choose(simd, &mut at)
            {
                let value = grower.value(summary, at.parent_value);
                at = grower.split(simd, &at, choice, summary.mean, value);
            } else {
                break summary;
            }
        };
        grower.make_leaf(at.node, leaf, at.parent_value);
    }
}
