//! The words and chart for a forest whose results would move with more trees.

use maud::Markup;
use silvics_diagnose::{Change, TooFewTrees};

use super::{CheckReport, Context, Wording, charts};
use crate::chart::Dot;
use crate::numbers::{count, counted, whole_percent};
use crate::prose::{rough_percent, with_error};

pub struct Report;

impl CheckReport for Report {
    type Figures = TooFewTrees;

    const TOPIC: &str = "number of trees";

    fn rule() -> String {
        let thresholds = TooFewTrees::THRESHOLDS;
        format!(
            "There are too few trees if more would gain {} point or {} of the loss. There are \
             also too few if the Monte Carlo error of the {} leading importances exceeds {} of \
             their size.",
            thresholds.gain,
            whole_percent(thresholds.loss_share),
            thresholds.leading,
            whole_percent(thresholds.monte_carlo_share),
        )
    }

    fn wording(found: &TooFewTrees, context: &Context<'_>) -> Wording {
        let trees = context.results.settings.forest.trees;
        let verb = if trees == 1 { "is" } else { "are" };
        let evidence = if let Some(gain) = found.gain {
            format!("With {} skill rises by {}.", count(found.enough_trees), with_error(gain))
        } else if let Some(share) = found.monte_carlo_share {
            format!(
                "The leading importances vary by {} of their size from one set of trees to another.",
                rough_percent(share)
            )
        } else {
            String::new()
        };
        Wording::new(format!("{} {verb} too few.", counted(trees, "tree")), evidence, "Grow more.")
            .with_remedy(Change::Trees(found.enough_trees))
    }

    fn chart(found: &TooFewTrees, _: &Context<'_>) -> Markup {
        if let Some(gain) = found.gain {
            return charts::points("What more trees add", [Dot::new("gain", gain)]);
        }
        let rows = [
            Dot::percent("this forest", found.monte_carlo_share.unwrap_or(0.0)),
            Dot::percent("tolerable", found.threshold),
        ];
        charts::exact_values("Monte Carlo error", "% of the leading values", rows)
    }
}
