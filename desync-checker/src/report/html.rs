//! Reports as one page of HTML, with no script and nothing to fetch.

use super::junit::escaped;
use super::{Desync, Growth, Report, Trial};

/// A plot's area, in its own units, and the room about it for labels.
const WIDTH: u64 = 440;
const HEIGHT: u64 = 180;
const MARGIN: u64 = 44;

impl Report {
    /// A page that needs no other file, with the differences and plots of how they grow.
    pub fn to_html(&self) -> String {
        let rows = String::from_iter(self.trials.iter().map(|trial| {
            let class =
                if trial.desync.is_none() && trial.error.is_none() { "good" } else { "bad" };
            let [name, about, verdict] =
                [&trial.name, &trial.about, &trial.verdict()].map(|it| escaped(it));
            format!(
                "<tr><td>{name}</td><td>{about}</td><td class=\"{class}\">{verdict}</td></tr>\n"
            )
        }));
        let first = self.trials.iter().position(|it| it.desync.as_ref() == self.desync());
        let sections = self.trials.iter().enumerate().filter_map(|(index, trial)| {
            Some(section(trial, trial.desync.as_ref()?, Some(index) == first))
        });
        let (title, style) = (escaped(&self.subject), include_str!("page.css"));
        format!(
            "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
             <meta name=\"viewport\" content=\"width=device-width\">\n\
             <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
             <title>{title}</title>\n<style>\n{style}</style>\n<h1>{title}</h1>\n\
             <p>It reached tick {}, with the hash <code>{}</code>.</p>\n\
             <table>\n<tr><th>Trial</th><th>Sides a and b</th><th>Outcome</th></tr>\n{rows}</table>\n{}</html>\n",
            self.ticks,
            self.hash,
            String::from_iter(sections),
        )
    }
}

fn section(trial: &Trial, desync: &Desync, is_open: bool) -> String {
    let rows = String::from_iter(desync.differences.iter().map(|difference| {
        let ulps = difference.ulps.map(|ulps| ulps.to_string()).unwrap_or_default();
        let cells = [&difference.path, &difference.a, &difference.b, &ulps].map(|it| escaped(it));
        format!("<tr><td>{}</td></tr>\n", cells.join("</td><td>"))
    }));
    let widest = |at: &Growth| at.widest.as_ref().and_then(|widest| widest.ulps).unwrap_or(0);
    let plots = [
        plot("Values that differ, by tick", &desync.growth, |at| at.count),
        plot("The widest gap in units of the last place, by tick", &desync.growth, widest),
    ];
    format!(
        "<details{}>\n<summary>{}: {}</summary>\n{}<p>Listed: {} of {}.</p>\n<table class=\"values\">\n\
         <tr><th>Path</th><th>a</th><th>b</th><th>Units in the last place</th></tr>\n{rows}</table>\n</details>\n",
        if is_open { " open" } else { "" },
        escaped(&trial.name),
        escaped(&desync.headline()),
        plots.concat(),
        desync.differences.len(),
        desync.count,
    )
}

/// 256 × log₂, in a straight line between powers of two, and one doubling up so that 0 lies below 1.
fn level(value: u64) -> u64 {
    let bits = value.checked_ilog2().map(u64::from);
    bits.map_or(0, |bits| bits * 256 + ((u128::from(value) << 8) >> bits) as u64)
}

/// On a logarithmic scale. Each point has its widest difference as a tooltip.
fn plot(caption: &str, growth: &[Growth], value: impl Fn(&Growth) -> u64) -> String {
    let (Some(first), Some(last)) = (growth.first(), growth.last()) else { return String::new() };
    let decades = growth.iter().map(&value).max().and_then(u64::checked_ilog10).unwrap_or(0) + 1;
    let x = |tick: u64| MARGIN + (tick - first.tick) * WIDTH / (last.tick - first.tick).max(1);
    let y =
        |value: u64| 10 + HEIGHT - level(value) * HEIGHT / level(10_u64.saturating_pow(decades));

    let grid = (0..=decades.min(19)).step_by(decades.div_ceil(6) as usize).map(|power| {
        let (y, label) = (
            y(10_u64.pow(power)),
            if power < 4 { 10_u64.pow(power).to_string() } else { format!("1e{power}") },
        );
        format!(
            "<line x1=\"{MARGIN}\" x2=\"{}\" y1=\"{y}\" y2=\"{y}\"/>\
             <text x=\"{}\" y=\"{}\" text-anchor=\"end\">{label}</text>",
            MARGIN + WIDTH,
            MARGIN - 6,
            y + 4,
        )
    });
    let ticks = [first.tick, first.tick.midpoint(last.tick), last.tick].map(|tick| {
        format!(
            "<text x=\"{}\" y=\"{}\" text-anchor=\"middle\">{tick}</text>",
            x(tick),
            HEIGHT + 28
        )
    });
    let line = growth.iter().map(|at| format!("{},{} ", x(at.tick), y(value(at))));
    let dots = growth.iter().map(|at| {
        let widest = at.widest.as_ref().map(|widest| escaped(&format!("; widest: {widest}")));
        format!(
            "<circle cx=\"{}\" cy=\"{}\" r=\"2\"><title>tick {}: {}{}</title></circle>",
            x(at.tick),
            y(value(at)),
            at.tick,
            value(at),
            widest.unwrap_or_default(),
        )
    });
    format!(
        "<figure><figcaption>{caption}</figcaption><svg role=\"img\" aria-label=\"{caption}\" \
         viewBox=\"0 0 {} {}\">{}{}<polyline points=\"{}\"/>{}</svg></figure>\n",
        WIDTH + 2 * MARGIN,
        HEIGHT + MARGIN,
        String::from_iter(grid),
        ticks.concat(),
        String::from_iter(line),
        String::from_iter(dots),
    )
}
