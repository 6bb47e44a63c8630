//! An order of predictors that flips with another mtry.

use silvics_forest::{Result, Settings};

use super::flip::{Contenders, Flip, Run, THRESHOLDS};
use super::outcome::{Earlier, Outcome};
use crate::Reason;
use crate::evidence::{Evidence, Refitter};

/// The refit with a larger mtry has at least this many trees, which the Monte Carlo error needs.
const MIN_TREES: usize = 20;

/// Ranks the leading predictors in a refit with a smaller mtry, and in one with a larger.
pub(super) fn check(
    evidence: &Evidence<'_>,
    refitter: &Refitter<'_>,
    earlier: &Earlier,
) -> Result<Outcome<Flip>> {
    let Some(contenders) = Contenders::new(evidence, earlier) else {
        return Ok(Outcome::skipped(Reason::OnlyOnePredictor));
    };
    let pilot = refitter.pilot_settings();
    // Tuning may have doubled mtry, but other packages and readers start from the usual one.
    let usual =
        evidence.forest().tuning().mtry_trials.first().map_or(pilot.mtry, |trial| trial.mtry);
    let smaller = usual.div_ceil(THRESHOLDS.mtry_step);
    let larger = (usual * THRESHOLDS.mtry_step).min(evidence.data().predictors().len());

    let mut runs = vec![contenders.own_run()];
    for mtry in [smaller, larger].into_iter().filter(|&mtry| mtry != pilot.mtry) {
        // A small mtry makes trees cheap and noisy, and a large one makes them dear and alike.
        let trees =
            if mtry < pilot.mtry { 2 * pilot.trees } else { (pilot.trees / 3).max(MIN_TREES) };
        let settings = Settings { mtry, trees, ..pilot.clone() };
        for entry in refitter.permutation_in_refit(&contenders.predictors, settings)? {
            runs.extend(Run::of_entry(&entry, mtry));
        }
    }
    // The first run is left out, since `loss_dependent_ranking` has already put it in the results.
    Ok(Outcome::of(contenders.find_flip(&runs)).concluding([contenders.sensitivity(&runs[1..])]))
}

#[cfg(test)]
mod tests {
    use super::super::testing::Simulation;
    use super::*;
    use crate::Measure;

    /// With an mtry of 1 the forest must lean on a proxy. With 3 it need not, and a weak cause
    /// leads it.
    fn proxy_and_weak_cause() -> Simulation {
        let mut table = Simulation::new(4000);
        table.options.mtry = Some(1);
        let strong = table.normal();
        let proxy = table.correlated(&strong, 0.95);
        table.add("proxy", |row| proxy[row]);
        table.add("strong", |row| strong[row]);
        let weak = table.add_normal("weak");
        table.add("y", |row| strong[row] + 0.3 * weak[row]);
        table
    }

    #[test]
    fn a_proxy_leads_a_weak_cause_at_a_small_mtry_only() {
        let found = proxy_and_weak_cause().run(check).found.remove(0);
        assert_eq!(found.predictors, [0, 2]);
        assert_eq!(found.figures.rankings.map(|ranking| ranking.mtry), [1, 3]);
    }

    #[test]
    fn each_lead_must_be_a_twentieth_of_the_strongest_value() {
        let flips = |proxy: f64| {
            let mut table = proxy_and_weak_cause();
            for (predictor, value) in [proxy, 60.0, 7.0].into_iter().enumerate() {
                table.pretend(Measure::Permutation, predictor, value, 0.1);
            }
            table.run(check).severity().is_some()
        };
        assert_eq!([9.9, 10.1].map(flips), [false, true]);
    }
}
