//! Records an hour of bowling by eight bots, and measures its size, seeking, scrubbing and the track.

use ninepin::replay::{Info, Playback, Recorder, Track};
use ninepin::state::{Digest, to_bytes};
use ninepin::{Fx, Game, Match, Player, Random, Simulation, Stock, TickInputs};
use std::collections::BTreeMap;
use std::fs::File;
use std::time::{Duration, Instant};

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

const HOUR: u64 = 216_000;
const SEEKS: usize = 200;

/// What playing from the start gives: the hash of all the bytes of some ticks' states, and how many bodies moved
/// on each tick, summed.
struct Truth {
    states: BTreeMap<u64, Digest>,
    moving: u64,
}

fn digest(game: &Match) -> Digest {
    Digest::of(&to_bytes(&game.save()))
}

fn record(world: &str, ticks: u64, wanted: &[u64], file: &File) -> Outcome<Truth> {
    let (mut game, mut inputs, mut random) =
        (<Match>::load(world)?, TickInputs::default(), Random::new(1));
    let mut recorder = Recorder::new(file, world.as_bytes(), &game, &inputs, Default::default())?;
    let mut truth = Truth { states: BTreeMap::new(), moving: 0 };
    for tick in 1..=ticks {
        inputs = inputs.next();
        for player in (0..8).filter_map(Player::new) {
            let mut input = inputs.get(player).cloned().unwrap_or_default();
            game.game().bot(game.scene(), player, &mut input, &mut random);
            inputs.set(player, input);
        }
        let before = Vec::from_iter(game.scene().parts().map(|part| part.pose()));
        game.step(&inputs);
        recorder.record(&game, &inputs)?;
        truth.moving += game
            .scene()
            .parts()
            .zip(before)
            .filter(|(part, before)| part.pose() != *before)
            .count() as u64;
        truth.states.extend(wanted.contains(&tick).then(|| (tick, digest(&game))));
    }
    recorder.finish()?;
    Ok(truth)
}

/// The worst error of the track in metres and in radians, over all of a replay.
fn worst_errors(path: &std::path::Path) -> Outcome<[Fx; 2]> {
    let (mut playback, mut track) =
        (Playback::<Match, _>::open(File::open(path)?)?, Track::open(File::open(path)?)?);
    let mut worst = [Fx::ZERO; 2];
    while playback.step()? && track.step()? {
        for part in playback.simulation().scene().parts() {
            let error = track
                .thing(part.id())
                .ok_or("a part is not in the track")?
                .pose()
                .relative_to(part.pose());
            worst = [
                worst[0].max(error.at.length()),
                worst[1].max(error.rotation.to_rotation_vector().length()),
            ];
        }
    }
    Ok(worst)
}

/// The median and the longest.
fn timed(ticks: &[u64], mut work: impl FnMut(u64) -> Outcome<()>) -> Outcome<String> {
    let time = |&tick: &u64| {
        let began = Instant::now();
        work(tick).map(|()| began.elapsed())
    };
    let mut times = ticks.iter().map(time).collect::<Outcome<Vec<Duration>>>()?;
    times.sort();
    Ok(format!("{:.1?}; {:.1?}", times[times.len() / 2], times[times.len() - 1]))
}

fn measure(name: &str, world: &str, ticks: u64) -> Outcome<()> {
    let (file, mut random) = (tempfile::NamedTempFile::new()?, Random::new(2));
    let wanted = Vec::from_iter((0..SEEKS).map(|_| 1 + u64::from(random.below(ticks as u32))));
    let mut truth = None;
    let recording =
        allocation_counter::measure(|| truth = Some(record(world, ticks, &wanted, file.as_file())));
    let (truth, open) = (truth.ok_or("nothing was recorded")??, || File::open(file.path()));
    let bytes = Info::read(open()?)?.bytes;

    let (mut playback, mut track) = (Playback::<Match, _>::open(open()?)?, Track::open(open()?)?);
    let mut seeks = None;
    let mut seek = |tick| {
        playback.seek(tick)?;
        if digest(playback.simulation()) == truth.states[&tick] {
            Ok(())
        } else {
            Err(format!("tick {tick} is wrong").into())
        }
    };
    let seeking = allocation_counter::measure(|| seeks = Some(timed(&wanted, &mut seek)));
    let (seeks, scrubs) =
        (seeks.ok_or("nothing was sought")??, timed(&wanted, |tick| Ok(track.seek(tick)?))?);
    let [metres, radians] = worst_errors(file.path())?;
    let hundredths = bytes.track * 100 / truth.moving;

    println!("\n| {name} | |\n| --- | --- |");
    println!(
        "| In all, kB; of that keyframes, log, track | {}; {}, {}, {} |",
        bytes.all / 1_000,
        bytes.keyframes / 1_000,
        bytes.log / 1_000,
        bytes.track / 1_000
    );
    println!("| Log and hashes, bytes a second | {} |", bytes.log * 60 / ticks);
    println!(
        "| Track, bytes for each moving body a tick | {}.{:02} |",
        hundredths / 100,
        hundredths % 100
    );
    println!(
        "| Its worst error | {:.2} mm, {:.2}° |",
        (metres * 1_000).to_f64(),
        (radians * 180 / Fx::PI).to_f64()
    );
    println!(
        "| {SEEKS} seeks, each to the exact state: median; longest | {seeks} |\n| The same on the track | {scrubs} |"
    );
    println!(
        "| Most memory, kB: recording; seeking | {}; {} |",
        recording.bytes_max / 1_000,
        seeking.bytes_max / 1_000
    );
    Ok(())
}

fn main() -> Outcome<()> {
    measure("An hour of bowling", Stock::WORLDS[0].text, HOUR)?;
    measure("Five minutes of bowling", Stock::WORLDS[0].text, HOUR / 12)?;
    measure("Five minutes of the pyramid", Stock::WORLDS[1].text, HOUR / 12)
}
