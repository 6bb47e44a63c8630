//! From the class shares of a row's leaves to its probabilities, and from those to a class.

use silvics_forest::Forest;

/// Undoes the effect of drawing the classes equally. For any other forest it changes nothing.
#[derive(Clone, Debug, PartialEq)]
pub struct PriorCorrection {
    /// What each class's share is multiplied by, if the classes were drawn equally.
    priors: Option<Vec<f64>>,
    /// This class wins ties, so that the choice does not depend on how the classes are spelt.
    commonest: usize,
}

impl PriorCorrection {
    pub fn new(class_sizes: &[usize], balanced: bool) -> Self {
        let commonest = (0..class_sizes.len()).rev().max_by_key(|&class| class_sizes[class]);
        Self {
            priors: balanced.then(|| class_sizes.iter().map(|&size| size as f64).collect()),
            commonest: commonest.unwrap_or(0),
        }
    }

    pub(crate) fn of(forest: &Forest) -> Self {
        Self::new(&forest.data().target().class_sizes(), forest.settings().balance)
    }

    /// The opposite correction: to what the probabilities would be if classes with these `shares`
    /// were equally common.
    pub(crate) fn to_equal_shares(shares: &[f64]) -> Self {
        Self { priors: Some(shares.iter().map(|share| 1.0 / share).collect()), commonest: 0 }
    }

    /// Corrects one row's prediction in place.
    #[inline(always)]
    pub(crate) fn apply(&self, outputs: &mut [f64]) {
        match (self.priors.as_deref(), outputs) {
            (None, _) => {}
            (Some(&[first, second]), [share]) => {
                *share = *share * second / (*share * second + (1.0 - *share) * first);
            }
            (Some(priors), shares) => {
                shares.iter_mut().zip(priors).for_each(|(share, prior)| *share *= prior);
                let total: f64 = shares.iter().sum();
                shares.iter_mut().for_each(|share| *share /= total);
            }
        }
    }

    /// The most probable class of a corrected prediction.
    #[inline(always)]
    pub(crate) fn class(&self, prediction: &[f64]) -> usize {
        if let [share] = *prediction {
            return usize::from((share > 0.5) | ((share == 0.5) & (self.commonest == 1)));
        }
        let best = largest(prediction);
        if prediction[self.commonest] == best {
            self.commonest
        } else {
            prediction.iter().position(|&share| share == best).unwrap_or(self.commonest)
        }
    }
}

/// Takes four values at a time, which the compiler turns into vector instructions.
#[inline(always)]
fn largest(values: &[f64]) -> f64 {
    let larger = |a: f64, b: f64| if a > b { a } else { b };
    let (groups, rest) = values.as_chunks::<4>();
    let lanes = groups.iter().fold([f64::NEG_INFINITY; 4], |best, group| {
        std::array::from_fn(|lane| larger(best[lane], group[lane]))
    });
    rest.iter().copied().chain(lanes).fold(f64::NEG_INFINITY, larger)
}
