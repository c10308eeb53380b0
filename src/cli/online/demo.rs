//! `demo`

use super::hands::Hands;
use super::playing::{Played, Playing, report_costs};
use super::serving::{Bundles, Serving, verify_own};
use super::{catch_signals, length_in_seconds, number_up_to};
use crate::cli::args::Global;
use crate::cli::failure::shown;
use crate::cli::recording::Recording;
use crate::cli::report::note;
use crate::cli::{Failure, Output, Report, files};
use crate::net::{
    Client, ClientOptions, Conditions, Host, HostOptions, Invite, Listen, Peer, Relay,
};
use crate::state::TickHash;
use crate::{AnyGame, AnyMatch, Fx, Game, GameType, MAX_PLAYERS, Simulation, TickInputs, fx};
use serde_json::json;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

#[derive(clap::Args)]
pub(in crate::cli) struct DemoArgs {
    /// A world file, or the name of a shipped world. The default is the first of those
    world: Option<PathBuf>,
    /// How many bots play
    #[arg(long, value_name = "N", default_value = "4", value_parser = clap::value_parser!(u8).range(1..=MAX_PLAYERS as i64))]
    players: u8,
    /// How long they play
    #[arg(long, value_name = "S", default_value = "15", value_parser = length_in_seconds)]
    seconds: Duration,
    /// The round trip between each of them and the host
    #[arg(long, value_name = "MS", default_value = "100", value_parser = milliseconds)]
    rtt: Duration,
    /// The spread of each packet's delay
    #[arg(long, value_name = "MS", default_value = "0", value_parser = milliseconds)]
    jitter: Duration,
    /// The share of packets that is dropped, each way
    #[arg(long, value_name = "PERCENT", default_value = "5", value_parser = |text: &str| number_up_to(text.trim_end_matches('%'), fx!(50)))]
    loss: Fx,
    /// Keep the replay
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    #[command(flatten)]
    bundles: Bundles,
}

fn milliseconds(text: &str) -> Result<Duration, String> {
    Ok(Duration::from_micros((number_up_to(text, fx!(2000))? * 1_000).floor() as u64))
}

pub(in crate::cli) fn demo(args: &DemoArgs, global: &Global) -> Result<Report, Failure> {
    let world =
        args.world.clone().or(AnyGame::constants().worlds.first().map(|world| world.name.into()));
    let world =
        world.ok_or(Failure::bad_input("this game ships no world, so name a world file"))?;
    Output::Replay.check(args.record.as_deref(), &[files::on_disk(&world)])?;
    let (mut game, setup) = files::world(&world, global)?;
    global.apply(&mut game.clone())?;
    global.without_drill().apply(&mut game)?;

    let scratch;
    let (replay, replay_name) = match &args.record {
        Some(path) => (&**path, shown(path)),
        None => {
            let failed =
                |error| Failure::bad_input(format!("cannot make a file for the replay: {error}"));
            scratch = tempfile::NamedTempFile::new().map_err(failed)?;
            (scratch.path(), "--record FILE keeps it".into())
        }
    };
    let recording = Recording::begin(replay, &world, &setup, &game, &TickInputs::default())?;
    let mut options = HostOptions::default();
    (options.wait_for_players, options.last_time) = (args.players.into(), Some(args.seconds));
    let last_tick = options.end_at(game.tick_rate());
    let mut host = Host::listen(Listen::default(), game, &setup, options)?;
    let relay = Relay::start()?;
    let invites = (0..args.players).map(|bot| relay.path(host.invite(), args.conditions(bot)));
    let invites = invites.collect::<Result<Vec<_>, _>>()?;

    catch_signals();
    note(format_args!(
        "{} with {} bots over QUIC on loopback: {} ms round trip, {} ms jitter, {}% loss",
        shown(&world),
        args.players,
        args.rtt.as_millis(),
        args.jitter.as_millis(),
        args.loss
    ));
    let has_failed = &AtomicBool::new(false);
    let game_type = GameType::current();
    let (served, bots) = std::thread::scope(|scope| {
        let bots = Vec::from_iter(invites.iter().map(|invite| {
            scope.spawn(move || {
                let _entered = game_type.enter();
                bot(invite, global).inspect_err(|_| has_failed.store(true, Ordering::Relaxed))
            })
        }));
        let serving = Serving::new(Some(recording), Vec::new(), &args.bundles, last_tick);
        let served = serving.serve(&mut host, global, || !has_failed.load(Ordering::Relaxed));
        let join = |bot: std::thread::ScopedJoinHandle<_>| {
            bot.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        };
        (served, Vec::from_iter(bots.into_iter().map(join)))
    });
    let (mut report, replays) = served?;
    let mut bots = bots.into_iter().collect::<Result<Vec<Played>, Failure>>()?;
    bots.sort_by_key(|bot| bot.peer.players().next());
    report_bots(&mut report, &bots, host.simulation().hash());
    for replay in replays {
        if let Some(is_sound) = verify_own(replay, &replay_name, global, &mut report)? {
            report.field("replay_verified", is_sound);
        }
    }
    Ok(report)
}

impl DemoArgs {
    fn conditions(&self, bot: u8) -> Conditions {
        let mut conditions = Conditions::default();
        (conditions.round_trip, conditions.jitter) = (self.rtt, self.jitter);
        (conditions.loss, conditions.seed) = (self.loss / 100, bot.into());
        conditions
    }
}

fn bot(invite: &Invite, global: &Global) -> Result<Played, Failure> {
    let (client, global) =
        (Client::<AnyMatch>::connect(invite, ClientOptions::default())?, global.clone());
    let settings = move |peer: Peer| match peer.players().any(|player| player.seat() == 0) {
        true => global.clone(),
        false => global.without_drill(),
    };
    Playing::new(client, Hands::bot(), settings).play(|_| false)
}

fn report_bots(report: &mut Report, bots: &[Played], host_hash: TickHash) {
    report_costs(report, bots);
    let hashes = [("host".into(), host_hash)]
        .into_iter()
        .chain(bots.iter().map(|bot| (bot.peer.to_string(), bot.hash)));
    hashes.clone().for_each(|(name, hash)| report.row(&format!("{name}'s hash"), hash));
    let all_equal = bots.iter().all(|bot| bot.hash == host_hash);
    report.row("final hashes", if all_equal { "all equal" } else { "NOT all equal" });
    let peers = hashes.map(|(name, hash)| json!({ "name": name, "hash": hash.to_string() }));
    report.field("peers", Vec::from_iter(peers));
}
