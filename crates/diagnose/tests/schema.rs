//! The published schema of the results against the tables that it lists.

use std::collections::BTreeSet;

use serde_json::Value;
use silvics_diagnose::{Check, Loss, Measure};
use silvics_forest::Task;
use strum::VariantArray;

/// Collects every list of names that the schema allows for some field.
fn collect_lists(schema: &Value, lists: &mut Vec<BTreeSet<String>>) {
    for (key, value) in schema.as_object().into_iter().flatten() {
        if key == "enum" {
            lists.push(serde_json::from_value(value.clone()).unwrap());
        } else {
            collect_lists(value, lists);
        }
    }
}

fn names<T: VariantArray + ToString>() -> BTreeSet<String> {
    T::VARIANTS.iter().map(T::to_string).collect()
}

#[test]
fn the_schema_lists_every_task_check_measure_and_loss() {
    let schema = serde_json::from_str(include_str!("../../../docs/result.schema.json")).unwrap();
    let mut lists = Vec::new();
    collect_lists(&schema, &mut lists);
    for names in [names::<Task>(), names::<Check>(), names::<Measure>(), names::<Loss>()] {
        assert!(lists.contains(&names), "the schema needs the list {names:?}");
    }
}
