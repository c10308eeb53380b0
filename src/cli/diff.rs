//! `diff`

use super::reports::Reports;
use super::{Failure, Report, files};
use crate::AnyMatch;
use crate::check::{self, Cause};
use crate::replay::{Bundle, FileKind, SavedFields};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub(super) struct DiffArgs {
    /// A snapshot, a replay, or the bundle of a desync in a live match
    a: PathBuf,
    /// Another snapshot or replay. A bundle holds both sides
    b: Option<PathBuf>,
    #[command(flatten)]
    reports: Reports,
}

pub(super) fn diff(DiffArgs { a, b, reports }: &DiffArgs) -> Result<Report, Failure> {
    reports.check_outputs(&[Some(a), b.as_deref()])?;
    let Some(b) = b else { return diff_bundle(a, reports) };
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
            check::diff_replays::<AnyMatch>(files::open(a)?, files::open(b)?)
        }
        (FileKind::Snapshot, FileKind::Snapshot) => {
            check::diff_snapshots(&fields_of(a)?, &fields_of(b)?)
        }
        (FileKind::Bundle, _) | (_, FileKind::Bundle) => {
            return Err(Failure::bad_input("a desync's bundle holds both sides, so give it alone"));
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

fn diff_bundle(path: &Path, reports: &Reports) -> Result<Report, Failure> {
    let file = files::open(path)?;
    if files::kind_of(path).is_some_and(|kind| kind != FileKind::Bundle) {
        return Err(Failure::in_file(path, "name a second file to compare it with"));
    }
    let bundle = Bundle::read(file).map_err(|error| Failure::in_recording(path, error))?;
    let found = check::diff_snapshots(&bundle.host, &bundle.client);
    let mut found = found.map_err(|error| Failure::in_check(&[path], error))?;
    found.trials.iter_mut().for_each(|trial| {
        trial.about = format!("the host against {}", check::printable(&bundle.peer))
    });
    reports.write(format!("diff {}", path.display()), found)
}
