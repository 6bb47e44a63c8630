//! Any payload under a valid checksum must be refused, or predict and save without a panic.
#![no_main]

use std::sync::LazyLock;

use silvics_forest::{Column, InputKind, Model, Runtime, Table, Values};

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new(Some(1)).unwrap());

libfuzzer_sys::fuzz_target!(|payload: &[u8]| {
    let _ = Model::from_bytes(payload);
    let read = |version| Model::from_bytes(&Model::frame(version, payload));
    let Ok(model) = read(1).or_else(|_| read(2)) else { return };
    assert!(Model::from_bytes(&model.to_bytes()).is_ok());
    let column = |input: &silvics_forest::Input| {
        let values = match &input.kind {
            InputKind::Dates => Values::Dates(vec![0.0, f64::NAN, 1e9]),
            _ => Values::Numbers(vec![0.0, f64::NAN, 1e9]),
        };
        Column { name: input.name.clone(), values }
    };
    if let Ok(table) = Table::new(model.inputs.iter().map(column).collect()) {
        assert_eq!(model.means(&table, &RUNTIME).unwrap().values.len(), 3 * model.outputs());
    }
});
