//! Drawing the predictors that a node may split on.

use crate::Stream;

/// The number of words that [`Constants`] has, with a bit for each predictor.
const WORDS: usize = 2;
const WORD_BITS: usize = u64::BITS as usize;

/// The predictors that are known to have one value in a node, and so in all the nodes below it.
/// Only the first 128 are kept track of, because among more than that one is seldom drawn twice on
/// a path.
#[derive(Clone, Copy, Default)]
pub struct Constants([u64; WORDS]);

impl Constants {
    #[inline(always)]
    fn word(predictor: u32) -> usize {
        predictor as usize / WORD_BITS % WORDS
    }

    /// The predictor's bit within its word, or zero if it is not kept track of.
    #[inline(always)]
    fn bit(predictor: u32) -> u64 {
        u64::from((predictor as usize) < WORDS * WORD_BITS).wrapping_shl(predictor)
    }

    /// Adds `predictor` if it `is_constant`, without a branch.
    #[inline(always)]
    pub fn note(&mut self, predictor: u32, is_constant: bool) {
        self.0[Self::word(predictor)] |= Self::bit(predictor) * u64::from(is_constant);
    }

    #[inline(always)]
    fn contains(&self, predictor: u32) -> bool {
        self.0[Self::word(predictor)] & Self::bit(predictor) != 0
    }
}

/// Draws predictors without replacement, by the first steps of a Fisher-Yates shuffle. The cost
/// does not depend on the number of predictors.
pub struct Candidates {
    /// The shuffle so far. It is put back in order after each node, so that a node's draws depend
    /// on its random key alone.
    order: Vec<u32>,
    /// The place in `order` that each of this node's draws overwrote.
    swaps: Vec<u32>,
    drawn: usize,
    /// Room for the candidates that [`Self::draw`] returns.
    batch: Vec<u32>,
    /// A barred predictor is drawn and uses up its draw, but is never searched.
    pub barred: Vec<bool>,
}

impl Candidates {
    pub fn new(predictors: usize) -> Self {
        Self {
            order: (0..predictors as u32).collect(),
            swaps: vec![0; predictors],
            drawn: 0,
            batch: vec![0; predictors],
            barred: vec![false; predictors],
        }
    }

    /// Draws `count` more predictors, and returns those that are neither barred nor constant.
    /// Returns `None` once every predictor has been drawn.
    #[inline(always)]
    pub fn draw(
        &mut self,
        stream: &mut Stream,
        count: usize,
        constants: &Constants,
    ) -> Option<&[u32]> {
        let all = self.order.len();
        if self.drawn == all {
            return None;
        }
        let mut offered = 0;
        for place in self.drawn..self.drawn + count {
            let pick = place + stream.below(all - place);
            let predictor = self.order[pick];
            self.order[pick] = self.order[place];
            self.swaps[place] = pick as u32;
            self.batch[offered] = predictor;
            offered +=
                usize::from(!self.barred[predictor as usize] & !constants.contains(predictor));
        }
        self.drawn += count;
        Some(&self.batch[..offered])
    }

    /// Undoes this node's draws, ready for the next node.
    #[inline(always)]
    pub fn put_back(&mut self) {
        for &pick in &self.swaps[..self.drawn] {
            self.order[pick as usize] = pick;
        }
        self.drawn = 0;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Key, Purpose};

    #[test]
    fn every_predictor_is_drawn_equally_often_and_never_twice() {
        const DRAWS: u64 = 20_000;
        for mtry in [1, 4, 25, 50] {
            let mut candidates = Candidates::new(50);
            let mut seen = [0.0; 50];
            for node in 0..DRAWS {
                let mut stream = Key::new(1, Purpose::Node).child(node).stream();
                let mut drawn =
                    candidates.draw(&mut stream, mtry, &Constants::default()).unwrap().to_vec();
                candidates.put_back();
                drawn.iter().for_each(|&predictor| seen[predictor as usize] += 1.0);
                drawn.sort_unstable();
                drawn.dedup();
                assert_eq!(drawn.len(), mtry);
            }
            let rate = mtry as f64 / 50.0;
            let error = (DRAWS as f64 * rate * (1.0 - rate)).sqrt();
            assert!(seen.iter().all(|count| (count - DRAWS as f64 * rate).abs() <= 5.0 * error));
        }
    }
}
