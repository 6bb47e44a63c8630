//! The request of a result that was saved without one, and the request that repeats a result.

use serde_json::{Value, json};
use silvics_diagnose::{Budget, Change, Request, Results};
use silvics_forest::{Column, Dataset, Forest, Runtime, Sampling, Table};
use silvics_report::json::{read_results, results as write_results};

const ROWS: usize = 150;

/// Reads a request about the target `y` from its JSON, in which every section is optional.
fn request(mut sections: Value) -> Request {
    sections["roles"]["target"] = json!("y");
    serde_json::from_value(sections).unwrap()
}

/// Diagnoses a small table with two classes and the predictors `a` to `e`.
fn diagnose(request: &Request) -> Results {
    let column = |name: &str, value: fn(usize) -> usize| {
        Column::numbers(name, (0..ROWS).map(|row| value(row) as f64).collect())
    };
    let table = Table::new(vec![
        column("a", |row| row % 11),
        column("b", |row| row % 7),
        column("c", |row| row % 5),
        column("d", |row| 1 + row % 3),
        column("e", |row| row % 29),
        column("y", |row| usize::from(row % 11 + row % 4 > 7)),
    ]);
    let runtime = Runtime::new(Some(1)).unwrap();
    let data = Dataset::new(&table.unwrap(), &request.roles, &runtime).unwrap();
    let options = Budget::apply(&request.forest, &data);
    let forest = Forest::fit(data, &options, &runtime).unwrap();
    let results = Results::diagnose(&forest, &request.importance, &runtime).unwrap();
    Results { request: Some(request.clone()), ..results }
}

#[test]
fn a_result_saved_without_a_request_gets_the_one_that_made_it() {
    for sections in [
        json!({}),
        json!({"forest": {"trees": 20, "mtry": 3, "level_penalty": false, "max_depth": 4}}),
        json!({"forest": {"trees": 20, "min_leaf": 3, "min_split": 9, "level_penalty": true, "seed": 7}}),
        json!({
            "roles": {"task": "classification", "positive": "0", "drop": ["b"], "categorical": ["c"], "weight": "d", "class_weight": {"1": 2.0}, "cluster": "e"},
            "forest": {"trees": 20, "sample_fraction": 0.5, "no_replace": true},
        }),
        json!({
            "forest": {"trees": 20, "balance": true},
            "importance": {"loss": ["error", "brier"], "measure": ["conditional"], "group": [{"name": "g", "predictors": ["a", "b"]}], "repeats": 2, "threshold": 0.8, "per_class": true},
        }),
    ] {
        let given = request(sections);
        let saved = write_results(&Results { request: None, ..diagnose(&given) });
        assert_eq!(read_results(saved.as_bytes()).unwrap().request, Some(given));
    }
}

#[test]
fn the_saved_fixture_gets_a_request() {
    let results = read_results(include_bytes!("../../../tests/fixtures/v1-result.json")).unwrap();
    // Its leaf size was tuned and its mtry was not, so the request must state the mtry.
    let expected = json!({"roles": {"target": "Status"}, "forest": {"mtry": 3}});
    assert_eq!(results.request, Some(serde_json::from_value(expected).unwrap()));
}

#[test]
fn dropping_predictors_caps_mtry_and_forgets_the_groups_that_lose_a_member() {
    let kept = json!({"name": "kept", "predictors": ["c", "d"]});
    let groups = json!([{"name": "lost", "predictors": ["A", "c"]}, kept]);
    let given =
        request(json!({"forest": {"trees": 20, "mtry": 5}, "importance": {"group": groups}}));
    let changes =
        [Change::Drop(vec!["a".into()]), Change::Sample(Sampling::Clusters { column: "e".into() })];
    let expected = request(json!({
        "roles": {"drop": ["a"], "cluster": "e"},
        "forest": {"trees": 20, "mtry": 3},
        "importance": {"group": [kept]},
    }));
    assert_eq!(Request::to_repeat(&diagnose(&given), &changes), expected);
}

#[test]
fn a_new_leaf_size_lifts_the_other_limits_even_those_of_another_package() {
    let given = request(json!({"forest": {"trees": 20, "like": "ranger", "max_depth": 2}}));
    let before = diagnose(&given);
    let after = diagnose(&Request::to_repeat(&before, &[Change::MinLeaf(3)])).settings.forest;
    assert_eq!(before.settings.forest.min_split, 11);
    assert_eq!((after.min_leaf, after.min_split, after.max_depth), (3, 2, None));
}

#[test]
fn a_new_leaf_size_keeps_what_was_tuned() {
    let mut results = diagnose(&request(json!({"forest": {"trees": 20}})));
    results.settings.forest.mtry = 4;
    results.settings.forest.level_penalty = true;
    let expected =
        json!({"forest": {"trees": 20, "min_leaf": 3, "mtry": 4, "level_penalty": true}});
    assert_eq!(Request::to_repeat(&results, &[Change::MinLeaf(3)]), request(expected));
}

#[test]
fn a_forest_that_was_not_grown_as_the_request_says_is_described_by_its_settings() {
    let settings = json!({"forest": {"trees": 20, "min_leaf": 4, "mtry": 3}});
    let mut results =
        Results { request: Some(request(json!({}))), ..diagnose(&request(settings.clone())) };
    assert_eq!(Request::to_repeat(&results, &[]), request(json!({"forest": {"trees": 20}})));
    results.settings.adopted_from = Some("ranger".into());
    assert_eq!(Request::to_repeat(&results, &[]), request(settings));
}
