//! Telling from the labels of two classes which of them is the event.

use crate::names::without_case;

/// Each of these means that the event happened, whatever the other label is.
const EVENTS: [&str; 21] = [
    "yes",
    "true",
    "case",
    "cases",
    "event",
    "positive",
    "pos",
    "present",
    "dead",
    "died",
    "death",
    "deceased",
    "diseased",
    "malignant",
    "abnormal",
    "ja",
    "oui",
    "si",
    "sí",
    "wahr",
    "vrai",
];
/// Each of these means that it did not.
const NON_EVENTS: [&str; 21] = [
    "0", "no", "false", "none", "control", "controls", "ctl", "ctrl", "negative", "neg", "absent",
    "alive", "censored", "healthy", "benign", "normal", "nein", "non", "falsch", "faux", "falso",
];
/// These say which is the event only as a pair, since "F" may be female and 1 the first of 1 and 2.
/// The event comes second.
const PAIRS: [[&str; 2]; 4] = [["n", "y"], ["f", "t"], ["-1", "1"], ["-", "+"]];
/// One of these before the other label denies it, as in "nonsmoker" or "no claim".
const DENIALS: [&str; 3] = ["no", "not", "non"];

/// Returns the class whose label marks it as the event, if there are two and their labels say so.
pub(super) fn named_event(classes: &[String]) -> Option<usize> {
    let [first, second] = classes else { return None };
    let [first, second] = [first, second].map(|label| without_case(label.trim()));
    let [first, second] = telling_parts(&first, &second);
    match [is_event(first, second), is_event(second, first)] {
        [true, false] => Some(0),
        [false, true] => Some(1),
        [true, true] | [false, false] => None,
    }
}

/// Takes off the code before a word, as in "1_yes", and a stem that both labels have, as in "ER+".
fn telling_parts<'a>(first: &'a str, second: &'a str) -> [&'a str; 2] {
    let without_code = |label: &'a str| {
        let word = label.trim_start_matches(|c: char| c.is_ascii_digit() || " _.=:)".contains(c));
        if word.starts_with(char::is_alphabetic) { word } else { label }
    };
    let labels = [first, second].map(without_code);
    let stem_length = |label: &str| label.find(|c: char| !c.is_alphabetic()).unwrap_or(label.len());
    let [(stem, first), (other_stem, second)] =
        labels.map(|label| label.split_at(stem_length(label)));
    if stem.is_empty() || stem != other_stem {
        return labels;
    }
    [first, second].map(|rest| rest.trim_start_matches([' ', '_', '.', '=', ':']))
}

fn is_event(label: &str, other: &str) -> bool {
    let is_denied = |denial: &&str| {
        let rest = other.strip_prefix(denial);
        rest.is_some_and(|rest| rest.trim_start_matches([' ', '-', '_', '.']) == label)
    };
    EVENTS.contains(&label)
        || NON_EVENTS.contains(&other)
        || PAIRS.contains(&[other, label])
        || DENIALS.iter().any(is_denied)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_name_the_event_in_either_order() {
        for [other, event] in [
            ["0", "1"],
            ["-1", "1"],
            ["FALSE", "TRUE"],
            ["No", "Yes"],
            ["N", "Y"],
            ["ctl", "case"],
            ["Control", "Impaired"],
            ["Non-smoker", "Smoker"],
            ["0_no", "1_yes"],
            ["ER-", "ER+"],
            ["class_0", "class_1"],
            ["no_claim", "claim"],
        ] {
            assert_eq!(named_event(&[other, event].map(String::from)), Some(1), "{event}");
            assert_eq!(named_event(&[event, other].map(String::from)), Some(0), "{event}");
        }
    }

    #[test]
    fn other_labels_say_nothing() {
        for labels in [["1", "2"], ["F", "M"], ["N", "S"], ["bad", "good"], ["no", "none"]] {
            assert_eq!(named_event(&labels.map(String::from)), None, "{labels:?}");
        }
    }
}
