//! All that a report says about each check: its topic, its rule, and the words and chart of a
//! finding.
//!
//! Each check has a file whose `Report` implements [`CheckReport`], and a line in the table at the
//! end of this file. The crate does not compile while a check lacks that line. `wording`, `charts`
//! and `flip` hold what several checks share.

mod charts;
mod coding;
mod dependent_rows;
mod drift;
mod extreme_rows;
mod flip;
mod identifier;
mod imbalance;
mod informative_missing;
mod leaf_size;
mod leakage;
mod linear_benchmark;
mod loss_dependent_ranking;
mod miscalibration;
mod near_duplicate;
mod no_skill;
mod proxy;
mod rare_levels;
mod redundant_group;
mod setting_dependent_ranking;
mod split_bias;
mod too_few_trees;
mod unexplained;
mod wording;

use maud::Markup;
use silvics_diagnose::{Cause, Check, Finding, Results};

pub use self::wording::Wording;
use crate::chart::Dot;
use crate::names::name;
use crate::prose::{command, some_names};

/// How one check and its findings are put to a reader.
trait CheckReport {
    /// The figures that a finding of this check holds.
    type Figures;

    /// What the check looks for, in a word or two.
    const TOPIC: &str;
    /// Whether a finding of any severity makes the verdict say that the skill may be too good.
    const CASTS_DOUBT_ON_SKILL: bool = false;
    /// Whether a finding is about its predictors taken together, so that the overview shows their
    /// group.
    const IS_ABOUT_A_GROUP: bool = false;
    /// Whether the screen names the check among those that found nothing.
    const IS_LISTED_WHEN_PASSED: bool = true;

    /// Says what makes the check fire. Every number in it comes from the check's own thresholds.
    fn rule() -> String;

    /// Says what was found, what confirmed it, and what to do about it.
    fn wording(found: &Self::Figures, context: &Context<'_>) -> Wording;

    /// Draws the evidence with its caption. The markup is empty if there is nothing to draw.
    fn chart(found: &Self::Figures, context: &Context<'_>) -> Markup;

    /// Returns the forest's skill once this fault is taken away, if the check measured that.
    fn corrected_skill(_found: &Self::Figures, _context: &Context<'_>) -> Option<Dot> {
        None
    }
}

/// The finding that is being reported, and the results that it belongs to.
struct Context<'a> {
    finding: &'a Finding,
    results: &'a Results,
}

impl Context<'_> {
    fn predictors(&self) -> &[String] {
        &self.finding.predictors
    }

    /// Lists the first few of the finding's predictors for use in a sentence.
    fn named_predictors(&self) -> String {
        some_names(self.predictors(), 4)
    }

    /// Names one of the finding's predictors for use in a sentence.
    fn named_predictor(&self, place: usize) -> String {
        self.predictors().get(place).map_or(String::new(), |predictor| name(predictor))
    }

    /// Names the target for use in a sentence.
    fn target(&self) -> String {
        name(&self.results.data.target)
    }
}

/// The parts of a [`CheckReport`] that do not depend on a finding.
pub struct Description {
    pub topic: &'static str,
    pub rule: String,
    pub casts_doubt_on_skill: bool,
    pub is_about_a_group: bool,
    pub is_listed_when_passed: bool,
}

impl Description {
    fn new<R: CheckReport>() -> Self {
        Self {
            topic: R::TOPIC,
            rule: R::rule(),
            casts_doubt_on_skill: R::CASTS_DOUBT_ON_SKILL,
            is_about_a_group: R::IS_ABOUT_A_GROUP,
            is_listed_when_passed: R::IS_LISTED_WHEN_PASSED,
        }
    }
}

/// Describes the check that made `finding`.
pub fn describe_check_of(finding: &Finding) -> Description {
    describe(Check::from(&finding.cause))
}

/// Writes the command that follows the advice of `finding`, if an option can. It keeps any scheme
/// under which the finding was made.
pub fn remedy(finding: &Finding, results: &Results) -> Option<String> {
    let own = wording(finding, results).changes;
    let scheme = results.ranked_under().filter(|_| !Check::from(&finding.cause).is_of_validity());
    let changes: Vec<_> =
        scheme.iter().flat_map(|scheme| &scheme.changes).chain(&own).cloned().collect();
    (!own.is_empty()).then(|| command::diagnose(results, &changes))
}

/// Makes the functions that hand a check or a finding to the `Report` in its module.
macro_rules! check_reports {
    ($($check:ident => $module:ident,)*) => {
        /// Describes a check, whatever it found.
        pub fn describe(check: Check) -> Description {
            match check {
                $(Check::$check => Description::new::<$module::Report>(),)*
            }
        }

        /// Puts a finding into words.
        pub fn wording(finding: &Finding, results: &Results) -> Wording {
            let context = Context { finding, results };
            match &finding.cause {
                $(Cause::$check(found) => $module::Report::wording(found, &context),)*
            }
        }

        /// Draws the evidence for a finding.
        pub fn chart(finding: &Finding, results: &Results) -> Markup {
            let context = Context { finding, results };
            match &finding.cause {
                $(Cause::$check(found) => $module::Report::chart(found, &context),)*
            }
        }

        /// Returns the forest's skill without the fault that a finding describes, as a chart's row.
        pub fn corrected_skill(finding: &Finding, results: &Results) -> Option<Dot> {
            let context = Context { finding, results };
            match &finding.cause {
                $(Cause::$check(found) => $module::Report::corrected_skill(found, &context),)*
            }
        }
    };
}

check_reports! {
    Identifier => identifier,
    Leakage => leakage,
    DependentRows => dependent_rows,
    ExtremeRows => extreme_rows,
    Drift => drift,
    NoSkill => no_skill,
    LeafSize => leaf_size,
    LinearBenchmark => linear_benchmark,
    Miscalibration => miscalibration,
    TooFewTrees => too_few_trees,
    Imbalance => imbalance,
    SplitBias => split_bias,
    RedundantGroup => redundant_group,
    Proxy => proxy,
    InformativeMissing => informative_missing,
    LossDependentRanking => loss_dependent_ranking,
    SettingDependentRanking => setting_dependent_ranking,
    Unexplained => unexplained,
    RareLevels => rare_levels,
    Coding => coding,
    NearDuplicate => near_duplicate,
}

#[cfg(test)]
mod tests {
    use silvics_diagnose::Materiality;
    use strum::VariantArray;

    use super::*;

    #[test]
    fn the_manual_states_the_rules_that_the_thresholds_make() {
        let manual = include_str!("../../../../docs/findings.md");
        for &check in Check::VARIANTS {
            let rule = describe(check).rule;
            let row = manual.lines().find(|line| line.starts_with(&format!("| `{check}` |")));
            assert!(row.is_some_and(|row| row.contains(&rule)), "the row of {check} needs: {rule}");
        }
        let Materiality { always_from, parts_of_skill, never_below } = Materiality::THRESHOLDS;
        let material = format!(
            "from {always_from} point, or from 1/{parts_of_skill} of a weak forest's skill (at least {never_below})"
        );
        assert!(manual.contains(&material), "the manual needs: {material}");
    }
}
