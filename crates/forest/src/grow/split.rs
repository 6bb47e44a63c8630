//! Carrying out a node's choice: dividing its rows, and writing its test into the tree.

use fearless_simd::Simd;

use super::keys::{BLANK_FIRST, BLANK_LAST, Choice, holds};
use super::sample::{Children, Sides, Span, left_is_smaller};
use super::thresholds::Gap;
use super::{Grower, Parent, Pending, streams};
use crate::tree::NumberTest;

impl Grower<'_> {
    /// Splits a node that has this `mean`, and would predict `value` as a leaf. The larger child
    /// joins the pending nodes, and the smaller is returned to be grown next.
    #[inline(always)]
    pub(super) fn split<S: Simd>(
        &mut self,
        simd: S,
        at: &Pending,
        choice: Choice,
        mean: f64,
        value: f64,
    ) -> Pending {
        let small = at.span.is_small();
        let keys = if small { self.pairwise.winner_keys() } else { self.bucketed.winner_keys() };
        let sides = self.sample.sides(simd, at.span, keys, choice.cut);
        let predictor = &self.data.predictors()[choice.predictor as usize];
        let mut smaller_left = left_is_smaller(sides.left_count, at.span.count);
        if (2 * sides.left_count == at.span.count) & predictor.is_categorical() {
            // Unseen levels follow the larger child. Between equals a coin decides, tossed for the
            // side of the first row, since left and right can depend on the levels' names.
            smaller_left =
                (keys[0] <= choice.cut) == streams::toss_for_equal_children(at.random_key);
        }
        // Blanks go where the search put them. If the node has none, they follow the larger child.
        let blanks_right = if predictor.missing > 0 {
            holds(simd, keys, at.span.len, BLANK_LAST)
                | (smaller_left & !holds(simd, keys, at.span.len, BLANK_FIRST))
        } else {
            smaller_left
        };
        let Children { smaller, larger } =
            self.sample.divide(simd, at.span, keys, choice.cut, sides.left_count, smaller_left);

        let left = if predictor.is_categorical() {
            self.split_on_levels(at, choice.predictor, smaller)
        } else {
            self.split_on_number(at.node, choice.predictor, &sides, blanks_right)
        };
        let smaller_side = u32::from(!predictor.is_categorical() & !smaller_left);
        let child = |span, side: u32| Pending {
            node: left + side,
            span,
            depth: at.depth + 1,
            random_key: streams::child_key(at.random_key, side),
            parent: Some(Parent { predictor: choice.predictor, mean }),
            parent_value: Some(value),
            ..*at
        };
        self.pending.push(child(larger, 1 - smaller_side));
        child(smaller, smaller_side)
    }

    /// Splits `node` between the two keys that `sides` names, and returns its left child.
    #[inline(always)]
    fn split_on_number(
        &mut self,
        node: u32,
        predictor: u32,
        sides: &Sides,
        blanks_right: bool,
    ) -> u32 {
        let test = if sides.below == BLANK_FIRST {
            // Only the blanks go left.
            NumberTest { cut: 0, threshold: f64::NEG_INFINITY, blanks_right }
        } else if sides.above == BLANK_LAST {
            // Only the blanks go right.
            let cut = self.data.predictors()[predictor as usize].distinct() as u32;
            NumberTest { cut, threshold: f64::INFINITY, blanks_right }
        } else {
            // The threshold is set when the tree is done, for all such splits at once.
            self.gaps.push(Gap { node, above: sides.above as u32 });
            NumberTest { cut: sides.below as u32, threshold: 0.0, blanks_right }
        };
        self.tree.split_on_number(node, predictor, test)
    }

    /// Splits a factor, and returns the left child. The smaller child's levels go left, so that the
    /// levels which the node never saw follow the larger.
    #[inline(always)]
    fn split_on_levels(&mut self, at: &Pending, predictor: u32, smaller: Span) -> u32 {
        let rows = self.sample.padded_rows(smaller);
        self.left_levels.resize(rows.len(), 0);
        let levels = bytemuck::cast_slice_mut(&mut self.left_levels);
        self.row_cache.gather(rows, at.cached, &[predictor], levels, rows.len());
        self.left_levels.truncate(smaller.len);
        let distinct = self.data.predictors()[predictor as usize].distinct();
        self.tree.split_on_levels(at.node, predictor, distinct, &mut self.left_levels)
    }
}
