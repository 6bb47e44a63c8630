//! The sentences of one finding, and the options that would mend it.

use silvics_diagnose::Change;

use super::Context;
use crate::prose::command;

/// A message gives only the name of an option that is longer than this. The command has its value.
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
            changes: Vec::new(),
        }
    }

    /// Records a change that follows the advice, and ends the advice with its option in brackets.
    pub(super) fn with_remedy(mut self, change: Change) -> Self {
        let option = command::options(&change.alone());
        let shown = if option.len() <= MAX_OPTION_LENGTH {
            &option[..]
        } else {
            option.split([' ', '=']).next().unwrap_or_default()
        };
        self.advice = format!("{} ({shown}).", self.advice.trim_end_matches('.'));
        self.changes.push(change);
        self
    }

    /// Makes it the remedy to drop the finding's predictors, unless that would leave none to fit.
    pub(super) fn with_predictors_dropped(self, context: &Context<'_>) -> Self {
        if context.predictors().len() < context.results.data.predictors.len() {
            self.with_remedy(Change::Drop(context.predictors().to_vec()))
        } else {
            self
        }
    }

    /// Gives the conclusion a sentence of its own in place of the claim.
    pub(super) fn concluded_as(self, conclusion: String) -> Self {
        Self { conclusion, ..self }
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
