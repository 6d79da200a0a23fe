//! Cron schedules.
#![no_main]

use argosmith_model::Cron;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(cron) = Cron::parse(text) else { return };
    for (bits, first, last) in [
        (cron.minutes, 0, 59),
        (cron.hours, 0, 23),
        (cron.days, 1, 31),
        (cron.months, 1, 12),
        (cron.weekdays, 0, 6),
    ] {
        assert!(bits.trailing_zeros() >= first && bits.ilog2() <= last);
    }
});
