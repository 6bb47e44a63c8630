//! One card for each finding, with the chart of its evidence.

use maud::{Markup, html};
use silvics_diagnose::{Cause, CodingFault, Figure, Finding, Flip, Measure, Results};

use super::performance::skill_unit;
use super::typeset;
use crate::chart::{Dot, Dots, Drawing, Plot, Series, Style, figure};
use crate::names::{loss_name, name};
use crate::overview::strongest_first;
use crate::prose::findings::wording;
use crate::prose::verdict::{findings, lead};
use crate::prose::{command, some_names};

const POINTS: &str = "skill points";
const BARS: &str = "Bars are ±1 standard error.";
const MAX_LISTED: usize = 40;

pub fn tag(finding: &Finding) -> Markup {
    html! { span class={ "tag " (finding.severity) } { (finding.severity) } }
}

pub fn section(results: &Results) -> Markup {
    html! {
        @if !findings(results).is_empty() { h2 { "Findings" } }
        @for (finding, number) in findings(results).iter().zip(1..) {
            @let wording = wording(finding, results);
            .card id={ "finding-" (number) } {
                div {
                    h3 { (number) ". " (tag(finding)) " " (typeset(wording.claim.trim_end_matches(':'))) }
                    p { (typeset(&wording.evidence)) }
                    p { (wording.advice) }
                    @if !wording.changes.is_empty() && finding.predictors.len() <= MAX_LISTED { p { code { (command::diagnose(results, &wording.changes)) } } }
                    @if finding.predictors.len() > 4 { p.note { "About " (some_names(&finding.predictors, MAX_LISTED)) "." } }
                }
                @let (title, note, chart) = evidence(finding, results);
                (figure(title, note, chart))
            }
        }
    }
}

fn pairs(
    unit: &str,
    series: [String; 2],
    rows: impl Iterator<Item = (String, [Figure; 2])>,
) -> Option<Drawing> {
    let dots = rows.map(|(label, figures)| Dot {
        label,
        figures: figures.map(Some).into(),
        hollow: false,
    });
    Dots { series: series.into(), ..Dots::new(unit, dots) }.draw()
}

/// The chart's title, its note and the chart. A finding that is only a list has none.
fn evidence(finding: &Finding, results: &Results) -> (&'static str, &'static str, Option<Drawing>) {
    let skills = |rows: [(&str, &Figure); 2]| {
        Dots::new(skill_unit(results), rows.map(|(label, figure)| Dot::new(label, *figure))).draw()
    };
    let percents = |unit: &str, rows: [(&str, f64); 2]| {
        Dots::new(unit, rows.map(|(label, share)| Dot::exact(label, 100.0 * share))).draw()
    };
    let measures = || ["shuffled".into(), "dropped".into()];
    let flip = |flip: &Flip, series: [String; 2]| {
        let rows = finding.predictors.iter().enumerate().filter_map(|(place, own)| {
            Some((
                own.clone(),
                [*flip.rankings[0].values.get(place)?, *flip.rankings[1].values.get(place)?],
            ))
        });
        ("Permutation importance", BARS, pairs("% of a constant's loss", series, rows))
    };
    match &finding.cause {
        Cause::Identifier { skill_with, skill_without, .. }
        | Cause::Leakage { skill_with, skill_without, .. } => (
            "Skill with and without",
            BARS,
            skills([("with", skill_with), ("without", skill_without)]),
        ),
        Cause::DependentRows { skill_seen, skill_new, .. } => (
            "Skill by what is sampled",
            BARS,
            skills([("units already seen", skill_seen), ("new units", skill_new)]),
        ),
        Cause::NoSkill { skill, .. } => (
            "Skill against a constant",
            BARS,
            skills([("forest", skill), ("constant", &Figure::default())]),
        ),
        Cause::LeafSize { skill, better_skill, .. } => (
            "Skill by leaf size",
            BARS,
            skills([("as fitted", skill), ("with the better size", better_skill)]),
        ),
        Cause::TooFewTrees { gain: Some(gain), .. } => {
            ("What more trees add", BARS, Dots::new(POINTS, [Dot::new("gain", *gain)]).draw())
        }
        Cause::TooFewTrees { monte_carlo_share, threshold, .. } => (
            "Monte Carlo error",
            "",
            percents(
                "% of the leading values",
                [("this forest", monte_carlo_share.unwrap_or(0.0)), ("tolerable", *threshold)],
            ),
        ),
        Cause::Imbalance { class, recall, recall_at_base_rate, .. } => (
            "Recall of the missed class",
            "",
            percents(
                &format!("% of {} found", name(class)),
                [("most probable class", *recall), ("against base rates", *recall_at_base_rate)],
            ),
        ),
        Cause::SplitBias {
            overrated,
            underrated,
            noise_like_overrated,
            noise_like_underrated,
            ..
        } => {
            let noise = [(overrated, noise_like_overrated), (underrated, noise_like_underrated)]
                .map(|(names, share)| (names.first(), *share));
            (
                "Impurity against distinct values",
                "Noise with many values earns impurity that noise with few does not.",
                cut_points(results, overrated, noise),
            )
        }
        Cause::RedundantGroup { lost_alone, lost_together, .. } => {
            let members =
                finding.predictors.iter().zip(lost_alone).map(|(own, lost)| Dot::new(own, *lost));
            let together = Dot { hollow: true, ..Dot::new("all together", *lost_together) };
            (
                "Lost without each, and without all",
                BARS,
                Dots::new(POINTS, [together].into_iter().chain(members)).draw(),
            )
        }
        Cause::Proxy { proxies, .. } => (
            "Shuffled against dropped",
            BARS,
            pairs(
                POINTS,
                measures(),
                proxies.iter().map(|own| (own.predictor.clone(), [own.relied_on, own.lost])),
            ),
        ),
        Cause::Unexplained { disagreements, .. } => (
            "Shuffled against dropped",
            BARS,
            pairs(
                POINTS,
                measures(),
                disagreements.iter().map(|own| (own.predictor.clone(), [own.relied_on, own.lost])),
            ),
        ),
        Cause::InformativeMissing { class, when_blank, when_filled, .. } => {
            let unit =
                class.as_ref().map_or(format!("mean {}", name(&results.data.target)), |class| {
                    format!("share of {}", name(class))
                });
            (
                "Outcome when blank and when filled",
                "",
                Dots::new(
                    unit,
                    [Dot::exact("blank", *when_blank), Dot::exact("filled", *when_filled)],
                )
                .draw(),
            )
        }
        Cause::LossDependentRanking(own) => {
            flip(own, own.rankings.each_ref().map(|ranking| loss_name(ranking.loss).into()))
        }
        Cause::SettingDependentRanking(own) => {
            flip(own, own.rankings.each_ref().map(|ranking| format!("mtry {}", ranking.mtry)))
        }
        Cause::RareLevels { driver, .. } => {
            let chart = driver.as_ref().and_then(|own| {
                percents(
                    "% of all impurity",
                    [("as it is", own.impurity), ("rare levels pooled", own.impurity_pooled)],
                )
            });
            ("The factor's share of impurity", "", chart)
        }
        Cause::Coding { faults } => {
            let gain = |fault: &CodingFault| {
                if let CodingFault::Codes { column, gain } = fault {
                    Some(Dot::new(column, *gain))
                } else {
                    None
                }
            };
            (
                "Gain when read as levels",
                BARS,
                Dots::new(POINTS, faults.iter().filter_map(gain)).draw(),
            )
        }
        Cause::NearDuplicate { .. } => ("", "", None),
    }
}

fn cut_points(
    results: &Results,
    overrated: &[String],
    noise: [(Option<&String>, f64); 2],
) -> Option<Drawing> {
    let (entry, predictors) = (lead(results, Measure::Impurity)?, &results.data.predictors);
    let leading: Vec<usize> = strongest_first(entry)
        .into_iter()
        .filter(|&index| index < predictors.len())
        .take(MAX_LISTED)
        .collect();
    let points = |flagged: bool| {
        let own = leading
            .iter()
            .filter(move |&&index| overrated.contains(&predictors[index].name) == flagged);
        own.map(|&index| {
            (
                predictors[index].distinct.max(1) as f64,
                100.0 * entry.values[index].share.unwrap_or(0.0),
            )
        })
    };
    let noise = noise.into_iter().filter_map(|(like, share)| {
        Some((
            predictors.iter().find(|own| Some(&own.name) == like)?.distinct.max(1) as f64,
            100.0 * share,
        ))
    });
    let series = [
        Series::new("other predictors", Style::Scatter, points(false)),
        Series::new("overrated", Style::Scatter, points(true)),
        Series::new("pure noise", Style::Scatter, noise),
    ];
    Plot::new("distinct values", "% of all impurity", series).logarithmic().draw()
}
