//! The report as one page, with no script and nothing to fetch.

use argosmith_size::{Pool, Report};

use super::{charts, words};
use crate::style::html;

const HEAD: &str = r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Runner counts</title>
<style>
body { font: 15px/1.5 system-ui, sans-serif; color: #1f2328; background: #fff; max-width: 900px; margin: 2em auto; padding: 0 1em }
h2 { border-top: 1px solid #d1d9e0; padding-top: 1em; margin-top: 1.5em }
h3 { font-size: 1em; margin-bottom: 0 }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .2em .7em; text-align: right; border-bottom: 1px solid #d1d9e0 }
th:first-child, td:first-child { text-align: left; padding-left: 0 }
pre { background: #f6f8fa; padding: 1em; overflow-x: auto; font-size: 13px }
svg { max-width: 100% }
svg text { font-size: 12px; fill: #59636e }
</style>
<h1>Runner counts</h1>
"#;

fn element(name: &str, text: &str) -> String {
    format!("<{name}>{}</{name}>\n", html(text))
}

/// A paragraph of our own words, which set code in backticks.
fn with_code(text: &str) -> String {
    let part = |(index, part): (usize, &str)| match index % 2 {
        0 => html(part),
        _ => format!("<code>{}</code>", html(part)),
    };
    format!(
        "<p>{}</p>\n",
        String::from_iter(text.split('`').enumerate().map(part))
    )
}

fn config(pool: &Pool) -> String {
    pool.proposed
        .config
        .as_ref()
        .map_or(String::new(), |fields| {
            format!(
                "<pre>{}</pre>\n",
                Vec::from_iter(fields.lines().map(html)).join("\n")
            )
        })
}

fn table(rows: &[Vec<String>]) -> String {
    let row = |(index, cells): (usize, &Vec<String>)| {
        let name = if index == 0 { "th" } else { "td" };
        format!(
            "<tr>{}</tr>\n",
            String::from_iter(cells.iter().map(|cell| element(name, cell)))
        )
    };
    format!(
        "<table>\n{}</table>\n",
        String::from_iter(rows.iter().enumerate().map(row))
    )
}

fn section(report: &Report, pool: &Pool) -> String {
    let mut page = element("h2", &pool.name) + &with_code(&words::about(pool));
    if pool.jobs > 0 {
        page += &table(&words::table(pool));
    }
    page.extend(words::advice(pool).iter().map(|line| with_code(line)));
    page += &config(pool);
    if pool.jobs == 0 {
        return page;
    }
    page += &element(
        "h3",
        &format!("Demand against capacity, in {}", pool.time_zone),
    );
    page += &charts::demand(pool);
    page += &(element("h3", "Cost against wait") + &charts::cost(pool, report.target_wait_seconds));
    let mut rows = vec![["Job", "Queued at", "Wait"].map(String::from).into()];
    let slowest = pool.slowest.iter();
    rows.extend(slowest.map(|job| {
        vec![
            job.name.clone(),
            job.created_at.clone(),
            words::time(job.wait_seconds),
        ]
    }));
    page + &element("h3", "The longest observed waits") + &table(&rows)
}

pub fn page(report: &Report) -> String {
    let mut page = HEAD.to_owned();
    page.extend(words::history(report).iter().map(|line| element("p", line)));
    let (unused, used): (Vec<_>, Vec<_>) = report.pools.iter().partition(|it| words::is_unused(it));
    page.extend(used.iter().map(|pool| section(report, pool)));
    let mut list = |title, items: Vec<String>| {
        if !items.is_empty() {
            page += &(element("h2", title) + &items.concat());
        }
    };
    list(
        words::UNUSED,
        unused
            .iter()
            .map(|pool| element("p", &words::unused(pool)))
            .collect(),
    );
    list(
        words::UNMATCHED,
        words::unmatched(report)
            .map(|line| element("p", &line))
            .collect(),
    );
    let hosted = |pool| element("p", &words::hosted(pool)) + &config(pool);
    list(words::HOSTED, report.hosted.iter().map(hosted).collect());
    page + "</html>\n"
}
