//! Runner counts that follow the time of the week.

use crate::{CountRange, Image, List, TimeZone, invalid};

kind! {
    /// Other runner counts for parts of the week. At all other times the pool's `runners` apply.
    ///
    /// CronJobs set both counts at each change and every 15 minutes, so a missed run, a first install
    /// or a manual edit is put right within that time.
    block Schedule = schedule {
        /// The zone that the times are in. They follow its daylight saving.
        time_zone: TimeZone [required],
        /// The periods, which must not overlap.
        periods: List<Period> [required],
        /// Stops the schedule, so that the pool's `runners` apply at all times.
        suspended: bool,
        /// An image whose entry point is `kubectl`. Default: `registry.k8s.io/kubectl`, at the
        /// cluster's Kubernetes version if that is given.
        image: Image,
    }
}

kind! {
    /// A part of the week: `period!(days = "mon-fri", from = "08:00", to = "18:00", runners = 5..=25)`.
    block Period = period {
        /// The days on which it starts. Default: every day.
        days: Days,
        /// When it starts. Default: `"00:00"`.
        from: TimeOfDay,
        /// When it ends: on the next day, if this is not after `from`. Default: `"24:00"`.
        to: TimeOfDay,
        /// The fewest and the most runners in it. `5..` keeps the pool's maximum.
        runners: CountRange [required],
    }
}

text! {
    /// Days of the week: `"mon-fri"`, `"sat,sun"`, `"sun-thu"`.
    Days => |text| match Days::parse(text) {
        Some(_) => Ok(()),
        None => invalid(
            format!("{text:?} is not a list of days"),
            r#"use mon, tue, wed, thu, fri, sat and sun, like "mon-fri" or "sat,sun""#,
        ),
    };
    /// A time on the 24-hour clock, from `"00:00"` to `"24:00"`.
    TimeOfDay => |text| match TimeOfDay::minutes(text) {
        Some(_) => Ok(()),
        None => invalid(format!("{text:?} is not a time of day"), r#"use the 24-hour clock, like "08:00" or "17:30""#),
    };
}

impl Days {
    /// The days that `text` names, with Sunday as 0.
    pub fn parse(text: &str) -> Option<Vec<usize>> {
        const NAMES: [&str; 7] = [
            "sunday",
            "monday",
            "tuesday",
            "wednesday",
            "thursday",
            "friday",
            "saturday",
        ];
        let day = |word: &str| {
            let word = word.trim().to_ascii_lowercase();
            NAMES
                .iter()
                .position(|name| word.len() >= 3 && name.starts_with(&word))
        };
        let mut days = Vec::new();
        for part in text.split(',') {
            let (first, last) = part.split_once('-').unwrap_or((part, part));
            let (first, last) = (day(first)?, day(last)?);
            days.extend((0..=(last + 7 - first) % 7).map(|offset| (first + offset) % 7));
        }
        Some(days)
    }
}

impl TimeOfDay {
    /// The minutes since midnight.
    pub fn minutes(text: &str) -> Option<usize> {
        let (hour, minute) = text
            .split_once(':')
            .filter(|(_, minute)| minute.len() == 2)?;
        let (hour, minute) = (hour.parse::<u8>().ok()?, minute.parse::<u8>().ok()?);
        let total = usize::from(hour) * 60 + usize::from(minute);
        (minute < 60 && total <= 24 * 60).then_some(total)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn days_wrap_round_the_week() {
        assert_eq!(Days::parse("Fri - Monday, wed"), Some(vec![5, 6, 0, 1, 3]));
        assert_eq!(Days::parse("mon-"), None);
        assert_eq!(Days::parse("1-5"), None);
    }

    #[test]
    fn times_are_on_the_24_hour_clock() {
        let minutes = ["8:05", "24:00", "24:01", "8:5", "8am", "08:60"].map(TimeOfDay::minutes);
        assert_eq!(minutes, [Some(485), Some(1440), None, None, None, None]);
    }
}
