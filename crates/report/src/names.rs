//! How predictors, groups and ranks are named in sentences and tables.

use silvics_diagnose::{Results, Value};

use crate::losses::loss_name;
use crate::safe::shortened;

/// A name within a sentence is cut to this width.
const NAME_WIDTH: usize = 40;

/// Makes a name from the user's data safe and short enough for a sentence.
pub fn name(text: &str) -> String {
    shortened(text, NAME_WIDTH)
}

/// Returns a predictor's name, a group's own name, or else its members joined by plus signs.
pub fn label(value: &Value) -> String {
    value.group.clone().unwrap_or_else(|| value.predictors.join(" + "))
}

/// Fits the label into `width` columns. A long group without a name is named by its first member.
pub fn short_label(value: &Value, width: usize) -> String {
    let label = label(value);
    match &value.predictors[..] {
        [first, others @ ..]
            if value.group.is_none() && !others.is_empty() && label.len() > width =>
        {
            let more = format!(" + {} more", others.len());
            shortened(first, width - more.len()) + &more
        }
        _ => shortened(&label, width),
    }
}

/// Gives the ranks that a value's error bar allows, as in "2 to 4".
pub fn rank_range(value: &Value) -> String {
    match value.rank_range {
        Some((best, worst)) if best == worst => best.to_string(),
        Some((best, worst)) => format!("{best} to {worst}"),
        None => String::new(),
    }
}

/// Names the unit of skill for the axis of a chart.
pub fn skill_unit(results: &Results) -> String {
    format!("skill, % of a constant's {}", loss_name(results.main_loss()))
}
