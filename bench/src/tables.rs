//! The results as Markdown.

use crate::SceneRun;
use crate::targets::Target;
use crate::worker::Outcome;

fn table(head: &[&str], rows: impl Iterator<Item = Vec<String>>) {
    for (index, row) in rows.enumerate() {
        if index == 0 {
            println!("\n| {} |\n|{}", head.join(" | "), " --- |".repeat(head.len()));
        }
        println!("| {} |", row.join(" | "));
    }
}

/// To about three figures.
fn figure(value: f64) -> String {
    let digits = [100.0, 10.0, 1.0].into_iter().filter(|&bound| value < bound).count();
    format!("{value:.digits$}")
}

/// One figure for each engine.
fn each(run: &SceneRun, of: fn(&Outcome) -> Option<f64>, digits: usize) -> String {
    let figures = run.engines.iter().map(|it| of(it).map(|value| format!("{value:.digits$}")));
    figures.collect::<Option<Vec<_>>>().map(|figures| figures.join(" / ")).unwrap_or_default()
}

pub fn print(runs: &[SceneRun], targets: &[Target]) {
    let head = ["Median step, ms", "Ninepin", "Rapier", "Box3D", "Over Rapier", "Over Box3D"];
    table(
        &head,
        runs.iter().map(|run| {
            let (times, ratios) = (
                run.engines.iter().map(|it| figure(it.median)),
                run.ratios.map(|it| format!("{it:.2}")),
            );
            [run.about.into()].into_iter().chain(times).chain(ratios).collect()
        }),
    );

    let head = [
        "Ninepin / Rapier / Box3D",
        "Peak MB",
        "Sag, mm",
        "Overlap, mm",
        "Joint stretch, mm",
        "Lost",
        "Awake",
    ];
    table(
        &head,
        runs.iter().map(|run| {
            vec![
                run.about.into(),
                each(run, |it| it.megabytes, 0),
                each(run, |it| it.quality.sag, 1),
                each(run, |it| Some(it.quality.overlap), 1),
                each(run, |it| it.quality.stretch, 1),
                each(run, |it| Some(it.quality.lost as f64), 0),
                each(run, |it| Some(it.awake as f64), 0),
            ]
        }),
    );

    let stages = runs.iter().take(1).flat_map(|run| &run.engines[0].stages).map(|stage| &*stage.0);
    table(
        &Vec::from_iter(["Ninepin's stages, ms"].into_iter().chain(stages)),
        runs.iter().map(|run| {
            let times = run.engines[0].stages.iter().map(|stage| format!("{:.2}", stage.1));
            [run.about.into()].into_iter().chain(times).collect()
        }),
    );

    table(
        &["Measure", "Of", "Ratio", "Target", "Holds"],
        targets.iter().map(|it| {
            let bound = format!("{} {}", if it.is_least { "≥" } else { "≤" }, it.bound);
            vec![
                it.measure.clone(),
                it.of.clone(),
                format!("{:.2}", it.ratio),
                bound,
                if it.holds { "yes" } else { "NO" }.into(),
            ]
        }),
    );
}
