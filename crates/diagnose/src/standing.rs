//! The judgements that follow from a result's figures, so that a report has only to put it into
//! words.

use silvics_forest::Settings;

use crate::{
    Calibration, Cause, Cutoff, Figure, Finding, Importance, LeafSize, Loss, Measure, Metric,
    Results, Severity, Value,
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
    /// The forest is not shown to beat a constant.
    NoSkill,
    /// The forest beats a constant, but not by much.
    Weak,
    Useful,
}

impl Standing {
    /// Judges `results` by their skill and by the first finding that is invalid.
    pub fn of(results: &Results) -> Self {
        let Some(skill) = results.main_metric().and_then(|metric| metric.skill) else {
            return Self::NoEstimate;
        };
        match results.findings().iter().find(|finding| finding.severity == Severity::Invalid) {
            Some(Finding { cause: Cause::NoSkill(_), .. }) => Self::NoSkill,
            Some(_) => Self::Invalid,
            None if 100.0 * skill < WEAK_SKILL => Self::Weak,
            None => Self::Useful,
        }
    }

    /// Tells whether the importances must wait for a fault to be mended.
    pub fn is_provisional(self) -> bool {
        match self {
            Self::NoEstimate | Self::Invalid | Self::NoSkill => true,
            Self::Weak | Self::Useful => false,
        }
    }
}

impl Results {
    /// Returns the findings, of which there are none unless this is a diagnosis.
    pub fn findings(&self) -> &[Finding] {
        self.findings.as_deref().unwrap_or_default()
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
            !value.is_group() && figure.value > least.max(NOISE_Z * figure.se)
        };
        let mut values: Vec<&Value> = permutation.values.iter().filter(matters).collect();
        values.sort_by_key(|value| value.rank);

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
