//! Steps the same scenes in Ninepin and in Rapier, and prints the ratio of their times.

mod engines;
mod scenes;

use clap::Parser;
use engines::{Engine, Ninepin, Rapier};
use scenes::Scene;
use std::time::Instant;

/// The engines take turns of this many ticks, so that a slow spell of the machine hits both.
const TURN: usize = 20;

/// Times one step of each scene, in each engine, on one thread.
#[derive(Parser)]
struct Options {
    /// Ticks to time, after one turn that is not.
    #[arg(long, default_value_t = 300)]
    ticks: usize,
    /// Run only the scenes whose name contains this.
    #[arg(default_value = "")]
    only: String,
}

fn main() {
    let options = Options::parse();
    println!("SIMD back end: {}\n", ninepin_fixed::Simd::best().name());
    println!("| Scene | Ninepin | Rapier | Ratio | Ninepin's sag | Rapier's sag |");
    println!("| --- | --- | --- | --- | --- | --- |");
    for scene in scenes::all().iter().filter(|scene| scene.name.contains(&options.only)) {
        let [(ours, our_sag), (theirs, their_sag)] = measure(scene, options.ticks);
        println!(
            "| {} | {ours:.2} ms | {theirs:.2} ms | {:.2} | {our_sag:.0} mm | {their_sag:.0} mm |",
            scene.name,
            ours / theirs
        );
    }
}

/// For each engine, the median step in milliseconds and the furthest that a box sank in millimetres.
fn measure(scene: &Scene, ticks: usize) -> [(f64, f64); 2] {
    let mut runs: [(Box<dyn Engine>, Vec<f64>); 2] =
        [(Box::new(Ninepin::new(scene)), Vec::new()), (Box::new(Rapier::new(scene)), Vec::new())];
    for _ in 0..=ticks.div_ceil(TURN).max(1) {
        for (engine, times) in &mut runs {
            for _ in 0..TURN {
                let start = Instant::now();
                engine.step();
                times.push(start.elapsed().as_secs_f64() * 1000.0);
            }
        }
    }
    runs.map(|(engine, mut times)| {
        assert_eq!(engine.awake(), scene.boxes.len(), "every box must be awake");
        let timed = &mut times[TURN..];
        timed.sort_by(f64::total_cmp);
        let sags =
            scene.boxes.iter().zip(engine.heights()).map(|(start, height)| start[1] - height);
        (timed[timed.len() / 2], sags.fold(0.0, f64::max) * 1000.0)
    })
}
