//! The page's two charts, in SVG. Only numbers and our own words go into them.

use argosmith_size::{Counts, HOURS, Pool, Scenario};

use super::words::{self, DAYS};

const LEFT: f64 = 56.0;
const RIGHT: f64 = 876.0;
const TOP: f64 = 34.0;
const BOTTOM: f64 = 244.0;
const CURRENT: &str = "#bc4c00";
const PROPOSED: &str = "#1a7f37";
const MEAN: &str = "#54aeff";
const PEAK: &str = "#cce8ff";
const GREY: &str = "#818b98";

/// From zero to a round number that is at least `highest`.
struct Axis {
    step: f64,
    ticks: u32,
}

impl Axis {
    fn to(highest: f64) -> Axis {
        let highest = highest.max(4.0);
        let unit = 10_f64.powf((highest / 5.0).log10().floor());
        let mut steps = [1.0, 2.0, 5.0].into_iter().map(|times| times * unit);
        let step = steps
            .find(|step| step * 6.0 >= highest)
            .unwrap_or(unit * 10.0);
        Axis {
            step,
            ticks: (highest / step).ceil() as u32,
        }
    }

    fn values(&self) -> impl Iterator<Item = f64> {
        (0..=self.ticks).map(|tick| f64::from(tick) * self.step)
    }

    fn share(&self, value: f64) -> f64 {
        value / (self.step * f64::from(self.ticks))
    }

    fn x(&self, value: f64) -> f64 {
        LEFT + (RIGHT - LEFT) * self.share(value)
    }

    fn y(&self, value: f64) -> f64 {
        BOTTOM - (BOTTOM - TOP) * self.share(value)
    }

    fn grid(&self) -> String {
        let line = |value| {
            let y = self.y(value);
            path(&format!("M{LEFT} {y:.1}H{RIGHT}"), "#e6eaef", "")
                + &label(LEFT - 6.0, y + 4.0, "end", &value.to_string())
        };
        self.values().map(line).collect()
    }
}

const DASHED: &str = r#"stroke-dasharray="4 3""#;

fn path(points: &str, colour: &str, style: &str) -> String {
    format!(
        "<path d=\"{points}\" fill=\"none\" stroke=\"{colour}\" stroke-width=\"1.5\" {style}/>\n"
    )
}

fn label(x: f64, y: f64, anchor: &str, text: &str) -> String {
    format!("<text x=\"{x:.1}\" y=\"{y:.1}\" text-anchor=\"{anchor}\">{text}</text>\n")
}

fn frame(title: &str, legend: &[(&str, &str, &str)], body: &str) -> String {
    let mut svg = format!(
        "<svg viewBox=\"0 0 900 284\" width=\"900\" height=\"284\" role=\"img\" aria-label=\"{title}\">\n"
    );
    let mut x = LEFT;
    for (colour, style, name) in legend {
        svg += &(path(&format!("M{x} 13h18m0 1.5h-18"), colour, style)
            + &label(x + 23.0, 18.0, "start", name));
        x += 46.0 + 6.5 * name.len() as f64;
    }
    svg + body + "</svg>\n"
}

/// Each scenario that is worth drawing, with its colour.
fn scenarios(pool: &Pool) -> impl Iterator<Item = (&Scenario, &'static str)> {
    let proposed = pool
        .proposed
        .config
        .is_some()
        .then_some((&pool.proposed, PROPOSED));
    [(&pool.current, CURRENT)].into_iter().chain(proposed)
}

pub fn demand(pool: &Pool) -> String {
    let counts = scenarios(pool).flat_map(|(it, _)| it.counts_by_hour.iter().flatten());
    let counts = counts.map(|it| f64::from(it.max.unwrap_or(it.min)));
    let peaks = pool
        .demand_by_hour
        .iter()
        .flatten()
        .map(|it| it.peak as f64);
    let axis = Axis::to(counts.chain(peaks).fold(0.0, f64::max));
    let width = (RIGHT - LEFT) / HOURS as f64;
    // Each hour's left edge, and its place in the report.
    let hours = || {
        let hours = DAYS.into_iter().flat_map(|(_, first)| first..first + 24);
        hours
            .enumerate()
            .map(|(shown, hour)| (LEFT + shown as f64 * width, hour))
    };
    let mut body = axis.grid();
    for ((x, _), (name, _)) in hours().step_by(24).zip(DAYS) {
        body += &path(&format!("M{x:.1} {TOP}V{}", BOTTOM + 6.0), "#e6eaef", "");
        body += &label(x + 12.0 * width, BOTTOM + 18.0, "middle", name);
    }
    for (x, hour) in hours() {
        let Some(demand) = pool.demand_by_hour[hour] else {
            continue;
        };
        let (mean, peak) = (demand.mean, demand.peak);
        body += &format!(
            "<g><title>{:02}:00: mean {mean:.1}, peak {peak}</title>",
            hour % 24
        );
        for (value, colour) in [(peak as f64, PEAK), (mean, MEAN)] {
            let y = axis.y(value);
            body += &format!(
                r#"<rect x="{x:.1}" y="{y:.1}" width="{width:.2}" height="{:.1}" fill="{colour}"/>"#,
                BOTTOM - y
            );
        }
        body += "</g>\n";
    }
    for (scenario, colour) in scenarios(pool) {
        let steps = |bound: fn(Counts) -> Option<u32>| {
            let (mut points, mut pen) = (String::new(), 'M');
            for (x, hour) in hours() {
                let count = scenario.counts_by_hour[hour].and_then(bound);
                points.extend(
                    count.map(|it| format!("{pen}{x:.1} {:.1}h{width:.2}", axis.y(it.into()))),
                );
                pen = if count.is_some() { 'L' } else { 'M' };
            }
            points
        };
        body += &(path(&steps(|it| it.max), colour, "")
            + &path(&steps(|it| Some(it.min)), colour, DASHED));
    }
    let legend = [
        (MEAN, "", "mean jobs"),
        (PEAK, "", "peak"),
        (CURRENT, "", "maximum now"),
        (CURRENT, DASHED, "minimum now"),
        (PROPOSED, "", "proposed maximum"),
        (PROPOSED, DASHED, "proposed minimum"),
    ];
    frame(
        "Demand against capacity",
        &legend[..2 + 2 * scenarios(pool).count()],
        &body,
    )
}

pub fn cost(pool: &Pool, target: f64) -> String {
    let curve = pool.curve.iter().filter_map(|it| {
        Some((
            it.p95_wait_seconds?,
            it.cost.unwrap_or(it.runner_hours),
            it.min,
        ))
    });
    let marks = scenarios(pool).filter_map(|(Scenario { outcome: it, .. }, colour)| {
        Some((
            it.waits.p95_wait_seconds?,
            it.cost.unwrap_or(it.runner_hours),
            colour,
        ))
    });
    let (curve, marks) = (Vec::from_iter(curve), Vec::from_iter(marks));
    let all = || {
        curve
            .iter()
            .map(|it| (it.0, it.1))
            .chain(marks.iter().map(|it| (it.0, it.1)))
    };
    let across = Axis::to(all().map(|it| it.0).fold(target, f64::max) * 1.05);
    let up = Axis::to(all().map(|it| it.1).fold(0.0, f64::max));
    let mut body = up.grid();
    body.extend(
        across
            .values()
            .map(|it| label(across.x(it), BOTTOM + 18.0, "middle", &words::time(it))),
    );
    let unit = if pool.runner_hourly_price.is_some() {
        "Cost"
    } else {
        "Runner-hours"
    };
    body += &label(
        (LEFT + RIGHT) / 2.0,
        BOTTOM + 36.0,
        "middle",
        &format!("{unit}, by p95 wait"),
    );
    body += &path(
        &format!("M{:.1} {TOP}V{BOTTOM}", across.x(target)),
        GREY,
        DASHED,
    );
    let dot = |wait: f64, cost: f64, radius: u8, colour: &str, title: &str| {
        let (x, y, wait) = (across.x(wait), up.y(cost), words::time(wait));
        format!(
            "<circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"{radius}\" fill=\"{colour}\"><title>{title}{wait}, {cost:.1}</title></circle>\n"
        )
    };
    let points = curve
        .iter()
        .map(|it| format!("{:.1} {:.1}", across.x(it.0), up.y(it.1)));
    if !curve.is_empty() {
        body += &path(&format!("M{}", Vec::from_iter(points).join("L")), MEAN, "");
    }
    body.extend(
        curve
            .iter()
            .map(|(wait, cost, min)| dot(*wait, *cost, 3, MEAN, &format!("minimum {min}: "))),
    );
    body.extend(
        marks
            .iter()
            .map(|(wait, cost, colour)| dot(*wait, *cost, 6, colour, "")),
    );
    let legend = [
        (GREY, DASHED, "target"),
        (MEAN, "", "constant minimums"),
        (CURRENT, "", "now"),
        (PROPOSED, "", "proposed"),
    ];
    frame(
        "Cost against wait",
        &legend[..2 + scenarios(pool).count()],
        &body,
    )
}
