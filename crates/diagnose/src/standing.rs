//! The judgements that follow from a result's figures, so that a report has only to put it into
//! words.

use std::collections::HashSet;

use silvics_forest::Settings;

use crate::{
    Calibration, Cause, Cutoff, Figure, Finding, Importance, LeafSize, Loss, Measure, Metric,
    Results, Severity, Validation, Value,
};

/// A forest with fewer skill points than this is weak.
const WEAK_SKILL: f64 = 10.0;
/// A value stands out, from zero or from another value, beyond this many standard errors.
const NOISE_Z: f64 = 2.0;
/// The loss is concentrated if the worst 1% of the rows hold this share of it.
const CONCENTRATED_SHARE: f64 = 0.25;
/// A cut at the event's share of the rows is a real alternative to 0.5 only below this.
const LOW_CUT: f64 = 0.4;
/// A limit on depth up to this one, and not the leaf size, is what keeps trees small.
const SHALLOW_DEPTH: usize = 6;

/// How far a forest's OOB estimate can be trusted, and whether it shows any skill.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// The skill could not be estimated.
    NoEstimate,
    /// A finding shows that the estimate does not hold for new cases.
    Invalid,
    /// The estimate holds for one use of the forest, and a lower one for another.
    Conditional,
    /// The forest is not shown to beat a constant.
    NoSkill,
    /// The forest beats a constant, but not by much.
    Weak,
    Useful,
}

impl Standing {
    /// Judges `results` by their skill and by the first finding that is invalid or conditional.
    pub fn of(results: &Results) -> Self {
        let Some(skill) = results.main_metric().and_then(|metric| metric.skill) else {
            return Self::NoEstimate;
        };
        match results.findings().iter().find(|finding| finding.severity <= Severity::Conditional) {
            Some(Finding { cause: Cause::NoSkill(_), .. }) => Self::NoSkill,
            Some(Finding { severity: Severity::Conditional, .. }) => Self::Conditional,
            Some(_) => Self::Invalid,
            None if 100.0 * skill < WEAK_SKILL => Self::Weak,
            None => Self::Useful,
        }
    }

    /// Returns the name that the JSON gives it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Invalid => "invalid",
            Self::Conditional => "conditional",
            Self::NoEstimate | Self::NoSkill => "no_skill",
            Self::Weak => "weak",
            Self::Useful => "useful",
        }
    }
}

impl Results {
    /// Returns the findings, of which there are none unless this is a diagnosis.
    pub fn findings(&self) -> &[Finding] {
        self.findings.as_deref().unwrap_or_default()
    }

    /// Tells whether the importances must wait for a fault to be mended, or for a question to be
    /// answered. They need not for dependent rows, under whose scheme they were measured.
    pub fn importance_is_provisional(&self) -> bool {
        let is_remeasured = self.ranked_under().is_some();
        let undermines = |finding: &Finding| match finding.cause {
            Cause::NoSkill(_) => true,
            Cause::DependentRows(_) | Cause::Identifier(_) if is_remeasured => false,
            _ => finding.severity <= Severity::Conditional,
        };
        Standing::of(self) == Standing::NoEstimate || self.findings().iter().any(undermines)
    }

    /// Returns the schemes that a diagnosis confirmed, and under which it ranked the predictors.
    pub fn ranked_under(&self) -> Option<&Validation> {
        self.diagnosis.as_ref()?.ranked_under.as_ref()
    }

    /// Returns the loss in which skill is stated, whatever losses importance was measured in.
    pub fn main_loss(&self) -> Loss {
        Loss::default_for(self.data.task)
    }

    /// Returns the OOB performance under the main loss.
    pub fn main_metric(&self) -> Option<&Metric> {
        self.performance.get(&self.main_loss())
    }

    /// Returns the values of `measure` under the first loss that was asked for.
    pub fn leading(&self, measure: Measure) -> Option<&Importance> {
        self.importance.iter().find(|entry| entry.measure == measure)
    }

    /// Returns the predictors that the forest relies on materially, strongest first, in tiers. A
    /// tier holds those whose permutation importance cannot be told from that of its first member.
    pub fn reliance_tiers(&self) -> Vec<Vec<&Value>> {
        let Some(permutation) = self.leading(Measure::Permutation) else { return Vec::new() };
        let Some(material) = self.diagnosis.as_ref().and_then(|diagnosis| diagnosis.material)
        else {
            return Vec::new();
        };
        let least = material / 100.0 * permutation.baseline.unwrap_or(0.0);
        let matters = |value: &&Value| {
            let figure = figure_or_zero(value);
            let is_surely_first = value.rank_range == Some((1, 1)) && permutation.values.len() > 1;
            figure.value > least
                && (figure.value > NOISE_Z * figure.se
                    || (is_surely_first && figure.value > figure.se))
        };
        let mut values: Vec<&Value> = permutation.ranked_as_one().collect();
        values.sort_by(|a, b| figure_or_zero(b).value.total_cmp(&figure_or_zero(a).value));
        // A noisy value stays if a lesser one matters, so that the tiers follow the table.
        values.truncate(values.iter().rposition(matters).map_or(0, |last| last + 1));

        let mut tiers: Vec<Vec<&Value>> = Vec::new();
        for value in values {
            match tiers.last_mut() {
                Some(tier) if are_tied(tier[0], value, least) => tier.push(value),
                _ => tiers.push(vec![value]),
            }
        }
        tiers
    }
}

fn figure_or_zero(value: &Value) -> Figure {
    Figure { value: value.value.unwrap_or(0.0), se: value.error().unwrap_or(0.0) }
}

/// Without error bars, two values are tied if their difference is less than `material`.
fn are_tied(stronger: &Value, weaker: &Value, material: f64) -> bool {
    let has_bars = stronger.se.is_some();
    let [stronger, weaker] = [stronger, weaker].map(figure_or_zero);
    let noise = if has_bars { NOISE_Z * libm::hypot(stronger.se, weaker.se) } else { material };
    stronger.value - weaker.value <= noise
}

impl Importance {
    /// Returns the values that a verdict ranks: each named group, and each predictor outside them.
    pub fn ranked_as_one(&self) -> impl Iterator<Item = &Value> {
        let groups = self.values.iter().filter(|value| value.group.is_some());
        let members: HashSet<&String> = groups.flat_map(|group| &group.predictors).collect();
        self.values.iter().filter(move |value| {
            value.group.is_some() || (!value.is_group() && !members.contains(&value.predictors[0]))
        })
    }

    /// Returns how near zero a value may be by noise alone, in skill points. It is a multiple of
    /// the median standard error of the values at `indices`.
    pub fn noise_floor(&self, indices: impl Iterator<Item = usize>) -> Option<f64> {
        let mut errors: Vec<f64> =
            indices.filter_map(|index| Some(self.in_points(index)?.se)).collect();
        errors.sort_by(f64::total_cmp);
        errors.get(errors.len() / 2).map(|median| NOISE_Z * median).filter(|&floor| floor > 0.0)
    }
}

impl Calibration {
    /// Returns the share of the loss that the worst 1% of the rows hold, if it is remarkably large.
    pub fn concentrated_loss(&self) -> Option<f64> {
        self.worst_rows_share.filter(|&share| share >= CONCENTRATED_SHARE)
    }

    /// Returns the cut at the event's share of the rows, if that is well below 0.5.
    pub fn low_base_rate_cutoff(&self) -> Option<Cutoff> {
        self.base_rate_cutoff.filter(|cutoff| cutoff.cut < LOW_CUT)
    }
}

impl LeafSize {
    /// Tells whether the better leaf size makes smaller trees than the `fitted` settings did.
    pub fn trees_are_too_deep(&self, fitted: &Settings) -> bool {
        self.better_leaf > fitted.min_leaf.max(fitted.min_split / 2)
            && fitted.max_depth.is_none_or(|depth| depth > SHALLOW_DEPTH)
    }
}
