//! Two saved results.

use serde_json::{Value, json};

use crate::support::{CREDIT, Folder};

const FIT: &str = "importance --trees 40 --min-leaf 5";

fn table(rows: impl Iterator<Item = usize>) -> String {
    let lines: Vec<&str> = CREDIT.lines().collect();
    [0].into_iter().chain(rows).map(|row| format!("{}\n", lines[row])).collect()
}

fn differences(comparison: &Value) -> Vec<&str> {
    comparison["differences"]
        .as_array()
        .unwrap()
        .iter()
        .map(|difference| difference["what"].as_str().unwrap())
        .collect()
}

#[test]
fn each_difference_is_named_and_only_some_break_comparability() {
    let folder = Folder::with(table(1..600));
    folder.write("other.csv", table(2..601));
    folder.write("reversed.csv", table((1..600).rev()));
    folder.write("relabelled.csv", table(1..600).replacen("good", "bad", 5));
    folder.stdout(&format!("{FIT} data.csv --target Status --json a.json"));
    for (job, expected, comparable) in [
        ("data.csv --target Status", &[][..], true),
        ("data.csv --target Status --mtry 5 --seed 2", &["mtry", "seed"], true),
        ("reversed.csv --target Status", &["row_order"], true),
        ("other.csv --target Status", &["rows"], false),
        ("relabelled.csv --target Status", &["response"], false),
        ("data.csv --target Status --drop Age", &["predictors"], false),
        ("data.csv --target Status --categorical Time", &["coding"], false),
        ("data.csv --target Status --loss error", &["loss"], false),
        ("data.csv --target Status --class-weight bad=3", &["weights"], false),
        ("data.csv --target Status --balance", &["sampling"], false),
        ("data.csv --target Status --measure permutation_per_tree", &["importance"], false),
    ] {
        folder.stdout(&format!("{FIT} {job} --json b.json"));
        let comparison = folder.json("compare a.json b.json");
        assert_eq!(
            (differences(&comparison), &comparison["comparable"]),
            (expected.to_vec(), &json!(comparable)),
            "{job}"
        );
        assert_eq!(comparison["importance"].as_array().unwrap().is_empty(), !comparable);
        assert_eq!(folder.stdout("compare a.json b.json").contains("NOT COMPARABLE"), !comparable);
    }
}

#[test]
fn another_seed_is_noise_and_stumps_are_not() {
    let folder = Folder::with(CREDIT);
    for (name, options) in [("a", ""), ("b", "--seed 2"), ("c", "--max-depth 1")] {
        folder.stdout(&format!("importance data.csv --target Status --trees 200 --min-leaf 5 {options} --json {name}.json"));
    }
    assert!(!folder.stdout("compare a.json b.json --json -").contains("beyond_noise\": true"));
    assert!(
        folder.stdout("compare a.json c.json").contains("A is better beyond noise by Brier score")
    );
}

/// The tutorial's forests A and B, as if B had weighted the rare class.
#[test]
fn a_swap_between_metrics_is_told_even_under_other_class_weights() {
    let folder = Folder::with(table(1..201));
    for (name, options, confusion) in
        [("a", "", [[18, 12], [14, 156]]), ("b", "--class-weight bad=4", [[24, 6], [26, 144]])]
    {
        let mut results =
            folder.json(&format!("fit data.csv --target Status --trees 40 {options}"));
        for (class, predicted) in
            results["oob"]["classes"].as_array_mut().unwrap().iter_mut().zip(confusion)
        {
            (class["rows_scored"], class["predicted"]) =
                (json!(predicted[0] + predicted[1]), json!(predicted));
        }
        folder.write(&format!("{name}.json"), results.to_string());
    }
    let message = folder.json("compare a.json b.json")["message"].to_string();
    assert!(message.contains("A is better by error (0.130 against 0.160"), "{message}");
    assert!(message.contains("B is better by balanced accuracy (0.824 against 0.759"), "{message}");
}

#[test]
fn what_is_not_a_result_is_refused() {
    let folder = Folder::with(CREDIT);
    folder.write("new.json", "{\"format\": 99}");
    folder.assert_refused("compare data.csv data.csv", &["data.csv", "not a result"]);
    folder.assert_refused("compare new.json new.json", &["format 99"]);
}
