//! Runs the same scenes in Ninepin, Rapier and Box3D, and prints their times, memory and quality.

mod engines;
mod gameplay;
mod late;
mod mechanisms;
mod movers;
mod quality;
mod rollback;
mod rules;
mod scenes;
mod small;
mod systems;
mod tables;
mod targets;
mod worker;

use clap::Parser;
use serde::Serialize;
use worker::{Job, Outcome};

/// Prints Markdown tables, and as its last line all the same as JSON.
#[derive(Parser)]
struct Options {
    /// Ticks to time in each scene, after 20 that are not
    #[arg(long, default_value_t = 300)]
    ticks: usize,
    /// Run only these
    #[arg(value_parser = Vec::from_iter(scenes::MAIN.map(|scene| scene.0).into_iter().chain(["small", "mechanisms", "rollback", "late", "props", "vehicles", "systems", "rules", "gameplay", "scaling", "threads"])))]
    only: Vec<String>,
    #[arg(long, hide = true)]
    worker: Option<String>,
}

#[derive(Serialize)]
struct SceneRun {
    scene: &'static str,
    about: &'static str,
    /// Ninepin, Rapier and Box3D.
    engines: Vec<Outcome>,
    /// Ninepin's median over each of the others'.
    ratios: [f64; 2],
}

fn median(values: &mut [f64]) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn main() {
    let Options { ticks, only, worker } = Options::parse();
    if let Some(job) = worker {
        return worker::work(&serde_json::from_str(&job).expect("this program wrote it"));
    }
    let is_wanted = |name: &str| {
        let is_wanted = only.is_empty() || only.iter().any(|wanted| wanted == name);
        is_wanted.then(|| eprintln!("measuring {name}")).is_some()
    };
    let run = |(scene, about): (&'static str, &'static str)| {
        let jobs = engines::NAMES.map(|engine| Job {
            engine: engine.into(),
            scene: scene.into(),
            threads: 1,
            has_stages: true,
        });
        let engines = worker::run(&jobs, ticks);
        SceneRun {
            scene,
            about,
            ratios: [1, 2].map(|k| engines[0].median / engines[k].median),
            engines,
        }
    };
    let runs = Vec::from_iter(scenes::MAIN.into_iter().filter(|scene| is_wanted(scene.0)).map(run));
    let mut targets = targets::of_scenes(&runs);
    targets.extend(is_wanted("small").then(targets::of_small_things).into_iter().flatten());
    targets.extend(
        is_wanted("mechanisms").then(|| targets::of_mechanisms(ticks)).into_iter().flatten(),
    );
    targets.extend(is_wanted("rollback").then(targets::of_rollback).into_iter().flatten());
    targets.extend(is_wanted("late").then(targets::of_late_inputs).into_iter().flatten());
    let props =
        is_wanted("props").then(|| [true, false].map(|reuse| late::props_within(8.0, reuse)));
    targets.extend(is_wanted("vehicles").then(targets::of_movers).into_iter().flatten());
    targets.extend(is_wanted("systems").then(targets::of_systems).into_iter().flatten());
    targets.extend(is_wanted("rules").then(targets::of_rules).into_iter().flatten());
    targets.extend(is_wanted("gameplay").then(targets::of_gameplay).into_iter().flatten());
    targets.extend(is_wanted("scaling").then(|| targets::of_scaling(ticks)).into_iter().flatten());
    targets.extend(is_wanted("threads").then(|| targets::of_threads(ticks)).into_iter().flatten());

    let simd = ninepin_fixed::Simd::best().name();
    println!("Ninepin's back end: {simd}");
    tables::print(&runs, &targets);
    if let Some([with, without]) = props {
        println!("\nAwake props in 8 ms a frame: {with} with reuse, and {without} without");
    }
    println!(
        "\n{}",
        serde_json::json!({ "simd": simd, "ticks": ticks, "scenes": runs, "targets": targets, "props_in_8_ms": props })
    );
}
