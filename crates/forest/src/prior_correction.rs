//! From the class shares of a row's leaves to its probabilities, and from those to a class.

use serde::{Deserialize, Serialize};

use crate::{Oob, Target};

/// Calibration ends once every class's predicted total is within this share of its observed total.
const TOLERANCE: f64 = 1e-3;
const MAX_ROUNDS: usize = 100;
/// A factor stays within this many times its class's share. With very few trees most shares are 0
/// or 1, which no factor moves, so the totals may never meet.
const MAX_ADJUSTMENT: f64 = 100.0;
/// No table gives a factor outside this range, and those within it cannot overflow.
const POSSIBLE_FACTORS: std::ops::RangeInclusive<f64> = 1e-20..=1e20;

/// Undoes the effect of drawing the classes equally. For any other forest it changes nothing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PriorCorrection {
    /// What each class's share is multiplied by, if the classes were drawn equally.
    factors: Option<Vec<f64>>,
    /// Whether a row's class is the one that leads before the correction. A rare class is seldom
    /// the most probable, and finding it is the purpose of drawing the classes equally.
    by_vote: bool,
    /// This class wins ties, so that the choice does not depend on how the classes are spelt.
    commonest: usize,
}

impl PriorCorrection {
    /// Leaves the shares as they are.
    pub fn none(class_sizes: &[usize]) -> Self {
        let commonest = (0..class_sizes.len()).rev().max_by_key(|&class| class_sizes[class]);
        Self { factors: None, by_vote: false, commonest: commonest.unwrap_or(0) }
    }

    /// The correction of the forests that version 0.1 grew.
    pub(crate) fn by_class_sizes(class_sizes: &[usize]) -> Self {
        let factors = class_sizes.iter().map(|&size| size as f64).collect();
        Self { factors: Some(factors), ..Self::none(class_sizes) }
    }

    /// Takes factors that were calibrated earlier, unless they could not have been.
    pub(crate) fn with_factors(class_sizes: &[usize], factors: Vec<f64>) -> Option<Self> {
        let are_possible = factors.len() == class_sizes.len()
            && factors.iter().all(|factor| POSSIBLE_FACTORS.contains(factor));
        are_possible.then(|| Self {
            factors: Some(factors),
            by_vote: true,
            ..Self::none(class_sizes)
        })
    }

    /// Finds the factors with which the OOB predictions add up to each class's observed total.
    ///
    /// The classes' shares would be right if the forest knew the true odds. But it smooths them,
    /// and then predicts too few of a rare class. So the shares are only the start of an iterative
    /// proportional fit.
    pub(crate) fn calibrated(oob: &Oob, target: &Target) -> Self {
        let sizes = target.class_sizes();
        let shares: Vec<f64> =
            sizes.iter().map(|&size| size as f64 / target.rows() as f64).collect();
        let mut correction =
            Self { factors: Some(shares.clone()), by_vote: true, ..Self::none(&sizes) };
        for _ in 0..MAX_ROUNDS {
            let ratios = correction.observed_over_predicted(oob, target);
            if ratios.iter().all(|ratio| (ratio - 1.0).abs() <= TOLERANCE) {
                break;
            }
            for (class, factor) in correction.factors.iter_mut().flatten().enumerate() {
                let share = shares[class];
                *factor =
                    (*factor * ratios[class]).clamp(share / MAX_ADJUSTMENT, share * MAX_ADJUSTMENT);
            }
        }
        correction
    }

    /// For each class, its weight among the rows that have an OOB prediction, over the weight that
    /// the corrected predictions give it. It is 1 where either is zero.
    fn observed_over_predicted(&self, oob: &Oob, target: &Target) -> Vec<f64> {
        let mut observed = vec![0.0; target.classes.len()];
        let mut predicted = observed.clone();
        let mut prediction = vec![0.0; target.outputs()];
        for row in (0..target.rows()).filter(|&row| oob.votes(row) > 0) {
            oob.write_mean(row, &mut prediction);
            self.apply(&mut prediction);
            observed[target.class(row)] += target.weight(row);
            for (class, total) in predicted.iter_mut().enumerate() {
                *total += target.weight(row) * probability(&prediction, class);
            }
        }
        let ratios =
            observed.iter().zip(predicted).map(|(observed, predicted)| observed / predicted);
        ratios.map(|ratio| if ratio.is_normal() { ratio } else { 1.0 }).collect()
    }

    /// The opposite correction: to what the probabilities would be if classes with these `shares`
    /// were equally common.
    pub fn to_equal_shares(shares: &[f64]) -> Self {
        Self { factors: Some(shares.iter().map(|share| 1.0 / share).collect()), ..Self::none(&[]) }
    }

    pub(crate) fn is_needed(&self) -> bool {
        self.factors.is_some()
    }

    /// The factors, if they were calibrated. The class is then chosen by vote.
    pub fn calibrated_factors(&self) -> Option<&[f64]> {
        self.factors.as_deref().filter(|_| self.by_vote)
    }

    /// Corrects one row's prediction in place.
    #[inline(always)]
    pub fn apply(&self, outputs: &mut [f64]) {
        match (self.factors.as_deref(), outputs) {
            (None, _) => {}
            (Some(&[first, second]), [share]) => {
                *share = *share * second / (*share * second + (1.0 - *share) * first);
            }
            (Some(factors), shares) => {
                shares.iter_mut().zip(factors).for_each(|(share, factor)| *share *= factor);
                let total: f64 = shares.iter().sum();
                shares.iter_mut().for_each(|share| *share /= total);
            }
        }
    }

    /// The class that a corrected prediction stands for.
    #[inline(always)]
    pub fn class(&self, prediction: &[f64]) -> usize {
        match self.calibrated_factors() {
            Some(factors) => self.by_most_votes(prediction, factors),
            None => self.most_probable(prediction),
        }
    }

    fn by_most_votes(&self, prediction: &[f64], factors: &[f64]) -> usize {
        // An even vote must tie exactly, so it is corrected as the prediction was.
        if let [share] = *prediction {
            let mut even = [0.5];
            self.apply(&mut even);
            return if share == even[0] { self.commonest } else { usize::from(share > even[0]) };
        }
        let votes = |class: usize| prediction[class] / factors[class];
        let better = |best, class| if votes(class) > votes(best) { class } else { best };
        (0..prediction.len()).fold(self.commonest, better)
    }

    /// The rule that takes the most probable class, as a constant prediction does.
    #[must_use]
    pub fn without_vote(&self) -> Self {
        Self { by_vote: false, ..self.clone() }
    }

    #[inline(always)]
    fn most_probable(&self, prediction: &[f64]) -> usize {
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

/// The probability of `class`. Two classes are stored as the probability of the second.
#[inline(always)]
pub fn probability(prediction: &[f64], class: usize) -> f64 {
    match *prediction {
        [share] => std::hint::select_unpredictable(class == 1, share, 1.0 - share),
        _ => prediction[class],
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
