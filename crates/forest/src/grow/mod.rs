//! Growing one tree.
//!
//! A node is measured (`tally`), its candidates are drawn (`candidates`) and searched (`pairwise`
//! or `bucketed`, both by `score`), and its rows are divided (`sample`). What happens at a node
//! depends only on its key and its rows, so any subtree can be grown again alone (`regrow`).

mod bucketed;
mod candidates;
mod histogram;
mod keys;
mod ledger;
mod levels;
mod pairwise;
mod query;
mod regrow;
mod sample;
mod score;
mod shelf;
mod tally;
mod thresholds;

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;

use self::bucketed::Bucketed;
use self::candidates::{Candidates, Constants};
use self::keys::{BLANK_FIRST, BLANK_LAST, Choice, holds};
use self::pairwise::Pairwise;
use self::query::Query;
pub(crate) use self::regrow::NO_DETOUR;
use self::sample::{Sample, Shape, Sides, Span, left_is_smaller};
use self::score::Criterion;
pub(crate) use self::score::FREE_LEVELS;
use self::shelf::Shelf;
use self::tally::{Summary, Tally};
use self::thresholds::{Gap, close_gaps};
use crate::tree::{Node, Rule};
use crate::{Bag, Dataset, Key, Purpose, Settings, Target, Task, Tree};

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
    /// Whether its rows are places on the shelf.
    shelved: bool,
    /// The predictor of the split that made it, and the mean before that split.
    parent: Option<(u32, f64)>,
}

/// One thread's memory for growing trees.
pub(crate) struct Grower<'a> {
    data: &'a Dataset,
    settings: &'a Settings,
    level: Level,
    sample: Sample,
    shelf: Shelf<'a>,
    tally: Tally,
    candidates: Candidates,
    pairwise: Pairwise,
    bucketed: Bucketed,
    pending: Vec<Pending>,
    gaps: Vec<Gap>,
    levels: Vec<u32>,
    pub tree: Tree,
    /// The last tree's fall in impurity, by predictor.
    pub gains: Vec<f64>,
}

impl<'a> Grower<'a> {
    pub fn new(data: &'a Dataset, settings: &'a Settings, level: Level) -> Self {
        Self {
            data,
            settings,
            level,
            sample: Sample::new(data),
            shelf: Shelf::new(data),
            tally: Tally::new(data.target(), settings.min_leaf),
            candidates: Candidates::new(data.predictors().len()),
            pairwise: Pairwise::default(),
            bucketed: Bucketed::default(),
            pending: Vec::new(),
            gaps: Vec::new(),
            levels: Vec::new(),
            tree: Tree::default(),
            gains: vec![0.0; data.predictors().len()],
        }
    }

    pub fn bar(&mut self, predictors: &[usize], barred: bool) {
        predictors.iter().for_each(|&predictor| self.candidates.barred[predictor] = barred);
    }

    /// Grows tree `index` into `self.tree`.
    pub fn grow(&mut self, index: usize, bag: &Bag) {
        self.tree.reset(self.data.target().outputs());
        self.gains.fill(0.0);
        let span = self.sample.load(self.data, bag);
        self.grow_subtree(span, 0, self.root_key(index));
        close_gaps(&mut self.tree, &mut self.gaps, self.data);
        self.tree.mark_leaves(0);
    }

    fn root_key(&self, index: usize) -> Key {
        Key::new(self.settings.seed, Purpose::Node).child(index as u64)
    }

    /// Appends the subtree of `span`, which it uses up, and returns its root.
    fn grow_subtree(&mut self, span: Span, depth: usize, key: Key) -> u32 {
        let node = self.tree.push_node();
        self.pending.push(Pending {
            node,
            span,
            depth,
            key,
            constants: Constants::default(),
            shelved: false,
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
        if !at.shelved && span.len <= self.shelf.capacity {
            self.shelf.take(&mut self.sample.rows[span.start..][..span.len]);
            at.shelved = true;
        }
        let (rows, shelf, shelved) = (self.sample.padded_rows(span), &self.shelf, at.shelved);
        if self.settings.level_penalty && span.len > FREE_LEVELS {
            self.tally.price_levels(simd, span.len);
        }
        let (data, tally, mtry) = (self.data, &self.tally, self.settings.mtry);
        let node = Query {
            data,
            tally,
            rows,
            len: span.len,
            shelf,
            shelved,
            candidates: &[],
            key: at.key,
        };
        let (mut batch, mut ideal) = (mtry, i32::MAX);
        if span.is_small() {
            self.pairwise.begin_node(simd, tally, span.len);
            let bounded = self.settings.min_leaf == 1 && tally.totals.criterion != Criterion::Gini;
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
                let rank = |row: &i32| shelf.rank((*row, shelved), index);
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

        let left = self.tree.push_node();
        self.tree.push_node();
        let (rule, cut, smaller_side) = if predictor.is_categorical() {
            let (rule, cut) = self.list_levels(choice.predictor, smaller, at.shelved);
            (rule, cut, 0)
        } else {
            let rule = if blanks_right { Rule::BlankRight } else { Rule::BlankLeft };
            (rule, self.place_cut(at.node, choice.predictor, &sides), u32::from(!smaller_left))
        };
        self.tree.nodes[at.node as usize] = Node::split(choice.predictor, rule, cut, left);

        let child = |span, side: u32| Pending {
            node: left + side,
            span,
            depth: at.depth + 1,
            key: at.key.child(side.into()),
            parent: Some((choice.predictor, mean)),
            ..*at
        };
        self.pending.push(child(larger, 1 - smaller_side));
        child(smaller, smaller_side)
    }

    /// Also credits the split that made the node.
    #[inline(always)]
    fn measure<S: Simd>(&mut self, simd: S, at: &Pending) -> Summary {
        let summary = self.tally.measure(simd, &self.sample, at.span);
        if let Some((predictor, mean)) = at.parent {
            let gain = child_gain(self.data.target(), summary.mean, mean);
            self.gains[predictor as usize] += summary.weight * gain;
        }
        summary
    }

    #[inline(always)]
    fn place_cut(&mut self, node: u32, predictor: u32, sides: &Sides) -> u32 {
        if sides.below == BLANK_FIRST {
            self.tree.set_value(node, f64::NEG_INFINITY);
        } else if sides.above == BLANK_LAST {
            self.tree.set_value(node, f64::INFINITY);
            return self.data.predictors()[predictor as usize].distinct() as u32;
        } else {
            self.gaps.push(Gap { node, above: sides.above as u32 });
        }
        sides.below as u32
    }

    /// The smaller child's levels go left, so levels that the node never saw follow the larger.
    #[inline(always)]
    fn list_levels(&mut self, predictor: u32, smaller: Span, shelved: bool) -> (Rule, u32) {
        let rows = self.sample.padded_rows(smaller);
        self.levels.resize(rows.len(), 0);
        self.shelf.gather(
            (rows, shelved),
            &[predictor],
            bytemuck::cast_slice_mut(&mut self.levels),
            rows.len(),
        );
        self.levels.truncate(smaller.len);
        self.tree
            .list_levels(self.data.predictors()[predictor as usize].distinct(), &mut self.levels)
    }

    #[inline(always)]
    fn make_leaf(&mut self, node: u32, summary: Summary) {
        if self.sample.shape == Shape::ManyClasses {
            let share = |run: &tally::Run| (run.class, run.weight / summary.weight);
            self.tree.set_shares(node, self.tally.runs().iter().map(share));
        } else if summary.mean <= 0.0 && self.data.target().task == Task::Poisson {
            // Only a bag with no count at all comes here. Half a count keeps its rate positive.
            self.tree.set_value(node, 0.5 / summary.weight);
        } else {
            self.tree.set_value(node, summary.mean);
        }
    }
}

/// A child's part in the gain of the split that made it, for each unit of its weight. With many classes
/// a mean is the sum of the squared class shares.
#[inline(always)]
pub(crate) fn child_gain(target: &Target, mean: f64, parent_mean: f64) -> f64 {
    let change = mean - parent_mean;
    match target.task {
        Task::Regression => change * change,
        Task::Poisson => 2.0 * (mean * (mean / parent_mean).ln() - change),
        Task::Classification if target.outputs() > 1 => change,
        Task::Classification => 2.0 * change * change,
    }
}

#[simd]
fn grow_pending<S: Simd>(simd: S, grower: &mut Grower<'_>) {
    let task = grower.data.target().task;
    while let Some(mut at) = grower.pending.pop() {
        // The size is tested first, so that a wrong guess of the branch does not wait for the sums.
        let leaf = loop {
            if !grower.may_split(&at) {
                break grower.measure(simd, &at);
            }
            let summary = grower.measure(simd, &at);
            if !summary.pure
                && grower.tally.prepare(simd, &grower.sample, at.span, summary, (task, at.key))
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
