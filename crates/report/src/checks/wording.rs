//! The sentences of one finding, and the options that would mend it.

use silvics_diagnose::Change;

use super::Context;
use crate::numbers::counted;
use crate::prose::command;

/// A message only counts the columns of an option that is longer than this. The command names them.
const MAX_OPTION_LENGTH: usize = 60;

pub struct Wording {
    /// What was found.
    pub claim: String,
    /// The experiment that confirmed it, with its figures.
    pub evidence: String,
    /// What the reader should do.
    pub advice: String,
    /// How the conclusion states the finding. That is the claim, unless the check says otherwise.
    pub conclusion: String,
    /// The two figures of skill that the finding tells apart, with what each holds for, in a
    /// sentence for the verdict. Only a finding about the validity of the skill has that.
    pub verdict: Option<String>,
    /// The changes to the options that follow the advice. There are none if no option can.
    pub changes: Vec<Change>,
}

impl Wording {
    pub(super) fn new(
        claim: impl Into<String>,
        evidence: impl Into<String>,
        advice: impl Into<String>,
    ) -> Self {
        let claim = claim.into();
        Self {
            conclusion: claim.clone(),
            claim,
            evidence: evidence.into(),
            advice: advice.into(),
            verdict: None,
            changes: Vec::new(),
        }
    }

    /// Records a change that follows the advice, and ends the advice with its option in brackets.
    pub(super) fn with_remedy(mut self, change: Change) -> Self {
        let option = command::options(&change.alone());
        let shown = if option.len() <= MAX_OPTION_LENGTH {
            option
        } else {
            let flag = option.split([' ', '=']).next().unwrap_or_default();
            format!("{flag} with {}", counted(change.columns().len(), "column"))
        };
        self.advice = format!("{} ({shown}).", self.advice.trim_end_matches('.'));
        self.changes.push(change);
        self
    }

    /// Does the same for the last of `changes`. The others mend earlier findings.
    pub(super) fn with_remedies(mut self, changes: &[Change]) -> Self {
        let Some((last, earlier)) = changes.split_last() else { return self };
        self.changes.extend_from_slice(earlier);
        self.with_remedy(last.clone())
    }

    /// Gives the verdict its sentence, and lets the conclusion state that after the claim.
    pub(super) fn with_verdict(self, verdict: String) -> Self {
        Self { conclusion: format!("{} {verdict}", self.claim), verdict: Some(verdict), ..self }
    }

    /// Makes it the remedy to drop the finding's predictors, unless that would leave none to fit.
    pub(super) fn with_predictors_dropped(self, context: &Context<'_>) -> Self {
        if context.predictors().len() < context.results.data.predictors.len() {
            self.with_remedy(Change::Drop(context.predictors().to_vec()))
        } else {
            self
        }
    }

    /// Returns the claim as a heading, without a colon that leads into the evidence.
    pub fn headline(&self) -> &str {
        self.claim.trim_end_matches(':')
    }

    /// Joins the claim, the evidence and the advice into one paragraph.
    pub fn message(&self) -> String {
        format!("{} {} {}", self.claim, self.evidence, self.advice).trim_end().to_owned()
    }
}
