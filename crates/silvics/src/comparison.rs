//! Two results side by side.

use silvics_report::{html, json, text};

use crate::Results;

/// Tells whether two results measure the same thing, and what differs between them beyond noise.
#[derive(Clone, Debug)]
pub struct Comparison {
    figures: silvics_diagnose::Comparison,
    titles: [String; 2],
}

impl Comparison {
    /// Compares `first` with `second`.
    pub fn new(first: &Results, second: &Results) -> Self {
        let title = |results: &Results, otherwise: &str| {
            results.file_name.as_deref().unwrap_or(otherwise).to_owned()
        };
        Self {
            figures: silvics_diagnose::Comparison::new(&first.figures, &second.figures),
            titles: [title(first, "the first"), title(second, "the second")],
        }
    }

    /// Returns false if the data or the method differ so that the importances cannot be compared.
    pub fn is_comparable(&self) -> bool {
        self.figures.comparable
    }

    /// Renders the screen that the command shows.
    pub fn to_text(&self) -> String {
        text::comparison(&self.figures, self.titles.each_ref().map(String::as_str))
    }

    /// Renders one self-contained page.
    pub fn to_html(&self) -> String {
        html::comparison(&self.figures)
    }

    /// Renders every difference as JSON.
    pub fn to_json(&self) -> String {
        json::comparison(&self.figures)
    }
}
