//! `completions`

use super::{Args, Report};
use crate::{AnyGame, Game};
use clap_complete::Shell;

/// They are for the program by the name that it was run by, which a game's need not share with its id.
pub(super) fn completions(shell: Shell) -> Report {
    let program = std::env::args_os().next().map(std::path::PathBuf::from);
    let name = program.as_deref().and_then(|it| it.file_stem()?.to_str());
    let is_plain =
        |name: &&str| name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    let (mut script, mut report) = (Vec::new(), Report::default());
    clap_complete::generate(
        shell,
        &mut Args::for_this_game(),
        name.filter(is_plain).unwrap_or(AnyGame::constants().id),
        &mut script,
    );
    let script = String::from_utf8_lossy(&script);
    script.lines().for_each(|line| report.line(line));
    report.field("script", &*script);
    report
}
