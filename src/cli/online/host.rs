//! `host`, and the hosting that `demo` shares.

use super::{catch_signals, is_asked_to_stop, rates, status, ticks_in_seconds};
use crate::check::Desync;
use crate::cli::args::Global;
use crate::cli::failure::shown;
use crate::cli::progress::Progress;
use crate::cli::recording::Recording;
use crate::cli::report::{note, print_line};
use crate::cli::{Failure, Report, files, replay};
use crate::net::{Host, HostEvent, HostOptions};
use crate::{Game, MAX_PLAYERS, Match, Simulation, TickInputs};
use std::net::{SocketAddr, ToSocketAddrs};
use std::path::{Path, PathBuf};
use std::time::Instant;

#[derive(clap::Args)]
pub(in crate::cli) struct HostArgs {
    /// A world file, or the name of a shipped world
    world: PathBuf,
    /// The UDP address to listen on. Port 0 is any free port
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:0", value_parser = address)]
    listen: SocketAddr,
    /// The address to put in the invite, if players reach this host by another
    #[arg(long, value_name = "HOST:PORT")]
    advertise: Option<String>,
    /// Hold the first tick until this many players have come
    #[arg(long, value_name = "N", default_value = "0", value_parser = clap::value_parser!(u8).range(..=MAX_PLAYERS as i64))]
    wait_for: u8,
    /// End the match after this long. Otherwise Ctrl-C ends it
    #[arg(long, value_name = "S", value_parser = ticks_in_seconds)]
    seconds: Option<u64>,
    /// Write a replay, and verify it when the match ends
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
}

fn address(text: &str) -> Result<SocketAddr, String> {
    let found =
        text.to_socket_addrs().map_err(|cause| format!("it must be HOST:PORT ({cause})"))?;
    found.min_by_key(SocketAddr::is_ipv6).ok_or_else(|| "that name has no address".into())
}

pub(in crate::cli) fn host<G: Game>(args: &HostArgs, global: &Global) -> Result<Report, Failure> {
    files::check_output(args.record.as_deref(), &[files::on_disk(&args.world)])?;
    let (mut game, setup) = files::world::<G>(&args.world)?;
    global.apply(&mut game)?;
    let mut options = HostOptions::default();
    (options.wait_for_players, options.last_tick) = (args.wait_for.into(), args.seconds);
    let mut host = Host::listen(args.listen, game, &setup, options)?;
    let invite = match &args.advertise {
        Some(address) => host.invite().through(address).map_err(|_| {
            Failure::bad_input("--advertise must be HOST:PORT, as in example.com:4433")
        })?,
        None => host.invite().clone(),
    };
    let record = |path| Recording::begin(path, &setup, host.simulation(), &TickInputs::default());
    let recording = args.record.as_deref().map(record).transpose()?;
    catch_signals();
    print_line(invite)?;
    if args.listen.ip().is_unspecified() && args.advertise.is_none() {
        note("the invite names loopback; for other machines, give --advertise HOST:PORT");
    }

    let began = Instant::now();
    let (mut report, replay) = serve(&mut host, recording, args.seconds, global, || false)?;
    let [sent, received] = rates(host.traffic(), began.elapsed());
    report.row("bytes a second", format_args!("{sent} sent, {received} received"));
    report.field("bytes_up_per_second", sent);
    report.field("bytes_down_per_second", received);
    drop(host);
    if let Some(path) = replay {
        verify_own::<G>(&path, &shown(&path), global, &mut report)?;
        report.field("replay", path.to_string_lossy());
    }
    Ok(report)
}

/// Runs a match to its end, and gives what happened and where its replay is.
pub(super) fn serve<G: Game>(
    host: &mut Host<Match<G>>,
    mut recording: Option<Recording<G>>,
    last_tick: Option<u64>,
    global: &Global,
    give_up: impl Fn() -> bool,
) -> Result<(Report, Option<PathBuf>), Failure> {
    let (mut progress, mut desyncs) = (Progress::new("hosting", last_tick), Vec::new());
    while !host.is_finished() {
        host.wait();
        if is_asked_to_stop() || give_up() {
            host.end();
        }
        host.update();
        while let Some(event) = host.poll_event() {
            match event {
                HostEvent::Sealed { inputs, hash, .. } => {
                    recording.iter_mut().for_each(|recording| recording.add(&inputs, hash));
                }
                HostEvent::Joined(peer) => progress.note(format_args!("{peer} joined")),
                HostEvent::Left(peer) => progress.note(format_args!("{peer} left")),
                HostEvent::Desync(peer, desync) => {
                    progress.note(format_args!("{peer} is out of sync from tick {}", desync.tick));
                    desyncs.push(Desync::of_hashes(desync.tick, desync.host, desync.client));
                }
                _ => {}
            }
        }
        progress.at(host.simulation().tick(), || status(host.simulation()));
    }
    let (game, stats) = (host.simulation(), host.stats());
    let mut report = Report::ending_at(game.tick(), game.hash());
    report.scores(game);
    report.both("simd", global.options().simd.name());
    report.both("hashes_checked", stats.hashes_checked);
    report.both("desyncs", stats.desyncs);
    report.row("inputs replaced", format_args!("{} of {}", stats.inputs_replaced, stats.inputs));
    report.field("inputs", stats.inputs);
    report.field("inputs_replaced", stats.inputs_replaced);
    desyncs.into_iter().for_each(|desync| report.desync(desync));
    Ok((report, recording.map(Recording::finish).transpose()?))
}

/// Verifies the replay that was just written, if it is a file that can be read back.
pub(super) fn verify_own<G: Game>(
    path: &Path,
    name: &str,
    global: &Global,
    report: &mut Report,
) -> Result<(), Failure> {
    if path.is_file() {
        let (_, desync) = replay::verify::<G>(path, &global.without_drill())?;
        let verdict = if desync.is_none() { "verified" } else { "does not verify" };
        report.row("replay", format_args!("{verdict} ({name})"));
        report.field("replay_verified", desync.is_none());
        desync.into_iter().for_each(|desync| report.desync(desync));
    }
    Ok(())
}
