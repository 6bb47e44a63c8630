//! Impurity importance that rewards a predictor for its many cut points (Strobl et al. 2007).

use silvics_forest::{Predictor, Result};

use super::Outcome;
use crate::diagnosis::{LEADERS, Lab, shares, strongest_first};
use crate::importance::impurity;
use crate::{Cause, Check, Finding, Severity};

/// Impurity puts the overrated at least this near the underrated,
const LEVEL: f64 = 0.8;
/// though the underrated is relied on this many times as much, and keeps as many times the corrected share,
const TIMES: f64 = 2.0;
/// while the overrated has this many times the cuts to choose from.
const CUTS: f64 = 3.0;
/// The underrated has at least this share of the corrected impurity.
const EARNS: f64 = 0.05;
/// Noise like the overrated must take this many times the impurity of noise like the underrated.
const NOISE_RATIO: f64 = 1.5;

/// The logarithm of the number of ways to split on `predictor`.
fn log_cuts(predictor: &Predictor) -> f64 {
    let values = (predictor.distinct() + usize::from(predictor.missing > 0)).max(2) as f64;
    if predictor.is_categorical() { (values - 1.0) * 2f64.ln() } else { values.ln() }
}

/// `explained` predictors already have a finding that accounts for their impurity.
pub fn check(lab: &Lab<'_>, explained: &[usize]) -> Result<Outcome> {
    let (relied_on, by_impurity) = (&lab.relied_on.figures, strongest_first(&lab.impurity));
    let misranks = |over: usize, under: usize| {
        lab.impurity[over] >= LEVEL * lab.impurity[under]
            && lab.impurity[over] >= TIMES * lab.corrected[over]
            && lab.corrected[under] >= TIMES * lab.corrected[over]
            && relied_on[under].value >= TIMES * relied_on[over].value
            && log_cuts(lab.predictor(over)) >= log_cuts(lab.predictor(under)) + CUTS.ln()
            && lab.relied_on.less(under, &[over], lab.data).clears(lab.material, 2.5)
    };
    // Corrected impurity nominates, since an overfitted forest's permutation values are all too low.
    let earners = strongest_first(&lab.corrected).into_iter().take(LEADERS);
    let earners: Vec<usize> = earners.filter(|&index| lab.corrected[index] >= EARNS).collect();
    let suspects =
        by_impurity.iter().copied().take(LEADERS).filter(|index| !explained.contains(index));
    let overrated: Vec<usize> =
        suspects.filter(|&over| earners.iter().any(|&under| misranks(over, under))).collect();
    let mut underrated = earners;
    underrated.retain(|&under| {
        lab.corrected[under] > lab.impurity[under]
            && overrated.iter().any(|&over| misranks(over, under))
    });
    let pairs =
        overrated.iter().flat_map(|&over| underrated.iter().map(move |&under| (over, under)));
    let Some((over, under)) = pairs.into_iter().find(|&(over, under)| misranks(over, under)) else {
        return Ok(Outcome::PASSED);
    };

    let (count, mut random) = (lab.impurity.len(), lab.stream(Check::SplitBias));
    let shuffled = [over, under].map(|index| {
        let mut ranks = lab.predictor(index).ranks();
        random.shuffle(&mut ranks);
        Predictor::from_ranks("", lab.predictor(index).scale.clone(), &ranks)
    });
    let taken = shares(impurity(&lab.refit_with((count..).zip(shuffled))?.forest));
    let [noise_like_overrated, noise_like_underrated] = [taken[count], taken[count + 1]];
    // Chance must also account for a good part of what the overrated predictor got.
    if noise_like_overrated < NOISE_RATIO * noise_like_underrated
        || noise_like_overrated < taken[over] / 3.0
    {
        return Ok(Outcome::PASSED);
    }
    let first = |index: usize, all: &[usize]| -> Vec<usize> {
        [index].into_iter().chain(all.iter().copied().filter(|&other| other != index)).collect()
    };
    let (overrated, underrated) =
        (lab.names(&first(over, &overrated)), lab.names(&first(under, &underrated)));
    let predictors = [&overrated[..], &underrated].concat();
    let cause = Cause::SplitBias(crate::SplitBias {
        overrated,
        underrated,
        noise_like_overrated,
        noise_like_underrated,
        threshold: NOISE_RATIO,
    });
    Ok(Finding { cause, severity: Severity::Misleading, predictors }.into())
}
