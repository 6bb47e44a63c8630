//! The words and chart for predictors that the forest relies on, but can do without.

use maud::Markup;
use silvics_diagnose::{Proxies, Proxy};

use super::{CheckReport, Context, Wording, charts};
use crate::chart::Dot;
use crate::names::name;
use crate::numbers::whole_percent;
use crate::prose::{agree, loses_or_gains, some_names, without_error};

pub struct Report;

impl CheckReport for Report {
    type Figures = Proxies;

    const TOPIC: &str = "proxies";

    fn rule() -> String {
        let thresholds = Proxies::THRESHOLDS;
        format!(
            "A predictor is a proxy if shuffling it costs materially, but dropping it costs under \
             {} of that and nothing that is sure. Related predictors must also take over its \
             splits. It gets only a note unless it has {} of the leading predictor's importance, \
             and dropping it costs under {} of its own.",
            whole_percent(thresholds.replaceable),
            whole_percent(thresholds.major_reliance),
            whole_percent(thresholds.major_if_lost_below),
        )
    }

    fn wording(found: &Proxies, _: &Context<'_>) -> Wording {
        let names: Vec<String> =
            found.proxies.iter().map(|proxy| proxy.predictor.clone()).collect();
        let claim = format!(
            "{} {} relied on, yet replaceable.",
            some_names(&names, 3),
            agree(&names, "is", "are")
        );
        let sentence = |proxy: &Proxy| {
            let subject = if names.len() == 1 { "it".into() } else { name(&proxy.predictor) };
            format!(
                "Shuffling {subject} costs {}, but a refit without it {}: {} {} in.",
                without_error(proxy.relied_on),
                loses_or_gains(proxy.lost),
                some_names(&proxy.stand_ins, 2),
                agree(&proxy.stand_ins, "stands", "stand")
            )
        };
        let evidence: Vec<String> = found.proxies.iter().take(2).map(sentence).collect();
        Wording::new(
            claim,
            evidence.join(" "),
            "Do not read that reliance as information of its own.",
        )
    }

    fn chart(found: &Proxies, _: &Context<'_>) -> Markup {
        let row = |proxy: &Proxy| Dot::pair(&proxy.predictor, proxy.relied_on, proxy.lost);
        charts::shuffled_against_dropped(found.proxies.iter().map(row))
    }
}
