//! The predictors that a node may split on.

use crate::Stream;

/// The predictors known to have one value in a node, and so in all below it. Only the first 128 are
/// kept track of: among more, one is seldom drawn twice along a path.
#[derive(Clone, Copy, Default)]
pub struct Constants([u64; 2]);

impl Constants {
    #[inline(always)]
    fn bit(predictor: u32) -> u64 {
        u64::from(predictor < 128).wrapping_shl(predictor)
    }

    #[inline(always)]
    pub fn note(&mut self, predictor: u32, is_constant: bool) {
        self.0[predictor as usize / 64 % 2] |= Self::bit(predictor) * u64::from(is_constant);
    }

    #[inline(always)]
    fn contains(&self, predictor: u32) -> bool {
        self.0[predictor as usize / 64 % 2] & Self::bit(predictor) != 0
    }
}

/// Draws without replacement, at a cost that does not depend on the number of predictors.
pub struct Candidates {
    /// The identity between nodes, so that a node's draws depend on its key alone.
    order: Vec<u32>,
    swaps: Vec<u32>,
    drawn: usize,
    batch: Vec<u32>,
    /// A barred predictor is drawn and uses up its place, but is never offered.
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

    /// Draws `count` more, and returns those neither barred nor constant. `None` when no predictor is left.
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

    /// Readies the next node.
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
