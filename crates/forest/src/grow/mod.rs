//! Growing one tree.
//!
//! A node is measured (`response`), its candidates are drawn (`candidates`) and searched (`pairwise`
//! or `bucketed`, both by `score`), and its rows are divided (`sample`). What happens at a node
//! depends only on its key and its rows, so any subtree can be grown again alone (`regrow`).

mod bucketed;
mod candidates;
mod cut_totals;
mod histogram;
mod keys;
mod levels;
mod node_response;
mod pairwise;
mod query;
mod regrow;
mod retrace;
mod row_cache;
mod sample;
mod score;
mod thresholds;

use std::sync::Arc;

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;

use self::bucketed::Bucketed;
use self::candidates::{Candidates, Constants};
use self::keys::{BLANK_FIRST, BLANK_LAST, Choice, holds};
use self::node_response::{NodeResponse, Summary};
use self::pairwise::Pairwise;
use self::query::Query;
pub(crate) use self::regrow::NO_DETOUR;
pub(crate) use self::retrace::LeafRows;
use self::row_cache::RowCache;
use self::sample::{Sample, Shape, Sides, Span, left_is_smaller};
pub(crate) use self::score::FREE_LEVELS;
use self::score::Kernel;
use self::thresholds::{Gap, close_gaps};
use crate::forest::TreeWithGains;
use crate::response::{Criterion, LeafRule};
use crate::tree::NumberTest;
use crate::{Bag, Dataset, Key, Purpose, Settings, Tree};

/// Among this few rows, one of the first candidates is likely to make the best split that there can be.
const TINY_ROWS: usize = 8;
/// The candidates that such a node tries at a time.
const TINY_BATCH: usize = 4;

/// A node that waits to be split or made a leaf.
#[derive(Clone, Copy)]
struct Pending {
    node: u32,
    span: Span,
    depth: usize,
    key: Key,
    constants: Constants,
    /// Whether its rows are places on the row_cache.
    cached: bool,
    parent: Option<Parent>,
}

/// The split that made a node, which is credited with its gain once the node is measured.
#[derive(Clone, Copy)]
struct Parent {
    predictor: u32,
    /// The mean before the split.
    mean: f64,
}

/// One thread's memory for growing trees.
pub(crate) struct Grower<'a> {
    data: &'a Dataset,
    settings: &'a Settings,
    leaf_rule: LeafRule,
    level: Level,
    sample: Sample,
    row_cache: RowCache<'a>,
    response: NodeResponse,
    candidates: Candidates,
    pairwise: Pairwise,
    bucketed: Bucketed,
    pending: Vec<Pending>,
    gaps: Vec<Gap>,
    levels: Vec<u32>,
    pub tree: Tree,
    /// The last tree's fall in impurity, by predictor.
    gains: Vec<f64>,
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
            levels: Vec::new(),
            tree: Tree::for_target(data.target()),
            gains: vec![0.0; data.predictors().len()],
        }
    }

    pub fn bar(&mut self, predictors: &[usize], barred: bool) {
        predictors.iter().for_each(|&predictor| self.candidates.barred[predictor] = barred);
    }

    /// Grows tree `index` into `self.tree`.
    pub fn grow(&mut self, index: usize, bag: &Bag) {
        let span = self.begin_tree(bag);
        self.grow_subtree(span, 0, self.root_key(index));
        close_gaps(&mut self.tree.topology, &mut self.gaps, self.data);
        self.tree.topology.mark_leaves(0);
    }

    /// The last tree, in memory of its own.
    pub fn copy_of_tree(&self) -> TreeWithGains {
        let gains = (0..).zip(self.gains.iter().copied()).filter(|&(_, gain)| gain != 0.0);
        TreeWithGains { tree: Arc::new(self.tree.clone()), gains: gains.collect() }
    }

    /// Forgets the last tree, and returns the rows of the new root.
    fn begin_tree(&mut self, bag: &Bag) -> Span {
        self.tree.clear(self.data.target().outputs());
        self.gains.fill(0.0);
        self.sample.load(self.data, bag)
    }

    fn root_key(&self, index: usize) -> Key {
        Key::new(self.settings.seed, Purpose::Node).child(index as u64)
    }

    /// Appends the subtree of `span`, which it uses up, and returns its root.
    fn grow_subtree(&mut self, span: Span, depth: usize, key: Key) -> u32 {
        let node = self.tree.push_root();
        self.pending.push(Pending {
            node,
            span,
            depth,
            key,
            constants: Constants::default(),
            cached: false,
            parent: None,
        });
        dispatch!(self.level, simd => grow_pending(simd, self));
        node
    }

    #[inline(always)]
    fn may_split(&self, at: &Pending) -> bool {
        let settings = self.settings;
        at.span.count as usize >= settings.min_split.max(2 * settings.min_leaf)
            && settings.max_depth.is_none_or(|limit| at.depth < limit)
    }

    /// Draws on past mtry until some candidate can split, so that a barred or constant predictor
    /// cannot end a branch early.
    #[inline(always)]
    fn choose<S: Simd>(&mut self, simd: S, at: &mut Pending) -> Option<Choice> {
        let (span, mut stream) = (at.span, at.key.stream());
        if !at.cached && span.len <= self.row_cache.capacity {
            self.row_cache.take(&mut self.sample.rows[span.start..][..span.len]);
            at.cached = true;
        }
        let (rows, row_cache, cached) = (self.sample.padded_rows(span), &self.row_cache, at.cached);
        if self.settings.level_penalty && span.len > FREE_LEVELS {
            self.response.price_levels(simd, span.len);
        }
        let (data, response, mtry) = (self.data, &self.response, self.settings.mtry);
        let node = Query {
            data,
            response,
            rows,
            len: span.len,
            row_cache,
            cached,
            candidates: &[],
            key: at.key,
        };
        let (mut batch, mut ideal) = (mtry, i32::MAX);
        if span.is_small() {
            self.pairwise.begin_node(simd, response, span.len);
            let bounded = self.settings.min_leaf == 1 && response.totals.kernel != Kernel::Gini;
            if span.len == 2 {
                (batch, ideal) = (1, 0);
            } else if span.len <= TINY_ROWS && mtry > 2 * TINY_BATCH && bounded {
                (batch, ideal) = (TINY_BATCH, self.pairwise.ideal(simd, node));
            }
        }

        let (mut drawn, mut choice) = (0, None);
        while choice.is_none() || (drawn < mtry && !self.pairwise.has_reached(ideal)) {
            let wanted = mtry.saturating_sub(drawn).clamp(1, batch);
            let Some(candidates) = self.candidates.draw(&mut stream, wanted, &at.constants) else {
                break;
            };
            drawn += wanted;
            // Copies of one row with different targets would otherwise search every predictor.
            let constant = |&index: &u32| {
                let rank = |row: &i32| row_cache.rank((*row, cached), index);
                span.len <= TINY_ROWS
                    && rows[1..span.len].iter().all(|row| rank(row) == rank(&rows[0]))
            };
            if wanted == 1 && candidates.iter().all(constant) {
                continue;
            }
            let query = Query { candidates, ..node };
            choice = match span.is_small() {
                true => self.pairwise.search(simd, query, &mut at.constants).or(choice),
                false => self.bucketed.search(simd, query, &mut at.constants),
            };
        }
        self.candidates.put_back();
        choice
    }

    /// Leaves the larger child to wait, and returns the smaller.
    #[inline(always)]
    fn split<S: Simd>(&mut self, simd: S, at: &Pending, choice: Choice, mean: f64) -> Pending {
        let small = at.span.is_small();
        let keys = if small { self.pairwise.winner_keys() } else { self.bucketed.winner_keys() };
        let sides = self.sample.sides(simd, at.span, keys, choice.cut);
        let predictor = &self.data.predictors()[choice.predictor as usize];
        let smaller_left = left_is_smaller(sides.left_count, at.span.count);
        // What the node's rows cannot tell, such as the side for blanks, follows the larger child.
        let blanks_right = match predictor.missing > 0 {
            true => {
                holds(simd, keys, at.span.len, BLANK_LAST)
                    | (smaller_left & !holds(simd, keys, at.span.len, BLANK_FIRST))
            }
            false => smaller_left,
        };
        let [smaller, larger] =
            self.sample.divide(simd, at.span, keys, choice.cut, sides.left_count);

        let (left, smaller_side) = if predictor.is_categorical() {
            (self.split_on_levels(at, choice.predictor, smaller), 0)
        } else {
            let left = self.split_on_number(at.node, choice.predictor, &sides, blanks_right);
            (left, u32::from(!smaller_left))
        };

        let child = |span, side: u32| Pending {
            node: left + side,
            span,
            depth: at.depth + 1,
            key: at.key.child(side.into()),
            parent: Some(Parent { predictor: choice.predictor, mean }),
            ..*at
        };
        self.pending.push(child(larger, 1 - smaller_side));
        child(smaller, smaller_side)
    }

    /// Sums the node's rows, notes its weight, and credits the split that made it.
    #[inline(always)]
    fn measure<S: Simd>(
        &mut self,
        simd: S,
        node: u32,
        span: Span,
        parent: Option<Parent>,
    ) -> Summary {
        let summary = self.response.measure(simd, &self.sample, span);
        self.tree.weights.set(node, span.count as u32, summary.weight);
        if let Some(parent) = parent {
            self.gains[parent.predictor as usize] +=
                summary.weight * self.gain(summary.mean, parent.mean);
        }
        summary
    }

    /// A child's part in the gain of the split that made it, for each unit of its weight.
    #[inline(always)]
    fn gain(&self, mean: f64, parent_mean: f64) -> f64 {
        let change = mean - parent_mean;
        match self.sample.criterion {
            Criterion::SquaredError => change * change,
            Criterion::PoissonDeviance => 2.0 * (mean * (mean / parent_mean).ln() - change),
            // With many classes, a summary's mean is the sum of the squared class shares.
            Criterion::Gini if self.sample.shape == Shape::ManyClasses => change,
            Criterion::Gini => 2.0 * change * change,
        }
    }

    /// Splits `node` between the keys of `sides`, and returns its left child.
    #[inline(always)]
    fn split_on_number(
        &mut self,
        node: u32,
        predictor: u32,
        sides: &Sides,
        blanks_right: bool,
    ) -> u32 {
        let (cut, threshold) = if sides.below == BLANK_FIRST {
            (0, f64::NEG_INFINITY)
        } else if sides.above == BLANK_LAST {
            (self.data.predictors()[predictor as usize].distinct() as u32, f64::INFINITY)
        } else {
            // The threshold is set when the tree is done, for all such splits at once.
            self.gaps.push(Gap { node, above: sides.above as u32 });
            (sides.below as u32, 0.0)
        };
        self.tree.split_on_number(node, predictor, NumberTest { cut, threshold, blanks_right })
    }

    /// Splits a factor, and returns the left child. The smaller child's levels go left, so that the
    /// levels which the node never saw follow the larger.
    #[inline(always)]
    fn split_on_levels(&mut self, at: &Pending, predictor: u32, smaller: Span) -> u32 {
        let rows = self.sample.padded_rows(smaller);
        self.levels.resize(rows.len(), 0);
        self.row_cache.gather(
            (rows, at.cached),
            &[predictor],
            bytemuck::cast_slice_mut(&mut self.levels),
            rows.len(),
        );
        self.levels.truncate(smaller.len);
        let distinct = self.data.predictors()[predictor as usize].distinct();
        self.tree.split_on_levels(at.node, predictor, distinct, &mut self.levels)
    }

    /// Gives the node just measured its prediction.
    #[inline(always)]
    fn make_leaf(&mut self, node: u32, summary: Summary) {
        let leaves = &mut self.tree.leaves;
        match self.leaf_rule {
            LeafRule::ClassShares if self.sample.shape == Shape::ManyClasses => {
                leaves.set(node, self.response.class_shares(summary));
            }
            LeafRule::PositiveRate if summary.mean <= 0.0 => {
                leaves.set(node, [(0, 0.5 / summary.weight)])
            }
            LeafRule::Mean | LeafRule::PositiveRate | LeafRule::ClassShares => {
                leaves.set(node, [(0, summary.mean)])
            }
        }
    }

    /// Appends each output that the node just measured has, with its mean there.
    fn list_means(&self, summary: Summary, means: &mut Vec<(u32, f64)>) {
        if self.sample.shape == Shape::ManyClasses {
            means.extend(self.response.class_shares(summary));
        } else {
            means.push((0, summary.mean));
        }
    }
}

#[simd]
fn grow_pending<S: Simd>(simd: S, grower: &mut Grower<'_>) {
    while let Some(mut at) = grower.pending.pop() {
        // The size is tested first, so that a wrong guess of the branch does not wait for the sums.
        let leaf = loop {
            if !grower.may_split(&at) {
                break grower.measure(simd, at.node, at.span, at.parent);
            }
            let summary = grower.measure(simd, at.node, at.span, at.parent);
            if !summary.pure
                && grower.response.prepare(simd, &grower.sample, at.span, summary, at.key)
                && let Some(choice) = grower.choose(simd, &mut at)
            {
                at = grower.split(simd, &at, choice, summary.mean);
            } else {
                break summary;
            }
        };
        grower.make_leaf(at.node, leaf);
    }
}
