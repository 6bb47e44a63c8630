//! The lines that say what was fitted, on which rows and how.

use silvics_diagnose::{Results, Sweep, TargetHint};

use crate::names::name;
use crate::numbers::{count, counted, percent};

pub fn data_line(results: &Results) -> String {
    let data = &results.data;
    let event =
        results.oob.classes.iter().find(|class| Some(&class.label) == data.positive.as_ref());
    let target = match (event, results.oob.classes.len()) {
        (Some(class), 2) => {
            format!(
                "{} = {} ({})",
                name(&data.target),
                name(&class.label),
                percent(class.rows as f64 / data.rows_used as f64)
            )
        }
        (Some(_), classes) => format!("{} ({classes} classes)", name(&data.target)),
        (None, _) => name(&data.target),
    };
    let causes = [
        (data.rows_blank_target, "for a blank target"),
        (data.rows_zero_weight, "for no weight or exposure"),
    ];
    let left_out = causes
        .iter()
        .filter(|(rows, _)| *rows > 0)
        .map(|(rows, cause)| format!("{} left out {cause}", count(*rows)));
    let left_out =
        left_out.reduce(|all, next| format!("{all}, {next}")).unwrap_or("0 left out".into());
    format!("{} of {target}; {} used, {left_out}", data.task, counted(data.rows_used, "row"))
}

pub fn settings_line(results: &Results) -> String {
    let (settings, forest) = (&results.settings, &results.settings.forest);
    let tuned = |is_tuned: bool| if is_tuned { " (tuned)" } else { "" };
    let tuning = &settings.tuning;
    let doubled = tuning.mtry_trials.first().is_some_and(|usual| usual.mtry != forest.mtry);
    let mut parts = vec![
        counted(forest.trees, "tree"),
        format!(
            "mtry {} of {}{}",
            count(forest.mtry),
            counted(results.data.predictors.len(), "predictor"),
            tuned(doubled)
        ),
        format!("leaf size {}{}", count(forest.min_leaf), tuned(!tuning.leaf_trials.is_empty())),
    ];
    parts.extend(
        forest
            .level_penalty
            .then(|| format!("level penalty{}", tuned(!tuning.level_penalty_trials.is_empty()))),
    );
    parts.extend((forest.min_split > 2).then(|| format!("splits from {} rows", forest.min_split)));
    parts.extend(forest.max_depth.map(|depth| format!("depth at most {depth}")));
    if forest.sample_fraction < 1.0 || !forest.replace {
        let manner = if forest.replace { "with" } else { "without" };
        parts.push(format!("{} drawn {manner} replacement", percent(forest.sample_fraction)));
    }
    parts.extend(forest.balance.then(|| "classes drawn equally".into()));
    parts.extend(settings.weight.as_ref().map(|column| format!("weights from {}", name(column))));
    parts.extend(
        settings
            .class_weight
            .iter()
            .map(|(label, weight)| format!("class {} weighs {weight}", name(label))),
    );
    parts
        .extend(settings.exposure.as_ref().map(|column| format!("exposure from {}", name(column))));
    parts.push(format!("seed {}", forest.seed));
    let unit = match (&settings.cluster, results.data.clusters) {
        (Some(column), Some(clusters)) => {
            format!("{} sampled by {}", counted(clusters, "cluster"), name(column))
        }
        _ => "rows taken as independent".into(),
    };
    format!("{}; {unit}", parts.join(", "))
}

/// What a reader must know before the figures.
pub fn cautions(results: &Results) -> Vec<String> {
    let refits = |package: &String| {
        format!(
            "This is your {} forest. Drop-column and the experiments refit a silvics forest with matching settings.",
            name(package)
        )
    };
    let mut cautions: Vec<String> = results.settings.adopted_from.iter().map(refits).collect();
    cautions.extend(results.data.target_hint.map(|hint| match hint {
        TargetHint::Counts => "The target looks like counts: consider --task poisson, with --exposure.".into(),
        TargetHint::Ratings => "The target has a few whole values: if they are classes, give --task classification.".into(),
    }));
    if results.oob.rows_never_oob > 0 {
        let rows = counted(results.oob.rows_never_oob, "row");
        cautions.push(format!("Never out of bag, and so not scored: {rows}. More trees or a smaller sample would reach them."));
    }
    cautions
}

/// The simulated model, and the forests fitted to it.
pub fn sweep_model(sweep: &Sweep) -> String {
    let (design, forest) = (&sweep.design, &sweep.settings);
    let term = |(b, name): (&f64, &str)| {
        format!(" {} {} {name}", if *b < 0.0 { '-' } else { '+' }, b.abs())
    };
    let terms: String = design
        .coefficients
        .iter()
        .zip(["x1", "x2", "x3"])
        .filter(|(b, _)| **b != 0.0)
        .map(term)
        .collect();
    format!(
        "y = 1{terms} + noise of s.d. {}. The predictors are standard normal, and x2 is correlated \
         with x1. Means over {} of {}; {}, mtry {}, leaf size {}, splits from {} rows.",
        design.noise,
        counted(design.datasets, "data set"),
        counted(design.rows, "row"),
        counted(forest.trees, "tree"),
        forest.mtry,
        forest.min_leaf,
        forest.min_split,
    )
}
