//! Kubernetes quantities and Go durations.
#![no_main]

use argosmith_model::{Bytes, Duration, Quantity};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let amount = Quantity::parse(text);
    assert!(amount.is_none_or(f64::is_finite));
    assert_eq!(
        Quantity::CHECK(text).is_ok(),
        amount.is_some_and(|amount| amount >= 0.0)
    );
    assert!(Bytes::CHECK(text).is_err() || amount.is_some());
    assert!(Duration::seconds(text).is_none_or(f64::is_finite));
});
