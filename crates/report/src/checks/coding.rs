//! The words and chart for values that may not mean what they say.

use maud::Markup;
use silvics_diagnose::{Change, Coding, CodingFault, Figure};

use super::{CheckReport, Context, Wording, charts};
use crate::chart::Dot;
use crate::names::name;
use crate::numbers::{counted, significant, whole_percent};
use crate::prose::with_error;

/// The message describes this many faults, and leaves the others to the JSON.
const MAX_DESCRIBED: usize = 3;

pub struct Report;

impl CheckReport for Report {
    type Figures = Coding;

    const TOPIC: &str = "coding";

    fn rule() -> String {
        let thresholds = Coding::THRESHOLDS;
        format!(
            "There is a note if a value far from all others stands in {} rows or more, or a level \
             has two spellings, or whole numbers gain {} of a material difference when they are \
             read as levels.",
            thresholds.sentinel_rows,
            whole_percent(thresholds.material_differences),
        )
    }

    fn wording(found: &Coding, _: &Context<'_>) -> Wording {
        let faults = &found.faults;
        let claim = "Some values may not mean what they say.";
        let mut sentences: Vec<String> = faults.iter().take(MAX_DESCRIBED).map(sentence).collect();
        if faults.len() > MAX_DESCRIBED {
            sentences.push(format!("The JSON lists {} more.", faults.len() - MAX_DESCRIBED));
        }
        let evidence = sentences.join(" ");

        let codes: Vec<String> = columns_of_codes(found).map(|(column, _)| column.into()).collect();
        if codes.is_empty() {
            return Wording::new(claim, evidence, "If so, correct the file.");
        }
        let advice = if codes.len() == faults.len() {
            "If so, declare it."
        } else {
            "If so, correct the file and declare the codes."
        };
        Wording::new(claim, evidence, advice).with_remedy(Change::Categorical(codes))
    }

    fn chart(found: &Coding, _: &Context<'_>) -> Markup {
        let rows = columns_of_codes(found).map(|(column, gain)| Dot::new(column, gain));
        charts::points("Gain when read as levels", rows)
    }
}

/// Returns each column whose numbers look like codes, with what it gains when it is read as levels.
fn columns_of_codes(found: &Coding) -> impl Iterator<Item = (&str, Figure)> {
    found.faults.iter().filter_map(|fault| match fault {
        CodingFault::Codes { column, gain } => Some((column.as_str(), *gain)),
        CodingFault::Spellings { .. } | CodingFault::Sentinel { .. } => None,
    })
}

fn sentence(fault: &CodingFault) -> String {
    match fault {
        CodingFault::Spellings { column, first, second } => format!(
            "{} has both \"{}\" and \"{}\", which were kept apart.",
            name(column),
            name(first),
            name(second)
        ),
        CodingFault::Sentinel { column, value, rows, low, high } => format!(
            "{} is {value} in {}, and otherwise {} to {}; that may stand for a blank.",
            name(column),
            counted(*rows, "row"),
            significant(*low, 3),
            significant(*high, 3)
        ),
        CodingFault::Codes { column, gain } => format!(
            "{} looks like codes: read as levels it gains {}.",
            name(column),
            with_error(*gain)
        ),
    }
}
