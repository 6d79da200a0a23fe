//! How long ago something happened.

use std::time::{SystemTime, UNIX_EPOCH};

pub const DAY: i64 = 24 * 60 * 60;

/// Seconds since 1970.
pub fn now() -> i64 {
    SystemTime::now()
        .duration_since(UNIX_EPOCH)
        .map_or(0, |since| since.as_secs() as i64)
}

/// Reads a date, or a time as Kubernetes writes it: `2026-01-31T12:00:00Z`.
pub fn parse(text: &str) -> Option<i64> {
    let mut parts = text
        .split(['-', 'T', ':', 'Z'])
        .map(|part| part.parse::<u16>().ok().map(i64::from));
    let mut next = || parts.next().flatten();
    let (year, month, day) = (next()?, next()?, next()?);
    // Years start in March here, which puts the leap day last.
    let (year, month) = if month > 2 {
        (year, month - 3)
    } else {
        (year - 1, month + 9)
    };
    let days =
        year * 365 + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 + day - 719_469;
    Some(
        days * DAY
            + [3600, 60, 1]
                .map(|unit| unit * next().unwrap_or(0))
                .iter()
                .sum::<i64>(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_dates_and_times() {
        assert_eq!(parse("1970-01-01"), Some(0));
        assert_eq!(parse("2024-02-29T23:59:58Z"), Some(1_709_251_198));
        assert_eq!(parse(""), None);
    }
}
