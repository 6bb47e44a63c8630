//! The words and chart for predictions that are in the right order, but off in size.

use maud::Markup;
use silvics_diagnose::{CalibrationLine, Miscalibration};

use super::{CheckReport, Context, Wording, charts};
use crate::chart::Dot;
use crate::names::name;
use crate::numbers::{percent, significant, whole_percent};
use crate::prose::{capitalised, with_error};

pub struct Report;

impl CheckReport for Report {
    type Figures = Miscalibration;

    const TOPIC: &str = "calibration";

    fn rule() -> String {
        let thresholds = Miscalibration::THRESHOLDS;
        format!(
            "Calibration is poor if a straight line through observed against predicted gains {} \
             points, or {} of a weak forest's skill (at least {}).",
            thresholds.gain,
            whole_percent(thresholds.share_of_skill),
            thresholds.least_gain,
        )
    }

    fn wording(found: &Miscalibration, _: &Context<'_>) -> Wording {
        let evidence = format!(
            "{}, and the calibration slope is {:.2} where 1 is right. Correcting both gains {}.",
            capitalised(&means(&found.line)),
            found.line.slope,
            with_error(found.gain)
        );
        Wording::new(
            "The predictions are poorly calibrated.",
            evidence,
            "Recalibrate them before you quote their size.",
        )
    }

    fn chart(found: &Miscalibration, _: &Context<'_>) -> Markup {
        charts::points("Gain from recalibration", [Dot::new("recalibrated", found.gain)])
    }
}

/// Sets the mean prediction beside the mean outcome, in a clause.
pub(super) fn means(line: &CalibrationLine) -> String {
    match &line.class {
        Some(class) => format!(
            "it predicts {} of {}, against {} observed",
            percent(line.predicted),
            name(class),
            percent(line.observed)
        ),
        None => format!(
            "it predicts a mean of {}, against {} observed",
            significant(line.predicted, 3),
            significant(line.observed, 3)
        ),
    }
}
