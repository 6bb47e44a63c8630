//! A simulation of importance against correlation.

use silvics_report::{html, json, text};

use crate::{ForestOptions, Result, Runtime, SweepOptions, SweepRow};

/// Shows how each importance measure responds as two simulated predictors grow more correlated.
#[derive(Clone, Debug)]
pub struct Sweep(pub(crate) silvics_diagnose::Sweep);

impl Sweep {
    /// Runs the simulation. The forests take randomForest's defaults, unless `forest` says
    /// otherwise.
    pub fn run(design: &SweepOptions, forest: &ForestOptions, runtime: &Runtime) -> Result<Self> {
        silvics_diagnose::Sweep::run(design, forest, &runtime.0).map(Self)
    }

    /// Returns a row for each correlation, measure and predictor.
    pub fn rows(&self) -> &[SweepRow] {
        &self.0.rows
    }

    /// Renders the table that the command shows.
    pub fn to_text(&self) -> String {
        text::sweep(&self.0)
    }

    /// Renders a chart for each measure, on one self-contained page.
    pub fn to_html(&self) -> String {
        html::sweep(&self.0)
    }

    /// Renders the design and the rows as JSON.
    pub fn to_json(&self) -> String {
        json::sweep(&self.0)
    }
}
