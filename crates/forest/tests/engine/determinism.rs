//! The same forest from any threads, vector instructions or units of measure.

use fearless_simd::{Level, Simd};
use proptest::prelude::*;
use silvics_forest::{Error, Forest, Options, Runtime};

use crate::support::{cases, config, dataset, fit, fitted, numbers, regression, runtime, stream};

/// The portable level, and each that this processor has above it.
fn levels() -> Vec<Level> {
    let mut levels = vec![Level::baseline(), Level::new()];
    #[cfg(target_arch = "x86_64")]
    {
        levels.extend(Level::new().as_sse4_2().map(Simd::level));
        levels.extend(Level::new().as_avx2().map(Simd::level));
    }
    levels.dedup_by_key(|level| format!("{level:?}"));
    levels
}

proptest! {
    #![proptest_config(config(40))]

    #[test]
    fn threads_and_vector_instructions_change_no_bit(case in cases(2..1500)) {
        let grow = |runtime: Runtime| Forest::fit(case.data(), &case.options(35, case.predictors.div_ceil(2)), &runtime).unwrap();
        let first = grow(Runtime::new(Some(1)).unwrap());
        for (level, threads) in levels().into_iter().zip([2, 7, 3, 2]) {
            let other = grow(Runtime::new(Some(threads)).unwrap().with_level(level));
            prop_assert_eq!(first.oob(), other.oob());
            prop_assert!((0..35).all(|tree| first.tree(tree) == other.tree(tree) && first.gains(tree).eq(other.gains(tree))));
        }
    }
}

#[test]
fn units_of_measure_do_not_matter() {
    let grow = |unit: f64| {
        let mut random = stream(1);
        let x: Vec<f64> = (0..500).map(|_| random.normal()).collect();
        let y: Vec<f64> = x.iter().map(|x| (x + random.normal()) * unit).collect();
        let columns = vec![numbers("x", x.iter().map(|x| x / unit)), numbers("y", y)];
        let forest =
            fit(columns, &regression(), &Options { trees: Some(20), ..Options::default() });
        fitted(&forest).iter().map(|value| value / unit).collect::<Vec<_>>()
    };
    assert_eq!(grow(1.0), grow(2f64.powi(-100)));
    assert_eq!(grow(1.0), grow(2f64.powi(100)));
}

#[test]
fn a_cancelled_call_stops() {
    let data = dataset(vec![numbers("x", 0..100), numbers("y", 0..100)], &regression()).unwrap();
    let runtime = runtime();
    runtime.monitor().cancel();
    assert!(matches!(Forest::fit(data, &Options::default(), &runtime), Err(Error::Cancelled)));
}
