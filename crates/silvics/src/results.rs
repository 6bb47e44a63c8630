//! The figures and findings of a forest, and the forms in which they are shown.

use std::fmt;
use std::path::Path;

use serde::Deserialize;
use silvics_report::{html, json, text};

use crate::{Error, Importance, Loss, Metric, Request, Result, Severity, storage};

/// A forest's performance, with any importances and findings.
///
/// The methods give the main figures, and [`to_json`](Self::to_json) gives all of them. Results
/// hold no row of the data. They print as the screen, which is the text that the command shows in a
/// terminal.
#[derive(Clone, Debug, PartialEq)]
pub struct Results {
    pub(crate) figures: silvics_diagnose::Results,
    /// The name of the file that the table or the saved results came from, which heads the screen.
    pub(crate) file_name: Option<String>,
}

/// Something that a diagnosis found. Most kinds are confirmed by an experiment on the data.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[non_exhaustive]
pub struct Finding {
    /// What was found, such as `leakage` or `split_bias`.
    pub kind: String,
    /// How far it undermines the results.
    pub severity: Severity,
    /// The predictors that it concerns.
    pub predictors: Vec<String>,
    /// The evidence and the remedy, in sentences.
    pub message: String,
    /// The command that repeats the diagnosis with the remedy, if an option can apply it.
    pub command: Option<String>,
}

/// The sentences in the JSON of a diagnosis. Taking them from there keeps the two alike.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Sentences {
    findings: Vec<Finding>,
    standing: Option<String>,
    verdict: Option<String>,
    conclusion: Option<String>,
}

impl Results {
    /// Returns the options as they were given. Version 0.1 did not save them, so for its results
    /// they are worked out from the settings.
    pub fn request(&self) -> Request {
        Request::of(&self.figures)
    }

    /// Returns the OOB performance by `loss`, unless that loss does not suit the target.
    pub fn metric(&self, loss: Loss) -> Option<&Metric> {
        self.figures.performance.get(&loss)
    }

    /// Returns the importances, with one entry for each measure and loss.
    pub fn importance(&self) -> &[Importance] {
        &self.figures.importance
    }

    /// Returns the findings of a diagnosis. Other results have none.
    pub fn findings(&self) -> Vec<Finding> {
        self.sentences().findings
    }

    /// Returns what a diagnosis says about whether the performance can be trusted.
    pub fn verdict(&self) -> Option<String> {
        self.sentences().verdict
    }

    /// Returns a diagnosis's `useful`, `weak`, `no_skill`, `conditional` or `invalid`.
    pub fn standing(&self) -> Option<String> {
        self.sentences().standing
    }

    /// Returns the paragraph with which a diagnosis ends, which is written to be quoted.
    pub fn conclusion(&self) -> Option<String> {
        self.sentences().conclusion
    }

    fn sentences(&self) -> Sentences {
        serde_json::from_str(&self.to_json()).expect("the JSON of results follows its schema")
    }

    /// Renders the text that the command shows, with only the main findings and predictors.
    pub fn to_text(&self) -> String {
        self.screen(false)
    }

    /// Renders the screen with every finding and every predictor.
    pub fn to_full_text(&self) -> String {
        self.screen(true)
    }

    fn screen(&self, show_all: bool) -> String {
        let title = self.file_name.as_deref().unwrap_or("data");
        if self.figures.findings.is_some() {
            text::diagnosis(&self.figures, title, show_all)
        } else if self.figures.importance.is_empty() {
            text::fit(&self.figures, title)
        } else {
            text::importance(&self.figures, title, show_all)
        }
    }

    /// Renders a diagnosis as one self-contained page. Other results have no page, and give an
    /// error.
    pub fn to_html(&self) -> Result<String> {
        if self.figures.findings.is_none() {
            return Err(Error::Results("only a diagnosis has an HTML report".into()));
        }
        Ok(html::diagnosis(&self.figures))
    }

    /// Renders every figure and sentence as JSON, which `docs/result.schema.json` describes.
    pub fn to_json(&self) -> String {
        json::results(&self.figures)
    }

    /// Reads the JSON that any interface of this or an earlier release wrote.
    pub fn from_json(json: impl AsRef<[u8]>) -> Result<Self> {
        let figures = json::read_results(json.as_ref()).map_err(Error::Results)?;
        Ok(Self { figures, file_name: None })
    }

    /// Writes the JSON to a file. If the write fails, an older file of that name stays whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        storage::write_file(path.as_ref(), self.to_json().as_bytes())
    }

    /// Opens results that were saved as JSON.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let results = Self::from_json(storage::read_file(path)?)
            .map_err(|cause| Error::Results(format!("cannot use {path:?}: {cause}")))?;
        Ok(Self { file_name: Some(storage::file_name(path)), ..results })
    }
}

impl fmt::Display for Results {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.to_text())
    }
}
