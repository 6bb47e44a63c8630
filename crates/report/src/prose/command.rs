//! The command that gives a result again, or gives it with a remedy applied.

use silvics_diagnose::{Loss, Measure, Results};

use crate::safe::printable;

/// A change to the options of a diagnosis.
#[derive(Clone, Debug)]
pub enum Change {
    Drop(Vec<String>),
    Categorical(Vec<String>),
    Cluster(String),
    Trees(usize),
    /// Replaces all limits on the size of trees.
    MinLeaf(usize),
    Loss(Vec<Loss>),
}

/// Column names as one option's value, which is a CSV row.
fn list(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let field = |name: &str| {
        if name.contains([',', '"']) {
            format!("\"{}\"", name.replace('"', "\"\""))
        } else {
            name.into()
        }
    };
    names.into_iter().map(|name| field(name.as_ref())).collect::<Vec<_>>().join(",")
}

/// An option with its value, quoted for a shell.
fn option(name: &str, value: impl ToString) -> String {
    let value = printable(&value.to_string()).into_owned();
    let plain =
        !value.is_empty() && value.chars().all(|c| c.is_alphanumeric() || "_,.=-+:/".contains(c));
    let quoted = if plain {
        value.clone()
    } else {
        shlex::try_quote(&value).unwrap_or_default().into_owned()
    };
    format!("--{name}{}{quoted}", if value.starts_with('-') { '=' } else { ' ' })
}

impl Change {
    /// The option alone.
    pub fn flag(&self) -> String {
        match self {
            Self::Drop(names) => option("drop", list(names)),
            Self::Categorical(names) => option("categorical", list(names)),
            Self::Cluster(name) => option("cluster", name),
            Self::Trees(trees) => option("trees", trees),
            Self::MinLeaf(size) => option("min-leaf", size),
            Self::Loss(losses) => option("loss", list(losses.iter().map(Loss::to_string))),
        }
    }
}

/// The diagnosis of `results` with `changes`. The file is called DATA, and defaults are left out.
pub fn diagnose(results: &Results, changes: &[Change]) -> String {
    let (data, mut settings) = (&results.data, results.settings.clone());
    let permutations =
        results.importance.iter().filter(|entry| entry.measure == Measure::Permutation);
    let mut losses: Vec<Loss> = permutations.clone().filter_map(|entry| entry.loss).collect();
    let (mut chosen_leaf, mut predictors) =
        (!settings.tuning.leaf_trials.is_empty(), data.predictors.len());
    let forest = &mut settings.forest;
    let mut removed = Vec::new();
    for change in changes.iter().cloned() {
        match change {
            Change::Drop(names) => {
                removed.extend(names.clone());
                settings.drop.extend(names);
            }
            Change::Categorical(names) => settings.categorical.extend(names),
            Change::Cluster(name) => removed.push(settings.cluster.insert(name).clone()),
            Change::Trees(trees) => forest.trees = trees,
            Change::MinLeaf(size) => {
                (forest.min_leaf, forest.min_split, forest.max_depth, chosen_leaf) =
                    (size, 2, None, false)
            }
            Change::Loss(others) => losses = others,
        }
    }
    // What was tuned with the leaf size is tuned again only if that is.
    let default_mtry = match chosen_leaf {
        true => !settings.tuning.mtry_trials.is_empty(),
        false => forest.mtry == data.task.default_mtry(predictors),
    };
    let names_penalty =
        if chosen_leaf { settings.tuning.level_penalty_given } else { forest.level_penalty };
    let penalty = if forest.level_penalty { "--level-penalty" } else { "--level-penalty=false" };
    predictors = predictors.saturating_sub(removed.len());

    let mut words = vec!["silvics diagnose DATA".into(), option("target", &data.target)];
    let mut add =
        |given: bool, name: &str, value: String| words.extend(given.then(|| option(name, value)));
    add(data.task_given, "task", data.task.to_string());
    add(data.positive_given, "positive", data.positive.clone().unwrap_or_default());
    add(!settings.drop.is_empty(), "drop", list(&settings.drop));
    add(!settings.categorical.is_empty(), "categorical", list(&settings.categorical));
    add(settings.blank.is_some(), "blank", list(settings.blank.iter().flatten()));
    for (name, column) in [
        ("weight", settings.weight),
        ("exposure", settings.exposure),
        ("cluster", settings.cluster),
    ] {
        add(column.is_some(), name, column.unwrap_or_default());
    }
    let class_weights =
        settings.class_weight.iter().map(|(label, weight)| format!("{label}={weight}"));
    add(!settings.class_weight.is_empty(), "class-weight", list(class_weights));
    let default_trees = results.diagnosis.as_ref().map(|diagnosis| diagnosis.budget.forest_trees);
    add(Some(forest.trees) != default_trees, "trees", forest.trees.to_string());
    add(!default_mtry, "mtry", forest.mtry.min(predictors).to_string());
    add(!chosen_leaf, "min-leaf", forest.min_leaf.to_string());
    add(forest.min_split > 2, "min-split", forest.min_split.to_string());
    add(forest.max_depth.is_some(), "max-depth", forest.max_depth.unwrap_or(0).to_string());
    add(
        forest.sample_fraction < 1.0 || !forest.replace,
        "sample-fraction",
        forest.sample_fraction.to_string(),
    );
    add(forest.seed != 1, "seed", forest.seed.to_string());
    add(losses != [Loss::default_for(data.task)], "loss", list(losses.iter().map(Loss::to_string)));

    let mut extra: Vec<String> = results
        .importance
        .iter()
        .map(|entry| entry.measure)
        .filter(|measure| !measure.is_diagnosed())
        .map(|measure| measure.to_string())
        .collect();
    extra.dedup();
    add(!extra.is_empty(), "measure", list(extra));
    let threshold = results.importance.iter().find_map(|entry| entry.threshold);
    add(threshold.is_some(), "threshold", threshold.unwrap_or(0.0).to_string());
    for entry in permutations.take(1) {
        add(entry.repeats > Some(1), "repeats", entry.repeats.unwrap_or(1).to_string());
        for (name, members) in
            entry.values.iter().filter_map(|value| Some((value.group.as_ref()?, &value.predictors)))
        {
            add(
                !members.iter().any(|member| removed.contains(member)),
                "group",
                format!("{name}={}", list(members)),
            );
        }
    }
    words.extend(
        [
            (names_penalty, penalty),
            (!forest.replace, "--no-replace"),
            (forest.balance, "--balance"),
        ]
        .into_iter()
        .filter(|flag| flag.0)
        .map(|flag| flag.1.into()),
    );
    words.join(" ")
}
