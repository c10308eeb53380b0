//! One engine on one scene, in a process of its own, so that its peak memory is its alone.
//!
//! The workers of a scene take turns, so that a slow spell of the machine hits them all.

use crate::quality::{self, Quality};
use crate::{engines, median, scenes};
use serde::{Deserialize, Serialize};
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::time::Instant;

/// How many ticks a turn has. The first turn is not timed.
const TURN: usize = 20;

#[derive(Clone, Serialize, Deserialize)]
pub struct Job {
    pub engine: String,
    pub scene: String,
    pub threads: usize,
    /// Whether each stage is timed too. Threads are then woken for each stage, which a game's step does not do.
    pub has_stages: bool,
}

/// Times are in milliseconds.
#[derive(Clone, Serialize, Deserialize)]
pub struct Outcome {
    pub engine: String,
    pub median: f64,
    pub mean: f64,
    /// The median of each stage, for an engine that tells of them.
    pub stages: Vec<(String, f64)>,
    /// The peak of resident memory over that before the world was built, where the system tells.
    pub megabytes: Option<f64>,
    pub awake: usize,
    pub quality: Quality,
}

pub fn run(jobs: &[Job], ticks: usize) -> Vec<Outcome> {
    let mut workers = Vec::from_iter(jobs.iter().map(|job| {
        let mut command = Command::new(std::env::current_exe().expect("this program has a path"));
        command.arg("--worker").arg(serde_json::to_string(job).expect("it is plain data"));
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("it starts");
        let lines = BufReader::new(child.stdout.take().expect("it is piped")).lines();
        (child, lines.map(|line| line.expect("it prints text")))
    }));
    workers.iter_mut().for_each(|(_, lines)| _ = lines.next());
    for _ in 0..=ticks.div_ceil(TURN).max(1) {
        for (child, lines) in &mut workers {
            writeln!(child.stdin.as_mut().expect("it is piped")).expect("the worker lives");
            lines.next();
        }
    }
    let finish = |(mut child, mut lines): (std::process::Child, _)| {
        drop(child.stdin.take());
        let last: String = Iterator::next(&mut lines).expect("the worker lives");
        child.wait().expect("it ends");
        serde_json::from_str(&last).expect("it prints its outcome")
    };
    workers.into_iter().map(finish).collect()
}

/// Takes a turn for each line of input, and prints its outcome at the end of that.
pub fn work(job: &Job) {
    let scene = scenes::named(&job.scene);
    let before = memory("VmRSS:");
    let mut engine = engines::build(&job.engine, &scene, job.threads);
    let (mut times, mut stages) = (Vec::new(), Vec::<(&str, Vec<f64>)>::new());
    println!();
    for _ in std::io::stdin().lines() {
        for _ in 0..TURN {
            let (start, mut done, mut place) = (Instant::now(), 0.0, 0);
            let elapsed = || start.elapsed().as_secs_f64() * 1000.0;
            let mut after = |stage| {
                stages.extend((place == stages.len()).then(|| (stage, Vec::new())));
                let now = elapsed();
                stages[place].1.push(now - done);
                (done, place) = (now, place + 1);
            };
            engine.step(job.has_stages.then_some(&mut after));
            times.push(elapsed());
        }
        println!();
    }
    let outcome = Outcome {
        engine: job.engine.clone(),
        megabytes: memory("VmHWM:").zip(before).map(|(peak, before)| peak - before),
        mean: times[TURN..].iter().sum::<f64>() / (times.len() - TURN) as f64,
        median: median(&mut times[TURN..]),
        stages: stages
            .iter_mut()
            .map(|(name, times)| (name.to_string(), median(&mut times[TURN..])))
            .collect(),
        awake: engine.awake(),
        quality: quality::of(&scene, &engine.poses()),
    };
    println!("{}", serde_json::to_string(&outcome).expect("it is plain data"));
}

/// One of Linux's figures for this process, in MB.
fn memory(name: &str) -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes =
        status.lines().find_map(|line| line.strip_prefix(name))?.trim().strip_suffix(" kB")?;
    Some(kibibytes.parse::<f64>().ok()? * 1024.0 / 1e6)
}
