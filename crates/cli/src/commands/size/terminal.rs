//! The report as text.

use argosmith_size::{Pool, Report};

use super::words;
use crate::style::{STRONG, printable, wrapped};

const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

fn heading(text: &str) -> String {
    format!("\n{STRONG}{}{STRONG:#}\n", printable(text))
}

fn paragraph(text: &str) -> String {
    wrapped("  ", &printable(text))
}

fn config(pool: &Pool) -> String {
    let Some(fields) = &pool.proposed.config else {
        return String::new();
    };
    format!(
        "\n{}",
        String::from_iter(fields.lines().map(|line| format!("    {line}\n")))
    )
}

pub fn text(report: &Report) -> String {
    let mut text = String::from_iter(words::history(report).iter().map(|line| wrapped("", line)));
    let (unused, used): (Vec<_>, Vec<_>) = report.pools.iter().partition(|it| words::is_unused(it));
    for pool in used {
        text += &(heading(&pool.name) + &paragraph(&words::about(pool)));
        if pool.jobs > 0 {
            text += &format!("\n{}\n{}\n", table(pool), demand(pool));
        }
        text.extend(words::advice(pool).iter().map(|line| paragraph(line)));
        text += &config(pool);
    }
    let mut section = |title, items: Vec<String>| {
        if !items.is_empty() {
            text += &format!("{}{}\n", heading(title), items.concat().trim_end());
        }
    };
    section(
        words::UNUSED,
        unused
            .iter()
            .map(|pool| paragraph(&words::unused(pool)))
            .collect(),
    );
    section(
        words::UNMATCHED,
        words::unmatched(report)
            .map(|line| paragraph(&line))
            .collect(),
    );
    let hosted = |pool| paragraph(&words::hosted(pool)) + &config(pool) + "\n";
    section(words::HOSTED, report.hosted.iter().map(hosted).collect());
    text
}

fn table(pool: &Pool) -> String {
    let rows = words::table(pool);
    let width = |column: usize| rows.iter().map(|row| row[column].len()).max().unwrap_or(0);
    let line = |row: &Vec<String>| {
        let cells = row.iter().enumerate();
        let cells = cells.map(|(column, cell)| format!("  {cell:>0$}", width(column)));
        String::from_iter(cells) + "\n"
    };
    rows.iter().map(line).collect()
}

fn demand(pool: &Pool) -> String {
    let hours = &pool.demand_by_hour;
    let highest = hours.iter().flatten().map(|it| it.mean).fold(0.0, f64::max);
    let mut text = format!(
        "  Jobs at once by hour, in {}; a full bar is a mean of {highest:.1}\n      ",
        pool.time_zone
    );
    text.extend((0..24).step_by(3).map(|hour| format!("{hour:<6}")));
    text += " peak\n";
    for (name, first) in words::DAYS {
        let day = &hours[first..first + 24];
        let bars = day.iter().map(|hour| match hour {
            None => ' ',
            Some(hour) if hour.mean == 0.0 => '·',
            Some(hour) => BARS[((hour.mean / highest * 8.0).ceil() as usize).clamp(1, 8) - 1],
        });
        let peak = day.iter().flatten().map(|hour| hour.peak).max();
        let peak = peak.map_or("-".into(), |peak| peak.to_string());
        text += &format!(
            "  {name} {}{peak:>5}\n",
            String::from_iter(bars.flat_map(|bar| [bar, bar]))
        );
    }
    text
}
