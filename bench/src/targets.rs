//! The ratios that Ninepin is held to.

use crate::worker::{self, Job, Outcome};
use crate::{SceneRun, gameplay, late, mechanisms, movers, rollback, rules, small, systems};
use serde::Serialize;

#[derive(Serialize)]
pub struct Target {
    pub measure: String,
    /// The two figures that the ratio is of, as text.
    pub of: String,
    pub ratio: f64,
    pub bound: f64,
    /// Whether the bound is the least that will do, and not the most.
    pub is_least: bool,
    pub holds: bool,
}

fn at_most(measure: &str, of: String, ratio: f64, bound: f64) -> Target {
    Target { measure: measure.into(), of, ratio, bound, is_least: false, holds: ratio <= bound }
}

fn of_pair(measure: &str, [a, b]: [f64; 2], unit: &str, bound: f64) -> Target {
    let digits = if a < 1.0 { 3 } else { usize::from(a < 100.0) };
    at_most(measure, format!("{a:.digits$} and {b:.digits$} {unit}"), a / b, bound)
}

/// Those that follow from the scenes' own figures.
pub fn of_scenes(runs: &[SceneRun]) -> Vec<Target> {
    let worst = |figure: fn(&Outcome) -> Option<f64>, measure, bound| {
        let ratios = runs.iter().filter_map(|run| {
            Some((figure(&run.engines[0])? / figure(&run.engines[1])?, run.about))
        });
        let worst = ratios.max_by(|a, b| a.0.total_cmp(&b.0));
        worst.map(|(ratio, about)| at_most(measure, about.into(), ratio, bound))
    };
    let logs = runs.iter().map(|run| run.ratios[0].ln());
    let mean = (logs.sum::<f64>() / runs.len() as f64).exp();
    let targets = [
        (!runs.is_empty()).then(|| {
            at_most(
                "Step over Rapier's, geometric mean",
                format!("{} scenes", runs.len()),
                mean,
                1.0,
            )
        }),
        worst(|it| Some(it.median), "Step over Rapier's, at worst", 1.5),
        worst(|it| it.megabytes, "Peak memory over Rapier's, at worst", 1.0),
    ];
    targets.into_iter().flatten().collect()
}

pub fn of_small_things() -> Vec<Target> {
    let target = |(about, trial): (&str, small::Trial)| {
        let ours = trial.in_ninepin();
        let (tuning, theirs) = trial.in_tuned_rapier(&ours);
        let measure = format!("{about}, over Rapier with {tuning}");
        let target = of_pair(&measure, [ours.time, theirs.time], "ms", 1.0);
        Target { of: format!("{}; {ours} and {theirs}", target.of), ..target }
    };
    [("A rack of billiard balls", small::rack()), ("1,000 dice in a tray", small::dice())]
        .map(target)
        .into()
}

pub fn of_rollback() -> Vec<Target> {
    vec![
        of_pair("Rollback frame over Rapier's", rollback::frame(), "ms", 0.8),
        of_pair("Snapshot over Rapier's", rollback::snapshot_bytes(), "bytes a body", 0.25),
        of_pair(
            "100 props among 100,000 asleep, over those alone",
            rollback::among_sleepers(),
            "ms",
            2.0,
        ),
    ]
}

pub fn of_late_inputs() -> Vec<Target> {
    let target = |measure, (times, reused): (_, f64), bound| {
        let target = of_pair(measure, times, "ms", bound);
        Target { of: format!("{}, {:.1}% reused", target.of, reused * 100.0), ..target }
    };
    vec![
        target("A late input's frame over a plain step", late::beside_a_step(), 2.5),
        target("A late input's frame over Rapier's", late::beside_rapier(), 0.25),
        target("In one island, over a full rollback", late::in_one_island(), 1.1),
    ]
}

pub fn of_movers() -> Vec<Target> {
    vec![
        of_pair("A driving car over an awake box", movers::car_in_boxes(), "µs", 15.0),
        of_pair("100 cars on land, over Rapier's", movers::cars_beside_rapier(), "ms", 1.5),
        of_pair("64 walkers on land, over Rapier's", movers::walkers_beside_rapier(), "ms", 0.2),
    ]
}

pub fn of_systems() -> Vec<Target> {
    vec![
        of_pair("200 creatures over 200 boxes", systems::creatures(), "ms", 0.5),
        of_pair("Their worst tick over their median", systems::worst_tick(), "ms", 5.0),
        of_pair("A 32 × 32 cloth in the wind, over 500 boxes", systems::cloth(false), "ms", 1.0),
        of_pair("The same over a ball", systems::cloth(true), "ms", 1.0),
    ]
}

pub fn of_rules() -> Vec<Target> {
    use rules::Space::{Area, Gate, Zone};
    vec![
        of_pair("1,000 moving areas with a tag, over 100", rules::tenfold(Area), "ms", 12.0),
        of_pair("1,000 moving gates over 100", rules::tenfold(Gate), "ms", 12.0),
        of_pair("1,000 moving capture zones over 100", rules::tenfold(Zone), "ms", 12.0),
        of_pair("200 boxes and no rule, over the bare physics", rules::no_rule(), "ms", 1.05),
        of_pair(
            "200 boxes with 10,000 swaying parts, over those alone",
            rules::swaying(false),
            "ms",
            1.05,
        ),
        of_pair("The same if the parts have solids", rules::swaying(true), "ms", 1.05),
    ]
}

fn pair(jobs: [(&str, usize); 2], ticks: usize) -> Vec<Outcome> {
    let job = |(scene, threads): (&str, usize)| Job {
        engine: "Ninepin".into(),
        scene: scene.into(),
        threads,
        has_stages: false,
    };
    worker::run(&jobs.map(job), ticks)
}

pub fn of_mechanisms(ticks: usize) -> Vec<Target> {
    let beside_rapier = |(scene, about): (&str, &str)| {
        let job = |engine: &str| Job {
            engine: engine.into(),
            scene: scene.into(),
            threads: 1,
            has_stages: false,
        };
        let both = worker::run(&["Ninepin", "Rapier"].map(job), ticks);
        let mut target =
            of_pair(&format!("{about}, over Rapier"), [both[0].median, both[1].median], "ms", 1.0);
        if let Some((ours, theirs)) = both[0].quality.stretch.zip(both[1].quality.stretch) {
            target.of += &format!(", stretched {ours:.3} and {theirs:.3} mm");
        }
        target
    };
    let tenfold = |(about, scenes): (&str, [&str; 2])| {
        let both = pair(scenes.map(|scene| (scene, 1)), ticks);
        of_pair(about, [both[0].median, both[1].median], "ms", 12.0)
    };
    let sizes = [
        ("5,000 hinges with motors over 500", ["hinges5000", "hinges500"]),
        ("A chain of 1,000 over one of 100", ["chain1000", "chain100"]),
    ];
    let shared = [
        ("hinges5000", "5,000 hinges with motors"),
        ("carts1000", "1,000 carts"),
        ("chains500", "500 chains"),
    ];
    let shared = shared.map(|scene| two_threads(scene, 1.6, ticks));
    mechanisms::KINDS
        .map(beside_rapier)
        .into_iter()
        .chain(sizes.map(tenfold))
        .chain(shared)
        .collect()
}

pub fn of_scaling(ticks: usize) -> Vec<Target> {
    let both = pair([("pyramids200", 1), ("pyramids20", 1)], ticks);
    let memory = both[0].megabytes.zip(both[1].megabytes);
    let memory =
        memory.map(|(a, b)| of_pair("11,000 boxes over 1,100, memory", [a, b], "MB", 11.0));
    let time =
        of_pair("11,000 boxes over 1,100, time", [both[0].median, both[1].median], "ms", 13.0);
    [time].into_iter().chain(memory).collect()
}

fn two_threads((scene, about): (&str, &str), bound: f64, ticks: usize) -> Target {
    let both = pair([(scene, 1), (scene, 2)], ticks);
    let target = of_pair(
        &format!("One thread over two, {about}"),
        [both[0].median, both[1].median],
        "ms",
        bound,
    );
    Target { is_least: true, holds: target.ratio >= target.bound, ..target }
}

pub fn of_threads(ticks: usize) -> Vec<Target> {
    let scenes = [("pyramid", "base-100 pyramid"), ("pyramids196", "196 pyramids")];
    scenes.map(|scene| two_threads(scene, 1.5, ticks)).into()
}

pub fn of_gameplay() -> Vec<Target> {
    let mut targets = Vec::new();
    for (scene, about) in crate::scenes::MAIN {
        for (rate, bound) in [(120, 2.0), (30, 1.0)] {
            targets.push(of_pair(
                &format!("{about}, at {rate} Hz over 60"),
                gameplay::at_rate(scene, rate),
                "ms",
                bound,
            ));
        }
    }
    targets.extend([
        of_pair("A match of 200 boxes, at 120 Hz over 60", gameplay::match_at_rate(120), "ms", 2.0),
        of_pair("A match of 200 boxes, at 30 Hz over 60", gameplay::match_at_rate(30), "ms", 1.0),
        of_pair("A crater in 2,049 × 2,049 over 129 × 129", gameplay::crater(), "ms", 2.0),
        of_pair("200 boxes with impulses measured, over without", gameplay::impulses(), "ms", 1.5),
        of_pair(
            "A tick and a frame among 100,000 parts at rest, over alone",
            gameplay::frame(),
            "ms",
            2.0,
        ),
    ]);
    targets
}
