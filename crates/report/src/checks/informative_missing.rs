//! The words and chart for blanks that carry a signal of their own.

use maud::Markup;
use silvics_diagnose::InformativeMissing;

use super::{CheckReport, Context, Wording, charts};
use crate::chart::Dot;
use crate::names::name;
use crate::numbers::{counted, significant, whole_percent};
use crate::prose::{rough_percent, with_error};

pub struct Report;

impl CheckReport for Report {
    type Figures = InformativeMissing;

    const TOPIC: &str = "blanks";

    fn rule() -> String {
        let thresholds = InformativeMissing::THRESHOLDS;
        format!(
            "A column's blanks are a signal if filling them at random costs {} of a material \
             difference. The refit must also misjudge those rows in one direction, by {} standard \
             errors.",
            whole_percent(thresholds.material_differences),
            thresholds.bias_errors,
        )
    }

    fn wording(found: &InformativeMissing, context: &Context<'_>) -> Wording {
        let contrast = match &found.class {
            Some(class) => format!(
                "{} are {} against {}",
                rough_percent(found.when_blank),
                name(class),
                rough_percent(found.when_filled)
            ),
            None => format!(
                "{} averages {} against {}",
                context.target(),
                significant(found.when_blank, 3),
                significant(found.when_filled, 3)
            ),
        };
        let evidence = format!(
            "In those {}, {contrast} elsewhere; filling them at random costs {}.",
            counted(found.rows, "row"),
            with_error(found.lost)
        );
        Wording::new(
            format!("A blank in {} is itself a signal.", context.named_predictors()),
            evidence,
            "Check that it is also blank when a prediction is needed.",
        )
    }

    fn chart(found: &InformativeMissing, context: &Context<'_>) -> Markup {
        let unit = match &found.class {
            Some(class) => format!("share of {}", name(class)),
            None => format!("mean {}", context.target()),
        };
        let rows = [Dot::exact("blank", found.when_blank), Dot::exact("filled", found.when_filled)];
        charts::exact_values("Outcome when blank and when filled", &unit, rows)
    }
}
