//! Matches over real QUIC on loopback: what a crowd costs, what a frozen or killed player costs the
//! others, and how long joining takes.

use ninepin::net::{
    Client, ClientOptions, ClientStats, Conditions, Host, HostOptions, HostStats, InputsOnly,
    Listen, Relay, Traffic,
};
use ninepin::{Axis, Fx, Input, Match, PlayerInput, Random, Simulation, Vec3, fx};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{scope, sleep};
use std::time::{Duration, Instant};

type Outcome<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

const PLAYERS: u64 = 16;
const PREDICTING: u64 = 2;
const SECONDS: u64 = 30;
/// Figures are counted from this tick on.
const SETTLED: u64 = 120;

/// Stacks of five crates. The awake ones cannot sleep, and a ball is thrown among them.
fn world(props: u32, awake: u32) -> String {
    let head = r#"
        start = { at = [0, 0, -12] }
        part.floor = { at = [0, -0.5, 0], solid = { shape = "box", size = [200, 1, 200] } }
        part.ball = { at = [0, 0.3, -8], solid = { shape = "sphere", radius = 0.3 }, body = { mass = 20 } }
        design.crate = { solid = { shape = "box", size = [1, 1, 1] }, body = { mass = 20 } }
        action.throw = { throw = { part = "ball", speed = 12 } }
    "#;
    let crates = (0..props).map(|k| {
        let (x, y, z) = (k / 5 % 10 * 3, k % 5, k / 50 * 3 + if k < awake { 0 } else { 30 });
        format!(
            "part.crate{k} = {{ copy = 'crate', at = [{}, {y}.5, {z}], body.can_sleep = {} }}\n",
            x as i32 - 14,
            k >= awake
        )
    });
    String::from(head) + &String::from_iter(crates)
}

#[derive(Clone, Copy, PartialEq)]
enum Trouble {
    None,
    /// One player freezes for 10 seconds, and another's packets stop for good.
    FrozenAndKilled,
}

struct Played {
    stats: ClientStats,
    /// Since it settled.
    stalls: u64,
    bytes_a_second: [u64; 2],
}

/// Its stick and its aim change on every sixth tick, and now and then it throws.
fn play<S: Simulation<Input = PlayerInput>>(
    mut client: Client<S>,
    seed: u64,
    throw: PlayerInput,
    freezes: bool,
) -> Played {
    let (mut random, mut input, mut count) = (Random::new(seed), PlayerInput::default(), seed);
    let (mut settled, mut must_freeze) = (None::<(Instant, Traffic, u64)>, freezes);
    let mut played = Played { stats: client.stats(), stalls: 0, bytes_a_second: [0; 2] };
    while client.outcome().is_none() {
        client.wait();
        client.update(|_, _| {
            (input, count) = (input.held(), count + 1);
            if count % 6 == 0 {
                let mut any = |most: Fx| random.between(-most, most);
                input.controls.turn = Axis::new(any(Fx::ONE));
                input.controls.aim =
                    Some(Vec3::new(any(fx!(14)), any(fx!(2)) + fx!(2), any(fx!(3))));
                input.controls.action = throw.controls.action.filter(|_| random.chance(fx!(0.005)));
            }
            input.clone()
        });
        while client.poll_event().is_some() {}
        let (tick, stats, traffic) =
            (client.confirmed().map_or(0, |it| it.0), client.stats(), client.traffic());
        if tick >= SETTLED {
            let (since, before, stalls) =
                *settled.get_or_insert((Instant::now(), traffic, stats.stalls));
            let bytes = [traffic.sent - before.sent, traffic.received - before.received];
            let bytes_a_second =
                bytes.map(|bytes| bytes * 1_000 / since.elapsed().as_millis().max(1) as u64);
            played = Played { stats, stalls: stats.stalls - stalls, bytes_a_second };
        }
        if tick >= 600 && std::mem::take(&mut must_freeze) {
            sleep(Duration::from_secs(10));
        }
    }
    played
}

fn crowd(props: u32, awake: u32, trouble: Trouble) -> Outcome<(HostStats, Vec<Played>)> {
    let (setup, mut options, mut throw) =
        (world(props, awake), HostOptions::default(), PlayerInput::default());
    let game: Match = Match::load(&setup)?;
    throw.controls.action = Some(game.scene().actions()[0].id());
    (options.wait_for_players, options.last_tick) = (PLAYERS as usize, Some(SECONDS * 60));
    let mut host = Host::listen(Listen::default(), game, setup.as_bytes(), options)?;
    let relays = [Relay::start()?, Relay::start()?];
    let is_troubled = |seat| trouble == Trouble::FrozenAndKilled && seat >= PLAYERS - 2;
    scope(|scope| {
        let mut players = Vec::new();
        for seat in 0..PLAYERS {
            let mut conditions = Conditions::new(100, 20, fx!(0.02));
            conditions.seed = seat;
            let invite =
                relays[usize::from(seat == PLAYERS - 1)].path(host.invite(), conditions)?;
            let (mut options, throw) = (ClientOptions::default(), throw.clone());
            options.reconnect_for = Duration::from_secs(15);
            players.push(scope.spawn(move || {
                match seat < PREDICTING {
                    true => Client::<Match>::connect(&invite, options)
                        .map(|it| play(it, seat, throw, false)),
                    false => Client::<InputsOnly<Match>>::connect(&invite, options)
                        .map(|it| play(it, seat, throw, is_troubled(seat) && seat == PLAYERS - 2)),
                }
            }));
        }
        while !host.is_finished() {
            host.wait();
            host.update();
            while host.poll_event().is_some() {}
            relays[1]
                .set_cut(trouble == Trouble::FrozenAndKilled && host.simulation().tick() > 300);
        }
        let played = players.into_iter().map(|player| player.join().expect("no player panics"));
        let others =
            (0..).zip(played).filter(|(seat, _)| !is_troubled(*seat)).map(|(_, played)| played);
        Ok((host.stats(), others.collect::<Result<_, _>>()?))
    })
}

/// From the call to connect until the player is in a confirmed tick, and the bytes that came by then.
fn join(loss: Fx) -> Outcome<(Duration, u64)> {
    let setup = world(1_000, 1_000);
    let mut host = Host::<Match>::listen(
        Listen::default(),
        Match::load(&setup)?,
        setup.as_bytes(),
        HostOptions::default(),
    )?;
    let (relay, is_over) = (Relay::start()?, AtomicBool::new(false));
    let invite = relay.path(host.invite(), Conditions::new(100, 0, loss))?;
    let joining = || -> Outcome<_> {
        sleep(Duration::from_secs(3));
        let began = Instant::now();
        let (mut client, mut first_input) =
            (Client::<Match>::connect(&invite, ClientOptions::default())?, None);
        while first_input.is_none_or(|tick| client.confirmed().is_some_and(|it| it.0 <= tick)) {
            client.wait();
            client.update(|_, _| PlayerInput::default());
            client.outcome().transpose()?;
            let playing =
                client.simulation().filter(|game| game.scene().players().next().is_some());
            first_input = first_input.or(playing.map(Simulation::tick));
        }
        Ok((began.elapsed(), client.traffic().received))
    };
    scope(|scope| {
        let joiner = scope.spawn(|| (joining(), is_over.store(true, Ordering::Relaxed)).0);
        while !is_over.load(Ordering::Relaxed) {
            host.wait();
            host.update();
        }
        joiner.join().expect("it does not panic")
    })
}

fn main() -> Outcome<()> {
    println!(
        "| Match | Desyncs | Stalls | Inputs replaced | Most up, B/s | Most down, B/s | Most input delay, ms | Rollbacks a second |"
    );
    println!("{}|", "| --- ".repeat(8));
    let matches = [
        ("10 props", 10, 10, Trouble::None),
        ("100 props", 100, 100, Trouble::None),
        ("1,000 props, 100 awake", 1_000, 100, Trouble::None),
        ("100 props; one player frozen, one killed", 100, 100, Trouble::FrozenAndKilled),
    ];
    for (name, props, awake, trouble) in matches {
        let (host, players) = crowd(props, awake, trouble)?;
        let most = |figure: &dyn Fn(&Played) -> u64| players.iter().map(figure).max().unwrap_or(0);
        let replaced = host.inputs_replaced * 10_000 / host.inputs;
        println!(
            "| {name} | {} | {} | {}.{:02}% | {} | {} | {} | {} |",
            host.desyncs,
            players.iter().map(|it| it.stalls).sum::<u64>(),
            replaced / 100,
            replaced % 100,
            most(&|it| it.bytes_a_second[0]),
            most(&|it| it.bytes_a_second[1]),
            most(&|it| it.stats.input_delay.as_millis() as u64),
            most(&|it| it.stats.rollbacks) / SECONDS,
        );
    }
    println!("\n| Joining 1,000 awake props at 100 ms | Time, ms | Bytes |\n| --- | --- | --- |");
    for (name, loss) in [("No loss", Fx::ZERO), ("2% loss", fx!(0.02))] {
        let (time, bytes) = join(loss)?;
        println!("| {name} | {} | {bytes} |", time.as_millis());
    }
    Ok(())
}
