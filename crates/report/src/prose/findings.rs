//! Each finding in words: the cause, the experiment with its figures, and what to do.

use silvics_diagnose::{
    Cause, Check, CodingFault, Finding, Flip, Gate, Loss, Proxy, Ranking, Results, Severity,
};

use super::command::Change;
use super::{agree, bare, capitalised, joined, rough_percent, some_names, some_of, with_error};
use crate::names::{loss_name, name};
use crate::numbers::{count, counted, percent, significant};

/// An option longer than this is left to the JSON and the report.
const MAX_FLAG: usize = 60;

pub struct Wording {
    pub claim: String,
    pub evidence: String,
    pub advice: String,
    pub changes: Vec<Change>,
}

impl Wording {
    fn new(
        claim: impl Into<String>,
        evidence: impl Into<String>,
        advice: impl Into<String>,
    ) -> Self {
        Self {
            claim: claim.into(),
            evidence: evidence.into(),
            advice: advice.into(),
            changes: Vec::new(),
        }
    }

    /// Ends the advice with the option that follows it.
    fn by(mut self, change: Change) -> Self {
        let flag = change.flag();
        let short = if flag.len() <= MAX_FLAG {
            &flag[..]
        } else {
            flag.split([' ', '=']).next().unwrap_or_default()
        };
        self.advice = format!("{} ({short}).", self.advice.trim_end_matches('.'));
        self.changes.push(change);
        self
    }

    pub fn message(&self) -> String {
        format!("{} {} {}", self.claim, self.evidence, self.advice).trim_end().to_owned()
    }
}

/// What a check looks for, in a word or two.
pub fn topic(check: Check) -> &'static str {
    match check {
        Check::Identifier => "identifiers",
        Check::Leakage => "leakage",
        Check::DependentRows => "repeated units",
        Check::NoSkill => "skill",
        Check::LeafSize => "leaf size",
        Check::TooFewTrees => "number of trees",
        Check::Imbalance => "imbalance",
        Check::SplitBias => "split bias",
        Check::RedundantGroup => "redundant groups",
        Check::Proxy => "proxies",
        Check::InformativeMissing => "blanks",
        Check::LossDependentRanking => "ranks by loss",
        Check::SettingDependentRanking => "ranks by mtry",
        Check::Unexplained => "other disagreements",
        Check::RareLevels => "rare levels",
        Check::Coding => "coding",
        Check::NearDuplicate => "near-duplicates",
    }
}

pub fn wording(finding: &Finding, results: &Results) -> Wording {
    let (predictors, target) = (&finding.predictors[..], name(&results.data.target));
    let (first, all) =
        (predictors.first().map_or(String::new(), |first| name(first)), some_names(predictors, 4));
    let invalid = finding.severity == Severity::Invalid;
    // Without any predictor there would be nothing to run.
    let dropping = |wording: Wording, names: &[String]| {
        if names.len() < results.data.predictors.len() {
            wording.by(Change::Drop(names.to_vec()))
        } else {
            wording
        }
    };
    match &finding.cause {
        Cause::Identifier { skill_with, skill_without, lost, .. } => {
            let (looks, it) = (
                agree(
                    predictors,
                    "looks like a key or a row number",
                    "look like keys or row numbers",
                ),
                agree(predictors, "it", "them"),
            );
            let wording = match invalid {
                true => Wording::new(
                    format!("{all} {looks}, yet the forest predicts from {it}."),
                    format!(
                        "Without {it} skill falls from {} to {}. Was the file sorted by the target, or in time?",
                        bare(*skill_with),
                        bare(*skill_without)
                    ),
                    format!("Unless new rows will follow the same pattern, leave {it} out."),
                ),
                false => Wording::new(
                    format!("{all} {looks}."),
                    format!("A refit without {it} loses {}.", with_error(*lost)),
                    format!("Leave {it} out."),
                ),
            };
            dropping(wording, predictors)
        }
        Cause::Leakage { alone, gate, skill_with, skill_without, .. } => {
            let company = if predictors.len() > 1 {
                format!(" and its relatives ({})", some_names(&predictors[1..], 4))
            } else {
                String::new()
            };
            let sign =
                gate.as_ref().map_or(format!("Alone it reaches skill {alone:.1}."), |gate| {
                    gate_sentence(gate, &target)
                });
            let claim = if invalid {
                format!("{first} is nearly a copy of {target}.")
            } else {
                format!("{first} may carry {target} itself.")
            };
            let evidence = format!(
                "{sign} Without it{company} skill falls from {} to {}.",
                bare(*skill_with),
                bare(*skill_without)
            );
            dropping(
                Wording::new(
                    claim,
                    evidence,
                    "Is it known before the outcome? If not, leave it out.",
                ),
                predictors,
            )
        }
        Cause::DependentRows {
            key,
            units,
            rows,
            oversampled,
            without,
            skill_seen,
            skill_new,
            gap,
            ..
        } => {
            let setting = if without.is_empty() {
                String::new()
            } else {
                format!("Without {}, skill", some_names(without, 1))
            };
            let evidence = format!(
                "{} is {} on rows of units already seen, but {} on new units (gap {}).",
                if setting.is_empty() { "Skill" } else { &setting },
                bare(*skill_seen),
                bare(*skill_new),
                with_error(*gap)
            );
            let (rows, units) = (counted(*rows, "row"), count(*units));
            match (&key[..], oversampled) {
                ([], Some(class)) => Wording::new(
                    format!(
                        "Class {} looks oversampled: {rows} are copies of {units} units.",
                        name(class)
                    ),
                    evidence,
                    "Remove the copies, and use --balance or --class-weight instead.",
                ),
                ([], None) => Wording::new(
                    format!("{rows} are exact copies of {units} units."),
                    evidence,
                    "Remove the copies, or number the units in a column and give it to --cluster.",
                ),
                (key, _) => {
                    let claim = format!(
                        "Rows come in units: {rows} fall into {units} groups that share {}, by which the forest can recognise them.",
                        some_names(predictors, 3)
                    );
                    match key {
                        [only] => Wording::new(
                            claim,
                            evidence,
                            "To judge it on new units, sample whole ones, best by their id.",
                        )
                        .by(Change::Cluster(only.clone())),
                        _ => Wording::new(
                            claim,
                            evidence,
                            "To judge it on new units, add their id as a column and give it to --cluster.",
                        ),
                    }
                }
            }
        }
        Cause::NoSkill { skill, ordering, orders_rows } => {
            let measure = if results.oob.classes.is_empty() {
                "The rank correlation of prediction and target"
            } else {
                "AUC"
            };
            let evidence = format!(
                "Skill is {}. {measure} is {:.2} +-{:.2}",
                with_error(*skill),
                ordering.value,
                ordering.se
            );
            match orders_rows {
                true => Wording::new(
                    "The forest does not beat a constant, though it does order the rows.",
                    format!(
                        "{evidence}, so there is a signal, but the predictions are poorly calibrated."
                    ),
                    "Use it to rank at most; larger leaves or more rows may help.",
                ),
                false => Wording::new(
                    "The forest does not beat a constant.",
                    format!("{evidence}, so no signal is shown."),
                    "Do not interpret its importances.",
                ),
            }
        }
        Cause::LeafSize { better_leaf, skill, better_skill, gain, .. } => {
            let forest = &results.settings.forest;
            let too_deep = *better_leaf > forest.min_leaf.max(forest.min_split / 2)
                && forest.max_depth.is_none_or(|depth| depth > 6);
            Wording::new(
                format!(
                    "The trees are too {} for this data.",
                    if too_deep { "deep" } else { "shallow" }
                ),
                format!(
                    "A refit with leaves of {better_leaf} takes skill from {} to {} (gain {}).",
                    bare(*skill),
                    bare(*better_skill),
                    with_error(*gain)
                ),
                if too_deep {
                    "Overfitting also pushes importances below zero, so run it again."
                } else {
                    "The importances may change too, so run it again."
                },
            )
            .by(Change::MinLeaf(*better_leaf))
        }
        Cause::TooFewTrees { enough_trees, gain, monte_carlo_share, .. } => {
            let by_refit = gain.map(|gain| {
                format!("With {} skill rises by {}.", count(*enough_trees), with_error(gain))
            });
            let by_error = monte_carlo_share.map(|share| format!("The leading importances vary by {} of their size from one set of trees to another.", rough_percent(share)));
            let claim = format!(
                "{} too few.",
                capitalised(&format!(
                    "{} {}",
                    counted(results.settings.forest.trees, "tree"),
                    if results.settings.forest.trees == 1 { "is" } else { "are" }
                ))
            );
            Wording::new(claim, by_refit.or(by_error).unwrap_or_default(), "Grow more.")
                .by(Change::Trees(*enough_trees))
        }
        Cause::Imbalance {
            class,
            share,
            recall,
            error,
            balanced_accuracy,
            recall_at_base_rate,
            balanced_accuracy_at_base_rate,
            ..
        } => {
            let rule = if results.oob.classes.len() == 2 {
                format!("A cut at {}", significant(*share, 2))
            } else {
                "Judging each class against its base rate".into()
            };
            Wording::new(
                format!(
                    "The error of {} hides a missed class: the forest finds {} of {} ({} of the rows).",
                    percent(*error),
                    rough_percent(*recall),
                    name(class),
                    percent(*share)
                ),
                format!(
                    "{rule} finds {}, and takes balanced accuracy from {balanced_accuracy:.2} to {balanced_accuracy_at_base_rate:.2}.",
                    rough_percent(*recall_at_base_rate)
                ),
                "Choose the cut from what each mistake costs, and do not quote accuracy.",
            )
        }
        Cause::SplitBias {
            overrated,
            underrated,
            noise_like_overrated,
            noise_like_underrated,
            ..
        } => Wording::new(
            format!(
                "Impurity overrates {} and underrates {}: more cut points give more chances.",
                some_names(overrated, 3),
                some_names(underrated, 3)
            ),
            format!(
                "Shuffled into pure noise, a copy of {} still took {} of impurity, and one of {} only {}.",
                some_names(&overrated[..overrated.len().min(1)], 1),
                percent(*noise_like_overrated),
                some_names(&underrated[..underrated.len().min(1)], 1),
                percent(*noise_like_underrated)
            ),
            "Do not quote impurity.",
        ),
        Cause::RedundantGroup { lost_alone, lost_together, .. } => {
            let most = lost_alone
                .iter()
                .copied()
                .reduce(|a, b| if b.value > a.value { b } else { a })
                .unwrap_or_default();
            let (alone, together) = match lost_alone[..] {
                [first, second] => (format!("{} or {}", bare(first), bare(second)), "both".into()),
                _ => (format!("at most {}", bare(most)), format!("all {}", lost_alone.len())),
            };
            let evidence = format!(
                "Dropping one costs {alone}, but dropping {together} costs {}.",
                with_error(*lost_together)
            );
            Wording::new(
                format!("{all} cover for each other."),
                evidence,
                "Report them as one group, and keep at least one.",
            )
        }
        Cause::Proxy { proxies, .. } => {
            let names: Vec<String> = proxies.iter().map(|proxy| proxy.predictor.clone()).collect();
            let sentence = |proxy: &Proxy| {
                let subject = if proxies.len() == 1 { "it".into() } else { name(&proxy.predictor) };
                let verb = agree(&proxy.stand_ins, "stands", "stand");
                format!(
                    "Shuffling {subject} costs {}, dropping it {}: {} {verb} in.",
                    bare(proxy.relied_on),
                    with_error(proxy.lost),
                    some_names(&proxy.stand_ins, 2)
                )
            };
            let evidence: Vec<String> = proxies.iter().take(2).map(sentence).collect();
            let claim = format!(
                "{} {} relied on, yet replaceable.",
                some_names(&names, 3),
                agree(&names, "is", "are")
            );
            Wording::new(
                claim,
                evidence.join(" "),
                "Do not read that reliance as information of its own.",
            )
        }
        Cause::InformativeMissing { rows, class, when_blank, when_filled, lost, .. } => {
            let contrast = match class {
                Some(class) => format!(
                    "{} are {} against {}",
                    rough_percent(*when_blank),
                    name(class),
                    rough_percent(*when_filled)
                ),
                None => format!(
                    "{target} averages {} against {}",
                    significant(*when_blank, 3),
                    significant(*when_filled, 3)
                ),
            };
            let evidence = format!(
                "In those {}, {contrast} elsewhere; filling them at random costs {}.",
                counted(*rows, "row"),
                with_error(*lost)
            );
            Wording::new(
                format!("A blank in {all} is itself a signal."),
                evidence,
                "Check that it is also blank when a prediction is needed.",
            )
        }
        Cause::LossDependentRanking(flip) => {
            let losses = flip.rankings.iter().map(|ranking| ranking.loss).collect::<Vec<Loss>>();
            let evidence = flip_sentence(flip, predictors, |ranking| {
                format!("by {}", loss_name(ranking.loss))
            });
            Wording::new(
                format!("The order of {all} depends on the loss."),
                evidence,
                "Rank by the loss that matches the objective.",
            )
            .by(Change::Loss(losses))
        }
        Cause::SettingDependentRanking(flip) => {
            let evidence =
                flip_sentence(flip, predictors, |ranking| format!("at mtry {}", ranking.mtry));
            Wording::new(
                format!("The order of {all} depends on mtry."),
                evidence,
                "It belongs to this forest's settings, so do not report it.",
            )
        }
        Cause::Unexplained { disagreements, .. } => {
            let figures = disagreements.iter().take(2).map(|own| {
                format!(
                    "{} has {} of impurity; shuffling it costs {}, and dropping it {}.",
                    name(&own.predictor),
                    percent(own.impurity),
                    with_error(own.relied_on),
                    with_error(own.lost)
                )
            });
            Wording::new(
                format!("The measures disagree on {all}, and no experiment confirmed why."),
                figures.collect::<Vec<_>>().join(" "),
                "Name the measure whenever you quote a rank.",
            )
        }
        Cause::RareLevels { driver: Some(driver), threshold, .. } => Wording::new(
            format!(
                "Rare levels of {} draw splits: {} of its rows are in levels with under {threshold} rows.",
                name(&driver.predictor),
                rough_percent(driver.rows)
            ),
            format!(
                "Pooling them takes its share of impurity from {} to {}.",
                percent(driver.impurity),
                percent(driver.impurity_pooled)
            ),
            "Merge them into broader levels, and do not quote impurity.",
        ),
        Cause::RareLevels { levels, factors, sparse_pair, threshold, .. } => {
            let rare = (*levels > 0).then(|| {
                format!(
                    "{} of {} {} under {threshold} rows.",
                    counted(*levels, "level"),
                    some_names(&predictors[..predictors.len().min(*factors)], 3),
                    if *levels == 1 { "has" } else { "have" }
                )
            });
            let sparse = sparse_pair.iter().map(|(first, second, share)| {
                format!(
                    "{} of the rows are in combinations of {} and {} with under {threshold} rows.",
                    rough_percent(*share),
                    name(first),
                    name(second)
                )
            });
            Wording::new(
                rare.into_iter().chain(sparse).collect::<Vec<_>>().join(" "),
                "They were not found to drive the splits.",
                "Predictions for such rows rest on little.",
            )
        }
        Cause::Coding { faults } => coding(faults),
        Cause::NearDuplicate { sets, pairs, .. } => {
            let set = |set: &Vec<String>| {
                set.iter().take(3).map(|own| name(own)).collect::<Vec<_>>().join("/")
                    + &if set.len() > 3 {
                        format!("/{} more", set.len() - 3)
                    } else {
                        String::new()
                    }
            };
            let claim = format!("{} of near-duplicates:", counted(*pairs, "pair"));
            Wording::new(
                claim,
                format!("{}.", some_of(sets.iter().map(set), 3)),
                "Each shares its importance with its twin.",
            )
        }
    }
}

fn gate_sentence(gate: &Gate, target: &str) -> String {
    let value = gate.value.as_ref().map_or("blank".into(), |value| name(value));
    format!(
        "Where it is {value}, {target} is {} in {} of {}.",
        name(&gate.outcome),
        count(gate.rows_with_both),
        counted(gate.rows_with_value, "row")
    )
}

fn flip_sentence(
    flip: &Flip,
    predictors: &[String],
    setting: impl Fn(&Ranking) -> String,
) -> String {
    let part = |(leader, ranking): (usize, &Ranking)| {
        let [own, other] = [leader, 1 - leader]
            .map(|place| ranking.values.get(place).map_or(String::new(), |&figure| bare(figure)));
        format!(
            "{} leads {} ({own} to {other})",
            predictors.get(leader).map_or(String::new(), |own| name(own)),
            setting(ranking)
        )
    };
    format!("In permutation importance, {}.", joined(flip.rankings.iter().enumerate().map(part)))
}

fn coding(faults: &[CodingFault]) -> Wording {
    let sentence = |fault: &CodingFault| match fault {
        CodingFault::Spellings { column, first, second } => format!(
            "{} has both \"{}\" and \"{}\", which were kept apart.",
            name(column),
            name(first),
            name(second)
        ),
        CodingFault::Sentinel { column, value, rows, low, high } => {
            format!(
                "{} is {value} in {}, and otherwise {} to {}; that may stand for a blank.",
                name(column),
                counted(*rows, "row"),
                significant(*low, 3),
                significant(*high, 3)
            )
        }
        CodingFault::Codes { column, gain } => format!(
            "{} looks like codes: read as levels it gains {}.",
            name(column),
            with_error(*gain)
        ),
    };
    let more = (faults.len() > 3).then(|| format!("The JSON lists {} more.", faults.len() - 3));
    let evidence = faults.iter().take(3).map(sentence).chain(more).collect::<Vec<_>>().join(" ");
    let column = |fault: &CodingFault| {
        if let CodingFault::Codes { column, .. } = fault { Some(column.clone()) } else { None }
    };
    let (claim, codes) = (
        "Some values may not mean what they say.",
        faults.iter().filter_map(column).collect::<Vec<_>>(),
    );
    match codes.len() {
        0 => Wording::new(claim, evidence, "If so, correct the file."),
        all if all == faults.len() => {
            Wording::new(claim, evidence, "If so, declare it.").by(Change::Categorical(codes))
        }
        _ => Wording::new(claim, evidence, "If so, correct the file and declare the codes.")
            .by(Change::Categorical(codes)),
    }
}
