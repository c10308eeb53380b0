//! `join`, and the playing that `demo` shares.

use super::{catch_signals, is_asked_to_stop, rates, status, ticks_in_seconds};
use crate::check::Desync;
use crate::cli::args::Global;
use crate::cli::progress::Progress;
use crate::cli::{Failure, Report, files};
use crate::net::{Client, ClientEvent, ClientOptions, ClientStats, Invite, Peer};
use crate::state::TickHash;
use crate::{Game, Input, Match, Player, PlayerInput, Random, Script, Simulation};
use std::{path::PathBuf, sync::mpsc, time::Instant};

#[derive(clap::Args)]
pub(in crate::cli) struct JoinArgs {
    /// The first line that the host printed
    invite: String,
    /// Let a bot play
    #[arg(long, conflicts_with_all = ["inputs", "spectate"])]
    bot: bool,
    /// Play an inputs file, with its ticks counted from joining
    #[arg(long, value_name = "FILE", conflicts_with = "spectate")]
    inputs: Option<PathBuf>,
    /// Watch, and take no seat
    #[arg(long)]
    spectate: bool,
    /// Leave after this long. Otherwise stay until the match ends, or until Ctrl-C
    #[arg(long, value_name = "S", value_parser = ticks_in_seconds)]
    seconds: Option<u64>,
}

/// Who gives a client its inputs.
pub(super) enum Hands<T> {
    Off,
    Bot {
        random: Option<Random>,
        last: PlayerInput<T>,
    },
    /// An inputs file, which can be read once the world has come.
    Unread(PathBuf, Vec<u8>),
    Script {
        script: Script<T>,
        tick: u64,
    },
}

impl<T: Input> Hands<T> {
    pub fn bot() -> Hands<T> {
        Hands::Bot { random: None, last: PlayerInput::default() }
    }

    fn input<G: Game<Input = T>>(&mut self, game: &Match<G>, player: Player) -> PlayerInput<T> {
        match self {
            Hands::Off | Hands::Unread(..) => PlayerInput::default(),
            Hands::Bot { random, last } => {
                let random = random.get_or_insert(Random::new(player.seat().into()));
                *last = last.held();
                game.game().bot(game.scene(), player, last, random);
                last.clone()
            }
            Hands::Script { script, tick } => {
                let rows_of =
                    script.players().find(|named| *named == player).or(script.players().next());
                *tick += 1;
                script.input(rows_of.unwrap_or(player), *tick - 1)
            }
        }
    }
}

/// How a client's part in a match went.
pub(super) struct Played {
    pub name: String,
    pub tick: u64,
    pub hash: TickHash,
    pub stats: ClientStats,
    /// Bytes a second, up and down.
    pub rates: [u64; 2],
    pub desync: Option<Desync>,
}

pub(in crate::cli) fn join<G: Game>(args: &JoinArgs, global: &Global) -> Result<Report, Failure> {
    let invite: Invite = args.invite.parse()?;
    let hands = match &args.inputs {
        Some(path) => Hands::Unread(path.clone(), files::text(path)?),
        None if args.bot => Hands::bot(),
        None => Hands::Off,
    };
    let mut options = ClientOptions::default();
    options.spectate = args.spectate;
    let mut client = Client::<Match<G>>::connect(&invite, options)?;
    catch_signals();
    let progress = Some(Progress::new("playing", None));
    let settings = global.clone();
    let played = play(&mut client, hands, args.seconds, |_| settings, progress, is_asked_to_stop)?;

    let mut report = Report::ending_at(played.tick, played.hash);
    report.both("joined_as", played.name);
    client.simulation().into_iter().for_each(|game| report.scores(game));
    report.both("simd", global.options().simd.name());
    report.both("desyncs", played.stats.desyncs);
    report_costs(&mut report, &[played.stats], played.rates);
    played.desync.into_iter().for_each(|desync| report.desync(desync));
    Ok(report)
}

/// Plays until the match ends, or for a number of ticks.
pub(super) fn play<G: Game>(
    client: &mut Client<Match<G>>,
    mut hands: Hands<G::Input>,
    ticks: Option<u64>,
    settings: impl FnOnce(Peer) -> Global + Send + 'static,
    mut progress: Option<Progress>,
    must_leave: fn() -> bool,
) -> Result<Played, Failure> {
    let (tell, prepared) = mpsc::channel();
    client.on_welcome(move |game, peer| {
        drop(tell.send(settings(peer).apply(game).map(|()| game.tick())))
    });
    let (began, mut name, mut desync, mut last_tick) = (Instant::now(), String::new(), None, None);
    while client.outcome().is_none() {
        client.wait();
        let mut fault = Ok(());
        client.update(|game, player| {
            if let Hands::Unread(path, text) = &hands {
                match files::script(path, text, game) {
                    Ok(script) => hands = Hands::Script { script, tick: 0 },
                    Err(failure) => fault = Err(failure),
                }
            }
            hands.input(game, player)
        });
        fault?;
        if let Some(first_tick) = prepared.try_recv().ok().transpose()? {
            last_tick = ticks.map(|ticks| first_tick + ticks);
        }
        while let Some(event) = client.poll_event() {
            match event {
                ClientEvent::Welcomed(peer) => name = peer.to_string(),
                ClientEvent::Desync(found) => {
                    desync = Some(Desync::of_hashes(found.tick, found.host, found.client));
                }
                _ => {}
            }
        }
        let tick = client.confirmed().map_or(0, |(tick, _)| tick);
        if must_leave() || last_tick.is_some_and(|last| tick >= last) {
            client.leave();
        }
        if let (Some(progress), Some(game)) = (&mut progress, client.simulation()) {
            progress
                .at(tick, || format!("{}, rollbacks {}", status(game), client.stats().rollbacks));
        }
    }
    client.outcome().transpose()?;
    let (tick, hash) =
        client.confirmed().ok_or(Failure::bad_input("left before the match began"))?;
    let rates = rates(client.traffic(), began.elapsed());
    Ok(Played { name, tick, hash, stats: client.stats(), rates, desync })
}

/// What prediction and the network cost: counts over all the clients, and one client's rates.
pub(super) fn report_costs(report: &mut Report, stats: &[ClientStats], [up, down]: [u64; 2]) {
    let sum = |count: fn(&ClientStats) -> u64| stats.iter().map(count).sum::<u64>();
    report.both("rollbacks", sum(|stats| stats.rollbacks));
    report.both("ticks_redone", sum(|stats| stats.ticks_redone));
    report.both("stalls", sum(|stats| stats.stalls));
    // A rollback computes every body's steps again.
    report.field("reused", 0);
    report.row("bytes a second", format_args!("{up} up, {down} down, for one player"));
    report.field("bytes_up_per_second", up);
    report.field("bytes_down_per_second", down);
}
