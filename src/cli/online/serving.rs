//! Running a match to its end, as `host` and `demo` do.

use super::{is_asked_to_stop, status};
use crate::check::{self, Desync};
use crate::cli::args::Global;
use crate::cli::failure::shown;
use crate::cli::progress::Progress;
use crate::cli::recording::{Recorded, Recording};
use crate::cli::{Failure, Report, replay};
use crate::net::{Evidence, Host, HostEvent, Peer};
use crate::replay::Bundle;
use crate::{AnyMatch, Simulation, TickInputs};
use std::collections::VecDeque;
use std::path::{Path, PathBuf};

/// No more desyncs than this are kept in one match, so that no client can fill the disk.
const MAX_DESYNCS: usize = 16;

#[derive(clap::Args)]
pub(super) struct Bundles {
    /// Where to write a bundle for each desync, which `diff` opens
    #[arg(long = "desyncs", value_name = "FOLDER", default_value = ".", value_parser = folder)]
    folder: PathBuf,
}

/// It is made when the first bundle is written, so a file in its way is refused now.
fn folder(text: &str) -> Result<PathBuf, &'static str> {
    let is_blocked = Path::new(text).ancestors().any(Path::is_file);
    if is_blocked { Err("a file is in its way") } else { Ok(text.into()) }
}

impl Bundles {
    /// It replaces no file.
    fn write(&self, evidence: &Evidence) -> std::io::Result<PathBuf> {
        std::fs::create_dir_all(&self.folder)?;
        let who =
            evidence.peer.players().next().map_or("spectator".into(), |player| player.to_string());
        let prefix = format!("desync-{}-{who}-", evidence.tick);
        let (mut file, path) = tempfile::Builder::new()
            .prefix(&prefix)
            .suffix(".bundle")
            .tempfile_in(&self.folder)?
            .keep()?;
        std::io::Write::write_all(&mut file, &evidence.bundle)?;
        Ok(self.folder.join(path.file_name().unwrap_or_default()))
    }
}

/// A later world that is to be recorded. Its file is not touched unless the world begins.
pub(super) struct Upcoming {
    pub path: PathBuf,
    pub world: PathBuf,
    /// At tick 0.
    pub game: AnyMatch,
    pub setup: Vec<u8>,
}

pub(super) struct Serving<'a> {
    recording: Option<Recording>,
    upcoming: VecDeque<Upcoming>,
    replays: Vec<Result<Recorded, Failure>>,
    bundles: &'a Bundles,
    written: Vec<PathBuf>,
    desyncs: Vec<(Peer, Desync)>,
    progress: Progress,
}

impl<'a> Serving<'a> {
    pub fn new(
        recording: Option<Recording>,
        upcoming: Vec<Upcoming>,
        bundles: &'a Bundles,
        last_tick: Option<u64>,
    ) -> Serving<'a> {
        let progress = Progress::new("hosting", last_tick);
        Serving {
            recording,
            upcoming: upcoming.into(),
            replays: Vec::new(),
            bundles,
            written: Vec::new(),
            desyncs: Vec::new(),
            progress,
        }
    }

    /// Gives what happened, and where the replays are. `meanwhile` is called between updates, and ends
    /// the match by giving `false`.
    pub fn serve(
        mut self,
        host: &mut Host<AnyMatch>,
        global: &Global,
        mut meanwhile: impl FnMut() -> bool,
    ) -> Result<(Report, Vec<Recorded>), Failure> {
        while !host.is_finished() {
            host.wait();
            if !meanwhile() || is_asked_to_stop() {
                host.end();
            }
            host.update_with(|game, inputs| {
                self.recording.iter_mut().for_each(|it| it.add(game, inputs))
            });
            std::iter::from_fn(|| host.poll_event()).for_each(|event| self.hear(event));
            self.progress.at(host.simulation().tick(), || status(host.simulation()));
        }
        self.replays.extend(self.recording.take().map(Recording::finish));

        let (game, stats) = (host.simulation(), host.stats());
        let mut report = Report::ending_at(game.tick(), game.hash());
        report.scores(game);
        report.both("simd", global.options().simd.name());
        report.both("hashes_checked", stats.hashes_checked);
        report.both("desyncs", stats.desyncs);
        report
            .row("inputs replaced", format_args!("{} of {}", stats.inputs_replaced, stats.inputs));
        report.field("inputs", stats.inputs);
        report.field("inputs_replaced", stats.inputs_replaced);
        self.written.iter().for_each(|path| report.row("bundle", shown(path)));
        report.field(
            "bundles",
            Vec::from_iter(self.written.iter().map(|path| path.to_string_lossy())),
        );
        self.desyncs.into_iter().for_each(|(_, desync)| report.desync(desync));
        Ok((report, self.replays.into_iter().collect::<Result<_, _>>()?))
    }

    fn hear(&mut self, event: HostEvent<<AnyMatch as Simulation>::Input>) {
        let news = match event {
            HostEvent::Joined(peer) => format!("{peer} joined"),
            HostEvent::Dropped(peer) => format!("{peer} dropped"),
            HostEvent::Returned(peer) => format!("{peer} is back"),
            HostEvent::Left(peer) => format!("{peer} left"),
            HostEvent::NextWorld => {
                self.record_next_world();
                "on to the next world".into()
            }
            HostEvent::Desync(peer, desync) => {
                let found = (peer, Desync::of_hashes(desync.tick, desync.host, desync.client));
                self.desyncs.extend((self.desyncs.len() < MAX_DESYNCS).then_some(found));
                format!("{peer} is out of sync from tick {}, and is sent a snapshot", desync.tick)
            }
            HostEvent::Evidence(evidence) if self.written.len() < MAX_DESYNCS => {
                self.keep(&evidence)
            }
            _ => return,
        };
        self.progress.note(news);
    }

    fn record_next_world(&mut self) {
        self.replays.extend(self.recording.take().map(Recording::finish));
        let Some(Upcoming { path, world, game, setup }) = self.upcoming.pop_front() else { return };
        match Recording::begin(&path, &world, &setup, &game, &TickInputs::default()) {
            Ok(recording) => self.recording = Some(recording),
            Err(failure) => {
                self.progress.note(format!("this world is not recorded: {failure}"));
                self.replays.push(Err(failure));
            }
        }
    }

    fn keep(&mut self, evidence: &Evidence) -> String {
        let bundle = Bundle::read(&evidence.bundle[..]).ok();
        let found = bundle
            .and_then(|it| check::diff_snapshots(&it.host, &it.client).ok()?.desync().cloned());
        let known =
            self.desyncs.iter_mut().find(|it| (it.0, it.1.tick) == (evidence.peer, evidence.tick));
        known.zip(found).into_iter().for_each(|(known, found)| known.1 = found);
        match self.bundles.write(evidence) {
            Ok(path) => format!("wrote {}", shown(self.written.push_mut(path))),
            Err(error) => {
                format!("cannot write a bundle in {}: {error}", shown(&self.bundles.folder))
            }
        }
    }
}

/// Verifies a replay that was just written, if it is a file that can be read back. It tells whether it did.
pub(super) fn verify_own(
    Recorded { path, file }: Recorded,
    name: &str,
    global: &Global,
    report: &mut Report,
) -> Result<Option<bool>, Failure> {
    let Some(file) = file else { return Ok(None) };
    let desync = replay::verify(&path, file, &global.without_drill())?;
    let is_sound = desync.is_none();
    report.row(
        "replay",
        format_args!("{} ({name})", if is_sound { "verified" } else { "does not verify" }),
    );
    desync.into_iter().for_each(|desync| report.desync(desync));
    Ok(Some(is_sound))
}
