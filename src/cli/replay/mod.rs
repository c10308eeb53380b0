//! `replay`

mod convert;
mod info;
mod trace;
mod verify;

pub(super) use verify::keep_bad_tick;
#[cfg(feature = "net")]
pub(super) use verify::verify;

use super::args::{Global, tick};
use super::failure::{printable, shown};
use super::report::note;
use super::reports::Reports;
use super::{Failure, Report, files};
use crate::replay::{Error, Info, Playback, Track};
use crate::{AnyMatch, Simulation};
use std::fs::File;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

#[derive(clap::Subcommand)]
pub(super) enum ReplayCommand {
    /// Describe a replay, and check it for damage
    Info {
        /// The replay
        file: PathBuf,
    },
    /// Simulate it again, and name the first tick whose hash differs
    Verify {
        /// The replay
        file: PathBuf,
        /// Where to write a snapshot of that tick [default: beside the replay]
        #[arg(long, value_name = "FILE")]
        save: Option<PathBuf>,
        #[command(flatten)]
        reports: Reports,
    },
    /// Write a snapshot of one tick, as this build simulates it from the start
    Save {
        /// The replay
        file: PathBuf,
        /// The snapshot
        out: PathBuf,
        /// The tick
        #[arg(long, value_name = "T", value_parser = tick)]
        tick: u64,
    },
    /// Print every part and event as JSON Lines
    Trace {
        /// The replay
        file: PathBuf,
        #[command(flatten)]
        range: Range,
        /// Print the first tick, the last, and each multiple of N
        #[arg(long, value_name = "N", default_value = "1", value_parser = clap::value_parser!(u64).range(1..))]
        every: u64,
        /// Read the track and simulate nothing, as another revision must
        #[arg(long)]
        track: bool,
    },
    /// Write it as a glTF animation
    Export {
        /// The replay
        file: PathBuf,
        /// The GLB file
        out: PathBuf,
        #[command(flatten)]
        range: Range,
    },
    /// Write a range of its ticks as a replay of its own
    Cut {
        /// The replay
        file: PathBuf,
        /// The new one
        out: PathBuf,
        #[command(flatten)]
        range: Range,
    },
}

#[derive(Clone, Copy, clap::Args)]
pub(super) struct Range {
    /// The first tick
    #[arg(long, value_name = "T", value_parser = tick)]
    from: Option<u64>,
    /// The last tick
    #[arg(long, value_name = "T", value_parser = tick)]
    to: Option<u64>,
}

pub(super) fn replay(command: &ReplayCommand, global: &Global) -> Result<Report, Failure> {
    match command {
        ReplayCommand::Info { file } => Ok(info::info(&Opened::new(file)?)),
        ReplayCommand::Verify { file, save, reports } => {
            verify::verify_and_tell(file, save.as_deref(), reports, global)
        }
        ReplayCommand::Save { file, out, tick } => {
            convert::save(&Opened::new(file)?, out, *tick, global)
        }
        ReplayCommand::Trace { file, range, every, track } => {
            trace::trace(&Opened::new(file)?, *range, *every, *track, global)
        }
        ReplayCommand::Export { file, out, range } => {
            convert::export(&Opened::new(file)?, out, *range)
        }
        ReplayCommand::Cut { file, out, range } => {
            convert::cut(&Opened::new(file)?, out, *range, global)
        }
    }
}

/// A replay whose checksums have been gone through.
struct Opened<'a> {
    path: &'a Path,
    file: File,
    info: Info,
}

impl<'a> Opened<'a> {
    fn new(path: &'a Path) -> Result<Opened<'a>, Failure> {
        Opened::of(path, files::seekable(path)?)
    }

    fn of(path: &'a Path, file: File) -> Result<Opened<'a>, Failure> {
        let info = Info::read(&file).map_err(|error| Failure::in_recording(path, error))?;
        Ok(Opened { path, file, info })
    }

    fn failure(&self, error: Error) -> Failure {
        Failure::in_recording(self.path, error)
    }

    fn is_of_this_revision(&self) -> bool {
        self.info.identity == AnyMatch::identity()
    }

    fn playback(&self, global: &Global) -> Result<Playback<AnyMatch, &File>, Failure> {
        let help = "only the revision that made it can simulate it, and that is no desync. `replay info`, `trace` and `export` work from its track";
        let explained = |error| {
            if self.is_of_this_revision() {
                self.failure(error)
            } else {
                self.failure(error).with_help(help)
            }
        };
        let mut playback = Playback::open(&self.file).map_err(explained)?;
        global.apply(playback.simulation_mut())?;
        Ok(playback)
    }

    /// The track, at the first tick of a range that is whole.
    fn track(&self, ticks: &RangeInclusive<u64>) -> Result<Track<&File>, Failure> {
        if !self.is_of_this_revision() {
            let (path, theirs) = (shown(self.path), printable(&self.info.identity.to_string()));
            note(format_args!(
                "{path} was made by {theirs}, so this is from its track, to within 2 mm and half a degree"
            ));
        }
        let mut track = Track::open(&self.file).map_err(|error| self.failure(error))?;
        if let Err(error) = track.seek(*ticks.start()) {
            while track.tick() < *ticks.start() && track.skip_damage() {}
            if !ticks.contains(&track.tick()) {
                return Err(self.failure(error));
            }
        }
        Ok(track)
    }

    /// The part of a range that it has.
    fn ticks(&self, Range { from, to }: Range) -> Result<RangeInclusive<u64>, Failure> {
        let (from, to, first, last) =
            (from.unwrap_or(0), to.unwrap_or(u64::MAX), self.info.first_tick, self.info.last_tick);
        Err(match () {
            () if from > to => Failure::bad_input(format!("--from {from} is after --to {to}")),
            () if to < first => {
                Failure::in_file(self.path, format!("it begins at tick {first}, after --to {to}"))
            }
            () if from > last => {
                Failure::in_file(self.path, format!("it ends at tick {last}, before --from {from}"))
            }
            () => return Ok(from.max(first)..=to.min(last)),
        })
    }

    /// Names any damage, which makes the command fail though it has done what it could.
    fn tell_damage(&self, report: &mut Report, met: Option<Error>) {
        let mut all = Vec::from_iter(self.info.damage.iter().map(ToString::to_string));
        all.extend(met.map(|error| error.to_string()).filter(|_| all.is_empty()));
        all.iter().skip(1).for_each(|damage| report.row("also", printable(damage)));
        report.error = all.first().map(|damage| format!("{}: {damage}", self.path.display()));
        report.field("damage", all);
    }
}
