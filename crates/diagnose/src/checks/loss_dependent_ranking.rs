//! An order of predictors that flips under another loss.

use silvics_forest::Result;

use super::flip::{Contenders, Flip, Run};
use super::outcome::{Earlier, Outcome};
use crate::Loss;
use crate::Reason;
use crate::evidence::{Evidence, Refitter};

/// Ranks the leading predictors under the task's other usual losses, and under those that the user
/// gave.
pub(super) fn check(
    evidence: &Evidence<'_>,
    refitter: &Refitter<'_>,
    earlier: &Earlier,
) -> Result<Outcome<Flip>> {
    let Some(contenders) = Contenders::new(evidence, earlier) else {
        return Ok(Outcome::skipped(Reason::OnlyOnePredictor));
    };
    let usual = evidence.evaluation().response().losses();
    let asked = evidence
        .asked_losses()
        .iter()
        .filter(|&loss| *loss != usual.main && !usual.rivals.contains(loss));
    // A vote of balanced trees makes more errors than a constant, on purpose, so nobody ranks by
    // those.
    let is_by_vote = evidence.forest().correction().calibrated_factors().is_some();
    let rivals = usual.rivals.iter().filter(|&&loss| !(is_by_vote && loss == Loss::Error));
    let losses = rivals.chain(asked).copied().collect();

    let mut runs = vec![contenders.own_run()];
    for entry in refitter.permutation_by_loss(&contenders.predictors, losses)? {
        runs.extend(Run::of_entry(&entry, evidence.forest().settings().mtry));
    }
    Ok(Outcome::of(contenders.find_flip(&runs)).concluding([contenders.sensitivity(&runs)]))
}

#[cfg(test)]
mod tests {
    use super::super::testing::Simulation;
    use super::*;
    use crate::Measure;

    /// One predictor has a small effect on all rows, and the other a large effect on one row in
    /// fifty. Squared error puts the second first, and absolute error the first.
    fn common_and_rare() -> Simulation {
        let mut table = Simulation::new(4000);
        table.options.mtry = Some(2);
        let common = table.add_normal("common");
        table.add("rare", |row| f64::from(row % 50 == 0));
        table.add("y", |row| common[row] + 12.0 * f64::from(row % 50 == 0));
        table
    }

    #[test]
    fn a_rare_large_effect_leads_by_squared_error_only() {
        let found = common_and_rare().run(check).found.remove(0);
        assert_eq!(found.predictors, [1, 0]);
        assert_eq!(found.figures.rankings.map(|ranking| ranking.loss), [Loss::Mse, Loss::Mae]);
    }

    #[test]
    fn each_lead_must_be_15_percent_and_beyond_noise() {
        let flips = |common: f64, se: f64| {
            let mut table = common_and_rare();
            table.pretend(Measure::Permutation, 0, common, se);
            table.pretend(Measure::Permutation, 1, 50.0, 0.0);
            table.run(check).severity().is_some()
        };
        assert_eq!([flips(42.4, 0.1), flips(42.6, 0.1)], [true, false]);
        assert_eq!([flips(40.0, 3.9), flips(40.0, 4.1)], [true, false]);
    }
}
