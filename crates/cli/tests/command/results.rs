//! The example table's results against figures from other software.

use crate::support::{CREDIT, Folder, short_credit, values};

#[test]
fn any_number_of_threads_gives_the_same_bytes() {
    let folder = Folder::with(short_credit());
    let run = |threads| {
        folder.stdout(&format!(
            "diagnose data.csv --target Status --trees 100 --json - --threads {threads}"
        ))
    };
    assert_eq!(run(1), run(2));
    assert_eq!(run(1), run(7));
}

#[test]
fn like_takes_a_peers_defaults() {
    let folder = Folder::with(short_credit());
    for (options, expected) in [
        ("Status --like ranger", [500, 3, 1, 11]),
        ("Status --like randomforest", [500, 3, 1, 2]),
        ("Price --like ranger", [500, 3, 1, 6]),
        ("Price --like randomforest", [500, 4, 1, 6]),
        ("Price --like sklearn", [100, 13, 1, 2]),
        ("Price --like sklearn --min-leaf 3 --trees 7", [7, 13, 3, 2]),
    ] {
        let settings = &folder.json(&format!("fit data.csv --target {options}"))["settings"];
        assert_eq!(
            ["trees", "mtry", "min_leaf", "min_split"].map(|name| settings[name].as_u64().unwrap()),
            expected
        );
    }
}

/// ranger 0.18.0 on the complete rows and numeric columns: means over five seeds.
#[test]
fn loss_impurity_and_per_tree_permutation_match_ranger() {
    let complete: String =
        CREDIT.split_inclusive('\n').filter(|line| !line.contains("NA")).collect();
    let results = Folder::with(complete).json(
        "importance data.csv --target Status --drop Home,Marital,Records,Job --min-leaf 1 \
         --measure impurity,permutation_per_tree --loss error",
    );
    assert!((results["performance"]["error"]["value"].as_f64().unwrap() - 0.2343).abs() < 0.01);
    let impurity = [212.6, 76.0, 184.1, 140.4, 264.9, 136.5, 50.4, 217.7, 241.9];
    let per_tree = [0.0283, 0.0045, 0.0068, 0.0078, 0.0195, 0.0129, 0.0003, 0.0259, 0.0125];
    for (entry, (expected, tolerance)) in
        [(impurity, 8.0), (per_tree, 0.0025)].into_iter().enumerate()
    {
        let found = values(&results, entry);
        assert!(
            found
                .iter()
                .zip(expected)
                .all(|(found, expected)| (found - expected).abs() < tolerance),
            "{found:?}"
        );
    }
}

/// R's `drop1` on `glm`, `lm` and `nnet::multinom`, with a level or an indicator for blanks.
#[test]
fn linear_aic_matches_r() {
    let folder = Folder::with(CREDIT);
    let others = "--drop Marital,Job,Expenses,Assets,Debt";
    for (options, expected) in [
        (
            format!("Status {others}"),
            &[229.15463, 101.93389, -1.97799, 1.79904, 307.26317, 222.45092, 151.06786, 77.78748][..],
        ),
        (
            format!("Price {others}"),
            &[60.40479, 0.64504, 13.93594, 353.06817, 2.23820, 3.74080, 14.46401, 3489.06424],
        ),
        (
            format!("Price --weight Time {others}"),
            &[45.98649, -1.32846, 11.47648, 0.16381, 5.28909, 36.02468, 3195.06318],
        ),
        (
            format!("Seniority --exposure Age {others}"),
            &[1628.09882, 498.81750, 15.55314, 43.32768, 69.14439, 3.50515, 12.90138],
        ),
        (
            "Job --drop Home,Time,Marital,Expenses,Income,Assets,Debt,Amount,Price".into(),
            &[135.64531, 566.40799, 411.45854, 17.62465],
        ),
    ] {
        let found = values(&folder.json(&format!("importance data.csv --measure linear_aic --trees 1 --min-leaf 99 --target {options}")), 0);
        assert_eq!(found.len(), expected.len());
        assert!(
            found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 1e-3),
            "{found:?}"
        );
    }
}

#[test]
fn per_tree_values_of_many_blocks_of_rows_do_not_depend_on_the_threads() {
    let folder = Folder::with(crate::support::CREDIT);
    let job = "importance data.csv --target Price --trees 24 --measure permutation_per_tree";
    let [one, three] = [1, 3].map(|threads| folder.json(&format!("{job} --threads {threads}")));
    assert_eq!(one, three);
}

#[test]
fn the_request_is_stored_as_given() {
    let job = "diagnose data.csv --target status --mtry 2 --loss auc --separator comma --threads 1";
    let request = &Folder::with(short_credit()).json(job)["request"];
    assert_eq!(request["roles"]["target"], "status");
    assert_eq!(request["forest"]["mtry"], 2);
    assert_eq!(request["importance"]["loss"][0], "auc");
    assert_eq!(request["reading"]["separator"], ",");
    // Neither the budget of a diagnosis nor the tuning fills in what was left open.
    assert!(request["forest"]["trees"].is_null() && request["forest"]["min_leaf"].is_null());
}
