//! Impurity importance that rewards a predictor for its many cut points (Strobl et al. 2007).

use serde::{Deserialize, Serialize};
use silvics_forest::{Predictor, Result};

use super::outcome::{Conclusion, Earlier, Outcome, Severity};
use crate::estimate::strongest_first;
use crate::evidence::{Evidence, LEADERS, Refitter};
use crate::streams::StreamFor;

/// The finding that impurity overrates predictors with many cut points. The figures are shares of
/// all impurity importance.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SplitBias {
    pub overrated: Vec<String>,
    pub underrated: Vec<String>,
    /// What a shuffled copy of the first overrated predictor took.
    pub noise_like_overrated: f64,
    /// What a shuffled copy of the first underrated predictor took.
    pub noise_like_underrated: f64,
    pub threshold: f64,
}

pub struct Thresholds {
    /// Impurity gives the overrated predictor at least this share of what it gives the underrated
    /// one.
    pub level: f64,
    /// Yet permutation and corrected impurity give the underrated one this many times as much.
    pub times: f64,
    /// Or else the correction changes their ratio by this factor. In very deep trees it is too
    /// noisy to show a lead.
    pub gross: f64,
    /// Its lead in permutation importance must be material, and this many standard errors.
    pub errors: f64,
    /// The overrated one has this many times the cuts to choose from, or cuts cannot be the cause.
    pub cuts: f64,
    /// The underrated one has at least this share of the corrected impurity, so that it matters.
    pub earns: f64,
    /// Noise like the overrated one must take this many times the impurity of noise like the other.
    pub noise_ratio: f64,
    /// The overrated one may have at most this many times what noise like it takes, so that chance
    /// accounts for a good part of its impurity.
    pub max_over_noise: f64,
    /// The bias misleads if it puts an overrated predictor among this many of impurity's leaders,
    /// and an underrated one matters this many times as much. Otherwise it gets a note.
    pub major_among: usize,
    pub major_times: f64,
}

const THRESHOLDS: Thresholds = Thresholds {
    level: 0.8,
    times: 2.0,
    gross: 8.0,
    errors: 2.5,
    cuts: 3.0,
    earns: 0.05,
    noise_ratio: 1.5,
    max_over_noise: 3.0,
    major_among: 5,
    major_times: 3.0,
};

impl SplitBias {
    pub const THRESHOLDS: Thresholds = THRESHOLDS;
}

/// Looks for two predictors that impurity puts in the wrong order, and refits with a shuffled copy
/// of each to see what impurity gives to pure noise of their kinds.
pub(super) fn check(
    evidence: &Evidence<'_>,
    refitter: &Refitter<'_>,
    earlier: &Earlier,
) -> Result<Outcome<SplitBias>> {
    let Some(Misranked { overrated, underrated }) = nominate(evidence, earlier) else {
        return Ok(Outcome::passed());
    };
    let mut random = evidence.stream(StreamFor::NoiseColumns);
    let shuffled = [overrated[0], underrated[0]].map(|index| {
        let mut ranks = evidence.predictor(index).ranks();
        random.shuffle(&mut ranks);
        Predictor::from_ranks("", evidence.predictor(index).scale.clone(), &ranks)
    });
    let count = evidence.data().predictors().len();
    let impurity = refitter.with((count..).zip(shuffled))?.impurity();
    let [noise_like_overrated, noise_like_underrated] = [impurity[count], impurity[count + 1]];
    if noise_like_overrated < THRESHOLDS.noise_ratio * noise_like_underrated
        || noise_like_overrated < impurity[overrated[0]] / THRESHOLDS.max_over_noise
    {
        return Ok(Outcome::passed());
    }
    let figures = SplitBias {
        overrated: evidence.names(&overrated),
        underrated: evidence.names(&underrated),
        noise_like_overrated,
        noise_like_underrated,
        threshold: THRESHOLDS.noise_ratio,
    };
    let (impurity, corrected) = (evidence.impurity(), evidence.corrected_impurity());
    let is_major = |over: &usize| {
        let is_buried = |&under: &usize| {
            impurity[*over] >= impurity[under]
                && corrected[under] >= THRESHOLDS.major_times * corrected[*over]
        };
        strongest_first(impurity).iter().take(THRESHOLDS.major_among).any(|leader| leader == over)
            && underrated.iter().any(is_buried)
    };
    // Without any signal, no ranking is to be read at all.
    let severity = Severity::of_disagreement(!earlier.no_signal && overrated.iter().any(is_major));
    let predictors = [overrated, underrated].concat();
    Ok(Outcome::one(figures, severity, predictors.clone())
        .concluding([Conclusion::Explained(predictors)]))
}

/// The first predictors of the two lists are misranked against each other.
struct Misranked {
    overrated: Vec<usize>,
    underrated: Vec<usize>,
}

/// Lists the leading predictors that impurity overrates and underrates, if there are any.
fn nominate(evidence: &Evidence<'_>, earlier: &Earlier) -> Option<Misranked> {
    let (impurity, corrected) = (evidence.impurity(), evidence.corrected_impurity());
    let misranks = |over: usize, under: usize| {
        impurity_misranks(evidence, over, under)
            && (earlier.is_overfitted
                || earlier.no_signal
                || permutation_agrees(evidence, over, under))
    };
    // Corrected impurity nominates, since an overfitted forest's permutation values are all too
    // low.
    let mut underrated = strongest_first(corrected);
    underrated.truncate(LEADERS);
    underrated.retain(|&index| corrected[index] >= THRESHOLDS.earns);

    let mut overrated = strongest_first(impurity);
    overrated.truncate(LEADERS);
    overrated.retain(|over| {
        let is_explained =
            earlier.suspects.contains(over) || earlier.inflated_impurity.contains(over);
        !is_explained && underrated.iter().any(|&under| misranks(*over, under))
    });
    underrated.retain(|&under| {
        corrected[under] > impurity[under]
            && !overrated.contains(&under)
            && overrated.iter().any(|&over| misranks(over, under))
    });

    let partner = |over: usize| underrated.iter().position(|&under| misranks(over, under));
    let (over, under) =
        overrated.iter().enumerate().find_map(|(place, &over)| Some((place, partner(over)?)))?;
    overrated[..=over].rotate_right(1);
    underrated[..=under].rotate_right(1);
    Some(Misranked { overrated, underrated })
}

/// Whether impurity puts `over` level with `under` or ahead of it, against the corrected impurity.
fn impurity_misranks(evidence: &Evidence<'_>, over: usize, under: usize) -> bool {
    let (impurity, corrected) = (evidence.impurity(), evidence.corrected_impurity());
    let is_gross =
        impurity[over] * corrected[under] >= THRESHOLDS.gross * impurity[under] * corrected[over];
    impurity[over] >= THRESHOLDS.level * impurity[under]
        // Among very many predictors even the leader of impurity has a small share.
        && (impurity[over] >= THRESHOLDS.times * corrected[over]
            || corrected[under] >= THRESHOLDS.major_times * impurity[under])
        && (corrected[under] >= THRESHOLDS.times * corrected[over] || is_gross)
        && log_cuts(evidence.predictor(over))
            >= log_cuts(evidence.predictor(under)) + libm::log(THRESHOLDS.cuts)
}

/// Whether the forest surely relies far more on `under`. An overfitted forest cannot show that.
fn permutation_agrees(evidence: &Evidence<'_>, over: usize, under: usize) -> bool {
    let [over, under] = [over, under].map(|index| evidence.relied_on(index));
    under.figure.value >= THRESHOLDS.times * over.figure.value
        && under.less(&[over], evidence.data()).clears(evidence.material(), THRESHOLDS.errors)
}

/// The logarithm of the number of ways to split on `predictor`.
fn log_cuts(predictor: &Predictor) -> f64 {
    let values = (predictor.distinct() + usize::from(predictor.missing > 0)).max(2) as f64;
    if predictor.is_categorical() {
        (values - 1.0) * std::f64::consts::LN_2
    } else {
        libm::log(values)
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::Simulation;
    use super::*;

    #[test]
    fn noise_that_impurity_puts_near_a_true_flag_is_found() {
        // Full trees give all the unexplained variance to the noise, so its impurity is 0.8 of the
        // flag's when the flag explains 56%.
        let with_flag_explaining = |share: f64| {
            let mut table = Simulation::new(3000);
            table.options.min_leaf = Some(1);
            table.options.mtry = Some(2);
            let flag: Vec<f64> = table.normal().iter().map(|value| value.signum()).collect();
            table.add("flag", |row| flag[row]);
            table.add_normal("noise");
            let y = table.correlated(&flag, share.sqrt());
            table.add("y", |row| y[row]);
            table.run(check).found.pop().map(|found| found.figures.overrated)
        };
        assert_eq!([0.5, 0.61].map(with_flag_explaining), [Some(vec!["noise".to_owned()]), None]);
    }
}
