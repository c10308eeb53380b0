//! `diff`

use super::reports::Reports;
use super::{Failure, Report, files};
use crate::check::{self, Cause};
use crate::replay::{FileKind, SavedFields};
use crate::{Game, Match};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub(super) struct DiffArgs {
    /// A snapshot or a replay
    a: PathBuf,
    /// Another of the same kind
    b: PathBuf,
    #[command(flatten)]
    reports: Reports,
}

pub(super) fn diff<G: Game>(DiffArgs { a, b, reports }: &DiffArgs) -> Result<Report, Failure> {
    reports.check_outputs(&[Some(a), Some(b)])?;
    let kind_of = |path: &Path| {
        files::open(path)?;
        files::kind_of(path)
            .ok_or_else(|| Failure::in_file(path, "it is not a Ninepin snapshot or replay"))
    };
    let fields_of = |path: &Path| {
        SavedFields::read(files::open(path)?).map_err(|error| Failure::in_recording(path, error))
    };
    let kinds = (kind_of(a)?, kind_of(b)?);
    let found = match kinds {
        (FileKind::Replay, FileKind::Replay) => {
            check::diff_replays::<Match<G>>(files::open(a)?, files::open(b)?)
        }
        (FileKind::Snapshot, FileKind::Snapshot) => {
            check::diff_snapshots(&fields_of(a)?, &fields_of(b)?)
        }
        _ => {
            let help = "help: `replay save` writes a snapshot of any tick of a replay";
            return Err(Failure::bad_input(format!(
                "one is a replay and the other a snapshot\n  {help}"
            )));
        }
    };
    let found = found.map_err(|error| Failure::in_check(&[a, b], error))?;
    let only_hashes =
        found.desync().filter(|it| kinds.0 == FileKind::Replay && it.cause == Cause::Results);
    let tick = only_hashes.map(|desync| desync.tick);
    let mut report = reports.write(format!("diff {} {}", a.display(), b.display()), found)?;
    if let Some(tick) = tick {
        report.line(format_args!(
            "The inputs agree that far. To find the field, run `replay save REPLAY OUT --tick {tick}` \
             with each build, and diff the two snapshots."
        ));
    }
    Ok(report)
}
